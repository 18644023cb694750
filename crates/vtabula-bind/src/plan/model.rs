//! The Rust module, as values. An `origin` is the declaration in the header that a thing stands for.

mod function;
mod skip;
mod ty;

use vtabula_abi::{Extent, Target};

pub use self::function::{
    Function, MissingAnnotation, MissingFact, Parameter, Passing, Receiver, ReceiverForm, Role,
    Value, Virtual,
};
pub use self::skip::{ByValue, Skip, Unbound};
pub use self::ty::{Integer, Ty};
use crate::read::facts::Name;
use crate::read::request::Library;

pub struct Module {
    pub name: String,
    pub target: Target,
    pub library: Library,
    /// The symbol of the exception table, if a function throws.
    pub exceptions: Option<String>,
    pub items: Vec<Item>,
}

pub enum Item {
    Class(Class),
    Struct(Struct),
    Enum(Enum),
    /// A class of which Rust knows only the name.
    Incomplete {
        origin: Name,
        name: String,
        cpp: String,
    },
    /// A second name for a class.
    Alias {
        name: String,
        target: String,
    },
    /// A Rust value builds a class, so it can be passed where C++ takes that.
    Conversion(Conversion),
    Operator(OperatorImpl),
    /// Has rustc confirm that an existing type fits the C++ type that it stands for.
    SizeCheck {
        path: String,
        extent: Extent,
    },
    /// The type `VaList`, with these members.
    VaList(Vec<Member>),
    /// A free function, or the report of something that is left out.
    Member(Member),
    /// `self_test`, which calls this function.
    SelfTest(Function),
}

impl Module {
    /// The members of every class, and those of the module.
    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.items.iter().flat_map(|item| match item {
            Item::Class(Class { members, .. })
            | Item::Struct(Struct { members, .. })
            | Item::VaList(members) => &members[..],
            Item::Member(member) => std::slice::from_ref(member),
            _ => &[],
        })
    }

    /// Every declaration of the headers that Rust can use through the module.
    pub fn origins(&self) -> Vec<&Name> {
        let mut origins = Vec::new();
        for item in &self.items {
            match item {
                Item::Class(Class { origin, structure, .. }) => {
                    origins.push(origin);
                    let data = structure.iter().flat_map(|structure| &structure.data);
                    let fields = data.filter_map(|data| data.field.as_ref());
                    origins.extend(fields.map(|field| &field.origin));
                }
                Item::Struct(Struct { origin, fields, .. }) => {
                    origins.push(origin);
                    let public = fields.iter().filter(|(field, _)| field.is_public);
                    origins.extend(public.map(|(field, _)| &field.origin));
                }
                Item::Enum(Enum { origin, enumerators, .. }) => {
                    origins.push(origin);
                    origins.extend(enumerators.iter().map(|enumerator| &enumerator.origin));
                }
                _ => {}
            }
        }
        origins.extend(self.members().filter_map(|member| match member {
            Member::Constant(constant, _) => Some(&constant.origin),
            Member::Literal(literal) => Some(&literal.origin),
            _ => member.function()?.origin.as_ref(),
        }));
        origins
    }
}

/// An implementation of `Init<class>`.
pub struct Conversion {
    pub class: String,
    pub from: Convertible,
}

pub enum Convertible {
    /// An `Option` of this, through the constructors `some` and `none`.
    Option(Element),
    /// An `Own` of `class`, through its `method`.
    Own { class: String, method: String },
}

/// What one of the standard library's types holds.
#[derive(Clone)]
pub struct Element {
    pub ty: Ty,
    /// Rust takes it as an `Init`, and gives it as an `Own`.
    pub is_class: bool,
}

/// One of Rust's traits for operators, and the function that implements it.
pub struct OperatorImpl {
    pub operator: Operator,
    /// `Class::name`, or the name of a free function.
    pub path: String,
}

