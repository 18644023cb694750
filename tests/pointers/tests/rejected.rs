//! Programs that must not build, each with its diagnostic. `TRYBUILD=overwrite` refreshes those.

#[test]
fn unsound_programs_do_not_build() {
    let cases = trybuild::TestCases::new();
    // With a passing case, trybuild builds rather than checks, which size errors need.
    cases.pass("tests/ui/accepted/*.rs");
    cases.compile_fail("tests/ui/*.rs");
}
