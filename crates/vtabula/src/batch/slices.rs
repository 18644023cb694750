//! Batch calls on a slice of pointers, whose objects stay where they are.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::ops::{ControlFlow, Range};
use core::ptr::{self, NonNull};

use super::argument::Shared;
use super::buffer::{Buffer, append_to};
use super::container::{Container, Keyed, Locate, Located, index_out_of_bounds};
use super::every::{Every, Indices};
use super::kind::Boxes;
use super::lineage::Table;
#[cfg(feature = "rayon")]
use super::parallel::Parallel;
use super::produce::Produce;
use super::schedule::{Schedule, Sequential};
use super::sequence::Sequence;
use super::view::{CallsView, EveryElement, ListedCalls, Source, View, view, view_mut};
use crate::fat::{self, Metadata};
use crate::pointers::thin::counts::Counter;
use crate::{Inline, Small, ThinBox, ThinMut, ThinRef, ThinShared};

/// Batch calls for a slice, array or `Vec` of pointers to trait objects. The trait needs
/// [`#[interface(boxes)]`](crate::interface).
///
/// A call takes about a thousand elements at a time, sorts them by type, and makes one indirect call
/// per type. Results come in the order of the slice. Side effects do not, so the elements should not
/// depend on one another.
///
/// ```
/// use vtabula::{Batch, interface};
///
/// #[interface(boxes)]
/// trait Shape {
///     fn area(&self) -> f32;
///     fn grow(&mut self, by: f32);
/// }
/// # struct Square(f32);
/// # impl Shape for Square {
/// #     fn area(&self) -> f32 { self.0 * self.0 }
/// #     fn grow(&mut self, by: f32) { self.0 += by }
/// # }
///
/// let mut shapes: Vec<Box<dyn Shape>> = vec![Box::new(Square(1.0)), Box::new(Square(2.0))];
/// shapes.batch_mut().grow(1.0);
/// shapes.calls_mut().grow([(1, 2.0)]);
/// assert_eq!(shapes.batch().area().into_vec(), [4.0, 25.0]);
/// ```
pub trait Batch: sealed::Slice<Pointer: Pointer<Object: Boxes>> {
    /// Lends a view with the trait's `&self` methods. Each calls the method on every element.
    #[inline]
    fn batch(&self) -> &View<[Self::Pointer]> {
        // SAFETY: the loops run on this thread.
        unsafe { view::<EveryElement, _, Sequential>(self.pointers()) }
    }

    /// As [`batch`](Self::batch), with the `&mut self` methods too.
    #[inline]
    fn batch_mut(&mut self) -> &mut View<[Self::Pointer]>
    where
        Self::Pointer: PointerMut,
    {
        // SAFETY: each pointer is the only one to its object, and the loops run on this thread.
        unsafe { view_mut::<EveryElement, _, Sequential>(self.pointers_mut()) }
    }

    /// Lends a view with the trait's `&self` methods. Each takes a list of calls: an index and the
    /// arguments in a tuple, or the index alone if there are no arguments.
    #[inline]
    fn calls(&self) -> &CallsView<[Self::Pointer]> {
        // SAFETY: as in `batch`.
        unsafe { view::<ListedCalls, _, Sequential>(self.pointers()) }
    }

    /// As [`calls`](Self::calls), with the `&mut self` methods too.
    #[inline]
    fn calls_mut(&mut self) -> &mut CallsView<[Self::Pointer]>
    where
        Self::Pointer: PointerMut,
    {
        // SAFETY: as in `batch_mut`.
        unsafe { view_mut::<ListedCalls, _, Sequential>(self.pointers_mut()) }
    }

    /// As [`batch`](Self::batch), on rayon's threads if the call is long enough to gain by that.
    #[cfg(feature = "rayon")]
    #[inline]
    fn par_batch(&self) -> &View<[Self::Pointer], Parallel>
    where
        Object<Self>: Sync,
    {
        // SAFETY: the objects may be shared with other threads, which only read the pointers.
        unsafe { view::<EveryElement, _, Parallel>(self.pointers()) }
    }

    /// As [`par_batch`](Self::par_batch), with the `&mut self` methods too.
    #[cfg(feature = "rayon")]
    #[inline]
    fn par_batch_mut(&mut self) -> &mut View<[Self::Pointer], Parallel>
    where
        Self::Pointer: PointerMut,
        Object<Self>: Send + Sync,
    {
        // SAFETY: as in `batch_mut` and `par_batch`, and the objects may be sent too.
        unsafe { view_mut::<EveryElement, _, Parallel>(self.pointers_mut()) }
    }

    /// As [`calls`](Self::calls), on rayon's threads if the calls are long enough to gain by that.
    #[cfg(feature = "rayon")]
    #[inline]
    fn par_calls(&self) -> &CallsView<[Self::Pointer], Parallel>
    where
        Object<Self>: Sync,
    {
        // SAFETY: as in `par_batch`.
        unsafe { view::<ListedCalls, _, Parallel>(self.pointers()) }
    }

