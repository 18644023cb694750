//! How `#[cpp]` on an `impl` tells the class which methods it overrides.

use core::marker::PhantomData;

/// Whether a method of the subclass `T` goes into the vtable. One type cannot borrow another's promise.
pub struct Override<T>(State, PhantomData<fn(T) -> T>);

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

/// A class with C++ parts, which C++ may call from several threads though it is not `Sync`.
pub struct SharesBase;

/// Implemented by [`Harmless`] alone.
#[diagnostic::on_unimplemented(
    message = "this override takes a `Super` of a class that is not `Sync`, so it needs an `unsafe impl`",
    label = "if C++ calls it from several threads at once, `safe` functions could race on the base",
    note = "or declare the class `sync` or `single_thread`"
)]
pub trait SafeToReachBase {}

impl SafeToReachBase for Harmless {}

/// Compiles only where an override in a plain `impl` may take a `Super`.
pub const fn assert_base_is_safe<Class: SafeToReachBase>(_: &Class) {}

impl<T> Override<T> {
    /// The slot keeps the base's function.
    pub const INHERITED: Self = Self(State::Inherited, PhantomData);

    /// An override in a plain `impl`.
    pub const fn safe<Method: SafeToOverride>(_: &Method) -> Self {
        Self(State::Safe, PhantomData)
    }

    /// An override in an `unsafe impl`.
    ///
    /// # Safety
    /// The pointers that it hands C++ are what C++ expects.
    pub const unsafe fn vouched() -> Self {
        Self(State::Vouched, PhantomData)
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

/// The parameter that keeps a virtual call from passing for the base's version.
pub enum VirtualCallNeedsThis {}

/// The body of a trait method that has no meaning apart from the C++ object.
#[cold]
#[track_caller]
pub fn needs_object<R>(method: &str) -> R {
    panic!("`{method}` needs the C++ object: call it on the `Subclass`, not on the Rust value")
}
