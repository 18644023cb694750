//! The manual's samples are excerpts of the tinyxml2 example, which is compiled and run.

const MANUAL: &str = include_str!("../../../../docs/bind.md");
const SOURCES: [&str; 2] = [
    include_str!("../../../../examples/tinyxml2/build.rs"),
    include_str!("../../../../examples/tinyxml2/src/lib.rs"),
];

#[test]
fn samples_are_excerpts_of_the_example() {
    let samples: Vec<_> = MANUAL.split("```rust\n").skip(1).collect();
    assert_eq!(samples.len(), SOURCES.len());
    for (sample, source) in samples.into_iter().zip(SOURCES) {
        let mut source = source.lines().map(str::trim);
        for line in sample.lines().take_while(|&line| line != "```").map(str::trim) {
            assert!(line == "// ..." || source.any(|found| found == line), "{line}");
        }
    }
}
