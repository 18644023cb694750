//! Keeps a thrown object on the thread that caught it, since it may own what is not `Send`.
//!
//! That thread destroys the object: when it drops the exception, at its next catch after another thread
//! has dropped it, or at the latest when it ends.

use core::cell::RefCell;
use core::ffi::{CStr, c_void};
use core::mem::ManuallyDrop;
use std::collections::HashMap;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Weak};
use std::thread::{self, ThreadId};

use super::exception::Exceptions;

/// Exactly these types own nothing that is bound to a thread. A derived class may.
const PORTABLE: &str = "int,char const*,std::exception,std::bad_alloc,std::bad_array_new_length,\
    std::bad_cast,std::bad_typeid,std::bad_any_cast,std::bad_function_call,std::bad_weak_ptr,\
    std::bad_optional_access,std::bad_variant_access,std::logic_error,std::domain_error,\
    std::invalid_argument,std::length_error,std::out_of_range,std::runtime_error,std::range_error,\
    std::overflow_error,std::underflow_error,std::system_error,std::regex_error,std::future_error,\
    std::__ios_failure,std::filesystem::__cxx11::filesystem_error";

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

/// The objects that are bound to one thread.
struct Keeper {
    /// Those to destroy when the thread ends, by the address of their handle.
    kept: RefCell<HashMap<*mut c_void, Handle>>,
    /// The way back for those that other threads drop.
    sender: Sender<Handle>,
    receiver: Receiver<Handle>,
    /// Its only owner is this keeper. Some systems make a thread a second one while it ends.
    life: Option<Arc<()>>,
}

impl Keeper {
    fn release_returned(&self) {
        for handle in self.receiver.try_iter() {
            self.kept.borrow_mut().remove(&handle.0);
            // SAFETY: its owner gave it up, and this thread caught it.
            unsafe { handle.release() }
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.life = None;
        self.release_returned();
        for handle in self.kept.take().into_values() {
            // SAFETY: this thread caught it, and nothing borrows it. From now on its `Thrown` finds
            // no keeper, and so never uses the handle again.
            unsafe { handle.release() }
        }
    }
}

std::thread_local! {
    static KEEPER: Keeper = {
        let (sender, receiver) = channel();
        Keeper { kept: RefCell::default(), sender, receiver, life: Some(Arc::new(())) }
    };
}

/// The thread that an object is bound to.
struct Home {
    thread: ThreadId,
    way_back: Sender<Handle>,
    keeper_life: Weak<()>,
    /// The keeper no longer has the object, so it outlives the thread.
    is_detached: bool,
}

/// A thrown object. It is alive for as long as it [is usable](Self::is_usable) on some thread.
pub(super) struct Thrown {
    handle: Handle,
    /// `None` if any thread may have the object.
    home: Option<Home>,
}

impl Thrown {
    /// # Safety
    /// `handle` is of `table`, was caught on this thread, and has no other owner.
    pub unsafe fn new(handle: *mut c_void, table: &'static Exceptions, type_name: &str) -> Self {
        let handle = Handle(handle, table);
        _ = KEEPER.try_with(Keeper::release_returned);
        let is_standard = PORTABLE.split(',').any(|name| name == type_name);
        // SAFETY: the handle is live.
        if is_standard || !unsafe { handle.cast(SEND) }.is_null() {
            return Self { handle, home: None };
        }
        let keeper = KEEPER.try_with(|keeper| {
            keeper.kept.borrow_mut().insert(handle.0, handle);
            (keeper.sender.clone(), keeper.life.as_ref().map_or_else(Weak::new, Arc::downgrade))
        });
        // A thread that catches while it ends has no keeper left.
        let is_detached = keeper.is_err();
        let (way_back, keeper_life) = keeper.unwrap_or_else(|_| (channel().0, Weak::new()));
        let home = Home { thread: thread::current().id(), way_back, keeper_life, is_detached };
        Self { handle, home: Some(home) }
    }

    /// Whether the object is alive, and this thread may use and destroy it.
    pub fn is_usable(&self) -> bool {
        self.home.as_ref().is_none_or(|home| {
            home.thread == thread::current().id()
                && (home.is_detached || home.keeper_life.strong_count() > 0)
        })
    }

    /// The object as the class of that name, if it is usable. The address holds until this thread
    /// starts to end, or after [`detach`](Self::detach) for as long as `self` lives.
    pub fn cast(&self, name: &CStr) -> Option<*const c_void> {
        // SAFETY: a usable object is alive.
        let object = self.is_usable().then(|| unsafe { self.handle.cast(name) });
        object.filter(|object| !object.is_null())
    }

    /// Keeps a usable object from being destroyed when the thread ends.
    pub fn detach(&mut self) {
        if self.is_usable()
            && let Some(home) = &mut self.home
        {
            _ = KEEPER.try_with(|keeper| keeper.kept.borrow_mut().remove(&self.handle.0));
            home.is_detached = true;
        }
    }

    /// # Safety
    /// The object is usable.
    pub unsafe fn rethrow(mut self) -> ! {
        self.detach();
        let mut this = ManuallyDrop::new(self);
        this.home = None;
        let Handle(handle, table) = this.handle;
        // SAFETY: the handle is that table's, and `rethrow` releases it.
        unsafe { (table.rethrow)(handle) }
    }
}

impl Drop for Thrown {
    fn drop(&mut self) {
        if self.is_usable() {
            self.detach();
            // SAFETY: the object is usable, and no keeper has it now.
            unsafe { self.handle.release() }
        } else if let Some(home) = &self.home {
            // This fails once the keeper is gone. It has then destroyed all that it had.
            _ = home.way_back.send(self.handle);
        }
    }
}
