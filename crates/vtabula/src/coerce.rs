//! The coercion from `T` to `dyn Trait`, which stable Rust cannot state as a bound.

use core::any::{Any, TypeId};
use core::mem::transmute_copy;

/// Implemented by `dyn Trait` for every `T` that implements `Trait`.
///
/// `#[interface]` implements it for your traits, with any auto traits. This crate does, alone and
/// with `Send` and `Sync`, for `Any`, `Debug`, `Display`, `Error`, `Future`, `Iterator` and its
/// subtraits, `fmt::Write`, `Read`, `BufRead`, `io::Write`, and the `Fn` traits with up to six
/// arguments. Of closures that borrow their arguments, those that take `(&A)`, `(&mut A)`, `(&A, &B)`
/// or `(&mut A, &B)` are covered. For anything else there is [`coerce!`](crate::coerce!).
///
/// # Safety
/// `coerce` returns its argument, changed by nothing but an unsizing coercion: its body is
/// `pointer`. No other method is overridden.
#[diagnostic::on_unimplemented(
    message = "`{T}` cannot be stored as `{Self}`",
    label = "no known coercion from `{T}` to `{Self}`",
    note = "`{T}` must implement the trait, and be `Send` or `Sync` if `{Self}` says so",
    note = "put `#[vtabula::interface]` on a trait of your own",
    note = "for another crate's trait, call `from(vtabula::coerce!(value => dyn Trait))` instead of `new`"
)]
pub unsafe trait CoerceFrom<T> {
    /// Attaches the vtable of `T` to a pointer, which may dangle.
    fn coerce(pointer: *mut T) -> *mut Self;

    /// Whether `object` is a `T`. Downcasts trust the answer.
    #[doc(hidden)]
    #[inline]
    fn is_coerced_from(object: &Self) -> bool
    where
        Self: Downcast,
        T: Any,
    {
        // Nobody can implement `Any`, so nobody can forge this. If `Downcast` is implemented without
        // the supertrait, the call names the `dyn` type itself, which is no `T`.
        <Self as Any>::type_id(object) == TypeId::of::<T>()
    }
}

/// Implemented by a `dyn` type whose vtable knows the concrete type, so that it can be downcast.
///
/// Those are `dyn Any`, `dyn Error`, and that of an `#[interface]` trait that lists `Any` among its
/// own supertraits. Code that is generic over the trait needs it as a bound.
///
/// ```
/// use std::any::Any;
/// use vtabula::{ThinBox, interface};
///
/// #[interface]
/// trait Event: Any {}
/// impl Event for u32 {}
///
/// let event: ThinBox<dyn Event> = ThinBox::new(7_u32);
/// assert_eq!(event.downcast_ref::<u32>(), Some(&7));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be downcast",
    label = "its vtable is not known to hold a type id",
    note = "list `Any` among the supertraits of the `#[interface]` trait itself, even if another one implies it"
)]
pub trait Downcast: Any {}

/// The `dyn` type of an `#[interface]` trait, with any auto traits. There are 32 of those for each
/// trait, so the macro implements only this for them, and all else follows from it.
///
/// # Safety
/// `Self` is `Plain` with the auto traits in `AutoTraits`.
pub unsafe trait InterfaceObject {
    /// The `dyn` type with no auto traits.
    type Plain: ?Sized;
    /// Nested pairs of the markers in [`auto_traits`].
    type AutoTraits;
}

/// [`CoerceFrom`] for an [`InterfaceObject::Plain`] type.
///
/// # Safety
/// As for `CoerceFrom`.
pub unsafe trait Coerce<T> {
    /// Attaches the vtable of `T` to a pointer.
    fn coerce(pointer: *mut T) -> *mut Self;
}

/// [`Downcast`] for an [`InterfaceObject::Plain`] type.
pub trait ListsAnyAsSupertrait {}

/// Markers that stand for auto traits.
pub mod auto_traits {
    /// A list of auto traits.
    ///
    /// # Safety
    /// `T` has them all.
    pub unsafe trait HeldBy<T> {}

    // SAFETY: there are none.
    unsafe impl<T> HeldBy<T> for () {}
    // SAFETY: `T` has those of both parts.
    unsafe impl<T, First: HeldBy<T>, Rest: HeldBy<T>> HeldBy<T> for (First, Rest) {}

    macro_rules! markers {
        ($($name:ident: $auto_trait:path,)*) => {$(
            #[doc = concat!("`", stringify!($name), "`")]
            #[derive(Debug)]
            pub enum $name {}
            // SAFETY: as the bound says.
            unsafe impl<T: $auto_trait> HeldBy<T> for $name {}
        )*};
    }

    markers! {
        Send: core::marker::Send,
        Sync: core::marker::Sync,
        Unpin: core::marker::Unpin,
        UnwindSafe: core::panic::UnwindSafe,
        RefUnwindSafe: core::panic::RefUnwindSafe,
    }
}

// SAFETY: `T` has the auto traits, and they do not change its vtable.
#[diagnostic::do_not_recommend]
unsafe impl<D, T> CoerceFrom<T> for D
where
    D: ?Sized + InterfaceObject<Plain: Coerce<T>, AutoTraits: auto_traits::HeldBy<T>>,
{
    #[inline(always)]
    fn coerce(pointer: *mut T) -> *mut D {
        // SAFETY: as above.
        unsafe { transmute_copy(&<D::Plain as Coerce<T>>::coerce(pointer)) }
    }
}

#[diagnostic::do_not_recommend]
impl<D: ?Sized + Any + InterfaceObject<Plain: ListsAnyAsSupertrait>> Downcast for D {}

/// Forgets an object's auto traits.
#[cfg(feature = "alloc")]
#[inline(always)]
pub(crate) fn plain<D: ?Sized + InterfaceObject>(object: *mut D) -> *mut D::Plain {
    // SAFETY: auto traits do not change the vtable.
    unsafe { transmute_copy(&object) }
}
