//! Joins the classes of debug information to those of RTTI and symbols.

use rustc_hash::FxHashMap;

use crate::debug::declarations::{self, Declarations, Definition, Key, readable_class};
use crate::model::{Base, Class, ClassId, Description, Name};
use crate::names::{comparable, is_standard_cpp};

/// More local classes of one name than this are not told apart.
const MOST_NAMESAKES: usize = 64;

struct Join<'j> {
    classes: &'j mut Vec<Class>,
    declarations: &'j Declarations,
    ids: FxHashMap<&'j Key, ClassId>,
}

/// Gives `classes` their definitions, and their bases where RTTI does not, and adds the classes
/// that only debug information has.
pub(super) fn join(classes: &mut Vec<Class>, declarations: &Declarations) -> Description {
    let reached = declarations.reached();
    if declarations.classes.is_empty() && reached.is_empty() {
        return Description::default();
    }
    let mut by_name: FxHashMap<String, Vec<ClassId>> = FxHashMap::default();
    for (index, class) in classes.iter().enumerate() {
        by_name.entry(comparable(&class.name)).or_default().push(ClassId(index));
    }
    let mut join = Join { classes, declarations, ids: FxHashMap::default() };
    join.by_name(&by_name);
    join.by_place();
    join.add_others(&by_name);

    let mut opaque: Vec<Name> = Vec::new();
    for key in &reached {
        let name = readable_class(key);
        if let Some(&id) = join.ids.get(key).filter(|_| declarations.classes.contains_key(key)) {
            join.classes[id].handed_out = true;
        } else if !by_name.contains_key(&comparable(&name)) {
            opaque.push(name);
        }
    }
    opaque.retain(|name| !is_standard_cpp(name) && !name.starts_with('_'));
    opaque.sort_unstable();
    Description { has_classes: true, compiler: declarations.compiler.clone(), opaque }
}

impl<'j> Join<'j> {
    fn define(&mut self, id: ClassId, key: &'j Key) {
        self.ids.entry(key).or_insert(id);
        let definition = || self.declarations.classes[key].clone();
        self.classes[id].definition.get_or_insert_with(definition);
    }

    /// A PDB has a class's mangled name, and DWARF its qualified one.
    fn by_name(&mut self, by_name: &FxHashMap<String, Vec<ClassId>>) {
        let definitions = &self.declarations.classes;
        for id in (0..self.classes.len()).map(ClassId) {
            if let Some((key, _)) = definitions.get_key_value(&self.classes[id].mangled) {
                self.define(id, key);
            }
        }
        let mut keys: FxHashMap<String, Vec<&Key>> = FxHashMap::default();
        for (key, definition) in definitions.iter().filter(|(key, _)| !self.ids.contains_key(key)) {
            keys.entry(comparable(&definition.name)).or_default().push(key);
        }
        for (name, keys) in keys {
            for &id in by_name.get(&name).into_iter().flatten().take(MOST_NAMESAKES) {
                // Two compilers give one class two keys.
                if !keys.iter().any(|key| declarations::is_local(key)) {
                    keys.iter().for_each(|key| self.define(id, key));
                } else if let Some(key) = self.among_namesakes(id, &keys) {
                    self.define(id, key);
                }
            }
        }
    }

    /// The definition of a local class, if those that it could be agree in all that matters.
    fn among_namesakes(&self, id: ClassId, keys: &[&'j Key]) -> Option<&'j Key> {
        let class = &self.classes[id];
        let definition = |key: &Key| &*self.declarations.classes[key];
        let could_be = |key: &&&Key| {
            let Definition { bases, declares_virtual, .. } = definition(key);
            (class.vtables.is_empty() || *declares_virtual || !bases.is_empty())
                && class.bases.as_ref().is_none_or(|known| known.len() == bases.len())
        };
        let shape = |key: &Key| {
            let it = definition(key);
            let bases: Vec<_> = it.bases.iter().map(|base| readable_class(&base.key)).collect();
            (it.size, it.member_bits, it.destructor, it.forbids_delete, bases)
        };
        let mut fitting = keys.iter().filter(could_be);
        let first = fitting.next().filter(|_| keys.len() <= MOST_NAMESAKES)?;
        let is_unjoined = class.definition.is_none();
        (is_unjoined && fitting.all(|other| shape(other) == shape(first))).then_some(first)
    }

    /// Compilers spell template arguments their own way, but a base is also known by its place.
    fn by_place(&mut self) {
        let mut pending: Vec<ClassId> = (0..self.classes.len()).map(ClassId).collect();
        while let Some(id) = pending.pop() {
            let Some(definition) = self.classes[id].definition.clone() else { continue };
            for base in self.classes[id].known_bases().to_vec() {
                let mut declared = definition.bases.iter().filter(|it| it.offset == base.offset);
                if self.classes[base.class].definition.is_none()
                    && let (Some(only), None) = (declared.next(), declared.next())
                    && let Some((key, _)) = self.declarations.classes.get_key_value(&only.key)
                {
                    self.define(base.class, key);
                    pending.push(base.class);
                }
            }
        }
    }

    fn add(&mut self, key: &Key, name: Name) -> ClassId {
        // Only a PDB's keys are mangled.
        let mangled = if key.starts_with(".?A") { key.clone() } else { Name::default() };
        self.classes.push(Class { name, mangled, ..Class::default() });
        ClassId(self.classes.len() - 1)
    }

    fn add_others(&mut self, by_name: &FxHashMap<String, Vec<ClassId>>) {
        let definitions = &self.declarations.classes;
        for (key, definition) in definitions {
            if !self.ids.contains_key(key) {
                let id = self.add(key, definition.name.clone());
                self.define(id, key);
            }
        }
        // A base that nothing here defines is another binary's.
        for base in definitions.values().flat_map(|definition| &definition.bases) {
            if !self.ids.contains_key(&base.key) {
                let name = readable_class(&base.key);
                let id = match by_name.get(&comparable(&name)).map(Vec::as_slice) {
                    Some(&[known]) => known,
                    _ => {
                        let id = self.add(&base.key, name);
                        self.classes[id].imported = true;
                        id
                    }
                };
                self.ids.insert(&base.key, id);
            }
        }
        for class in self.classes.iter_mut().filter(|class| class.bases.is_none()) {
            let definition = class.definition.as_ref().filter(|it| !it.lacks_bases);
            let base = |base: &declarations::Base| Base {
                class: self.ids[&base.key],
                offset: base.offset,
                is_virtual: base.offset.is_none(),
                is_public: base.public,
            };
            class.bases = definition.map(|definition| definition.bases.iter().map(base).collect());
        }
    }
}
