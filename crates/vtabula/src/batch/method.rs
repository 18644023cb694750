//! One method of a view: the way to its loops, and the ordinary call that they stand for.

use core::marker::PhantomData;
use core::mem;
use core::ptr::NonNull;

use super::lineage::Table;
use super::loops::{Loops, Receiver};
use super::view::Source;

/// Holds for `fn(T)` if `T` is `Argument`, and so has no lifetime that the function binds.
#[diagnostic::on_unimplemented(
    message = "this method cannot be batched, because a generic type in its signature hides a lifetime",
    note = "write the lifetime out, as in `Context<'_>`"
)]
pub trait HidesNoLifetime<Argument> {}

impl<Argument> HidesNoLifetime<Argument> for fn(Argument) {}

/// A method that takes the arguments `V` and gives `R`.
pub struct Method<S: Source, V, R> {
    /// Invariant: in the table that `S` leads to, the loops here have those types.
    pub(super) index: usize,
    /// Calls the method through the vtable.
    direct: unsafe fn(NonNull<S::Object>, V) -> (R,),
    pub(super) takes_mut_self: bool,
    /// Whether its signature shows that it changes the element or an argument.
    pub(super) mutates: bool,
    source: PhantomData<fn() -> S>,
}

impl<S: Source, V, R> Method<S, V, R> {
    /// `direct` is what proves a view. It is safe code that calls the trait's method, and the bound
    /// here shows that it takes the view's own receiver `E` and arguments, and gives its result. The
    /// result is in a tuple so that nothing in `direct` can coerce it.
    ///
    /// # Safety
    /// 1. `direct` is a function pointer, and `E` a reference to `S::Object`.
    /// 2. It passes its arguments, with no coercion, to the method at `index` of the view's trait.
    #[inline(always)]
    pub unsafe fn new<E: Receiver, F: FnOnce(E, V) -> (R,)>(
        index: usize,
        mutates: bool,
        direct: F,
    ) -> Self {
        // SAFETY: it is a function pointer, and a `NonNull` is passed as a reference is (1).
        let direct = unsafe { mem::transmute_copy(&direct) };
        Self { index, direct, takes_mut_self: E::IS_EXCLUSIVE, mutates, source: PhantomData }
    }

    /// A number that is likely to differ between methods.
    #[cfg(feature = "rayon")]
    #[inline(always)]
    pub(super) fn address(&self) -> usize {
        self.direct as usize
    }

    /// Makes one call through the vtable, which is faster than a loop that has few to make.
    ///
    /// # Safety
    /// `object` may be borrowed as the method does, for as long as its signature says.
    #[inline(always)]
    pub(super) unsafe fn call(&self, object: NonNull<S::Object>, values: V) -> R {
        // SAFETY: the contract is the same.
        unsafe { (self.direct)(object, values).0 }
    }
}

impl<S: Source, V, R> Clone for Method<S, V, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: Source, V, R> Copy for Method<S, V, R> {}

/// A type's loops for the method at `index`.
///
/// # Safety
/// `table` is that of an element of `S`, and `index` that of one of its [`Method`]s.
#[inline(always)]
pub(super) unsafe fn loops_at<S: Source>(table: &'static Table, index: usize) -> &'static Loops {
    // SAFETY: by the invariant of `Method::index`.
    unsafe { S::table(table).loops.get_unchecked(index) }
}
