//! A function of the module, with what its shim needs to know.

use vtabula_abi::rules::calls::Convention;

use super::{Docs, Operator, Ty};
use crate::plan::spelling::CppType;
use crate::read::facts::{Copier, Name};

#[derive(Clone)]
pub struct Function {
    /// `None` for one that the header does not declare in this form.
    pub origin: Option<Name>,
    pub docs: Docs,
    pub name: String,
    pub role: Role,
    pub is_public: bool,
    pub is_safe: bool,
    pub throws: bool,
    pub receiver: Option<Receiver>,
    pub parameters: Vec<Parameter>,
    pub result: Value,
    /// The symbol that a call goes through.
    pub shim: Option<String>,
    /// Set if it can implement one of Rust's traits.
    pub operator: Option<Operator>,
    /// Set if it is unsafe although the user has vouched for it or its class.
    pub missing_annotation: Option<MissingAnnotation>,
}

/// The annotation that a function lacks to be safe.
#[derive(Clone)]
pub struct MissingAnnotation {
    /// The name by which `annotate` finds the function.
    pub function: String,
    pub fact: MissingFact,
}

#[derive(Clone, Copy)]
pub enum MissingFact {
    Steady,
    Safe,
    /// With the position of the first parameter that it would make a `&mut`.
    Exclusive(usize),
}

impl Function {
    /// A public, unsafe function without receiver, parameters or result.
    pub fn new(name: impl Into<String>, docs: Docs) -> Self {
        Self {
            origin: None,
            docs,
            name: name.into(),
            role: Role::Ordinary,
            is_public: true,
            is_safe: false,
            throws: false,
            receiver: None,
            parameters: Vec::new(),
            result: Value::void(),
            shim: None,
            operator: None,
            missing_annotation: None,
        }
    }

    /// The number of its parameters, with the receiver.
    pub fn operand_count(&self) -> usize {
        self.parameters.len() + usize::from(self.receiver.is_some())
    }

    pub fn takes_va_list(&self) -> bool {
        self.parameters.iter().any(|one| one.value.rust == Ty::VaList)
    }
}

#[derive(Clone)]
pub enum Role {
    Ordinary,
    Virtual(Virtual),
    /// It stands for a virtual call.
    Dispatching,
    /// It builds a `std::function` from a closure, through this symbol.
    Closure(String),
    /// It walks a range, through this symbol.
    Range(String),
    /// `is_implicit` if the compiler wrote it and that bears on layout.
    Constructor {
        is_implicit: bool,
    },
    /// A constructor that the macro may use unasked.
    Copier {
        copier: Copier,
        is_implicit: bool,
    },
    Destructor {
        is_virtual: bool,
        is_pure: bool,
        is_protected: bool,
        is_implicit: bool,
    },
}

#[derive(Clone)]
pub struct Virtual {
    pub overrides: bool,
    pub is_pure: bool,
    pub is_final: bool,
    pub is_const: bool,
    /// Its name in C++, where that bears on its slot.
    pub cpp_name: Option<String>,
    pub convention: Convention,
    /// The symbol through which calls and overrides go, where Rust cannot say the convention.
    pub bridge: Option<String>,
}

#[derive(Clone)]
pub struct Receiver {
    pub form: ReceiverForm,
    pub cpp: CppType,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ReceiverForm {
    Shared,
    Exclusive,
    /// A raw pointer, for a method that may `delete this`.
    Raw,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    pub value: Value,
}

/// A parameter or result on both sides of a shim.
#[derive(Clone)]
pub struct Value {
    pub rust: Ty,
    pub cpp: CppType,
    pub passing: Passing,
}

impl Value {
    pub fn direct(rust: Ty, cpp: CppType) -> Self {
        Self { rust, cpp, passing: Passing::Direct }
    }

    pub fn void() -> Self {
        Self { rust: Ty::Unit, cpp: CppType::builtin("void"), passing: Passing::Void }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Void,
    /// As in C.
    Direct,
    /// As in C, a reference as a pointer, and a shim passes it on as an rvalue.
    RvalueReference,
    /// A class, which shims take by address. The macro can do without a shim only if the ABI passes
    /// it by address too.
    InPlace {
        needs_shim: bool,
    },
}
