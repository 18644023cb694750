//! Puts into words what is left out, and why.

use std::fmt;

use crate::Skipped;
use crate::plan::model::{ByValue, Skip, Unbound};
use crate::read::facts::LayoutFault;

pub fn skipped(unbound: &Unbound) -> Skipped {
    let Unbound { name, place, reason, is_named } = unbound;
    Skipped {
        name: name.clone(),
        place: place.clone(),
        reason: reason.to_string(),
        is_named: *is_named,
    }
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Annotated => f.write_str("it is annotated `skip`"),
            Self::Deleted => f.write_str("it is deleted"),
            Self::Existing => f.write_str("it is annotated `existing`"),
            Self::Typedef => {
                f.write_str("it is a typedef, and Rust uses the type that it stands for")
            }
            Self::Internal => f.write_str("it is internal to the standard library"),
            Self::HasHelpers => f.write_str("the class has helpers in place of its members"),
            Self::Allocator => {
                f.write_str("Rust calls it only as `new` and `delete` of one object would")
            }
            Self::PlainValue => {
                f.write_str("Rust copies, assigns and drops a plain struct by itself")
            }
            Self::NestedType => f.write_str("a nested type gets its members only if it is named with `class`"),
            Self::InheritsConstructors => {
                f.write_str("the constructors that it inherits are bound one by one")
            }
            Self::InBase => f.write_str("it names a member of a base, which Rust uses there"),
            Self::InPrivateBase => f.write_str("it names a member of a private base"),
            Self::OfInstance => {
                f.write_str("libclang does not show a template instance's static data and friends")
            }
            Self::UnrelatedFriend => f.write_str(
                "it is a friend that takes no object of the class: name it with `function`",
            ),
            Self::ProtectedInPlainStruct => {
                f.write_str("it is a protected field of a plain struct")
            }
            Self::ProtectedInFinalClass => f.write_str("it is protected, and its class is `final`"),
            Self::ProtectedCopier => {
                f.write_str("it is protected, and a Rust subclass is never copied, moved or assigned")
            }
            Self::OtherCopier => {
                f.write_str("Rust copies only from `const T&`, and moves only from `T&&`")
            }
            Self::NoCompleteObject => f.write_str(
                "the class can only be a base, and a Rust subclass is never copied, moved or assigned",
            ),
            Self::HoldsUncopyable => f.write_str("the class holds something that cannot be copied"),
            Self::Template => f.write_str("it is a template: name an instance with `function`"),
            Self::Variadic => f.write_str("it takes a variable number of arguments"),
            Self::NoRustType(ty) => write!(f, "Rust has no type for `{ty}`"),
            Self::ByValue(class, why) => write!(f, "`{class}` {why}"),
            Self::CannotBeOwned(ty) => {
                write!(f, "`{ty}` cannot be owned: it is no class that Rust can `delete`; drop `owned`")
            }
            Self::CannotBeExclusive(ty) => write!(
                f,
                "`{ty}` cannot be a `&mut`: it must lead to a number, enum, pointer or plain struct \
                 that Rust has and that is not `const`, or to an array of these with a length, and be \
                 neither `nullable` nor `owned`; drop `exclusive`"
            ),
            Self::CannotBeStatic(ty) => write!(
                f,
                "`{ty}` cannot be a `&'static`: it must lead to a class or to a `const` struct, or be \
                 a `const` reference to anything but an array of classes, and not be `owned`; \
                 drop `returns_static`"
            ),
            Self::ChangingBegin => f.write_str("it is a plain struct whose `begin` is not `const`"),
            Self::HasInstance => f.write_str("it is a template, and its named instances are bound"),
            Self::Unownable(class) => {
                write!(f, "Rust would own each `{class}` that it gives, and cannot: name it with `class`")
            }
            Self::UnknownPassing(class) => {
                write!(f, "the declarations of `{class}` do not show how it is passed")
            }
            Self::UnlistedPassing(class) => LayoutFault::UnlistedInstance(class.clone()).fmt(f),
            Self::NeedsShim => f.write_str(
                "it passes a class by value, and has a `va_list` or a calling convention that Rust lacks",
            ),
            Self::Rejected(error) => f.write_str(error),
            Self::Indestructible(why) => write!(f, "its objects cannot be destroyed: {why}"),
            Self::NeedsDerivedClass => f.write_str("only a derived class could do so"),
            Self::Layout(fault) => fault.fmt(f),
            Self::FieldsOverlap => f.write_str("its fields overlap"),
            Self::NeedsClass(class) => {
                write!(f, "it needs `{class}` as a base or covariant result")
            }
        }
    }
}

impl fmt::Display for ByValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OnlyDeclared => "is passed by value, and is only declared: add its `header`",
            Self::Existing => {
                "is an existing type that Rust cannot build in place: drop `existing`"
            }
            Self::Indestructible => "is passed by value, and cannot be destroyed",
            Self::Abstract => "is abstract",
        })
    }
}
