//! What only rustc's command line shows. A procedural macro runs within rustc, and so can read it.

fn arguments() -> Vec<String> {
    std::env::args_os().map(|argument| argument.to_string_lossy().into_owned()).collect()
}

/// Whether `arguments` have `option` with a value that starts with `value`.
fn has_option(arguments: &[String], option: &str, value: &str) -> bool {
    arguments.iter().enumerate().any(|(index, argument)| match argument.strip_prefix(option) {
        Some("") => arguments.get(index + 1).is_some_and(|next| next.starts_with(value)),
        Some(attached) => attached.trim_start_matches('=').starts_with(value),
        None => false,
    })
}

/// Whether the target is Apple's arm64e, which no `cfg` tells from arm64.
pub fn targets_arm64e() -> bool {
    has_option(&arguments(), "--target", "arm64e-")
}

/// Whether rustc compiles even the functions that nothing calls, as coverage tools ask it to.
pub fn compiles_dead_code() -> bool {
    let arguments = arguments();
    ["-C", "--codegen"].iter().any(|option| has_option(&arguments, option, "link-dead-code"))
}

#[cfg(test)]
mod tests {
    use super::has_option;

    #[test]
    fn only_the_value_of_the_option_counts() {
        let is_arm64e = |line: &str| {
            let arguments: Vec<String> = line.split(' ').map(String::from).collect();
            has_option(&arguments, "--target", "arm64e-")
        };
        assert!(is_arm64e("rustc --target arm64e-apple-ios lib.rs"));
        assert!(is_arm64e("rustc --target=arm64e-apple-darwin"));
        assert!(!is_arm64e("rustc --target aarch64-apple-ios arm64e-notes.rs"));
    }
}
