//! Virtual calls during construction and destruction.

use crate::builds::{Toolchain, check, finding, sandbox, types};

const HAZARD: &str = "pure-virtual-in-constructor";
const NOTE: &str = "virtual-call-in-constructor";
const ABORT: [&str; 3] = ["AbortsInDestructor", "AbortsInHelper", "AbortsInlined"];

#[test]
fn the_fixture_aborts_where_it_says() {
    let sandbox = sandbox();
    Toolchain::Gcc.build(&sandbox, "construction", "");
    let aborts = |case| {
        sandbox
            .run(&format!("ulimit -c 0; ./construction {case} || exit 1"))
            .stderr
            .contains("pure virtual method called")
    };
    assert_eq!([0, 1, 2, 3, 4, 5, 6].map(aborts), [true, true, true, false, false, false, false]);
}

fn finds_the_classes_that_abort(toolchain: Toolchain) {
    for level in ["-O0", "-O2"] {
        let sandbox = sandbox();
        toolchain.build(&sandbox, "construction", level);
        sandbox.ok("llvm-strip-19 construction -o stripped");
        for file in ["construction", "construction.o", "stripped"] {
            let (status, report) = check(&sandbox, file);
            let case = format!("{level} {file}: {:#}", report["findings"]);
            assert_eq!((status, types(&report, HAZARD)), (1, ABORT.into()), "{case}");
            if file != "stripped" {
                assert_eq!(
                    types(&report, NOTE),
                    ["CallsOverridden", "Guarded", "Starts"],
                    "{case}"
                );
            }
        }
    }
}

macro_rules! toolchains {
    ($($name:ident: $toolchain:ident,)*) => {$(
        #[test]
        fn $name() {
            finds_the_classes_that_abort(Toolchain::$toolchain);
        }
    )*};
}

toolchains! {
    gcc: Gcc,
    gcc_at_a_fixed_address: GccFixedAddress,
    clang: Clang,
    clang_relative_tables: ClangRelative,
    aarch64: GccAarch64,
    x86: GccX86,
    mach_o: MachO,
    pe: Msvc,
    pe_x86: MsvcX86,
}

#[test]
fn calls_in_a_library_are_followed_through_the_plt() {
    let sandbox = sandbox();
    sandbox.ok("g++ -w -O1 -shared -fPIC -s construction.cpp -o library.so");
    let (_, report) = check(&sandbox, "library.so");
    assert_eq!(types(&report, HAZARD), ABORT);
    let evidence = finding(&report, HAZARD, "AbortsInHelper")["evidence"].to_string();
    let route = "`AbortsInHelper::AbortsInHelper()` -> `AbortsInHelper::start()` -> `AbortsInHelper::deeper()`";
    assert!(evidence.contains(route), "{evidence}");
    let note = finding(&report, NOTE, "CallsOverridden")["message"].to_string();
    assert!(note.contains("`Child<CallsOverridden>` does not run"), "{note}");
    assert_eq!(check(&sandbox, &format!("library.so --allow {HAZARD}")).0, 0);
}
