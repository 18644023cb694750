//! `vtabula diff`.

use std::path::{Path, PathBuf};
use std::thread;

use anyhow::Context;
use vtabula_scan::Options;
use vtabula_scan::analysis::diff::{Change, Diff, Policy, Surface, Verdict, diff};
use vtabula_scan::model::Language;

use crate::input::Input;
use crate::render::{self, Output, Text, count, grouped, style};
use crate::{Status, mapping};

/// How many changes that are no breaks are shown for each verdict, without `--all`.
const SHOWN: usize = 20;

/// Find vtable changes that break existing callers
#[derive(clap::Args)]
pub struct Args {
    /// The library that callers were built against
    old: PathBuf,

    /// The library that replaces it
    new: PathBuf,

    /// Leave out types that no caller uses; `*` matches anything
    #[arg(long, value_name = "NAME")]
    ignore: Vec<String>,

    /// Classes that callers use though the library does not export them
    #[arg(long, value_name = "NAME")]
    public: Vec<String>,

    /// Classes that no caller derives from, so that slots may be appended
    #[arg(long = "final", value_name = "NAME")]
    sealed: Vec<String>,

    /// Also compare what is exported under a private symbol version, such as Qt_6_PRIVATE_API
    #[arg(long)]
    private_versions: bool,

    /// Also exit with status 1 where the files cannot tell
    #[arg(long)]
    strict: bool,

    /// Show every change, however many there are
    #[arg(long)]
    all: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args, out: &mut Output) -> anyhow::Result<Status> {
    let names_classes = [&args.ignore, &args.public, &args.sealed].iter().any(|it| !it.is_empty());
    let files = (&*args.old, &*args.new);
    if let Some(status) = super::plugin::diff(files, names_classes, args.json, out)? {
        return Ok(status);
    }
    let mut policy = Policy::default();
    for name in &args.ignore {
        policy.ignore(name);
    }
    for name in &args.public {
        policy.assume_public(name);
    }
    for name in &args.sealed {
        policy.assume_final(name);
    }
    let surface = if args.private_versions { Surface::with_private_versions } else { Surface::of };
    let read = |path: &Path| {
        args.input.analyse(path, Options::default(), |image, model| surface(image, &model))
    };
    let (old, new) = thread::scope(|scope| {
        let new = scope.spawn(|| read(&args.new));
        (read(&args.old), new.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let (old, new) = (old?, new?);
    args.input.ensure_debug_files_used()?;
    if let Some(pattern) = policy.unmatched(&old).first() {
        anyhow::bail!("--public {pattern}: {} has no such class", args.old.display());
    }
    let mut diff = diff(&old, &new, &policy).with_context(|| {
        format!("cannot compare {} with {}", args.old.display(), args.new.display())
    })?;
    if are_identical(&args.old, &args.new)? {
        diff.assume_identical();
    }

    if args.json {
        out.json(&diff);
    } else {
        print(&diff, args.all, out);
    }
    let worst_allowed = if args.strict { Verdict::Compatible } else { Verdict::CannotTell };
    Ok(if diff.verdict > worst_allowed { Status::Found } else { Status::Done })
}

fn are_identical(old: &Path, new: &Path) -> anyhow::Result<bool> {
    mapping::read(old, |old| mapping::read(new, |new| Ok(old.data() == new.data())))
}

fn print(diff: &Diff, all: bool, out: &mut Output) {
    let with = |verdict| diff.changes.iter().filter(move |change| change.verdict == verdict);
    let sections = [
        (Verdict::Break, style::BAD, "Breaks"),
        (Verdict::CannotTell, style::CAUTION, "Cannot tell"),
        (Verdict::Compatible, style::GOOD, "Harmless"),
    ];
    for (verdict, color, title) in sections {
        let changes: Vec<&Change> = with(verdict).collect();
        let limits = if verdict == Verdict::CannotTell { &diff.limits[..] } else { &[] };
        if changes.is_empty() && limits.is_empty() {
            continue;
        }
        out.line(Text::styled(color, title));
        let shown = if all || verdict == Verdict::Break { usize::MAX } else { SHOWN };
        print_changes(&changes[..changes.len().min(shown)], out);
        if changes.len() > shown {
            let more = format!("  and {} more; --all shows them", grouped(changes.len() - shown));
            out.line(Text::styled(style::DIM, more));
        }
        limits.iter().for_each(|limit| out.line(format!("  {limit}")));
        out.blank();
    }

    let (old, new) = (diff.old, diff.new);
    for (language, tables, bytes) in [
        (Language::Cpp, (old.cpp_tables, new.cpp_tables), (old.cpp_bytes, new.cpp_bytes)),
        (Language::Rust, (old.rust_tables, new.rust_tables), (old.rust_bytes, new.rust_bytes)),
    ] {
        if tables != (0, 0) {
            out.line(format!(
                "{}: {} -> {}, {} -> {}",
                language.name(),
                grouped(tables.0),
                count(tables.1, "table"),
                render::bytes(bytes.0),
                render::bytes(bytes.1),
            ));
        }
    }
    if diff.private_classes > 0 {
        let classes = count(diff.private_classes, "class");
        out.line(format!(
            "Left out: {classes} with a private symbol version; --private-versions compares them"
        ));
    }
    out.line(conclusion(diff, with(Verdict::Break).count()));
}

fn conclusion(diff: &Diff, breaks: usize) -> Text {
    let classes = count(diff.classes, "class");
    match diff.verdict {
        Verdict::Break => {
            Text::styled(style::BAD, count(breaks, "break")).plain(format_args!(" among {classes}"))
        }
        Verdict::CannotTell => Text::styled(style::CAUTION, "No break found")
            .plain(format_args!(" among {classes}, but the files cannot tell everything")),
        Verdict::Compatible if diff.classes == 0 && diff.old.rust_tables > 0 => {
            Text::styled(style::GOOD, "No break").plain(": Rust promises no layout for its tables")
        }
        Verdict::Compatible if diff.classes == 0 => {
            Text::styled(style::GOOD, "No break").plain(": callers see no class with a vtable")
        }
        Verdict::Compatible => Text::styled(style::GOOD, "Compatible")
            .plain(format_args!(": no break among {classes}")),
    }
}

fn print_changes(changes: &[&Change], out: &mut Output) {
    for group in changes.chunk_by(|a, b| a.type_name == b.type_name) {
        out.line(Text::from("  ").with(style::TYPE, &group[0].type_name));
        for change in group {
            let mut line = Text::from("    ").with(style::DIM, change.kind.name()).plain("  ");
            if let Some(architecture) = change.architecture {
                line = line.plain(format_args!("on {}, ", architecture.name()));
            }
            if let Some(interface) = &change.interface {
                line = line.plain("as ").with(style::INTERFACE, interface).plain(": ");
            }
            line = line.plain(&change.message);
            let subclasses = match &change.inherited_by[..] {
                [] => String::new(),
                [only] => format!(" (also in {only})"),
                [first, rest @ ..] => {
                    format!(" (also in {first} and {} more)", grouped(rest.len()))
                }
            };
            out.line(line.with(style::DIM, subclasses));
        }
    }
}
