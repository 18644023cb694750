//! The manual's samples are excerpts of programs that are compiled and run.

use vtabula::cpp::Own;

use crate::vocabulary::{Bus, FunctionFnInt, StdString, ages, half};

const PAGES: [&str; 2] =
    [include_str!("../../../../docs/bind.md"), include_str!("../../../../docs/bind-standard.md")];

const PROGRAMS: [&str; 11] = [
    include_str!("../../../../benches/bind/programs/llvm/src/main.rs"),
    include_str!("../../../../benches/bind/programs/opencv/src/main.rs"),
    include_str!("../../../../benches/bind/programs/yaml/build.rs"),
    include_str!("../../../../benches/bind/programs/yaml/src/main.rs"),
    include_str!("../../../../examples/first-binding/build.rs"),
    include_str!("../../../../examples/first-binding/src/main.rs"),
    include_str!("../../../../examples/tinyxml2/build.rs"),
    include_str!("../../../../examples/tinyxml2/src/lib.rs"),
    include_str!("../../modules.rs"),
    include_str!("lending.rs"),
    include_str!("manual.rs"),
];

/// Whether `program` has the sample's lines in their order.
fn is_excerpt(sample: &str, program: &str) -> bool {
    let mut program = program.lines().map(str::trim);
    let mut lines = sample.lines().map(str::trim);
    lines.all(|line| line == "// ..." || program.any(|found| found == line))
}

#[test]
fn samples_are_excerpts_of_the_examples() {
    for page in PAGES {
        let samples: Vec<_> = page.split("```rust\n").skip(1).collect();
        assert!(!samples.is_empty());
        for rest in samples {
            let (sample, _) = rest.split_once("```").unwrap();
            assert!(PROGRAMS.iter().any(|program| is_excerpt(sample, program)), "{sample}");
        }
    }
}

#[test]
fn the_samples_of_standard_types_run() {
    let age = ages().get_cloned(&StdString::from_bytes("Bo"));
    assert_eq!(age, Some(7));
    assert_eq!(half(Some(8)).to_option(), Some(4));

    let bus = Own::new(Bus::new());
    bus.on(FunctionFnInt::from_fn(|n| 3 * n));
    assert_eq!(bus.send(5), 15);
}
