//! What the headers say about classes and functions. Nothing here refers to libclang.

mod function;
mod layouts;
mod record;
mod ty;

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::ops::Index;
use std::rc::Rc;

use vtabula_abi::{Access, Target};

pub use self::function::{Function, FunctionKind, Parameter};
pub use self::layouts::{LayoutFault, LayoutSource, Layouts};
pub use self::record::{
    AllocationOperator, Allocator, AllocatorExtra, Base, Body, Copier, Field, Member, MemberKind,
    Record, SpecialMember, SpecialMembers,
};
pub use self::ty::{Prototype, Shape, Type};
use crate::Place;
pub use crate::clang::Evaluated;

/// The requested classes and functions, and every type that they lead to.
pub struct Facts {
    pub target: Target,
    pub records: Vec<Record>,
    pub enums: Vec<Enum>,
    pub functions: Vec<Function>,
    pub layouts: Layouts,
    /// The classes that were probed, and over which C++'s range-for works.
    pub ranges: HashMap<RecordId, Range>,
}

/// What a range-for finds in a class.
#[derive(Debug)]
pub struct Range {
    /// The type of `*begin`.
    pub item: Rc<Type>,
    /// It works on a `const` object, and `item` is what it finds there.
    pub is_const: bool,
}

/// Defines the index of one of the lists in [`Facts`].
macro_rules! index {
    ($id:ident, $list:ident: $item:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub usize);

        impl Index<$id> for Facts {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0]
            }
        }
    };
}

index!(RecordId, records: Record);
index!(EnumId, enums: Enum);
index!(FunctionId, functions: Function);

/// A type that has a declaration of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeId {
    Record(RecordId),
    Enum(EnumId),
}

impl TypeId {
    pub fn record(self) -> Option<RecordId> {
        match self {
            Self::Record(record) => Some(record),
            Self::Enum(_) => None,
        }
    }
}

impl From<RecordId> for TypeId {
    fn from(id: RecordId) -> Self {
        Self::Record(id)
    }
}

impl From<EnumId> for TypeId {
    fn from(id: EnumId) -> Self {
        Self::Enum(id)
    }
}

impl Index<TypeId> for Facts {
    type Output = Declaration;

    fn index(&self, id: TypeId) -> &Declaration {
        match id {
            TypeId::Record(record) => &self[record].declaration,
            TypeId::Enum(enumeration) => &self[enumeration].declaration,
        }
    }
}

impl Facts {
    pub fn new(target: Target) -> Self {
        Self {
            target,
            records: Vec::new(),
            enums: Vec::new(),
            functions: Vec::new(),
            layouts: Layouts::default(),
            ranges: HashMap::new(),
        }
    }

    /// The class, then each of its direct and indirect bases once, nearest first.
    pub fn ancestors(&self, class: RecordId) -> Vec<RecordId> {
        breadth_first(class, |class| self[class].bases.iter().map(|base| base.record))
    }

    pub fn is_polymorphic(&self, class: RecordId) -> bool {
        self.ancestors(class).into_iter().any(|one| self[one].has_virtual_function)
    }
}

/// `start`, and then once each thing that `step` leads to, nearest first.
pub fn breadth_first<T: Copy + Eq + Hash, I: IntoIterator<Item = T>>(
    start: T,
    step: impl Fn(T) -> I,
) -> Vec<T> {
    let (mut all, mut seen) = (vec![start], HashSet::from([start]));
    let mut next = 0;
    while let Some(&one) = all.get(next) {
        all.extend(step(one).into_iter().filter(|&found| seen.insert(found)));
        next += 1;
    }
    all
}

/// How a declaration is called, and where it stands.
#[derive(Clone, Debug, Default)]
pub struct Name {
    /// Without scopes or template arguments. Empty for a field that has no name.
    pub own: String,
    /// The classes and namespaces around it, outermost first.
    pub scopes: Vec<String>,
    pub place: Option<Place>,
    /// The comment in front of it, with its markers.
    pub comment: String,
    pub access: Access,
}

impl Name {
    /// `ns::Class::name`, without template arguments.
    pub fn qualified(&self) -> String {
        self.scopes.iter().chain([&self.own]).map(String::as_str).collect::<Vec<_>>().join("::")
    }

    /// Whether C++ reserves the name for the compiler and its library.
    pub fn is_reserved(&self) -> bool {
        let rest = self.own.strip_prefix('_');
        rest.is_some_and(|rest| rest.starts_with(|c: char| c == '_' || c.is_uppercase()))
    }

    /// Whether it is a part of the standard library that is not for its users.
    pub fn is_internal(&self) -> bool {
        self.is_reserved()
            && (self.is_in_std() || self.scopes.first().is_some_and(|one| one.starts_with("__")))
    }

    pub fn is_in_std(&self) -> bool {
        self.scopes.first().is_some_and(|outermost| outermost == "std")
    }
}

/// What a class and an enum both have.
#[derive(Debug, Default)]
pub struct Declaration {
    pub name: Name,
    pub ty: Rc<Type>,
    pub is_anonymous: bool,
    /// A function, variable or enumerator of the same scope has its name.
    pub is_hidden: bool,
    /// The class that it is a member of.
    pub outer: Option<RecordId>,
}

#[derive(Debug, Default)]
pub struct Enum {
    pub declaration: Declaration,
    /// The type that holds it.
    pub integer: Rc<Type>,
    pub enumerators: Vec<Enumerator>,
}

#[derive(Debug)]
pub struct Enumerator {
    pub name: Name,
    /// For an unsigned type of 128 bits, its bits.
    pub value: i128,
}
