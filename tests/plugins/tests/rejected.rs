//! Programs that must not build, and what rustc says of them.

#[test]
fn rejected() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
