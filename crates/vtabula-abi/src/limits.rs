//! Past these, a class is refused with [`ErrorKind::TooLarge`].
//!
//! The limits on hierarchies are checked by counting, before any class is laid out.

use crate::id_map::IdSet;
use crate::{Class, ClassId, Error, ErrorKind, Place};

/// The most subobjects in one class, itself included. Each stacked non-virtual diamond doubles their
/// number, so twelve fit and thirteen do not.
pub const MAX_SUBOBJECTS: usize = 16_384;

/// The longest chain of bases under one class.
pub const MAX_DEPTH: usize = 256;

/// The most table entries that one class may call for.
///
/// Each subobject counts one, plus one for each of its methods and virtual bases. Each base that has
/// virtual bases is then counted again in full, for its construction vtables.
pub const MAX_ENTRIES: usize = 1 << 17;

/// The most subobjects of members that are looked at to keep one class's empty subobjects apart.
pub const MAX_EMPTY_MEMBERS: usize = 1 << 20;

/// The largest class, in bytes. On a 32-bit target it is `u32::MAX`.
pub const MAX_SIZE: u64 = 1 << 40;

/// The largest alignment, in bytes.
pub const MAX_ALIGN: u64 = 1 << 28;

/// Sums over some subobjects.
#[derive(Clone, Copy, Default)]
struct Counts {
    subobjects: usize,
    entries: usize,
    construction_entries: usize,
}

impl Counts {
    fn plus(self, other: Self) -> Self {
        Self {
            subobjects: self.subobjects.saturating_add(other.subobjects),
            entries: self.entries.saturating_add(other.entries),
            construction_entries: (self.construction_entries)
                .saturating_add(other.construction_entries),
        }
    }
}

/// How large a class's hierarchy is.
#[derive(Clone, Default)]
pub(crate) struct HierarchySize {
    depth: usize,
    /// In order of construction.
    pub virtual_bases: Vec<ClassId>,
    /// Of the class and its non-virtual bases.
    non_virtual: Counts,
}

impl HierarchySize {
    /// Counts a class whose bases are in `known`.
    pub fn count(classes: &[Class], known: &[HierarchySize], id: ClassId) -> Result<Self, Error> {
        let class = &classes[id];
        let mut hierarchy = Self::default();
        let mut seen = IdSet::default();
        for base in &class.bases {
            let inherited = &known[base.class];
            hierarchy.depth = hierarchy.depth.max(inherited.depth + 1);
            let direct = base.is_virtual.then_some(base.class);
            let all = inherited.virtual_bases.iter().copied().chain(direct);
            hierarchy.virtual_bases.extend(all.filter(|&class| seen.insert(class)));
            if !base.is_virtual {
                hierarchy.non_virtual = hierarchy.non_virtual.plus(inherited.non_virtual);
            }
        }
        hierarchy.non_virtual.subobjects += 1;
        hierarchy.non_virtual.entries += 1 + class.methods.len() + hierarchy.virtual_bases.len();
        let shared = hierarchy.virtual_bases.iter().map(|&base| known[base].non_virtual);
        let all = shared.fold(hierarchy.non_virtual, Counts::plus);
        if !hierarchy.virtual_bases.is_empty() {
            hierarchy.non_virtual.construction_entries += all.entries;
        }

        let entries = all.entries.saturating_add(all.construction_entries);
        for (count, limit, what) in [
            (hierarchy.depth, MAX_DEPTH, "levels of bases"),
            (all.subobjects, MAX_SUBOBJECTS, "subobjects"),
            (entries, MAX_ENTRIES, "table entries"),
        ] {
            if count > limit {
                let message = format!("`{}` has {count} {what}; the limit is {limit}", class.name);
                return Err(Error::new(id, Place::Class, ErrorKind::TooLarge, message));
            }
        }
        Ok(hierarchy)
    }
}
