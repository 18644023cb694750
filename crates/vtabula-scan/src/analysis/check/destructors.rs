//! Polymorphic bases whose destructor is not virtual.

use rustc_hash::{FxHashMap, FxHashSet};

use super::declared::{Declared, is_polymorphic};
use super::finding::{CheckReport, Finding, Rule};
use crate::Image;
use crate::analysis::hierarchy::Hierarchy;
use crate::analysis::names::{counted, listed};
use crate::model::{ClassId, Slot, SlotKind};

pub(super) fn check(
    image: &Image<'_>,
    hierarchy: &Hierarchy<'_>,
    declared: &Declared,
    report: &mut CheckReport,
) {
    // Only public inheritance lets outsiders hold a pointer to the base.
    let mut subclasses: FxHashMap<ClassId, Vec<&str>> = FxHashMap::default();
    for class in &hierarchy.model.classes {
        for base in class.bases.iter().flatten().filter(|base| base.is_public) {
            subclasses.entry(base.class).or_default().push(&class.name);
        }
    }
    from_debug_info(hierarchy, declared, &subclasses, report);
    from_tables(image, hierarchy, declared, &subclasses, report);
}

fn from_debug_info(
    hierarchy: &Hierarchy<'_>,
    declared: &Declared,
    by_rtti: &FxHashMap<ClassId, Vec<&str>>,
    report: &mut CheckReport,
) {
    let mut by_debug_info: FxHashMap<_, Vec<&str>> = FxHashMap::default();
    for (_, definition) in declared.definitions() {
        for base in definition.bases.iter().filter(|base| base.public) {
            by_debug_info.entry(&base.key).or_default().push(&definition.name);
        }
    }
    for (key, definition) in declared.own_classes() {
        let class = declared.class(key);
        let Some(subclasses) = by_debug_info.get(key).or_else(|| by_rtti.get(&class?)) else {
            continue;
        };
        let subobjects = declared.subobjects(definition);
        let mut known = subobjects.iter().flatten();
        if known.any(|part| part.forbids_delete || part.has_virtual_destructor())
            || definition.destructor.is_some_and(|destructor| !destructor.is_public)
        {
            continue;
        }
        // An implicit destructor is virtual if that of any base is, be the base defined here or not.
        let is_settled = definition.destructor.is_some() || subobjects.iter().all(Option::is_some);
        let in_tables = || {
            let class = class.filter(|&class| hierarchy.has_table(class));
            class.is_some_and(|class| lacks_destructor_slot(hierarchy, class) == Some(true))
        };
        if is_settled && is_polymorphic(&subobjects) || in_tables() {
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
            report.findings.push(hazard(&definition.name, subclasses, evidence));
        }
    }
}

fn from_tables(
    image: &Image<'_>,
    hierarchy: &Hierarchy<'_>,
    declared: &Declared,
    subclasses: &FxHashMap<ClassId, Vec<&str>>,
    report: &mut CheckReport,
) {
    let msvc_destructors = msvc_destructors(image);
    let mut unreadable = Vec::new();
    for (id, class) in hierarchy.own_classes().filter(|(id, _)| !declared.defines(*id)) {
        let Some(subclasses) = subclasses.get(&id).filter(|_| hierarchy.may_be_polymorphic(id))
        else {
            continue;
        };
        match lacks_destructor_slot(hierarchy, id) {
            Some(false) => continue,
            Some(true) if hierarchy.is_polymorphic(id) => {}
            _ => {
                unreadable.push(&*class.name);
                continue;
            }
        }
        let symbol = |access| {
            format!("??1{}{access}", class.mangled.get(".?AV".len()..).unwrap_or_default())
        };
        // MSVC's symbols spell out access: A is private, I protected and Q public.
        if msvc_destructors.contains(&*symbol('Q')) {
            let evidence = format!(
                "the symbol `{}...` is that of a public destructor that is not virtual",
                symbol('Q')
            );
            report.findings.push(hazard(&class.name, subclasses, evidence));
        } else if !['A', 'I'].into_iter().any(|access| msvc_destructors.contains(&*symbol(access)))
        {
            report.findings.push(Finding {
                message: format!(
                    "`{}` has subclasses and no virtual destructor; without debug information for it, the file cannot tell whether the destructor is public, which would be a hazard",
                    class.name
                ),
                evidence: vec!["no slot of its table holds a destructor".into(), subclass_evidence(subclasses)],
                fix: "Check a build with debug information, or see that the destructor is protected.".into(),
                ..Finding::new(Rule::NonVirtualDestructor, Some(&class.name), subclasses.len())
            });
        }
    }
    if !unreadable.is_empty() {
        report.limits.push(format!(
            "Whether the destructor is virtual cannot be told for {} without debug information, whose table is absent or has unnamed slots: {}.",
            counted(unreadable.len(), "base class"),
            listed(unreadable)
        ));
    }
}

fn hazard(name: &str, subclasses: &[&str], evidence: String) -> Finding {
    Finding {
        message: format!(
            "`{name}` has virtual methods, subclasses and a public destructor that is not virtual: deleting a subclass through a pointer to it is undefined behaviour"
        ),
        evidence: vec![evidence, subclass_evidence(subclasses)],
        fix: "Make the destructor virtual, or protected if nothing deletes through this base."
            .into(),
        ..Finding::new(Rule::MissingVirtualDestructor, Some(name), subclasses.len())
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
    if shows_destructor(class) || hierarchy.ancestors(class).into_iter().any(shows_destructor) {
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
    views.any(|view| view.slots.iter().take(most).all(is_method)).then_some(true)
}

/// The symbols of MSVC's destructors, up to the letter that gives their access.
fn msvc_destructors<'a>(image: &Image<'a>) -> FxHashSet<&'a str> {
    let symbols =
        image.symbols().iter().map(|symbol| symbol.name).filter(|name| name.starts_with("??1"));
    symbols.filter_map(|name| name.get(..name.rfind("@@")? + "@@Q".len())).collect()
}
