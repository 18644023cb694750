//! Which values carry a pointer that their type does not show.

use std::collections::HashSet;
use std::hash::Hash;

/// What a value of some type `T` consists of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Contents<T> {
    /// Nothing in which safe Rust can put an address: a number, an owner, or an opaque class.
    Inert,
    /// A raw pointer, or a type of which nothing is known.
    Pointer,
    /// The fields of a struct that Rust copies freely, or the element of an array.
    Parts(Vec<T>),
}

/// Whether a value of type `ty` is or holds a pointer that safe Rust can forge or leave dangling.
///
/// `contents` describes one type, and is asked about each type at most once.
///
/// ```
/// use vtabula_abi::rules::{Contents, holds_pointer};
///
/// let contents = |ty: &&str| match *ty {
///     "Entry" => Contents::Parts(vec!["int", "Slice"]),
///     "Slice" => Contents::Parts(vec!["const char*", "int"]),
///     "Point" => Contents::Parts(vec!["int", "int"]),
///     "const char*" => Contents::Pointer,
///     _ => Contents::Inert,
/// };
/// assert!(holds_pointer("Entry", contents));
/// assert!(!holds_pointer("Point", contents));
/// ```
pub fn holds_pointer<T: Eq + Hash>(ty: T, mut contents: impl FnMut(&T) -> Contents<T>) -> bool {
    let (mut pending, mut seen) = (vec![ty], HashSet::new());
    while let Some(ty) = pending.pop() {
        if seen.contains(&ty) {
            continue;
        }
        match contents(&ty) {
            Contents::Inert => {}
            Contents::Pointer => return true,
            Contents::Parts(parts) => pending.extend(parts),
        }
        seen.insert(ty);
    }
    false
}
