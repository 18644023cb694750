//! Objects are built where they stay. An [`Init`] is a construction that waits for its place.

use super::{Class, Delete, Exception, Own};

/// As [`Init`], for a call that may throw. [`Own::try_new`], [`Local::try_build`](super::Local::try_build)
/// and `try_subclass` run it.
///
/// # Safety
/// `build` leaves an object of exactly the class `T` if it returns `Ok`, and otherwise none.
#[must_use = "nothing is built until this is given a place, as by `Own::try_new`"]
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not build a `{T}`",
    note = "a `&{T}` needs a `safe` constructor marked `copy`, and an `Own<{T}>` that or one marked `move`",
    note = "with `vtabula-bind`, annotate `ns::Class::Class(const ns::Class&)` or `ns::Class::Class(ns::Class&&)` as `safe()`"
)]
pub unsafe trait TryInit<T>: Sized {
    /// Builds the object.
    ///
    /// # Safety
    /// `place` has the room and alignment of a `T`. The object must not move until it is destroyed.
    ///
    /// # Errors
    /// What C++ threw.
    unsafe fn build(self, place: *mut T) -> Result<(), Exception>;
}

/// A call of a constructor, or of a function that returns a class, which has not run yet. It runs when
/// [`Own::new`], [`Local::build`](super::Local::build), `subclass` or a parameter that takes a class by
/// value gives it a place.
///
/// A `&T` is one if `T` has a safe copy constructor, and an `Own<T>` if it has that or a safe move
/// constructor. [`Either`] joins two.
///
/// ```
/// # #[vtabula::cpp]
/// # unsafe mod zoo {
/// #     pub struct Dog { #[cpp(safe)] pub age: i32 }
/// #     impl Dog {
/// #         #[cpp(constructor, shim = "init_dog_new")]
/// #         pub safe fn new(age: i32) -> Self;
/// #     }
/// # }
/// # use zoo::Dog;
/// # #[unsafe(export_name = "init_dog_new")]
/// # extern "C" fn construct(place: &mut std::mem::MaybeUninit<i32>, age: i32) { place.write(age); }
/// use vtabula::cpp::{Init, Own};
///
/// fn puppy() -> impl Init<Dog> {
///     Dog::new(0) // No constructor has run yet.
/// }
///
/// assert_eq!(Own::new(puppy()).age().get(), 0);
/// ```
#[must_use = "nothing is built until this is given a place, as by `Own::new`"]
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not build a `{T}` without throwing",
    note = "a constructor that returns `Result` needs `Own::try_new`, `Local::try_build` or `try_subclass`",
    note = "a `&{T}` needs a `safe` constructor marked `copy`, and an `Own<{T}>` that or one marked `move`",
    note = "with `vtabula-bind`, annotate `ns::Class::Class(const ns::Class&)` or `ns::Class::Class(ns::Class&&)` as `safe()`"
)]
pub trait Init<T>: TryInit<T> {}

/// Unwraps the outcome of an [`Init`].
#[inline(always)]
#[track_caller]
pub fn infallible<T>(outcome: Result<T, Exception>) -> T {
    outcome.expect("an `Init` returns no error")
}

/// Builds an object by calling a closure with its place.
struct FromClosure<F, const THROWS: bool>(F);

// SAFETY: `init` and `try_init` demand this of the closure.
unsafe impl<T, F: FnOnce(*mut T) -> Result<(), Exception>, const THROWS: bool> TryInit<T>
    for FromClosure<F, THROWS>
{
    #[inline(always)]
    unsafe fn build(self, place: *mut T) -> Result<(), Exception> {
        self.0(place)
    }
}

impl<T, F: FnOnce(*mut T) -> Result<(), Exception>> Init<T> for FromClosure<F, false> {}

/// # Safety
/// `build` builds a `T` at its argument.
#[inline(always)]
pub unsafe fn init<T>(build: impl FnOnce(*mut T)) -> impl Init<T> {
    FromClosure::<_, false>(|place| {
        build(place);
        Ok(())
    })
}

/// # Safety
/// `build` does as [`TryInit::build`] must.
#[inline(always)]
pub unsafe fn try_init<T>(build: impl FnOnce(*mut T) -> Result<(), Exception>) -> impl TryInit<T> {
    FromClosure::<_, true>(build)
}

