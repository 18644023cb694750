//! What debug information tells of C++ classes that their tables do not.

mod dwarf;
mod pdb;

use rustc_hash::FxHashMap;

use crate::Image;

/// An index into [`Declarations::classes`].
pub(super) type DeclarationId = usize;

#[derive(Default)]
pub(super) struct Declarations {
    pub classes: Vec<Declaration>,
    /// By name, and by a number that sets apart classes that are private to a unit.
    ids: FxHashMap<(String, u64), DeclarationId>,
}

pub(super) struct Declaration {
    /// The qualified name.
    pub name: String,
    /// `None` if the debug information only mentions the class.
    pub definition: Option<Definition>,
}

#[derive(Default)]
pub(super) struct Definition {
    pub size: u64,
    pub bases: Vec<DeclaredBase>,
    /// Whether the class itself declares a virtual method.
    pub declares_virtual: bool,
    /// `None` if the destructor is implicit.
    pub destructor: Option<Destructor>,
    /// Whether it has an `operator delete` that outsiders cannot call.
    pub forbids_delete: bool,
    /// The bits that its own data members take, if all their sizes are known.
    pub member_bits: Option<u64>,
    /// Its file and line.
    pub source: Option<String>,
}

#[derive(Clone, Copy)]
pub(super) struct DeclaredBase {
    /// `None` if the reference to the base leads nowhere.
    pub class: Option<DeclarationId>,
    pub is_public: bool,
    pub is_virtual: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Destructor {
    pub is_virtual: bool,
    /// Public, and not deleted.
    pub is_public: bool,
}

impl Declarations {
    /// Reads what it can: a damaged unit or record loses only the classes in it.
    pub fn read(image: &Image<'_>) -> Self {
        let mut declarations = Self::default();
        dwarf::read(image, &mut declarations);
        pdb::read(image, &mut declarations);
        declarations
    }

    pub fn definition(&self, id: DeclarationId) -> Option<&Definition> {
        self.classes[id].definition.as_ref()
    }

    pub fn definitions(&self) -> impl Iterator<Item = (DeclarationId, &Definition)> {
        (0..self.classes.len()).filter_map(|id| Some((id, self.definition(id)?)))
    }

    fn id(&mut self, name: &str, privacy: u64) -> DeclarationId {
        *self.ids.entry((name.to_owned(), privacy)).or_insert_with(|| {
            self.classes.push(Declaration { name: name.to_owned(), definition: None });
            self.classes.len() - 1
        })
    }
}
