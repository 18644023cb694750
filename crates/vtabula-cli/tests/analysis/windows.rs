//! What Microsoft's toolchain puts in a DLL: guarded calls, the SDK's types, other DLLs' classes.

use serde_json::Value;

use crate::builds::{check, finding, findings, sandbox, types};
use crate::support::Sandbox;

/// Builds `NAME.dll` from `source`, with the guard's pointers and the libraries in `link`.
fn build(sandbox: &Sandbox, arch: &str, name: &str, source: &str, compile: &str, link: &str) {
    const GUARD: &str = r#"extern "C" { void guard() {}
        extern void (*const __guard_check_icall_fptr)() = guard;
        extern void (*const __guard_dispatch_icall_fptr)() = guard; }
        void operator delete[](void *) noexcept {}"#;
    sandbox
        .write("guard.cpp", GUARD)
        .write("a.cpp", format!("#define API __declspec(dllexport)\n{source}"));
    sandbox.ok(&format!(
        "clang++-19 --target={arch}-pc-windows-msvc -w -O1 -fno-exceptions -fno-sized-deallocation \
         {compile} -c a.cpp guard.cpp msvc_runtime.cpp && lld-link-19 -dll -noentry -nodefaultlib \
         -safeseh:no a.o guard.o msvc_runtime.o {link} -out:{name}.dll"
    ));
}

fn report(source: &str, compile: &str, link: &str) -> Value {
    let sandbox = sandbox();
    build(&sandbox, "x86_64", "a", source, compile, link);
    check(&sandbox, "a.dll").1
}

#[test]
fn guarded_calls_count_like_plain_ones() {
    let source = "
        struct API Task { Task(); virtual ~Task(); virtual int run() = 0; __declspec(noinline) int start(); };
        struct API Job : Task { int run() override; virtual int step(); virtual int all(); };
        Task::Task() { start(); } Task::~Task() {} int Task::start() { return run() + 1; }
        int Job::run() { return 2; } int Job::step() { return 3; } int Job::all() { return step() + run(); }";
    for arch in ["x86_64", "i686", "aarch64"] {
        let sandbox = sandbox();
        build(&sandbox, arch, "a", source, "-g -gcodeview -Xclang -cfguard", "-debug -opt:noicf");
        let (_, report) = check(&sandbox, "a.dll");
        assert_eq!(types(&report, "pure-virtual-in-constructor"), ["Task"], "{arch}");
        assert_eq!(finding(&report, "could-be-final", "Job")["gain"], 2, "{arch}");
    }
}

#[test]
fn types_that_only_the_pdb_has_and_com_interfaces_are_not_judged() {
    let source = "
        struct __declspec(novtable) Source { virtual int read() = 0; };
        struct __declspec(novtable) Stream : Source { virtual int seek() = 0; };
        API int use(Stream *stream) { return stream->seek(); }
        struct __declspec(novtable) IUnknown { virtual long Release() = 0; };
        struct API Control : IUnknown { long Release() override; };
        long Control::Release() { return 0; }
        struct __declspec(novtable) Listener { virtual int hear() = 0; };
        struct API Logger : Listener { int hear() override; };
        int Logger::hear() { return 1; }";
    let report = report(source, "-g -gcodeview -fstandalone-debug", "-debug");
    assert_eq!(types(&report, "missing-virtual-destructor"), ["Listener"]);
}

#[test]
fn a_destructor_in_the_table_of_a_virtual_base_counts() {
    let source = "
        struct API Handle { virtual ~Handle(); virtual int close(); };
        struct API Reader : virtual Handle { virtual int peek(); };
        struct API Cached : Reader { int peek() override; };
        Handle::~Handle() {} int Handle::close() { return 1; }
        int Reader::peek() { return 2; } int Cached::peek() { return 3; }";
    assert_eq!(types(&report(source, "", ""), "non-virtual-destructor"), [""; 0]);
}

#[test]
fn another_dlls_class_gets_no_advice() {
    let sandbox = sandbox();
    let device =
        "Device { Device(); virtual ~Device(); virtual int open() = 0; virtual int size(); };";
    let core = format!(
        "struct API {device} Device::Device() {{}} Device::~Device() {{}} int Device::size() {{ return 1; }}"
    );
    build(&sandbox, "x86_64", "core", &core, "", "");
    let user = format!(
        "struct __declspec(dllimport) {device}
         struct API Disk : Device {{ int open() override; }}; int Disk::open() {{ return 2; }}"
    );
    build(&sandbox, "x86_64", "user", &user, "", "core.lib");
    assert_eq!(findings(&check(&sandbox, "user.dll").1, "single-implementor").len(), 0);
    assert!(sandbox.ok("vtabula tree user.dll").contains("Device  in another binary"));

    assert!(sandbox.refused("vtabula diff core.lib core.lib").contains("import library"));
    let address =
        sandbox.json("vtabula list --json user.dll -n Disk")["vtables"][0]["address"].as_u64();
    let relative = address.unwrap() - 0x1_8000_0000;
    assert!(
        sandbox.ok(&format!("vtabula show user.dll {relative:#x}")).contains("vftable for Disk")
    );
}
