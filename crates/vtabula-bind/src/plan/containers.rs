//! The one rule for whether a class holds what its template arguments say, and not what its fields do.

use super::parts::template_arguments;
use crate::read::facts::{Facts, RecordId, Type};

/// How a class holds its contents.
pub enum Holding<'a> {
    /// In its bases and fields.
    Fields,
    /// As elements, which it copies, assigns and destroys along with itself. It declares each of
    /// those members whatever the elements are, so C++ finds out only on use whether one compiles.
    Container(Container<'a>),
    /// Behind pointers that the standard library looks after, as `shared_ptr` does. These are its
    /// template arguments.
    Owner(Vec<&'a Type>),
}

/// A template instance that takes an allocator after its first argument.
pub struct Container<'a> {
    /// All its template arguments, so also a comparison or hash that it keeps.
    pub arguments: Vec<&'a Type>,
    /// What the allocator is for: of a map, the pair of a key and a value.
    pub element: &'a Type,
}

pub fn holding(facts: &Facts, class: RecordId) -> Holding<'_> {
    let (record, arguments) = (&facts[class], template_arguments(facts, class));
    let allocated = |ty: &&Type| {
        let allocator = &facts[ty.record()?];
        let is_allocator =
            matches!(&*allocator.declaration.name.own, "allocator" | "polymorphic_allocator");
        allocator.template_arguments.first().filter(|_| is_allocator)
    };
    if let Some(element) = arguments.iter().skip(1).find_map(allocated) {
        Holding::Container(Container { arguments, element })
    } else if record.declaration.name.is_in_std() && record.special.has_provided_destructor() {
        Holding::Owner(arguments)
    } else {
        Holding::Fields
    }
}

pub fn container(facts: &Facts, class: RecordId) -> Option<Container<'_>> {
    match holding(facts, class) {
        Holding::Container(container) => Some(container),
        Holding::Fields | Holding::Owner(_) => None,
    }
}

impl Container<'_> {
    /// Whether an element has a `const` key, so that an assignment builds the elements anew.
    pub fn is_keyed(&self, facts: &Facts) -> bool {
        self.element != self.arguments[0] && has_constant_key(facts, self.element)
    }
}

/// Whether it is a `std::pair<const K, V>`, as the element of a map is.
pub fn has_constant_key(facts: &Facts, ty: &Type) -> bool {
    ty.record().map(|class| &facts[class]).is_some_and(|pair| {
        pair.declaration.name.qualified() == "std::pair"
            && pair.template_arguments.first().is_some_and(|key| key.is_const)
    })
}
