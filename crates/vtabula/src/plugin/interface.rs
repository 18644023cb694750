//! Stable interfaces, and the pointers to their objects.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::sync::Arc;
use core::mem::transmute_copy;
use core::ptr::{self, NonNull};

use super::description::{Access, Definition, Piece, Type};
use super::handle::Handle;
use super::loops::Batched;
use super::object::{Holder, LIBRARY, Library, Object, Remote, Table};
use super::pointer::{Objects, Via};
use super::scope::Scope;
use super::value::{Lift, Stable};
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
    fn __proxy(proxy: *mut Remote) -> *mut Self;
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
    fn __proxy(proxy: *mut Remote) -> *mut D {
        // SAFETY: as above.
        unsafe { transmute_copy(&<Plain as Coerce<Proxy<Plain>>>::coerce(proxy.cast())) }
    }
}

/// If `object` is another library's proxy for one of this library's, gives that one. Otherwise an
/// object would gain a proxy each time that it crosses.
///
/// # Safety
/// The object lives.
unsafe fn own_object<D: ?Sized + StableInterface>(object: Object) -> Option<*mut D> {
    // SAFETY: a proxy starts with its object, which it keeps alive. If that has this interface's own
    // address in its table, the table is this library's.
    unsafe {
        let inner = object.is_proxy.then(|| object.address.cast::<Object>().read())?;
        let table = inner.table.as_ref();
        let is_own = inner.holder == object.holder && ptr::eq(table.interface, D::__DEFINITION);
        is_own.then(|| table.object(inner.address))
    }
}

/// Drops another library's proxy, whose object this library owns by now.
///
/// # Safety
/// The caller owns the proxy's holder.
unsafe fn release_proxy(proxy: Object) {
    // SAFETY: the contract is the same.
    let panic = unsafe { proxy.release() };
    debug_assert!(panic.is_none(), "no user's `Drop` runs");
}

/// Takes back a box of this library's, if `object` is the proxy for one.
///
/// # Safety
/// As for [`Lift::lift`] of a `Box<D>`. If this gives a box, the object is used up.
pub(super) unsafe fn take_own_box<D: ?Sized + StableInterface>(object: Object) -> Option<Box<D>> {
    // SAFETY: the caller owns the proxy, and takes the box from it before it is dropped.
    unsafe {
        let own = own_object::<D>(object)?;
        (*object.address.cast::<Object>().as_ptr()).holder = Holder::Lender;
        Library::count_out(&LIBRARY);
        release_proxy(object);
        Some(Box::from_raw(own))
    }
}

// SAFETY: the object goes with its type's table.
unsafe impl<D: ?Sized + StableInterface + 'static> Stable for Via<Objects, Box<D>> {
    type Abi = Object;
    const TYPE: Type = &[Piece::Text("Box<"), Piece::Type(D::__TYPE), Piece::Text(">")];

    unsafe fn lower(self, _: Scope<'_>) -> Object {
        // SAFETY: the box holds an object.
        unsafe { D::__export(NonNull::from(Box::leak(self.0)), Holder::Box) }
    }

    unsafe fn lend(&self, _: Scope<'_>) -> Object {
        // SAFETY: the box holds an object.
        unsafe { D::__export(NonNull::from(&*self.0), Holder::Lender) }
    }
}

// SAFETY: it borrows nothing, unless it is a lent copy.
unsafe impl<D: ?Sized + StableInterface + 'static> Lift<'_> for Via<Objects, Box<D>> {
    unsafe fn lift(object: Object, _: Scope<'_>) -> Self {
        // SAFETY: the contract is the same, and a `Handle` is a `Remote`.
        Self::new(unsafe {
            take_own_box(object).unwrap_or_else(|| {
                Box::from_raw(D::__proxy(Box::into_raw(Box::new(Remote::new(object)))))
            })
        })
    }
}

macro_rules! references {
    ($is_exclusive:literal $($mut:tt)?) => {
        // SAFETY: the object goes with its type's table.
        unsafe impl<D: ?Sized + StableInterface> Stable for Via<Objects, &$($mut)? D> {
            type Abi = Object;
            const TYPE: Type = &[Piece::Reference {
                is_exclusive: $is_exclusive,
                access: Access::Proxy,
                target: D::__TYPE,
            }];
            const IS_COPY: bool = true;

            #[inline]
            unsafe fn lower(self, _: Scope<'_>) -> Object {
                // SAFETY: the pointer comes from a reference.
                unsafe { D::__export(NonNull::from(self.0), Holder::Lender) }
            }

            #[inline]
            unsafe fn lend(&self, _: Scope<'_>) -> Object {
                // SAFETY: the pointer comes from a reference.
                unsafe { D::__export(NonNull::from(&*self.0), Holder::Lender) }
            }
        }

        // SAFETY: as the bound says. The proxy's own type is `'static`.
        unsafe impl<'a: 'p, 'p, D: ?Sized + StableInterface> Lift<'a>
            for Via<Objects, &'p $($mut)? D>
        {
            #[inline]
            unsafe fn lift(object: Object, scope: Scope<'a>) -> Self {
                let proxy = D::__proxy(scope.proxy(object, $is_exclusive).as_ptr());
                // SAFETY: the object and its proxy last for `'a`.
                Self::new(unsafe { &$($mut)? *proxy })
            }
        }
    };
}

references!(false);
references!(true mut);

macro_rules! counted {
    ($($Pointer:ident)*) => {$(
        // SAFETY: the object goes with its type's table, and with a count of its own.
        unsafe impl<D: ?Sized + StableInterface + 'static> Stable for $Pointer<D> {
            type Abi = Object;
            const TYPE: Type = &[
                Piece::Text(concat!(stringify!($Pointer), "<")),
                Piece::Type(D::__TYPE),
                Piece::Text(">"),
            ];

            unsafe fn lower(self, _: Scope<'_>) -> Object {
                let object = Self::into_raw(self).cast_mut();
                // SAFETY: the count keeps the object alive.
                unsafe { D::__export(NonNull::new_unchecked(object), Holder::$Pointer) }
            }

            unsafe fn lend(&self, scope: Scope<'_>) -> Object {
                // SAFETY: the contract is the same.
                unsafe { Self::clone(self).lower(scope) }
            }
        }

        // SAFETY: it borrows nothing.
        unsafe impl<D: ?Sized + StableInterface + 'static> Lift<'_> for $Pointer<D> {
            unsafe fn lift(object: Object, _: Scope<'_>) -> Self {
                // SAFETY: the other side's proxy keeps this library's object alive until that has
                // one more count. A `Handle` is a `Remote`.
                unsafe {
                    if let Some(own) = own_object::<D>(object) {
                        Self::increment_strong_count(own);
                        release_proxy(object);
                        return Self::from_raw(own);
                    }
                    let proxy = $Pointer::new(Remote::new(object));
                    // The other side may share the object, so `get_mut` must never succeed here.
                    proxy.kept.keep($Pointer::downgrade(&proxy));
                    Self::from_raw(D::__proxy($Pointer::into_raw(proxy).cast_mut()))
                }
            }
        }
    )*};
}

counted!(Arc Rc);
