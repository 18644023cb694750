//! The text of `calls`. The report's Calls view uses the same words.

use std::path::Path;

use vtabula_profile::{AdviceKind, Profiler, Run, SeenTarget, Site, Usage};
use vtabula_scan::Model;
use vtabula_scan::analysis::calls::CallSite;
use vtabula_scan::model::{FileAddress, Source};
use vtabula_scan::names::without_arguments;

use crate::render::style::{DIM, GOOD, HEADING, INTERFACE, PLAIN};
use crate::render::vtable::{self, UNKNOWN};
use crate::render::{Output, Table, Text, count, describe, grouped, percent, shown_of, wrapped};

/// How many of a hot site's targets are named, unless all are asked for.
const MOST_USED_TARGETS: usize = 4;
const LONG_NAME: usize = 100;
const PROSE_COLUMNS: usize = 92;
const INDENT: usize = 7;
/// What the paths of Rust's and C++'s standard libraries contain.
const STANDARD_SOURCES: [&str; 3] = ["/rustc/", "/rustlib/src/", "/include/c++/"];

/// How much to show.
#[derive(Clone, Copy)]
pub struct Extent {
    pub sites: usize,
    pub has_all_targets: bool,
}

/// The sites chosen from a file without a profile.
pub struct Listing<'a> {
    pub path: &'a Path,
    pub model: Model,
    pub sites: Vec<CallSite>,
    /// How many the file has.
    pub total: usize,
}

pub fn print_listing(
    out: &mut Output,
    Listing { path, model, sites, total }: &Listing,
    extent: Extent,
) {
    let description = format!("  {}", describe::file(model));
    out.line(Text::styled(HEADING, path.display()).with(DIM, description));
    let sites = &sites[..sites.len().min(extent.sites)];
    let title_if =
        |title, has: fn(&CallSite) -> bool| if sites.iter().any(has) { title } else { "" };
    let mut table = Table::new([
        title_if("MEMBER", |site| site.member.is_some()),
        ">ADDRESS",
        ">SLOT",
        ">TARGETS",
        "METHOD",
        "FUNCTION",
        title_if("SOURCE", |site| site.source.is_some()),
        "",
    ]);
    let known = |text: Option<Text>| text.unwrap_or_else(|| Text::styled(DIM, UNKNOWN));
    for site in sites {
        table.row([
            site.member.as_deref().unwrap_or_default().into(),
            Text::styled(DIM, format_args!("{:#x}", site.address)),
            known(site.slot_offset.map(|offset| offset.to_string().into())),
            known(site.targets.as_ref().map(|targets| grouped(targets.len()).into())),
            known(method(site).map(|method| Text::styled(INTERFACE, method))),
            known(function(site).map(Text::from)),
            Text::styled(DIM, source(site).unwrap_or_default()),
            Text::styled(DIM, remarks(site).join(", ")),
        ]);
    }

    let mut lines = table.lines();
    let titles = lines.next();
    if !sites.is_empty() {
        out.lines(titles);
    }
    for (line, site) in lines.zip(sites) {
        out.line(line);
        if !extent.has_all_targets {
            continue;
        }
        for target in site.targets.as_deref().unwrap_or_default() {
            let name = name_or_address(target.name.as_deref(), target.address);
            out.line(Text::styled(DIM, "    → ").plain(name.as_deref().unwrap_or(UNKNOWN)));
        }
    }
    out.line(Text::styled(HEADING, shown_of(sites.len(), *total, "virtual call site")));
}

pub fn print_run(out: &mut Output, run: &Run, sites: &[&Site], extent: Extent) {
    out.line(Text::styled(HEADING, verdict(run)));
    let (shown, others) = sites.split_at(sites.len().min(extent.sites));
    for site in shown {
        out.blank();
        draw_site(out, site, extent);
    }
    out.blank();
    if !others.is_empty() {
        let share = percent(others.iter().map(|site| site.usage.share).sum());
        let others = count(others.len(), "more site");
        out.line(format!("{others}, with {share} of the run; --top 0 shows all."));
    }
    if sites.len() < run.sites.len() {
        let ran = count(run.sites.len(), "site");
        out.line(format!("The filters keep {} of the {ran} that ran.", grouped(sites.len())));
    }
    for sentence in caveats(run) {
        out.lines(
            wrapped(&sentence, PROSE_COLUMNS + INDENT).iter().map(|it| Text::styled(DIM, it)),
        );
    }
}

