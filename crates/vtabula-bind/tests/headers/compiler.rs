//! The compiler of the support file has the last word.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use vtabula_bind::Builder;

use crate::{MSVC_HEADERS, fixture, scratch};

const HOST: &str = "x86_64-unknown-linux-gnu";

fn shifting() -> Builder {
    Builder::new("ffi")
        .header(fixture("shifting.h"))
        .class("Account")
        .class("Both")
        .class("Shared")
        .class("Secret")
        .constant("LIMIT")
}

/// Whether a command succeeded, and all that it printed.
fn run(command: &mut Command) -> (bool, String) {
    let output = command.output().unwrap();
    (
        output.status.success(),
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
    )
}

/// Compiles a support file as a user who has checked it in would.
fn compile(command: &str, support: &Path) -> (bool, String) {
    let words: Vec<_> = command.split_whitespace().collect();
    let mut command = Command::new(words[0]);
    run(command
        .args(&words[1..])
        .arg("-std=c++17")
        .arg(support)
        .arg("-o")
        .arg(support.with_extension("out")))
}

fn assert_every_shift_stops_the_build(name: &str, builder: Builder, compilers: &[&str]) {
    let support = scratch(name, builder.generate().unwrap().support);
    let shifts = [
        ("WITH_RESET", "Account::balance() is not in slot 0"),
        ("SWAPPED", "Account::operator%(int) is not in slot"),
        ("ONE_MORE", "Account does not have"),
        ("LIMIT=4", "LIMIT has another value"),
        ("WITH_DEBUG", "Account::Mode::kSafe has another value"),
        ("WITH_FLAG", "Account::kLast has another value"),
        ("REAL=float", "Left::l has another type"),
        ("FLAG=char", "Right::r has another type"),
        ("SIDE=Right", "Right::other has another type"),
        ("WIDTH=short", "Account::Unit) has another value"),
        ("BASES_SWAPPED", "Left is not at offset 0 of Both"),
        ("VIRTUAL_BASES_SWAPPED", "Left is not at offset"),
    ];
    for compiler in compilers {
        assert_eq!(
            compile(&format!("{compiler} -c -Wall -Werror"), &support),
            (true, String::new()),
            "{compiler}"
        );
        let entry = match compiler.contains("msvc") {
            true => "Shared does not have 2 virtual bases",
            false => "Shared : Left is not where the table should give it",
        };
        for (define, expected) in shifts.into_iter().chain([("EMPTY_VIRTUAL_BASE", entry)]) {
            let (is_built, message) = compile(&format!("{compiler} -c -D{define}"), &support);
            assert!(!is_built && message.contains(expected), "{compiler} {define}: {message}");
        }
    }
}

#[test]
fn a_shifted_slot_or_base_stops_the_build_and_is_named() {
    let compilers =
        ["g++", "g++ -O2", "g++ -fsanitize=address,undefined", "clang++-19", "clang++-19 -O2"];
    assert_every_shift_stops_the_build("shifting.cpp", shifting(), &compilers);
}

#[test]
fn so_it_does_under_msvc() {
    for target in ["x86_64-pc-windows-msvc", "i686-pc-windows-msvc", "aarch64-pc-windows-msvc"] {
        let builder = shifting().target(target).flag(format!("-I{MSVC_HEADERS}"));
        let compiler = format!("clang++-19 --target={target} -I{MSVC_HEADERS}");
        assert_every_shift_stops_the_build(&format!("{target}.cpp"), builder, &[&compiler]);
    }
}

#[test]
fn a_shifted_entry_that_the_build_cannot_see_stops_the_program_as_it_starts() {
    let support =
        scratch("starting.cpp", shifting().generate().unwrap().support + "int main() {}\n");
    let outcome = |flags| {
        let command = format!("g++ -ffunction-sections -fdata-sections -Wl,--gc-sections {flags}");
        assert_eq!(compile(&command, &support), (true, String::new()));
        run(&mut Command::new(support.with_extension("out")))
    };
    assert_eq!(outcome(""), (true, String::new()));
    let (has_run, message) = outcome("-DEMPTY_PRIVATE_BASE");
    assert!(!has_run && message.starts_with("Secret : Left is not where"), "{message}");
}