    /// As [`par_calls`](Self::par_calls), with the `&mut self` methods too.
    #[cfg(feature = "rayon")]
    #[inline]
    fn par_calls_mut(&mut self) -> &mut CallsView<[Self::Pointer], Parallel>
    where
        Self::Pointer: PointerMut,
        Object<Self>: Send + Sync,
    {
        // SAFETY: as in `par_batch_mut`.
        unsafe { view_mut::<ListedCalls, _, Parallel>(self.pointers_mut()) }
    }
}

#[cfg(feature = "rayon")]
type Object<S> = <<S as sealed::Slice>::Pointer as Pointer>::Object;

impl<P: Pointer<Object: Boxes>> Batch for [P] {}

mod sealed {
    /// `[Self::Pointer]`.
    pub trait Slice {
        type Pointer;
        fn pointers(&self) -> &[Self::Pointer];
        fn pointers_mut(&mut self) -> &mut [Self::Pointer];
    }

    impl<P> Slice for [P] {
        type Pointer = P;

        #[inline(always)]
        fn pointers(&self) -> &[P] {
            self
        }

        #[inline(always)]
        fn pointers_mut(&mut self) -> &mut [P] {
            self
        }
    }
}

/// A pointer whose slices have [batch calls](Batch): `Box`, `Rc`, `Arc`, a reference, or one of this
/// crate's.
///
/// # Safety
/// Only this crate implements it.
pub unsafe trait Pointer {
    /// The `dyn` type that it points to.
    type Object: ?Sized;

    /// Finds the object, and makes no reference that would end the use of an earlier result.
    ///
    /// # Safety
    /// `this` may be borrowed.
    #[doc(hidden)]
    unsafe fn __object(this: NonNull<Self>) -> NonNull<Self::Object>;
}

/// A [`Pointer`] that is the only way to its object.
///
/// # Safety
/// Only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` shares its object, so a batch call cannot change it",
    note = "`batch()` and `calls()` have the `&self` methods"
)]
pub unsafe trait PointerMut: Pointer {}

