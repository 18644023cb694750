//! `std::vector`, of numbers or of strings.

use alloc::vec::Vec;
use core::alloc::Layout;
use core::marker::PhantomData;
use core::pin::pin;
use core::{fmt, ptr};

use super::StdStringOf;
use super::container::{Characters, Provides, container, contents};
use crate::cpp::class::Opaque;
use crate::cpp::local::build_argument;
use crate::cpp::{Class, Init, Local, Own};

/// `std::vector<T>` of the standard library `L`.
///
/// What changes it or borrows from it is `unsafe`, because a `&` may stand for a vector that is `const`
/// in C++, or that C++ changes.
#[repr(C)]
pub struct StdVectorOf<T, L>(Opaque, PhantomData<(T, L)>);

container!([T: Element, L: Provides<T>] StdVectorOf<T, L>, T, "std::vector");

mod sealed {
    pub trait Sealed {}
}

/// What a [`StdVectorOf`] holds: a [`Number`] or a string.
pub trait Element: sealed::Sealed + PartialEq + fmt::Debug + 'static {
    /// A copy that Rust owns.
    type Owned;

    /// `sizeof`.
    #[doc(hidden)]
    const STRIDE: usize;

    #[doc(hidden)]
    fn duplicate(&self) -> Self::Owned;

    #[doc(hidden)]
    fn view(owned: &Self::Owned) -> &Self;
}

/// An integer or a floating-point type.
pub trait Number: Element<Owned = Self> + Copy {
    #[doc(hidden)]
    const IS_FLOAT: bool;
}

macro_rules! numbers {
    (is_float: $is_float:literal, $($number:ty)*) => {$(
        impl sealed::Sealed for $number {}
        impl Number for $number {
            const IS_FLOAT: bool = $is_float;
        }
        impl Element for $number {
            type Owned = Self;

            const STRIDE: usize = size_of::<Self>();

            #[inline]
            fn duplicate(&self) -> Self {
                *self
            }

            fn view(owned: &Self) -> &Self {
                owned
            }
        }
    )*};
}

numbers!(is_float: false, i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
numbers!(is_float: true, f32 f64);

impl<L> sealed::Sealed for StdStringOf<L> {}

impl<L: Provides<Characters>> Element for StdStringOf<L> {
    type Owned = Own<Self>;

    const STRIDE: usize = Self::LAYOUT.size();

    fn duplicate(&self) -> Own<Self> {
        Own::new(self)
    }

    fn view(owned: &Own<Self>) -> &Self {
        owned
    }
}

impl<T: Element, L: Provides<T>> StdVectorOf<T, L> {
    /// The first element.
    #[inline]
    pub fn data(&self) -> *mut T {
        // SAFETY: the vector is alive.
        unsafe { (Self::functions().data)(self.address()).cast() }
    }

    /// The element at `index`, or null. It moves when the vector changes.
    #[inline]
    pub fn get(&self, index: usize) -> *mut T {
        // SAFETY: the vector is alive.
        unsafe { (Self::functions().get)(self.address(), index).cast() }
    }

    /// A copy of the element at `index`.
    #[inline]
    pub fn get_cloned(&self, index: usize) -> Option<T::Owned> {
        // SAFETY: the pointer is null or to an element, which is borrowed only until it is copied.
        unsafe { self.get(index).as_ref() }.map(T::duplicate)
    }

    /// A copy of each element. The vector may change meanwhile.
    #[inline]
    pub fn iter(&self) -> Elements<'_, T, L> {
        let (data, length) = (self.data(), self.len());
        let has_bounds = length > 0
            && self.first_words() == Some([data, data.wrapping_byte_add(length * T::STRIDE)]);
        Elements { vector: self, index: 0, has_bounds }
    }

    /// The vector's first two words, where every usual library keeps the addresses of its start and end.
    #[inline]
    fn first_words(&self) -> Option<[*mut T; 2]> {
        // SAFETY: a vector of three words is three pointers or sizes, with no padding.
        (Self::LAYOUT == Layout::new::<[usize; 3]>())
            .then(|| unsafe { self.address().cast::<[*mut T; 2]>().read() })
    }
}

