//! The one description of a binary's vtables, whatever its language, ABI and file format.
//!
//! What the file does not tell is `None`. Names are text from the file: they may hold anything,
//! control characters included.

mod address;
mod class;
mod ids;

use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

pub use self::address::{Address, FileAddress};
pub(crate) use self::class::{Ancestry, Description};
pub use self::class::{Base, Class, Rtti, Subobject};
pub(crate) use self::ids::MethodId;
pub use self::ids::{ClassId, VtableId, VttId};
use crate::graph;
use crate::image::{Architecture, Format, ImageKind};

/// A name, shared by everything that bears it.
pub type Name = Arc<str>;

/// Everything found in one image.
///
/// ```no_run
/// use vtabula_scan::{Binary, Options, scan};
///
/// let binary = Binary::open("libzoo.so")?;
/// let model = scan(&binary.images()?[0], Options::default());
/// for class in &model.classes {
///     for base in class.known_bases() {
///         println!("{} derives from {}", class.name, model.class(base.class).name);
///     }
/// }
/// # Ok::<(), vtabula_scan::Error>(())
/// ```
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Model {
    /// The file format.
    pub format: Format,
    /// The processor.
    pub architecture: Architecture,
    /// Executable, library, object file or archive.
    pub kind: ImageKind,
    /// Bytes per pointer.
    pub pointer_size: u8,
    /// Whether only imported and exported symbols were available.
    pub stripped: bool,
    /// The debug information found, in the file or beside it.
    pub debug_info: Option<DebugFormat>,
    /// The files of debug information that it names, and that are not there.
    pub missing_debug_files: Vec<String>,
    /// What a PE file's relative virtual addresses count from; 0 in the other formats.
    pub image_base: u64,
    /// The tables, in order of [`Vtable::location`].
    pub vtables: Vec<Vtable>,
    /// The C++ classes, each after its bases: those that have a table, and those that debug
    /// information shows to derive from one or to be handed out, all with their bases.
    pub classes: Vec<Class>,
    /// Itanium's tables of vtable pointers, which constructors of classes with virtual bases use.
    pub vtts: Vec<Vtt>,
    /// What could not be read, one sentence each.
    pub problems: Vec<String>,
    #[serde(skip)]
    pub(crate) description: Description,
}

impl Model {
    /// The class with this id.
    pub fn class(&self, id: ClassId) -> &Class {
        &self.classes[id]
    }

    /// Every class with its id.
    pub fn classes(&self) -> impl DoubleEndedIterator<Item = (ClassId, &Class)> {
        self.classes.iter().enumerate().map(|(index, class)| (ClassId(index), class))
    }

    /// A class's own tables: one group for Itanium, one vftable per vptr for MSVC.
    pub fn vtables_of(&self, id: ClassId) -> impl Iterator<Item = &Vtable> {
        self.class(id).vtables.iter().map(|&table| &self.vtables[table])
    }

    /// The tables that hold an address as the file's symbols give it. In a PE file, it may also be
    /// relative to the image's base. Only in object files and folded code are there several.
    pub fn vtables_at(&self, address: FileAddress) -> Vec<VtableId> {
        let base = if address.0 < self.image_base { self.image_base } else { 0 };
        let holds = |table: &Vtable| {
            let location = table
                .location
                .wrapping_add(address.offset_by(base).0.wrapping_sub(table.address.0));
            table.extents().any(|(_, extent)| extent.contains(&location))
        };
        (0..self.vtables.len()).map(VtableId).filter(|&id| holds(&self.vtables[id])).collect()
    }

    /// The table that the vptr at the start of the class's objects points into, and the place there.
    pub fn primary_table(&self, id: ClassId) -> Option<(&Vtable, &AddressPoint)> {
        graph::primary_table(self.class(id), &self.vtables)
    }

    /// The class's ancestors, each once, the nearest first. Past 1,024, the rest are left out.
    pub fn ancestors(&self, id: ClassId) -> Vec<ClassId> {
        graph::ancestors(&self.classes, id)
    }

    /// The class itself and then every base in it, depth first and from left to right, as far as
    /// the bases are known. `None` if they are more than 4,096.
    pub fn subobjects(&self, id: ClassId) -> Option<Vec<Subobject>> {
        graph::subobjects(&self.classes, id)
    }
}

/// A kind of debug information.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DebugFormat {
    /// DWARF.
    Dwarf,
    /// Microsoft's program database.
    Pdb,
}

impl DebugFormat {
    /// Its usual name: `DWARF`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dwarf => "DWARF",
            Self::Pdb => "PDB",
        }
    }
}

/// The language that a table comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub enum Language {
    /// Rust.
    #[serde(rename = "rust")]
    Rust,
    /// C++.
    #[serde(rename = "c++")]
    Cpp,
}

impl Language {
    /// Its usual name: `C++`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rust => "Rust",
            Self::Cpp => "C++",
        }
    }
}

/// The rules by which a table is laid out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Abi {
    /// rustc's: drop, size, align, methods.
    Rust,
    /// The Itanium C++ ABI.
    Itanium,
    /// Clang's variant of it, whose entries are 32-bit offsets.
    ItaniumRelative,
    /// Microsoft's.
    Msvc,
}

impl Abi {
    /// The language that has this ABI.
    pub fn language(self) -> Language {
        if self == Self::Rust { Language::Rust } else { Language::Cpp }
    }
}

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
