//! `missing-virtual-destructor`, and what is said where the file cannot tell.

use crate::builds::{Toolchain, check, finding, sandbox, types};

const RULE: &str = "missing-virtual-destructor";
const HAZARDS: [&str; 3] = ["Declared", "Implicit", "app::Generic<int>"];

#[test]
fn the_compiler_warns_of_the_same_classes() {
    let warnings =
        sandbox().ok("LC_ALL=C clang++-19 -fsyntax-only -Wnon-virtual-dtor destructors.cpp 2>&1");
    let warned = warnings
        .lines()
        .filter(|line| line.ends_with("[-Wnon-virtual-dtor]"))
        .filter_map(|line| line.split('\'').nth(1));
    // The compiler does not ask whether anyone could delete a subclass through the base.
    let mut warned: Vec<_> = warned
        .filter(|name| !["Childless", "PrivatelyInherited", "Undeletable"].contains(name))
        .collect();
    warned.sort_unstable();
    assert_eq!(warned, HAZARDS);
}

#[test]
fn debug_information_settles_it() {
    use Toolchain::*;
    for (toolchain, flags, file) in [
        (Gcc, "-g", "destructors"),
        (Gcc, "-g -O2", "destructors.o"),
        (Gcc, "-gdwarf-2 -fno-rtti", "destructors"),
        (Gcc, "-g -gsplit-dwarf", "destructors"),
        (Gcc, "-g -fdebug-types-section", "destructors"),
        (GccX86, "-g -O2 -gz", "destructors"),
        (Clang, "-g -O2", "destructors"),
        (Clang, "-gdwarf-4 -fdebug-types-section", "destructors"),
        (MachO, "-std=c++17 -g", "destructors"),
        (Msvc, "-std=c++17 -g -gcodeview", "destructors"),
    ] {
        let sandbox = sandbox();
        toolchain.build(&sandbox, "destructors", flags);
        let (status, report) = check(&sandbox, file);
        assert_eq!((status, types(&report, RULE)), (1, HAZARDS.into()), "{toolchain:?} {flags}");
        assert_eq!(types(&report, "non-virtual-destructor"), [""; 0], "{toolchain:?} {flags}");
    }
}

#[test]
fn without_debug_information_no_hazard_is_guessed() {
    let sandbox = sandbox();
    Toolchain::Gcc.build(&sandbox, "destructors", "");
    let (status, report) = check(&sandbox, "destructors");
    assert_eq!((status, types(&report, RULE)), (0, vec![]));
    let unsettled = ["Declared", "Defaulted", "Implicit", "Protected", "app::Generic<int>"];
    assert_eq!(types(&report, "non-virtual-destructor"), unsettled);

    sandbox.ok("strip destructors");
    let (status, report) = check(&sandbox, "destructors");
    assert_eq!((status, types(&report, "non-virtual-destructor")), (0, vec![]));
    assert!(
        report["limits"].to_string().contains("Whether the destructor is virtual cannot be told")
    );
}

#[test]
fn msvc_symbols_tell_the_access() {
    let sandbox = sandbox();
    Toolchain::Msvc.build(&sandbox, "destructors", "-std=c++17");
    let (status, report) = check(&sandbox, "destructors.o");
    assert_eq!((status, types(&report, RULE)), (1, vec!["Declared"]));
    assert!(!types(&report, "non-virtual-destructor").contains(&"Protected"));
}

#[test]
fn findings_explain_themselves_and_can_be_allowed() {
    let sandbox = sandbox();
    Toolchain::Gcc.build(&sandbox, "destructors", "-g");
    let (_, report) = check(&sandbox, "destructors");
    let evidence = finding(&report, RULE, "Implicit")["evidence"].to_string();
    assert!(
        evidence.contains("destructors.cpp:5") && evidence.contains("Child<Implicit>"),
        "{evidence}"
    );
    let text = sandbox.run("vtabula check destructors").stdout;
    assert!(
        text.contains("hazard[missing-virtual-destructor]: `Implicit`")
            && text.contains("3 hazards"),
        "{text}"
    );

    let (status, report) = check(
        &sandbox,
        &format!("destructors --allow {RULE}=Implicit -A '{RULE}=app::Generic<int>'"),
    );
    assert_eq!(
        (status, types(&report, RULE), report["allowed"].as_u64()),
        (1, vec!["Declared"], Some(2))
    );
    assert_eq!(check(&sandbox, &format!("destructors --allow {RULE}")).0, 0);
    assert_eq!(check(&sandbox, "destructors --allow could-be-final").0, 1);
    assert!(sandbox.refused("vtabula check destructors --allow destructor").contains(RULE));
}
