//! `vtabula bind`, and its output in a crate of its own.

#[path = "../support/mod.rs"]
mod support;

use std::path::Path;

use support::Sandbox;

const PET: &str = "#include <string>\nnamespace home {\nstruct Pet {\n  virtual ~Pet() {}\n\
                   virtual int legs() const = 0;\n  virtual long double weight() { return 1; }\n\
                   std::string count(int more = 1) const { return std::to_string(legs() + more); }\n};\n}\n";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("pet.h", PET);
    sandbox
}

#[test]
fn declarations_go_to_standard_output_and_warnings_beside_them() {
    let ran = sandbox()
        .run("vtabula bind pet.h --class home::Pet --annotate home::Pet::legs safe,rename=feet");
    assert_eq!(ran.status, 0);
    assert!(ran.stdout.contains("pub safe fn feet(&self) -> i32;"));
    assert!(ran.stderr.starts_with("warning: pet.h:6:23: `home::Pet::weight()` is not bound"));
}

#[test]
fn mistakes_are_refused_with_their_cause() {
    let sandbox = sandbox();
    let refused = |arguments| sandbox.refused(&format!("vtabula bind {arguments}"));
    assert!(refused("pet.h --class Pat").contains("did you mean `home::Pet`?"));
    assert!(refused("absent.h --class Pet").contains("'absent.h' file not found"));
    assert!(refused("pet.h --class home::Pet --annotate home::Pet fast").contains("\"fast\""));
    assert!(refused("pet.h --class home::Pet --support pet.h").contains("it is an input"));
    assert_eq!(sandbox.ok("cat pet.h"), PET);
}

#[test]
fn an_old_libclang_serves_all_but_the_members_of_an_instance() {
    let sandbox = sandbox();
    let old = |command: &str| format!("LIBCLANG_PATH=libclang-19.so.1 {command}");
    for command in ["vtabula bind pet.h --class home::Pet", "vtabula layout pet.h --json"] {
        assert_eq!(sandbox.run(&old(command)).stdout, sandbox.run(command).stdout);
        assert_eq!(sandbox.run(&old(command)).status, 0);
    }
    sandbox.write(
        "heir.h",
        "template <class T> struct Base { virtual T f(); };\nstruct Heir : Base<int> {};",
    );
    for command in ["vtabula bind heir.h --class Heir", "vtabula layout heir.h"] {
        let message = sandbox.run(&old(command)).stderr;
        assert!(message.contains("`Base<int>` needs libclang 21"), "{message}");
    }
}

#[test]
fn a_missing_libclang_gets_advice() {
    let message = sandbox().refused("LIBCLANG_PATH=absent.so vtabula bind pet.h --class home::Pet");
    assert!(message.contains("needs libclang 18") && message.contains("apt install"), "{message}");
}

/// One crate takes the printed files, and the same from a build script. Its edition is the older
/// one, in which an `impl Trait` result captures no lifetime unless it says so.
#[test]
fn printed_files_build_alone_and_a_build_script_follows_its_header() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let sandbox = sandbox();
    let manifest = format!(
        "[package]\nname = 'pets'\nedition = '2021'\n[workspace]\n[profile.dev]\ndebug = false\n\
         [dependencies]\nvtabula = {{ path = {:?}, features = ['cpp'] }}\n\
         [build-dependencies]\nvtabula-bind.path = {:?}\n",
        crates.join("vtabula"),
        crates.join("vtabula-bind"),
    );
    sandbox.write("Cargo.toml", manifest);
    sandbox.write("Cargo.lock", std::fs::read(crates.join("../Cargo.lock")).unwrap());
    sandbox.write("src/main.rs", include_str!("pets/main.rs"));
    sandbox.write("build.rs", include_str!("pets/build.rs"));
    sandbox.ok("vtabula bind pet.h --class home::Pet --support pet.cpp > src/lib.rs");
    sandbox.ok("c++ -std=c++17 -Wall -Werror -fPIC -c pet.cpp && ar rc libprinted.a pet.o");

    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pets");
    let run = format!("{} run -q --offline --target-dir {target:?}", env!("CARGO"));
    assert_eq!(sandbox.ok(&run), "5 5\n");
    sandbox.write("pet.h", PET.replace("more = 1", "more = 2"));
    assert_eq!(sandbox.ok(&run), "5 6\n");
}
