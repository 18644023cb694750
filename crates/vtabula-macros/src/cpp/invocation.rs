//! What only rustc's command line shows. A procedural macro runs within rustc, and so can read it.

/// Whether the command line has `option` with a value that starts with `value`.
fn has_option(option: &str, value: &str) -> bool {
    let arguments: Vec<String> =
        std::env::args_os().map(|argument| argument.to_string_lossy().into_owned()).collect();
    arguments.iter().enumerate().any(|(index, argument)| match argument.strip_prefix(option) {
        Some("") => arguments.get(index + 1).is_some_and(|next| next.starts_with(value)),
        Some(attached) => attached.trim_start_matches('=').starts_with(value),
        None => false,
    })
}

/// Whether the target is Apple's arm64e, which no `cfg` tells from arm64.
pub fn targets_arm64e() -> bool {
    has_option("--target", "arm64e-")
}

/// Whether rustc compiles even the functions that nothing calls, as coverage tools ask it to.
pub fn compiles_dead_code() -> bool {
    ["-C", "--codegen"].iter().any(|option| has_option(option, "link-dead-code"))
}
