//! Which classes C++ may copy by their bytes when it passes them.

/// How a class declares its copy constructor, or its move constructor. Of several, give the greatest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Constructor {
    /// Not declared.
    #[default]
    Undeclared,
    /// Declared `= delete`.
    Deleted,
    /// Declared `= default` in the class.
    Defaulted,
    /// Declared, with a body here or elsewhere.
    Provided,
}

/// What one class declares, without its bases and fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OwnMembers {
    /// It has a virtual function or a virtual base.
    pub is_dynamic: bool,
    /// Its copy constructor.
    pub copy_constructor: Constructor,
    /// Its move constructor.
    pub move_constructor: Constructor,
    /// It declares a move assignment, which deletes the implicit copy constructor.
    pub has_move_assignment: bool,
    /// Its destructor has a body.
    pub has_provided_destructor: bool,
}

/// What is trivial about a class.
///
/// ```
/// use vtabula_abi::rules::OwnMembers;
///
/// // struct Handle { int fd; ~Handle(); };  struct Holder { Handle handle; };
/// let handle = OwnMembers { has_provided_destructor: true, ..OwnMembers::default() }.triviality();
/// let holder = OwnMembers::default().triviality().with_part(handle);
/// assert!(holder.has_trivial_copy && !holder.is_trivial_for_calls);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Triviality {
    /// C++ passes it as C passes a struct with the same fields (Itanium C++ ABI, section 1.1).
    pub is_trivial_for_calls: bool,
    /// It has a copy constructor that copies its bytes. MSVC passes such a class in registers if it
    /// is small, whatever its destructor does.
    pub has_trivial_copy: bool,
}

impl OwnMembers {
    /// What is trivial about the class if all its bases and fields are trivial.
    pub fn triviality(self) -> Triviality {
        use Constructor::{Defaulted, Deleted, Provided, Undeclared};
        let declares_move = self.move_constructor != Undeclared || self.has_move_assignment;
        let copy = match self.copy_constructor {
            Undeclared if declares_move => Deleted,
            Undeclared => Defaulted,
            declared => declared,
        };
        let is_static = !self.is_dynamic;
        Triviality {
            is_trivial_for_calls: is_static
                && copy.max(self.move_constructor) == Defaulted
                && !self.has_provided_destructor,
            has_trivial_copy: is_static && copy != Deleted && copy != Provided,
        }
    }
}

impl Triviality {
    /// That of a number, a pointer or a C struct.
    pub const TRIVIAL: Self = Self { is_trivial_for_calls: true, has_trivial_copy: true };

    /// What stays trivial once the class has `part` as a base or a field.
    #[must_use]
    pub fn with_part(self, part: Self) -> Self {
        Self {
            is_trivial_for_calls: self.is_trivial_for_calls && part.is_trivial_for_calls,
            has_trivial_copy: self.has_trivial_copy && part.has_trivial_copy,
        }
    }
}
