//! The one description of a binary's vtables, whatever its language, ABI and file format.
//!
//! What the file does not tell is `None`. Names are text from the file: they may hold anything,
//! control characters included.

mod address;
mod class;
mod ids;
mod slot;
mod vtable;

use std::sync::Arc;

use serde::Serialize;

pub use self::address::{Address, FileAddress};
pub(crate) use self::class::{Ancestry, Description};
pub use self::class::{Base, Class, Rtti, Subobject};
pub(crate) use self::ids::MethodId;
pub use self::ids::{ClassId, VtableId, VttId};
pub use self::slot::{Adjustment, Origin, Shared, Slot, SlotKind, Source, Thunk};
pub use self::vtable::{AddressPoint, Detached, Identity, Relocations, Vtable, Vtt, VttEntry};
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

    /// The table that the vptr at the start of the class's objects points into, and the place
    /// there.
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
