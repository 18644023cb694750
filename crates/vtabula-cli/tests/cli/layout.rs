use serde_json::{Value, json};

use crate::manual::sources_of;
use crate::support::Sandbox;

fn slot_names(table: &Value) -> Vec<&str> {
    table["slots"].as_array().unwrap().iter().map(|slot| slot["name"].as_str().unwrap()).collect()
}

#[test]
fn json_has_one_table_per_vptr() {
    let line =
        "vtabula layout duck.cpp --class Duck --json -t x86_64-linux-gnu -t i686-pc-windows-msvc";
    let json = sources_of("dispatch.md").json(line);
    let [itanium, msvc] = &json["classes"].as_array().unwrap()[..] else { panic!("{json}") };
    let facts = |class: &Value| {
        json!([class["name"], class["size"], class["align"], class["vtables"][1]["offset"]])
    };
    assert_eq!(facts(itanium), json!(["Duck", 32, 8, 16]));
    assert_eq!(facts(msvc), json!(["Duck", 16, 4, 8]));
    assert_eq!(slot_names(&itanium["vtables"][0]), ["Swimmer::swim()", "Duck::fly()"]);
    assert_eq!(slot_names(&msvc["vtables"][0]), ["Swimmer::swim()"]);
    assert_eq!(slot_names(&msvc["vtables"][1]), ["Duck::fly()"]);
}

#[test]
fn a_vptr_and_an_int_take_16_bytes_with_one_method_or_fifty() {
    let fifty: String = (0..50).map(|n| format!("virtual void f{n}();")).collect();
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.h",
        format!("class One {{ virtual void f(); int x; }}; class Fifty {{ {fifty} int x; }};"),
    );
    let json = sandbox.json("vtabula layout a.h --json");
    let facts = |class: &Value| json!([class["size"], slot_names(&class["vtables"][0]).len()]);
    assert_eq!(
        [0, 1].map(|index| facts(&json["classes"][index])),
        [json!([16, 1]), json!([16, 50])]
    );
}

#[test]
fn parts_cover_the_object_as_the_compiler_lays_it_out() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.h",
        "struct Empty {}; struct Base { virtual void f() {} char c; };
        struct A : Empty, Base { short s; unsigned flag : 3; double d[2]; char last; };",
    );
    sandbox.write("main.cpp", r#"#include "a.h"
        #include <cstddef>
        #include <cstdio>
        int main() { printf("[%zu,%zu,%zu,%zu,%zu]", offsetof(A, c), offsetof(A, s), offsetof(A, d), offsetof(A, last), sizeof(A)); }"#);
    let truth = sandbox.json("g++ -w main.cpp && ./a.out");

    let json = sandbox.json("vtabula layout a.h --class A --json");
    let parts = json["classes"][0]["parts"].as_array().unwrap();
    let end = parts.iter().fold(0, |filled, part| {
        assert_eq!(part["bit_offset"], filled, "a gap or an overlap before {part}");
        filled + part["bits"].as_u64().unwrap()
    });
    let offset = |name: &str| &parts.iter().find(|part| part["name"] == name).unwrap()["offset"];
    assert_eq!(json!([offset("c"), offset("s"), offset("d"), offset("last"), end / 8]), truth);
}

#[test]
fn a_class_may_be_included_a_typedef_or_an_instance() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "inner.h",
        "namespace lib { struct Far { char c[3]; };
        template <class T> struct Box { T two[2]; }; typedef Box<short> Shorts; }",
    );
    sandbox.write("all.h", "#include \"inner.h\"");
    for (query, name, size) in [
        ("lib::Far", "lib::Far", 3),
        ("Far", "lib::Far", 3),
        ("lib::Shorts", "lib::Box<short>", 4),
        ("lib::Box<char>", "lib::Box<char>", 2),
    ] {
        let json = sandbox.json(&format!("vtabula layout all.h --json --class '{query}'"));
        let [class] = &json["classes"].as_array().unwrap()[..] else { panic!("{json}") };
        assert_eq!(json!([class["name"], class["size"]]), json!([name, size]));
    }
    assert!(sandbox.ok("vtabula layout all.h 2>&1").contains("Use --class NAME"));
    assert!(sandbox.refused("vtabula layout all.h --class lib::Box").contains("no class"));
    sandbox.write("lost.h", "#include <absent.h>");
    assert!(sandbox.refused("vtabula layout lost.h").contains("after `--`"));
}

