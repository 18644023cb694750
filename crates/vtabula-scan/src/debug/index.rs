//! One pass over all entries, which names the classes and finds the exported functions.

use gimli::constants as dw;
use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::Key;
use super::entries::{Entry, Place, Units, is_class};

/// The longest qualified name kept. Each nested scope repeats the name around it.
const LONGEST_NAME: usize = 1 << 14;

#[derive(Default)]
pub(super) struct Index {
    /// The key of every entry for a class.
    pub keys: FxHashMap<Place, Key>,
    /// The first definition of each class.
    pub definitions: FxHashMap<Key, Place>,
    pub exported: Vec<Place>,
    pub compiler: Option<String>,
    /// Every key once, for the units to share.
    known: FxHashSet<Key>,
}

/// A namespace, class, function or block around an entry.
struct Scope {
    /// That of the nearest namespace or class.
    key: Option<Key>,
    tag: gimli::DwTag,
}

impl Index {
    /// `exports` are the symbols of the exported functions.
    pub fn new(units: &Units<'_, '_>, exports: &FxHashSet<&str>) -> Self {
        let mut index = Self::default();
        for unit in 0..units.units.len() {
            index.add(units, unit, exports);
        }
        index
    }

    pub fn definition(&self, class: Place) -> Option<Place> {
        self.definitions.get(self.keys.get(&class)?).copied()
    }

    /// What was read before an error still stands.
    fn add(&mut self, units: &Units<'_, '_>, unit: usize, exports: &FxHashSet<&str>) -> Option<()> {
        let mut cursor = units.units[unit].unit.entries();
        let root = cursor.next_dfs().ok()??;
        if units.is_rust(unit) {
            return None;
        }
        if let Some(producer) = units.text(unit, root, dw::DW_AT_producer) {
            let maker =
                if producer.contains("clang") { "clang" } else { producer.split(' ').next()? };
            self.compiler.get_or_insert_with(|| maker.to_owned());
        }
        let mut scopes = vec![Scope { key: None, tag: root.tag() }];
        while let Some(entry) = cursor.next_dfs().ok()? {
            let depth = usize::try_from(entry.depth()).ok()?;
            if depth > scopes.len() {
                continue;
            }
            scopes.truncate(depth);
            let (place, tag, outer) = ((unit, entry.offset()), entry.tag(), scopes.last()?);
            if tag == dw::DW_TAG_subprogram && !exports.is_empty() {
                let plain =
                    || units.text(unit, entry, dw::DW_AT_name).filter(|_| !is_class(outer.tag));
                let symbol = units.symbol(unit, entry).or_else(plain);
                if units.access(unit, entry, outer.tag) != dw::DW_ACCESS_private
                    && symbol.is_some_and(|symbol| exports.contains(&*symbol))
                {
                    self.exported.push(place);
                }
            }
            if holds_code(tag) {
                scopes.push(Scope { key: outer.key.clone(), tag });
            } else if (is_class(tag) || tag == dw::DW_TAG_namespace)
                && let Some(key) = self.key(units, unit, entry, outer)
            {
                if is_class(tag) {
                    self.keys.insert(place, key.clone());
                    if !entry.has_attr(dw::DW_AT_declaration)
                        && !entry.has_attr(dw::DW_AT_signature)
                    {
                        self.definitions.entry(key.clone()).or_insert(place);
                    }
                }
                scopes.push(Scope { key: Some(key), tag });
            }
        }
        Some(())
    }

    fn key<'a>(
        &mut self,
        units: &Units<'_, 'a>,
        unit: usize,
        entry: &Entry<'a>,
        outer: &Scope,
    ) -> Option<Key> {
        if let Some(declaration) = units.follow(unit, entry, dw::DW_AT_specification) {
            return self.keys.get(&declaration).cloned();
        }
        let name = match units.text(unit, entry, dw::DW_AT_name) {
            Some(name) if holds_code(outer.tag) => {
                format!("{name}\0{unit}.{}\0", entry.offset().0).into()
            }
            Some(name) => name,
            None if entry.tag() == dw::DW_TAG_namespace => {
                format!("(anonymous namespace)\0{unit}\0").into()
            }
            None => {
                let definition = units.follow(unit, entry, dw::DW_AT_signature)?;
                units.text(definition.0, &units.entry(definition)?, dw::DW_AT_name)?
            }
        };
        let key = match &outer.key {
            Some(scope) => format!("{scope}::{name}").into(),
            None => name,
        };
        if key.len() > LONGEST_NAME {
            return None;
        }
        if !self.known.contains(&*key) {
            self.known.insert(Key::from(&*key));
        }
        self.known.get(&*key).cloned()
    }
}

fn holds_code(tag: gimli::DwTag) -> bool {
    matches!(tag, dw::DW_TAG_subprogram | dw::DW_TAG_lexical_block)
}