/// A class with a safe copy constructor.
///
/// # Safety
/// `copy_to` builds an object.
pub unsafe trait CopyConstruct: Class {
    /// # Safety
    /// As for [`TryInit::build`].
    unsafe fn copy_to(&self, place: *mut Self);
}

/// A class with a safe move or copy constructor.
///
/// # Safety
/// `move_to` builds an object.
pub unsafe trait MoveConstruct: Class {
    /// # Safety
    /// As for [`TryInit::build`], and `self` is only destroyed afterwards.
    unsafe fn move_to(&self, place: *mut Self);
}

// SAFETY: `copy_to` builds the object.
#[diagnostic::do_not_recommend]
unsafe impl<T: CopyConstruct> TryInit<T> for &T {
    #[inline]
    unsafe fn build(self, place: *mut T) -> Result<(), Exception> {
        // SAFETY: the same contract.
        unsafe { self.copy_to(place) };
        Ok(())
    }
}

#[diagnostic::do_not_recommend]
impl<T: CopyConstruct> Init<T> for &T {}

// SAFETY: `move_to` builds the object.
#[diagnostic::do_not_recommend]
unsafe impl<T: MoveConstruct + Delete> TryInit<T> for Own<T> {
    #[inline]
    unsafe fn build(self, place: *mut T) -> Result<(), Exception> {
        // SAFETY: the same contract, and `self` is dropped next.
        unsafe { T::move_to(&self, place) };
        Ok(())
    }
}

#[diagnostic::do_not_recommend]
impl<T: MoveConstruct + Delete> Init<T> for Own<T> {}

// SAFETY: an `Ok` keeps the promise, and an `Err` builds nothing.
unsafe impl<T, I: TryInit<T>> TryInit<T> for Result<I, Exception> {
    #[inline]
    unsafe fn build(self, place: *mut T) -> Result<(), Exception> {
        // SAFETY: the same contract.
        unsafe { self?.build(place) }
    }
}

/// One of two ways to build an object, for the branches of an `if` or `match`.
///
/// ```
/// # #[vtabula::cpp]
/// # unsafe mod zoo {
/// #     pub struct Dog { #[cpp(safe)] pub age: i32 }
/// #     impl Dog {
/// #         #[cpp(constructor, shim = "either_dog_new")]
/// #         pub safe fn new(age: i32) -> Self;
/// #     }
/// # }
/// # use zoo::Dog;
/// # #[unsafe(export_name = "either_dog_new")]
/// # extern "C" fn construct(place: &mut std::mem::MaybeUninit<i32>, age: i32) { place.write(age); }
/// use vtabula::cpp::{Either, Init, Own};
///
/// # fn puppy() -> impl Init<Dog> { Dog::new(0) }
/// fn dog(age: Option<i32>) -> impl Init<Dog> {
///     match age {
///         Some(age) => Either::Left(Dog::new(age)),
///         None => Either::Right(puppy()),
///     }
/// }
///
/// assert_eq!(Own::new(dog(None)).age().get(), 0);
/// ```
#[derive(Clone, Copy, Debug)]
pub enum Either<A, B> {
    /// The first way.
    Left(A),
    /// The second way.
    Right(B),
}

// SAFETY: both ways keep the promise.
unsafe impl<T, A: TryInit<T>, B: TryInit<T>> TryInit<T> for Either<A, B> {
    #[inline]
    unsafe fn build(self, place: *mut T) -> Result<(), Exception> {
        // SAFETY: the same contract.
        unsafe {
            match self {
                Self::Left(init) => init.build(place),
                Self::Right(init) => init.build(place),
            }
        }
    }
}

impl<T, A: Init<T>, B: Init<T>> Init<T> for Either<A, B> {}

/// The `impl Init` of a function that never returns.
#[derive(Debug)]
pub enum Never {}

// SAFETY: there is no value to call it on.
unsafe impl<T> TryInit<T> for Never {
    unsafe fn build(self, _: *mut T) -> Result<(), Exception> {
        match self {}
    }
}

impl<T> Init<T> for Never {}
