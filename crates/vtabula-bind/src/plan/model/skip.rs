//! What is left out, and why.

use crate::Place;
use crate::read::facts::LayoutFault;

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
    pub fn loses_nothing(&self) -> bool {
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
