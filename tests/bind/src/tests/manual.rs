//! The manual's samples are excerpts of programs that are compiled and run.

fn assert_excerpts(page: &str, sources: &[&str]) {
    let samples: Vec<_> = page.split("```rust\n").skip(1).collect();
    assert_eq!(samples.len(), sources.len());
    for (sample, source) in samples.into_iter().zip(sources) {
        let mut source = source.lines().map(str::trim);
        for line in sample.lines().take_while(|&line| line != "```").map(str::trim) {
            assert!(line == "// ..." || source.any(|found| found == line), "{line}");
        }
    }
}

#[test]
fn samples_are_excerpts_of_the_examples() {
    assert_excerpts(
        include_str!("../../../../docs/bind.md"),
        &[
            include_str!("../../../../examples/first-binding/build.rs"),
            include_str!("../../../../examples/first-binding/src/main.rs"),
            include_str!("../../../../examples/tinyxml2/build.rs"),
            include_str!("../../../../examples/tinyxml2/src/lib.rs"),
        ],
    );
    assert_excerpts(
        include_str!("../../../../docs/bind-standard.md"),
        &[
            include_str!("../../../../benches/bind/programs/opencv/src/main.rs"),
            include_str!("../../../../benches/bind/programs/llvm/src/main.rs"),
        ],
    );
}
