//! Finds, while compiling, the references that cannot cross in the place where they stand.

use vtabula_description::Kind;

use super::description::{Access, Numbering, Piece, Type};

/// Where a type stands.
#[derive(Clone, Copy)]
enum Place {
    /// It lasts for the call, so the receiver has room for copies and proxies.
    Argument,
    /// In an argument that is copied from behind a `&`.
    Copied,
    /// It borrows from an object, whose proxy has room for more proxies.
    Result,
    /// It may last for ever.
    Static,
}

const COPY_OUTLIVES_CALL: &str = "this reference would outlive the call, so it can only point to \
    plain data: `str`, numbers, and `#[repr(C)]` types of those. Use an owned type, such as `Vec<T>`";
const STATIC_OBJECT: &str =
    "a `&'static dyn` cannot cross to or from a plugin; use `Arc<dyn Trait>` or `Box<dyn Trait>`";
const EXCLUSIVE_IN_COPY: &str =
    "a `&mut` behind a `&` cannot cross to or from a plugin; make both `&`, or pass it by value";

/// The first reason why `ty` cannot stand in `place`. `seen` has the definitions already searched.
const fn problem(mut ty: Type, place: Place, seen: &mut [Numbering; 4]) -> Option<&'static str> {
    while let [piece, rest @ ..] = ty {
        let found = match *piece {
            Piece::Text(_) | Piece::Number(_) | Piece::Lifetime => None,
            Piece::Type(ty) | Piece::Result(ty) => problem(ty, place, seen),
            Piece::List(types) => problem_in_list(types, place, seen),
            Piece::Static(ty) => match problem(ty, Place::Static, seen) {
                None if matches!(place, Place::Copied) => problem(ty, place, seen),
                found => found,
            },
            Piece::Reference { is_exclusive, access, target } => match (place, access) {
                (Place::Copied, _) if is_exclusive => Some(EXCLUSIVE_IN_COPY),
                (Place::Result | Place::Static, Access::Copy) => Some(COPY_OUTLIVES_CALL),
                (Place::Static, Access::Proxy) => Some(STATIC_OBJECT),
                (_, Access::Copy) if is_exclusive => problem(target, Place::Static, seen),
                (_, Access::Copy) => problem(target, Place::Copied, seen),
                (_, Access::Direct | Access::Proxy) => None,
            },
            Piece::Defined { key, definition } => {
                // SAFETY: by the field's invariant.
                let definition = unsafe { &*definition };
                // An interface's methods are checked where it is declared.
                if matches!(definition.kind, Kind::Interface) || !seen[place as usize].number(key).1
                {
                    None
                } else {
                    problem_in_list(definition.members, place, seen)
                }
            }
        };
        if found.is_some() {
            return found;
        }
        ty = rest;
    }
    None
}

const fn problem_in_list(
    mut types: &[Type],
    place: Place,
    seen: &mut [Numbering; 4],
) -> Option<&'static str> {
    while let [ty, rest @ ..] = types {
        if let found @ Some(_) = problem(ty, place, seen) {
            return found;
        }
        types = rest;
    }
    None
}

const fn first_problem(ty: Type, place: Place) -> Option<&'static str> {
    problem(ty, place, &mut [const { Numbering::new() }; 4])
}

/// Why `ty` cannot be an argument, if it cannot.
pub const fn check_argument(ty: Type) -> Option<&'static str> {
    first_problem(ty, Place::Argument)
}

/// Why `ty` cannot be a result, if it cannot.
pub const fn check_result(ty: Type) -> Option<&'static str> {
    first_problem(ty, Place::Result)
}

/// Whether the result `ty` borrows objects, whose proxies have to be kept.
pub(super) const fn borrows_objects(ty: Type) -> bool {
    first_problem(ty, Place::Static).is_some()
}