/// A package's folder, in which this test program runs again as its build script.
struct Package(PathBuf);

impl Package {
    fn new(name: &str, header: &str) -> Self {
        Self(scratch(&format!("{name}/account.h"), header).parent().unwrap().to_owned())
    }

    /// `FLAGS` in `environment` are those for the builder, and `FACTS` those for the class.
    fn build(&self, environment: &[(&str, &str)]) -> (bool, String) {
        let cargos = [("TARGET", HOST), ("HOST", HOST), ("OPT_LEVEL", "0"), ("DEBUG", "false")];
        let mut script = Command::new(std::env::current_exe().unwrap());
        script
            .args(["--ignored", "--exact", "compiler::build_script", "--nocapture"])
            .current_dir(&self.0);
        run(script.env("OUT_DIR", &self.0).envs(cargos).envs(environment.iter().copied()))
    }

    fn module(&self, environment: &[(&str, &str)]) -> String {
        let (is_built, printed) = self.build(environment);
        assert!(is_built, "{environment:?}: {printed}");
        std::fs::read_to_string(self.0.join("ffi.rs")).unwrap()
    }

    fn script(&self, name: &str, command: &str) -> String {
        let path = self.0.join(name);
        std::fs::write(&path, format!("#!/bin/sh\nexec {command} \"$@\"\n")).unwrap();
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
        path.to_str().unwrap().to_owned()
    }
}

#[test]
#[ignore = "`Package::build` runs it"]
fn build_script() {
    let flags = std::env::var("FLAGS").unwrap_or_default();
    Builder::new("ffi")
        .header("account.h")
        .class("Account")
        .flags(flags.split_whitespace())
        .annotate("Account", |none| {
            std::env::var("FACTS").map_or(none, |facts| facts.parse().unwrap())
        })
        .build()
        .unwrap();
}

fn account(condition: &str) -> String {
    format!(
        "struct Account {{\n#if {condition}\n virtual int reset();\n#endif\n virtual int balance();\n}};\n"
    )
}

#[test]
fn libclang_sees_the_macros_that_the_compiler_sees() {
    let package = Package::new(
        "macros",
        &account("defined(WITH_RESET) || defined(__AVX2__) || defined(__OPTIMIZE__)"),
    );
    assert!(!package.module(&[]).contains("fn reset"));
    let wrapper = package.script("wrapper", "g++ -DWITH_RESET");
    let ways = [
        ("CXXFLAGS", "-Wp,-DWITH_RESET"),
        ("CXXFLAGS", "-march=haswell -mindirect-branch=thunk"),
        ("CXX", "g++ -DWITH_RESET"),
        ("CXX", "clang++-19 -mavx2"),
        ("CXX", &wrapper),
        ("OPT_LEVEL", "2"),
    ];
    for way in ways {
        assert!(package.module(&[way]).contains("fn reset"), "{way:?}");
    }
}

#[test]
fn the_support_file_is_compiled_again_only_if_it_could_come_out_differently() {
    let header = |balance| {
        format!("struct Account {{ int balance() {{ return {balance}; }} ~Account(); }};")
    };
    let package = Package::new("again", &header(1));
    let compiled_at = |environment: &[(&str, &str)]| {
        package.module(environment);
        std::fs::metadata(package.0.join("ffi.o")).unwrap().modified().unwrap()
    };
    let first = compiled_at(&[]);
    assert_eq!(compiled_at(&[("FACTS", "safe,send")]), first);
    assert!(std::fs::read_to_string(package.0.join("ffi.rs")).unwrap().contains("safe fn balance"));
    scratch("again/account.h", header(2));
    let changes = [
        ("FACTS", "safe"),
        ("CXXFLAGS", "-fstack-protector"),
        ("CXX", "clang++-19"),
        ("FACTS", "throws"),
    ];
    let times = changes.map(|change| compiled_at(&[change]));
    assert!(first < times[0] && times.is_sorted_by(|earlier, later| earlier < later));
}

