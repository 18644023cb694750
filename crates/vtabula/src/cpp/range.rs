//! Iteration over what C++'s range-based `for` takes. `vtabula/calls.h` has the C++ side.

use core::iter::FusedIterator;
use core::marker::PhantomData;
use core::mem::{self, MaybeUninit};
use core::{fmt, ptr};

use super::init::init;
use super::{Concrete, Delete, Own};

/// Where C++ keeps its two iterators, or a pointer to them. It may be moved.
#[derive(Debug)]
#[repr(C)]
pub struct Room([MaybeUninit<*mut ()>; 4]);

/// `vtabula_1::span`: the items that are left, if they lie side by side. It is all zero otherwise.
#[derive(Debug)]
#[repr(C)]
pub struct Span {
    start: *const u8,
    end: *const u8,
    stride: usize,
    gives_addresses: bool,
}

impl Span {
    const NONE: Self =
        Self { start: ptr::null(), end: ptr::null(), stride: 0, gives_addresses: false };

    /// Whether it can give the items of that kind.
    #[inline(always)]
    fn gives(&self, kind: ItemKind) -> bool {
        let is_contiguous = self.stride != 0;
        match kind {
            ItemKind::Pointer => is_contiguous,
            ItemKind::Value => is_contiguous && !self.gives_addresses,
            ItemKind::Other => false,
        }
    }

    /// # Safety
    /// It has an item of that kind, which is a `T`.
    #[inline(always)]
    unsafe fn take<T>(&mut self, kind: ItemKind) -> T {
        let element = self.start;
        // SAFETY: as the caller promises.
        unsafe {
            if kind == ItemKind::Pointer && self.gives_addresses {
                self.start = element.add(self.stride);
                mem::transmute_copy(&element)
            } else {
                self.start = element.add(size_of::<T>());
                element.cast::<T>().read()
            }
        }
    }
}

/// What an item is, which decides whether a [`Span`] can give it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ItemKind {
    /// An element's address, or an element that is a pointer.
    Pointer,
    /// A copy of an element.
    Value,
    /// A class or a pair, which only a call of C++ can give.
    Other,
}

type Read = unsafe extern "C-unwind" fn(*mut Room, result: *mut ()) -> bool;

/// The functions that `VTABULA_RANGE` defines.
#[derive(Debug)]
pub struct RangeShims {
    /// Puts the cursor at the first item, and may fill the span in.
    pub open: unsafe extern "C-unwind" fn(*mut Room, range: *const (), *mut Span),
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
    /// Says whether a span can give the items.
    const KIND: ItemKind;

    /// Takes the step.
    ///
    /// # Safety
    /// The step is of this range, which lives for `'a`.
    unsafe fn item<'a>(step: Step) -> Option<Self::Item<'a>>;
}

/// A step to the next item, which has not been taken yet.
#[derive(Debug)]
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
        #[allow(dead_code, reason = "C++ builds it")]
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

/// Stands for `next` at the end, from which a cursor must not move on.
extern "C-unwind" fn finished(_: *mut Room, _: *mut ()) -> bool {
    false
}

/// An iterator over a C++ range that is borrowed for `'a`. A function with the option `range` gives one.
///
/// It moves C++'s iterator on only when it is asked for the next item, as a `for` loop does. So an item
/// that points into that iterator holds until then, unless this is moved or dropped first.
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
    span: Span,
    room: Room,
    /// `read` at the start, then `next`, and [`finished`] once the cursor has nothing more.
    advance: Read,
    range: PhantomData<(&'a (), R)>,
}

/// Starts to walk a range.
///
/// # Safety
/// `R` walks a `T`, which stays fit for that while it is borrowed.
#[inline]
pub unsafe fn iter<R: Range, T>(range: &T) -> Iter<'_, R> {
    let (mut room, mut span) = (Room([MaybeUninit::uninit(); 4]), Span::NONE);
    // SAFETY: as the caller promises.
    unsafe { (R::SHIMS.open)(&raw mut room, ptr::from_ref(range).cast(), &raw mut span) };
    if span.gives(R::KIND) {
        Iter { span, room, advance: finished, range: PhantomData }
    } else {
        Iter { span: Span::NONE, room, advance: R::SHIMS.read, range: PhantomData }
    }
}

impl<'a, R: Range> Iterator for Iter<'a, R> {
    type Item = R::Item<'a>;

    #[inline]
    fn next(&mut self) -> Option<R::Item<'a>> {
        if R::KIND != ItemKind::Other && self.span.start != self.span.end {
            // SAFETY: the range is borrowed, and `Range` promises that these are its items.
            return Some(unsafe { self.span.take(R::KIND) });
        }
        let step = Step { room: &raw mut self.room, advance: self.advance, read: R::SHIMS.read };
        // SAFETY: the cursor is open, and never moves on from the end.
        let item = unsafe { R::item(step) };
        self.advance = if item.is_some() { R::SHIMS.next } else { finished };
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
        f.debug_struct("Iter").finish_non_exhaustive()
    }
}
