//! The types that the module is written with.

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
