//! The rules of `dynamic_cast`, as [expr.dynamic.cast] in the C++ standard gives them.

use core::ffi::CStr;

use super::abi::Subobject;

/// The subobjects that a search has met.
#[derive(Default)]
struct Matches {
    first: Option<*mut u8>,
    is_public: bool,
    is_ambiguous: bool,
}

impl Matches {
    fn add(&mut self, address: *mut u8, is_public: bool) {
        self.is_ambiguous |= *self.first.get_or_insert(address) != address;
        self.is_public |= is_public;
    }

    fn unique(&self) -> Option<*mut u8> {
        self.first.filter(|_| self.is_public && !self.is_ambiguous)
    }
}

/// A first look for the target. The source matters only where a base is private or repeated.
struct QuickSearch<'a> {
    target: &'a CStr,
    matches: Matches,
    has_private_base: bool,
}

impl QuickSearch<'_> {
    fn visit(&mut self, subobject: Subobject<'_>) {
        if subobject.is(self.target) {
            self.matches.add(subobject.address, true);
        }
        subobject.for_each_base(|base, is_public| {
            self.has_private_base |= !is_public;
            self.visit(base);
        });
    }
}

/// A search for the target of a cast, by the full rules.
struct Search<'a> {
    source: &'a CStr,
    source_address: *mut u8,
    target: &'a CStr,
    /// The targets that derive from the source.
    derived: Matches,
    /// All targets.
    anywhere: Matches,
}

impl Search<'_> {
    /// Gives `None` if the source is not within `subobject`, and else whether it is public there.
    fn visit(&mut self, subobject: Subobject<'_>, is_public: bool) -> Option<bool> {
        let mut source = None;
        if subobject.address == self.source_address && subobject.is(self.source) {
            source = Some(true);
        }
        subobject.for_each_base(|base, is_public_base| {
            let within = self.visit(base, is_public && is_public_base);
            source = source.max(within.map(|is_public| is_public && is_public_base));
        });
        if subobject.is(self.target) {
            self.anywhere.add(subobject.address, is_public);
            if let Some(is_public) = source {
                self.derived.add(subobject.address, is_public);
            }
        }
        source
    }
}

/// The address of the `target` within `whole`, for a cast from the `source` at `address`.
pub(super) fn search(
    whole: Subobject<'_>,
    source: &CStr,
    address: *mut u8,
    target: &CStr,
) -> Option<*mut u8> {
    let mut quick = QuickSearch { target, matches: Matches::default(), has_private_base: false };
    quick.visit(whole);
    if quick.matches.first.is_none() || !(quick.has_private_base || quick.matches.is_ambiguous) {
        return quick.matches.first;
    }
    let mut search = Search {
        source,
        source_address: address,
        target,
        derived: Matches::default(),
        anywhere: Matches::default(),
    };
    let is_source_public = search.visit(whole, true)?;
    search.derived.unique().or(search.anywhere.unique().filter(|_| is_source_public))
}
