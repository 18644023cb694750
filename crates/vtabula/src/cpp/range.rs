//! Iteration over what C++'s range-based `for` takes. `vtabula/calls.h` has the C++ side.

use core::iter::FusedIterator;
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::{fmt, ptr};

use super::init::init;
use super::{Concrete, Delete, Own};

/// Where C++ keeps its two iterators, or a pointer to them. It may be moved.
#[repr(C)]
pub struct Room([MaybeUninit<*mut ()>; 4]);

type Read = unsafe extern "C-unwind" fn(*mut Room, result: *mut ()) -> bool;

/// The functions that `VTABULA_RANGE` defines.
pub struct RangeShims {
    /// Puts the cursor at the first item.
    pub open: unsafe extern "C-unwind" fn(*mut Room, range: *const ()),
    /// Gives the item at the cursor, or `false` at the end.
    pub read: Read,
    /// Moves the cursor on, and reads.
    pub next: Read,
    /// Destroys the cursor.
    pub close: unsafe extern "C-unwind" fn(*mut Room),
}

/// One way to walk one class.
///
/// # Safety
/// `SHIMS` are those of one range, and `item` takes what they give.
pub unsafe trait Range {
    /// The item of a range that is borrowed for `'a`.
    type Item<'a>;
    /// The C++ side.
    const SHIMS: RangeShims;

    /// Takes the step.
    ///
    /// # Safety
    /// The step is of this range, which lives for `'a`.
    unsafe fn item<'a>(step: Step) -> Option<Self::Item<'a>>;
}

/// A step to the next item, which has not been taken yet.
pub struct Step {
    room: *mut Room,
    /// `read` for the first item, and `next` for each later one.
    advance: Read,
    read: Read,
}

impl Step {
    /// # Safety
    /// C++ gives a `T`, which may be moved.
    #[inline(always)]
    pub unsafe fn value<T>(self) -> Option<T> {
        let mut item = MaybeUninit::<T>::uninit();
        // SAFETY: as the caller promises, and the cursor is not at the end.
        unsafe { (self.advance)(self.room, item.as_mut_ptr().cast()).then(|| item.assume_init()) }
    }

    /// # Safety
    /// C++ gives a `key_and_value`, and `K` and `V` are pointers.
    #[inline(always)]
    pub unsafe fn key_and_value<K, V>(self) -> Option<(K, V)> {
        #[repr(C)]
        struct Pair<K, V>(K, V);
        // SAFETY: as the caller promises.
        unsafe { self.value() }.map(|Pair(key, value)| (key, value))
    }

    /// # Safety
    /// C++ builds a `T`.
    #[inline(always)]
    pub unsafe fn object<T: Concrete + Delete>(self) -> Option<Own<T>> {
        // SAFETY: as the caller promises. The first call finds the item, and the second builds it.
        unsafe {
            let build = init(|place: *mut T| assert!((self.read)(self.room, place.cast())));
            (self.advance)(self.room, ptr::null_mut()).then(|| Own::new(build))
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Position {
    Start,
    Within,
    End,
}

/// An iterator over a C++ range that is borrowed for `'a`. A function with the option `range` gives one.
///
/// It moves C++'s iterator on only when it is asked for the next item, as a `for` loop does. So an item
/// that points into that iterator holds until then.
///
/// ```
/// #[vtabula::cpp]
/// unsafe mod school {
///     /// `std::list<int>`
///     #[cpp(size = 24, align = 8)]
///     pub struct Marks;
///
///     impl Marks {
///         // VTABULA_RANGE(marks_iter, int(const std::list<int>&));
///         #[cpp(range = "marks_iter")]
///         pub safe fn iter(&self) -> impl Iterator<Item = i32>;
///     }
/// }
///
/// fn best(marks: &school::Marks) -> Option<i32> {
///     marks.iter().max()
/// }
/// ```
pub struct Iter<'a, R: Range> {
    room: Room,
    position: Position,
    range: PhantomData<(&'a (), R)>,
}

/// Starts to walk a range.
///
/// # Safety
/// `R` walks a `T`, which stays fit for that while it is borrowed.
#[inline]
pub unsafe fn iter<R: Range, T>(range: &T) -> Iter<'_, R> {
    let mut room = Room([MaybeUninit::uninit(); 4]);
    // SAFETY: as the caller promises.
    unsafe { (R::SHIMS.open)(&raw mut room, ptr::from_ref(range).cast()) };
    Iter { room, position: Position::Start, range: PhantomData }
}

impl<'a, R: Range> Iterator for Iter<'a, R> {
    type Item = R::Item<'a>;

    #[inline]
    fn next(&mut self) -> Option<R::Item<'a>> {
        let (room, read) = (&raw mut self.room, R::SHIMS.read);
        // SAFETY: the cursor is open, and never moves on from the end.
        let item = unsafe {
            match self.position {
                Position::Within => R::item(Step { room, advance: R::SHIMS.next, read }),
                Position::Start => R::item(Step { room, advance: read, read }),
                Position::End => None,
            }
        };
        // Set after the call, so that the optimizer knows it at the next one.
        self.position = if item.is_some() { Position::Within } else { Position::End };
        item
    }
}

impl<R: Range> FusedIterator for Iter<'_, R> {}

impl<R: Range> Drop for Iter<'_, R> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the cursor is open, and its range is still borrowed.
        unsafe { (R::SHIMS.close)(&raw mut self.room) }
    }
}

impl<R: Range> fmt::Debug for Iter<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Iter").field("position", &self.position).finish_non_exhaustive()
    }
}
