//! Numbers, `bool`, `char`, `()`, arrays, `Option` and `Result`.

use super::description::{self, Piece, Type};
use super::scope::Scope;
use super::value::{Lift, Stable, Tagged, UNIT, Unit};

/// The fields of an enum with two variants.
#[repr(C)]
#[derive(Clone, Copy)]
pub union Either<First: Copy, Second: Copy> {
    first: First,
    second: Second,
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
        tagged_result(unsafe { self.map(|it| it.lower(scope)).map_err(|it| it.lower(scope)) })
    }

    #[inline]
    unsafe fn lend(&self, scope: Scope<'_>) -> Self::Abi {
        // SAFETY: the contract is the same.
        tagged_result(unsafe {
            self.as_ref().map(|it| T::lend(it, scope)).map_err(|it| E::lend(it, scope))
        })
    }
}

#[inline(always)]
fn tagged_result<First: Copy, Second: Copy>(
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
        tagged_option(self.map(|value| unsafe { value.lower(scope) }))
    }

    #[inline]
    unsafe fn lend(&self, scope: Scope<'_>) -> Self::Abi {
        // SAFETY: the contract is the same.
        tagged_option(self.as_ref().map(|value| unsafe { T::lend(value, scope) }))
    }
}

#[inline(always)]
fn tagged_option<Form: Copy>(value: Option<Form>) -> Tagged<Either<Unit, Form>> {
    match value {
        None => Tagged { tag: 0, fields: Either { first: UNIT } },
        Some(second) => Tagged { tag: 1, fields: Either { second } },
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
