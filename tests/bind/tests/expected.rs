//! Shows every change to the generated files as a diff. `UPDATE_EXPECT=1` refreshes them.
//!
//! They hold for x86-64 Linux with the libclang and libstdc++ of `scripts/packages`.

#[path = "../modules.rs"]
mod modules;

use expect_test::expect_file;
use vtabula_abi::support::{CALLS, STANDARD};

#[test]
fn the_fixtures_give_the_committed_files() {
    for (name, builder) in modules::all() {
        let bindings = builder.generate().unwrap();
        // These two are pasted in as they are.
        let support =
            bindings.support.replace(CALLS, "// calls.h\n").replace(STANDARD, "// standard.h\n");
        let stem = format!("{}/expected/{name}", env!("CARGO_MANIFEST_DIR"));
        expect_file![format!("{stem}.rs")].assert_eq(&bindings.rust);
        expect_file![format!("{stem}.cpp")].assert_eq(&support);
    }
}
