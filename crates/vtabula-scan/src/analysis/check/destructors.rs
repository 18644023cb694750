//! Polymorphic bases whose destructor is not virtual.

use rustc_hash::{FxHashMap, FxHashSet};

use super::finding::{CheckReport, Finding, Rule};
use super::{declare_virtual, definitions};
use crate::Image;
use crate::analysis::hierarchy::Hierarchy;
use crate::analysis::words::{count, listed};
use crate::image::Format;
use crate::model::{Class, ClassId, Slot, SlotKind};

pub(super) fn check(image: &Image<'_>, hierarchy: &Hierarchy<'_>, report: &mut CheckReport) {
    // Only public inheritance lets outsiders hold a pointer to the base.
    let mut subclasses: FxHashMap<ClassId, Vec<&str>> = FxHashMap::default();
    for class in &hierarchy.model.classes {
        for base in class.bases.iter().flatten().filter(|base| base.is_public) {
            subclasses.entry(base.class).or_default().push(&class.name);
        }
    }
    from_debug_info(hierarchy, &subclasses, report);
    from_tables(image, hierarchy, &subclasses, report);
}

/// The classes that this file defines and that something derives from publicly. A COM interface is
/// left out: its objects are freed by `Release`.
fn bases<'h, 'm>(
    hierarchy: &'h Hierarchy<'m>,
    subclasses: &'h FxHashMap<ClassId, Vec<&str>>,
) -> impl Iterator<Item = (ClassId, &'m Class, &'h [&'h str])> {
    let unknown = hierarchy.named("IUnknown");
    let is_com = move |id| {
        unknown.is_some_and(|root| {
            root == id || hierarchy.descendants(root).binary_search(&id).is_ok()
        })
    };
    let own = hierarchy.own_classes().filter(move |&(id, _)| !is_com(id));
    own.filter_map(|(id, class)| Some((id, class, subclasses.get(&id)?.as_slice())))
}

fn from_debug_info(
    hierarchy: &Hierarchy<'_>,
    subclasses: &FxHashMap<ClassId, Vec<&str>>,
    report: &mut CheckReport,
) {
    for (id, class, subclasses) in bases(hierarchy, subclasses) {
        let Some(definition) = &class.definition else { continue };
        let subobjects = definitions(hierarchy.model, id);
        let mut known = subobjects.iter().flatten();
        if known.any(|part| part.forbids_delete || part.has_virtual_destructor())
            || definition.destructor.is_some_and(|destructor| !destructor.is_public)
        {
            continue;
        }
        // An implicit destructor is virtual if that of any base is, be the base defined here or
        // not.
        let is_settled = definition.destructor.is_some() || subobjects.iter().all(Option::is_some);
        let in_tables =
            || hierarchy.has_table(id) && lacks_destructor_slot(hierarchy, id) == Some(true);
        if is_settled && declare_virtual(&subobjects) || in_tables() {
            let place = definition
                .source
                .as_ref()
                .map(|source| format!(" at {source}"))
                .unwrap_or_default();
            let destructor = match definition.destructor {
                Some(_) => "declares a public destructor that is not virtual",
                None => "declares no destructor, so it gets a public one that is not virtual",
            };
            let evidence = format!("debug information: the class{place} {destructor}");
            report.findings.push(hazard(hierarchy, id, subclasses, evidence));
        }
    }
}

fn from_tables(
    image: &Image<'_>,
    hierarchy: &Hierarchy<'_>,
    subclasses: &FxHashMap<ClassId, Vec<&str>>,
    report: &mut CheckReport,
) {
    let msvc_destructors = msvc_destructors(image);
    let mut unreadable = Vec::new();
    // MSVC's symbols spell out access: A is private, I protected and Q public; E, M and U are the
    // same for a virtual function.
    let symbol = |class: &Class, access| {
        format!("??1{}{access}", class.mangled.get(".?AV".len()..).unwrap_or_default())
    };
    let has_symbol = |class: &Class, accesses: &[char]| {
        accesses.iter().any(|&access| msvc_destructors.contains(&*symbol(class, access)))
    };
    for (id, class, subclasses) in bases(hierarchy, subclasses) {
        if class.definition.is_some() || !hierarchy.may_be_polymorphic(id) {
            continue;
        }
        let mut lineage = hierarchy.model.ancestors(id).into_iter().chain([id]);
        if lineage.any(|id| has_symbol(hierarchy.model.class(id), &['E', 'M', 'U'])) {
            continue;
        }
        match lacks_destructor_slot(hierarchy, id) {
            Some(false) => continue,
            Some(true) if hierarchy.is_polymorphic(id) => {}
            _ => {
                unreadable.push(&*class.name);
                continue;
            }
        }
        if has_symbol(class, &['Q']) {
            let evidence = format!(
                "the symbol `{}...` is that of a public destructor that is not virtual",
                symbol(class, 'Q')
            );
            report.findings.push(hazard(hierarchy, id, subclasses, evidence));
        } else if !has_symbol(class, &['A', 'I']) {
            report.findings.push(Finding {
                message: format!(
                    "`{}` has subclasses and no virtual destructor; without debug information for \
                     it, the file cannot tell whether the destructor is public, which would be a \
                     hazard",
                    class.name
                ),
                evidence: vec![
                    "no slot of its table holds a destructor".into(),
                    subclass_evidence(subclasses),
                ],
                fix: "Check a build with debug information, or see that the destructor is \
                      protected."
                    .into(),
                ..Finding::of_class(
                    Rule::NonVirtualDestructor,
                    hierarchy.model,
                    id,
                    subclasses.len(),
                )
            });
        }
    }
    if !unreadable.is_empty() {
        report.limits.push(format!(
            "Whether the destructor is virtual cannot be told for {} without debug information, \
             whose table is absent or has unnamed slots: {}.",
            count(unreadable.len(), "base class"),
            listed(unreadable)
        ));
    }
}

fn hazard(
    hierarchy: &Hierarchy<'_>,
    class: ClassId,
    subclasses: &[&str],
    evidence: String,
) -> Finding {
    let name = hierarchy.name(class);
    Finding {
        message: format!(
            "`{name}` has virtual methods, subclasses and a public destructor that is not \
             virtual: deleting a subclass through a pointer to it is undefined behaviour"
        ),
        evidence: vec![evidence, subclass_evidence(subclasses)],
        fix: "Make the destructor virtual, or protected if nothing deletes through this base."
            .into(),
        ..Finding::of_class(
            Rule::MissingVirtualDestructor,
            hierarchy.model,
            class,
            subclasses.len(),
        )
    }
}

fn subclass_evidence(subclasses: &[&str]) -> String {
    format!("derived from it: {}", listed(subclasses.iter().copied()))
}

/// Whether the class has no slot for a destructor; `None` if the names do not tell.
fn lacks_destructor_slot(hierarchy: &Hierarchy<'_>, class: ClassId) -> Option<bool> {
    let is_method = |slot: &Slot| {
        slot.kind == SlotKind::Method && slot.name.is_some() || slot.kind == SlotKind::Deleted
    };
    let functions = |class| {
        hierarchy
            .model
            .vtables_of(class)
            .flat_map(|table| &table.slots)
            .filter(|slot| slot.kind.is_function())
    };
    let primary = |class| hierarchy.primary_table(class).map(|(_, slots)| slots);
    let shows_destructor = |class| {
        // GCC leaves both destructor slots of an abstract class empty.
        let is_empty_pair = |pair: &[Slot]| pair.iter().all(|slot| slot.kind == SlotKind::Vacant);
        functions(class).any(|slot| slot.kind.is_destructor())
            || primary(class).is_some_and(|slots| slots.windows(2).any(is_empty_pair))
    };
    if shows_destructor(class) || hierarchy.model.ancestors(class).into_iter().any(shows_destructor)
    {
        return Some(false);
    }
    if hierarchy.has_table(class) && functions(class).all(is_method) {
        return Some(true);
    }
    // Pure slots may be for a destructor too, and subclasses show what they are for. Without the
    // class's own table, at least the first slot of theirs and at most all of them are the class's.
    let (least, most) = primary(class).map_or((1, usize::MAX), |slots| (slots.len(), slots.len()));
    let mut views = hierarchy.views(class).iter();
    if views.clone().any(|view| view.slots.iter().take(least).any(|slot| slot.kind.is_destructor()))
    {
        return Some(false);
    }
    // Their views show the first table alone. In MSVC's ABI, the destructor can be in any.
    let all = hierarchy.model.subobjects(class)?;
    let has_other_vptr = all.iter().any(|it| {
        (it.within.is_some() || it.offset != 0)
            && hierarchy.model.class(it.class).has_vptr != Some(false)
    });
    let may_be_elsewhere = has_other_vptr && hierarchy.model.format == Format::Pe;
    (!may_be_elsewhere && views.any(|view| view.slots.iter().take(most).all(is_method)))
        .then_some(true)
}

/// The symbols of MSVC's destructors, up to the letter that gives their access.
fn msvc_destructors<'a>(image: &Image<'a>) -> FxHashSet<&'a str> {
    let symbols =
        image.symbols().iter().map(|symbol| symbol.name).filter(|name| name.starts_with("??1"));
    symbols.filter_map(|name| name.get(..name.rfind("@@")? + "@@Q".len())).collect()
}
