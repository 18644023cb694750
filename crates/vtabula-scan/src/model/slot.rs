//! The entries of a table.

use std::sync::Arc;

use serde::Serialize;

use super::{Address, Name};

/// One entry of a table.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Slot {
    /// Bytes from the start of the table.
    pub offset: u64,
    /// What the entry is for.
    pub kind: SlotKind,
    /// What it points to, demangled. For a thunk, the function that the thunk leads to.
    pub name: Option<Name>,
    /// How a C++ function came to be in its class's table. Construction vtables have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// The base whose function an inherited slot holds, if the file tells which.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inherited_from: Option<Name>,
    /// The mangled symbol that it points to. For a thunk, the thunk's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol: Option<Name>,
    /// The address in the image that it points to; `None` for imports and numbers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Address>,
    /// The number in a size, align or offset slot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<i64>,
    /// The adjustments made on the way to the function.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thunk: Option<Box<Thunk>>,
    /// Set if several functions were folded into the one at `target`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared: Option<Arc<Shared>>,
    /// Where the function is defined. Filled in only with [`Options::sources`](crate::Options).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Arc<Source>>,
}

impl Slot {
    /// A slot of which nothing is known but its place and kind.
    #[doc(hidden)]
    pub fn new(offset: u64, kind: SlotKind) -> Self {
        Self {
            offset,
            kind,
            name: None,
            origin: None,
            inherited_from: None,
            symbol: None,
            target: None,
            value: None,
            thunk: None,
            shared: None,
            source: None,
        }
    }

    /// Whether both slots lead to one function.
    pub(crate) fn has_function_of(&self, other: &Self) -> bool {
        self.kind == other.kind
            && self.target == other.target
            && (self.target.is_some() || self.symbol == other.symbol)
    }
}

/// How a function came to be in a class's table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// The class added the slot.
    New,
    /// The class put its own function in a base's slot.
    Override,
    /// A base's function is still there.
    Inherited,
    /// The file has too little of the base's table to tell. In JSON this is `null`.
    #[serde(untagged)]
    Unknown,
}

/// What a slot is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SlotKind {
    /// A method, or a function that has no name to tell more by.
    Method,
    /// Itanium: the destructor that leaves the memory alone.
    CompleteDestructor,
    /// The destructor that also frees the memory; MSVC's only one.
    DeletingDestructor,
    /// A pure virtual function. Only the plain Itanium ABI tells a deleted one from it.
    Pure,
    /// A deleted virtual function.
    Deleted,
    /// A zero in place of a function: one that Rust cannot call through `dyn`, or one that a C++
    /// compiler knows is never called, such as the destructor of an abstract class under GCC.
    Vacant,
    /// Rust: the drop glue; it has neither target nor symbol if the type needs none.
    Drop,
    /// Rust: the type's size.
    Size,
    /// Rust: the type's alignment.
    Align,
    /// Rust: a pointer to the table of a supertrait.
    Supertrait,
    /// Itanium: how a virtual thunk adjusts `this`.
    VcallOffset,
    /// Itanium: where a virtual base is.
    VbaseOffset,
    /// Itanium: a vcall or vbase offset, where no RTTI tells which.
    Offset,
    /// Itanium: the distance from this vptr to the start of the object.
    OffsetToTop,
    /// Itanium: the pointer to the `type_info`; zero without RTTI.
    Rtti,
}

impl SlotKind {
    /// A short label for it: `offset to top`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Method => "method",
            Self::CompleteDestructor => "destructor",
            Self::DeletingDestructor => "deleting dtor",
            Self::Pure => "pure virtual",
            Self::Deleted => "deleted",
            Self::Vacant => "vacant",
            Self::Drop => "drop",
            Self::Size => "size",
            Self::Align => "align",
            Self::Supertrait => "supertrait",
            Self::VcallOffset => "vcall offset",
            Self::VbaseOffset => "vbase offset",
            Self::Offset => "offset",
            Self::OffsetToTop => "offset to top",
            Self::Rtti => "type info",
        }
    }

    /// Whether the slot is one for a function, be there one in it or not.
    pub fn is_function(self) -> bool {
        self.is_destructor()
            || matches!(self, Self::Method | Self::Pure | Self::Deleted | Self::Vacant)
    }

    /// Whether the slot is known to be for a destructor or for drop glue.
    pub fn is_destructor(self) -> bool {
        matches!(self, Self::CompleteDestructor | Self::DeletingDestructor | Self::Drop)
    }
}

/// What a thunk does besides calling its function.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Thunk {
    /// The change to `this`.
    pub this: Adjustment,
    /// The change to a covariant result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Adjustment>,
}

/// A change to a pointer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Adjustment {
    /// Bytes added.
    pub fixed: i64,
    /// Where a further amount is read at run time: bytes from the address point to a vcall or
    /// vbase offset for Itanium, from `this` to the vtordisp for MSVC.
    #[serde(rename = "virtual", skip_serializing_if = "Option::is_none")]
    pub virtual_offset: Option<i64>,
}

/// Functions with identical code that the compiler or linker gave one address.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Shared {
    /// How many there are at least. One whose symbol is lost counts too.
    pub count: usize,
    /// The first of them, demangled: at most [`Shared::MOST_NAMES`].
    pub names: Vec<Name>,
}

impl Shared {
    /// An empty function can have thousands of names, and as many slots that point to it.
    pub const MOST_NAMES: usize = 8;
}

/// A line of source code.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Source {
    /// The path that the compiler recorded.
    pub file: Name,
    /// The line, from 1.
    pub line: u64,
}
