//! The symbols that a library offers.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Image;
use crate::demangle::is_cpp;
use crate::image::Symbol;
use crate::model::Name;

pub(super) struct Exports {
    /// Each symbol, and whether it is strong. Callers have their own copy of a weak one: it is an
    /// inline function or part of a template instance.
    symbols: FxHashMap<Name, bool>,
    sorted_strong: OnceLock<Vec<Name>>,
    /// The symbols that are exported, and that callers are taken not to use.
    left_out: FxHashSet<Name>,
    /// Whether any symbol, exported or not, is of C++. A C function can take a C++ interface.
    pub has_cpp: bool,
}

impl Exports {
    pub fn of(image: &Image<'_>, is_left_out: impl Fn(&Symbol<'_>) -> bool) -> Self {
        let exported = image.symbols().iter().filter(|s| s.exported && s.address.is_some());
        let (left_out, offered): (Vec<_>, Vec<_>) =
            exported.partition(|symbol| is_left_out(symbol));
        let symbols = offered.iter().map(|symbol| (symbol.name.into(), !symbol.weak)).collect();
        let left_out = left_out.iter().map(|symbol| symbol.name.into()).collect();
        let has_cpp = image.symbols().iter().any(|symbol| is_cpp(symbol.name));
        Self { symbols, sorted_strong: OnceLock::new(), left_out, has_cpp }
    }

    pub fn contains(&self, symbol: &str) -> bool {
        self.symbols.contains_key(symbol)
    }

    pub fn is_left_out(&self, symbol: &str) -> bool {
        self.left_out.contains(symbol) && !self.contains(symbol)
    }

    /// The strong symbols that `later` lacks, in order.
    pub fn lost_in(&self, later: &Self) -> Vec<&Name> {
        let lost = self.symbols.iter().filter(|(name, strong)| **strong && !later.contains(name));
        let mut lost: Vec<&Name> = lost.map(|(name, _)| name).collect();
        lost.sort_unstable();
        lost
    }

    pub fn is_strong(&self, symbol: &str) -> bool {
        self.symbols.get(symbol).is_some_and(|&strong| strong)
    }

    /// Whether the function that had this symbol while it was virtual is there as a plain one.
    pub fn has_non_virtual(&self, symbol: &str) -> bool {
        // MSVC's symbols have one letter for access and virtuality together.
        let letters = [("@@U", "@@Q"), ("@@M", "@@I"), ("@@E", "@@A")];
        if symbol.starts_with('?') {
            letters.iter().any(|(from, to)| {
                symbol.contains(from) && self.contains(&symbol.replacen(from, to, 1))
            })
        } else {
            self.contains(symbol)
        }
    }

    /// The strong symbols that start with `prefix`.
    pub fn starting_with(&self, prefix: String) -> impl Iterator<Item = &Name> {
        let sorted = self.sorted_strong.get_or_init(|| {
            let strong = self.symbols.iter().filter(|(_, strong)| **strong);
            let mut names: Vec<Name> = strong.map(|(name, _)| name.clone()).collect();
            names.sort_unstable();
            names
        });
        let first = sorted.partition_point(|name| **name < *prefix);
        sorted[first..].iter().take_while(move |name| name.starts_with(&prefix))
    }

    /// The strong symbols of a class's members, given its name as Itanium's RTTI spells it.
    pub fn members(&self, mangled: &str) -> impl Iterator<Item = &Name> {
        let class = itanium_scope(mangled);
        let with = move |start: &str| {
            let prefix = format!("{start}{class}");
            let length = prefix.len();
            // A member of a nested class has a second name before its parameters.
            self.starting_with(prefix).filter(move |symbol| !is_nested(&symbol[length..]))
        };
        with("_ZN").chain(with("_ZNK"))
    }

    /// Whether a class exports something that needs its table, if it has one: a constructor, or
    /// the assignment operator that comes with exporting a whole class from a DLL.
    pub fn would_have_table(&self, mangled: &str) -> bool {
        let prefixes = match msvc_scope(mangled) {
            Some(class) => ["??0", "??4"].map(|special| format!("{special}{class}")),
            None => ["C1", "C2"].map(|special| format!("_ZN{}{special}", itanium_scope(mangled))),
        };
        prefixes.into_iter().any(|prefix| self.starting_with(prefix).next().is_some())
    }

    /// Whether a class exports a virtual destructor, given its name as MSVC's RTTI spells it.
    pub fn has_virtual_destructor(&self, mangled: &str) -> bool {
        // Private, protected and public.
        let prefixes = msvc_scope(mangled)
            .map(|class| ['E', 'M', 'U'].map(|access| format!("??1{class}{access}")));
        prefixes.into_iter().flatten().any(|prefix| self.starting_with(prefix).next().is_some())
    }
}

/// A class as its members' symbols spell it, given the spelling of its RTTI.
fn itanium_scope(mangled: &str) -> &str {
    mangled.strip_prefix('N').and_then(|name| name.strip_suffix('E')).unwrap_or(mangled)
}

fn msvc_scope(mangled: &str) -> Option<&str> {
    mangled.strip_prefix(".?A")?.get(1..)
}

/// Whether the length and name at the start of `rest` are followed by another name.
fn is_nested(rest: &str) -> bool {
    let name = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let length = rest[..rest.len() - name.len()].parse::<usize>().ok();
    length
        .and_then(|length| name.get(length..))
        .is_some_and(|after| !after.starts_with(['E', 'B', 'I']))
}
