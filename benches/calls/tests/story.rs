//! The manual shows these two programs.

use std::process::Command;

const MANUAL: &str = include_str!("../../../docs/calls.md");
const BEFORE: &str = include_str!("../src/bin/swarm.rs");
const AFTER: &str = include_str!("../src/bin/swarm-batched.rs");

#[test]
fn the_manual_has_the_program_and_each_change() {
    assert!(MANUAL.contains(BEFORE));
    for line in AFTER.lines().filter(|line| !BEFORE.contains(line)) {
        assert!(MANUAL.contains(&format!("\n+{line}\n")), "{line}");
    }
}

#[test]
fn the_change_keeps_the_result() {
    let [before, after] = [env!("CARGO_BIN_EXE_swarm"), env!("CARGO_BIN_EXE_swarm-batched")]
        .map(|program| Command::new(program).output().unwrap());
    assert!(before.status.success() && !before.stdout.is_empty());
    assert_eq!(before, after);
}
