//! Random signatures. Each is given to a virtual method, a free function and a shim. Further
//! ones, which need not be callable from Rust, are given to a virtual method with a bridge.
//!
//! Both languages can make a value of any type from a number, and tell whether a value came from that
//! number. A caller makes argument `n` from `n`, and the callee makes the result from [`RESULT`].

mod cpp;
mod rust;
mod types;

use std::ops::Range;

use fastrand::Rng;
use types::{Copying, Kind, Scalar, Type};
use vtabula_abi::{Abi, Arch, Target};

const RESULT: usize = 20;

pub struct Case {
    /// It ends in a letter, so that no case's name starts another's.
    name: String,
    convention: Option<&'static str>,
    parameters: Vec<Type>,
    result: Option<Type>,
    is_bridged: bool,
}

/// The C++ and the Rust source.
pub fn sources(seeds: Range<u64>, target: Target, has_bridges: bool) -> (String, String) {
    let mut cases: Vec<Case> = seeds.clone().map(|seed| Case::callable(seed, target)).collect();
    if has_bridges {
        cases.extend(seeds.step_by(2).map(|seed| Case::bridged(seed, target)));
    }
    (cpp::source(&cases), rust::source(&cases))
}

impl Case {
    fn callable(seed: u64, target: Target) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut cases =
            std::iter::repeat_with(|| Self::random(&mut rng, format!("Case{seed}x"), target));
        cases.find(|case| !case.is_past_a_limit(target)).expect("the cases do not end")
    }

    /// Past a limit, if the target has one that a few tries reach.
    fn bridged(seed: u64, target: Target) -> Self {
        const TRIES: usize = 4;
        let mut rng = Rng::with_seed(!seed);
        let cases = (0..TRIES).map(|_| Self::random(&mut rng, format!("Bridged{seed}x"), target));
        let mut case =
            cases.max_by_key(|case| case.is_past_a_limit(target)).expect("there are tries");
        for parameter in &mut case.parameters {
            // A bridge moves from each argument, and the tally would miss a trivial move.
            if let Kind::Class { copy: copy @ Copying::Trivial, .. } = &mut parameter.kind {
                *copy = Copying::TrivialBesideMove;
            }
        }
        Self { is_bridged: true, ..case }
    }

    fn random(rng: &mut Rng, name: String, target: Target) -> Self {
        // Only 32-bit x86 has these conventions, but Windows headers name them everywhere.
        let names_convention =
            (target.arch() == Arch::X86 || target.abi() == Abi::Msvc) && rng.bool();
        let conventions = ["cdecl", "stdcall", "thiscall", "fastcall", "fastcall"];
        let convention = rng.choice(conventions).filter(|_| names_convention);
        // A long list runs out of registers.
        let count = if rng.u8(..4) == 0 { rng.usize(6..14) } else { rng.usize(..5) };
        let has_result = rng.u8(..8) != 0;
        let mut random = |index| Type::random(rng, format!("{name}{index}"), target);
        let parameters = (0..count).map(&mut random).collect();
        let result = has_result.then(|| random(RESULT));
        Self { name, convention, parameters, result, is_bridged: false }
    }

    fn types(&self) -> impl Iterator<Item = &Type> {
        self.parameters.iter().chain(&self.result)
    }

    /// `thiscall` needs a `this`.
    fn free_convention(&self) -> Option<&'static str> {
        self.convention.filter(|&name| name != "thiscall")
    }

    /// Whether docs/cpp-reference.md may list the signature among those that Rust cannot call.
    fn is_past_a_limit(&self, target: Target) -> bool {
        let returns_scalar = self.result.as_ref().is_none_or(|ty| ty.scalar().is_some());
        let is_word = |ty: &Type| ty.scalar().is_some_and(|it| it.size <= 4 && !it.is_float);
        let lacks_convention = match self.convention.filter(|_| target.arch() == Arch::X86) {
            Some("fastcall") => !returns_scalar || !self.parameters.iter().all(is_word),
            Some("stdcall" | "thiscall") => !returns_scalar && target.abi() == Abi::Itanium,
            _ => false,
        };
        let registers = self.parameters.iter().map(|ty| match ty.scalar() {
            Some(Scalar { is_float: true, .. }) => 0,
            _ if ty.is_aligned_to_16() => 8,
            None if !ty.is_class() => 2,
            _ => 1,
        });
        let is_floats_with_constructor = |ty: &Type| {
            matches!(ty.kind, Kind::Struct { constructor: Some(_), .. })
                && ty.leaves().iter().all(|leaf| leaf.scalar.is_float)
        };
        lacks_convention
            || match (target.abi(), target.arch()) {
                (Abi::Msvc, Arch::X86) => self.parameters.iter().any(Type::is_class),
                (Abi::Msvc, Arch::Aarch64) => {
                    self.parameters.iter().any(is_floats_with_constructor)
                }
                (Abi::Itanium, Arch::Aarch64) => {
                    self.result.as_ref().is_some_and(Type::is_class) && registers.sum::<usize>() > 6
                }
                (Abi::Itanium, Arch::X86_64) => self.may_have_late_int128(),
                _ => false,
            }
    }

    /// Whether an `__int128` is neither last nor sure to find two registers.
    fn may_have_late_int128(&self) -> bool {
        let is_int128 = |ty: &Type| ty.scalar().is_some_and(|scalar| scalar.size == 16);
        let before_last = self.parameters.len().saturating_sub(1);
        self.parameters[..before_last].iter().skip(2).any(is_int128)
    }
}
