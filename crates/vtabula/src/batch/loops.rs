//! The loop that calls one method on every element of one type.

use core::marker::PhantomData;
use core::mem::{self, MaybeUninit};
use core::ptr::{self, NonNull};
use core::slice;

use super::buffer::Buffer;
use super::instruction_set::{InstructionSet, Loop, compile};

/// `&T` or `&mut T`.
///
/// # Safety
/// `Slice` is the same kind of reference to `[T]`.
pub unsafe trait Receiver {
    type Slice: IntoIterator<Item = Self, IntoIter: ExactSizeIterator>;
}

// SAFETY: as the types say.
unsafe impl<'a, T> Receiver for &'a T {
    type Slice = &'a [T];
}

// SAFETY: as the types say.
unsafe impl<'a, T> Receiver for &'a mut T {
    type Slice = &'a mut [T];
}

/// The loop around the closure `F`, which captures nothing.
struct Map<E, A, R, F>(PhantomData<fn(E, A, R, F)>);

impl<E: Receiver, A, R, F: Fn(E, &mut A) -> R + Copy> Loop for Map<E, A, R, F> {
    type Elements = E::Slice;
    type Arguments = A;
    type Result = R;

    #[inline(always)]
    unsafe fn run(elements: E::Slice, arguments: &mut A, results: *mut R) {
        const { assert!(size_of::<F>() == 0) };
        // SAFETY: `F` has no bytes, and `Loops::new` was given one, of which this is a copy.
        let method = unsafe { NonNull::<F>::dangling().read() };
        let elements = elements.into_iter();
        // SAFETY: the caller gives room for a result per element.
        let slots = unsafe { slice::from_raw_parts_mut(results.cast(), elements.len()) };
        let mut results = Buffer::new(slots);
        for element in elements {
            let result = method(element, arguments);
            // SAFETY: a slot per element.
            unsafe { results.push(result) };
        }
        mem::forget(results);
    }
}

/// A compiled [`Map`] with its types forgotten. Rust guarantees that each of these parameters is
/// passed as the reference or pointer that it stands for.
type Erased = unsafe fn(elements: *mut [u8], arguments: *mut (), results: *mut ());

/// One method's loop for one type, in a version for each instruction set.
#[derive(Clone, Copy)]
pub struct Loops([Erased; InstructionSet::ALL.len()]);

impl Loops {
    /// The entry of a method that `cfg` left out, along with its callers.
    pub const ABSENT: Self = Self([|_, _, _| unreachable!(); InstructionSet::ALL.len()]);

    /// The loops around `method`. The markers fix its types.
    pub const fn new<E: Receiver, A, R, F: Fn(E, &mut A) -> R + Copy>(
        _signature: PhantomData<fn(E) -> R>,
        _arguments: PhantomData<A>,
        _method: F,
    ) -> Self {
        // SAFETY: function pointers, all of one size. `run` restores the types.
        Self(unsafe { mem::transmute_copy(&compile::<Map<E, A, R, F>>()) })
    }

    /// Calls the method on the `len` elements at `elements`, and appends the results.
    ///
    /// # Safety
    /// 1. The elements, `A` and `R` have the types given to [`Self::new`].
    /// 2. The elements may be borrowed as the method does, for as long as its signature says.
    /// 3. `results` has room for `len` values.
    /// 4. `set` came from [`InstructionSet::current`].
    #[inline(always)]
    pub(super) unsafe fn run<A, R>(
        &self,
        set: InstructionSet,
        (elements, len): (NonNull<u8>, usize),
        arguments: &mut A,
        results: &mut Buffer<'_, R>,
    ) {
        let elements = ptr::slice_from_raw_parts_mut(elements.as_ptr(), len);
        let spare: *mut MaybeUninit<R> = results.spare().as_mut_ptr();
        // SAFETY: the caller vouches for the call. If it returns, it has written `len` results.
        unsafe {
            self.0[set as usize](elements, ptr::from_mut(arguments).cast(), spare.cast());
            results.advance(len);
        }
    }
}

/// Calls `visit` on each of `elements`, in a loop that is tuned as a batch call's is.
#[inline]
pub(crate) fn for_each<E: Receiver, F: FnMut(E)>(elements: E::Slice, mut visit: F) {
    struct Visit<E, F>(PhantomData<fn(E, F)>);

    impl<E: Receiver, F: FnMut(E)> Loop for Visit<E, F> {
        type Elements = E::Slice;
        type Arguments = F;
        type Result = ();

        #[inline(always)]
        unsafe fn run(elements: E::Slice, visit: &mut F, _: *mut ()) {
            for element in elements {
                visit(element);
            }
        }
    }

    let run = compile::<Visit<E, F>>()[InstructionSet::current() as usize];
    // SAFETY: the set is the current one, and this loop writes no results.
    unsafe { run(elements, &mut visit, ptr::null_mut()) }
}
