//! The names by which RTTI knows a class.

use vtabula_abi::ClassId;
use vtabula_abi::rules::names;

use crate::cpp::program::Program;

impl Program {
    /// The C++ name; or for a class that C++ does not know, one that no other class has.
    pub fn unique_name(&self, id: ClassId) -> String {
        let options = &self.record(id).options;
        if options.is_join {
            format!("{}::{}", self.sources[self.scope(id).index].identity, options.cpp_name)
        } else {
            options.cpp_name.clone()
        }
    }

    /// The mangled name, without MSVC's prefix. `None` if it cannot be worked out.
    pub fn rtti_name(&self, id: ClassId) -> Option<String> {
        let Some(given) = self.record(id).options.rtti_name.get(self.abi()) else {
            return names::rtti_name(&self.unique_name(id), self.abi());
        };
        let given = given.value();
        let bare = given.strip_prefix(".?AV").or(given.strip_prefix(".?AU"));
        Some(bare.unwrap_or(&given).to_owned())
    }
}
