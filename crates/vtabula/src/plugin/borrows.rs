//! Finds, while compiling, the references that cannot cross in the place where they stand.

use vtabula_description::{Kind, MOST_DEFINITIONS};

use super::description::{Access, Definition, Numbering, Piece, Type};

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

const PLACES: usize = 4;

/// Why a type cannot stand somewhere.
type Problem = Option<&'static str>;

const COPY_OUTLIVES_CALL: &str = "this reference would outlive the call, so it can only point to \
    plain data: `str`, numbers, and `#[repr(C)]` types of those. Use an owned type, such as `Vec<T>`";
const STATIC_OBJECT: &str =
    "a `&'static dyn` cannot cross to or from a plugin; use `Arc<dyn Trait>` or `Box<dyn Trait>`";
const EXCLUSIVE_IN_COPY: &str =
    "a `&mut` behind a `&` cannot cross to or from a plugin; make both `&`, or pass it by value";

/// Definitions wait their turn here, because rustc allows a constant only 128 nested calls.
struct Search {
    seen: [Numbering; PLACES],
    /// Invariant: the first `len` are set.
    waiting: [Option<(&'static Definition, Place)>; PLACES * MOST_DEFINITIONS],
    len: usize,
}

impl Search {
    const fn run(ty: Type, place: Place) -> Problem {
        let (seen, waiting) = ([Numbering::new(); PLACES], [None; PLACES * MOST_DEFINITIONS]);
        let mut search = Self { seen, waiting, len: 0 };
        let mut problem = search.ty(ty, place);
        while problem.is_none() && search.len > 0 {
            search.len -= 1;
            let (definition, place) = search.waiting[search.len].expect("by the invariant");
            problem = search.list(definition.members, place);
        }
        problem
    }

    const fn list(&mut self, mut types: &[Type], place: Place) -> Problem {
        while let [ty, rest @ ..] = types {
            if let found @ Some(_) = self.ty(ty, place) {
                return found;
            }
            types = rest;
        }
        None
    }

    const fn ty(&mut self, mut ty: Type, place: Place) -> Problem {
        while let [piece, rest @ ..] = ty {
            let found = match *piece {
                Piece::Text(_) | Piece::Number(_) | Piece::Lifetime => None,
                Piece::Type(ty) | Piece::Result(ty) => self.ty(ty, place),
                Piece::List(types) => self.list(types, place),
                Piece::Static(ty) => match self.ty(ty, Place::Static) {
                    None if matches!(place, Place::Copied) => self.ty(ty, place),
                    found => found,
                },
                Piece::Reference { is_exclusive, access, target } => match (place, access) {
                    (Place::Copied, _) if is_exclusive => Some(EXCLUSIVE_IN_COPY),
                    (Place::Result | Place::Static, Access::Copy) => Some(COPY_OUTLIVES_CALL),
                    (Place::Static, Access::Proxy) => Some(STATIC_OBJECT),
                    (_, Access::Copy) if is_exclusive => self.ty(target, Place::Static),
                    (_, Access::Copy) => self.ty(target, Place::Copied),
                    (_, Access::Direct | Access::Proxy) => None,
                },
                Piece::Defined { key, definition } => {
                    // SAFETY: by the field's invariant.
                    self.postpone(key, unsafe { &*definition }, place);
                    None
                }
            };
            if found.is_some() {
                return found;
            }
            ty = rest;
        }
        None
    }

    const fn postpone(&mut self, key: u128, definition: &'static Definition, place: Place) {
        // An interface's methods are checked where it is declared.
        if !matches!(definition.kind, Kind::Interface) && self.seen[place as usize].insert(key) {
            self.waiting[self.len] = Some((definition, place));
            self.len += 1;
        }
    }
}

/// Why `ty` cannot be an argument, if it cannot.
pub const fn check_argument(ty: Type) -> Option<&'static str> {
    Search::run(ty, Place::Argument)
}

/// Why `ty` cannot be a result, if it cannot.
pub const fn check_result(ty: Type) -> Option<&'static str> {
    Search::run(ty, Place::Result)
}

/// Whether the result `ty` borrows objects, whose proxies have to be kept.
pub const fn borrows_objects(ty: Type) -> bool {
    Search::run(ty, Place::Static).is_some()
}
