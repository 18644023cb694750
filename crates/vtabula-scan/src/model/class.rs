//! The graph of C++ classes.

use std::sync::Arc;

use serde::Serialize;

use super::{Address, ClassId, Name, Relocations, VtableId};
use crate::debug::declarations::Definition;

/// A C++ class. Classes in anonymous namespaces can share a name.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Class {
    /// The qualified name.
    pub name: Name,
    /// The name as RTTI spells it: `N3zoo3DogE`, or `.?AUDog@zoo@@`. Empty if only DWARF has it.
    pub mangled: Name,
    /// The direct bases in declaration order; `None` if neither RTTI nor debug information tells.
    pub bases: Option<Vec<Base>>,
    /// The direct base that shares the class's vptr. Where `has_vptr` is not known of that base,
    /// it may be an empty one instead.
    pub primary_base: Option<ClassId>,
    /// Whether its objects have a vptr. RTTI describes an empty base and an interface alike.
    pub has_vptr: Option<bool>,
    /// Whether one of its own tables has a pure slot.
    #[serde(rename = "abstract")]
    pub is_abstract: bool,
    /// Whether it or a subclass has a table in this image. Other classes are there because debug
    /// information describes them.
    pub in_use: bool,
    /// Its RTTI, if that is in this image.
    pub rtti: Option<Rtti>,
    /// Whether another binary defines the class, and this one only refers to it.
    pub imported: bool,
    /// Whether other binaries can link to its table or RTTI.
    pub exported: bool,
    /// Its own tables, construction vtables aside.
    pub vtables: Vec<VtableId>,
    /// What debug information says of it.
    #[serde(skip)]
    pub(crate) definition: Option<Arc<Definition>>,
    /// Whether debug information shows that callers get at it from the exported functions.
    #[serde(skip)]
    pub(crate) handed_out: bool,
    #[serde(skip)]
    pub(crate) ancestry: Ancestry,
}

impl Class {
    /// The direct bases, as far as they are known.
    pub fn known_bases(&self) -> &[Base] {
        self.bases.as_deref().unwrap_or_default()
    }
}

/// What holds of a class and its ancestors together, which spares a walk over them.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Ancestry {
    /// Whether the bases of all of them are known.
    pub is_complete: bool,
    pub has_virtual_bases: bool,
    /// The length of the longest chain of bases.
    pub depth: usize,
}

/// A direct base class.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Base {
    /// The base.
    pub class: ClassId,
    /// Where it is in the derived class; `None` for a virtual base, whose place varies.
    pub offset: Option<i64>,
    /// Whether the inheritance is virtual.
    #[serde(rename = "virtual")]
    pub is_virtual: bool,
    /// Whether the inheritance is public.
    #[serde(rename = "public")]
    pub is_public: bool,
}

/// The run-time type information of one class.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Rtti {
    /// Where the `type_info` object is in the image.
    pub address: Address,
    /// Its length with the name; for MSVC also the locators and descriptors.
    pub bytes: u64,
    /// The relocations in those bytes.
    pub relocations: Relocations,
}

/// A class or one of its bases, direct or not, as a part of an object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subobject {
    /// Its class.
    pub class: ClassId,
    /// The virtual base that it is or is part of.
    pub within: Option<ClassId>,
    /// Bytes from the start of that virtual base, or else of the object.
    pub offset: i64,
    /// Whether outsiders can convert to it.
    pub is_public: bool,
}

impl Subobject {
    /// Whether it is a virtual base itself.
    pub fn is_virtual(&self) -> bool {
        self.within == Some(self.class)
    }
}

/// What debug information tells of an image's classes as a whole.
#[derive(Debug, Clone, Default)]
pub(crate) struct Description {
    /// Whether it defines or mentions any class.
    pub has_classes: bool,
    /// The maker of the compiler. Each has its own way to spell template arguments.
    pub compiler: Option<String>,
    /// Classes that exported functions mention, and of which the file has nothing but the name.
    pub opaque: Vec<Name>,
}
