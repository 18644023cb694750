//! How `#[cpp]` on an `impl` tells the class which methods it overrides.

/// Whether a method of a subclass goes into the vtable.
#[derive(Clone, Copy)]
pub struct Override(State);

#[derive(Clone, Copy)]
enum State {
    Inherited,
    Safe,
    Vouched,
}

/// A method that any code may override.
pub struct Harmless;

/// A method whose override hands C++ a pointer.
pub struct HandsOutPointers;

/// Implemented by [`Harmless`] alone.
#[diagnostic::on_unimplemented(
    message = "this override hands C++ a pointer, so it needs an `unsafe impl`",
    label = "Rust cannot check that the pointer is valid for as long as C++ uses it"
)]
pub trait SafeToOverride {}

impl SafeToOverride for Harmless {}

impl Override {
    /// The slot keeps the base's function.
    pub const INHERITED: Self = Self(State::Inherited);

    /// An override in a plain `impl`.
    pub const fn safe<Method: SafeToOverride>(_: &Method) -> Self {
        Self(State::Safe)
    }

    /// An override in an `unsafe impl`.
    ///
    /// # Safety
    /// The pointers that it hands C++ are what C++ expects.
    pub const unsafe fn vouched() -> Self {
        Self(State::Vouched)
    }

    /// Whether the slot gets the override.
    pub const fn applies(self, hands_out_pointers: bool) -> bool {
        match self.0 {
            State::Inherited => false,
            State::Safe => !hands_out_pointers,
            State::Vouched => true,
        }
    }
}

/// The parameter of a base version that does not exist, because the method is pure.
pub enum PureMethodHasNoBaseVersion {}

/// The body of a trait method that has no meaning apart from the C++ object.
#[cold]
#[track_caller]
pub fn needs_object<R>(method: &str) -> R {
    panic!("`{method}` needs the C++ object: call it on the `Subclass`, not on the Rust value")
}