/// What a safe C++ operator is in Rust.
#[derive(Clone)]
pub struct Operator {
    pub kind: OperatorKind,
    pub operands: Vec<Operand>,
    /// What Rust gets from the call.
    pub output: Ty,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum OperatorKind {
    Equal,
    Less,
    Index,
    /// The trait of `core::ops` with this name, such as `Add` or `Neg`.
    Arithmetic(&'static str),
    /// The trait with this name and `Assign`.
    Assigning(&'static str),
}

#[derive(Clone)]
pub struct Operand {
    /// Without the reference by which the function may take it.
    pub ty: Ty,
    pub form: OperandForm,
}

/// How the function takes an operand.
#[derive(Clone, Copy, PartialEq)]
pub enum OperandForm {
    Value,
    /// A `&` to something that Rust copies.
    Shared,
    Exclusive,
    /// A `&` to a class.
    Object,
}

/// A class that Rust reaches only by address.
pub struct Class {
    pub origin: Name,
    pub docs: Docs,
    pub name: String,
    pub cpp: String,
    /// What its `type_info` holds, where that does not follow from its name.
    pub rtti_name: Option<String>,
    pub extent: Extent,
    /// `None` if only its extent is known.
    pub structure: Option<Structure>,
    pub is_send: bool,
    pub is_sync: bool,
    pub is_single_thread: bool,
    /// Given where it decides how the class is passed: under MSVC.
    pub has_trivial_copy: Option<bool>,
    pub allocation: Allocation,
    /// Set if `vtabula` has its members.
    pub runtime: Option<RuntimeContainer>,
    pub members: Vec<Member>,
}

/// A string, or a vector of `element`, whose functions the support file defines as `symbol`.
pub struct RuntimeContainer {
    pub symbol: String,
    pub element: Option<Ty>,
}

/// How a class's objects get on the heap.
pub enum Allocation {
    Usual,
    /// Through the functions with these symbols. C++ may forbid `new` and still allow `delete`.
    Own {
        new: Option<String>,
        delete: String,
    },
    /// C++ forbids `delete`.
    NeverDeleted,
}

/// What the macro needs to lay a class out.
pub struct Structure {
    pub alignas: Option<u64>,
    pub pack: Option<u64>,
    pub is_pod: bool,
    pub is_final: bool,
    pub lacks_rtti: bool,
    pub bases: Vec<Base>,
    pub data: Vec<Data>,
}

pub struct Base {
    pub accessor: String,
    pub class: String,
    pub is_virtual: bool,
    pub is_public: bool,
}

/// A field of a class, or without one a run of bytes.
pub struct Data {
    pub field: Option<Field>,
    pub offset: u64,
    pub extent: Extent,
}

pub struct Field {
    pub origin: Name,
    pub name: String,
    pub ty: Ty,
    pub is_public: bool,
}

/// A struct or union that Rust mirrors, and copies freely.
pub struct Struct {
    pub origin: Name,
    pub docs: Docs,
    pub name: String,
    pub is_union: bool,
    /// Given where it decides how the struct is passed: under MSVC.
    pub is_aggregate: Option<bool>,
    /// Each with its extent, if the macro cannot see that from the type.
    pub fields: Vec<(Field, Option<Extent>)>,
    pub members: Vec<Member>,
}

pub struct Enum {
    pub origin: Name,
    pub docs: Docs,
    pub name: String,
    pub integer: Integer,
    pub enumerators: Vec<Constant>,
}

pub struct Constant {
    pub origin: Name,
    pub docs: Docs,
    pub name: String,
    pub value: i128,
}

/// A `const` for a macro or variable.
pub struct Literal {
    pub origin: Name,
    pub docs: Docs,
    pub name: String,
    pub ty: Ty,
    pub value: Number,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Number {
    Integer(i128),
    /// The bits of a finite `f64`.
    Float(u64),
}

pub enum Member {
    Function(Function),
    /// A method that only returns a field of a plain struct, written in Rust so that it is inlined.
    Getter {
        function: Function,
        field: String,
    },
    /// Keeps the slot of a virtual function. A covariant result must be stated.
    Placeholder {
        name: String,
        role: Virtual,
        result: Option<String>,
    },
    Constant(Constant, Integer),
    Literal(Literal),
    Helper(Helper),
    /// A method that cannot be called, in the way of a base's that C++ hides.
    HidingStub(String),
    Unbound(Unbound),
}

impl Member {
    /// The function, if Rust can call it.
    pub fn function(&self) -> Option<&Function> {
        match self {
            Self::Function(function) | Self::Getter { function, .. } => Some(function),
            _ => None,
        }
    }
}

/// Methods of the standard library's types that are written in Rust.
pub enum Helper {
    StringViewFromBytes,
    AsBytes,
    AsSlice(Ty),
    ToVec(Ty),
    FromSlice {
        element: Ty,
        is_safe: bool,
    },
    GetCloned(Ty),
    /// A copy of what an optional holds.
    ToOption(Element),
    /// A copy of a map's value for a key of this type.
    GetClonedByKey(Ty, Element),
    ToTuple([Element; 2]),
    FormatVaList,
}

#[derive(Clone)]
pub enum Docs {
    None,
    /// The header's comment.
    Comment(String),
    /// The header's comment, and the C++ that the item stands for.
    Declaration {
        comment: String,
        cpp: String,
    },
    /// Markdown of our own.
    Text(&'static str),
    /// As `Text`, for a function that changes its object.
    Changing(&'static str),
    /// Kept out of the documentation, as a second name for another function.
    Hidden,
    /// It is that function with its default arguments.
    WithDefaults {
        function: String,
        is_member: bool,
    },
}
