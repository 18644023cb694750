//! A trait and its supertraits as a list of types, from which come each implementor's table of
//! loops and the chain of views that finds its way through that table.

use core::marker::PhantomData;

use super::loops::Loops;
use super::view::{Inherited, Sibling};
use crate::CoerceFrom;

/// A `dyn` type that collections can hold: one of an [`#[interface]`](crate::interface) trait, or
/// of a standard trait listed under [`CoerceFrom`].
///
/// # Safety
/// Only `#[interface]` and this crate implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the `dyn` type of an interface",
    note = "put `#[vtabula::interface]` on the trait",
    note = "for another crate's trait, declare `#[interface] trait Mine: Theirs {{}}` and implement it"
)]
pub unsafe trait Interface {
    #[doc(hidden)]
    type Lineage: Lineage;
}

/// Implemented by `dyn Trait` for every `T` that a collection of it can hold: those that implement
/// `Trait` and are `'static`. Code that is generic over the trait needs it as a bound.
///
/// # Safety
/// Only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "a collection of `{Self}` cannot hold `{T}`",
    note = "`{T}` must implement the trait, and be `Send` or `Sync` if `{Self}` says so",
    note = "a boxed trait object no longer knows its type's loops: push the value, or `append` a collection"
)]
pub unsafe trait Holds<T>: Interface<Lineage: TableOf<T>> + CoerceFrom<T> {}

// SAFETY: it adds nothing to its supertraits.
#[diagnostic::do_not_recommend]
unsafe impl<D: ?Sized + Interface<Lineage: TableOf<T>> + CoerceFrom<T>, T> Holds<T> for D {}

/// Makes a standard trait's `dyn` type an [`Interface`] with no batch methods.
macro_rules! without_methods {
    (impl[$($generics:tt)*] $object:ty) => {
        // SAFETY: an empty lineage has no loops to get wrong.
        unsafe impl<$($generics)*> $crate::Interface for $object {
            type Lineage = ();
        }
    };
}
pub(crate) use without_methods;

/// The batch methods that one trait declares, implemented by its `dyn` type.
///
/// # Safety
/// 1. `View` has the layout of `Next`, and `view` is that cast.
/// 2. Its method number `i` calls the loops at `i` in every [`LoopsOf::LOOPS`], with their types.
pub unsafe trait Methods {
    /// The direct supertraits.
    type Parents: Lineage;
    /// Has the batch methods, and derefs to `Next`.
    type View<S, Next: ?Sized>: ?Sized;
    /// Casts to the view.
    fn view<S, Next: ?Sized>(next: *mut Next) -> *mut Self::View<S, Next>;
}

/// # Safety
/// The loops are over `T`. If `T` coerces to `Self`, they are as [`Methods`] requires.
pub unsafe trait LoopsOf<T> {
    /// An entry per batch method.
    const LOOPS: &'static [Loops];
}

/// The trait of `D`, then the traits in `Rest`. Only an interface has batch methods.
pub struct Link<const IS_INTERFACE: bool, D: ?Sized, Rest>(PhantomData<(Rest, D)>);

/// A list of traits: `()` or a [`Link`].
///
/// # Safety
/// `View` has the layout of `Next`. Each view in it has the source that leads, in the
/// `TableOf` this list, to that trait's loops.
pub unsafe trait Lineage {
    /// The views of these traits and of all their supertraits, each deref'ing to the next.
    type View<S, Next: ?Sized>: ?Sized;
    /// Casts to the view.
    fn view<S, Next: ?Sized>(next: *mut Next) -> *mut Self::View<S, Next>;
}

// SAFETY: there are no views.
unsafe impl Lineage for () {
    type View<S, Next: ?Sized> = Next;

    #[inline(always)]
    fn view<S, Next: ?Sized>(next: *mut Next) -> *mut Next {
        next
    }
}

// SAFETY: view and table both are those of `Rest`.
unsafe impl<D: ?Sized, Rest: Lineage> Lineage for Link<false, D, Rest> {
    type View<S, Next: ?Sized> = Rest::View<S, Next>;

    #[inline(always)]
    fn view<S, Next: ?Sized>(next: *mut Next) -> *mut Self::View<S, Next> {
        Rest::view(next)
    }
}

// SAFETY: `Inherited` leads to `Table::inherited` and `Sibling` to `Table::sibling`.
unsafe impl<D: ?Sized + Methods, Rest: Lineage> Lineage for Link<true, D, Rest> {
    type View<S, Next: ?Sized> =
        D::View<S, <D::Parents as Lineage>::View<Inherited<S>, Rest::View<Sibling<S>, Next>>>;

    #[inline(always)]
    fn view<S, Next: ?Sized>(next: *mut Next) -> *mut Self::View<S, Next> {
        D::view(D::Parents::view(Rest::view(next)))
    }
}

/// One type's loops for a [`Lineage`].
pub struct Table {
    /// For the first trait's own methods.
    pub(super) loops: &'static [Loops],
    /// For its supertraits.
    pub(super) inherited: &'static Table,
    /// For the rest of the list.
    pub(super) sibling: &'static Table,
}

static EMPTY: Table = Table { loops: &[], inherited: &EMPTY, sibling: &EMPTY };

/// A [`Lineage`] whose traits `T` implements.
///
/// # Safety
/// The table has the shape of the list, and its loops are over `T`.
pub unsafe trait TableOf<T> {
    const TABLE: Table;
}

// SAFETY: there are no loops.
unsafe impl<T> TableOf<T> for () {
    const TABLE: Table = Table { loops: &[], inherited: &EMPTY, sibling: &EMPTY };
}

// SAFETY: the link adds nothing.
unsafe impl<T, D: ?Sized, Rest: TableOf<T>> TableOf<T> for Link<false, D, Rest> {
    const TABLE: Table = Rest::TABLE;
}

// SAFETY: each part is over `T`, and stands where `Lineage` looks for it. The coercion proves that
// `T` has the associated types that `D` names.
unsafe impl<T, D, Rest: TableOf<T>> TableOf<T> for Link<true, D, Rest>
where
    D: ?Sized + Methods<Parents: TableOf<T>> + LoopsOf<T> + CoerceFrom<T>,
{
    const TABLE: Table = Table {
        loops: D::LOOPS,
        inherited: &<D::Parents as TableOf<T>>::TABLE,
        sibling: &Rest::TABLE,
    };
}
