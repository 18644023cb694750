//! How a batch call hands one argument to many elements.

/// What a batch call can take by value.
#[diagnostic::on_unimplemented(
    message = "a batch call cannot give `{Self}` to every element",
    label = "`{Self}` is not `Clone`",
    note = "loop over `iter()` or `iter_mut()`, or let the method take a reference"
)]
pub trait Argument: Clone {}

#[diagnostic::do_not_recommend]
impl<A: Clone> Argument for A {}

/// An argument passed by value.
///
/// A loop is compiled before anyone calls it, and so for types that are not `Clone` too. Where it
/// can see that the type is, it gets the inherent `copy`, which inlines. Elsewhere method lookup
/// falls back to [`CopyThroughPointer`], which uses the caller's proof.
#[derive(Clone)]
pub struct Cloned<A> {
    value: A,
    clone: fn(&A) -> A,
}

impl<A: Clone> Cloned<A> {
    /// Keeps `value` for a batch call.
    #[inline(always)]
    pub fn new(value: A) -> Self {
        Self { value, clone: A::clone }
    }

    /// One element's copy.
    #[inline(always)]
    pub fn copy(&self) -> A {
        self.value.clone()
    }
}

/// The fallback for [`Cloned::copy`].
pub trait CopyThroughPointer<A> {
    /// One element's copy.
    fn copy(&self) -> A;
}

impl<A> CopyThroughPointer<A> for Cloned<A> {
    #[inline(always)]
    fn copy(&self) -> A {
        (self.clone)(&self.value)
    }
}