impl<T: Number, L: Provides<T>> StdVectorOf<T, L> {
    /// A copy of `elements`.
    pub fn from_slice(elements: &[T]) -> Own<Self> {
        let range = elements.as_ptr_range();
        // SAFETY: the elements are borrowed until they are copied.
        Own::new(unsafe { Self::from_range(range.start, range.end) })
    }

    /// A copy of the elements from `start` up to `end`.
    ///
    /// # Safety
    /// They stay readable until the vector is built.
    #[inline]
    pub unsafe fn from_range(start: *const T, end: *const T) -> impl Init<Self> {
        // SAFETY: as the caller promises.
        unsafe { Self::create(start, end) }
    }

    /// The contents.
    ///
    /// # Safety
    /// They stay unchanged while the slice is in use.
    #[inline]
    pub unsafe fn as_slice(&self) -> &[T] {
        // SAFETY: as the caller promises.
        unsafe { contents(self.data(), self.len()) }
    }

    /// A copy of the elements.
    pub fn to_vec(&self) -> Vec<T> {
        // SAFETY: nothing changes the vector during the copy.
        unsafe { self.as_slice() }.to_vec()
    }

    /// Appends an element.
    ///
    /// # Safety
    /// As for [`clear`](Self::clear).
    #[inline]
    pub unsafe fn push(&self, element: T) {
        // SAFETY: as the caller promises. Moving from a number only reads it.
        unsafe { (Self::functions().append)(self.address(), ptr::from_ref(&element).cast(), 1) }
    }
}

impl<S: Provides<Characters>, L: Provides<StdStringOf<S>>> StdVectorOf<StdStringOf<S>, L> {
    /// A string for each of `elements`.
    pub fn from_slice(elements: &[impl AsRef<[u8]>]) -> Own<Self> {
        let vector = Own::new(Self::new());
        for element in elements {
            // SAFETY: nothing else knows of the vector yet.
            unsafe { vector.push(StdStringOf::from_bytes_in_place(element.as_ref())) }
        }
        vector
    }

    /// Appends a string.
    ///
    /// # Safety
    /// As for [`clear`](Self::clear).
    pub unsafe fn push(&self, element: impl Init<StdStringOf<S>>) {
        let mut temporary = pin!(Local::new());
        let element = build_argument(temporary.as_mut(), element);
        // SAFETY: as the caller promises. The temporary is only destroyed afterwards.
        unsafe { (Self::functions().append)(self.address(), element.cast(), 1) }
    }
}

impl<T: Element, L: Provides<T>> PartialEq for StdVectorOf<T, L> {
    fn eq(&self, other: &Self) -> bool {
        // SAFETY: each index is within both, and comparing numbers or strings changes neither.
        let are_equal = |index| unsafe { *self.get(index) == *other.get(index) };
        self.len() == other.len() && (0..self.len()).all(are_equal)
    }
}

impl<T: Element, L: Provides<T>> fmt::Debug for StdVectorOf<T, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut list = f.debug_list();
        for element in self {
            list.entry(T::view(&element));
        }
        list.finish()
    }
}

/// The iterator that [`StdVectorOf::iter`] gives.
pub struct Elements<'a, T, L> {
    vector: &'a StdVectorOf<T, L>,
    index: usize,
    /// The vector has shown that its first words are its bounds, so a step needs no call.
    has_bounds: bool,
}

impl<T: Element, L: Provides<T>> Iterator for Elements<'_, T, L> {
    type Item = T::Owned;

    #[inline]
    fn next(&mut self) -> Option<T::Owned> {
        let element = match self.vector.first_words().filter(|_| self.has_bounds) {
            Some([start, end]) => {
                let element = start.wrapping_byte_add(self.index * T::STRIDE);
                // SAFETY: it is within the vector as that is now, and is borrowed only until it is copied.
                (element < end).then(|| unsafe { &*element }.duplicate())?
            }
            None => self.vector.get_cloned(self.index)?,
        };
        self.index += 1;
        Some(element)
    }
}

impl<T, L> fmt::Debug for Elements<'_, T, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Elements").field("index", &self.index).finish_non_exhaustive()
    }
}

impl<'a, T: Element, L: Provides<T>> IntoIterator for &'a StdVectorOf<T, L> {
    type Item = T::Owned;
    type IntoIter = Elements<'a, T, L>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
