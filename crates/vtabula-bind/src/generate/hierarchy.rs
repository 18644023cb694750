//! Picks the classes that are declared with their bases, fields and virtual functions.

use std::collections::{HashMap, HashSet};

use vtabula_abi::{Abi, ClassId, Layout, Target};

use super::classify::{Classifier, Standard, is_polymorphic, standard};
use super::lookup::Named;
use super::names::is_reserved;
use super::parts::pointee;
use super::storage::{self, Storage};
use crate::annotation::Pointer;
use crate::clang::{Access, Cursor, Kind, Shape, Type};
use crate::read::Model;

/// The classes whose structure Rust must know: those named, their bases, covariant results, and
/// polymorphic classes that Rust may come to own.
pub struct Hierarchy<'u> {
    pub model: Model<'u>,
    pub classifier: Classifier<'u>,
    /// Bases come before the classes derived from them.
    pub classes: Vec<Declared<'u>>,
    /// Classes that should be among `classes`, and why they are not.
    pub failures: HashMap<Type<'u>, String>,
    positions: HashMap<Type<'u>, usize>,
}

/// A class of the [`Hierarchy`].
pub struct Declared<'u> {
    pub ty: Type<'u>,
    pub id: ClassId,
    pub layout: Layout,
    pub storage: Storage<'u>,
}

impl<'u> Hierarchy<'u> {
    pub fn select(named: &Named<'u>, root: Cursor<'u>, target: Target) -> Self {
        let is_msvc = target.abi() == Abi::Msvc;
        let classifier = Classifier::new(is_msvc, HashSet::new());
        // A plain struct does not show its bases, which matters unless they are internal.
        let is_internal = |base: &Cursor<'u>| {
            base.ty().bare().declaration().is_some_and(|it| is_reserved(&it.name()))
        };
        let is_structured = |&ty: &Type<'u>| {
            ty.declaration().is_some_and(|one| one.kind() == Kind::Class)
                && standard(ty).is_none()
                // `downcast` gives only classes.
                && (named.exceptions.contains(&ty)
                    || !(classifier.is_plain(ty) && ty.bases().iter().all(is_internal)))
        };
        let mut wanted: Vec<_> =
            named.types.iter().map(|&(ty, _)| ty).filter(is_structured).collect();
        wanted.extend(named.functions.iter().flat_map(|&(function, _)| needed_by(function, named)));
        let mut model = Model::new(target, root);
        let chosen: Vec<_> = close(wanted, named).into_iter().map(|ty| model.add(ty)).collect();

        let layouts = model.lay_out();
        let mut storages = storage::plan(&model, &layouts, &chosen);
        let (mut classes, mut failures) = (Vec::new(), HashMap::new());
        for id in chosen {
            let ty = model.sources[id.0].ty;
            match (&layouts[id], storages.remove(&id)) {
                (Ok(layout), Some(storage)) => {
                    classes.push(Declared { ty, id, layout: layout.clone(), storage })
                }
                (Ok(_), None) => drop(failures.insert(ty, "its fields overlap".to_owned())),
                (Err(reason), _) => drop(failures.insert(ty, reason.clone())),
            }
        }
        let kept = remove_dependents(&mut classes, &mut failures);
        let positions = classes.iter().map(|class| class.ty).zip(0..).collect();
        Self { model, classifier: Classifier::new(is_msvc, kept), classes, failures, positions }
    }

    /// Where `ty` is in `classes`.
    pub fn position(&self, ty: Type<'u>) -> Option<usize> {
        self.positions.get(&ty.bare()).copied()
    }

    pub fn get(&self, ty: Type<'u>) -> Option<&Declared<'u>> {
        self.position(ty).map(|position| &self.classes[position])
    }

    /// Whether `ty` is mirrored by a `#[repr(C)]` struct.
    pub fn is_plain(&self, ty: Type<'u>) -> bool {
        self.classifier.is_plain(ty)
    }
}

/// Removes each class whose slots depend on one that is not among `classes`, and gives the rest.
fn remove_dependents<'u>(
    classes: &mut Vec<Declared<'u>>,
    failures: &mut HashMap<Type<'u>, String>,
) -> HashSet<Type<'u>> {
    loop {
        let present: HashSet<_> = classes.iter().map(|class| class.ty).collect();
        classes.retain(|class| {
            let bases = class.ty.bases().into_iter().map(|base| base.ty().bare());
            let mut needed =
                bases.chain(class.ty.methods().into_iter().flat_map(covariant_results));
            let Some(missing) = needed.find(|ty| !present.contains(ty)) else { return true };
            let reason = format!("it needs `{}` as a base or covariant result", missing.spelling());
            failures.insert(class.ty, reason);
            false
        });
        if classes.len() == present.len() {
            return present;
        }
    }
}

/// `wanted` and all that they need, bases first.
fn close<'u>(mut wanted: Vec<Type<'u>>, named: &Named<'u>) -> Vec<Type<'u>> {
    let (mut order, mut done) = (Vec::new(), HashSet::new());
    let mut next = 0;
    while let Some(&class) = wanted.get(next) {
        next += 1;
        let is_foreign = named.type_facts(class).existing.is_some();
        let mut stack = if is_foreign || class.size().is_none() { vec![] } else { vec![class] };
        while let Some(&class) = stack.last() {
            let mut bases = class.bases().into_iter().map(|base| base.ty().bare());
            if let Some(base) = bases.find(|base| !done.contains(base)) {
                stack.push(base);
                continue;
            }
            stack.pop();
            if done.insert(class) {
                order.push(class);
                let methods = class.methods().into_iter();
                let visible =
                    methods.filter(|one| one.is_virtual() || one.access() != Access::Private);
                wanted.extend(visible.flat_map(|method| needed_by(method, named)));
            }
        }
    }
    order
}

/// The class that a pointer or reference leads to.
pub fn class_behind(ty: Type<'_>) -> Option<Type<'_>> {
    pointee(ty).filter(|to| to.shape() == Shape::Record)
}

/// Where an override's result differs from that of what it overrides, the classes of both.
fn covariant_results(method: Cursor<'_>) -> Vec<Type<'_>> {
    let result = |method| class_behind(Cursor::ty(method).result());
    let pairs =
        method.overridden().into_iter().map(|overridden| [result(method), result(overridden)]);
    pairs.filter(|[own, other]| own != other).flatten().flatten().collect()
}

/// The classes whose structure a function's signature depends on.
fn needed_by<'u>(function: Cursor<'u>, named: &Named<'u>) -> Vec<Type<'u>> {
    let mut needed = covariant_results(function);
    let result = function.ty().result();
    let facts = named.function_facts(function);
    let positions = (0..).map(|index: usize| index.to_string());
    let values = positions.zip(function.ty().parameters()).chain([("return".to_owned(), result)]);
    for (position, mut ty) in values.filter(|_| !facts.skip) {
        while let Shape::Pointer(to) | Shape::Reference(to) | Shape::RvalueReference(to) =
            ty.shape()
        {
            ty = to;
        }
        let owned = match standard(ty) {
            Some(Standard::UniquePtr(owned)) => owned,
            _ if facts.facts_about(&position).contains(&Pointer::Owned) => ty.bare(),
            _ => continue,
        };
        needed.extend(
            Some(owned).filter(|&owned| owned.shape() == Shape::Record && is_polymorphic(owned)),
        );
    }
    needed
}
