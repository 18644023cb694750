//! How the arguments and the result of a C++ function travel, in terms that Rust can write.
//!
//! Rust knows C's rules for each target. [`Signature::lower`] adds what C++ changes, or names the
//! [`Obstacle`] that leaves no right call.
//!
//! ```
//! use vtabula_abi::Target;
//! use vtabula_abi::rules::calls::{Argument, Callee, Convention, Signature, Value};
//!
//! // struct Handle { int fd; ~Handle(); };  virtual void take(Handle);
//! let take = Signature {
//!     callee: Callee::Method,
//!     convention: Convention::Default,
//!     parameters: vec![Value::Class { size: 4, has_trivial_copy: Some(true) }],
//!     result: None,
//! };
//! assert_eq!(take.lower(Target::X86_64_LINUX).unwrap().arguments, [Argument::Address]);
//! assert_eq!(take.lower(Target::X86_64_MSVC).unwrap().arguments, [Argument::Bytes]);
//! assert!(take.lower(Target::I686_MSVC).is_err());
//! ```

use std::collections::BTreeSet;
use std::fmt;
use std::ops::RangeInclusive;

use crate::{Abi, Arch, Extent, Primitive, Target};

/// A function, as far as it bears on a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// What kind of function it is.
    pub callee: Callee,
    /// The calling convention that its declaration names.
    pub convention: Convention,
    /// Its parameters, without `this`.
    pub parameters: Vec<Value>,
    /// `None` for `void` and for a constructor.
    pub result: Option<Value>,
}

/// A kind of function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// A free function or a static member.
    Free,
    /// A member that takes `this`, which a constructor and a destructor do too.
    Method,
    /// An `extern "C"` function that takes each class by address, and builds a class result at its
    /// first parameter. Any other pointers that it takes, such as `self`, are among its parameters.
    Shim,
    /// A function of [`vtabula/calls.h`](crate::support::CALLS), or one that it calls. Only scalars of up
    /// to [`MOST_BRIDGED_BYTES`] travel by value, so there is no obstacle on any target.
    Bridge,
}

/// The size of the largest scalar that crosses a [bridge](Callee::Bridge) by value.
pub const MOST_BRIDGED_BYTES: u64 = 8;

/// A calling convention.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Convention {
    /// None is named: `__thiscall` for a method under 32-bit MSVC, and C's everywhere else.
    #[default]
    Default,
    /// `__cdecl`
    Cdecl,
    /// `__stdcall`
    Stdcall,
    /// `__fastcall`
    Fastcall,
    /// `__thiscall`
    Thiscall,
    /// Any other, such as `__vectorcall`, `regparm` or `ms_abi`.
    Other,
}

impl Convention {
    /// The convention that C++ spells so, without its underscores.
    pub fn named(name: &str) -> Self {
        match name {
            "cdecl" => Self::Cdecl,
            "stdcall" => Self::Stdcall,
            "fastcall" => Self::Fastcall,
            "thiscall" => Self::Thiscall,
            _ => Self::Other,
        }
    }
}

/// The type of a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// A number, an enum, a pointer or a reference.
    Scalar(Primitive),
    /// A struct or union that is trivial for calls, and that Rust mirrors field by field.
    Struct(Struct),
    /// A class that is not trivial for calls.
    Class {
        /// `sizeof`.
        size: u64,
        /// See [`Triviality`](super::Triviality). `None` if it is not known.
        has_trivial_copy: Option<bool>,
    },
}

/// A struct or union that is trivial for calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Struct {
    /// `None` if it is not known.
    pub extent: Option<Extent>,
    /// It holds nothing but `float`s or nothing but `double`s, or its fields are not known.
    pub may_be_all_floats: bool,
    /// It has no constructor or copy assignment with a body, no base, and only public fields. MSVC
    /// returns only such a struct as C does. `None` if it is not known.
    ///
    /// For 32-bit MSVC, a struct counts as none if it has a field, at any depth, of another size than
    /// 1, 2, 4 or 8 bytes, such as a `char[3]`.
    pub is_aggregate: Option<bool>,
}

/// A call in Rust's terms.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lowering {
    /// The name that follows Rust's `extern`.
    pub rust_abi: &'static str,
    /// How each parameter is passed.
    pub arguments: Vec<Argument>,
    /// Where the address goes at which the callee builds the result. `None` if it returns as in C.
    pub result_address: Option<ResultAddress>,
    /// The callee destroys the classes among its arguments. Otherwise the caller does.
    pub callee_destroys: bool,
}

/// How an argument is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    /// As C passes it.
    AsInC,
    /// As the address of a temporary.
    Address,
    /// As C passes a struct of as many bytes, with the same alignment.
    Bytes,
}

/// Where the address of a result goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultAddress {
    /// In the first parameter, before `this`.
    First,
    /// In the parameter after `this`.
    AfterThis,
    /// Where no Rust parameter goes: in AArch64's `x8`, or in a word of the x86 stack that the callee
    /// pops. A trampoline moves it there from the first parameter.
    Trampoline,
}

