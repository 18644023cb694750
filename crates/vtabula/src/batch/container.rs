//! What batch calls need of the thing that they run on.

use alloc::vec::Vec;
use core::ops::{ControlFlow, Range};
use core::ptr::NonNull;

use super::argument::Shared;
use super::buffer::Buffer;
use super::every::Every;
use super::lineage::{Interface, Table};
use super::schedule::Schedule;
use super::view::Source;

/// A collection, or a slice of pointers. Its *storage order* is the one in which it is quickest to
/// visit: run by run, or that of the slice.
///
/// Methods take a pointer to the container. Some slices hold their elements in place, and a
/// reference to one of those would conflict with the elements' borrows.
///
/// # Safety
/// `End` has the bytes of `Self` alone, and the methods do as they say.
pub unsafe trait Container {
    /// The `dyn` type of the elements.
    type Object: ?Sized + Interface;
    /// The container at the end of a chain of views. It is unsized, so that views cannot be swapped.
    type End: ?Sized;

    fn end(this: *mut Self) -> *mut Self::End;

    /// # Safety
    /// `view` points to a view of a `Self`, which may be borrowed.
    unsafe fn from_view<V: ?Sized>(view: NonNull<V>) -> NonNull<Self>;

    /// # Safety
    /// `this` may be borrowed.
    unsafe fn len(this: NonNull<Self>) -> usize;

    /// Calls the elements in a range of the storage order, and appends their results.
    ///
    /// # Safety
    /// `range` is in bounds and has not been called yet, and `results` has room for it.
    unsafe fn fill_range<S: Source<Container = Self, Object = Self::Object>, A: Shared, R>(
        call: &mut Every<S, A, R>,
        range: Range<usize>,
        results: &mut Buffer<'_, R>,
    );

    /// Calls every element on this thread, and appends the results in storage order.
    ///
    /// # Safety
    /// `results` has room for them.
    unsafe fn fill<S: Source<Container = Self, Object = Self::Object>, A: Shared, R>(
        call: Every<S, A, R>,
        results: &mut Buffer<'_, R>,
    );

    /// As [`Produce::fill_few`](super::Produce::fill_few).
    ///
    /// # Safety
    /// As there.
    #[inline(always)]
    unsafe fn fill_few<S: Source<Container = Self, Object = Self::Object>, A: Shared, R>(
        call: Every<S, A, R>,
        results: &mut Buffer<'_, R>,
    ) {
        // SAFETY: there is room.
        unsafe { Self::fill(call, results) }
    }

    /// As [`Produce::collect_into`](super::Produce::collect_into).
    fn collect_into<S, A: Shared, R>(call: Every<S, A, R>, target: &mut Vec<R>)
    where
        S: Source<Container = Self, Object = Self::Object, Schedule: Schedule<A, R>>;

    /// As [`Produce::fold`](super::Produce::fold).
    fn fold<S, A: Shared, R, T>(
        call: Every<S, A, R>,
        initial: T,
        combine: impl FnMut(T, R) -> T,
    ) -> T
    where
        S: Source<Container = Self, Object = Self::Object, Schedule: Schedule<A, R>>;

    /// As [`Produce::goes_one_by_one`](super::Produce::goes_one_by_one).
    #[inline(always)]
    fn goes_one_by_one<S: Source<Container = Self, Object = Self::Object>, A: Shared, R>(
        _call: &Every<S, A, R>,
    ) -> bool {
        false
    }

    /// As [`Produce::fold_one_by_one`](super::Produce::fold_one_by_one).
    #[inline(always)]
    fn fold_one_by_one<S, A: Shared, R, T>(
        call: Every<S, A, R>,
        initial: T,
        combine: impl FnMut(T, R) -> T,
    ) -> T
    where
        S: Source<Container = Self, Object = Self::Object, Schedule: Schedule<A, R>>,
    {
        Self::fold(call, initial, combine)
    }

    /// As [`Produce::search`](super::Produce::search).
    fn search<S: Source<Container = Self, Object = Self::Object>, A: Shared, R, B>(
        call: Every<S, A, R>,
        visit: impl FnMut(R) -> ControlFlow<B>,
    ) -> ControlFlow<B>;
}

/// A container whose elements have names: indices or keys.
///
/// # Safety
/// The methods do as they say.
#[diagnostic::on_unimplemented(
    message = "the elements of a `{Self}` have no indices or keys",
    note = "those of a `PolyVec`, a `PolySlotMap` and a slice do"
)]
pub unsafe trait Keyed: Container {
    /// Finds the elements.
    type Locator: Locate<Object = Self::Object>;

    /// # Safety
    /// `this` stays borrowed while the result is in use.
    unsafe fn locator(this: NonNull<Self>) -> Self::Locator;

    /// The elements' keys: in their own order if they have one and `is_ordered`, else as stored.
    ///
    /// # Safety
    /// `this` stays borrowed for `'a`.
    unsafe fn keys<'a>(
        this: NonNull<Self>,
        is_ordered: bool,
    ) -> impl Iterator<Item = <Self::Locator as Locate>::Key>
    where
        Self: 'a;
}

/// Where an element is, and of which type.
pub struct Located<D: ?Sized> {
    pub(crate) object: NonNull<D>,
    /// An address that stands for the type: [`Locate::table`] needs nothing else to tell types apart.
    pub(crate) tag: NonNull<()>,
    /// Its place among [`Locate::runs`], if the container has any.
    pub(crate) run: usize,
}

/// The part of a borrowed container that finds elements. It is small enough to stay in registers.
///
/// # Safety
/// The methods do as they say. Two keys name one element only if no view lends it as `&mut`.
pub unsafe trait Locate: Copy {
    type Object: ?Sized;
    type Key: Copy;

    /// Whether [`Self::positions`] can be `Some`.
    const HAS_POSITIONS: bool = false;

    /// Whether a call that names no element is left out. If not, it panics.
    const SKIPS_MISSING: bool = false;

    fn locate(self, key: Self::Key) -> Option<Located<Self::Object>>;

    /// Panics about a key that names no element.
    fn missing(self, key: Self::Key) -> !;

    /// # Safety
    /// Both parts come from one [`Located`], whose element may be borrowed.
    unsafe fn table(address: NonNull<u8>, tag: NonNull<()>) -> &'static Table;

    /// The tables of a collection's runs, or `None` for those that are empty.
    #[inline(always)]
    fn runs(&self) -> impl ExactSizeIterator<Item = Option<&'static Table>> {
        core::iter::empty()
    }

    /// For each run, the positions of its elements, if the container keeps them in rising order.
    fn positions(&self) -> Option<&[Vec<u32>]> {
        None
    }

    /// Whether `key` is the index `position`.
    fn is_at(_key: Self::Key, _position: usize) -> bool {
        false
    }
}

#[cold]
#[inline(never)]
pub(crate) fn index_out_of_bounds(index: usize, len: usize) -> ! {
    panic!("a call names the element at index {index}, but there are only {len}")
}
