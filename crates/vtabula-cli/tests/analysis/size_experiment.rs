//! Takes a use of dynamic dispatch out of a program, rebuilds it, and holds the saving that `size`
//! predicted against what the linker really saved.

use serde_json::Value;

use crate::builds::{Toolchain, group, sandbox};
use crate::support::Sandbox;

/// The bytes of the sections that the program loads, by `llvm-size`.
pub fn loaded_bytes(sandbox: &Sandbox, program: &str) -> f64 {
    let listing = sandbox.ok(&format!("llvm-size-19 -A {program}"));
    let sections =
        listing.lines().filter_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
            // lld fills the rest of a page with this section.
            [".relro_padding", ..] => None,
            [_, size, address] if address != "0" => size.parse::<f64>().ok(),
            _ => None,
        });
    sections.sum()
}

#[track_caller]
pub fn assert_close(case: &str, predicted: f64, real: f64) {
    let error = (predicted - real) / real * 100.0;
    println!("{case}: predicted {predicted}, saved {real}, error {error:+.1}%");
    assert!(real > 1000.0 && error.abs() <= 10.0, "{case}: predicted {predicted}, saved {real}");
}

fn saving(report: &Value, grouping: &str, name: &str) -> f64 {
    group(report, grouping, name)["saving_bytes"].as_f64().unwrap()
}

fn cpp(toolchain: Toolchain, level: &str) {
    let sandbox = sandbox();
    toolchain.build(&sandbox, "plugins", &format!("-std=c++17 {level}"));
    let whole = loaded_bytes(&sandbox, "plugins");
    let measure = |file| (file, sandbox.json(&format!("vtabula size --json {file}")));
    let named = measure("plugins");
    sandbox.ok("llvm-strip-19 plugins -o stripped && rm -rf plugins.pdb plugins.dSYM");
    let reports = [named, measure("stripped")];
    for (grouping, name, flags) in [
        ("by_type", "archive::Zip", "-DNO_ZIP"),
        ("by_type", "Log", "-DNO_LOG"),
        ("by_namespace", "archive", "-DNO_ZIP -DNO_TAR"),
    ] {
        toolchain.build(&sandbox, "plugins", &format!("-std=c++17 {level} {flags}"));
        let real = whole - loaded_bytes(&sandbox, "plugins");
        for (file, report) in &reports {
            assert_close(
                &format!("{toolchain:?} {level} {file} {name}"),
                saving(report, grouping, name),
                real,
            );
        }
    }
}

macro_rules! experiments {
    ($($name:ident: $toolchain:ident $level:literal,)*) => {$(
        #[test]
        fn $name() {
            cpp(Toolchain::$toolchain, $level);
        }
    )*};
}

experiments! {
    gcc: Gcc "-O2",
    gcc_unoptimized_at_a_fixed_address: GccFixedAddress "-O0",
    clang: Clang "-O1",
    clang_relative_tables: ClangRelative "-O1",
    aarch64: GccAarch64 "-O1",
    x86: GccX86 "-O1",
    mach_o: MachO "-O1",
    mach_o_x86_64: MachOX86 "-O1",
    pe: Msvc "-O1",
    pe_arm64: MsvcArm64 "-O1",
    pe_x86: MsvcX86 "-O1",
}

fn rust(flags: &str) {
    let sandbox = sandbox();
    let build = |cfg: &str| {
        sandbox.ok(&format!("rustc --edition 2021 -Awarnings {flags} {cfg} exporters.rs"));
        loaded_bytes(&sandbox, "exporters")
    };
    let whole = build("");
    let report = sandbox.json("vtabula size --json exporters");
    for (name, cfg) in
        [("exporters::Index", "--cfg no_index"), ("exporters::Stats", "--cfg no_stats")]
    {
        assert_close(
            &format!("rustc {flags} {name}"),
            saving(&report, "by_type", name),
            whole - build(cfg),
        );
    }
}

#[test]
fn rust_release() {
    rust("-O");
}

#[test]
fn rust_debug() {
    rust("-g");
}

/// Measures a class whose one method has this body, which may call two large functions.
fn windows_handlers(body: &str) {
    let source = format!(
        r#"volatile int sink;
        #define X8(s) s s s s s s s s
        void (*volatile may_throw)();
        extern "C" int __C_specific_handler() {{ return 1; }}
        extern "C" int _except_handler3() {{ return 2; }}
        __declspec(noinline) static void release() {{ X8(X8(X8(sink = sink * 3;))) }}
        __declspec(noinline) static int recover() {{ X8(X8(X8(sink = sink * 5;))) return sink; }}
        struct Lock {{ ~Lock() {{ release(); }} }};
        struct Job {{ virtual void run() {{ {body} }} }};
        Job *volatile job;
        int main() {{
        #ifndef WITHOUT
          job = new Job;
        #endif
        }}"#
    );
    for toolchain in [Toolchain::Msvc, Toolchain::MsvcArm64, Toolchain::MsvcX86] {
        let sandbox = sandbox();
        sandbox.write("app.cpp", &source);
        toolchain.build(&sandbox, "app", "-O1");
        let (whole, report) =
            (loaded_bytes(&sandbox, "app"), sandbox.json("vtabula size --json app"));
        toolchain.build(&sandbox, "app", "-O1 -DWITHOUT");
        let real = whole - loaded_bytes(&sandbox, "app");
        assert_close(&format!("{toolchain:?} handlers"), saving(&report, "by_type", "Job"), real);
    }
}

#[test]
fn windows_destructors_and_catch_blocks_go_with_their_function() {
    windows_handlers("Lock lock; try { may_throw(); } catch (...) { recover(); may_throw(); }");
}

#[test]
fn windows_filters_and_finally_blocks_go_with_their_function() {
    windows_handlers(
        "__try { __try { may_throw(); } __except (recover() + 1) {} may_throw(); } __finally { release(); }
         __try { may_throw(); } __except (1) {}",
    );
}
