//! Programs that must not build, each with its diagnostic. `TRYBUILD=overwrite` refreshes those.

#[test]
fn unsound_and_unsupported_programs_do_not_build() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
