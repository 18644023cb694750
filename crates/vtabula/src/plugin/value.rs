//! What it takes for a type to cross, and the parts that derived impls are made of.

use core::mem::MaybeUninit;

use super::description::{Piece, Type};
use super::scope::Scope;

/// A type that can be sent to another library.
///
/// # Safety
/// 1. In any two libraries for one target, types with the same `TYPE` have the same `Abi`, and lower
///    and lift it alike. `Abi` has the layout of C, and has bytes.
/// 2. The constants are true. Where `borrows` accepts the type, only a capacity overflow unwinds.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot cross to or from a plugin",
    label = "this has no form that two compilers agree on",
    note = "put `#[derive(vtabula::Stable)]` on a struct or enum of your own",
    note = "convert another crate's type to numbers, `String`, `Vec`, `Option`, `Result` or tuples, or wrap it in an object of an `#[interface(stable)]` trait"
)]
pub unsafe trait Stable: Sized {
    /// Its C form.
    type Abi: Copy;
    /// How a description spells it.
    const TYPE: Type;
    /// Whether it is *plain*: it holds no pointer, and `TYPE` decides its own layout.
    const IS_PLAIN: bool = false;
    /// Whether it is lowered with no scope, to a form that owns nothing and can be lifted many times.
    const IS_COPY: bool = Self::IS_PLAIN;

    /// Gives the value up.
    ///
    /// # Safety
    /// The result is lifted at most once, before `scope` and the value's borrows end.
    unsafe fn lower(self, scope: Scope<'_>) -> Self::Abi;

    /// Gives the form of a copy, and keeps the value.
    ///
    /// # Safety
    /// As for `lower`. The copy is only ever borrowed as `&`, and dropped before `self` changes.
    unsafe fn lend(&self, scope: Scope<'_>) -> Self::Abi;
}

/// A type that can be received, and whose borrows last no longer than `'a`.
///
/// # Safety
/// As for [`Stable`]. A borrow that `TYPE` calls `'static` may last longer.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot cross to or from a plugin",
    label = "this has no form that two compilers agree on",
    note = "put `#[derive(vtabula::Stable)]` on a struct or enum of your own",
    note = "convert another crate's type to numbers, `String`, `Vec`, `Option`, `Result` or tuples, or wrap it in an object of an `#[interface(stable)]` trait"
)]
pub unsafe trait Lift<'a>: Stable {
    /// Makes a value of this library's.
    ///
    /// # Safety
    /// `abi` comes from a type that is described alike, and what it borrows lasts for `'a`.
    unsafe fn lift(abi: Self::Abi, scope: Scope<'a>) -> Self;
}

/// The derive implements it too, which fails for a type with `Drop`. Such a type would be dropped on
/// each side, and in the middle of a conversion.
pub trait StableTypesCannotImplementDrop {}

#[expect(drop_bounds, reason = "it is about `Drop` itself")]
impl<T: Drop> StableTypesCannotImplementDrop for T {}

/// The form of a value with no content. C has no type without bytes.
pub type Unit = MaybeUninit<u8>;

/// A [`Unit`].
pub const UNIT: Unit = Unit::uninit();

/// The form of an enum.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Tagged<Fields> {
    /// The variant's position.
    pub tag: u32,
    /// A union of the variants' fields.
    pub fields: Fields,
}

/// For the last arm of a `match` on a tag.
#[cold]
pub fn unknown_tag() -> ! {
    unreachable!("both sides have the same variants")
}

/// A value whose borrows are all `'static`.
#[repr(transparent)]
pub struct Static<T: 'static>(pub T);

impl<T> Static<T> {
    /// Wraps a value where it is.
    #[inline(always)]
    pub fn from_ref(value: &T) -> &Self {
        // SAFETY: it is transparent.
        unsafe { &*core::ptr::from_ref(value).cast() }
    }
}

// SAFETY: it has the form of `T`, and its description says what `T: 'static` proves.
unsafe impl<T: Stable> Stable for Static<T> {
    type Abi = T::Abi;
    const TYPE: Type = &[Piece::Static(T::TYPE)];
    const IS_PLAIN: bool = T::IS_PLAIN;

    #[inline(always)]
    unsafe fn lower(self, _: Scope<'_>) -> T::Abi {
        // SAFETY: the contract is the same.
        unsafe { self.0.lower(Scope::Static) }
    }

    #[inline(always)]
    unsafe fn lend(&self, _: Scope<'_>) -> T::Abi {
        // SAFETY: the contract is the same.
        unsafe { self.0.lend(Scope::Static) }
    }
}

// SAFETY: the description calls each borrow `'static`.
unsafe impl<'a, T: Lift<'static>> Lift<'a> for Static<T> {
    #[inline(always)]
    unsafe fn lift(abi: T::Abi, _: Scope<'a>) -> Self {
        // SAFETY: the sender is described alike, so it is `Static` too.
        Self(unsafe { T::lift(abi, Scope::Static) })
    }
}

/// Describes the layout of `T`, for the first line of its definition.
pub struct Layout<T>(T);

impl<T: Stable> Layout<T> {
    /// The size and alignment of a plain `T`, and nothing for any other.
    pub const HEADING: Type = if T::IS_PLAIN {
        &[
            Piece::Text(": plain, size "),
            Piece::Number(size_of::<T>() as i128),
            Piece::Text(", align "),
            Piece::Number(align_of::<T>() as i128),
        ]
    } else {
        &[]
    };
}
