//! Both ends of a call that runs one method on a whole array of objects.

use alloc::vec::Vec;
use core::mem::{self, MaybeUninit};
use core::ptr::NonNull;

use super::borrows::borrows_objects;
use super::buffer::lift_all;
use super::call::{Body, Call, Entry, First, Rest, Second, entry, lower_arguments, run};
use super::panic::{Panic, catch};
use super::scope::Scope;
use super::tuples::Arguments;
use super::value::Lift;
use crate::batch::for_each_index;

/// One method of one type.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Method {
    pub(super) call: Entry,
    /// A [`Loop`], if the method has one.
    pub(super) each: Option<Entry>,
}

/// Calls a method on `len` objects in a row. It writes plain results as they are, and others' forms.
/// It gives how many forms it wrote, after a panic too.
type Loop<A> = unsafe extern "C" fn(
    first: NonNull<u8>,
    len: usize,
    results: NonNull<u8>,
    panic: &mut Option<Panic>,
    First<A>,
    Second<A>,
    Rest<A>,
) -> usize;

/// Whether one form of the arguments serves all objects, and no result needs its object's proxy.
const fn can_loop<A: Arguments, R: Lift<'static>>() -> bool {
    A::IS_COPY && !borrows_objects(R::TYPE)
}

impl Method {
    /// # Safety
    /// As for [`entry`].
    pub const unsafe fn new<T, A: Arguments, R: Lift<'static>, F, const IS_BATCHED: bool>(
        body: F,
    ) -> Self
    where
        F: Fn(Call<'_, '_, T>) + Copy,
    {
        // SAFETY: the contract is the same, and `run_loop` restores the type.
        unsafe {
            let each = if const { IS_BATCHED && can_loop::<A, R>() } {
                Some(mem::transmute::<Loop<A>, Entry>(each::<T, A, R, F>))
            } else {
                None
            };
            Self { call: entry::<T, A, R, F>(body), each }
        }
    }
}

/// # Safety
/// Only [`run_loop`] calls it.
unsafe extern "C" fn each<T, A: Arguments, R: Lift<'static>, F: Body<T>>(
    objects: NonNull<u8>,
    len: usize,
    results: NonNull<u8>,
    panic: &mut Option<Panic>,
    first: First<A>,
    second: Second<A>,
    rest: Rest<A>,
) -> usize {
    let mut written = 0;
    let forms_written = &mut written;
    // SAFETY: there are `len` objects and places for results, and the arguments can be lifted again
    // once a call has returned. A plain result borrows nothing.
    let visit = move |index: usize| unsafe {
        let mut form = MaybeUninit::uninit();
        run::<T, A, R, F>(objects.cast().add(index), (first, second, rest), &mut form);
        if R::IS_PLAIN {
            results.cast::<R>().add(index).write(R::lift(form.assume_init(), Scope::Static));
        } else {
            results.cast::<R::Abi>().add(index).write(form.assume_init());
            *forms_written += 1;
        }
    };
    catch(panic, || for_each_index(len, size_of::<T>(), visit));
    written
}

/// The caller's end of a method's loops.
#[derive(Clone, Copy)]
pub struct Batched {
    pub(super) slot: usize,
    /// [`run_loop`] for the method's types.
    pub(super) run: unsafe fn(Entry, NonNull<u8>, usize, NonNull<()>, NonNull<u8>),
}

impl Batched {
    /// `flatten` turns the nested pairs of a batch call into the tuple `A`.
    ///
    /// # Safety
    /// The method at `slot` is described as taking `A` and giving `R`. Its batch calls have the
    /// arguments `V`, and a result with the layout of `R`.
    pub const unsafe fn new<V, A: Arguments, R: Lift<'static>, F: Fn(V) -> A + Copy>(
        slot: usize,
        _flatten: F,
    ) -> Option<Self> {
        if const { can_loop::<A, R>() } {
            Some(Self { slot, run: run_loop::<V, A, R, F> })
        } else {
            None
        }
    }
}

/// Takes the `V` at `values`, and writes an `R` for each object. After a panic it has written none.
///
/// # Safety
/// `entry` is the method's loop for the `len` objects, which may be borrowed as it does. There is room
/// at `results`.
unsafe fn run_loop<V, A: Arguments, R: Lift<'static>, F: Fn(V) -> A + Copy>(
    entry: Entry,
    objects: NonNull<u8>,
    len: usize,
    values: NonNull<()>,
    results: NonNull<u8>,
) {
    const { assert!(size_of::<F>() == 0) };
    let mut forms = Vec::<R::Abi>::with_capacity(if R::IS_PLAIN { 0 } else { len });
    // SAFETY: `flatten` has no bytes, and `Batched::new` was given one, to copy. The caller vouches
    // for the rest, and the loop for the number of forms.
    unsafe {
        let flatten: F = NonNull::dangling().read();
        let (first, second, rest) = lower_arguments(flatten(values.cast().read()), Scope::Static);
        let places =
            if R::IS_PLAIN { results } else { NonNull::new_unchecked(forms.as_mut_ptr()).cast() };
        let (entry, mut panic) = (mem::transmute::<Entry, Loop<A>>(entry), None);
        forms.set_len(entry(objects, len, places, &mut panic, first, second, rest));
        if let Some(panic) = panic {
            let _finished = lift_all::<R>(&forms, Scope::Static);
            panic.resume();
        }
        for (index, &form) in forms.iter().enumerate() {
            results.cast::<R>().add(index).write(R::lift(form, Scope::Static));
        }
    }
}
