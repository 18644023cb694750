//! Casts from one trait to another, through the vtable of the first.

use crate::fat::{Metadata, join, split};
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
use alloc::sync::Arc;
#[cfg(feature = "alloc")]
use alloc::{boxed::Box, rc::Rc};
use core::any::TypeId;
use core::ptr::NonNull;

/// Declares the traits that a type can be cast to, by implementing [`CrossCast`].
///
/// ```
/// use std::fmt::{Debug, Display};
/// use vtabula::{CrossCast, CrossCastExt, cross_cast};
///
/// trait Widget: CrossCast {}
///
/// #[derive(Debug)]
/// struct Button;
/// impl Widget for Button {}
/// cross_cast!(Button => dyn Widget, dyn Debug);
///
/// let widget: &dyn Widget = &Button;
/// assert_eq!(format!("{:?}", widget.cross_cast_ref::<dyn Debug>().unwrap()), "Button");
/// assert!(widget.cross_cast_ref::<dyn Display>().is_none());
///
/// // A generic type, with one bound to each clause:
/// #[derive(Debug)]
/// struct Row<T, const N: usize>([T; N]);
/// cross_cast!(impl<T, const N: usize> Row<T, N> => dyn Debug + Send where T: Debug, T: Send);
/// ```
///
/// A cast finds exactly the types listed: `dyn Debug` and `dyn Debug + Send` are two targets.
/// `cross_cast!(Button)` lists none.
#[macro_export]
macro_rules! cross_cast {
    // Generics are parsed rather than pasted, so that no tokens can break out of the `unsafe impl`.
    (
        impl<$($parameter:ident $($constant:ident: $kind:ty)?),*> $type:ty
        $(=> $($target:ty),+ $(,)?)?
        $(where $($bounded:ty: $bound:path),+ $(,)?)?
    ) => {
        // SAFETY: each answer is `self`, coerced to the type that was asked for. A `*mut` coerces only
        // by unsizing: never through `Deref`, and never to a supertype, which must not be lent as `&mut`.
        unsafe impl<$($parameter $($constant: $kind)?),*> $crate::CrossCast for $type
        where
            Self: 'static,
            $($($bounded: $bound),+)?
        {
            #[inline]
            fn answer_cast(&self, _wanted: ::core::any::TypeId) -> $crate::CastAnswer {
                let _this: *mut Self = ::core::ptr::from_ref::<Self>(self).cast_mut();
                $crate::CastAnswer::NONE $($(.or::<$target>(_wanted, _this))+)?
            }
        }
    };
    ($type:ty $(=> $($target:ty),+ $(,)?)?) => {
        $crate::cross_cast!(impl<> $type $(=> $($target),+)?);
    };
}

/// The supertrait that lets a trait object be cast to other traits, as `dynamic_cast` does.
///
/// Each type lists its targets with [`cross_cast!`]. The casts are in [`CrossCastExt`].
///
/// # Safety
/// Only [`cross_cast!`] implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not declare what it can be cast to",
    note = "for a type, write `vtabula::cross_cast!(Type => dyn A, dyn B)`",
    note = "a trait opts in with `trait Widget: vtabula::CrossCast`"
)]
pub unsafe trait CrossCast {
    /// The vtable of `Self` as the type `wanted`, if it is one of the targets.
    #[doc(hidden)]
    fn answer_cast(&self, wanted: TypeId) -> CastAnswer;
}

/// A vtable of unstated type, or none.
#[doc(hidden)]
#[derive(Debug)]
pub struct CastAnswer(Option<NonNull<()>>);

impl CastAnswer {
    pub const NONE: Self = Self(None);

    #[inline(always)]
    pub fn or<E: ?Sized + 'static>(self, wanted: TypeId, object: *mut E) -> Self {
        if self.0.is_some() || wanted != TypeId::of::<E>() {
            return self;
        }
        Self(NonNull::new(object).map(|object| split(object).1.word()))
    }
}

/// The vtable that makes the concrete type of `object` an `E`.
#[inline]
pub(super) fn find<E: ?Sized + 'static>(object: &(impl CrossCast + ?Sized)) -> Option<Metadata<E>> {
    let word = object.answer_cast(TypeId::of::<E>()).0?;
    // SAFETY: `CrossCast` answers with the metadata for the type that was asked for.
    Some(unsafe { Metadata::from_word(word) })
}

/// Casts of references and of std's pointers, for every trait with the supertrait [`CrossCast`].
///
/// Every container reaches `cross_cast_ref` through `Deref`. A cast that fails gives `None`, or
/// gives the pointer back.
pub trait CrossCastExt: CrossCast {
    /// The same object as an `E`.
    #[inline]
    fn cross_cast_ref<E: ?Sized + 'static>(&self) -> Option<&E> {
        let metadata = find(self)?;
        // SAFETY: the vtable is for this object's type.
        Some(unsafe { join(NonNull::from(self).cast(), metadata).as_ref() })
    }

    /// The same object as an `E`.
    #[inline]
    fn cross_cast_mut<E: ?Sized + 'static>(&mut self) -> Option<&mut E> {
        let metadata = find(self)?;
        // SAFETY: the vtable is for this object's type; the address is from the mutable borrow.
        Some(unsafe { join(NonNull::from(self).cast(), metadata).as_mut() })
    }

    /// The same allocation as a `Box<E>`.
    #[cfg(feature = "alloc")]
    fn cross_cast_box<E: ?Sized + 'static>(self: Box<Self>) -> Result<Box<E>, Box<Self>> {
        let Some(metadata) = find::<E>(&*self) else { return Err(self) };
        // SAFETY: the vtable is for this object's type, so has the same layout and destructor.
        Ok(unsafe { Box::from_raw(retype(Box::into_raw(self), metadata)) })
    }

    /// The same allocation as an `Rc<E>`.
    #[cfg(feature = "alloc")]
    fn cross_cast_rc<E: ?Sized + 'static>(self: Rc<Self>) -> Result<Rc<E>, Rc<Self>> {
        let Some(metadata) = find::<E>(&*self) else { return Err(self) };
        // SAFETY: as in `cross_cast_box`.
        Ok(unsafe { Rc::from_raw(retype(Rc::into_raw(self), metadata)) })
    }

    /// The same allocation as an `Arc<E>`.
    #[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
    fn cross_cast_arc<E: ?Sized + 'static>(self: Arc<Self>) -> Result<Arc<E>, Arc<Self>> {
        let Some(metadata) = find::<E>(&*self) else { return Err(self) };
        // SAFETY: as in `cross_cast_box`.
        Ok(unsafe { Arc::from_raw(retype(Arc::into_raw(self), metadata)) })
    }
}

impl<D: CrossCast + ?Sized> CrossCastExt for D {}

/// # Safety
/// `object` is not null, and `metadata` is for its concrete type.
#[cfg(feature = "alloc")]
unsafe fn retype<D: ?Sized, E: ?Sized>(object: *const D, metadata: Metadata<E>) -> *mut E {
    // SAFETY: passed on to the caller.
    unsafe { join(NonNull::new_unchecked(object.cast_mut()).cast(), metadata).as_ptr() }
}
