//! References to and boxes of values: sized types, slices and `str`.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ptr::NonNull;

use super::buffer::{Buffer, lend_slice, lift_all};
use super::description::{Access, Piece, Type};
use super::pointer::{PointerTo, Values};
use super::scope::Scope;
use super::value::{Lift, Stable};

/// A sized type, a slice or `str`, seen as an array.
///
/// # Safety
/// `Self` is the array that `items` gives, and `from_items` undoes that.
pub unsafe trait Items {
    type Item: Stable;
    const SPELLING: Type;

    fn items(this: NonNull<Self>) -> NonNull<[Self::Item]>;
    fn from_items(items: NonNull<[Self::Item]>) -> NonNull<Self>;
}

// SAFETY: a value is an array of one.
unsafe impl<T: Stable> Items for T {
    type Item = T;
    const SPELLING: Type = T::TYPE;

    #[inline(always)]
    fn items(this: NonNull<T>) -> NonNull<[T]> {
        NonNull::slice_from_raw_parts(this, 1)
    }

    #[inline(always)]
    fn from_items(items: NonNull<[T]>) -> NonNull<T> {
        items.cast()
    }
}

// SAFETY: it is the array.
unsafe impl<T: Stable> Items for [T] {
    type Item = T;
    const SPELLING: Type = &[Piece::Text("["), Piece::Type(T::TYPE), Piece::Text("]")];

    #[inline(always)]
    fn items(this: NonNull<[T]>) -> NonNull<[T]> {
        this
    }

    #[inline(always)]
    fn from_items(items: NonNull<[T]>) -> NonNull<[T]> {
        items
    }
}

// SAFETY: a `str` has the layout of its bytes.
unsafe impl Items for str {
    type Item = u8;
    const SPELLING: Type = &[Piece::Text("str")];

    #[inline(always)]
    fn items(this: NonNull<str>) -> NonNull<[u8]> {
        // SAFETY: the address stays.
        unsafe { NonNull::new_unchecked(this.as_ptr() as *mut [u8]) }
    }

    #[inline(always)]
    fn from_items(items: NonNull<[u8]>) -> NonNull<str> {
        // SAFETY: the address stays.
        unsafe { NonNull::new_unchecked(items.as_ptr() as *mut str) }
    }
}

/// The form of a reference: to plain values themselves, or to the forms of others.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Span {
    items: NonNull<u8>,
    len: usize,
}

impl Span {
    #[inline(always)]
    fn of<T>(items: NonNull<[T]>) -> Self {
        Self { items: items.cast(), len: items.len() }
    }

    #[inline(always)]
    fn items<T>(self) -> NonNull<[T]> {
        NonNull::slice_from_raw_parts(self.items.cast(), self.len)
    }
}

const fn reference<P: ?Sized + Items>(is_exclusive: bool) -> Piece {
    let access = if P::Item::IS_PLAIN { Access::Direct } else { Access::Copy };
    Piece::Reference { is_exclusive, access, target: P::SPELLING }
}

fn items_of<T>(values: &mut Vec<T>) -> NonNull<[T]> {
    NonNull::from(values.as_mut_slice())
}

// SAFETY: both sides agree on whether the items are plain.
unsafe impl<P: ?Sized + Items> Stable for PointerTo<Values, &P> {
    type Abi = Span;
    const TYPE: Type = &[reference::<P>(false)];
    const IS_COPY: bool = P::Item::IS_PLAIN;

    #[inline(always)]
    unsafe fn lower(self, scope: Scope<'_>) -> Span {
        let items = P::items(NonNull::from(self.0));
        if P::Item::IS_PLAIN {
            return Span::of(items);
        }
        // SAFETY: the receiver only gives out a `&` to the copies, and drops them within the call.
        unsafe {
            let forms = items.as_ref().iter().map(|item| P::Item::lend(item, scope));
            Span::of(items_of(scope.keep(Vec::from_iter(forms)).as_mut()))
        }
    }

    #[inline(always)]
    unsafe fn lend(&self, scope: Scope<'_>) -> Span {
        // SAFETY: the contract is the same.
        unsafe { Self::new(self.0).lower(scope) }
    }
}

// SAFETY: as the bounds say.
unsafe impl<'a: 'p, 'p, P: ?Sized + Items<Item: Lift<'a>>> Lift<'a> for PointerTo<Values, &'p P> {
    #[inline(always)]
    unsafe fn lift(span: Span, scope: Scope<'a>) -> Self {
        // SAFETY: the sender's items last for `'a`, and so do the scope's copies.
        unsafe {
            let items = if P::Item::IS_PLAIN {
                span.items()
            } else {
                items_of(scope.keep(lift_all::<P::Item>(span.items().as_ref(), scope)).as_mut())
            };
            Self::new(P::from_items(items).as_ref())
        }
    }
}

