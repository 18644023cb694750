//! What the `dyn` type of a stable interface provides: its description, its tables and its proxy.

use core::mem::transmute_copy;
use core::ptr::NonNull;

use super::description::{Definition, Piece, Type};
use super::handle::Handle;
use super::loops::Batched;
use super::object::{Holder, Object, RawProxy, Table};
use crate::Interface;
use crate::coerce::{Coerce, InterfaceObject, auto_traits, plain};

/// Implemented by `#[interface(stable)]` for the `dyn` type without auto traits.
///
/// # Safety
/// The items are as they say. The trait has no supertrait with batch methods.
pub unsafe trait Exported {
    /// The same type, with the lifetime `'static`.
    type Static: ?Sized;
    /// A static that describes the trait.
    const DEFINITION: *const Definition;
    /// The definition's key.
    const KEY: u128;
    /// For each batch method, the way to other libraries' loops.
    const BATCHED: &'static [Option<Batched>];

    /// The table of the object's concrete type.
    fn table(object: &Self) -> NonNull<Table>;
}

/// Marks the `Handle` behind a `dyn` pointer, so that no downcast can name it. A user could otherwise
/// move a lent object out of it, or put in one that lacks the pointer's auto traits.
pub struct Unnameable<D: ?Sized>(D);

/// A `Handle<Self>` implements the trait of `Plain`.
///
/// # Safety
/// Only this module implements it.
pub unsafe trait StandsFor {
    /// The `dyn` type without auto traits.
    type Plain: ?Sized;
}

// SAFETY: auto traits add no methods.
unsafe impl<D: ?Sized + InterfaceObject> StandsFor for D {
    type Plain = D::Plain;
}

// SAFETY: nor does the marker.
unsafe impl<D: ?Sized> StandsFor for Unnameable<D> {
    type Plain = D;
}

/// A list of auto traits, as a description spells it.
pub trait AutoTraits {
    const TYPE: Type;
}

impl AutoTraits for () {
    const TYPE: Type = &[];
}

macro_rules! auto_traits {
    ($($name:ident)*) => {$(
        impl<Rest: AutoTraits> AutoTraits for (auto_traits::$name, Rest) {
            const TYPE: Type =
                &[Piece::Text(concat!(" + ", stringify!($name))), Piece::Type(Rest::TYPE)];
        }
    )*};
}

auto_traits!(Send Sync Unpin UnwindSafe RefUnwindSafe);

/// The `dyn` type of a trait with [`#[interface(stable)]`](crate::interface), with any auto traits.
/// Code that is generic over the trait needs it as a bound.
///
/// # Safety
/// Only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the `dyn` type of a stable interface",
    note = "put `#[vtabula::interface(stable)]` on the trait",
    note = "an `Arc` or `Rc` of anything else cannot cross to or from a plugin; pass the value or a reference"
)]
pub unsafe trait StableInterface: Interface {
    #[doc(hidden)]
    const __TYPE: Type;
    #[doc(hidden)]
    const __DEFINITION: *const Definition;
    #[doc(hidden)]
    const __BATCHED: &'static [Option<Batched>];

    /// The form of a pointer to an object that may be borrowed.
    #[doc(hidden)]
    unsafe fn __export(object: NonNull<Self>, holder: Holder) -> Object;

    /// Attaches the vtable of a `Handle` to a proxy.
    #[doc(hidden)]
    fn __proxy(proxy: *mut RawProxy) -> *mut Self;
}

type Proxy<D> = Handle<Unnameable<<D as Exported>::Static>>;

// SAFETY: auto traits do not change a vtable. A proxy has those that both sides describe.
#[diagnostic::do_not_recommend]
unsafe impl<D, Plain> StableInterface for D
where
    D: ?Sized + Interface + InterfaceObject<Plain = Plain, AutoTraits: AutoTraits>,
    Plain: ?Sized + Exported + Coerce<Proxy<Plain>>,
{
    const __TYPE: Type = &[
        Piece::Text("dyn "),
        Piece::Defined { key: Plain::KEY, definition: Plain::DEFINITION },
        Piece::Type(<D::AutoTraits as AutoTraits>::TYPE),
    ];
    const __DEFINITION: *const Definition = Plain::DEFINITION;
    const __BATCHED: &'static [Option<Batched>] = Plain::BATCHED;

    #[inline]
    unsafe fn __export(object: NonNull<D>, holder: Holder) -> Object {
        // SAFETY: the contract is the same.
        let table = Plain::table(unsafe { &*plain(object.as_ptr()) });
        // SAFETY: it is this library's table.
        let type_id = unsafe { table.as_ref() }.type_id;
        // A user may have boxed a handle.
        let proxies = || [typeid::of::<Proxy<Plain>>(), typeid::of::<Handle<Plain::Static>>()];
        let is_proxy = holder != Holder::Lender && proxies().contains(&type_id());
        Object { address: object.cast(), table, holder, is_proxy }
    }

    #[inline(always)]
    fn __proxy(proxy: *mut RawProxy) -> *mut D {
        // SAFETY: as above.
        unsafe { transmute_copy(&<Plain as Coerce<Proxy<Plain>>>::coerce(proxy.cast())) }
    }
}
