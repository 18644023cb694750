//! `vtabula diff` as a user runs it. Its verdicts are checked against running programs in the
//! workspace's `tests/diff`.

#[path = "../support/mod.rs"]
mod support;

use serde_json::{Value, json};
use support::Sandbox;

const MANUAL: &str = include_str!("../../../../docs/diff.md");

/// The first code block of the manual that holds `text`.
fn block(text: &str) -> &'static str {
    let mut blocks = MANUAL.split("```").skip(1).step_by(2);
    blocks.find(|block| block.contains(text)).unwrap().split_once('\n').unwrap().1
}

/// Builds `old.so` and `new.so` from one source; `NEW` is defined for the second.
fn libraries(source: &str, compiler: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("lib.cpp", source);
    sandbox.ok(&format!(
        "{compiler} -shared -fPIC lib.cpp -o old.so && {compiler} -shared -fPIC -DNEW lib.cpp -o new.so"
    ));
    sandbox
}

fn verdict(sandbox: &Sandbox, arguments: &str) -> (i32, Value) {
    let ran = sandbox.run(&format!("vtabula diff --json {arguments}"));
    (ran.status, serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}")))
}

const APPENDED: &str = "
    struct Shape {
        virtual int sides();
    #if NEW
        virtual int area() { return 1; }
    #endif
    };
    int Shape::sides() { return 4; }";

#[test]
fn the_manuals_example_prints_what_it_shows() {
    let sandbox = Sandbox::new();
    sandbox.write("zoo.cpp", block("struct Animal"));
    let (commands, shown): (Vec<&str>, Vec<&str>) =
        block("$ vtabula diff").lines().partition(|line| line.starts_with("$ "));
    let commands: Vec<&str> = commands.iter().map(|line| &line[2..]).collect();
    let ran = sandbox.run(&commands.join(" && "));
    assert_eq!((ran.status, ran.stdout.lines().collect()), (1, shown), "{}", ran.stderr);

    let (_, diff) = verdict(&sandbox, "old.so new.so");
    assert_eq!(
        diff["changes"][0],
        serde_json::from_str::<Value>(block("\"inherited_by\"")).unwrap()
    );
}

#[test]
fn the_manuals_gate_fails_on_a_break_or_a_hazard() {
    let sandbox = libraries(block("struct Animal"), "g++ -g");
    sandbox.write("gate.sh", block("set -e"));
    sandbox.write(
        "hazard.cpp",
        "struct A { virtual void f(); }; struct B : A { void f(); }; void A::f() {} void B::f() {}",
    );
    sandbox.ok("mkdir released build && g++ -g -shared -fPIC hazard.cpp -o hazard.so");
    let gate = |released, built| {
        let copy = format!("cp {released} released/libzoo.so && cp {built} build/libzoo.so");
        sandbox.run(&format!("{copy} && bash gate.sh")).status
    };
    assert_eq!(gate("old.so", "old.so"), 0);
    assert_eq!(gate("old.so", "new.so"), 1);
    assert_eq!(gate("hazard.so", "hazard.so"), 1);
}

#[test]
fn options_say_what_the_files_cannot() {
    let exported = libraries(APPENDED, "g++");
    assert_eq!(verdict(&exported, "old.so new.so").0, 1);
    assert_eq!(verdict(&exported, "old.so new.so --final 'Sh*'").0, 0);
    assert_eq!(verdict(&exported, "old.so new.so --final Shape --strict").0, 1);
    assert_eq!(verdict(&exported, "new.so old.so --final Shape").0, 1);
    assert_eq!(verdict(&exported, "new.so old.so --ignore Shape").1["changes"], json!([]));

    let hidden = libraries(APPENDED, "g++ -fvisibility=hidden");
    let (status, diff) = verdict(&hidden, "old.so new.so");
    assert_eq!((status, &diff["changes"][0]["verdict"]), (0, &json!("cannot-tell")));
    assert_eq!(verdict(&hidden, "old.so new.so --public Shape").0, 1);
    assert!(hidden.refused("vtabula diff old.so new.so --public Shap").contains("no such class"));
}

#[test]
fn only_debug_information_or_equal_bytes_make_a_library_compatible() {
    let source = "struct Shape { virtual int sides(); };
        #ifndef NEW
        #define NEW 0
        #endif
        int Shape::sides() { return NEW; }";
    for flags in ["-g", "-gdwarf-4 -fdebug-types-section", "-g -O2 -flto"] {
        let sandbox = libraries(source, &format!("g++ {flags}"));
        let (status, diff) = verdict(&sandbox, "old.so new.so --strict");
        assert_eq!((status, &diff["verdict"]), (0, &json!("compatible")), "{flags}: {diff}");
    }
    let stripped = libraries(source, "g++ -s");
    let text = stripped.ok("vtabula diff old.so new.so");
    assert!(text.contains("return types") && !text.to_lowercase().contains("compatible"), "{text}");
    assert_eq!(verdict(&stripped, "old.so old.so --strict").1["verdict"], "compatible");
}