fn draw_site(out: &mut Output, Site { call, usage, .. }: &Site, extent: Extent) {
    let margin = || Text::from(" ".repeat(INDENT));
    out.line(
        Text::styled(HEADING, format_args!("{:>5}  ", percent(usage.share)))
            .with(INTERFACE.bold(), title(call))
            .plain(format_args!(" in {}", function(call).as_deref().unwrap_or(UNKNOWN))),
    );
    out.line(margin().with(DIM, place(call)));
    out.line(margin().plain(counts(usage)));

    let shown = match usage.targets.len() {
        all if extent.has_all_targets || all <= MOST_USED_TARGETS + 1 => all,
        _ => MOST_USED_TARGETS,
    };
    let (shown, others) = usage.targets.split_at(shown);
    let mut table = Table::new([">", ""]).indent(INDENT + 2);
    for target in shown {
        table.row([grouped(uses(target)).into(), target_name(target, usage).into()]);
    }
    if !others.is_empty() {
        let uses = others.iter().map(uses).fold(0, u64::saturating_add);
        table.row([grouped(uses).into(), Text::styled(DIM, count(others.len(), "more target"))]);
    }
    out.table(&table);
    let style = if usage.advice.kind.is_change() { GOOD } else { PLAIN };
    out.lines(wrapped(&usage.advice.text, PROSE_COLUMNS).iter().map(|it| margin().with(style, it)));
}

/// The answer to whether dispatch makes the program slow.
pub fn verdict(run: &Run) -> String {
    let amount = |share: f64| {
        if share < 0.001 {
            "under 0.1%".to_owned()
        } else if run.is_upper_bound {
            format!("up to {}", percent(share))
        } else {
            format!("about {}", percent(share))
        }
    };
    let has = |kind| run.sites.iter().any(|site| site.usage.advice.kind == kind);
    let gain = if run.profiler == Profiler::Perf && has(AdviceKind::Batch) {
        format!("if types come in no order, the advice below would save {}", amount(run.saving))
    } else if run.saving > 0.0 {
        format!("the advice below would save {}", amount(run.saving))
    } else if has(AdviceKind::Pattern) {
        "targets repeat in a pattern, so a change may save nothing".to_owned()
    } else if run.sites.iter().all(|site| site.usage.advice.kind.is_negligible()) {
        "no one site is worth a change".to_owned()
    } else {
        "the sites below have no simple remedy".to_owned()
    };
    let scope = if run.other_files.is_empty() { "" } else { " in this file" };
    let portion = run.portion.as_ref().map(|it| format!("{it} of ")).unwrap_or_default();
    format!("Dispatch{scope} takes {} of {portion}this run; {gain}.", amount(run.share))
}

/// What the verdict leaves out.
pub fn caveats(run: &Run) -> Vec<String> {
    let others = run.other_files.iter().map(|file| {
        format!(
            "{} of the run is in `{}`, whose own sites are not counted.",
            percent(file.share),
            file.path.display()
        )
    });
    others.chain(run.limits.iter().cloned()).collect()
}

pub fn title(site: &CallSite) -> String {
    method(site).unwrap_or_else(|| "a virtual call".to_owned())
}

/// `Shape::area`, as far as it is known.
pub fn method(site: &CallSite) -> Option<String> {
    let (interface, method) = (site.interface.as_deref(), site.method.as_deref());
    interface.or(method)?;
    Some(format!("{}::{}", interface.unwrap_or(UNKNOWN), method.unwrap_or(UNKNOWN)))
}

