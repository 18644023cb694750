//! The loops that call one method on elements of one type.

use core::marker::PhantomData;
use core::mem::{self, MaybeUninit};
use core::ptr::{self, NonNull};

use super::argument::Wrapped;
use super::buffer::Buffer;
use super::instruction_set::{InstructionSet, Loop, compile};

/// The `T` at `address`.
///
/// # Panics
/// If `T` is unsized. The loops are compiled for such types, but no element has one.
#[inline(always)]
pub(super) fn pointer_at<T: ?Sized>(address: NonNull<u8>) -> NonNull<T> {
    assert!(const { size_of::<NonNull<T>>() == size_of::<NonNull<u8>>() });
    // SAFETY: a pointer of one word is an address alone.
    unsafe { mem::transmute_copy(&address) }
}

/// `size_of::<T>()`, where the compiler does not know that `T` is sized.
///
/// # Safety
/// The value at `address` may be borrowed.
#[inline(always)]
pub(super) unsafe fn size_at<T: ?Sized>(address: NonNull<u8>) -> usize {
    // SAFETY: the caller vouches for the value.
    size_of_val(unsafe { pointer_at::<T>(address).as_ref() })
}

type Bytes = [MaybeUninit<u8>];

/// `&T` or `&mut T`.
///
/// # Safety
/// `Array` is passed as a `*mut Bytes` is.
pub unsafe trait Receiver {
    type Element: ?Sized;
    /// The bytes of several elements. Where it can be a reference it is, for the optimizer's sake.
    type Array;

    const IS_EXCLUSIVE: bool;

    fn start(array: Self::Array) -> NonNull<u8>;

    /// # Safety
    /// The element may be borrowed in this way.
    unsafe fn borrow(element: NonNull<Self::Element>) -> Self;
}

// SAFETY: all pointers to a slice are passed alike.
unsafe impl<T: ?Sized> Receiver for &T {
    type Element = T;
    // The elements may hold cells, which a reference to bytes would freeze.
    type Array = NonNull<Bytes>;

    const IS_EXCLUSIVE: bool = false;

    #[inline(always)]
    fn start(array: NonNull<Bytes>) -> NonNull<u8> {
        array.cast()
    }

    #[inline(always)]
    unsafe fn borrow(element: NonNull<T>) -> Self {
        // SAFETY: the contract is the same.
        unsafe { element.as_ref() }
    }
}

// SAFETY: all pointers to a slice are passed alike.
unsafe impl<'a, T: ?Sized> Receiver for &'a mut T {
    type Element = T;
    type Array = &'a mut Bytes;

    const IS_EXCLUSIVE: bool = true;

    #[inline(always)]
    fn start(array: &mut Bytes) -> NonNull<u8> {
        NonNull::from(array).cast()
    }

    #[inline(always)]
    unsafe fn borrow(mut element: NonNull<T>) -> Self {
        // SAFETY: the contract is the same.
        unsafe { element.as_mut() }
    }
}

/// Calls on elements that lie anywhere. Each array has an entry per call.
pub(super) struct Scattered {
    pub addresses: *const NonNull<u8>,
    /// The calls take these.
    pub arguments: *const (),
    pub results: *mut (),
    /// How many calls have begun. It is counted only if arguments or results need dropping.
    pub started: usize,
}

/// The loops around two closures that capture nothing. `F` calls the method on the receiver `E` with
/// the arguments `V`, and gives `R`. `G` takes one element's `V` from the shared arguments `A`.
struct MethodLoops<E, A, V, R, F, G>(PhantomData<(E, A, V, R, F, G)>);

impl<E, A, V, R, F, G> MethodLoops<E, A, V, R, F, G>
where
    E: Receiver,
    F: Fn(E, V) -> R + Copy,
    G: Fn(&A) -> V + Copy,
{
    #[inline(always)]
    fn closures() -> (F, G) {
        const { assert!(size_of::<(F, G)>() == 0) };
        // SAFETY: they have no bytes, and `Loops::new` was given one of each, to copy.
        unsafe { NonNull::dangling().read() }
    }

    /// Makes the calls with these numbers, in this order.
    ///
    /// # Safety
    /// As for `Loops::scattered`.
    unsafe fn run_scattered(numbers: &[u16], calls: &mut Scattered) {
        let (method, _) = Self::closures();
        for &number in numbers {
            let number = usize::from(number);
            if const { mem::needs_drop::<(V, R)>() } {
                calls.started += 1;
            }
            // SAFETY: the caller vouches for the types and for each array's entry.
            unsafe {
                let values = calls.arguments.cast::<V>().add(number).read();
                let element = E::borrow(pointer_at(calls.addresses.add(number).read()));
                calls.results.cast::<R>().add(number).write(method(element, values));
            }
        }
    }
}

