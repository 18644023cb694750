//! What debug information adds to the tables: the names of pure slots, return types, and which
//! classes the exported functions hand out.

mod dwarf;
mod pdb;

use rustc_hash::{FxHashMap, FxHashSet};

use super::exports::Exports;
use crate::model::{DebugFormat, Name};
use crate::{Image, Model};

/// Types are followed through this many pointers, qualifiers and aliases.
const DEEPEST_TYPE: usize = 64;

/// Classes, by their key: the qualified name in DWARF, the mangled one in a PDB.
#[derive(Default)]
pub(super) struct Declarations {
    pub classes: FxHashMap<Name, Class>,
    /// The classes that callers get at from the exported functions.
    pub reached: FxHashSet<Name>,
    /// The maker of the compiler. Each has its own way to spell template arguments.
    pub compiler: Option<String>,
}

#[derive(Default)]
pub(super) struct Class {
    /// The qualified name; as the demangler spells it, where a symbol gives that.
    pub name: Name,
    pub bases: Vec<Base>,
    /// The virtual functions that the class itself declares, its destructor aside.
    pub methods: Vec<Method>,
    pub virtual_destructor: bool,
    /// For each constructor, whether a derived class may call it, and whether it copies.
    pub constructors: Vec<(bool, bool)>,
}

impl Class {
    /// Whether only the class's friends can derive from it.
    pub fn is_sealed(&self) -> bool {
        // Unless it is declared, there is a public copy constructor.
        self.constructors.iter().all(|&(open, _)| !open)
            && self.constructors.iter().any(|&(_, copies)| copies)
    }
}

pub(super) struct Base {
    pub key: Name,
    /// `None` for a virtual base.
    pub offset: Option<i64>,
    pub public: bool,
}

pub(super) struct Method {
    /// Its place in the class's first table. A PDB has none for an override.
    pub slot: Option<usize>,
    /// Its name, parameters and qualifiers.
    pub signature: Name,
    pub pure: bool,
    pub returns: Type,
    /// The classes among its parameters and result.
    pub mentions: Vec<Name>,
}

/// A type, without its aliases and qualifiers.
#[derive(Debug, Clone, Default)]
pub(super) struct Type {
    pub spelling: String,
    /// What every compiler agrees on: built-in types by kind and size, templates without arguments.
    pub shape: String,
    /// The key of the class that it is or points to.
    pub class: Option<Name>,
}

impl Type {
    pub fn named(name: &str) -> Self {
        let shape = name.split('<').next().unwrap_or(name).to_owned();
        Self { spelling: name.to_owned(), shape, class: None }
    }

    fn pointer(mut self, mark: &str) -> Self {
        self.spelling.push_str(mark);
        self.shape.push('*');
        self
    }
}

impl Declarations {
    pub fn read(image: &Image<'_>, model: &Model, exports: &Exports) -> Self {
        let (mut declarations, mut pending) = match model.debug_info {
            Some(DebugFormat::Dwarf) => dwarf::read(image, exports),
            Some(DebugFormat::Pdb) => pdb::read(image).unwrap_or_default(),
            None => Default::default(),
        };
        while let Some(key) = pending.pop() {
            if declarations.reached.insert(key.clone())
                && let Some(class) = declarations.classes.get(&key)
            {
                let mentioned = class.methods.iter().flat_map(|method| &method.mentions);
                pending.extend(class.bases.iter().map(|base| &base.key).chain(mentioned).cloned());
            }
        }
        declarations
    }
}
