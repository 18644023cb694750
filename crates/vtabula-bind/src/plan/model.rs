//! The Rust module, as values. An `origin` is the declaration in the header that a thing stands for.

use vtabula_abi::rules::calls::Convention;
use vtabula_abi::{Extent, Target};

use super::spelling::CppType;
use crate::Place;
use crate::read::facts::{Copier, LayoutFault, Name};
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
    /// A free function, or word of something that is left out.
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
                    let fields = structure
                        .iter()
                        .flat_map(|it| &it.data)
                        .filter_map(|data| data.field.as_ref());
                    origins.extend([origin].into_iter().chain(fields.map(|field| &field.origin)));
                }
                Item::Struct(Struct { origin, fields, .. }) => {
                    let fields = fields.iter().filter(|(field, _)| field.is_public);
                    origins
                        .extend([origin].into_iter().chain(fields.map(|(field, _)| &field.origin)));
                }
                Item::Enum(Enum { origin, enumerators, .. }) => {
                    origins.extend(
                        [origin].into_iter().chain(enumerators.iter().map(|one| &one.origin)),
                    );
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
    Obstacle(String),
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
    pub doubt: Option<Doubt>,
}

/// The annotation that a function lacks to be safe, with the name to give it.
#[derive(Clone)]
pub enum Doubt {
    Steady(String),
    OwnPromise(String),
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
            doubt: None,
        }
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

/// A type in Rust.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Unit,
    Bool,
    CChar,
    CVoid,
    Integer(Integer),
    F32,
    F64,
    SelfType,
    VaList,
    /// A class, struct or enum of the module.
    Declared(String),
    /// The path of a type from outside the module.
    Existing(String),
    /// An existing struct by value.
    Plain(String),
    /// As `Plain`, for one that MSVC returns as C would.
    Aggregate(String),
    /// As `Plain`, for one that it does not.
    NonAggregate(String),
    /// An existing enum by value, and the integer that holds it.
    ExistingEnum(String, Integer),
    Own(String),
    UniquePtr(String),
    Array(Box<Ty>, u64),
    Pointer {
        to: Box<Ty>,
        is_const: bool,
    },
    NonNull(Box<Ty>),
    Reference(Box<Ty>),
    MutableReference(Box<Ty>),
    StaticReference(Box<Ty>),
    Option(Box<Ty>),
    Function {
        parameters: Vec<Ty>,
        result: Box<Ty>,
    },
    /// A closure with this signature, which may return `Err` if it `throws`.
    Closure {
        parameters: Vec<Ty>,
        result: Box<Ty>,
        throws: bool,
    },
    Iterator(Box<Ty>),
    Pair(Box<[Ty; 2]>),
}

impl Ty {
    pub fn pointer(self, is_const: bool) -> Self {
        Self::Pointer { to: Box::new(self), is_const }
    }

    /// Whether it is an existing type by value, which the macro unwraps.
    pub fn is_wrapped(&self) -> bool {
        matches!(
            self,
            Self::Plain(_) | Self::Aggregate(_) | Self::NonAggregate(_) | Self::ExistingEnum(..)
        )
    }

    /// The type that a caller sees.
    pub fn unwrapped(&self) -> Self {
        match self {
            Self::Plain(path)
            | Self::Aggregate(path)
            | Self::NonAggregate(path)
            | Self::ExistingEnum(path, _) => Self::Existing(path.clone()),
            other => other.clone(),
        }
    }

    /// Whether `test` holds for this type, or for one that it is written with.
    pub fn any(&self, test: fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Array(inner, _)
                | Self::Pointer { to: inner, .. }
                | Self::NonNull(inner)
                | Self::Reference(inner)
                | Self::MutableReference(inner)
                | Self::StaticReference(inner)
                | Self::Iterator(inner)
                | Self::Option(inner) => inner.any(test),
                Self::Pair(both) => both.iter().any(|one| one.any(test)),
                Self::Function { parameters, result }
                | Self::Closure { parameters, result, .. } => {
                    result.any(test) || parameters.iter().any(|one| one.any(test))
                }
                _ => false,
            }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Integer {
    pub is_signed: bool,
    /// `None` for the width of a pointer, as in `usize`.
    pub bits: Option<u64>,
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

/// Something that is left out.
pub struct Unbound {
    /// Its qualified name, with a function's parameters.
    pub name: String,
    pub place: Option<Place>,
    pub reason: Skip,
    /// It was asked for by name.
    pub is_named: bool,
}

/// Why something is left out. A `String` is a C++ type, unless stated otherwise.
#[derive(Clone, Debug)]
pub enum Skip {
    /// The user said so.
    Annotated,
    Existing,
    Deleted,
    Typedef,
    /// A part of the standard library that is not for its users.
    Internal,
    /// The members of a type of the standard library that has helpers.
    HasHelpers,
    Allocator,
    /// A special member of a plain struct.
    PlainValue,
    NestedType,
    /// A using-declaration, of one of these three kinds.
    InheritsConstructors,
    InBase,
    InPrivateBase,
    /// Static data or a friend of a template instance.
    OfInstance,
    /// A friend that takes no object of the class.
    UnrelatedFriend,
    ProtectedInPlainStruct,
    ProtectedInFinalClass,
    ProtectedCopier,
    /// A copy or move constructor with other qualifiers than the usual ones.
    OtherCopier,
    /// A copier of a class that is only ever built as a base.
    NoCompleteObject,
    HoldsUncopyable,
    Template,
    /// A template of which an instance was named.
    HasInstance,
    Variadic,
    NoRustType(String),
    /// A class cannot be passed by value.
    ByValue(String, ByValue),
    CannotBeOwned(String),
    /// A parameter of this type is annotated `exclusive`.
    CannotBeExclusive(String),
    /// A result of this type is annotated `returns_static`.
    CannotBeStatic(String),
    /// A range-for over a plain struct may write to it.
    ChangingBegin,
    /// A range gives this class by value, or in a `unique_ptr`.
    Unownable(String),
    /// Clang passes this class in another way than its declarations suggest.
    UnknownPassing(String),
    /// To pass this class, libclang would have to list the bases of a template instance.
    UnlistedPassing(String),
    /// A virtual function passes a class in a way that only a bridge could, and there can be none.
    NeedsShim,
    /// The error with which clang rejected the C++ for it.
    Rejected(String),
    /// The class's objects cannot be destroyed, so they are not built.
    Indestructible(Box<Skip>),
    NeedsDerivedClass,
    Layout(LayoutFault),
    FieldsOverlap,
    /// This base or covariant result is left out.
    NeedsClass(String),
}

impl Skip {
    /// Whether nothing is lost: C++ cannot use it either, Rust has it in another form, or the user
    /// did not ask for it.
    pub fn is_harmless(&self) -> bool {
        use Skip::*;
        matches!(
            self,
            Annotated
                | Existing
                | Deleted
                | Typedef
                | Internal
                | HasHelpers
                | HasInstance
                | Allocator
                | PlainValue
                | NestedType
                | InheritsConstructors
                | InBase
                | UnrelatedFriend
        )
    }
}

/// Why a class cannot be passed by value.
#[derive(Clone, Copy, Debug)]
pub enum ByValue {
    OnlyDeclared,
    Existing,
    Indestructible,
    Abstract,
}
