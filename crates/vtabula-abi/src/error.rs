//! Why a class has no layout.

use std::fmt;

use crate::{Class, ClassId};

/// A class that C++ would reject, or that is past a [limit](crate::limits).
///
/// Its message names the classes and members involved.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The class at fault.
    pub class: ClassId,
    /// The part of that class at fault.
    pub place: Place,
    /// The kind of fault.
    pub kind: ErrorKind,
    message: String,
}

impl Error {
    pub(crate) fn new(class: ClassId, place: Place, kind: ErrorKind, message: String) -> Self {
        Self { class, place, kind, message }
    }

    pub(crate) fn unknown_class(classes: &[Class], id: ClassId, place: Place, to: ClassId) -> Self {
        let (name, count) = (&classes[id].name, classes.len());
        let message = format!("`{name}` refers to class number {}, but there are {count}", to.0);
        Self::new(id, place, ErrorKind::Invalid, message)
    }
}

/// A part of a class's definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The class as a whole.
    Class,
    /// An index into [`Class::bases`](crate::Class::bases).
    Base(usize),
    /// An index into [`Class::fields`](crate::Class::fields).
    Field(usize),
    /// An index into [`Class::methods`](crate::Class::methods).
    Method(usize),
}

/// A kind of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A class derives from itself or holds itself.
    Cycle,
    /// A virtual function has no unique final overrider.
    AmbiguousOverrider,
    /// A function overrides a `final` one, or a class derives from a `final` one.
    Final,
    /// An override's result is not covariant with that of the function it overrides.
    NotCovariant,
    /// Any other declaration that C++ rejects.
    Invalid,
    /// C++ allows the class, but the target's ABI has no known layout for it.
    Unsupported,
    /// The class is past one of the [limits](crate::limits).
    TooLarge,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