impl<E, A, V, R, F, G> Loop for MethodLoops<E, A, V, R, F, G>
where
    E: Receiver,
    F: Fn(E, V) -> R + Copy,
    G: Fn(&A) -> V + Copy,
{
    type Elements = E::Array;
    type Arguments = A;
    type Result = R;

    /// # Safety
    /// `elements` holds an element for each of `results`, and at least one.
    // Without optimization, a copy for each instruction set would only slow the build.
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn run(elements: E::Array, arguments: &mut A, results: &mut [MaybeUninit<R>]) {
        let (method, share) = Self::closures();
        let (first, len) = (E::start(elements), results.len());
        let mut results = Buffer::new(results);
        // SAFETY: each element is borrowed once, and has a slot for its result.
        unsafe {
            let size = size_at::<E::Element>(first);
            let mut index = 0;
            while index < len {
                let element = E::borrow(pointer_at(first.add(index * size)));
                results.push(method(element, share(arguments)));
                index += 1;
            }
        }
        mem::forget(results);
    }
}

/// A compiled [`Loop`] with its types forgotten. Rust guarantees that each of these parameters is
/// passed as the reference or pointer that it stands for.
type ArrayLoop = unsafe fn(elements: NonNull<Bytes>, arguments: *mut (), results: *mut [()]);

pub(super) type ScatteredLoop = unsafe fn(numbers: &[u16], calls: &mut Scattered);

/// One method's loops for one type.
#[derive(Clone, Copy)]
pub struct Loops {
    /// Over an array, in a version for each instruction set.
    array: [ArrayLoop; InstructionSet::ALL.len()],
    /// To call it is safe if the calls have the types given to [`Self::new`], each number comes once
    /// and is within the arrays, and each element may be borrowed as the method does.
    pub(super) scattered: ScatteredLoop,
}

impl Loops {
    /// The entry of a method that `cfg` left out, along with its callers.
    pub const ABSENT: Self = Self {
        array: [|_, _, _| unreachable!(); InstructionSet::ALL.len()],
        scattered: |_, _| unreachable!(),
    };

    /// The loops around `method`. The marker says how each argument is shared.
    pub const fn new<E, A, V, R, F, G>(_shared: PhantomData<A>, _method: F, _share: G) -> Self
    where
        E: Receiver,
        A: Wrapped<Values = V>,
        F: Fn(E, V) -> R + Copy,
        G: Fn(&A) -> V + Copy,
    {
        Self {
            // SAFETY: function pointers, all of one size. `run_array` restores the types.
            array: unsafe { mem::transmute_copy(&compile::<MethodLoops<E, A, V, R, F, G>>()) },
            scattered: MethodLoops::<E, A, V, R, F, G>::run_scattered,
        }
    }

    /// Calls the method on the `len` elements in `elements`, and appends the results.
    ///
    /// # Safety
    /// 1. The elements, `A` and `R` have the types given to [`Self::new`].
    /// 2. The elements may be borrowed as the method does, for as long as its signature says.
    /// 3. `len` is not zero, and `results` has room for that many values.
    /// 4. The processor has `set`.
    #[inline(always)]
    pub(super) unsafe fn run_array<A, R>(
        &self,
        set: InstructionSet,
        elements: NonNull<Bytes>,
        len: usize,
        arguments: &mut A,
        results: &mut Buffer<'_, R>,
    ) {
        let run = self.array[set as usize];
        let slots = ptr::slice_from_raw_parts_mut(results.spare().as_mut_ptr().cast(), len);
        // SAFETY: the caller vouches for the call. If it returns, it has written `len` results.
        unsafe {
            run(elements, ptr::from_mut(arguments).cast(), slots);
            results.advance(len);
        }
    }
}

/// Calls `visit` on each of `elements`, in a loop that is tuned as a batch call's is.
#[inline]
pub(crate) fn for_each<I: IntoIterator<Item = E>, E: Receiver<Element: Sized>, F: FnMut(E)>(
    elements: I,
    mut visit: F,
) {
    struct Visit<I, F>(PhantomData<fn(I, F)>);

    impl<I: IntoIterator, F: FnMut(I::Item)> Loop for Visit<I, F> {
        type Elements = I;
        type Arguments = F;
        type Result = ();

        #[inline(always)]
        unsafe fn run(elements: I, visit: &mut F, _: &mut [MaybeUninit<()>]) {
            for element in elements {
                visit(element);
            }
        }
    }

    let set = InstructionSet::for_elements(size_of::<E::Element>(), E::IS_EXCLUSIVE);
    let run = compile::<Visit<I, F>>()[set as usize];
    // SAFETY: the processor has the set, and this loop asks nothing more.
    unsafe { run(elements, &mut visit, &mut []) }
}
