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
            Self::Template => f.write_str("it is a template"),
            Self::Variadic => f.write_str("it takes a variable number of arguments"),
            Self::UnusualConvention => f.write_str("it has an unusual calling convention"),
            Self::NoRustType(ty) => write!(f, "Rust has no type for `{ty}`"),
            Self::ByValue(class, why) => write!(f, "`{class}` {why}"),
            Self::CannotBeOwned(ty) => {
                write!(f, "`{ty}` cannot be owned: it is no class that Rust can `delete`")
            }
            Self::UnknownPassing(class) => {
                write!(f, "the declarations of `{class}` do not show how it is passed")
            }
            Self::UnlistedPassing(class) => LayoutFault::UnlistedInstance(class.clone()).fmt(f),
            Self::NeedsShim => f.write_str(
                "it passes by value a class that Rust can neither mirror nor pass by address",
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
            Self::OnlyDeclared => "is passed by value, and is only declared",
            Self::Existing => "is an existing type that Rust cannot build in place",
            Self::Indestructible => "is passed by value, and cannot be destroyed",
            Self::Abstract => "is abstract",
        })
    }
}
