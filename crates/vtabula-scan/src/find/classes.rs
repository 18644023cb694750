//! The C++ classes that RTTI and symbols tell of.

use std::ops::Range;

use crate::Image;
use crate::model::{Address, Class, ClassId, Rtti};

/// Adds a class, which keeps its mangled name if it has no other.
pub(super) fn add(classes: &mut Vec<Class>, mangled: &str, name: Option<String>) -> ClassId {
    let name = name.as_deref().unwrap_or(mangled).into();
    classes.push(Class { name, mangled: mangled.into(), ..Class::default() });
    ClassId(classes.len() - 1)
}

impl Class {
    /// Counts `range` as part of the class's RTTI. The first part is the `type_info`.
    pub(super) fn add_rtti(&mut self, image: &Image<'_>, range: Range<Address>) {
        let first = Rtti { address: range.start, bytes: 0, relocations: Default::default() };
        let rtti = self.rtti.get_or_insert(first);
        rtti.bytes += range.end.bytes_past(range.start).unwrap_or(0);
        rtti.relocations += image.relocations_in(range);
    }
}
