//! Which classes Rust can own through a pointer.

/// What decides whether `delete` on a pointer to a class is right, whatever the pointer leads to.
///
/// ```
/// use vtabula_abi::rules::Deletion;
///
/// // struct Task { virtual void run(); };
/// let task = Deletion { is_polymorphic: true, can_destroy: true, ..Deletion::default() };
/// assert!(!task.can_be_owned());
/// assert!(Deletion { is_final: true, ..task }.can_be_owned());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Deletion {
    /// The class declares or inherits a virtual function.
    pub is_polymorphic: bool,
    /// The class is declared `final`.
    pub is_final: bool,
    /// Some final overrider is pure.
    pub is_abstract: bool,
    /// The class declares or inherits a virtual destructor.
    pub has_virtual_destructor: bool,
    /// The destructor is public and not deleted, and Rust has a way to call it.
    pub can_destroy: bool,
    /// The class's `operator delete` is deleted or out of reach.
    pub forbids_delete: bool,
}

impl Deletion {
    /// Whether `delete` goes through the vtable, and so is right for every derived class too.
    pub fn is_virtual(self) -> bool {
        self.has_virtual_destructor && self.can_destroy
    }

    /// Whether an `Own` may hold the class.
    ///
    /// Without a virtual destructor, the pointer must lead to exactly this class. That is taken to
    /// hold for a `final` class, and for one without virtual functions.
    pub fn can_be_owned(self) -> bool {
        let is_exact = (self.is_final || !self.is_polymorphic) && !self.is_abstract;
        self.is_virtual() || is_exact && self.can_destroy && !self.forbids_delete
    }
}