/// Runs a conversion that would leave a place without its value if it stopped halfway. A capacity
/// overflow there ends the process, as a failed allocation does.
fn without_unwinding<R>(convert: impl FnOnce() -> R) -> R {
    let abort = scopeguard::guard((), |()| std::process::abort());
    let result = convert();
    scopeguard::ScopeGuard::into_inner(abort);
    result
}

/// The caller's values, which are with the callee for the call. They return when this is dropped, after a
/// panic too.
struct MovedOut<T: for<'any> Lift<'any>> {
    places: NonNull<[T]>,
    forms: Vec<T::Abi>,
}

impl<T: for<'any> Lift<'any>> Drop for MovedOut<T> {
    fn drop(&mut self) {
        for (index, &form) in self.forms.iter().enumerate() {
            // SAFETY: the place is empty. The form is the callee's, or ours if no call was made.
            without_unwinding(|| unsafe {
                self.places.cast::<T>().add(index).write(T::lift(form, Scope::Static))
            });
        }
    }
}

/// The callee's side of [`MovedOut`].
struct MovedIn<T: Stable> {
    values: Vec<T>,
    forms: NonNull<[T::Abi]>,
}

impl<T: Stable> Drop for MovedIn<T> {
    fn drop(&mut self) {
        for (index, value) in self.values.drain(..).enumerate() {
            // SAFETY: there is a form for each value, which `MovedOut` lifts. They borrow nothing.
            without_unwinding(|| unsafe {
                self.forms.cast::<T::Abi>().add(index).write(value.lower(Scope::Static))
            });
        }
    }
}

// SAFETY: as for `&P`. The items borrow nothing, so the callee cannot leave a short borrow in them.
unsafe impl<P: ?Sized + Items<Item: for<'any> Lift<'any>>> Stable for PointerTo<Values, &mut P> {
    type Abi = Span;
    const TYPE: Type = &[reference::<P>(true)];
    const IS_COPY: bool = P::Item::IS_PLAIN;

    #[inline(always)]
    unsafe fn lower(self, scope: Scope<'_>) -> Span {
        let places = P::items(NonNull::from(self.0));
        if P::Item::IS_PLAIN {
            return Span::of(places);
        }
        // SAFETY: the places are borrowed until the scope ends, when `MovedOut` fills them again.
        unsafe {
            let moved =
                scope.keep(MovedOut { places, forms: Vec::with_capacity(places.len()) }).as_mut();
            for index in 0..places.len() {
                let value = places.cast::<P::Item>().add(index).read();
                moved.forms.push(without_unwinding(|| value.lower(Scope::Static)));
            }
            Span::of(items_of(&mut moved.forms))
        }
    }

    unsafe fn lend(&self, _: Scope<'_>) -> Span {
        unreachable!("no `&mut` is behind a `&`")
    }
}

// SAFETY: as the bounds say.
unsafe impl<'a: 'p, 'p, P> Lift<'a> for PointerTo<Values, &'p mut P>
where
    P: ?Sized + Items<Item: for<'any> Lift<'any>>,
{
    #[inline(always)]
    unsafe fn lift(span: Span, scope: Scope<'a>) -> Self {
        // SAFETY: the sender's items last for `'a`, and so do the scope's values.
        unsafe {
            let items = if P::Item::IS_PLAIN {
                span.items()
            } else {
                let forms = span.items();
                let moved = scope.keep(MovedIn::<P::Item> { values: Vec::new(), forms }).as_mut();
                moved.values = without_unwinding(|| lift_all(forms.as_ref(), Scope::Static));
                items_of(&mut moved.values)
            };
            Self::new(P::from_items(items).as_mut())
        }
    }
}

// SAFETY: it has the form of a `Vec` of the items.
unsafe impl<P: ?Sized + Items> Stable for PointerTo<Values, Box<P>> {
    type Abi = Buffer;
    const TYPE: Type = &[Piece::Text("Box<"), Piece::Type(P::SPELLING), Piece::Text(">")];

    unsafe fn lower(self, scope: Scope<'_>) -> Buffer {
        let items = P::items(NonNull::from(Box::leak(self.0)));
        // SAFETY: the contract is the same, and the items have the layout of the box.
        unsafe { Box::from_raw(items.as_ptr()).into_vec().lower(scope) }
    }

    unsafe fn lend(&self, scope: Scope<'_>) -> Buffer {
        // SAFETY: the contract is the same.
        unsafe { lend_slice(P::items(NonNull::from(&*self.0)).as_ref(), scope) }
    }
}

// SAFETY: it borrows what its items do.
unsafe impl<'a, P: ?Sized + Items<Item: Lift<'a>>> Lift<'a> for PointerTo<Values, Box<P>> {
    unsafe fn lift(buffer: Buffer, scope: Scope<'a>) -> Self {
        // SAFETY: the contract is the same, and the items are those of a `P`.
        unsafe {
            let items = Box::leak(Vec::<P::Item>::lift(buffer, scope).into_boxed_slice());
            Self::new(Box::from_raw(P::from_items(NonNull::from(items)).as_ptr()))
        }
    }
}
