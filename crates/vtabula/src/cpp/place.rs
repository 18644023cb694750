//! How an override builds the class that it returns, where each exit has its own constructor.
//!
//! `#[cpp]` turns the override's body into a closure that takes the [`Place`] of the result, and each
//! value `x` that the body returns into `x.build_at(place)`. The body's variables are still alive then.

use core::cell::Cell;
use core::mem;

use super::abort::fail;
use super::init::{Never, infallible, init, try_init};
use super::{Exception, Init, TryInit};

/// Room for the result, which is used once.
#[derive(Debug)]
pub struct Place<'a, T> {
    object: *mut T,
    is_built: &'a Cell<bool>,
}

/// What an exit gives once it has built the result.
#[derive(Debug)]
pub struct Built(());

impl<T> Place<'_, T> {
    #[inline(always)]
    fn build(self, init: impl TryInit<T>) -> Result<Built, Exception> {
        // SAFETY: `run` made this of the room for a `T`, which holds none yet.
        unsafe { init.build(self.object)? };
        self.is_built.set(true);
        Ok(Built(()))
    }
}

/// Runs a body. If that returns `Ok` there is an object, and otherwise there is none.
///
/// # Safety
/// As for [`TryInit::build`].
#[inline(always)]
unsafe fn run<T>(
    object: *mut T,
    body: impl FnOnce(Place<'_, T>) -> Result<Built, Exception>,
) -> Result<(), Exception> {
    let is_built = Cell::new(false);
    let failure = scopeguard::guard((), |()| {
        if is_built.get() {
            fail("an override failed after it had built its result");
        }
    });
    body(Place { object, is_built: &is_built })?;
    assert!(is_built.get(), "an override built another's result");
    mem::forget(failure);
    Ok(())
}

/// The body of an override that returns `impl Init<T>`.
#[inline(always)]
pub fn init_with<T>(body: impl FnOnce(Place<'_, T>) -> Built) -> impl Init<T> {
    // SAFETY: `build` has `run`'s contract, and `run` leaves an object.
    unsafe { init(|object| infallible(run(object, |place| Ok(body(place))))) }
}

/// The body of an override that returns `Result<impl Init<T>, Exception>`.
#[inline(always)]
pub fn try_init_with<T>(
    body: impl FnOnce(Place<'_, T>) -> Result<Built, Exception>,
) -> impl TryInit<T> {
    // SAFETY: `build` has `run`'s contract, and `run` keeps `try_init`'s.
    unsafe { try_init(|object| run(object, body)) }
}

/// A value that an override returns. These are methods, because a receiver such as `panic!()` keeps
/// the type `!`, where an argument would have none.
pub trait Exit: Sized {
    /// Builds the result.
    #[inline(always)]
    fn build_at<T, Kind>(self, place: Place<'_, T>) -> Built
    where
        Self: Builds<T, Kind, false>,
    {
        infallible(self.build_in(place))
    }

    /// Builds the result of an override that may throw.
    ///
    /// # Errors
    /// The `Err` that `self` is, or what C++ threw.
    #[inline(always)]
    fn try_build_at<T, Kind>(self, place: Place<'_, T>) -> Result<Built, Exception>
    where
        Self: Builds<T, Kind, true>,
    {
        self.build_in(place)
    }
}

impl<X> Exit for X {}

/// A constructor, or `!`. `Kind` tells the two apart, so that their `impl`s do not overlap.
#[diagnostic::on_unimplemented(
    message = "this override returns a `{Self}`, which does not build a `{T}`",
    label = "expected a constructor's call, or a `NAME_in_place` call, that throws only if the override may",
    note = "a `&{T}` needs a `safe` constructor marked `copy`, and an `Own<{T}>` that or one marked `move`",
    note = "with `vtabula-bind`, annotate `ns::Class::Class(const ns::Class&)` or `ns::Class::Class(ns::Class&&)` as `safe()`"
)]
pub trait Builds<T, Kind, const MAY_THROW: bool> {
    fn build_in(self, place: Place<'_, T>) -> Result<Built, Exception>;
}

#[derive(Debug)]
pub enum Constructor {}

#[diagnostic::do_not_recommend]
impl<T, I: Init<T>> Builds<T, Constructor, false> for I {
    #[inline(always)]
    fn build_in(self, place: Place<'_, T>) -> Result<Built, Exception> {
        place.build(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T, I: TryInit<T>> Builds<T, Constructor, true> for I {
    #[inline(always)]
    fn build_in(self, place: Place<'_, T>) -> Result<Built, Exception> {
        place.build(self)
    }
}

/// Names the type `!`.
pub trait Function {
    type Output;
}

impl<R> Function for fn() -> R {
    type Output = R;
}

#[diagnostic::do_not_recommend]
impl<T, const MAY_THROW: bool> Builds<T, Never, MAY_THROW> for <fn() -> ! as Function>::Output {
    fn build_in(self, _: Place<'_, T>) -> Result<Built, Exception> {
        self
    }
}
