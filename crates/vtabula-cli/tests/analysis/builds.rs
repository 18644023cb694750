//! The ways in which fixtures are built, and helpers for reading reports.

use serde_json::Value;

use crate::support::Sandbox;

/// A folder that holds the fixtures' sources.
pub fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("cp '{}'/tests/analysis/fixtures/* .", env!("CARGO_MANIFEST_DIR")));
    sandbox
}

/// A compiler and linker for one target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Toolchain {
    Gcc,
    GccFixedAddress,
    Clang,
    ClangRelative,
    GccAarch64,
    GccX86,
    MachO,
    MachOX86,
    Msvc,
    MsvcX86,
    MsvcArm64,
}

impl Toolchain {
    /// Compiles `NAME.cpp` to `NAME.o`, and links that to the program `NAME`.
    pub fn build(self, sandbox: &Sandbox, name: &str, flags: &str) {
        let elf = |compiler: &'static str, linker_flags| {
            (compiler, format!("{compiler} {linker_flags} -Wl,--gc-sections {name}.o -o {name}"))
        };
        let pe = |compiler: &'static str| {
            let link = "lld-link-19 -nodefaultlib -entry:main -export:main -subsystem:console -debug -opt:ref,noicf -safeseh:no";
            (
                compiler,
                format!(
                    "{compiler} -c msvc_runtime.cpp && {link} {name}.o msvc_runtime.o -out:{name}"
                ),
            )
        };
        let mach_o = |compiler: &'static str, arch| {
            let link = "ld64.lld-19 -platform_version macos 13 13 -fixup_chains -dead_strip -undefined dynamic_lookup";
            (compiler, format!("{link} -arch {arch} {name}.o -o {name} && dsymutil-19 {name}"))
        };
        let (compiler, link) = match self {
            Self::Gcc => elf("g++", ""),
            Self::GccFixedAddress => elf("g++ -fno-pie", "-no-pie"),
            Self::Clang => elf("clang++-19", "-fuse-ld=lld"),
            Self::ClangRelative => {
                elf("clang++-19 -fexperimental-relative-c++-abi-vtables", "-fuse-ld=lld")
            }
            Self::GccAarch64 => elf("aarch64-linux-gnu-g++", ""),
            Self::GccX86 => elf("i686-linux-gnu-g++", ""),
            Self::MachO => mach_o("clang++-19 --target=arm64-apple-macos13", "arm64"),
            Self::MachOX86 => mach_o("clang++-19 --target=x86_64-apple-macos13", "x86_64"),
            Self::Msvc => pe("clang++-19 --target=x86_64-pc-windows-msvc -fno-sized-deallocation"),
            Self::MsvcArm64 => {
                pe("clang++-19 --target=aarch64-pc-windows-msvc -fno-sized-deallocation")
            }
            Self::MsvcX86 => pe("clang++-19 --target=i686-pc-windows-msvc -fno-sized-deallocation"),
        };
        sandbox.ok(&format!("{compiler} -w -ffunction-sections -fdata-sections {flags} -c {name}.cpp -o {name}.o && {link}"));
    }
}

/// The status and the JSON of `vtabula check --all ARGUMENTS`.
pub fn check(sandbox: &Sandbox, arguments: &str) -> (i32, Value) {
    let ran = sandbox.run(&format!("vtabula check --all --json {arguments}"));
    (ran.status, serde_json::from_str(&ran.stdout).expect(&ran.stderr))
}

/// A rule's findings, in the report's order.
pub fn findings<'r>(report: &'r Value, rule: &str) -> Vec<&'r Value> {
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["rule"] == rule)
        .collect()
}

/// The types that a rule names, sorted and without repeats.
pub fn types<'r>(report: &'r Value, rule: &str) -> Vec<&'r str> {
    let mut types: Vec<_> =
        findings(report, rule).iter().filter_map(|finding| finding["type"].as_str()).collect();
    types.sort_unstable();
    types.dedup();
    types
}

#[track_caller]
pub fn finding<'r>(report: &'r Value, rule: &str, name: &str) -> &'r Value {
    let found = findings(report, rule).into_iter().find(|finding| finding["type"] == name);
    found.unwrap_or_else(|| panic!("no {rule} for {name} in {report:#}"))
}

/// One row of a size report.
#[track_caller]
pub fn group<'r>(report: &'r Value, grouping: &str, name: &str) -> &'r Value {
    let found =
        report[grouping]["groups"].as_array().unwrap().iter().find(|group| group["name"] == name);
    found.unwrap_or_else(|| panic!("no {name} in {:#}", report[grouping]))
}
