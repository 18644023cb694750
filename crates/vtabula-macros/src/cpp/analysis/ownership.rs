//! How an object is allocated, destroyed and owned.

use vtabula_abi::ClassId;
use vtabula_abi::rules::Deletion;

use crate::cpp::program::Program;
use crate::cpp::syntax::{Function, RecordOptions};

/// How an object of exactly one class is destroyed.
pub enum Destruction<'a> {
    Trivial,
    /// By the destructor's `shim` or `link_name`.
    Direct(&'a Function),
    Virtual,
    /// The runtime has the class, and its destructor.
    Runtime,
}

impl Program {
    /// `None` if the declarations give Rust no way to destroy it.
    pub fn destruction(&self, id: ClassId) -> Option<Destruction<'_>> {
        let layout = self.layout(id);
        if self.record(id).options.standard.is_some() {
            Some(Destruction::Runtime)
        } else if let Some(destructor) = self.record(id).destructor().filter(|f| self.has_symbol(f))
        {
            Some(Destruction::Direct(destructor))
        } else if layout.has_virtual_destructor {
            // GCC leaves an abstract class's slots empty.
            (!layout.is_abstract).then_some(Destruction::Virtual)
        } else {
            let mut records = self.class_and_contents(id).into_iter().map(|id| self.record(id));
            let runs_code = records.any(|record| {
                record.destructor().is_some()
                    || record.holds_unique_ptr()
                    || record.options.standard.is_some()
            });
            (!runs_code).then_some(Destruction::Trivial)
        }
    }

    /// The options of the class whose `operator new` name lookup finds: one that no other hides.
    pub fn allocator(&self, id: ClassId) -> Option<&RecordOptions> {
        let mut declaring = self.class_and_bases(id);
        declaring.retain(|&id| self.record(id).options.has_own_allocation());
        let is_hidden =
            |id| declaring.iter().any(|&other| self.class_and_bases(other)[1..].contains(id));
        declaring.iter().find(|id| !is_hidden(*id)).map(|&id| &self.record(id).options)
    }

    /// Whether C++ accepts a `new` expression, which needs both operators.
    pub fn allows_new(&self, id: ClassId) -> bool {
        self.allocator(id).is_none_or(|options| !options.no_new && !options.no_delete)
    }

    fn has_public_destructor(&self, id: ClassId) -> bool {
        self.record(id).destructor().is_none_or(|destructor| !destructor.options.is_protected)
    }

    pub fn is_concrete(&self, id: ClassId) -> bool {
        !self.layout(id).is_abstract
            && self.has_public_destructor(id)
            && self.destruction(id).is_some()
    }

    pub fn deletion(&self, id: ClassId) -> Deletion {
        let layout = self.layout(id);
        Deletion {
            is_polymorphic: layout.is_polymorphic,
            is_final: self.record(id).options.is_final,
            is_abstract: layout.is_abstract,
            has_virtual_destructor: layout.has_virtual_destructor,
            can_destroy: self.has_public_destructor(id)
                && (layout.has_virtual_destructor || self.destruction(id).is_some()),
            forbids_delete: self.allocator(id).is_some_and(|options| options.no_delete),
        }
    }
}