#[test]
fn full_debug_information_shows_an_interface_that_has_no_table() {
    let source = "struct Listener {
        #if NEW
            virtual void closed() = 0; virtual void opened() = 0;
        #else
            virtual void opened() = 0; virtual void closed() = 0;
        #endif
        };
        void notify(Listener *listener) { listener->closed(); }";
    for compiler in ["g++ -g -femit-class-debug-always", "clang++-19 -g -fstandalone-debug"] {
        assert_eq!(verdict(&libraries(source, compiler), "old.so new.so").0, 1, "{compiler}");
    }
}

#[test]
fn an_interface_behind_a_c_function_is_not_called_compatible() {
    let source = "struct Listener { virtual void opened() = 0; virtual void closed() = 0; };
        void forward(Listener *listener) { listener->closed(); }
        extern \"C\" [[gnu::visibility(\"default\")]] void notify(Listener *listener) { forward(listener); }";
    let sandbox = libraries(source, "g++ -fvisibility=hidden");
    sandbox.ok("g++ -shared -fPIC -fvisibility=hidden -O1 lib.cpp -o new.so");
    assert_eq!(verdict(&sandbox, "old.so new.so").1["verdict"], "cannot-tell");
}

#[test]
fn what_callers_cannot_see_is_not_listed_class_by_class() {
    let source = "struct Task { virtual int run() = 0; virtual int cost(); };
        int Task::cost() { throw 1; }
        [[gnu::visibility(\"default\")]] void *entry() { struct Own : Task { int run() { return 1; } }; return new Own; }";
    let compiler = "g++ -fno-rtti -fvisibility=hidden -static-libstdc++ -Wl,--exclude-libs,ALL";
    let sandbox = libraries(source, compiler);
    sandbox.ok("strip new.so");
    let (status, diff) = verdict(&sandbox, "old.so new.so");
    assert_eq!((status, &diff["changes"]), (0, &json!([])));
    assert!(diff["limits"].to_string().contains("the new file is stripped"), "{diff}");
}

#[test]
fn other_formats_and_layouts_show_a_swap() {
    let sandbox = Sandbox::new();
    // MSVC's tables are only where objects are created.
    sandbox.write(
        "zoo.cpp",
        format!("{}Animal *adopt() {{ return new Dog; }}", block("struct Animal")),
    );
    let mach_o =
        "--target=arm64-apple-macos13 -fuse-ld=lld -nostdlib -shared -Wl,-undefined,dynamic_lookup";
    for flags in [
        mach_o,
        "-c",
        "-c --target=i686-pc-windows-msvc",
        "-shared -fPIC -s -fno-rtti",
        "-shared -fPIC -s -Wl,-Bsymbolic",
        "-shared -fPIC -fuse-ld=lld -fexperimental-relative-c++-abi-vtables",
        "-shared -fPIC -fuse-ld=lld -nostdlib --target=aarch64-linux-gnu",
    ] {
        for extra in ["-o old", "-O2 -o rebuilt", "-DNEW -o new"] {
            sandbox.ok(&format!("clang++-19 {flags} zoo.cpp {extra}"));
        }
        let (status, diff) = verdict(&sandbox, "old new");
        assert_eq!(
            (status, &diff["changes"][0]["kind"]),
            (1, &json!("slots-reordered")),
            "{flags}"
        );
        let (status, diff) = verdict(&sandbox, "old rebuilt");
        assert_eq!(status, 0, "{flags}: {diff}");
    }
}

#[test]
fn rust_grows_and_changes_but_never_breaks() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "pets.rs",
        "trait Pet {
            #[cfg(new)] fn age(&self) -> u8 { 3 }
            fn legs(&self) -> u8;
        }
        struct Dog(u8);
        impl Pet for Dog { fn legs(&self) -> u8 { self.0 } }
        #[cfg(new)] struct Hen;
        #[cfg(new)] impl Pet for Hen { fn legs(&self) -> u8 { 2 } }
        fn main() {
            let pets: &[&dyn Pet] = &[&Dog(4), #[cfg(new)] &Hen];
            pets.iter().for_each(|pet| println!(\"{}\", pet.legs()));
        }",
    );
    sandbox
        .ok("rustc -g -Awarnings pets.rs -o old && rustc -g -Awarnings --cfg new pets.rs -o new");
    let (status, diff) = verdict(&sandbox, "old new --strict");
    let changes = diff["changes"].as_array().unwrap();
    let of = |name: &str| changes.iter().find(|change| change["type"] == name).unwrap();
    assert_eq!(status, 0, "{diff}");
    assert!(of("pets::Dog")["message"].as_str().unwrap().starts_with("methods 1 -> 2"));
    assert_eq!(of("pets::Hen")["kind"], "table-added");
    assert!(diff["new"]["rust_bytes"].as_u64() > diff["old"]["rust_bytes"].as_u64());
    assert_eq!(verdict(&sandbox, "new old --strict").0, 0);
}

#[test]
fn files_that_cannot_be_compared_are_refused() {
    let sandbox = libraries(APPENDED, "g++");
    sandbox.ok("clang++-19 --target=aarch64-linux-gnu -c lib.cpp -o arm.o");
    sandbox.ok("clang++-19 --target=x86_64-pc-windows-msvc -c lib.cpp -o windows.obj");
    assert!(sandbox.refused("vtabula diff old.so arm.o").contains("different processors"));
    assert!(sandbox.refused("vtabula diff old.so windows.obj").contains("different file formats"));
    assert!(sandbox.refused("vtabula diff old.so missing.so").contains("missing.so"));
    assert!(sandbox.refused("vtabula diff lib.cpp new.so").contains("lib.cpp"));
}

#[test]
fn private_symbol_versions_are_left_out_unless_asked_for() {
    let sandbox = Sandbox::new();
    sandbox
        .write("versions", "LIB_1 { global: *; }; LIB_1_PRIVATE_API { global: *5Inner*; };")
        .write(
            "a.cpp",
            "struct Outer { virtual int a(); }; int Outer::a() { return 1; }
         struct Inner { virtual int FIRST(); virtual int SECOND(); };
         int Inner::a() { return 2; } int Inner::b() { return 3; }",
        );
    let build = "g++ -shared -fPIC -Wl,--version-script=versions a.cpp";
    sandbox.ok(&format!(
        "{build} -DFIRST=a -DSECOND=b -o old.so && {build} -DFIRST=b -DSECOND=a -o new.so"
    ));
    assert!(
        sandbox
            .ok("vtabula diff old.so new.so")
            .contains("Left out: 1 class with a private symbol version")
    );
    assert_eq!(sandbox.run("vtabula diff old.so new.so --private-versions").status, 1);
}

#[test]
fn no_break_comes_from_a_table_whose_end_is_in_doubt() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.cpp",
        r#"struct A { A(); virtual int a(); virtual int b(); virtual int c(); };
           A::A() {} int A::a() { return 1; } int A::b() { return 2; } int A::c() { return 3; }
           #ifdef CUT
           asm(".text; leaq _ZTV1A+24(%rip), %rax; ret");
           #endif"#,
    );
    let build = "g++ -shared -fPIC -fvisibility=hidden -s a.cpp";
    sandbox.ok(&format!("{build} -o whole.so && {build} -DCUT -o cut.so"));
    for files in ["whole.so cut.so", "cut.so whole.so"] {
        assert!(
            sandbox
                .ok(&format!("vtabula diff --public A {files}"))
                .contains("leave open where this table ends")
        );
    }
}

#[test]
fn a_lost_function_that_may_be_a_pure_ones_body_is_named() {
    let source = "struct Hook { Hook(); virtual int fire() = 0; virtual int priority(); };
        int Hook::priority() { return 2; }
        #ifndef NEW
        Hook::Hook() {}
        int Hook::fire() { return 1; }
        #endif";
    let (_, diff) = verdict(&libraries(source, "g++"), "old.so new.so");
    let changes = diff["changes"].as_array().unwrap().iter();
    let lost: Vec<_> = changes.filter(|change| change["kind"] == "symbol-removed").collect();
    assert_eq!(lost.len(), 1, "{diff}");
    assert_eq!(lost[0]["verdict"], "cannot-tell");
    assert!(lost[0]["message"].as_str().unwrap().contains("Hook::fire()"), "{diff}");
    assert_eq!(verdict(&libraries(source, "g++ -g"), "old.so new.so").0, 1);
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("a.cpp", "struct A { virtual int a(); }; int A::a() { return 1; }");
    sandbox.ok("g++ -fPIC -c a.cpp && g++ -shared a.o -o a.so && g++ -flto -c a.cpp -o lto.o");
    assert!(sandbox.refused("vtabula diff a.o a.so").contains("one is linked"));
    assert!(sandbox.refused("vtabula diff a.o lto.o").contains("intermediate code"));
}
