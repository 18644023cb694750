//! Keeps a thrown object on the thread that caught it, since it may own what is not `Send`.

use core::ffi::{CStr, c_void};
use core::mem::ManuallyDrop;
use std::sync::mpsc::{Receiver, Sender, channel};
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

/// The handles that this thread caught and others have dropped.
struct Returns(Sender<Handle>, Receiver<Handle>);

impl Returns {
    fn release(&self) {
        for Handle(handle, table) in self.1.try_iter() {
            // SAFETY: its owner gave it up, and this thread caught it.
            unsafe { (table.release)(handle) }
        }
    }
}

impl Drop for Returns {
    fn drop(&mut self) {
        self.release();
    }
}

std::thread_local! {
    static RETURNS: Returns = {
        let (sender, receiver) = channel();
        Returns(sender, receiver)
    };
}

/// Keeps a thrown object alive.
pub(super) struct Thrown {
    handle: Handle,
    /// `None` if any thread may have the object.
    home: Option<ThreadId>,
    way_home: Option<Sender<Handle>>,
}

impl Thrown {
    /// # Safety
    /// `handle` is of `table`, was caught on this thread, and has no other owner.
    pub unsafe fn new(handle: *mut c_void, table: &'static Exceptions, type_name: &str) -> Self {
        let is_portable = PORTABLE.split(',').any(|name| name == type_name);
        let way_home = RETURNS.try_with(|returns| {
            returns.release();
            returns.0.clone()
        });
        let home = (!is_portable).then(|| thread::current().id());
        Self { handle: Handle(handle, table), home, way_home: way_home.ok() }
    }

    /// Whether this thread may use and destroy the object.
    pub fn is_usable(&self) -> bool {
        self.home.is_none_or(|home| home == thread::current().id()) || !self.cast(SEND).is_null()
    }

    /// The object as the class of that name, or null.
    pub fn cast(&self, name: &CStr) -> *const c_void {
        let Handle(handle, table) = self.handle;
        // SAFETY: the handle is that table's, and any thread may ask for an address.
        unsafe { (table.cast)(handle, name.as_ptr()) }
    }

    /// # Safety
    /// The object is usable on this thread.
    pub unsafe fn rethrow(self) -> ! {
        let mut this = ManuallyDrop::new(self);
        this.way_home = None;
        let Handle(handle, table) = this.handle;
        // SAFETY: the handle is that table's, and `rethrow` releases it.
        unsafe { (table.rethrow)(handle) }
    }
}

impl Drop for Thrown {
    fn drop(&mut self) {
        let Handle(handle, table) = self.handle;
        if self.is_usable() {
            // SAFETY: the handle is that table's, and is released once.
            unsafe { (table.release)(handle) }
        } else if let Some(way_home) = &self.way_home {
            // If that thread has ended, none is left that may destroy the object.
            _ = way_home.send(self.handle);
        }
    }
}
