//! Which strings and vectors are one type in every module.

use vtabula_abi::ClassId;
use vtabula_abi::support::{Library, shared_symbol};

use crate::cpp::program::Program;
use crate::cpp::syntax::Standard;
use crate::cpp::types::last_name;

impl Program {
    /// The library, if the class has a symbol that modules share. A shared type is not `Sync`, so a class
    /// that is vouched to be has a type of its own.
    pub fn shared_library(&self, id: ClassId) -> Option<Library> {
        let options = &self.record(id).options;
        let Standard { symbol, element } =
            options.standard.as_ref().filter(|_| !options.is_sync)?;
        let (scope, size) = (self.scope(id), self.layout(id).size);
        let string = element.as_ref().and_then(|ty| scope.record(ty));
        let element = match element {
            None => None,
            Some(_) if string.is_some() => Some("string".to_owned()),
            Some(ty) => Some(last_name(scope.resolve(ty).1)?.to_string()),
        };
        Library::ALL.into_iter().find(|&library| {
            shared_symbol(library, element.as_deref(), size, self.target) == Some(symbol.value())
                && string.is_none_or(|string| self.shared_library(string) == Some(library))
        })
    }
}
