//! The result of a comparison.

use std::cmp::Reverse;

use serde::Serialize;

use crate::image::Architecture;
use crate::model::{Language, Name};

/// What became of a library's vtables.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// The worst verdict among the changes; at best `CannotTell` if there are limits.
    pub verdict: Verdict,
    /// The old file's tables.
    pub old: Totals,
    /// The new file's tables.
    pub new: Totals,
    /// How many C++ classes that callers can see were compared.
    pub classes: usize,
    /// How many were left out because they are exported under a private symbol version.
    pub private_classes: usize,
    /// The changes, worst first, then by type.
    pub changes: Vec<Change>,
    /// What the files do not show about any of their classes, one sentence each.
    pub limits: Vec<String>,
}

impl Diff {
    /// Drops every doubt, for files that are known to be equal byte for byte.
    pub fn assume_identical(&mut self) {
        self.changes.retain(|change| change.verdict != Verdict::CannotTell);
        self.limits.clear();
        self.conclude();
    }

    pub(super) fn limit(&mut self, sentence: String) {
        if !self.limits.contains(&sentence) {
            self.limits.push(sentence);
        }
    }

    pub(super) fn conclude(&mut self) {
        self.changes.sort_by_cached_key(|change| {
            (Reverse(change.verdict), Reverse(change.language), change.type_name.clone())
        });
        let worst = self.changes.first().map(|change| change.verdict);
        let limited = (!self.limits.is_empty()).then_some(Verdict::CannotTell);
        self.verdict = worst.max(limited).unwrap_or_default();
    }
}

/// What a change means for code that was built against the old file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// It calls what it called before.
    #[default]
    Compatible,
    /// The files do not hold the answer.
    CannotTell,
    /// It calls the wrong thing, or no longer loads.
    Break,
}

/// How many tables a file has.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Totals {
    /// The number of C++ tables.
    pub cpp_tables: u64,
    /// Their length together.
    pub cpp_bytes: u64,
    /// The number of Rust tables.
    pub rust_tables: u64,
    /// Their length together.
    pub rust_bytes: u64,
}

impl std::ops::AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        self.cpp_tables += other.cpp_tables;
        self.cpp_bytes += other.cpp_bytes;
        self.rust_tables += other.rust_tables;
        self.rust_bytes += other.rust_bytes;
    }
}

/// One difference in one type, or one doubt about it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// What it means for callers.
    pub verdict: Verdict,
    /// What sort of change it is.
    pub kind: Kind,
    /// Rust or C++.
    pub language: Language,
    /// The class, or the concrete Rust type.
    #[serde(rename = "type")]
    pub type_name: Name,
    /// Rust: the trait. C++: the base whose table changed, if that is not the class's first.
    pub interface: Option<Name>,
    /// What happened, in a sentence.
    pub message: String,
    /// The slots concerned.
    pub slots: Vec<SlotChange>,
    /// The derived classes that show the same change.
    pub inherited_by: Vec<Name>,
    /// The part of a universal file that changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub architecture: Option<Architecture>,
}

impl Change {
    pub(super) fn new(verdict: Verdict, kind: Kind, type_name: &Name, message: String) -> Self {
        Self {
            verdict,
            kind,
            language: Language::Cpp,
            type_name: type_name.clone(),
            interface: None,
            message,
            slots: Vec::new(),
            inherited_by: Vec::new(),
            architecture: None,
        }
    }
}

/// Where a virtual function was and is. Slots count from 0 at the address point.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SlotChange {
    /// The function, without its class.
    pub name: Option<Name>,
    /// Its slot in the old file.
    pub old: Option<usize>,
    /// Its slot in the new file.
    pub new: Option<usize>,
}

macro_rules! kinds {
    ($($variant:ident $name:literal $meaning:literal,)*) => {
        /// The sorts of change.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
        #[non_exhaustive]
        pub enum Kind {
            $(#[doc = $meaning] #[serde(rename = $name)] $variant,)*
        }

        impl Kind {
            /// The name that JSON gives it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

kinds! {
    SlotsReordered "slots-reordered" "Virtual functions changed places.",
    SlotInserted "slot-inserted" "A new slot pushes old ones down.",
    SlotAppended "slot-appended" "A new slot follows the old ones.",
    SlotRemoved "slot-removed" "A slot is gone.",
    SlotReplaced "slot-replaced" "A slot belongs to a function of another name.",
    VirtualDropped "virtual-dropped" "A function is still there, but has no slot.",
    SignatureChanged "signature-changed" "A virtual function has other parameters or qualifiers.",
    ReturnChanged "return-changed" "A virtual function has another return type.",
    MadePure "made-pure" "A function that had a body is pure or deleted.",
    OverrideChanged "override-changed" "Another class's version of the function fills a slot.",
    SymbolRemoved "symbol-removed" "A table, RTTI or virtual function is no longer exported.",
    UnnamedSlots "unnamed-slots" "Nothing in a file says which functions some slots are for.",
    BaseMoved "base-moved" "A base is at another place in the object.",
    BaseVirtuality "base-virtuality" "A base became virtual, or is so no longer.",
    BaseAdded "base-added" "A class has a new base.",
    BaseRemoved "base-removed" "A class lost a base.",
    TableAdded "table-added" "A class has one more vptr, or a Rust type one more table.",
    TableRemoved "table-removed" "A class has one vptr fewer, or a Rust type one table fewer.",
    TableChanged "table-changed" "A table has another format, place or, in Rust, content.",
    ClassAdded "class-added" "A polymorphic class is new.",
    ClassRemoved "class-removed" "A polymorphic class is gone.",
}
