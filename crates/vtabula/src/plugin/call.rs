//! Both ends of a call between libraries: of an exported function, a method or a closure.

use core::marker::PhantomData;
use core::mem::{self, MaybeUninit};
use core::ptr::{self, NonNull};

use super::panic::{Panic, catch};
use super::scope::{Scope, Temporaries};
use super::tuples::Arguments;
use super::value::{Lift, Stable};

/// A C function whose type is forgotten.
pub type Entry = unsafe extern "C" fn();

pub(super) type First<A> = <<A as Arguments>::First as Stable>::Abi;
pub(super) type Second<A> = <<A as Arguments>::Second as Stable>::Abi;
pub(super) type Rest<A> = <<A as Arguments>::Rest as Stable>::Abi;

/// The forms of the arguments `A`.
pub(super) type Forms<A> = (First<A>, Second<A>, Rest<A>);

/// It leaves the panic alone if it gives a result. The two are not returned together, because the
/// padding after an `f32` would send that through memory.
type TypedEntry<A, R> = unsafe extern "C" fn(
    this: NonNull<u8>,
    panic: &mut Option<Panic>,
    First<A>,
    Second<A>,
    Rest<A>,
) -> MaybeUninit<<R as Stable>::Abi>;

/// As [`Stable::lower`].
#[inline(always)]
pub(super) unsafe fn lower_arguments<A: Arguments>(arguments: A, scope: Scope<'_>) -> Forms<A> {
    let (first, second, rest) = arguments.split();
    // SAFETY: the contract is the same.
    unsafe { (first.lower(scope), second.lower(scope), rest.lower(scope)) }
}

/// Calls another library.
///
/// # Safety
/// 1. `entry` is described as taking `A` and giving `R`.
/// 2. `this` is its receiver, and stays borrowed as it needs for as long as `R` borrows.
#[inline(always)]
pub(super) unsafe fn call<'result, A: Arguments, R: Lift<'result>>(
    entry: Entry,
    this: NonNull<u8>,
    arguments: A,
    results: Scope<'result>,
) -> R {
    let temporaries = Temporaries::new();
    // SAFETY: the entry has this type (1), and lifts each argument once, before it returns.
    unsafe {
        let (first, second, rest) = lower_arguments(arguments, Scope::Call(&temporaries));
        let (entry, mut panic) = (mem::transmute::<Entry, TypedEntry<A, R>>(entry), None);
        let result = entry(this, &mut panic, first, second, rest);
        match panic {
            None => R::lift(result.assume_init(), results),
            Some(panic) => panic.resume(),
        }
    }
}

/// A call that has arrived, on a `T` that is borrowed for `'this`.
///
/// A body has to take one with any two lifetimes. So it builds only if the real function keeps no
/// argument past `'call`, and gives a result that lasts for `'this`. That is what descriptions say.
pub struct Call<'this, 'call, T> {
    this: NonNull<T>,
    arguments: *const (),
    result: *mut (),
    scope: Scope<'call>,
    invariant: PhantomData<*mut &'this T>,
}

impl<'this, 'call, T> Call<'this, 'call, T> {
    /// # Safety
    /// `A` is that of the entry, but for lifetimes, and they are taken once.
    #[inline(always)]
    pub unsafe fn arguments<A>(&self) -> A
    where
        A: Arguments<First: Lift<'call>, Second: Lift<'call>, Rest: Lift<'call>>,
    {
        let scope = self.scope;
        // SAFETY: the caller vouches for the type, and arguments last for the call.
        unsafe {
            let (first, second, rest) = self.arguments.cast::<Forms<A>>().read();
            A::join(Lift::lift(first, scope), Lift::lift(second, scope), Lift::lift(rest, scope))
        }
    }

    /// # Safety
    /// The entry is described as having a receiver.
    #[inline(always)]
    pub unsafe fn shared(&self) -> &'this T {
        // SAFETY: the other side has borrowed it.
        unsafe { self.this.as_ref() }
    }

    /// # Safety
    /// The entry is described as having a `&mut` receiver, which is taken once.
    #[inline(always)]
    pub unsafe fn exclusive(&self) -> &'this mut T {
        // SAFETY: the other side has borrowed it so.
        unsafe { &mut *self.this.as_ptr() }
    }

    /// # Safety
    /// `R` is that of the entry, but for lifetimes.
    #[inline(always)]
    pub unsafe fn finish<R: Stable + 'this>(self, result: R) {
        // SAFETY: the caller vouches for the type. The other side lifts it while it borrows `this`.
        unsafe { self.result.cast::<R::Abi>().write(result.lower(Scope::Static)) }
    }
}

/// A closure that captures nothing, and makes a call on a `T`.
pub trait Body<T>: Fn(Call<'_, '_, T>) + Copy {}

impl<T, F: Fn(Call<'_, '_, T>) + Copy> Body<T> for F {}

/// Runs the body `F`.
///
/// # Safety
/// The contract of [`entry`] holds for `F`, and that of [`call`] for the values.
#[inline(always)]
pub(super) unsafe fn run<T, A: Arguments, R: Stable, F: Body<T>>(
    this: NonNull<T>,
    arguments: Forms<A>,
    result: &mut MaybeUninit<R::Abi>,
) {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: it has no bytes, and `entry` was given one, to copy.
    let body: F = unsafe { NonNull::dangling().read() };
    let temporaries = Temporaries::new();
    body(Call {
        this,
        arguments: ptr::from_ref(&arguments).cast(),
        result: result.as_mut_ptr().cast(),
        scope: Scope::Call(&temporaries),
        invariant: PhantomData,
    });
}

/// The function that another library calls to run `body`.
///
/// # Safety
/// `body` takes the arguments as `A`, and finishes with an `R` unless it panics.
pub const unsafe fn entry<T, A: Arguments, R: Stable, F>(_body: F) -> Entry
where
    F: Fn(Call<'_, '_, T>) + Copy,
{
    unsafe extern "C" fn enter<T, A: Arguments, R: Stable, F: Body<T>>(
        this: NonNull<u8>,
        panic: &mut Option<Panic>,
        first: First<A>,
        second: Second<A>,
        rest: Rest<A>,
    ) -> MaybeUninit<R::Abi> {
        let mut value = MaybeUninit::uninit();
        // SAFETY: only `call` calls this.
        catch(
            panic,
            #[inline(always)]
            || unsafe { run::<T, A, R, F>(this.cast(), (first, second, rest), &mut value) },
        );
        value
    }

    // SAFETY: `call` restores the type.
    unsafe { mem::transmute::<TypedEntry<A, R>, Entry>(enter::<T, A, R, F>) }
}
