//! Tables, and the places in them that vptrs and VTTs point to.

use std::ops::Range;

use serde::Serialize;

use super::{Abi, Address, ClassId, FileAddress, Language, Name, Slot, VtableId};

/// A Rust vtable, an Itanium vtable group or an MSVC vftable.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Vtable {
    /// Rust or C++.
    pub language: Language,
    /// The layout rules.
    pub abi: Abi,
    /// Where the table starts, as its symbol would give it.
    pub address: FileAddress,
    /// Where the table starts in the [`Image`](crate::Image). It differs from `address` only in
    /// object files and archives, whose sections the image lays out itself.
    #[serde(skip)]
    pub location: Address,
    /// The archive member that holds the table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member: Option<Name>,
    /// The concrete type. For a construction vtable, the complete class under construction.
    #[serde(rename = "type")]
    pub type_name: Option<Name>,
    /// Rust: the trait. MSVC: the base that this vftable is for, if the class has several. For a
    /// construction vtable, the base whose constructor uses it.
    pub interface: Option<Name>,
    /// The type's size. C++ tables do not hold it.
    pub size: Option<u64>,
    /// The type's alignment. C++ tables do not hold it.
    pub align: Option<u64>,
    /// If the compiler merged the identical Rust tables of several types or traits: each of them.
    /// `type_name` and `interface` then hold only what they agree on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub merged: Vec<Identity>,
    /// Whether this is an Itanium construction vtable.
    pub construction: bool,
    /// The C++ class that `type_name` names.
    #[serde(skip)]
    pub class: Option<ClassId>,
    /// The table's mangled symbol.
    pub symbol: Option<Name>,
    /// Whether other binaries can link to the table.
    pub exported: bool,
    /// The table's length.
    pub bytes: u64,
    /// Whether the file leaves open where the table ends, so that its last slots may be too few or
    /// too many. Only a table whose symbol gives no size can be in doubt.
    pub end_in_doubt: bool,
    /// The secondary tables of an Itanium group that link-time optimization moved elsewhere, in
    /// order. Offsets and `bytes` count as if they still followed the first table.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub detached: Vec<Detached>,
    /// The relocations that fill it in.
    pub relocations: Relocations,
    /// Where vptrs point: one for Rust and MSVC, one per table of an Itanium group.
    pub address_points: Vec<AddressPoint>,
    /// Every entry, in order, those that hold no function included.
    pub slots: Vec<Slot>,
}

impl Vtable {
    /// A table of which nothing is known but its place.
    #[doc(hidden)]
    pub fn new(abi: Abi, location: Address) -> Self {
        Self {
            language: abi.language(),
            abi,
            address: FileAddress(location.0),
            location,
            member: None,
            type_name: None,
            interface: None,
            size: None,
            align: None,
            merged: Vec::new(),
            construction: false,
            class: None,
            symbol: None,
            exported: false,
            bytes: 0,
            end_in_doubt: false,
            detached: Vec::new(),
            relocations: Relocations::default(),
            address_points: Vec::new(),
            slots: Vec::new(),
        }
    }

    /// Each type and interface that the table is for: one pair, unless tables were merged.
    pub fn identities(&self) -> impl Iterator<Item = (Option<&Name>, Option<&Name>)> {
        let own = (self.type_name.as_ref(), self.interface.as_ref());
        let merged = self.merged.iter().map(|it| (Some(&it.type_name), it.interface.as_ref()));
        merged.chain(self.merged.is_empty().then_some(own))
    }

    /// Where the table's bytes are in the image: each stretch, after its offset in the table.
    pub fn extents(&self) -> impl Iterator<Item = (u64, Range<Address>)> {
        let first = Detached { offset: 0, location: self.location };
        let ends = self.detached.iter().map(|part| part.offset).chain([self.bytes]);
        let parts = [first].into_iter().chain(self.detached.iter().copied()).zip(ends);
        parts.map(|(part, end)| (part.offset, part.location..part.location + (end - part.offset)))
    }

    /// Where the entry at `offset` is in the image.
    pub fn location_of(&self, offset: u64) -> Address {
        match self.detached.iter().rfind(|part| part.offset <= offset) {
            Some(part) => part.location + (offset - part.offset),
            None => self.location + offset,
        }
    }

    /// The slots from one of this table's address points up to the next table's header.
    pub fn slots_at(&self, point: &AddressPoint) -> &[Slot] {
        &self.slots[point.slots.clone()]
    }
}

/// A part of a table that does not follow the part before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Detached {
    /// Its offset in the table.
    pub offset: u64,
    /// Where it starts in the image.
    #[serde(rename = "address")]
    pub location: Address,
}

/// A type and a trait that a Rust table is for.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Identity {
    /// The concrete type.
    #[serde(rename = "type")]
    pub type_name: Name,
    /// The trait; `None` for a `dyn` of auto traits alone.
    pub interface: Option<Name>,
}

/// How many relocations something needs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Relocations {
    /// Their number.
    pub count: u64,
    /// The bytes that their records take in the file. RELR bitmaps and chained fixups count as 0.
    pub bytes: u64,
}

impl std::ops::AddAssign for Relocations {
    fn add_assign(&mut self, other: Self) {
        self.count += other.count;
        self.bytes += other.bytes;
    }
}

/// A place in a table that a vptr points to.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct AddressPoint {
    /// Bytes from the start of the table.
    pub offset: u64,
    /// Where that vptr is in the object.
    pub object_offset: Option<i64>,
    /// The most derived base that the vptr belongs to; the class itself for its primary table.
    pub base: Option<Name>,
    /// The class that `base` names.
    #[serde(skip)]
    pub class: Option<ClassId>,
    /// The indices in [`Vtable::slots`] of the slots that follow the address point.
    #[serde(skip)]
    pub slots: Range<usize>,
}

impl AddressPoint {
    /// An address point of which nothing is known but its place and its slots.
    #[doc(hidden)]
    pub fn new(offset: u64, slots: Range<usize>) -> Self {
        Self { offset, object_offset: None, base: None, class: None, slots }
    }
}

/// An Itanium virtual table table.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Vtt {
    /// Where it is in the image.
    pub address: Address,
    /// The class that it is for.
    #[serde(rename = "type")]
    pub type_name: Option<Name>,
    /// Its length.
    pub bytes: u64,
    /// The relocations that fill it in.
    pub relocations: Relocations,
    /// What each entry points to; `None` if that is no table of this image.
    pub entries: Vec<Option<VttEntry>>,
}

/// An address point that a VTT points to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct VttEntry {
    /// The table.
    pub vtable: VtableId,
    /// Bytes from the start of that table.
    pub offset: u64,
}
