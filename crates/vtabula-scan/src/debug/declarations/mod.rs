//! What debug information tells of C++ classes that their tables do not: access, the names of pure
//! slots, return types, sizes, and which classes the exported functions hand out.

mod dwarf;
mod pdb;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::DEEPEST_TYPE;
use crate::Image;
use crate::demangle::msvc;
use crate::model::{DebugFormat, Name};

/// The signature of the destructor that frees the object, whatever its class.
pub(crate) const DESTRUCTOR: &str = "deleting destructor";

/// What tells a class from all others: its mangled name in a PDB, and in DWARF its qualified name.
/// There, a number between two NULs sets apart the classes that are private to a unit or function.
pub(crate) type Key = Name;

/// Whether a class is private to a unit or a function, and so may have namesakes.
pub(crate) fn is_local(key: &Key) -> bool {
    key.contains('\0') || key.contains("?A0x")
}

/// The name of a class, given its key.
pub(crate) fn readable_class(key: &Key) -> Name {
    if key.contains('\0') {
        return key.split('\0').step_by(2).collect::<String>().into();
    }
    let name = key.starts_with(".?A").then(|| msvc::class(key)).flatten();
    name.map_or_else(|| key.clone(), Name::from)
}

#[derive(Default)]
pub(crate) struct Declarations {
    /// The classes that have a definition.
    pub classes: BTreeMap<Key, Arc<Definition>>,
    /// The classes among the parameters and results of the exported functions.
    exposed: Vec<Key>,
    /// The maker of the compiler. Each has its own way to spell template arguments.
    pub compiler: Option<String>,
}

/// A class as debug information defines it.
#[derive(Debug, Default)]
pub(crate) struct Definition {
    /// Its key in DWARF; empty in a PDB.
    pub key: Key,
    /// The qualified name; as the demangler spells it, where a symbol gives that.
    pub name: Name,
    pub size: u64,
    /// The bits that its own data members take, if all their sizes are known.
    pub member_bits: Option<u64>,
    /// Its file and line.
    pub source: Option<String>,
    pub bases: Vec<Base>,
    /// Whether the class itself declares a virtual function, be that among `methods` or not.
    pub declares_virtual: bool,
    /// Its virtual functions. DWARF leaves out the destructor, and a PDB the overrides.
    pub methods: Vec<Method>,
    /// Whether a base could not be read.
    pub lacks_bases: bool,
    /// Whether a virtual function could not be read. GCC gives no symbol for those of local
    /// classes.
    pub lacks_methods: bool,
    /// A PDB does not tell a deleted constructor from a public one, and so gives none.
    pub constructors: Vec<Constructor>,
    /// `None` if the destructor is implicit and not virtual.
    pub destructor: Option<Destructor>,
    /// Whether it has an `operator delete` that outsiders cannot call.
    pub forbids_delete: bool,
}

impl Definition {
    /// Whether only the class's friends can derive from it.
    pub fn is_sealed(&self) -> bool {
        // Unless it is declared, there is a public copy constructor.
        self.constructors.iter().all(|constructor| !constructor.is_open)
            && self.constructors.iter().any(|constructor| constructor.copies)
    }

    /// Whether all its bases and virtual functions could be read.
    pub fn is_whole(&self) -> bool {
        !self.lacks_bases && !self.lacks_methods
    }

    pub fn has_virtual_destructor(&self) -> bool {
        self.destructor.is_some_and(|destructor| destructor.is_virtual)
    }

    fn add_member(&mut self, bits: Option<u64>) {
        self.member_bits = self.member_bits.and_then(|sum| sum.checked_add(bits?));
    }

    /// Takes note of any member function. `is_public` is false for a deleted one.
    fn add_function(&mut self, name: &str, is_virtual: bool, is_public: bool, is_implicit: bool) {
        self.declares_virtual |= is_virtual;
        self.forbids_delete |= name == "operator delete" && !is_public;
        if name.starts_with('~') && (is_virtual || !is_implicit) {
            self.destructor = Some(Destructor { is_virtual, is_public });
        }
    }
}

#[derive(Debug)]
pub(crate) struct Base {
    pub key: Key,
    /// `None` for a virtual base.
    pub offset: Option<i64>,
    pub public: bool,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Constructor {
    /// Whether a derived class may call it.
    is_open: bool,
    copies: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Destructor {
    pub is_virtual: bool,
    /// Public, and not deleted.
    pub is_public: bool,
}

#[derive(Debug)]
pub(crate) struct Method {
    /// Its place in the class's first table.
    pub slot: Option<usize>,
    /// Its name, parameters and qualifiers.
    pub signature: Name,
    pub pure: bool,
    pub returns: Type,
    /// The classes among its parameters and result.
    mentions: Vec<Key>,
}

/// A type, without its aliases and qualifiers.
#[derive(Debug, Clone, Default)]
pub(crate) struct Type {
    pub spelling: String,
    /// What every compiler agrees on: built-in types by kind and size, templates without arguments.
    pub shape: String,
    /// The class that it is or points to.
    pub class: Option<Key>,
}

impl Type {
    fn named(name: &str) -> Self {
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
    /// What cannot be read is left out, and so counts as unknown.
    pub fn read(image: &Image<'_>) -> Self {
        match image.debug().format() {
            Some(DebugFormat::Dwarf) => dwarf::read(image),
            Some(DebugFormat::Pdb) => pdb::read(image).unwrap_or_default(),
            None => Self::default(),
        }
    }

    /// The classes that callers get at from the exported functions.
    pub fn reached(&self) -> FxHashSet<Key> {
        let mut reached = FxHashSet::default();
        let mut pending: Vec<&Key> = self.exposed.iter().collect();
        while let Some(key) = pending.pop() {
            if reached.insert(key.clone())
                && let Some(class) = self.classes.get(key)
            {
                pending.extend(class.bases.iter().map(|base| &base.key));
                pending.extend(class.methods.iter().flat_map(|method| &method.mentions));
            }
        }
        reached
    }
}
