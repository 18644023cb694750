//! The proxy that stands for another library's object.

use alloc::boxed::Box;
use core::fmt;
use core::marker::PhantomData;
use core::panic::{RefUnwindSafe, UnwindSafe};
use core::ptr::NonNull;

use super::call::call;
use super::description::Type;
use super::interface::StableInterface;
use super::object::{Holder, Object, RawProxy, Table};
use super::object_pointers::take_own_box;
use super::pointer::{Objects, PointerTo};
use super::scope::Scope;
use super::tuples::Arguments;
use super::value::{Lift, Stable};

/// Owns another library's object, and implements its trait.
///
/// It can stand for `Box<dyn Trait>` in any signature, on one side or both. A call through the box
/// makes two indirect calls, one to the proxy and one across. A call through a handle makes one.
///
/// ```no_run
/// # use vtabula::plugin::{Handle, Plugin};
/// # #[vtabula::interface(stable)]
/// # pub trait Filter { fn name(&self) -> String; }
/// # let plugin = unsafe { Plugin::load("") }?;
/// // The plugin's function returns a `Box<dyn Filter>`.
/// let make = plugin.function::<fn(f32) -> Handle<dyn Filter>>("make_filter")?;
/// println!("{}", make.call((2.0,)).name());
/// # Ok::<(), vtabula::plugin::Error>(())
/// ```
#[repr(transparent)]
pub struct Handle<D: ?Sized> {
    /// Invariant: its interface was compared with that of `D`.
    pub(super) proxy: RawProxy,
    object: PhantomData<Box<D>>,
}

impl<D: ?Sized + UnwindSafe> UnwindSafe for Handle<D> {}
impl<D: ?Sized + RefUnwindSafe> RefUnwindSafe for Handle<D> {}

impl<D: ?Sized + StableInterface + 'static> Handle<D> {
    /// Boxes the handle. This is no method, so that it hides none of the trait's.
    pub fn into_box(this: Self) -> Box<D> {
        // SAFETY: a `Handle` is a `RawProxy`.
        unsafe { Box::from_raw(D::__proxy(Box::into_raw(Box::new(this.proxy)))) }
    }
}

/// Takes the proxy out of the box. If the object is this library's own, it gets one.
impl<D: ?Sized + StableInterface + 'static> From<Box<D>> for Handle<D> {
    fn from(boxed: Box<D>) -> Self {
        // SAFETY: the box is given up, and holds a `RawProxy` if it holds a proxy.
        let proxy = unsafe {
            let object = D::__export(NonNull::from(Box::leak(boxed)), Holder::Box);
            if object.is_proxy {
                *Box::from_raw(object.address.cast::<RawProxy>().as_ptr())
            } else {
                RawProxy::new(object)
            }
        };
        Self { proxy, object: PhantomData }
    }
}

impl<D: ?Sized> fmt::Debug for Handle<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Handle").field(&self.proxy.object.address).finish()
    }
}

// SAFETY: it crosses as a box of itself.
unsafe impl<D: ?Sized + StableInterface + 'static> Stable for Handle<D> {
    type Abi = Object;
    const TYPE: Type = PointerTo::<Objects, Box<D>>::TYPE;

    unsafe fn lower(self, scope: Scope<'_>) -> Object {
        // SAFETY: the contract is the same.
        unsafe { PointerTo::<Objects, _>::new(Self::into_box(self)).lower(scope) }
    }

    unsafe fn lend(&self, _: Scope<'_>) -> Object {
        let proxy = D::__proxy(NonNull::from(&self.proxy).as_ptr());
        // SAFETY: the pointer comes from a reference.
        unsafe { D::__export(NonNull::new_unchecked(proxy), Holder::Lender) }
    }
}

// SAFETY: as for a box.
unsafe impl<D: ?Sized + StableInterface + 'static> Lift<'_> for Handle<D> {
    unsafe fn lift(object: Object, _: Scope<'_>) -> Self {
        // SAFETY: the contract is the same.
        unsafe {
            match take_own_box::<D>(object) {
                Some(own) => own.into(),
                None => Self { proxy: RawProxy::new(object), object: PhantomData },
            }
        }
    }
}

/// Whether the object's library was built with the method at `slot`.
#[inline(always)]
pub fn has_method<D: ?Sized>(handle: &Handle<D>, slot: usize) -> bool {
    // SAFETY: the object lives.
    unsafe { Table::has_method(handle.proxy.object.table, slot) }
}

/// Calls a `&self` method.
///
/// # Safety
/// The object has the method at `slot`, which is described as taking `A` and giving `R`.
#[inline(always)]
pub unsafe fn call_shared<'this, D: ?Sized, A: Arguments, R: Lift<'this>>(
    handle: &'this Handle<D>,
    slot: usize,
    arguments: A,
) -> R {
    let RawProxy { object, store } = &handle.proxy;
    // SAFETY: the contract is the same, and the object is borrowed through its handle.
    unsafe {
        call(
            Table::method(object.table, slot).call,
            object.address,
            arguments,
            Scope::Object(store),
        )
    }
}

/// Calls a `&mut self` method. `lends_objects` says whether any method of the interface does.
///
/// # Safety
/// As for [`call_shared`].
#[inline(always)]
pub unsafe fn call_exclusive<'this, D: ?Sized, A: Arguments, R: Lift<'this>>(
    handle: &'this mut Handle<D>,
    lends_objects: bool,
    slot: usize,
    arguments: A,
) -> R {
    if lends_objects {
        // No earlier result can be in use.
        handle.proxy.store.clear();
    }
    // SAFETY: the contract is the same, and the handle stays borrowed exclusively.
    unsafe { call_shared(handle, slot, arguments) }
}
