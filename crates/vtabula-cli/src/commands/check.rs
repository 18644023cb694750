//! `vtabula check`.

use std::path::PathBuf;

use serde::Serialize;
use vtabula_scan::Options;
use vtabula_scan::analysis::check::{CheckReport, Finding, Rule, Severity, check};

use crate::Status;
use crate::input::Input;
use crate::render::{Output, Text, count, grouped, style};

/// Find hazards, and chances to devirtualize
///
/// Exits with status 1 if there is a hazard. Notes and opportunities do not change the status.
#[derive(clap::Args)]
#[command(after_help = rule_list())]
pub struct Args {
    /// An executable, shared library, object file or archive
    file: PathBuf,

    /// Leave out a rule's findings: all of them, or with RULE=TYPE those for one type
    #[arg(long, short = 'A', value_name = "RULE[=TYPE]", value_parser = parse_allowance)]
    allow: Vec<Allowance>,

    /// How many notes and opportunities of each rule, and methods of each, to show; 0 for all. JSON always has all
    #[arg(long, value_name = "FINDINGS", default_value_t = 5)]
    top: usize,

    /// Also list the opportunities for which the file shows no gain
    #[arg(long)]
    all: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    input: Input,
}

#[derive(Clone)]
struct Allowance {
    rule: Rule,
    type_name: Option<String>,
}

impl Allowance {
    fn covers(&self, finding: &Finding) -> bool {
        self.rule == finding.rule
            && (self.type_name.is_none() || self.type_name == finding.type_name)
    }
}

fn parse_allowance(text: &str) -> Result<Allowance, String> {
    let (name, type_name) =
        text.split_once('=').map_or((text, None), |(name, rest)| (name, Some(rest.to_owned())));
    let Some(&rule) = Rule::ALL.iter().find(|rule| rule.name() == name) else {
        let names: Vec<&str> = Rule::ALL.iter().map(|rule| rule.name()).collect();
        return Err(format!("no rule has this name; the rules are {}", names.join(", ")));
    };
    Ok(Allowance { rule, type_name })
}

fn rule_list() -> String {
    let rules: Vec<String> =
        Rule::ALL.iter().map(|rule| format!("  {rule:30}{}", rule.severity())).collect();
    format!("Rules:\n{}", rules.join("\n"))
}

#[derive(Serialize)]
struct Json<'r> {
    #[serde(flatten)]
    report: &'r CheckReport,
    /// How many findings `--allow` left out.
    allowed: usize,
}

pub fn run(args: Args, out: &mut Output) -> anyhow::Result<Status> {
    // A gate must not pass a universal file on the strength of one architecture.
    let reports =
        args.input.analyse(&args.file, Options::default(), |image, model| check(image, &model))?;
    args.input.ensure_debug_files_used()?;
    let mut report = reports.into_iter().reduce(CheckReport::merged).unwrap_or_default();
    if args.all {
        report = report.with_all();
    }
    let is_allowed =
        |finding: &Finding| args.allow.iter().any(|allowance| allowance.covers(finding));
    report.without_gain.retain(|finding| !is_allowed(finding));
    let found = report.findings.len();
    report.findings.retain(|finding| !is_allowed(finding));
    let allowed = found - report.findings.len();
    if args.json {
        out.json(&Json { report: &report, allowed });
    } else {
        show(out, &report, args.top, allowed);
    }
    Ok(if report.count(Severity::Hazard) > 0 { Status::Found } else { Status::Done })
}

fn show(out: &mut Output, report: &CheckReport, top: usize, allowed: usize) {
    // The worst comes last, next to the summary and the prompt.
    for findings in report.findings.chunk_by(|a, b| a.rule == b.rule).rev() {
        let rule = findings[0].rule;
        let shown =
            if top == 0 || rule.severity() == Severity::Hazard { findings.len() } else { top };
        for finding in findings.iter().take(shown) {
            show_finding(out, finding, top);
        }
        if findings.len() > shown {
            let (more, unit) = (grouped(findings.len() - shown), rule.gain_unit());
            out.line(Text::styled(
                style::DIM,
                format_args!("{more} more for {rule}, ranked by {unit}; --top 0 shows all"),
            ));
            out.blank();
        }
    }
    if !report.without_gain.is_empty() {
        let left_out = grouped(report.without_gain.len());
        out.line(Text::styled(
            style::DIM,
            format_args!(
                "Opportunities for which the file shows no gain: {left_out}; --all lists them."
            ),
        ));
        out.blank();
    }
    if !report.limits.is_empty() {
        out.lines(report.limits.iter().map(|limit| Text::styled(style::DIM, limit)));
        out.blank();
    }
    let hazards = report.count(Severity::Hazard);
    let notes = count(report.count(Severity::Note), "note");
    let opportunities = count(report.count(Severity::Opportunity), "opportunity");
    let color = if hazards > 0 { style::BAD } else { style::GOOD };
    let mut summary = Text::styled(color, count(hazards, "hazard"))
        .plain(format_args!(", {notes}, {opportunities}"));
    if allowed > 0 {
        summary = summary.plain(format_args!("; {} allowed", grouped(allowed)));
    }
    out.line(summary);
}

fn show_finding(out: &mut Output, finding: &Finding, top: usize) {
    let color = match finding.severity {
        Severity::Hazard => style::BAD,
        Severity::Note => style::CAUTION,
        Severity::Opportunity => style::GOOD,
    };
    let label = format!("{}[{}]", finding.severity, finding.rule);
    out.line(Text::styled(color, label).plain(": ").with(style::HEADING, &finding.message));
    out.lines(
        finding.evidence.iter().map(|evidence| Text::styled(style::DIM, "  - ").plain(evidence)),
    );
    let shown = if top == 0 { finding.methods.len() } else { top.min(finding.methods.len()) };
    out.lines(finding.methods[..shown].iter().map(|method| Text::from("      ").plain(method)));
    if finding.methods.len() > shown {
        let more = grouped(finding.methods.len() - shown);
        out.line(Text::styled(
            style::DIM,
            format_args!("      and {more} more; --top 0 shows all"),
        ));
    }
    out.line(Text::styled(style::DIM, "  fix: ").plain(&finding.fix));
    out.blank();
}
