//! Runs the `console` blocks of the manual, on the source files that it shows.
//! With `UPDATE_MANUAL=1`, writes the output into the pages instead of comparing it.

use std::path::PathBuf;

use crate::support::Sandbox;

fn path_of(page: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../../docs", page].iter().collect()
}

/// A folder with each source file of the page: a block that opens with `// name`.
pub fn sources_of(page: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for block in std::fs::read_to_string(path_of(page)).unwrap().split("```").skip(1).step_by(2) {
        let (_language, code) = block.split_once('\n').unwrap();
        if let Some(name) = code.strip_prefix("// ").and_then(|code| code.lines().next()) {
            sandbox.write(name, code);
        }
    }
    sandbox
}

fn transcript(sandbox: &Sandbox, block: &str) -> String {
    let mut transcript = "console\n".to_owned();
    for line in block.lines().filter_map(|line| line.strip_prefix("$ ")) {
        let ran = sandbox.run(line);
        assert!(ran.status == 0 || ran.stderr.contains("did you mean"), "`{line}`: {ran:?}");
        transcript += &format!("$ {line}\n{}{}", ran.stdout, ran.stderr);
    }
    transcript
}

/// Addresses, shares of a run, and the standard library's lines and numbers of tables and sites
/// depend on the toolchain.
fn without_accidents(line: &str) -> String {
    let words: Vec<&str> = line.split_whitespace().collect();
    let is_total = |at: usize| {
        let counts_all = line.contains(" vtables") || line.contains(" sites");
        words[..at].ends_with(&["of"]) && counts_all
            || words[at + 1..].starts_with(&["more", "sites,"])
    };
    let is_kept = |&at: &usize| {
        let is_measure = words[at].contains('%') || words[at + 1..].starts_with(&["instructions"]);
        !words[at].starts_with("0x")
            && !words[at].starts_with("ptr/")
            && !is_total(at)
            && !is_measure
    };
    if (0..words.len()).all(|at| is_kept(&at)) && !line.contains("ADDRESS") {
        return line.to_owned();
    }
    (0..words.len()).filter(is_kept).map(|at| words[at]).collect::<Vec<_>>().join(" ")
}

fn check(page: &str) {
    let sandbox = sources_of(page);
    let written = std::fs::read_to_string(path_of(page)).unwrap();
    let blocks = written.split("```").map(|block| match block.starts_with("console\n") {
        true => transcript(&sandbox, block),
        false => block.to_owned(),
    });
    let current = blocks.collect::<Vec<_>>().join("```");
    if std::env::var_os("UPDATE_MANUAL").is_some() {
        return std::fs::write(path_of(page), current).unwrap();
    }
    for (number, (written, current)) in (1..).zip(written.lines().zip(current.lines())) {
        let help = "is out of date; UPDATE_MANUAL=1 rewrites it";
        assert_eq!(
            without_accidents(written),
            without_accidents(current),
            "{page}:{number} {help}"
        );
    }
}

#[test]
fn dispatch_page_is_current() {
    check("dispatch.md");
}

#[test]
fn calls_page_is_current() {
    check("calls.md");
}

#[test]
fn command_page_is_current() {
    check("command.md");
}