#[test]
fn a_macro_that_libclang_cannot_share_stops_the_build_script() {
    let (is_built, printed) =
        Package::new("only-clang", &account("defined(__clang__)")).build(&[("CXX", "g++")]);
    assert!(!is_built && printed.contains("reset"), "{printed}");
    let (is_built, printed) =
        Package::new("only-gcc", &account("!defined(__clang__)")).build(&[("CXX", "g++")]);
    assert!(!is_built && printed.contains("Account::balance() is not in slot 0"), "{printed}");
}

#[test]
fn clang_cl_gets_its_own_spelling_of_each_flag() {
    let checks = "static_assert(__cplusplus >= 202002);\ninline void fail() { throw 1; }\n\
                  #ifdef _CPPRTTI\n#error RTTI is on\n#endif\n";
    let package =
        Package::new("clang-cl", &(account("defined(WITH_RESET) && defined(_DLL)") + checks));
    let environment = [
        ("TARGET", "x86_64-pc-windows-msvc"),
        ("CXX", &package.script("clang-cl", "clang-19 --driver-mode=cl")),
        ("AR", "llvm-lib-19"),
        ("CXXFLAGS", "/DWITH_RESET /WX"),
        ("FLAGS", &format!("-std=gnu++20 -fno-rtti -isystem {MSVC_HEADERS}")),
    ];
    let module = package.module(&environment);
    assert!(module.contains("fn reset") && module.contains("no_rtti"));
}

#[test]
fn a_file_in_the_package_does_not_shadow_a_standard_header() {
    let package = Package::new("shadow", "#include <version>\n#include <parts/account.h>\n");
    scratch("shadow/version", "1.2.3\n");
    scratch("shadow/parts/account.h", account("1"));
    assert!(package.module(&[]).contains("fn reset"));
}

#[test]
fn a_build_script_counts_what_is_left_out_and_names_the_list() {
    let package =
        Package::new("count", "struct Account { long double a(); int b(...); using C = int; };");
    let (_, printed) = package.build(&[]);
    let list = package.0.join("ffi.skipped.txt");
    let warnings: Vec<_> =
        printed.lines().filter_map(|line| line.split_once("cargo::warning=")).collect();
    let expected =
        format!("module `ffi`: 2 declarations could not be bound; see {}", list.display());
    assert!(matches!(warnings[..], [(_, only)] if only == expected), "{printed}");
    assert_eq!(std::fs::read_to_string(list).unwrap().lines().count(), 3);
}

#[test]
fn every_target_of_rusts_that_has_a_layout_can_be_read() {
    let header =
        scratch("triples.h", "#include <stdint.h>\n#ifdef __GLIBC__\nstruct Glibc {};\n#endif\n");
    let (_, targets) = run(Command::new("rustc").args(["--print", "target-list"]));
    let targets = targets.lines().filter(|triple| triple.parse::<vtabula_abi::Target>().is_ok());
    let targets: Vec<_> =
        targets.filter(|triple| triple.contains("android") || !triple.contains("linux")).collect();
    assert!(
        targets.contains(&"aarch64-apple-ios-sim") && targets.contains(&"x86_64-unknown-freebsd")
    );
    for triple in targets {
        let read = vtabula_bind::read_classes(&header, Some(triple), &[])
            .unwrap_or_else(|error| panic!("{triple}: {error}"));
        assert_eq!((read.target, read.own.len()), (triple.parse().unwrap(), 0), "{triple}");
    }
}