/// The function that holds a site. A long name loses its template arguments; JSON has them.
pub fn function(site: &CallSite) -> Option<String> {
    match site.function.as_deref() {
        Some(name) if name.len() > LONG_NAME && !name.starts_with('<') => Some(shortened(name)),
        name => name_or_address(name, site.function_address),
    }
}

/// A name without its template arguments, and with `…` for parameters that had some.
fn shortened(function: &str) -> String {
    let name = without_arguments(function);
    let mut unclosed = Vec::new();
    for (at, letter) in name.char_indices() {
        match letter {
            '(' => unclosed.push(at),
            ')' => _ = unclosed.pop(),
            _ => {}
        }
    }
    match unclosed.first() {
        Some(&parameters) => format!("{}(…)", &name[..parameters]),
        None => name.trim_end_matches("::").to_owned(),
    }
}

/// The innermost line outside the standard libraries: that is the one to change.
fn source(site: &CallSite) -> Option<String> {
    let is_standard = |line: &&Source| STANDARD_SOURCES.iter().any(|it| line.file.contains(it));
    let mut lines = site.source.as_deref().into_iter().chain(&site.inlined_at);
    vtable::source(lines.find(|line| !is_standard(line)).or(site.source.as_deref()))
}

/// `draw.cpp:12, 0x1344, slot 16, in a loop`
pub fn place(site: &CallSite) -> String {
    let address = format!("{:#x}", site.address);
    let slot = site.slot_offset.map(|offset| format!("slot {offset}"));
    let parts = [source(site), Some(address), slot].into_iter().flatten();
    parts.chain(remarks(site)).collect::<Vec<_>>().join(", ")
}

fn remarks(site: &CallSite) -> Vec<String> {
    let remarks = [
        (site.in_loop, "in a loop"),
        (site.is_tail_call, "tail call"),
        (site.guard.is_some(), "guarded"),
        (!site.guesses.is_empty(), "guessed"),
    ];
    remarks.into_iter().filter(|&(holds, _)| holds).map(|(_, remark)| remark.to_owned()).collect()
}

/// `30,000 calls, 67% mispredicted, callees of about 12 instructions`
pub fn counts(usage: &Usage) -> String {
    let missed =
        usage.mispredicted.zip(usage.calls).map(|(missed, calls)| missed as f64 / calls as f64);
    let parts = [
        usage.calls.map(|calls| count(calls, "call")),
        usage.samples.map(|samples| count(samples, "sample")),
        missed.map(|rate| format!("{} mispredicted", percent(rate))),
        usage
            .callee_instructions
            .map(|it| format!("callees of about {}", count(it, "instruction"))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// A target's calls, or else its samples.
pub fn uses(target: &SeenTarget) -> u64 {
    target.calls.or(target.samples).unwrap_or(0)
}

/// The name; the address too if another of the site's targets shares it; and a file not the site's.
pub fn target_name(target: &SeenTarget, usage: &Usage) -> String {
    let mut text =
        name_or_address(target.name.as_deref(), target.address).unwrap_or(UNKNOWN.into());
    let is_shared = usage.targets.iter().filter(|it| it.name == target.name).nth(1).is_some();
    if let Some(address) = target.address.filter(|_| is_shared && target.name.is_some()) {
        text += &format!(" at {address:#x}");
    }
    if let Some(file) = target.file.as_deref().and_then(Path::file_name) {
        text += &format!(" in {}", file.display());
    }
    text
}

fn name_or_address(name: Option<&str>, address: Option<FileAddress>) -> Option<String> {
    name.map(str::to_owned).or_else(|| address.map(|address| format!("{address:#x}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortened_name_does_not_end_within_its_parameters() {
        assert_eq!(shortened("List<int>::add(int, Node<int> const&)"), "List::add(…)");
        assert_eq!(
            shortened("(anonymous namespace)::A<int>::f(int)"),
            "(anonymous namespace)::A::f(int)"
        );
    }
}