/// Why Rust cannot make or take a call directly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Obstacle {
    /// Rust lacks the calling convention, or compilers differ on it for this signature.
    Convention,
    /// 32-bit MSVC builds a class argument in the callee's frame.
    ClassOnStack,
    /// The parameter at this index is in registers if its copy constructor is trivial.
    UnknownCopy(usize),
    /// The result is in registers if it is an aggregate.
    UnknownAggregateResult,
    /// The parameter at this index is in floating-point registers if it is an aggregate.
    FloatsOfNonAggregate(usize),
    /// AArch64's trampoline has no spare register.
    TooManyRegisters,
    /// On x86-64, an `__int128` may find one register left. GCC gives that register to a later
    /// argument, and clang 19 does not.
    Int128AtLastRegister,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Convention => "Rust cannot use its calling convention",
            Self::ClassOnStack => "32-bit MSVC builds a class argument on the stack",
            Self::UnknownCopy(_) => {
                "MSVC passes a small class in registers only if its copy constructor is trivial"
            }
            Self::UnknownAggregateResult => {
                "MSVC returns a struct as C does only if it is an aggregate"
            }
            Self::FloatsOfNonAggregate(_) => {
                "ARM64 MSVC is only sure to pass a struct of floats as C does if it is an aggregate"
            }
            Self::Int128AtLastRegister => {
                "compilers disagree on what follows an `__int128` that finds one register left"
            }
            Self::TooManyRegisters => {
                "it returns a class and may take over seven integer registers"
            }
        })
    }
}

impl std::error::Error for Obstacle {}

/// The most integer registers that the arguments may take where a trampoline shifts them by one.
const AARCH64_SPARE_REGISTERS: usize = 7;

const X86_64_INTEGER_REGISTERS: u64 = 6;

/// The size up to which MSVC passes a class with a trivial copy constructor as its bytes.
pub fn msvc_register_limit(arch: Arch) -> u64 {
    match arch {
        Arch::X86 => 0,
        Arch::X86_64 => 8,
        Arch::Aarch64 => 16,
    }
}

impl Signature {
    /// The call on `target`.
    ///
    /// # Errors
    /// If Rust has no form for it, or if it depends on a fact that is not known.
    pub fn lower(&self, target: Target) -> Result<Lowering, Obstacle> {
        if self.callee == Callee::Bridge {
            return Ok(self.lower_for_bridge(target));
        }
        let arguments = (0..self.parameters.len()).map(|index| self.argument(index, target));
        let arguments = arguments.collect::<Result<_, _>>()?;
        let result_address = self.result_address(target)?;
        if (target.abi(), target.arch()) == (Abi::Itanium, Arch::X86_64)
            && self.int128_may_find_last_register()
        {
            return Err(Obstacle::Int128AtLastRegister);
        }
        Ok(Lowering {
            rust_abi: self.rust_abi(target)?,
            arguments,
            result_address,
            callee_destroys: target.abi() == Abi::Msvc && self.callee != Callee::Shim,
        })
    }

    fn lower_for_bridge(&self, target: Target) -> Lowering {
        let passing = |value: &Value| match *value {
            Value::Scalar(scalar) if target.extent(scalar).size <= MOST_BRIDGED_BYTES => {
                Argument::AsInC
            }
            _ => Argument::Address,
        };
        let has_place = self.result.as_ref().map(passing) == Some(Argument::Address);
        Lowering {
            rust_abi: "C",
            arguments: self.parameters.iter().map(passing).collect(),
            result_address: has_place.then_some(ResultAddress::First),
            callee_destroys: false,
        }
    }

