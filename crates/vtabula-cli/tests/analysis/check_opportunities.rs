//! The findings that do not change the exit status.

use crate::builds::{Toolchain, check, finding, findings, group, sandbox, types};

#[test]
fn cpp() {
    sandbox().ok("g++ -fsyntax-only -DFINAL=final shapes.cpp");
    for (toolchain, flags) in [
        (Toolchain::Gcc, "-g"),
        (Toolchain::Gcc, "-g -fno-rtti"),
        (Toolchain::GccAarch64, "-g"),
        (Toolchain::Msvc, "-g -gcodeview"),
    ] {
        let sandbox = sandbox();
        toolchain.build(&sandbox, "shapes", flags);
        let (status, report) = check(&sandbox, "shapes");
        assert_eq!(status, 0, "{toolchain:?}");
        let leaves = types(&report, "could-be-final")
            .into_iter()
            .map(|name| name.split('<').next().unwrap());
        let expected =
            ["Borrowing", "Circle", "Flag", "Leaf", "Mixed", "Owning", "Square", "SystemClock"];
        assert_eq!(leaves.collect::<Vec<_>>(), expected, "{toolchain:?}");
        let first = findings(&report, "could-be-final")[0];
        assert_eq!(
            (first["type"].as_str(), first["gain"].as_u64()),
            (Some("Circle"), Some(2)),
            "{toolchain:?}"
        );
        assert!(!first["message"].to_string().contains("other files"));

        assert_eq!(types(&report, "method-could-be-final"), ["Polygon"], "{toolchain:?}");
        let methods = finding(&report, "method-could-be-final", "Polygon")["methods"].to_string();
        assert!(methods.contains("Polygon::resize") && !methods.contains("draw"), "{methods}");

        assert_eq!(types(&report, "shared-slot"), ["Shape"], "{toolchain:?}");
        let methods = finding(&report, "shared-slot", "Shape")["methods"].to_string();
        assert!(methods.contains("Shape::describe") && !methods.contains("resize"), "{methods}");

        assert_eq!(types(&report, "single-implementor"), ["Clock"], "{toolchain:?}");
        assert_eq!(types(&report, "vptr-overhead"), ["Flag"], "{toolchain:?}");
        assert_eq!(finding(&report, "vptr-overhead", "Flag")["gain"], 24 - 2);
    }
}

#[test]
fn an_optimized_library_without_debug_information() {
    let sandbox = sandbox();
    sandbox.ok("g++ -O2 -shared -fPIC -s shapes.cpp -o shapes.so");
    let (_, report) = check(&sandbox, "shapes.so");
    assert_eq!(types(&report, "single-implementor"), ["Clock"]);
    assert_eq!(types(&report, "shared-slot"), ["Shape"]);
    let circle = finding(&report, "could-be-final", "Circle");
    assert!(
        circle["message"].to_string().contains("other files")
            && circle["fix"].to_string().contains("`final` already")
    );
    assert!(report["limits"].to_string().contains("padding"));
}

#[test]
fn rust() {
    for flags in ["-g", "", "-Csymbol-mangling-version=v0"] {
        let sandbox = sandbox();
        sandbox.ok(&format!("rustc -Awarnings {flags} traits.rs"));
        let (status, report) = check(&sandbox, "traits");
        assert_eq!(
            (status, types(&report, "single-implementor")),
            (0, vec!["traits::Store"]),
            "{flags}"
        );
        assert_eq!(types(&report, "shared-slot"), ["traits::Animal"], "{flags}");
        let slots = finding(&report, "shared-slot", "traits::Animal")["evidence"].to_string();
        assert!(slots.contains("`sleep`") && !slots.contains("`eat`"), "{slots}");
        // `Named::initial` is a default body in both tables too, but it is a supertrait's.
        assert_eq!(finding(&report, "shared-slot", "traits::Animal")["gain"], 2, "{flags}");
    }
}

#[test]
fn lookalikes() {
    let sandbox = sandbox();
    sandbox.ok("g++ -O1 -shared -fPIC -s lookalikes.cpp -o library.so");
    let (_, report) = check(&sandbox, "library.so");
    let interfaces = types(&report, "single-implementor").into_iter();
    let interfaces: Vec<_> = interfaces.map(|name| name.split('<').next().unwrap()).collect();
    assert_eq!(interfaces, ["Large", "Pool", "Small"]);
    assert_eq!(finding(&report, "single-implementor", "Small")["gain"], 1);

    let note = finding(&report, "virtual-call-in-constructor", "Parser")["message"].to_string();
    assert!(note.contains("the override in `Overrides` does not run"), "{note}");
    let local = finding(&report, "could-be-final", "create_local()::Local")["message"].to_string();
    assert!(!local.contains("other files"), "{local}");

    let size = sandbox.json("vtabula size --json library.so");
    let tables = |root| group(&size, "by_interface", root)["tables"].as_u64().unwrap();
    assert_eq!(["Allocated", "Animal", "Vehicle"].map(tables), [0, 1, 1]);
}

#[test]
fn what_gains_nothing_is_listed_only_on_request() {
    let sandbox = sandbox();
    Toolchain::Gcc.build(&sandbox, "shapes", "");
    let report = sandbox.json("vtabula check --json shapes");
    assert_eq!(types(&report, "could-be-final"), ["Circle"]);
    let count = |report: &serde_json::Value| report["findings"].as_array().unwrap().len();
    assert_eq!(report["without_gain"], count(&check(&sandbox, "shapes").1) - count(&report));
    assert!(sandbox.ok("vtabula check shapes").contains("--all lists them"));
}
