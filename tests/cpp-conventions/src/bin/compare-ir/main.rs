//! `compare-ir TARGET RUST.ll CLANG.ll`: checks that each call and each override in the Rust side of
//! the cases puts its values where clang's definition of the same function has them.

mod ir;
mod places;

use std::process::ExitCode;
use std::{env, fs};

use ir::{Module, Signature, Value};
use places::{extensions, places};
use vtabula_abi::{Arch, Platform, Target};

/// One signature of ours, and clang's for the same function.
struct Pair {
    ours: Signature,
    theirs: Signature,
    has_trampoline: bool,
    /// C++ is the caller.
    is_override: bool,
}

fn pairs(case: &str, rust: &Module<'_>, clang: &Module<'_>) -> Vec<Pair> {
    let theirs = |pieces: &[&str]| clang.definition(pieces).expect("clang defines each function");
    let method = theirs(&[case, "call"]);
    let mut pairs = Vec::new();
    for route in ["virtual", "free", "shim"] {
        let calls = rust.calls(&[&format!("calls_{route}_{case}")]);
        let (free, shim) = (format!("free_{case}"), format!("shim_{case}"));
        let is_it = |call: &Signature| {
            call.callee.starts_with('%') && call.parameters.iter().any(Value::is_this)
                || call.callee.contains("call_indirect")
                || call.callee.contains(&free)
                || call.callee.contains(&shim)
        };
        let ours = calls.into_iter().find(is_it).expect("the caller makes its call");
        let theirs = match route {
            "virtual" => method.clone(),
            _ if ours.callee.contains(&shim) => theirs(&[&shim]),
            _ => theirs(&[&free]),
        };
        let has_trampoline = ours.callee.contains("call_indirect");
        pairs.push(Pair { ours, theirs, has_trampoline, is_override: false });
    }
    let behind_trampoline = rust.definition(&[case, "__thunk"]);
    let has_trampoline = behind_trampoline.is_some();
    let ours = behind_trampoline.or_else(|| rust.definition(&[case, "__entry"]));
    let ours = ours.expect("the subclass has a function for the slot");
    pairs.push(Pair { ours, theirs: method, has_trampoline, is_override: true });
    pairs
}

impl Pair {
    fn difference(&self, target: Target) -> Option<String> {
        let ours = places(&self.ours, self.has_trampoline, target);
        let theirs = places(&self.theirs, false, target);
        if ours != theirs {
            return Some(format!("  ours:  {ours:?}\n  clang: {theirs:?}"));
        }
        // Only these targets' callees count on the caller to extend a small integer.
        let extends = target.platform() == Platform::Apple || target == Target::X86_64_LINUX;
        let [ours, theirs] = [&self.ours, &self.theirs].map(|it| extensions(&it.parameters));
        let [our_result, their_result] =
            [&self.ours, &self.theirs].map(|it| extensions([&it.result]));
        let extends_result = extends && target.arch() == Arch::Aarch64 && self.is_override;
        (extends && ours != theirs || extends_result && our_result != their_result)
            .then(|| "  small integers are extended differently".to_owned())
    }
}

fn main() -> ExitCode {
    let [triple, rust, clang] = &env::args().skip(1).collect::<Vec<_>>()[..] else {
        eprintln!("usage: compare-ir TARGET RUST.ll CLANG.ll");
        return ExitCode::FAILURE;
    };
    let target: Target = triple.parse().expect("a target that the engine knows");
    let [rust, clang] = [rust, clang].map(|path| fs::read_to_string(path).expect("an IR file"));
    let drivers = clang.lines().filter(|line| line.starts_with("define "));
    let cases: Vec<&str> =
        drivers.filter_map(|line| line.split_once("@drive_")?.1.split('(').next()).collect();
    let (rust, clang) = (Module::new(&rust), Module::new(&clang));

    let (mut compared, mut different) = (0, 0);
    for case in cases {
        for pair in pairs(case, &rust, &clang) {
            compared += 1;
            if let Some(difference) = pair.difference(target) {
                different += 1;
                println!("{case}\n  {}\n  {}\n{difference}", pair.ours.text, pair.theirs.text);
            }
        }
    }
    println!("{triple}: {different} of {compared} calls differ from clang's");
    if compared > 0 && different == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
