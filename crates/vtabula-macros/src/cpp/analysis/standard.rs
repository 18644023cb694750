//! Which strings and vectors are one type in every module.

use vtabula_abi::ClassId;
use vtabula_abi::support::{Library, shared_symbol};

use crate::cpp::program::Program;
use crate::cpp::syntax::Standard;
use crate::cpp::types::last_name;

impl Program {
    /// The library, if modules share the class. A shared type is not `Sync`, so a class that is vouched to
    /// be has a type of its own, and so has a vector of it.
    pub fn shared_library(&self, id: ClassId) -> Option<Library> {
        let mut classes = [id].into_iter().chain(self.string_element(id));
        self.library_of_symbol(id).filter(|_| !classes.any(|id| self.record(id).options.is_sync))
    }

    /// The library, if the class has the symbol that belongs to its size and element there.
    pub fn library_of_symbol(&self, id: ClassId) -> Option<Library> {
        let Standard { symbol, element } = self.record(id).options.standard.as_ref()?;
        let (string, size) = (self.string_element(id), self.layout(id).size);
        let element = match element {
            None => None,
            Some(_) if string.is_some() => Some("string".to_owned()),
            Some(ty) => Some(last_name(self.scope(id).resolve(ty).1)?.to_string()),
        };
        Library::ALL.into_iter().find(|&library| {
            shared_symbol(library, element.as_deref(), size, self.target) == Some(symbol.value())
                && string.is_none_or(|string| self.library_of_symbol(string) == Some(library))
        })
    }

    /// The element of a vector of strings.
    fn string_element(&self, id: ClassId) -> Option<ClassId> {
        self.scope(id).record(self.record(id).options.standard.as_ref()?.element.as_ref()?)
    }
}
