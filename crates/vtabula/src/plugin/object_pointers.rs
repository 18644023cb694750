//! Pointers to the objects of stable interfaces: `Box`, references, `Arc` and `Rc`.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::sync::Arc;
use core::ptr::{self, NonNull};

use super::description::{Access, Piece, Type};
use super::interface::StableInterface;
use super::object::{Holder, LIBRARY, Library, Object, RawProxy};
use super::pointer::{Objects, PointerTo};
use super::scope::Scope;
use super::value::{Lift, Stable};

/// If `object` is another library's proxy for one of this library's, gives that one. Otherwise an
/// object would gain a proxy each time that it crosses.
///
/// # Safety
/// The object lives.
unsafe fn own_object<D: ?Sized + StableInterface>(object: Object) -> Option<*mut D> {
    if !object.is_proxy {
        return None;
    }
    // SAFETY: a proxy starts with its object, which it keeps alive. If that has this interface's own
    // address in its table, the table is this library's.
    unsafe {
        let inner = object.address.cast::<Object>().read();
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
unsafe impl<D: ?Sized + StableInterface + 'static> Stable for PointerTo<Objects, Box<D>> {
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
unsafe impl<D: ?Sized + StableInterface + 'static> Lift<'_> for PointerTo<Objects, Box<D>> {
    unsafe fn lift(object: Object, _: Scope<'_>) -> Self {
        // SAFETY: the contract is the same, and a `Handle` is a `RawProxy`.
        Self::new(unsafe {
            take_own_box(object).unwrap_or_else(|| {
                Box::from_raw(D::__proxy(Box::into_raw(Box::new(RawProxy::new(object)))))
            })
        })
    }
}

macro_rules! references {
    ($is_exclusive:literal $($mut:tt)?) => {
        // SAFETY: the object goes with its type's table.
        unsafe impl<D: ?Sized + StableInterface> Stable for PointerTo<Objects, &$($mut)? D> {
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
            for PointerTo<Objects, &'p $($mut)? D>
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
                // one more count. A `Handle` is a `RawProxy`.
                unsafe {
                    if let Some(own) = own_object::<D>(object) {
                        Self::increment_strong_count(own);
                        release_proxy(object);
                        return Self::from_raw(own);
                    }
                    let proxy = $Pointer::new(RawProxy::new(object));
                    // The other side may share the object, so `get_mut` must never succeed here.
                    proxy.store.keep($Pointer::downgrade(&proxy));
                    Self::from_raw(D::__proxy($Pointer::into_raw(proxy).cast_mut()))
                }
            }
        }
    )*};
}

counted!(Arc Rc);
