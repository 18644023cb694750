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
fn show_finds_a_method_that_no_function_is_named_for() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.cpp",
        "struct Shape { virtual ~Shape(); virtual int area() const = 0; virtual int sides(); };
        struct Square : Shape { int area() const override; virtual int side(); };
        struct Sink { virtual void open(); virtual void write(int) = 0; };
        Shape::~Shape() {} int Shape::sides() { return 0; } void Sink::open() {}
        int Square::area() const { return 1; } int Square::side() { return 2; }",
    );
    sandbox.ok("g++ -g -shared -fPIC a.cpp -o a.so");
    let slots = |query: &str| {
        let json = sandbox.json(&format!("vtabula show a.so '{query}' --json"));
        let place = |it: &Value| {
            format!("{}+{}", types(&json)[it["vtable"].as_u64().unwrap() as usize], it["offset"])
        };
        json["matches"].as_array().unwrap().iter().map(place).collect::<Vec<_>>().join(" ")
    };
    // The offsets are those of `g++ -fdump-lang-class`.
    for (query, expected) in [
        ("Shape::area", "Shape+32 Square+32"),
        ("Shape::area() const", "Shape+32 Square+32"),
        ("Sink::write", "Sink+24"),
        ("Square::sides", "Square+40"),
        ("Square::destructor", "Square+16 Square+24"),
        ("Shape::destructor", "Shape+16 Shape+24 Square+16 Square+24"),
    ] {
        assert_eq!(slots(query), expected, "{query}");
    }
    sandbox.refused("vtabula show a.so Shape::side");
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