#[test]
fn errors_get_clangs_diagnostics() {
    let sandbox = Sandbox::new();
    sandbox.write("a.h", "struct A {\n  WIDTH x;\n};");
    let message = sandbox.refused("vtabula layout a.h");
    assert!(message.contains("a.h:2:3: error: unknown type name 'WIDTH'"), "{message}");
    assert_eq!(sandbox.json("vtabula layout a.h --json -- -DWIDTH=short")["classes"][0]["size"], 2);
    assert!(sandbox.refused("vtabula layout missing.h").contains("missing.h"));
    assert!(
        sandbox.refused("vtabula layout a.h -t mips-linux-gnu").contains("x86_64-pc-windows-msvc")
    );
    assert!(sandbox.refused("LIBCLANG_PATH=/nonexistent vtabula layout a.h").contains("install"));
}

#[test]
fn targets_stand_side_by_side_where_there_is_room() {
    let sandbox = sources_of("dispatch.md");
    let first_line = |columns: u32| {
        let layout = "vtabula layout duck.cpp -c Duck -t x86_64-linux-gnu,x86_64-pc-windows-msvc";
        let output =
            sandbox.ok(&format!("script -qec 'stty cols {columns} rows 50; {layout}' /dev/null"));
        assert!(output.contains("vftable for"), "{output}");
        output.lines().next().unwrap().to_owned()
    };
    assert!(first_line(200).contains("msvc"));
    assert!(!first_line(80).contains("msvc"));
}

const HIERARCHY: &str = "
    struct Base { virtual ~Base() {} virtual Base *clone() { return 0; } virtual void run(int) {} int a; };
    struct Side { virtual void side() {} virtual void run(int) {} long b; };
    struct Both : Side, Base { Both *clone() override { return 0; } void run(int) override {} virtual void more() const {} };
    struct Left : virtual Base { Left() {} void run(int) override {} virtual void left() {} };
    struct Right : virtual Base { Right() {} virtual void right() {} int c; };
    struct Diamond : Left, Right { Diamond() {} void right() override {} void run(int) override {} };
    Base base; Side side; Both both; Left left; Right right; Diamond diamond;";

/// The drawn tables, as words. Only a binary tells addresses, and only a header tells which base
/// each vbase offset is for.
fn tables(output: &str) -> Vec<Vec<&str>> {
    let mut tables: Vec<Vec<&str>> = Vec::new();
    for line in output.lines().filter(|line| !line.is_empty()) {
        match tables.last_mut() {
            Some(table) if line.starts_with(' ') => {
                table.extend(line.split("  to ").next().unwrap().split_whitespace());
            }
            _ => tables.push(vec![line.split("  ").next().unwrap()]),
        }
    }
    tables.retain(|table| table[0].contains(" for ") && !table[0].starts_with("vbtable"));
    tables.sort();
    tables
}

#[test]
fn layout_and_show_draw_the_same_tables() {
    let sandbox = Sandbox::new();
    sandbox.write("a.cpp", HIERARCHY);
    for target in
        ["x86_64-linux-gnu", "i686-linux-gnu", "arm64-apple-macos13", "x86_64-pc-windows-msvc"]
    {
        sandbox.ok(&format!("clang++-19 --target={target} -c a.cpp -o a.o"));
        for class in ["Base", "Both", "Left", "Diamond"] {
            let mut computed = sandbox.ok(&format!("vtabula layout a.cpp -c {class} -t {target}"));
            let mut compiled = sandbox.ok(&format!("vtabula show a.o {class}"));
            if target.ends_with("msvc") {
                // Its symbols name a wrapper of the destructor, and hide a covariant adjustment.
                for kind in ["scalar", "vector"] {
                    let wrapper = format!("`{kind} deleting destructor'(unsigned int)");
                    compiled = compiled.replace(&wrapper, &format!("~{class}()"));
                }
                computed = computed.replace(", thunk: result + 16", "");
            }
            assert!(!tables(&computed).is_empty());
            assert!(tables(&computed) == tables(&compiled), "on {target}:\n{computed}\n{compiled}");
        }
    }
}
