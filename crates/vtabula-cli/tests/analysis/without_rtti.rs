//! Classes that were compiled with `-fno-rtti`.

use serde_json::Value;

use crate::builds::{Toolchain, check, finding, group, sandbox, types};

fn tables(size: &Value, root: &str) -> u64 {
    group(size, "by_interface", root)["tables"].as_u64().unwrap()
}

#[test]
fn debug_information_gives_the_bases() {
    for (toolchain, flags) in [
        (Toolchain::Gcc, "-g -fno-rtti"),
        (Toolchain::Clang, "-g -fno-rtti"),
        (Toolchain::Msvc, "-g -gcodeview -fno-rtti"),
    ] {
        let sandbox = sandbox();
        toolchain.build(&sandbox, "shapes", flags);
        let size = sandbox.json("vtabula size --json shapes");
        assert_eq!(tables(&size, "Shape"), 4, "{toolchain:?}");
        assert_eq!(tables(&size, "Clock"), 2, "{toolchain:?}");
        let tree = sandbox.ok("vtabula tree shapes Square");
        assert!(tree.contains("Shape") && tree.contains("└─ Polygon"), "{toolchain:?}: {tree}");
        let (_, report) = check(&sandbox, "shapes");
        assert_eq!(types(&report, "single-implementor"), ["Clock"], "{toolchain:?}");
    }
}

#[test]
fn a_base_whose_table_was_optimized_away_is_found_too() {
    let sandbox = sandbox();
    sandbox.write(
        "tasks.cpp",
        "struct Task { virtual int run() = 0; };
        struct Read : Task { int run() override { return 1; } };
        struct Write : Task { int run() override { return 2; } };
        Task *volatile escaped;
        int main() { escaped = new Read, escaped = new Write; }",
    );
    Toolchain::Clang.build(&sandbox, "tasks", "-g -O2 -fno-rtti");
    assert!(!sandbox.ok("nm tasks").contains("_ZTV4Task"));
    assert_eq!(tables(&sandbox.json("vtabula size --json tasks"), "Task"), 2);
}

#[test]
fn inherited_methods_alone_group_the_tables_but_prove_nothing_final() {
    let sandbox = sandbox();
    Toolchain::Gcc.build(&sandbox, "shapes", "-fno-rtti");
    let size = sandbox.json("vtabula size --json shapes");
    assert_eq!(tables(&size, "Shape"), 4);
    assert!(size["limits"].to_string().contains("no RTTI"));
    let (_, report) = check(&sandbox, "shapes");
    assert_eq!(types(&report, "could-be-final"), [""; 0]);
    assert!(report["limits"].to_string().contains("no RTTI"));
}

#[test]
fn a_subclass_without_rtti_is_not_denied() {
    let sandbox = sandbox();
    let base = "struct Base { Base(); virtual void start(); virtual void stop(); };";
    let bodies = "Base::Base() {} void Base::start() {} void Base::stop() {}";
    sandbox.write("base.cpp", format!("{base} {bodies}"));
    sandbox.write(
        "main.cpp",
        format!(
            "{base} struct Middle : Base {{ Middle() {{ run(); }} void run() {{ start(); }} }};
            struct Last : Middle {{ void start() override {{}} }};
            int main() {{ new Last; }}"
        ),
    );
    sandbox.ok("g++ -c base.cpp && g++ -fno-rtti main.cpp base.o -o mixed");
    let (_, report) = check(&sandbox, "mixed");
    assert_eq!(types(&report, "could-be-final"), [""; 0]);
    let note = finding(&report, "virtual-call-in-constructor", "Middle")["message"].to_string();
    assert!(!note.contains("nothing in this file overrides"), "{note}");
}
