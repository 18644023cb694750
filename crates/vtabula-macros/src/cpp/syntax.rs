//! A `#[cpp]` module as it is written. `docs/cpp-reference.md` explains each option.

use std::cell::OnceCell;
use std::collections::HashMap;

use proc_macro2::TokenStream;
use syn::{
    Attribute, Generics, Ident, ItemEnum, Lifetime, LitStr, Pat, Signature, Type, Visibility,
};
use vtabula_abi::Abi;
use vtabula_abi::rules::calls::Lowering;

use super::types::argument_of;

#[derive(Default)]
pub struct Module {
    pub target: Option<LitStr>,
    pub exceptions: Option<LitStr>,
    pub imports: Vec<Import>,
    pub records: Vec<Record>,
    pub enums: Vec<ItemEnum>,
    pub incomplete: Vec<Name>,
    pub types: HashMap<Ident, Definition>,
    pub functions: Vec<Function>,
    /// What is left as written.
    pub verbatim: TokenStream,
}

/// What the name of a type stands for.
pub enum Definition {
    /// An index into the module's records.
    Record(usize),
    /// The target of an alias, the integer of an enum, or the field of a transparent struct.
    Alias(Box<Type>),
}

/// `#[cpp] use path::{names};`
pub struct Import {
    /// Ends in `::`.
    pub path: TokenStream,
    pub names: ImportedNames,
}

pub enum ImportedNames {
    /// `*`
    All,
    Only(Vec<Ident>),
}

impl Import {
    pub fn brings(&self, name: &Ident) -> bool {
        match &self.names {
            ImportedNames::All => true,
            ImportedNames::Only(names) => names.contains(name),
        }
    }
}

pub struct Name {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub ident: Ident,
}

impl Name {
    pub fn is_public(&self) -> bool {
        !matches!(self.visibility, Visibility::Inherited)
    }
}

/// A class or a plain struct.
pub struct Record {
    pub name: Name,
    pub options: RecordOptions,
    pub is_plain: bool,
    pub is_union: bool,
    /// A plain struct with parameters, which is only ever passed.
    pub is_generic: bool,
    /// Written `struct Name;`.
    pub is_unit: bool,
    pub bases: Vec<Base>,
    pub fields: Vec<Field>,
    pub functions: Vec<Function>,
    pub closures: Vec<Closure>,
    pub ranges: Vec<Range>,
    pub helpers: Vec<Helper>,
}

/// A function without a body.
pub enum Declaration {
    Function(Function),
    Closure(Closure),
    Range(Range),
    Helper(Helper),
}

/// A method of a vector, whose body the runtime supplies.
pub struct Helper {
    pub kind: HelperKind,
    pub name: Name,
    pub is_safe: bool,
    pub signature: Signature,
}

pub enum HelperKind {
    AsSlice,
    ToVec,
    /// With the name of its parameter.
    FromSlice(Box<Pat>),
    /// With the name of its parameter, and the class of the elements.
    GetCloned(Box<Pat>, Box<Type>),
}

/// A class that is the runtime's string or vector.
pub struct Standard {
    pub symbol: LitStr,
    /// `None` for a string.
    pub element: Option<Type>,
}

/// A constructor that takes a closure.
pub struct Closure {
    pub symbol: LitStr,
    /// The signature of the closure, under the constructor's name.
    pub call: Function,
    pub is_safe: bool,
}

/// A method that walks its object, as a range-based `for` does.
pub struct Range {
    pub symbol: LitStr,
    pub name: Name,
    pub is_safe: bool,
    pub item: Type,
}

pub struct RecordOptions {
    pub cpp_name: String,
    /// The C++ name was written out.
    pub is_named: bool,
    /// C++ does not know the class.
    pub is_join: bool,
    pub rtti_name: TextByAbi,
    pub is_final: bool,
    pub size: Option<u64>,
    pub align: Option<u64>,
    pub data_size: Option<u64>,
    pub alignas: Option<u64>,
    pub pack: Option<u64>,
    pub is_packed: bool,
    pub empty_bases: bool,
    pub is_pod: bool,
    pub is_nontrivial: bool,
    /// `trivial_copy` or `nontrivial_copy`.
    pub has_trivial_copy: Option<bool>,
    /// `aggregate` or `non_aggregate`.
    pub is_aggregate: Option<bool>,
    pub new: Option<LitStr>,
    pub delete: Option<LitStr>,
    pub no_new: bool,
    pub no_delete: bool,
    pub no_rtti: bool,
    pub is_send: bool,
    pub is_sync: bool,
    pub is_single_thread: bool,
    pub standard: Option<Standard>,
}

