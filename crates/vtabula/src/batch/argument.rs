//! How arguments reach the elements.
//!
//! The arguments of one call are nested pairs, `(A, (B, ()))`, so that there may be any number.

use core::convert::Infallible;
use core::marker::PhantomData;
use core::{mem, ptr};

/// What a batch call can take by value.
#[diagnostic::on_unimplemented(
    message = "a batch call cannot give `{Self}` to every element",
    label = "`{Self}` is not `Clone`",
    note = "use `calls()`, where each call brings its own arguments, or let the method take a reference"
)]
pub trait Argument: Clone {}

#[diagnostic::do_not_recommend]
impl<A: Clone> Argument for A {}

/// One of the wrappers here, or nested pairs of them.
pub trait Wrapped {
    /// What one element gets.
    type Values;
}

/// Arguments that all elements share.
pub trait Shared: Wrapped {
    /// The next element's arguments.
    fn values(&self) -> Self::Values;

    /// Writes the arguments of an element that is called later.
    ///
    /// # Safety
    /// `place` is writable. Each element is done with its arguments before the next reads its own.
    #[inline(always)]
    unsafe fn write_values(&self, place: *mut Self::Values) {
        // SAFETY: the caller vouches for the place.
        unsafe { place.write(self.values()) };
    }
}

impl<A: Wrapped> Wrapped for &A {
    type Values = A::Values;
}

impl<A: Shared> Shared for &A {
    #[inline(always)]
    fn values(&self) -> A::Values {
        A::values(self)
    }

    #[inline(always)]
    unsafe fn write_values(&self, place: *mut A::Values) {
        // SAFETY: the contract is the same.
        unsafe { A::write_values(self, place) }
    }
}

impl Wrapped for () {
    type Values = ();
}

impl Shared for () {
    #[inline(always)]
    fn values(&self) {}
}

impl<First: Wrapped, Rest: Wrapped> Wrapped for (First, Rest) {
    type Values = (First::Values, Rest::Values);
}

impl<First: Shared, Rest: Shared> Shared for (First, Rest) {
    #[inline(always)]
    fn values(&self) -> Self::Values {
        (self.0.values(), self.1.values())
    }

    #[inline(always)]
    unsafe fn write_values(&self, place: *mut Self::Values) {
        // SAFETY: the contract is the same. After a panic, the guard drops the half that is written.
        unsafe {
            self.0.write_values(&raw mut (*place).0);
            let first = scopeguard::guard(&raw mut (*place).0, |first| first.drop_in_place());
            self.1.write_values(&raw mut (*place).1);
            mem::forget(first);
        }
    }
}

/// An argument passed by value.
///
/// A loop is compiled before anyone calls it, and so for types that are not `Clone` too. Where it
/// can see that the type is, it gets the inherent `copy`, which inlines. Elsewhere method lookup
/// falls back to [`CopyThroughPointer`], which uses the caller's proof.
#[derive(Clone)]
pub struct Cloned<A> {
    value: A,
    clone: fn(&A) -> A,
}

impl<A: Clone> Cloned<A> {
    /// Keeps `value` for a batch call.
    #[inline(always)]
    pub fn new(value: A) -> Self {
        Self { value, clone: A::clone }
    }

    /// One element's copy.
    #[inline(always)]
    pub fn copy(&self) -> A {
        self.value.clone()
    }
}

impl<A> Wrapped for Cloned<A> {
    type Values = A;
}

impl<A: Clone> Shared for Cloned<A> {
    #[inline(always)]
    fn values(&self) -> A {
        self.copy()
    }
}

/// The fallback for [`Cloned::copy`].
pub trait CopyThroughPointer<A> {
    /// One element's copy.
    fn copy(&self) -> A;
}

impl<A> CopyThroughPointer<A> for Cloned<A> {
    #[inline(always)]
    fn copy(&self) -> A {
        (self.clone)(&self.value)
    }
}

/// An argument that is a reference.
#[derive(Clone)]
pub struct Lent<A>(A);

impl<A> Lent<A> {
    /// # Safety
    /// `reference` is a `&`, or a `&mut` whose copies are each used up before the next is made.
    #[inline(always)]
    pub unsafe fn new(reference: A) -> Self {
        Self(reference)
    }

    /// One element's copy.
    #[inline(always)]
    pub fn copy(&self) -> A {
        // SAFETY: by the contract of `new`, this copies a `&` or reborrows a `&mut`.
        unsafe { ptr::read(&self.0) }
    }
}

impl<A> Wrapped for Lent<A> {
    type Values = A;
}

impl<A> Shared for Lent<A> {
    #[inline(always)]
    fn values(&self) -> A {
        self.copy()
    }

    #[inline(always)]
    unsafe fn write_values(&self, place: *mut A) {
        // SAFETY: it is copied as bytes, which borrow nothing until the element reads them.
        unsafe { place.copy_from_nonoverlapping(&self.0, 1) };
    }
}

/// Stands for a `&mut` that the method may keep. Elements cannot share one, so it has no values.
pub struct Kept<A>(Infallible, PhantomData<A>);

impl<A> Kept<A> {
    /// Never runs.
    #[inline(always)]
    pub fn copy(&self) -> A {
        match self.0 {}
    }
}

impl<A> Wrapped for Kept<A> {
    type Values = A;
}

/// An item of the list that `calls` takes: a key alone, or a tuple of a key and arguments.
pub trait ListItem<Key, Values> {
    /// The key and the arguments.
    fn split(self) -> (Key, Values);
}

impl<Key> ListItem<Key, ()> for Key {
    #[inline(always)]
    fn split(self) -> (Key, ()) {
        (self, ())
    }
}

macro_rules! nested {
    () => { () };
    ($first:ident $($rest:ident)*) => { ($first, nested!($($rest)*)) };
}

macro_rules! list_items {
    () => {};
    ($first:ident: $First:ident $(, $rest:ident: $Rest:ident)*) => {
        impl<Key, $First, $($Rest),*> ListItem<Key, nested!($First $($Rest)*)>
            for (Key, $First, $($Rest),*)
        {
            #[inline(always)]
            fn split(self) -> (Key, nested!($First $($Rest)*)) {
                let (key, $first, $($rest),*) = self;
                (key, nested!($first $($rest)*))
            }
        }

        list_items!($($rest: $Rest),*);
    };
}

list_items!(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I, j: J, k: K, l: L);
