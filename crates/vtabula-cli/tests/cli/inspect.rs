//! `list`, `show` and `tree`.

use serde_json::{Value, json};

use crate::manual::sources_of;
use crate::support::Sandbox;

fn zoo() -> Sandbox {
    let sandbox = sources_of("dispatch.md");
    sandbox.ok("g++ -g -shared -fPIC zoo.cpp duck.cpp stream.cpp -o zoo.so");
    sandbox
}

fn types(listed: &Value) -> Vec<&str> {
    listed["vtables"].as_array().unwrap().iter().map(|t| t["type"].as_str().unwrap()).collect()
}

#[test]
fn list_filters_a_program_in_both_languages() {
    let sandbox = sources_of("dispatch.md");
    sandbox.ok(
        "g++ -c -fPIC zoo.cpp && rustc books.rs -C link-args='zoo.o -lstdc++ -Wl,--no-gc-sections'",
    );
    assert_eq!(types(&sandbox.json("vtabula list books -l c++ --json")), ["Animal", "Dog"]);
    assert_eq!(
        types(&sandbox.json("vtabula list books -l rust -n ebook --json")),
        ["books::EBook"]
    );
    assert_eq!(sandbox.json("vtabula list books -l rust -n dog --json")["vtables"], json!([]));
    assert!(sandbox.ok("vtabula list books").contains(" Rust, 2 C++)"));
    assert!(
        sandbox
            .ok("vtabula tree books FileType")
            .starts_with("books::FileType  trait\n├─ books::AudioBook\n└─ books::EBook\n")
    );
}

#[test]
fn show_finds_a_table_by_what_nm_says_of_it() {
    let sandbox = zoo();
    let address = sandbox.ok("nm zoo.so | awk '/ _ZTV3Dog$/ {printf \"0x%s\", $1}'");
    for query in [&*address, "_ZTV3Dog"] {
        assert_eq!(types(&sandbox.json(&format!("vtabula show zoo.so {query} --json"))), ["Dog"]);
    }
}

#[test]
fn a_miss_suggests_near_names() {
    let sandbox = zoo();
    for command in ["show zoo.so animl", "tree zoo.so animl", "layout zoo.cpp --class animl"] {
        let message = sandbox.refused(&format!("vtabula {command}"));
        assert!(message.ends_with("`animl`\ndid you mean:\n  Animal\n"), "{message}");
    }
}

#[test]
fn overrides_are_marked_without_symbols() {
    let sandbox = sources_of("dispatch.md");
    sandbox.ok("g++ -shared -fPIC -fvisibility=hidden -s zoo.cpp -o zoo.so");
    let marked = sandbox.ok("vtabula show zoo.so Dog | grep override | grep -o '+[0-9]*'");
    assert_eq!(marked, "+16\n+24\n+32\n", "both destructors and speak, but not legs");
}

#[test]
fn graphviz_reads_the_graph() {
    let edges = zoo().ok(
        r#"vtabula tree zoo.so Pipe --dot | gvpr 'E { print(tail.label, " ", head.label, " ", style) }' | sort"#,
    );
    assert_eq!(edges, "Reader Pipe \nStream Reader dashed\nStream Writer dashed\nWriter Pipe \n");
}

#[test]
fn tree_gives_bases_as_json() {
    let tree = zoo().json("vtabula tree zoo.so Duck --json");
    let duck = &tree["types"][0];
    assert_eq!(
        json!([duck["name"], duck["bases"][0]["name"], duck["bases"][1]["name"]]),
        json!(["Duck", "Swimmer", "Flyer"])
    );
}

#[test]
fn stacked_diamonds_do_not_multiply_the_tree() {
    let mut source = "struct D0 { virtual void f(); }; void D0::f() {}".to_owned();
    for n in 1..=8 {
        let below = n - 1;
        source += &format!(
            "struct L{n} : D{below} {{}}; struct R{n} : D{below} {{}}; struct D{n} : L{n}, R{n} {{}};"
        );
    }
    let sandbox = Sandbox::new();
    sandbox.write("d.cpp", source + "D8 last;");
    let tree = sandbox.ok("g++ -shared -fPIC d.cpp -o d.so && vtabula tree d.so");
    assert_eq!(tree.lines().count(), 1 + 4 * 8 + 1, "the root, each edge and the summary");
}

#[test]
fn arch_picks_a_part_of_a_universal_file() {
    let sandbox = sources_of("dispatch.md");
    sandbox.ok(
        "for a in x86_64 arm64; do clang++-19 --target=$a-apple-macos13 -c zoo.cpp -o $a.o; done
        llvm-lipo-19 -create x86_64.o arm64.o -output both.o",
    );
    assert_eq!(types(&sandbox.json("vtabula show both.o Dog --json")), ["Dog", "Dog"]);
    let arm = sandbox.json("vtabula list both.o --arch arm64 --json");
    assert_eq!((types(&arm).len(), &arm["files"][0]["architecture"]), (2, &json!("aarch64")));
    assert!(
        sandbox.refused("vtabula tree both.o --arch x86").contains("x86_64 and aarch64, not x86")
    );
}

#[test]
fn a_merged_table_is_found_under_each_of_its_names() {
    let sandbox = Sandbox::new();
    // The names that a PDB gives two tables which the linker has folded.
    sandbox.write(
        "twins.s",
        r#".section .rodata
        .balign 8
        "impl$<twins::Left, twins::Tag>::vtable$":
        "impl$<twins::Right, twins::Tag>::vtable$": .quad 0, 0, 1"#,
    );
    sandbox.ok("clang-19 -c twins.s -o twins");
    for name in ["Left", "Right"] {
        let title = format!("vtable for twins::{name} as dyn twins::Tag");
        assert!(sandbox.ok(&format!("vtabula show twins {name}")).contains(&title));
        assert!(sandbox.ok(&format!("vtabula list twins -n {name}")).contains("merged with"));
    }
    assert!(sandbox.ok("vtabula tree twins Tag").contains("├─ twins::Left\n└─ twins::Right\n"));
}
