//! A trait and its supertraits as a list of types, from which come each implementor's table of
//! loops and the chain of views that finds its way through that table.

use alloc::boxed::Box;
use core::any::TypeId;
use core::marker::PhantomData;

use super::loops::Loops;
use super::view::{Inherited, Sibling};
use crate::CoerceFrom;
use crate::coerce::InterfaceObject;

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

    /// Whether `type_id` is that of a box of this trait's objects.
    #[doc(hidden)]
    fn is_own_box(_type_id: TypeId) -> bool {
        false
    }
}

// SAFETY: auto traits add no methods.
#[diagnostic::do_not_recommend]
unsafe impl<D: ?Sized + InterfaceObject<Plain: Methods>> Interface for D {
    type Lineage = Link<true, D::Plain, ()>;

    fn is_own_box(type_id: TypeId) -> bool {
        is_box_of::<D>(type_id) || D::Plain::is_common_box(type_id)
    }
}

/// Whether `type_id` is that of a `Box<D>`, with any lifetimes.
pub fn is_box_of<D: ?Sized>(type_id: TypeId) -> bool {
    type_id == typeid::of::<Box<D>>()
}

/// Implemented by `dyn Trait` for every `T` that a collection of it can hold: those that implement
/// `Trait` and are `'static`. Code that is generic over the trait needs it as a bound.
///
/// # Safety
/// Only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "a collection of `{Self}` cannot hold `{T}`",
    note = "`{T}` must implement the trait, and be `Send` or `Sync` if `{Self}` says so",
    note = "the trait needs `#[vtabula::interface]`; for another crate's, declare `#[interface] trait Mine: Theirs {{}}` and implement it",
    note = "a boxed trait object goes in with `push_box` or `insert_box`, which need `#[interface(boxes)]`"
)]
pub unsafe trait Holds<T>: Interface<Lineage: TableOf<T>> + CoerceFrom<T> {}

// SAFETY: it adds nothing to its supertraits.
#[diagnostic::do_not_recommend]
unsafe impl<D: ?Sized + Interface<Lineage: TableOf<T>> + CoerceFrom<T>, T> Holds<T> for D {}

/// Implemented by an interface's `dyn` type for any generic arguments, whether they meet the trait's
/// bounds or not.
pub trait IsInterface {}

/// Its constant `IS_INTERFACE` tells whether `D` [is one](IsInterface). rustc prefers the inherent
/// constant where that applies, and takes the one of [`NotAnInterface`] elsewhere.
pub struct Probe<D: ?Sized>(PhantomData<D>);

impl<D: ?Sized + IsInterface> Probe<D> {
    /// It is.
    pub const IS_INTERFACE: bool = true;
}

/// The fallback for [`Probe`].
pub trait NotAnInterface {
    /// It is not.
    const IS_INTERFACE: bool = false;
}

impl<D: ?Sized> NotAnInterface for Probe<D> {}

/// The batch methods that one trait declares, implemented by its `dyn` type.
///
/// # Safety
/// 1. `View` has the layout of `Next`, and `view` is that cast.
/// 2. Its method number `i` calls the loops at `i` in every [`LoopsOf::LOOPS`], with their types.
pub unsafe trait Methods {
    /// The direct supertraits.
    type Parents: Lineage;
    /// Has the batch methods, and derefs to `Next`.
    type View<Mode, S, Next: ?Sized>: ?Sized;
    /// Casts to the view.
    fn view<Mode, S, Next: ?Sized>(next: *mut Next) -> *mut Self::View<Mode, S, Next>;
    /// Whether `type_id` is that of a box of `Self`, alone or with `Send` or `Sync`.
    fn is_common_box(type_id: TypeId) -> bool;
}

/// `T` may be unsized, so that `#[interface(boxes)]` accepts such implementors. No vtable has one,
/// so their loops never run.
///
/// # Safety
/// `T` has the associated types that `Self` names. The loops are over `T`, as [`Methods`] requires.
pub unsafe trait LoopsOf<T: ?Sized> {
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
    type View<Mode, S, Next: ?Sized>: ?Sized;
    /// Casts to the view.
    fn view<Mode, S, Next: ?Sized>(next: *mut Next) -> *mut Self::View<Mode, S, Next>;
}

// SAFETY: there are no views.
unsafe impl Lineage for () {
    type View<Mode, S, Next: ?Sized> = Next;

    #[inline(always)]
    fn view<Mode, S, Next: ?Sized>(next: *mut Next) -> *mut Next {
        next
    }
}

// SAFETY: view and table both are those of `Rest`.
unsafe impl<D: ?Sized, Rest: Lineage> Lineage for Link<false, D, Rest> {
    type View<Mode, S, Next: ?Sized> = Rest::View<Mode, S, Next>;

    #[inline(always)]
    fn view<Mode, S, Next: ?Sized>(next: *mut Next) -> *mut Self::View<Mode, S, Next> {
        Rest::view(next)
    }
}

// SAFETY: `Inherited` leads to `Table::inherited` and `Sibling` to `Table::sibling`.
unsafe impl<D: ?Sized + Methods, Rest: Lineage> Lineage for Link<true, D, Rest> {
    type View<Mode, S, Next: ?Sized> = D::View<
        Mode,
        S,
        <D::Parents as Lineage>::View<Mode, Inherited<S>, Rest::View<Mode, Sibling<S>, Next>>,
    >;

    #[inline(always)]
    fn view<Mode, S, Next: ?Sized>(next: *mut Next) -> *mut Self::View<Mode, S, Next> {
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
pub unsafe trait TableOf<T: ?Sized> {
    const TABLE: Table;
}

// SAFETY: there are no loops.
unsafe impl<T: ?Sized> TableOf<T> for () {
    const TABLE: Table = Table { loops: &[], inherited: &EMPTY, sibling: &EMPTY };
}

// SAFETY: the link adds nothing.
unsafe impl<T: ?Sized, D: ?Sized, Rest: TableOf<T>> TableOf<T> for Link<false, D, Rest> {
    const TABLE: Table = Rest::TABLE;
}

// SAFETY: each part is over `T`, and stands where `Lineage` looks for it.
unsafe impl<T: ?Sized, D, Rest: TableOf<T>> TableOf<T> for Link<true, D, Rest>
where
    D: ?Sized + Methods<Parents: TableOf<T>> + LoopsOf<T>,
{
    const TABLE: Table = Table {
        loops: D::LOOPS,
        inherited: &<D::Parents as TableOf<T>>::TABLE,
        sibling: &Rest::TABLE,
    };
}
