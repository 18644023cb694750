//! `diff` agrees with what happens when an old client runs on the new library.
//!
//! A case that breaks says which kinds of change are to be found (`finds:`). It may list the builds
//! whose files do not show the break (`blind:`), where `diff` has to say that it cannot tell. A
//! harmless case may list the builds whose files look like those of a break (`alarms:`).

use std::path::Path;

use diff_tests::{Detail, Pair};
use vtabula_scan::analysis::diff::{Diff, Policy, Surface, Verdict, diff};
use vtabula_scan::{Binary, Options, scan};

fn compare(old: &Path, new: &Path, policy: &Policy) -> Diff {
    let [old, new] = [old, new].map(|path| -> Vec<Surface> {
        let binary = Binary::open(path).unwrap();
        let images = binary.images().unwrap();
        images.iter().map(|image| Surface::of(image, &scan(image, Options::default()))).collect()
    });
    diff(&old, &new, policy).unwrap()
}

fn fault(pair: &Pair, diff: &Diff) -> Option<&'static str> {
    let kinds = pair.case.annotation("finds");
    let mut breaks = diff.changes.iter().filter(|change| change.verdict == Verdict::Break);
    if pair.breaks == kinds.is_empty() {
        Some("the client does not do what the case means it to")
    } else if !pair.breaks {
        let expected = pair.is_marked("alarms");
        ((diff.verdict == Verdict::Break) != expected).then_some("false alarm, or a stale mark")
    } else if pair.is_marked("blind") {
        (diff.verdict != Verdict::CannotTell).then_some("should say that it cannot tell")
    } else {
        (!breaks.any(|change| kinds.contains(&change.kind.name()))).then_some("break not found")
    }
}

#[test]
fn verdicts_match_the_clients() {
    let (cases, folder) = (diff_tests::cases(), tempfile::tempdir().unwrap());
    let pairs = diff_tests::build(&cases, folder.path());
    assert!(cases.len() >= 50);
    let mut faults = Vec::new();
    let mut check = |pair: &Pair, fault: Option<&str>, diff: &Diff| {
        let (name, toolchain, detail) = (&pair.case.name, pair.toolchain, pair.detail);
        faults.extend(
            fault.map(|fault| format!("{name}, {toolchain:?}, {detail:?}: {fault}\n{diff:?}")),
        );
    };

    for pair in &pairs {
        let diff = compare(&pair.old, &pair.new, &Policy::default());
        check(pair, fault(pair, &diff), &diff);

        if pair.case.name == "rebuilt" && pair.detail == Detail::Debug {
            check(pair, (diff.verdict != Verdict::Compatible).then_some("needless doubt"), &diff);
        }
        if pair.is_marked("alarms") {
            let mut policy = Policy::default();
            policy.assume_final("*");
            let diff = compare(&pair.old, &pair.new, &policy);
            check(pair, (diff.verdict == Verdict::Break).then_some("breaks though final"), &diff);
        }
    }

    // Neither stripping a library nor building it with the other compiler breaks it.
    for case in pairs.chunk_by(|a, b| a.case.name == b.case.name) {
        for (pair, other) in case.iter().flat_map(|a| case.iter().map(move |b| (a, b))) {
            if pair.old.extension() == other.old.extension() {
                let diff = compare(&pair.old, &other.old, &Policy::default());
                let fault = format!("breaks as {:?}, {:?}", other.toolchain, other.detail);
                check(pair, (diff.verdict == Verdict::Break).then_some(&fault), &diff);
            }
        }
    }
    assert!(faults.is_empty(), "{} faults:\n\n{}", faults.len(), faults.join("\n\n"));
}
