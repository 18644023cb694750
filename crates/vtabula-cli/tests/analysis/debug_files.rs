//! Debug information in files of its own: found, offered or missing.

use crate::support::Sandbox;

const LEAKS: &str = "
    struct First { virtual int run() { return 1; } ~First() {} };
    struct Second { virtual int run() { return 2; } ~Second() {} };
    struct A : First {}; struct B : Second {};
    int main() { A a; B b; return a.run() + b.run(); }
";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("app.cpp", LEAKS);
    sandbox
}

#[test]
fn a_file_is_read_where_it_is_named_or_offered_and_else_is_missed() {
    let split = "objcopy --only-keep-debug app app.debug && strip -g app && objcopy --add-gnu-debuglink=app.debug app";
    let mach_o = "clang++-19 --target=arm64-apple-macos13 -g -c app.cpp && \
        ld64.lld-19 -arch arm64 -platform_version macos 13 13 -undefined dynamic_lookup app.o -o app";
    let pe = "echo 'void *p __asm__(\"??_7type_info@@6B@\");' >runtime.cpp && \
        clang++-19 --target=x86_64-pc-windows-msvc -g -gcodeview -fno-exceptions -c app.cpp runtime.cpp && \
        lld-link-19 -nodefaultlib -entry:main -subsystem:console -debug app.o runtime.o -out:app";
    for (build, file) in [
        (&*format!("g++ -g app.cpp -o app && {split}"), "app.debug"),
        (
            "g++ -gdwarf-4 -gsplit-dwarf -fdebug-types-section -c app.cpp && g++ app.o -o app",
            "app.dwo",
        ),
        (
            "g++ -gdwarf-5 -gsplit-dwarf -fdebug-types-section -c app.cpp && g++ app.o -o app",
            "app.dwo",
        ),
        (mach_o, "app.o"),
        (pe, "app.pdb"),
    ] {
        let sandbox = sandbox();
        sandbox.ok(build);
        let assert_read = |options: &str| {
            let ran = sandbox.run(&format!("vtabula check app {options}"));
            assert!(ran.stdout.contains("2 hazards") && ran.stderr.is_empty(), "{build}: {ran:?}");
        };
        assert_read("");
        sandbox.ok(&format!("mkdir away && mv {file} away"));
        let warning = sandbox.run("vtabula check app").stderr;
        assert!(warning.contains(&format!("{file}, which is missing")), "{build}: {warning}");
        assert_read("--debug-file away");
        sandbox.ok(&format!("mv away/{file} renamed"));
        assert_read("--debug-file renamed");
    }
}

#[test]
fn an_offered_file_of_another_build_is_refused() {
    let sandbox = sandbox();
    sandbox.ok("g++ -s app.cpp -o app && g++ -g -O1 app.cpp -o other");
    assert!(sandbox.refused("vtabula check app --debug-file other").contains("--debug-file other"));
    assert!(sandbox.refused("vtabula list app --debug-file absent").contains("No such file"));
}

#[test]
fn each_side_of_a_diff_takes_its_own_file() {
    let sandbox = sandbox();
    sandbox.ok(
        "for level in 0 1; do g++ -g -O$level -shared -fPIC app.cpp -o $level.full && strip $level.full -o $level.so; done",
    );
    let limits = |options| {
        sandbox.json(&format!("vtabula diff --json 0.so 1.so {options}"))["limits"].to_string()
    };
    assert!(limits("").contains("no debug information"));
    assert!(!limits("--debug-file 1.full --debug-file 0.full").contains("no debug information"));
}
