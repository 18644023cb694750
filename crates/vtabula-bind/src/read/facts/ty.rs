//! A C++ type.

use std::hash::Hash;
use std::rc::Rc;

use vtabula_abi::Extent;
use vtabula_abi::rules::calls::Convention;

use super::{EnumId, RecordId, TypeId};

/// A type as one place writes it. Two are equal if they differ only in typedefs and in their
/// outermost `const` and `volatile`.
#[derive(Debug, Default)]
pub struct Type {
    /// The same for equal types.
    pub identity: usize,
    pub shape: Shape,
    pub is_const: bool,
    /// `None` for an incomplete type. A reference has the extent of what it refers to.
    pub extent: Option<Extent>,
    /// The typedefs through which it is written, outermost first.
    pub typedefs: Vec<String>,
    /// As it is written.
    pub written: String,
    /// With typedefs resolved.
    pub canonical: String,
    /// Also without the outermost `const` and `volatile`.
    pub bare: String,
}

impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity
    }
}

impl Eq for Type {}

impl Hash for Type {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.identity.hash(state);
    }
}

/// What a type is, with typedefs resolved.
#[derive(Debug, Default)]
pub enum Shape {
    #[default]
    Void,
    Bool,
    /// Plain `char`, whose sign depends on the target.
    Char {
        signed: bool,
    },
    Integer {
        signed: bool,
    },
    Float,
    Double,
    Pointer(Rc<Type>),
    Reference(Rc<Type>),
    RvalueReference(Rc<Type>),
    Record(RecordId),
    Enum(EnumId),
    Function(Prototype),
    /// The length is `None` in `T[]`.
    Array(Rc<Type>, Option<u64>),
    /// `long double`, vectors, pointers to members and the like.
    Other,
}

/// The type of a function.
#[derive(Clone, Debug, Default)]
pub struct Prototype {
    /// With typedefs resolved, and arrays and functions decayed to pointers.
    pub parameters: Vec<Rc<Type>>,
    pub result: Rc<Type>,
    pub is_variadic: bool,
    pub convention: Convention,
}

impl Type {
    pub fn record(&self) -> Option<RecordId> {
        match self.shape {
            Shape::Record(record) => Some(record),
            _ => None,
        }
    }

    /// The class or enum that it is.
    pub fn declared(&self) -> Option<TypeId> {
        match self.shape {
            Shape::Record(record) => Some(record.into()),
            Shape::Enum(enumeration) => Some(enumeration.into()),
            _ => None,
        }
    }

    /// What a pointer or reference leads to.
    pub fn pointee(&self) -> Option<&Self> {
        match &self.shape {
            Shape::Pointer(to) | Shape::Reference(to) | Shape::RvalueReference(to) => Some(to),
            _ => None,
        }
    }

    /// The class that a pointer or reference leads to.
    pub fn record_behind(&self) -> Option<RecordId> {
        self.pointee()?.record()
    }

    /// Whether it is `const` or a reference, so that a field of it cannot be assigned.
    pub fn is_unassignable(&self) -> bool {
        self.is_const || self.element().is_const || self.is_reference()
    }

    /// Whether it is an integer, a character or a floating-point number.
    pub fn is_number(&self) -> bool {
        matches!(
            self.shape,
            Shape::Char { .. } | Shape::Integer { .. } | Shape::Float | Shape::Double
        )
    }

    pub fn is_reference(&self) -> bool {
        matches!(self.shape, Shape::Reference(_) | Shape::RvalueReference(_))
    }

    /// An array's element, through any number of dimensions. Any other type is its own.
    pub fn element(&self) -> &Self {
        match &self.shape {
            Shape::Array(inner, _) => inner.element(),
            _ => self,
        }
    }
}
