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

/// A share in an object that is bound to this thread. The last one destroys it, unless its exception
/// has taken it back.
#[derive(Clone)]
pub(super) struct Claim(Rc<Claimed>);

struct Claimed(Cell<Option<Handle>>);

impl Drop for Claimed {
    fn drop(&mut self) {
        if let Some(handle) = self.0.take() {
            // SAFETY: this thread caught it, and nothing borrows it. The keeper has given up its claim,
            // so its `Thrown` never uses the handle again.
            unsafe { handle.release() }
        }
    }
}

/// The objects that are bound to one thread.
struct Keeper {
    /// Those to destroy when the thread ends, by the address of their handle.
    kept: RefCell<HashMap<*mut c_void, Claim>>,
    /// The way back for those that other threads drop.
    sender: Sender<Handle>,
    receiver: Receiver<Handle>,
    /// Its only owner is this keeper. Some systems make a thread a second one while it ends.
    life: Option<Arc<()>>,
}

impl Keeper {
    /// Voids every claim, for an exception that nothing borrows any more.
    fn give_up(&self, handle: Handle) {
        if let Some(claim) = self.kept.borrow_mut().remove(&handle.0) {
            claim.0.0.set(None);
        }
    }

    fn release_returned(&self) {
        for handle in self.receiver.try_iter() {
            self.give_up(handle);
            // SAFETY: its owner gave it up, and this thread caught it.
            unsafe { handle.release() }
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.life = None;
        self.release_returned();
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
    /// It was caught when the thread's keeper had already gone, so only the exception has it.
    is_unkept: bool,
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
            let claim = Claim(Rc::new(Claimed(Cell::new(Some(handle)))));
            keeper.kept.borrow_mut().insert(handle.0, claim);
            (keeper.sender.clone(), keeper.life.as_ref().map_or_else(Weak::new, Arc::downgrade))
        });
        let is_unkept = keeper.is_err();
        let (way_back, keeper_life) = keeper.unwrap_or_else(|_| (channel().0, Weak::new()));
        let home = Home { thread: thread::current().id(), way_back, keeper_life, is_unkept };
        Self { handle, home: Some(home) }
    }

    /// Whether the object is alive, and this thread may use and destroy it.
    pub fn is_usable(&self) -> bool {
        self.home.as_ref().is_none_or(|home| {
            home.thread == thread::current().id()
                && (home.is_unkept || home.keeper_life.strong_count() > 0)
        })
    }

    /// The object as the class of that name, if it is usable. The address holds while `self` is borrowed
    /// and the claim, if there is one, is kept.
    pub fn cast(&self, name: &CStr) -> Option<(NonNull<c_void>, Option<Claim>)> {
        // SAFETY: a usable object is alive.
        let object = self.is_usable().then(|| unsafe { self.handle.cast(name) })?;
        let claim = self.with_keeper(|keeper| keeper.kept.borrow().get(&self.handle.0).cloned());
        Some((NonNull::new(object.cast_mut())?, claim.flatten()))
    }

    /// Makes `self` the only owner of a usable object.
    fn take_back(&mut self) {
        self.with_keeper(|keeper| keeper.give_up(self.handle));
    }

    /// Visits the keeper that has a usable object, if one does.
    fn with_keeper<R>(&self, visit: impl FnOnce(&Keeper) -> R) -> Option<R> {
        self.home.as_ref().filter(|home| !home.is_unkept)?;
        KEEPER.try_with(visit).ok()
    }

    /// # Safety
    /// The object is usable.
    pub unsafe fn rethrow(mut self) -> ! {
        self.take_back();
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
            self.take_back();
            // SAFETY: the object is usable, and no keeper has it now.
            unsafe { self.handle.release() }
        } else if let Some(home) = &self.home {
            // This fails once the keeper is gone. The last claim then destroys the object.
            _ = home.way_back.send(self.handle);
        }
    }
}
