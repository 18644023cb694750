//! Times the manual's program before and after, each run as a process of its own.

use std::process::{Command, Stdio};

use bench_harness::Race;

fn main() {
    let mut race = Race::default();
    for (name, program) in [
        ("swarm", env!("CARGO_BIN_EXE_swarm")),
        ("swarm-batched", env!("CARGO_BIN_EXE_swarm-batched")),
    ] {
        let mut command = Command::new(program);
        command.stdout(Stdio::null());
        race.enter(name, move || assert!(command.status().is_ok_and(|end| end.success())));
    }
    let times = race.run(15);
    for (name, seconds) in &times.0 {
        println!("{name:<14}{:>7.1} ms", seconds * 1e3);
    }
    let left = times.seconds("swarm-batched") / times.seconds("swarm");
    println!("saved {:.0}% of the run", 100.0 * (1.0 - left));
}
