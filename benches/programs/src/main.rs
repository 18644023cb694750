//! Times each version of each program as a process of its own, so that all start on a fresh heap.

use bench_harness::Race;
use clap::Parser;
use program_bench::{Program, Size, programs};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::{Command, ExitCode, Stdio};

/// Times whole programs beside their twins on boxes.
#[derive(Parser)]
struct Arguments {
    /// Time only the programs whose names start so
    program: Option<String>,
    /// Run this version once, untimed, as for a profiler
    version: Option<String>,
    /// How many times to run each version
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let mut chosen = programs();
    let prefix = arguments.program.unwrap_or_default();
    let names: Vec<&str> = chosen.iter().map(|program| program.name).collect();
    if names.contains(&prefix.as_str()) {
        chosen.retain(|program| program.name == prefix);
    } else {
        chosen.retain(|program| program.name.starts_with(&prefix));
    }
    if chosen.is_empty() {
        eprintln!("no program is named `{prefix}`; there are {}", names.join(", "));
        return ExitCode::FAILURE;
    }
    match arguments.version {
        Some(version) => run_once(&chosen, &version),
        None => {
            compare(&chosen, arguments.rounds.into());
            ExitCode::SUCCESS
        }
    }
}

fn run_once(programs: &[Program], name: &str) -> ExitCode {
    for program in programs {
        let Some(version) = program.versions().find(|version| version.name == name) else {
            let names: Vec<&str> = program.versions().map(|version| version.name).collect();
            eprintln!("{} has no version `{name}`; it has {}", program.name, names.join(", "));
            return ExitCode::FAILURE;
        };
        let mut hasher = DefaultHasher::new();
        (version.run)(Size::Full).hash(&mut hasher);
        println!("{}: the output's hash is {:016x}", program.name, hasher.finish());
    }
    ExitCode::SUCCESS
}

/// How many times as fast as its twins the first batched version of a program is.
struct Speedup {
    over_boxes: f64,
    over_best_twin: f64,
}

fn compare(programs: &[Program], rounds: usize) {
    // A program's workloads count as one in the mean.
    let family = |program: &Program| program.name.trim_end_matches(|c: char| c.is_ascii_digit());
    let mut speedups = Vec::new();
    for workloads in programs.chunk_by(|a, b| family(a) == family(b)) {
        let each: Vec<Speedup> = workloads.iter().map(|program| race(program, rounds)).collect();
        speedups.push(geometric_mean(&each));
    }
    let Speedup { over_boxes, over_best_twin } = geometric_mean(&speedups);
    println!("geometric mean: {over_boxes:.2}x boxes, {over_best_twin:.2}x the best twin");
}

fn geometric_mean(speedups: &[Speedup]) -> Speedup {
    let mean = |ratio: fn(&Speedup) -> f64| {
        speedups.iter().map(ratio).product::<f64>().powf(1.0 / speedups.len() as f64)
    };
    Speedup { over_boxes: mean(|s| s.over_boxes), over_best_twin: mean(|s| s.over_best_twin) }
}

fn race(program: &Program, rounds: usize) -> Speedup {
    program.assert_versions_agree(Size::Full);
    let mut race = Race::default();
    for version in program.versions() {
        let mut command = Command::new(std::env::current_exe().expect("the benchmark's own path"));
        command.args([program.name, version.name]).stdout(Stdio::null());
        race.enter(version.name, move || assert!(command.status().is_ok_and(|end| end.success())));
    }
    let times = race.run(rounds);

    let boxes = times.seconds(program.twins[0].name);
    let best_twin = program.twins.iter().map(|twin| times.seconds(twin.name)).fold(boxes, f64::min);
    println!("{:<24}{:>8}{:>8}{:>12}", program.name, "ms", "x boxes", "x best twin");
    for (name, seconds) in &times.0 {
        let (over_boxes, over_best_twin) = (boxes / seconds, best_twin / seconds);
        println!("  {name:<22}{:>8.1}{over_boxes:>8.2}{over_best_twin:>12.2}", seconds * 1e3);
    }
    let ours = times.seconds(program.batched[0].name);
    Speedup { over_boxes: boxes / ours, over_best_twin: best_twin / ours }
}
