//! How the command behaves in a shell: statuses, pipes, terminals.

use crate::manual::sources_of;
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

fn zoo() -> Sandbox {
    let sandbox = sources_of("dispatch.md");
    sandbox.ok("g++ -shared -fPIC zoo.cpp -o zoo.so");
    sandbox
}

/// A library whose second class has a name that no compiler would accept.
pub fn with_class_named(name: &str) -> Sandbox {
    let class = "X".repeat(name.len());
    let sandbox = Sandbox::new();
    let source = format!(
        "struct Base {{ virtual void f() {{}} }} base; struct {class} : Base {{ void f() override {{}} }} one;"
    );
    sandbox.write("a.cpp", source).ok("g++ -shared -fPIC a.cpp -o a.so");
    let mut bytes = std::fs::read(sandbox.path("a.so")).unwrap();
    for at in 0..bytes.len() {
        if bytes[at..].starts_with(class.as_bytes()) {
            bytes[at..at + name.len()].copy_from_slice(name.as_bytes());
        }
    }
    sandbox.write("a.so", bytes);
    sandbox
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let sandbox = with_class_named("Evil\x1b[2J\x07\x7f\u{9b}\u{202e}\r\"");
    let commands = [
        "list a.so",
        "list a.so --json",
        "show a.so $(vtabula list a.so -n evil | grep -o '0x[0-9a-f]*')",
        "show a.so Evi",
        "tree a.so",
        "tree a.so --dot",
        "tree a.so --json",
        "size a.so",
        "check a.so",
        r"list $'Evil\e[2J'",
    ];
    for command in commands {
        let printed = sandbox.run(&format!("vtabula {command} 2>&1")).stdout;
        assert!(printed.contains("Evil"), "{command}: {printed}");
        let is_raw = |c: char| c != '\n' && (c.is_control() || c == '\u{202e}');
        assert!(!printed.contains(is_raw), "{command}: {printed:?}");
    }
    sandbox.ok("vtabula tree a.so --dot | dot -Tsvg");
}

#[test]
fn colour_is_for_terminals() {
    let sandbox = zoo();
    let has_colour = |line: &str| sandbox.ok(line).contains('\x1b');
    let on_terminal = |line: &str| format!("TERM=xterm script -qec '{line}' /dev/null");
    assert!(!has_colour("vtabula show zoo.so Dog"));
    assert!(has_colour("vtabula show zoo.so Dog --color always"));
    assert!(has_colour(&on_terminal("vtabula show zoo.so Dog")));
    assert!(!has_colour(&on_terminal("vtabula show zoo.so Dog --color never")));
    assert!(!has_colour(&on_terminal("NO_COLOR=1 vtabula show zoo.so Dog")));
}

#[test]
fn a_closed_pipe_is_quiet() {
    // Far more than a pipe holds, so that the reader is gone before the last write.
    let ran =
        Sandbox::new().run("vtabula list $(g++ -print-file-name=libstdc++.so) --json | head -c 1");
    assert_eq!((ran.status, &*ran.stdout, &*ran.stderr), (0, "{", ""));
}

#[test]
fn unreadable_input_is_status_2_with_the_file_and_the_cause() {
    let sandbox = zoo();
    sandbox
        .ok("head -c 3000 zoo.so >short.so; echo 'GROUP ( libzoo.so.1 )' >script.so; mkdir folder");
    let cases = [
        ("missing.so", "No such file"),
        ("short.so", "cut short"),
        ("script.so", "linker script"),
        ("zoo.cpp", "not an ELF"),
        ("folder", "directory"),
    ];
    for (file, cause) in cases {
        for command in ["list {} --json", "show {} Dog", "tree {}", "report {} -o page.html"] {
            let message = sandbox.refused(&format!("vtabula {}", command.replace("{}", file)));
            assert!(
                message.starts_with(&format!("error: {file}: ")) && message.contains(cause),
                "{message}"
            );
        }
    }
    assert!(!sandbox.path("page.html").exists());
    sandbox.refused("vtabula list");
}

#[test]
fn one_bad_file_does_not_hide_the_others() {
    let ran = zoo().run("vtabula list missing.so zoo.so");
    assert_eq!(ran.status, 2);
    assert!(ran.stdout.contains("Dog") && ran.stderr.contains("missing.so"), "{ran:?}");
}
