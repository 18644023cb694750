//! Room for the copies and proxies that references point to once they have crossed.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::cell::{Cell, UnsafeCell};
use core::mem::{self, ManuallyDrop, MaybeUninit};
use core::ptr::NonNull;
use std::sync::{Mutex, PoisonError};

use super::object::{Object, RawProxy};

/// Room that lasts for `'a`.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    /// For the arguments of a call.
    Call(&'a Temporaries),
    /// For a result that borrows from an object.
    Object(&'a ProxyStore),
    /// No room. `borrows` refuses the types that would need some here.
    Static,
}

impl Scope<'_> {
    /// Moves `value` to a place where it stays until the call ends.
    ///
    /// # Safety
    /// It may be dropped then.
    pub(super) unsafe fn keep<T>(self, value: T) -> NonNull<T> {
        let Self::Call(temporaries) = self else { unreachable!("only arguments are copied") };
        let value = Erased::new(value);
        let place = value.address.cast();
        // SAFETY: no other reference to the list exists while this runs.
        unsafe { (*temporaries.values.get()).push(value) };
        place
    }

    /// A proxy for a lent object. Only an exclusive one is sure to be given out no more than once.
    #[inline]
    pub(super) fn proxy(self, object: Object, is_exclusive: bool) -> NonNull<RawProxy> {
        match self {
            Self::Call(temporaries) if !temporaries.has_proxy.replace(true) => {
                // SAFETY: the flag shows that nothing else has this place.
                NonNull::from(
                    unsafe { &mut *temporaries.proxy.get() }.write(RawProxy::lent(object)),
                )
            }
            // SAFETY: dropping the proxy does not touch a lent object.
            Self::Call(_) => unsafe { self.keep(RawProxy::lent(object)) },
            Self::Object(store) => store.proxy(object, is_exclusive),
            Self::Static => unreachable!("no borrowed object is `'static`"),
        }
    }
}

/// A box whose type is forgotten. To move it does not end the use of pointers to its value.
struct Erased {
    address: NonNull<()>,
    drop: unsafe fn(NonNull<()>),
}

impl Erased {
    fn new<T>(value: T) -> Self {
        Self {
            address: NonNull::from(Box::leak(Box::new(value))).cast(),
            // SAFETY: `Drop` passes that box's address, once.
            drop: |address| drop(unsafe { Box::from_raw(address.cast::<T>().as_ptr()) }),
        }
    }
}

impl Drop for Erased {
    fn drop(&mut self) {
        // SAFETY: `new` made both fields.
        unsafe { (self.drop)(self.address) }
    }
}

/// What one side of a call keeps until it ends. If that is nothing, an optimized build has no trace
/// of this.
pub struct Temporaries {
    values: UnsafeCell<ManuallyDrop<Vec<Erased>>>,
    /// The first proxy, which so needs no allocation. Invariant: it is set if `has_proxy`.
    proxy: UnsafeCell<MaybeUninit<RawProxy>>,
    has_proxy: Cell<bool>,
}

impl Temporaries {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self {
            values: UnsafeCell::new(ManuallyDrop::new(Vec::new())),
            proxy: UnsafeCell::new(MaybeUninit::uninit()),
            has_proxy: Cell::new(false),
        }
    }
}

impl Drop for Temporaries {
    #[inline(always)]
    fn drop(&mut self) {
        /// Later values may refer to earlier ones.
        #[inline(never)]
        fn drop_last_first(values: Vec<Erased>) {
            values.into_iter().rev().for_each(drop);
        }

        let values: &mut Vec<Erased> = self.values.get_mut();
        if !values.is_empty() {
            drop_last_first(mem::take(values));
        }
        if self.has_proxy.get() {
            // SAFETY: by the invariant.
            unsafe { self.proxy.get_mut().assume_init_drop() };
        }
    }
}

/// What a proxy keeps: the proxies of the objects that its methods have lent.
#[derive(Default)]
pub struct ProxyStore(Mutex<Option<Box<Stored>>>);

#[derive(Default)]
struct Stored {
    /// By the addresses of the object and its table, so that asking again takes no more memory.
    shared_proxies: BTreeMap<(usize, usize), Erased>,
    others: Vec<Erased>,
}

impl ProxyStore {
    fn with_values<R>(&self, change: impl FnOnce(&mut Stored) -> R) -> R {
        change(self.0.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_default())
    }

    fn proxy(&self, object: Object, is_exclusive: bool) -> NonNull<RawProxy> {
        if is_exclusive {
            // SAFETY: dropping the proxy does not touch a lent object.
            return unsafe { self.keep(RawProxy::lent(object)) };
        }
        let key = (object.address.addr().get(), object.table.addr().get());
        let new_proxy = || Erased::new(RawProxy::lent(object));
        self.with_values(|values| {
            values.shared_proxies.entry(key).or_insert_with(new_proxy).address.cast()
        })
    }

    /// Moves `value` to a place where it stays until this is cleared or dropped.
    ///
    /// # Safety
    /// It may be dropped then, on the thread that does so.
    pub(super) unsafe fn keep<T>(&self, value: T) -> NonNull<T> {
        let value = Erased::new(value);
        let place = value.address.cast();
        self.with_values(|values| values.others.push(value));
        place
    }

    pub(super) fn clear(&mut self) {
        *self = Self::default();
    }
}
