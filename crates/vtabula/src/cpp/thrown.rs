//! Keeps a thrown object on the thread that caught it, since it may own what is not `Send`.
//!
//! That thread destroys the object: when it drops the exception, at its next catch after another thread
//! has dropped it, or at the latest when it ends and no [`Claim`] is left.

use alloc::rc::Rc;
use core::cell::{Cell, RefCell};
use core::ffi::{CStr, c_void};
use core::mem::ManuallyDrop;
use core::ptr::NonNull;
use std::collections::HashMap;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Weak};
use std::thread::{self, ThreadId};

use super::exception::Exceptions;

/// Exactly these types own nothing that is bound to a thread. A derived class may.
const THREAD_INDEPENDENT_TYPES: &[&str] = &[
    "int",
    "char const*",
    "std::exception",
    "std::bad_alloc",
    "std::bad_array_new_length",
    "std::bad_cast",
    "std::bad_typeid",
    "std::bad_any_cast",
    "std::bad_function_call",
    "std::bad_weak_ptr",
    "std::bad_optional_access",
    "std::bad_variant_access",
    "std::logic_error",
    "std::domain_error",
    "std::invalid_argument",
    "std::length_error",
    "std::out_of_range",
    "std::runtime_error",
    "std::range_error",
    "std::overflow_error",
    "std::underflow_error",
    "std::system_error",
    "std::regex_error",
    "std::future_error",
    "std::__ios_failure",
    "std::filesystem::__cxx11::filesystem_error",
];

/// The name to which `cast` converts an object of a class that is vouched to be `Send`.
const SEND: &CStr = c"<send>";

