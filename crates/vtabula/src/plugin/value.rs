//! What it takes for a type to cross, and the types that hold no pointer of their own.

use core::mem::MaybeUninit;

use super::description::{self, Piece, Type};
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

#[repr(C)]
#[derive(Clone, Copy)]
pub union Either<First: Copy, Second: Copy> {
    first: First,
    second: Second,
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

/// Has the end of the first line in the definition of `T`.
pub struct Layout<T>(T);

impl<T: Stable> Layout<T> {
    /// It says that `T` is plain, if it is.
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

/// The form of a 128-bit number, which compilers have passed in more than one way: its low half, then
/// its high one.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Halves(u64, u64);

macro_rules! scalars {
    ($($ty:ty),*) => { $(scalars!($ty: $ty, |value| value, |abi| abi);)* };
    ($ty:ty: $abi:ty, |$value:ident| $lower:expr, |$form:ident| $lift:expr) => {
        // SAFETY: the language and the target fix the layout.
        unsafe impl Stable for $ty {
            type Abi = $abi;
            const TYPE: Type = &[Piece::Text(stringify!($ty))];
            const IS_PLAIN: bool = true;

            #[inline(always)]
            unsafe fn lower(self, _: Scope<'_>) -> $abi {
                let $value = self;
                $lower
            }

            #[inline(always)]
            unsafe fn lend(&self, _: Scope<'_>) -> $abi {
                let $value = *self;
                $lower
            }
        }

        // SAFETY: it borrows nothing.
        unsafe impl Lift<'_> for $ty {
            #[inline(always)]
            unsafe fn lift($form: $abi, _: Scope<'_>) -> Self {
                $lift
            }
        }
    };
}

scalars!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64, bool);
scalars!(u128: Halves,
    |value| Halves(value as u64, (value >> 64) as u64),
    |abi| u128::from(abi.1) << 64 | u128::from(abi.0));
scalars!(i128: Halves,
    |value| Halves(value as u64, (value >> 64) as u64),
    |abi| i128::from(abi.1) << 64 | i128::from(abi.0));
scalars!(char: u32, |value| value.into(), |abi| {
    // SAFETY: the number came from a `char`.
    unsafe { char::from_u32_unchecked(abi) }
});

// SAFETY: it has no content.
unsafe impl Stable for () {
    type Abi = Unit;
    const TYPE: Type = description::UNIT;
    const IS_PLAIN: bool = true;

    #[inline(always)]
    unsafe fn lower(self, _: Scope<'_>) -> Unit {
        UNIT
    }

    #[inline(always)]
    unsafe fn lend(&self, _: Scope<'_>) -> Unit {
        UNIT
    }
}

// SAFETY: it borrows nothing.
unsafe impl Lift<'_> for () {
    #[inline(always)]
    unsafe fn lift(_: Unit, _: Scope<'_>) {}
}

// SAFETY: the language fixes an array's layout, and the union has a byte even if `N` is 0.
unsafe impl<T: Stable, const N: usize> Stable for [T; N] {
    type Abi = Either<[T::Abi; N], Unit>;
    const TYPE: Type = &[
        Piece::Text("["),
        Piece::Type(T::TYPE),
        Piece::Text("; "),
        Piece::Number(N as i128),
        Piece::Text("]"),
    ];
    const IS_PLAIN: bool = T::IS_PLAIN;
    const IS_COPY: bool = T::IS_COPY;

    #[inline]
    unsafe fn lower(self, scope: Scope<'_>) -> Self::Abi {
        // SAFETY: the contract is the same.
        Either { first: self.map(|value| unsafe { value.lower(scope) }) }
    }

    #[inline]
    unsafe fn lend(&self, scope: Scope<'_>) -> Self::Abi {
        // SAFETY: the contract is the same.
        Either { first: self.each_ref().map(|value| unsafe { T::lend(value, scope) }) }
    }
}

// SAFETY: it borrows what its elements do.
unsafe impl<'a, T: Lift<'a>, const N: usize> Lift<'a> for [T; N] {
    #[inline]
    unsafe fn lift(abi: Self::Abi, scope: Scope<'a>) -> Self {
        // SAFETY: the contract is the same, and the sender set this field.
        unsafe { abi.first.map(|abi| T::lift(abi, scope)) }
    }
}

// SAFETY: the tag says which field is set.
unsafe impl<T: Stable, E: Stable> Stable for Result<T, E> {
    type Abi = Tagged<Either<T::Abi, E::Abi>>;
    const TYPE: Type =
        &[Piece::Text("Result<"), Piece::List(&[T::TYPE, E::TYPE]), Piece::Text(">")];
    const IS_COPY: bool = T::IS_COPY && E::IS_COPY;

    #[inline]
    unsafe fn lower(self, scope: Scope<'_>) -> Self::Abi {
        // SAFETY: the contract is the same.
        tagged(unsafe { self.map(|it| it.lower(scope)).map_err(|it| it.lower(scope)) })
    }

    #[inline]
    unsafe fn lend(&self, scope: Scope<'_>) -> Self::Abi {
        // SAFETY: the contract is the same.
        tagged(unsafe {
            self.as_ref().map(|it| T::lend(it, scope)).map_err(|it| E::lend(it, scope))
        })
    }
}

#[inline(always)]
fn tagged<First: Copy, Second: Copy>(
    value: Result<First, Second>,
) -> Tagged<Either<First, Second>> {
    match value {
        Ok(first) => Tagged { tag: 0, fields: Either { first } },
        Err(second) => Tagged { tag: 1, fields: Either { second } },
    }
}

// SAFETY: it borrows what its variants do.
unsafe impl<'a, T: Lift<'a>, E: Lift<'a>> Lift<'a> for Result<T, E> {
    #[inline]
    unsafe fn lift(abi: Self::Abi, scope: Scope<'a>) -> Self {
        // SAFETY: the contract is the same, and the tag says which field is set.
        unsafe {
            match abi.tag {
                0 => Ok(T::lift(abi.fields.first, scope)),
                _ => Err(E::lift(abi.fields.second, scope)),
            }
        }
    }
}

// SAFETY: the tag says which field is set.
unsafe impl<T: Stable> Stable for Option<T> {
    type Abi = Tagged<Either<Unit, T::Abi>>;
    const TYPE: Type = &[Piece::Text("Option<"), Piece::Type(T::TYPE), Piece::Text(">")];
    const IS_COPY: bool = T::IS_COPY;

    #[inline]
    unsafe fn lower(self, scope: Scope<'_>) -> Self::Abi {
        // SAFETY: the contract is the same.
        tagged(self.map_or(Ok(UNIT), |value| Err(unsafe { value.lower(scope) })))
    }

    #[inline]
    unsafe fn lend(&self, scope: Scope<'_>) -> Self::Abi {
        // SAFETY: the contract is the same.
        tagged(self.as_ref().map_or(Ok(UNIT), |value| Err(unsafe { T::lend(value, scope) })))
    }
}

// SAFETY: it borrows what its value does.
unsafe impl<'a, T: Lift<'a>> Lift<'a> for Option<T> {
    #[inline]
    unsafe fn lift(abi: Self::Abi, scope: Scope<'a>) -> Self {
        // SAFETY: the contract is the same, and the tag says which field is set.
        (abi.tag != 0).then(|| unsafe { T::lift(abi.fields.second, scope) })
    }
}
