//! The cases that open the manual, against what the languages define.

use serde_json::{Value, json};

use crate::manual::sources_of;

fn slot_at(table: &Value, offset: u64) -> &Value {
    table["slots"].as_array().unwrap().iter().find(|slot| slot["offset"] == offset).unwrap()
}

#[test]
fn two_implementors_give_two_tables() {
    let sandbox = sources_of("dispatch.md");
    for debug_info in ["-g", ""] {
        sandbox.ok(&format!("rustc {debug_info} books.rs"));
        let listed = sandbox.json("vtabula list books --name FileType --json");
        let tables = listed["vtables"].as_array().unwrap();
        assert_eq!(tables.len(), 2);
        for (table, name) in tables.iter().zip(["books::AudioBook", "books::EBook"]) {
            let header = ["language", "type", "interface", "size", "align"].map(|key| &table[key]);
            assert_eq!(json!(header), json!(["rust", name, "books::FileType", 32, 8]));
            let kinds = [0, 8, 16, 24, 32].map(|offset| &slot_at(table, offset)["kind"]);
            assert_eq!(json!(kinds), json!(["drop", "size", "align", "method", "method"]));
            assert!(slot_at(table, 0)["name"].as_str().unwrap().contains("drop_in_place"));
            assert_eq!(
                slot_at(table, 24)["name"],
                format!("<{name} as books::FileType>::get_file_type")
            );
        }
    }
}

#[test]
fn a_trait_never_used_as_dyn_has_no_table() {
    let sandbox = sources_of("dispatch.md");
    sandbox.ok("sed -i 's/&dyn/\\&impl/' books.rs && rustc -g books.rs");
    let listed = sandbox.json("vtabula list books --json");
    assert_ne!(listed["vtables"], json!([]), "the standard library has some");
    assert!(!listed["vtables"].to_string().contains("FileType"));
}

#[test]
fn a_unit_struct_has_size_zero_and_no_drop() {
    let shown = sources_of("dispatch.md").json("rustc -g pets.rs && vtabula show pets Pet --json");
    let table = &shown["vtables"][0];
    assert_eq!(
        json!([table["type"], table["size"], table["align"]]),
        json!(["pets::Parrot", 0, 1])
    );
    assert_eq!(slot_at(table, 0), &json!({"offset": 0, "kind": "drop", "name": null}));
}

#[test]
fn an_override_takes_the_slot_of_what_it_overrides() {
    let sandbox = sources_of("dispatch.md");
    sandbox.ok("g++ -shared -fPIC zoo.cpp -o zoo.so");
    for class in ["Animal", "Dog"] {
        let table = &sandbox.json(&format!("vtabula show zoo.so {class} --json"))["vtables"][0];
        assert_eq!(slot_at(table, 32)["name"], format!("{class}::speak()"));
        assert_eq!(slot_at(table, 40)["name"], "Animal::legs()");
    }
}