/// A handle and its table. Dropping it releases nothing.
#[derive(Clone, Copy)]
struct Handle(*mut c_void, &'static Exceptions);

// SAFETY: any thread may hold one, and `Thrown` decides which may reach the object.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

impl Handle {
    /// # Safety
    /// The handle is live, and is not used again. This thread may destroy the object.
    unsafe fn release(self) {
        // SAFETY: the handle is that table's.
        unsafe { (self.1.release)(self.0) }
    }

    /// The object as the class of that name, or null.
    ///
    /// # Safety
    /// The handle is live.
    unsafe fn cast(self, name: &CStr) -> *const c_void {
        // SAFETY: the handle is that table's.
        unsafe { (self.1.cast)(self.0, name.as_ptr()) }
    }
}

/// A share in an object that is bound to this thread. The last one destroys it, unless its exception
/// has taken it back.
#[derive(Clone)]
pub(super) struct Claim(Rc<Claimed>);

struct Claimed(Cell<Option<Handle>>);

impl Drop for Claimed {
    fn drop(&mut self) {
        if let Some(handle) = self.0.take() {
            // SAFETY: this thread caught it, and nothing borrows it. The registry has given up its claim,
            // so its `Thrown` never uses the handle again.
            unsafe { handle.release() }
        }
    }
}

/// The objects that are bound to one thread.
struct Registry {
    /// Those to destroy when the thread ends, by the address of their handle.
    claims: RefCell<HashMap<*mut c_void, Claim>>,
    /// Other threads send back the handles of the exceptions that they drop.
    sender: Sender<Handle>,
    receiver: Receiver<Handle>,
    /// Tells whether this very registry is alive. Some systems give a thread a second one while it ends.
    life: Option<Arc<()>>,
}

impl Registry {
    /// Voids every claim, for an exception that nothing borrows any more.
    fn unregister(&self, handle: Handle) {
        if let Some(claim) = self.claims.borrow_mut().remove(&handle.0) {
            claim.0.0.set(None);
        }
    }

    fn release_returned(&self) {
        for handle in self.receiver.try_iter() {
            self.unregister(handle);
            // SAFETY: its owner gave it up, and this thread caught it.
            unsafe { handle.release() }
        }
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        self.life = None;
        self.release_returned();
    }
}

std::thread_local! {
    static REGISTRY: Registry = {
        let (sender, receiver) = channel();
        Registry { claims: RefCell::default(), sender, receiver, life: Some(Arc::new(())) }
    };
}

/// The thread that an object is bound to.
struct CatchingThread {
    thread: ThreadId,
    return_channel: Sender<Handle>,
    registry_life: Weak<()>,
    /// It was caught when the thread's registry had already gone, so only the exception has it.
    is_unregistered: bool,
}

/// A thrown object. It is alive for as long as it [is usable](Self::is_usable) on some thread.
pub(super) struct Thrown {
    handle: Handle,
    /// `None` if any thread may have the object.
    catcher: Option<CatchingThread>,
}

impl Thrown {
    /// # Safety
    /// `handle` is of `table`, was caught on this thread, and has no other owner.
    pub unsafe fn new(handle: *mut c_void, table: &'static Exceptions, type_name: &str) -> Self {
        let handle = Handle(handle, table);
        _ = REGISTRY.try_with(Registry::release_returned);
        let is_standard = THREAD_INDEPENDENT_TYPES.contains(&type_name);
        // SAFETY: the handle is live.
        if is_standard || !unsafe { handle.cast(SEND) }.is_null() {
            return Self { handle, catcher: None };
        }
        let registry = REGISTRY.try_with(|registry| {
            let claim = Claim(Rc::new(Claimed(Cell::new(Some(handle)))));
            registry.claims.borrow_mut().insert(handle.0, claim);
            (registry.sender.clone(), registry.life.as_ref().map_or_else(Weak::new, Arc::downgrade))
        });
        let is_unregistered = registry.is_err();
        let (return_channel, registry_life) =
            registry.unwrap_or_else(|_| (channel().0, Weak::new()));
        let catcher = CatchingThread {
            thread: thread::current().id(),
            return_channel,
            registry_life,
            is_unregistered,
        };
        Self { handle, catcher: Some(catcher) }
    }

    /// Whether the object is alive, and this thread may use and destroy it.
    pub fn is_usable(&self) -> bool {
        self.catcher.as_ref().is_none_or(|catcher| {
            catcher.thread == thread::current().id()
                && (catcher.is_unregistered || catcher.registry_life.strong_count() > 0)
        })
    }

    /// The object as the class of that name, if it is usable. The address holds while `self` is borrowed
    /// and the claim, if there is one, is kept.
    pub fn cast(&self, name: &CStr) -> Option<(NonNull<c_void>, Option<Claim>)> {
        // SAFETY: a usable object is alive.
        let object = self.is_usable().then(|| unsafe { self.handle.cast(name) })?;
        let claim =
            self.with_registry(|registry| registry.claims.borrow().get(&self.handle.0).cloned());
        Some((NonNull::new(object.cast_mut())?, claim.flatten()))
    }

    /// Makes `self` the only owner of a usable object.
    fn take_back(&mut self) {
        self.with_registry(|registry| registry.unregister(self.handle));
    }

    /// Visits the registry that has a usable object, if one does.
    fn with_registry<R>(&self, visit: impl FnOnce(&Registry) -> R) -> Option<R> {
        self.catcher.as_ref().filter(|catcher| !catcher.is_unregistered)?;
        REGISTRY.try_with(visit).ok()
    }

    /// # Safety
    /// The object is usable.
    pub unsafe fn rethrow(mut self) -> ! {
        self.take_back();
        let mut this = ManuallyDrop::new(self);
        this.catcher = None;
        let Handle(handle, table) = this.handle;
        // SAFETY: the handle is that table's, and `rethrow` releases it.
        unsafe { (table.rethrow)(handle) }
    }
}

impl Drop for Thrown {
    fn drop(&mut self) {
        if self.is_usable() {
            self.take_back();
            // SAFETY: the object is usable, and no registry has it now.
            unsafe { self.handle.release() }
        } else if let Some(catcher) = &self.catcher {
            // This fails once the registry is gone. The last claim then destroys the object.
            _ = catcher.return_channel.send(self.handle);
        }
    }
}
