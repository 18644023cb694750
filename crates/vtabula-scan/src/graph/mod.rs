//! The one graph of C++ classes: RTTI and debug information joined, and what follows from both.

mod declared;
mod lengths;
mod origins;
mod vptrs;
mod walk;

use rustc_hash::FxHashMap;

pub(crate) use self::origins::mark_origins;
pub(crate) use self::vptrs::owner;
pub(crate) use self::walk::{MOST_BASES, ancestors, bases_first, subobjects};
use crate::debug::declarations::Declarations;
use crate::model::{AddressPoint, Class, ClassId, Description, Name, Vtable, VtableId};

/// Completes the classes that the finders saw, and ties them and `vtables` to each other. The
/// result has each class after its bases.
pub(crate) fn build(
    mut classes: Vec<Class>,
    vtables: &mut [Vtable],
    declarations: &Declarations,
    problems: &mut Vec<String>,
) -> (Vec<Class>, Description) {
    for (index, table) in vtables.iter().enumerate() {
        let Some(id) = table.class else { continue };
        classes[id].in_use = true;
        if !table.construction {
            classes[id].vtables.push(VtableId(index));
            classes[id].exported |= table.exported;
        }
    }
    let description = declared::join(&mut classes, declarations);
    let mut order = bases_first(&mut classes, problems);
    pass_on_to_bases(&mut classes, &order);
    vptrs::find_polymorphic(&mut classes, &order);
    let kept = worth_keeping(&classes, &order);
    order.retain(|&id| kept[id]);

    let mut classes = renumber(classes, &order, vtables);
    vptrs::assign(&mut classes, vtables);
    (classes, description)
}

/// Of classes that share a name, this has the last.
pub(crate) type ByName = FxHashMap<Name, ClassId>;

pub(crate) fn by_name(classes: &[Class]) -> ByName {
    classes.iter().zip(0..).map(|(class, id)| (class.name.clone(), ClassId(id))).collect()
}

/// See [`Model::primary_table`](crate::Model::primary_table).
pub(crate) fn primary_table<'t>(
    class: &Class,
    vtables: &'t [Vtable],
) -> Option<(&'t Vtable, &'t AddressPoint)> {
    class.vtables.iter().map(|&table| &vtables[table]).find_map(|table| {
        Some((table, table.address_points.iter().find(|point| point.object_offset == Some(0))?))
    })
}

/// The base whose slots come first behind a vptr of `class`.
pub(crate) fn base_at_vptr(class: &Class, point: &AddressPoint) -> Option<ClassId> {
    if point.object_offset == Some(0) { class.primary_base } else { point.class }
}

/// A base is in use if a subclass is. One of which the file has no table is as foreign as its
/// subclass, and without RTTI as visible.
fn pass_on_to_bases(classes: &mut [Class], order: &[ClassId]) {
    for &id in order.iter().rev() {
        let Class { in_use, imported, exported, .. } = classes[id];
        for index in 0..classes[id].known_bases().len() {
            let base = classes[id].known_bases()[index].class;
            let base = &mut classes[base];
            base.in_use |= in_use;
            if base.vtables.is_empty() {
                base.imported |= imported;
                base.exported |= exported && base.rtti.is_none() && !base.imported;
            }
        }
    }
}

/// Debug information describes every class that a header names. Most have no bearing on the image.
fn worth_keeping(classes: &[Class], order: &[ClassId]) -> Vec<bool> {
    let mut is_related = vec![false; classes.len()];
    for &id in order {
        let class = &classes[id];
        let is_subclass = class.known_bases().iter().any(|base| is_related[base.class]);
        is_related[id] = class.in_use && class.has_vptr != Some(false)
            || class.definition.is_some() && is_subclass;
    }
    let mut kept = is_related;
    for &id in order.iter().rev() {
        kept[id] |= classes[id].in_use || classes[id].handed_out;
        if kept[id] {
            classes[id].known_bases().iter().for_each(|base| kept[base.class] = true);
        }
    }
    kept
}

/// Keeps the classes in `order`, which include their bases and those of `vtables`.
fn renumber(mut classes: Vec<Class>, order: &[ClassId], vtables: &mut [Vtable]) -> Vec<Class> {
    let mut new_ids = vec![None; classes.len()];
    for (index, &id) in order.iter().enumerate() {
        new_ids[id] = Some(ClassId(index));
    }
    let renumbered = |id: Option<ClassId>| new_ids[id?];
    for table in vtables {
        table.class = renumbered(table.class);
        table.address_points.iter_mut().for_each(|point| point.class = renumbered(point.class));
    }
    let mut kept: Vec<Class> = order.iter().map(|&id| std::mem::take(&mut classes[id])).collect();
    for base in kept.iter_mut().flat_map(|class| class.bases.iter_mut().flatten()) {
        base.class = new_ids[base.class].expect("the bases of a class are kept with it");
    }
    kept
}
