//! Covariant overrides in a vftable that several bases share, which clang supports only in part.

use std::collections::HashMap;

use vtabula_abi::{Class, Layout, Slot};

/// Whether clang will refuse the last class for MSVC: one base has given a function a second slot
/// in a shared table, and another base a third.
pub(super) fn clang_refuses(classes: &[Class], layouts: &[Layout]) -> bool {
    let bases = &classes[classes.len() - 1].bases;
    let mut versions: HashMap<_, Vec<&[Slot]>> = HashMap::new();
    for base in bases {
        let is_repeated =
            |other: &vtabula_abi::Base| layouts[other.class].virtual_base(base.class).is_some();
        if base.is_virtual && bases.iter().any(is_repeated) {
            continue;
        }
        let layout = &layouts[base.class];
        for table in &layout.vtables {
            let root = layout.subobject(layout.subobject(table.subobject).root);
            if root.is_virtual || base.is_virtual {
                versions
                    .entry((root.class, table.offset - root.offset))
                    .or_default()
                    .push(&table.slots);
            }
        }
    }
    let key =
        |slot: &Slot| slot.introduced_by.declaration(classes).map(|m| (&m.name, &m.signature));
    let clash = |short: &[Slot], long: &[Slot]| {
        let mut added = long.iter().skip(short.len());
        added.any(|added| short.iter().filter(|slot| key(slot) == key(added)).count() > 1)
    };
    versions.values().any(|all| all.iter().any(|short| all.iter().any(|long| clash(short, long))))
}
