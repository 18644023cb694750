//! The classes of the model and of debug information, joined into one hierarchy.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Class;
use super::signature::abbreviated;
use crate::Model;
use crate::analysis::declarations::{self as declared, Declarations, Key};
use crate::model::Name;

/// A class with more base subobjects counts as one whose bases are unknown. Each diamond doubles
/// their number.
const MOST_SUBOBJECTS: usize = 1024;

/// A base, direct or not, inside an object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::analysis::diff) struct Subobject {
    pub class: usize,
    /// The virtual base that it is or is part of.
    pub within: Option<usize>,
    /// Bytes from the start of that virtual base, or else of the object.
    pub offset: i64,
    /// Whether callers can convert to it.
    pub public: bool,
}

pub(super) struct Hierarchy<'d> {
    /// The model's classes at their own indices, then those that only debug information has.
    pub classes: Vec<Class>,
    pub declared: Vec<Option<&'d declared::Class>>,
    /// Each class's direct bases.
    pub bases: Vec<Vec<Subobject>>,
    /// Each class's direct subclasses.
    pub derived: Vec<Vec<usize>>,
    /// The classes, each after its bases. Any that corrupt input puts in a cycle are missing.
    pub order: Vec<usize>,
}

fn direct_base(class: usize, offset: Option<i64>, public: bool) -> Subobject {
    let within = offset.is_none().then_some(class);
    Subobject { class, within, offset: offset.unwrap_or(0), public }
}

impl<'d> Hierarchy<'d> {
    /// `reached` are the classes that callers get at from the exported functions.
    pub fn new(model: &Model, declarations: &'d Declarations, reached: &'d FxHashSet<Key>) -> Self {
        let (classes, declared) = join(model, declarations, reached);
        let indices: FxHashMap<&Name, usize> = (declared.iter().enumerate())
            .filter_map(|(index, declared)| Some((declared.as_ref()?.0, index)))
            .chain(model.classes().map(|(id, class)| (&class.name, id.0)))
            .collect();
        let bases: Vec<Option<Vec<Subobject>>> = (0..classes.len())
            .map(|index| match model.classes.get(index).and_then(|class| class.bases.as_ref()) {
                Some(bases) => Some(
                    bases.iter().map(|b| direct_base(b.class.0, b.offset, b.is_public)).collect(),
                ),
                None => (declared[index]?.1.bases.iter())
                    .map(|b| Some(direct_base(*indices.get(&b.key)?, b.offset, b.public)))
                    .collect(),
            })
            .collect();

        let known: Vec<bool> = bases.iter().map(Option::is_some).collect();
        let mut hierarchy = Self {
            derived: vec![Vec::new(); classes.len()],
            classes,
            declared: declared.into_iter().map(|declared| Some(declared?.1)).collect(),
            bases: bases.into_iter().map(Option::unwrap_or_default).collect(),
            order: Vec::new(),
        };
        hierarchy.sort();
        for position in 0..hierarchy.order.len() {
            let class = hierarchy.order[position];
            hierarchy.classes[class].subobjects = hierarchy.flatten(class).filter(|_| known[class]);
        }
        hierarchy
    }

    fn sort(&mut self) {
        for (class, bases) in self.bases.iter().enumerate() {
            bases.iter().for_each(|base| self.derived[base.class].push(class));
        }
        let mut waiting: Vec<usize> = self.bases.iter().map(Vec::len).collect();
        self.order = (0..waiting.len()).filter(|&class| waiting[class] == 0).collect();
        let mut done = 0;
        while let Some(&class) = self.order.get(done) {
            for &derived in &self.derived[class] {
                waiting[derived] -= 1;
                if waiting[derived] == 0 {
                    self.order.push(derived);
                }
            }
            done += 1;
        }
    }

    fn flatten(&self, class: usize) -> Option<Vec<Subobject>> {
        let (mut all, mut seen) = (Vec::new(), FxHashSet::default());
        for base in &self.bases[class] {
            let inner = self.classes[base.class].subobjects.iter().flatten().map(|inner| {
                let public = base.public && inner.public;
                match inner.within {
                    Some(_) => Subobject { public, ..*inner },
                    None => {
                        let offset = base.offset.wrapping_add(inner.offset);
                        Subobject { class: inner.class, within: base.within, offset, public }
                    }
                }
            });
            let subobjects = [*base].into_iter().chain(inner);
            all.extend(subobjects.filter(|s| seen.insert((s.class, s.within, s.offset))));
            if all.len() > MOST_SUBOBJECTS {
                return None;
            }
        }
        Some(all)
    }
}

type Declared<'d> = Option<(&'d Name, &'d declared::Class)>;

/// Pairs the model's classes with their declarations, and adds those that have no more than one:
/// the classes that callers reach, and the bases of classes without RTTI.
fn join<'d>(
    model: &Model,
    declarations: &'d Declarations,
    reached: &'d FxHashSet<Key>,
) -> (Vec<Class>, Vec<Declared<'d>>) {
    let by_name: FxHashMap<&str, &Name> =
        declarations.classes.iter().map(|(key, class)| (abbreviated(&class.name), key)).collect();
    let (mut classes, mut declared) = (Vec::new(), Vec::new());
    for class in &model.classes {
        let key = by_name.get(&*class.name).copied().unwrap_or(&class.mangled);
        declared.push(declarations.classes.get_key_value(key));
        classes.push(Class {
            name: class.name.clone(),
            mangled: Some(class.mangled.clone()),
            public: class.exported,
            imported: class.imported,
            ..Class::default()
        });
    }

    let mut present: FxHashSet<&Name> = declared.iter().flatten().map(|(key, _)| *key).collect();
    let base_keys = |class: &'d declared::Class| class.bases.iter().map(|base| &base.key);
    let without_rtti =
        model.classes.iter().zip(&declared).filter(|(class, _)| class.bases.is_none());
    let mut pending: Vec<&Name> = without_rtti
        .flat_map(|(_, declared)| declared.iter().flat_map(|(_, class)| base_keys(class)))
        .chain(reached)
        .collect();
    pending.sort_unstable();
    while let Some(key) = pending.pop() {
        if let Some((key, class)) = declarations.classes.get_key_value(key)
            && present.insert(key)
        {
            pending.extend(base_keys(class));
            declared.push(Some((key, class)));
            classes.push(Class { name: class.name.clone(), ..Class::default() });
        }
    }

    for (class, declared) in classes.iter_mut().zip(&declared) {
        if let Some((key, declared)) = declared {
            class.public |= reached.contains(*key);
            class.described = true;
            class.sealed = declared.is_sealed();
        }
    }
    (classes, declared)
}
