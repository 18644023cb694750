//! What does not compile, and what the compiler then says. `TRYBUILD=overwrite` renews the files.

#[test]
fn messages() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