macro_rules! pointers {
    ($($(#[$condition:meta])? [$($generics:tt)*] $pointer:ty => |$this:ident| $object:expr;)*) => {$(
        $(#[$condition])?
        // SAFETY: none of these makes a reference to the object, or a `&mut` to the pointer.
        unsafe impl<D: ?Sized, $($generics)*> Pointer for $pointer {
            type Object = D;

            #[inline(always)]
            unsafe fn __object($this: NonNull<Self>) -> NonNull<D> {
                // SAFETY: the pointer may be read, and is not null.
                unsafe { $object }
            }
        }
    )*};
}

pointers! {
    [] Box<D> => |this| NonNull::new_unchecked(&raw mut **this.as_ptr());
    [] &mut D => |this| this.cast::<NonNull<D>>().read();
    [] &D => |this| this.cast::<NonNull<D>>().read();
    [] Rc<D> => |this| NonNull::new_unchecked(Rc::as_ptr(this.as_ref()).cast_mut());
    #[cfg(target_has_atomic = "ptr")]
    [] alloc::sync::Arc<D> =>
        |this| NonNull::new_unchecked(alloc::sync::Arc::as_ptr(this.as_ref()).cast_mut());
    [] ThinBox<D> => |this| Self::object(this);
    [C: Counter] ThinShared<D, C> => |this| Self::object(this);
    [] ThinRef<'_, D> => |this| Self::object(this);
    [] ThinMut<'_, D> => |this| Self::object(this);
    [const N: usize, A] Inline<D, N, A> => |this| Self::object(this);
    [const N: usize, A] Small<D, N, A> => |this| Self::object(this);
}

// SAFETY: these own their object, or borrow it exclusively.
unsafe impl<D: ?Sized> PointerMut for Box<D> {}
// SAFETY: as for `Box`.
unsafe impl<D: ?Sized> PointerMut for &mut D {}
// SAFETY: as for `Box`.
unsafe impl<D: ?Sized> PointerMut for ThinBox<D> {}
// SAFETY: as for `Box`.
unsafe impl<D: ?Sized> PointerMut for ThinMut<'_, D> {}
// SAFETY: as for `Box`.
unsafe impl<D: ?Sized, const N: usize, A> PointerMut for Inline<D, N, A> {}
// SAFETY: as for `Box`.
unsafe impl<D: ?Sized, const N: usize, A> PointerMut for Small<D, N, A> {}

/// A slice at the end of a chain of views. It has no methods for a view to deref to.
#[repr(transparent)]
pub struct End<P>([P]);

// SAFETY: `End` is the slice, and each method hands its indices to a sequence once.
unsafe impl<P: Pointer<Object: Boxes>> Container for [P] {
    type Object = P::Object;
    type End = End<P>;

    #[inline(always)]
    fn end(this: *mut [P]) -> *mut End<P> {
        this as *mut End<P>
    }

    #[inline(always)]
    unsafe fn from_view<V: ?Sized>(view: NonNull<V>) -> NonNull<[P]> {
        const { assert!(size_of::<NonNull<V>>() == size_of::<NonNull<[P]>>()) };
        // SAFETY: a view of a slice ends in the slice, and so a pointer to it is one to the slice.
        unsafe { ptr::from_ref(&view).cast::<NonNull<[P]>>().read() }
    }

    #[inline(always)]
    unsafe fn len(this: NonNull<[P]>) -> usize {
        this.len()
    }

    #[inline(always)]
    unsafe fn fill_range<S: Source<Container = Self, Object = P::Object>, A: Shared, R>(
        call: &mut Every<S, A, R>,
        range: Range<usize>,
        results: &mut Buffer<'_, R>,
    ) {
        // SAFETY: the contract is the same.
        unsafe { call.by_ref().into_sequence(Pointers(call.container), range).fill(results) }
    }

    #[inline(always)]
    unsafe fn fill<S: Source<Container = Self, Object = P::Object>, A: Shared, R>(
        call: Every<S, A, R>,
        results: &mut Buffer<'_, R>,
    ) {
        // SAFETY: the contract is the same.
        unsafe { whole_sequence(call).fill(results) }
    }

    #[inline(always)]
    fn collect_into<S, A: Shared, R>(call: Every<S, A, R>, target: &mut Vec<R>)
    where
        S: Source<Container = Self, Object = P::Object, Schedule: Schedule<A, R>>,
    {
        // SAFETY: there is room for each element's result.
        append_to(
            target,
            call.len(),
            #[inline(always)]
            |results| unsafe { S::Schedule::fill(call, results) },
        );
    }

    #[inline(always)]
    fn fold<S, A: Shared, R, T>(
        call: Every<S, A, R>,
        initial: T,
        combine: impl FnMut(T, R) -> T,
    ) -> T
    where
        S: Source<Container = Self, Object = P::Object, Schedule: Schedule<A, R>>,
    {
        if const { !S::Schedule::IS_SEQUENTIAL } {
            return call.fold_collected(initial, combine);
        }
        whole_sequence(call).fold(initial, combine)
    }

    #[inline(always)]
    fn goes_one_by_one<S: Source<Container = Self, Object = P::Object>, A: Shared, R>(
        call: &Every<S, A, R>,
    ) -> bool {
        whole_sequence(call.by_ref()).goes_one_by_one()
    }

    #[inline(always)]
    fn fold_one_by_one<S: Source<Container = Self, Object = P::Object>, A: Shared, R, T>(
        call: Every<S, A, R>,
        initial: T,
        combine: impl FnMut(T, R) -> T,
    ) -> T {
        whole_sequence(call).fold_one_by_one(initial, combine)
    }

    #[inline(always)]
    fn search<S: Source<Container = Self, Object = P::Object>, A: Shared, R, B>(
        call: Every<S, A, R>,
        visit: impl FnMut(R) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        whole_sequence(call).search(visit)
    }
}

#[inline(always)]
fn whole_sequence<P, S, A: Shared, R>(
    call: Every<S, A, R>,
) -> Sequence<S, Pointers<P>, Indices<Pointers<P>, A>, R>
where
    P: Pointer<Object: Boxes>,
    S: Source<Container = [P], Object = P::Object>,
{
    let (pointers, len) = (Pointers(call.container), call.len());
    // SAFETY: these are the call's elements. It is used up, or if it is borrowed, it is not run.
    unsafe { call.into_sequence(pointers, 0..len) }
}

// SAFETY: the keys are the slice's indices.
unsafe impl<P: Pointer<Object: Boxes>> Keyed for [P] {
    type Locator = Pointers<P>;

    #[inline(always)]
    unsafe fn locator(this: NonNull<[P]>) -> Pointers<P> {
        Pointers(this)
    }

    #[inline(always)]
    unsafe fn keys<'a>(this: NonNull<[P]>, _: bool) -> impl Iterator<Item = usize>
    where
        Self: 'a,
    {
        0..this.len()
    }
}

/// Invariant: the slice is borrowed.
pub struct Pointers<P>(NonNull<[P]>);

impl<P> Clone for Pointers<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for Pointers<P> {}

// SAFETY: the tag is the object's vtable, and the table is reached through that same vtable.
unsafe impl<P: Pointer<Object: Boxes>> Locate for Pointers<P> {
    type Object = P::Object;
    type Key = usize;

    #[inline(always)]
    fn locate(self, index: usize) -> Option<Located<P::Object>> {
        if index >= self.0.len() {
            return None;
        }
        // SAFETY: the index is in bounds, and by the invariant the pointer is borrowed.
        let object = unsafe { P::__object(self.0.cast::<P>().add(index)) };
        Some(Located { object, tag: fat::split(object).1.word(), run: 0 })
    }

    #[inline(always)]
    fn missing(self, index: usize) -> ! {
        index_out_of_bounds(index, self.0.len())
    }

    #[inline]
    unsafe fn table(address: NonNull<u8>, vtable: NonNull<()>) -> &'static Table {
        // SAFETY: the two halves of one object, which may be borrowed.
        let object =
            unsafe { fat::join::<P::Object>(address, Metadata::from_word(vtable)).as_ref() };
        &P::Object::__kind(object).table
    }
}