impl RecordOptions {
    /// Whether the class declares an `operator new` or `operator delete`, which hides its bases'.
    pub fn has_own_allocation(&self) -> bool {
        self.new.is_some() || self.no_new || self.no_delete
    }
}

pub struct Base {
    pub name: Name,
    pub ty: Type,
    pub is_virtual: bool,
}

pub struct Field {
    pub name: Name,
    pub ty: Type,
    pub is_safe: bool,
    /// Size and alignment, where the declaration gives them.
    pub extent: Option<(u64, u64)>,
    pub bits: Option<u64>,
    pub alignas: Option<u64>,
    pub is_packed: bool,
    pub no_unique_address: bool,
}

pub struct Function {
    pub name: Name,
    pub is_safe: bool,
    pub generics: Generics,
    pub receiver: Receiver,
    pub parameters: Vec<(Ident, Type)>,
    /// Without the `Result`. `None` for `()`.
    pub result: Option<Type>,
    pub throws: bool,
    pub kind: FunctionKind,
    pub options: FunctionOptions,
    /// For each [`Route`](super::analysis::convention::Route), the call once it has been lowered.
    pub lowerings: [OnceCell<Result<Lowering, String>>; 3],
}

#[derive(Clone)]
pub enum Receiver {
    None,
    Shared(Option<Lifetime>),
    Exclusive(Option<Lifetime>),
    /// `this: *mut Self`
    Raw,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FunctionKind {
    Ordinary,
    Constructor,
    Copy,
    Move,
    Destructor,
}

#[derive(Default)]
pub struct FunctionOptions {
    pub cpp_name: Option<LitStr>,
    pub signature: Option<LitStr>,
    pub convention: Option<LitStr>,
    pub is_virtual: bool,
    pub is_pure: bool,
    pub is_override: bool,
    pub is_final: bool,
    pub is_skipped: bool,
    pub dispatches: bool,
    pub is_protected: bool,
    pub is_implicit: bool,
    pub link_name: TextByAbi,
    pub shim: Option<LitStr>,
    pub bridge: Option<LitStr>,
}

/// The value of `name = ".."`, or of `name(itanium = "..", msvc = "..")`.
#[derive(Default)]
pub struct TextByAbi {
    pub itanium: Option<LitStr>,
    pub msvc: Option<LitStr>,
}

impl TextByAbi {
    pub fn get(&self, abi: Abi) -> Option<&LitStr> {
        match abi {
            Abi::Itanium => self.itanium.as_ref(),
            Abi::Msvc => self.msvc.as_ref(),
        }
    }
}

impl Function {
    pub fn is_constructor(&self) -> bool {
        matches!(self.kind, FunctionKind::Constructor | FunctionKind::Copy | FunctionKind::Move)
    }

    /// The types of the parameters, and then of the result.
    pub fn values(&self) -> impl Iterator<Item = &Type> {
        self.parameters.iter().map(|(_, ty)| ty).chain(&self.result)
    }

    pub fn has_receiver(&self) -> bool {
        !matches!(self.receiver, Receiver::None)
    }
}

impl Record {
    pub fn destructor(&self) -> Option<&Function> {
        self.functions.iter().find(|function| function.kind == FunctionKind::Destructor)
    }

    pub fn holds_unique_ptr(&self) -> bool {
        self.fields.iter().any(|field| argument_of(&field.ty, "UniquePtr").is_some())
    }

    pub fn has_constructor(&self) -> bool {
        self.options.standard.is_some()
            || self.functions.iter().any(|f| f.is_constructor() && !f.options.is_skipped)
    }
}
