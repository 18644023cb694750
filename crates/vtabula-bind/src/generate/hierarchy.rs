//! Picks the classes that are declared with their bases, fields and virtual functions.

use std::collections::{HashMap, HashSet};

use vtabula_abi::{Abi, ClassId, Layout, Target};

use super::classify::{Classifier, Standard, is_polymorphic, standard};
use super::lookup::Named;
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
        let classifier = Classifier::default();
        let is_msvc = target.abi() == Abi::Msvc;
        let is_structured = |&ty: &Type<'u>| {
            ty.declaration().is_some_and(|one| one.kind() == Kind::Class)
                && standard(ty).is_none()
                && !(classifier.is_mirrorable(ty, is_msvc)
                    && has_only_plain_fields(&classifier, ty, is_msvc))
        };
        let mut wanted: Vec<_> =
            named.types.iter().map(|&(ty, _)| ty).filter(is_structured).collect();
        wanted.extend(named.functions.iter().flat_map(|&(function, _)| needed_by(function, named)));
        let mut model = Model::new(target, root);
        let chosen: Vec<_> = close(wanted, named).into_iter().map(|ty| model.add(ty)).collect();

        let layouts = model.lay_out();
        let mut storages = storage::plan(&model, &layouts, &chosen);
        let (mut classes, mut positions, mut failures) =
            (Vec::new(), HashMap::new(), HashMap::new());
        for id in chosen {
            let ty = model.sources[id.0].ty;
            let bad_base =
                ty.bases().into_iter().find(|base| failures.contains_key(&base.ty().bare()));
            match (bad_base, &layouts[id], storages.remove(&id)) {
                (Some(base), ..) => {
                    let base = root.spell(base.ty().bare());
                    failures.insert(ty, format!("its base `{base}` is not bound"));
                }
                (_, Err(reason), _) => drop(failures.insert(ty, reason.clone())),
                (_, _, None) => drop(failures.insert(ty, "its fields overlap".to_owned())),
                (_, Ok(layout), Some(storage)) => {
                    positions.insert(ty, classes.len());
                    classes.push(Declared { ty, id, layout: layout.clone(), storage });
                }
            }
        }
        Self { model, classifier, classes, failures, positions }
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
        let is_msvc = self.model.target.abi() == Abi::Msvc;
        let mut parts = ty.fields().into_iter().map(|field| field.ty().elements().0);
        self.position(ty).is_none()
            && self.classifier.is_mirrorable(ty.bare(), is_msvc)
            && parts.all(|part| {
                is_scalar(part) || (part.shape() == Shape::Record && self.is_plain(part))
            })
    }
}

fn has_only_plain_fields<'u>(classifier: &Classifier<'u>, ty: Type<'u>, is_msvc: bool) -> bool {
    ty.fields().into_iter().map(|field| field.ty().elements().0.bare()).all(|part| {
        is_scalar(part)
            || (classifier.is_mirrorable(part, is_msvc)
                && has_only_plain_fields(classifier, part, is_msvc))
    })
}

fn is_scalar(ty: Type<'_>) -> bool {
    use Shape::{Bool, Char, Double, Enum, Float, Integer, Pointer};
    matches!(ty.shape(), Bool | Char | Integer { .. } | Float | Double | Pointer(_) | Enum)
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
    match ty.shape() {
        Shape::Pointer(to) | Shape::Reference(to) | Shape::RvalueReference(to) => {
            Some(to.bare()).filter(|to| to.shape() == Shape::Record)
        }
        _ => None,
    }
}

/// The classes whose structure a function's signature depends on.
fn needed_by<'u>(function: Cursor<'u>, named: &Named<'u>) -> Vec<Type<'u>> {
    let mut needed = Vec::new();
    let result = function.ty().result();
    for overridden in function.overridden() {
        let pair = [result, overridden.ty().result()].map(class_behind);
        if pair[0] != pair[1] {
            needed.extend(pair.into_iter().flatten());
        }
    }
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
