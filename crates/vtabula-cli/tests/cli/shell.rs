use crate::support::Sandbox;

#[test]
fn bash_completes_subcommands() {
    let line = r#"source <(vtabula completions bash)
        COMP_WORDS=(vtabula ch) COMP_CWORD=1; _vtabula vtabula ch vtabula; echo "${COMPREPLY[@]}""#;
    assert_eq!(Sandbox::new().ok(line), "check\n");
}

#[test]
fn a_full_disk_is_an_error() {
    let message = Sandbox::new().refused("vtabula completions bash >/dev/full");
    assert!(message.starts_with("error: cannot write the output: No space left"), "{message}");
}