    fn rust_abi(&self, target: Target) -> Result<&'static str, Obstacle> {
        let is_msvc = target.abi() == Abi::Msvc;
        let is_word = |value: &Value| match *value {
            Value::Scalar(Primitive::Float) => false,
            Value::Scalar(scalar) => target.extent(scalar).size <= 4,
            _ => false,
        };
        let returns_scalar = self.result.is_none_or(|result| matches!(result, Value::Scalar(_)));
        match self.convention {
            _ if self.callee == Callee::Shim => Ok("C"),
            Convention::Other => Err(Obstacle::Convention),
            // Compilers ignore the conventions of 32-bit x86 on other processors.
            _ if target.arch() != Arch::X86 => Ok("C"),
            Convention::Default if is_msvc && self.callee == Callee::Method => Ok("thiscall"),
            Convention::Default | Convention::Cdecl => Ok("C"),
            Convention::Stdcall if is_msvc || returns_scalar => Ok("stdcall"),
            Convention::Thiscall
                if self.callee == Callee::Method && (is_msvc || returns_scalar) =>
            {
                Ok("thiscall")
            }
            Convention::Fastcall if returns_scalar && self.parameters.iter().all(is_word) => {
                Ok("fastcall")
            }
            _ => Err(Obstacle::Convention),
        }
    }

    fn argument(&self, index: usize, target: Target) -> Result<Argument, Obstacle> {
        match self.parameters[index] {
            Value::Struct(Struct { may_be_all_floats: true, is_aggregate, .. })
                if target == Target::AARCH64_MSVC && is_aggregate != Some(true) =>
            {
                Err(Obstacle::FloatsOfNonAggregate(index))
            }
            Value::Scalar(_) | Value::Struct(_) => Ok(Argument::AsInC),
            Value::Class { .. } if target.abi() == Abi::Itanium || self.callee == Callee::Shim => {
                Ok(Argument::Address)
            }
            Value::Class { .. } if target.arch() == Arch::X86 => Err(Obstacle::ClassOnStack),
            Value::Class { size, .. } if size > msvc_register_limit(target.arch()) => {
                Ok(Argument::Address)
            }
            Value::Class { has_trivial_copy, .. } => match has_trivial_copy {
                Some(true) => Ok(Argument::Bytes),
                Some(false) => Ok(Argument::Address),
                None => Err(Obstacle::UnknownCopy(index)),
            },
        }
    }

    fn result_address(&self, target: Target) -> Result<Option<ResultAddress>, Obstacle> {
        let is_msvc = target.abi() == Abi::Msvc;
        match self.result {
            None | Some(Value::Scalar(_)) => Ok(None),
            Some(_) if is_msvc && self.callee == Callee::Method => {
                Ok(Some(ResultAddress::AfterThis))
            }
            Some(Value::Struct(result)) if is_msvc => result.msvc_result_address(target.arch()),
            Some(Value::Struct(_)) => Ok(None),
            Some(Value::Class { .. }) => {
                if is_msvc || self.callee == Callee::Shim || target.arch() == Arch::X86_64 {
                    Ok(Some(ResultAddress::First))
                } else if target.arch() == Arch::Aarch64
                    && self.integer_registers() > AARCH64_SPARE_REGISTERS
                {
                    Err(Obstacle::TooManyRegisters)
                } else {
                    Ok(Some(ResultAddress::Trampoline))
                }
            }
        }
    }

    /// Whether that can happen to an `__int128` that an integer argument follows.
    fn int128_may_find_last_register(&self) -> bool {
        let is_float =
            |value: &Value| matches!(value, Value::Scalar(Primitive::Float | Primitive::Double));
        let this = u64::from(self.callee == Callee::Method);
        // Every count of registers that may be taken so far, as a struct's share is not known exactly.
        let mut taken = BTreeSet::from([this]);
        let result_address = match self.result {
            Some(Value::Class { .. }) => 1..=1,
            Some(Value::Struct(_)) => 0..=1,
            _ => 0..=0,
        };
        let take = |taken: &BTreeSet<u64>, needs: RangeInclusive<u64>| {
            let sums = taken
                .iter()
                .flat_map(|&count| needs.clone().map(move |need| (count, count + need)));
            sums.map(|(count, sum)| if sum <= X86_64_INTEGER_REGISTERS { sum } else { count })
                .collect()
        };
        taken = take(&taken, result_address);
        for (index, parameter) in self.parameters.iter().enumerate() {
            let needs = match *parameter {
                Value::Scalar(Primitive::Int128) => {
                    let is_followed = !self.parameters[index + 1..].iter().all(is_float);
                    if is_followed && taken.contains(&(X86_64_INTEGER_REGISTERS - 1)) {
                        return true;
                    }
                    2..=2
                }
                Value::Scalar(Primitive::Float | Primitive::Double) => 0..=0,
                Value::Struct(_) => 0..=2,
                Value::Scalar(_) | Value::Class { .. } => 1..=1,
            };
            taken = take(&taken, needs);
        }
        false
    }

    /// At least as many as the arguments take on AArch64. One that needs an even register takes all.
    fn integer_registers(&self) -> usize {
        let registers = self.parameters.iter().map(|parameter| match *parameter {
            Value::Scalar(Primitive::Float | Primitive::Double) => 0,
            Value::Scalar(Primitive::Int128) => 8,
            Value::Struct(Struct { extent: Some(Extent { align: 16.., .. }), .. }) => 8,
            Value::Struct(_) => 2,
            Value::Scalar(_) | Value::Class { .. } => 1,
        });
        registers.sum::<usize>() + usize::from(self.callee == Callee::Method)
    }
}

impl Struct {
    /// For a function that takes no `this`.
    fn msvc_result_address(self, arch: Arch) -> Result<Option<ResultAddress>, Obstacle> {
        // On x86 and x64, C too returns a struct of any other size through the first parameter.
        let may_fit_register =
            self.extent.is_none_or(|extent| matches!(extent.size, 1 | 2 | 4 | 8));
        match self.is_aggregate {
            Some(true) => Ok(None),
            None if may_fit_register || arch == Arch::Aarch64 => {
                Err(Obstacle::UnknownAggregateResult)
            }
            _ => Ok(Some(ResultAddress::First)),
        }
    }
}
