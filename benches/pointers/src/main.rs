//! Benchmarks of the containers of one trait object. `docs/benchmarks/pointers.md` has the results.
//!
//! Arguments name the groups to run; the default is all.

mod calls;
mod casts;
mod counting;
mod futures;
mod graph;
mod lifecycle;
mod shapes;

use bench_harness::Race;
use std::process::ExitCode;

const GROUPS: [(&str, fn()); 7] = [
    ("calls", calls::run),
    ("lifecycle", lifecycle::run),
    ("futures", futures::run),
    ("clones", lifecycle::run_clones),
    ("counting", counting::run),
    ("casts", casts::run),
    ("graph", graph::run),
];

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, contender] = &arguments[..]
        && flag == "--instructions"
    {
        calls::run_once(contender);
        return ExitCode::SUCCESS;
    }
    let names = GROUPS.map(|(name, _)| name);
    if let Some(unknown) = arguments.iter().find(|argument| !names.contains(&argument.as_str())) {
        eprintln!("no group is named `{unknown}`; there are: {}", names.join(", "));
        return ExitCode::FAILURE;
    }
    for (name, run) in GROUPS {
        if arguments.is_empty() || arguments.iter().any(|argument| argument == name) {
            run();
        }
    }
    ExitCode::SUCCESS
}

/// Runs a race whose contenders each do `operations` of something, and prints how many times as
/// long each takes as the first.
fn report(title: &str, operations: usize, race: &mut Race, rounds: usize) {
    let times = race.run(rounds).0;
    println!("{title}");
    for (name, seconds) in &times {
        let nanoseconds = seconds * 1e9 / operations as f64;
        println!("  {name:<20}{nanoseconds:>9.2} ns{:>8.2}x", seconds / times[0].1);
    }
}
