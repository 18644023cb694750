//! An object as other libraries see it, and the table of its type.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::sync::Arc;
use core::any::TypeId;
use core::mem::{self, ManuallyDrop};
use core::ptr::NonNull;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::allocator::{Free, GLOBAL};
use super::description::Definition;
use super::interface::Exported;
use super::loops::Method;
use super::panic::{self, Panic, catch};
use super::scope::ProxyStore;
use crate::coerce::Coerce;

/// What each library has one of.
#[repr(C)]
pub struct Library {
    /// How many of its objects are owned through proxies. The owners count, because the library's
    /// own code would still be running after it had counted the last one out.
    objects: AtomicUsize,
    pub(super) free: Free,
}

pub(super) static LIBRARY: Library = Library { objects: AtomicUsize::new(0), free: GLOBAL.free };

impl Library {
    pub(super) fn objects(&self) -> usize {
        self.objects.load(Acquire)
    }

    #[inline]
    fn count_in(&self) {
        self.objects.fetch_add(1, Relaxed);
    }

    /// The library may be unloaded as soon as this has counted, so it takes no reference.
    ///
    /// # Safety
    /// The object was counted in.
    #[inline]
    pub(super) unsafe fn count_out(this: *const Self) {
        // SAFETY: the library is loaded while the object counts.
        unsafe { (*this).objects.fetch_sub(1, Release) };
    }
}

/// What a type has for one interface. `N` is 0 where the number of methods is not known.
#[repr(C)]
pub struct Table<const N: usize = 0> {
    pub(super) library: *const Library,
    /// Its address is that of no other interface, and of this one in no other library.
    pub(super) interface: *const Definition,
    /// For the table's own library alone: it is a `fn(*mut T) -> *mut dyn Trait`.
    coerce: fn(),
    /// For the table's own library alone.
    pub(super) type_id: fn() -> TypeId,
    pub(super) size: usize,
    pub(super) align: usize,
    release: unsafe extern "C" fn(NonNull<u8>, NonNull<Table>, Holder) -> Option<Panic>,
    len: usize,
    methods: [Method; N],
}

impl<const N: usize> Table<N> {
    /// # Safety
    /// The methods are those that the definition of `D` describes, for a `T`.
    pub const unsafe fn new<D: ?Sized + Exported + Coerce<T>, T>(methods: [Method; N]) -> Self {
        Self {
            library: &raw const LIBRARY,
            interface: D::DEFINITION,
            // SAFETY: `Table::object` restores the type.
            coerce: unsafe { mem::transmute::<fn(*mut T) -> *mut D, fn()>(D::coerce) },
            type_id: typeid::of::<T>,
            size: size_of::<T>(),
            align: align_of::<T>(),
            release: release::<D>,
            len: N,
            methods,
        }
    }

    /// Forgets the number of methods.
    #[inline(always)]
    pub fn erase(&'static self) -> NonNull<Table> {
        NonNull::from(self).cast()
    }
}

impl Table {
    /// # Safety
    /// The table's library is loaded.
    #[inline(always)]
    pub(super) unsafe fn has_method(this: NonNull<Self>, slot: usize) -> bool {
        // SAFETY: the contract is the same.
        slot < unsafe { this.as_ref() }.len
    }

    /// # Safety
    /// The table has this method.
    #[inline(always)]
    pub(super) unsafe fn method(this: NonNull<Self>, slot: usize) -> Method {
        // SAFETY: the methods follow the other fields.
        unsafe { (&raw const (*this.as_ptr()).methods).cast::<Method>().add(slot).read() }
    }

    /// Attaches rustc's vtable to an address.
    ///
    /// # Safety
    /// The table is this library's, for `D` without its auto traits.
    pub(super) unsafe fn object<D: ?Sized>(&self, address: NonNull<u8>) -> *mut D {
        // SAFETY: thin pointers are all passed alike, and auto traits do not change a vtable.
        unsafe { mem::transmute::<fn(), fn(*mut u8) -> *mut D>(self.coerce)(address.as_ptr()) }
    }
}

/// What keeps an object alive.
#[repr(u8)]
#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    /// Something that the receiver does not own.
    Lender = 0,
    Box = 1,
    Arc = 2,
    Rc = 3,
    /// Memory of the receiver's, to which it has moved the value.
    Receiver = 4,
}

/// # Safety
/// The object is this library's, and the caller gives up its holder.
unsafe extern "C" fn release<D: ?Sized>(
    address: NonNull<u8>,
    table: NonNull<Table>,
    holder: Holder,
) -> Option<Panic> {
    let mut panic = None;
    // SAFETY: `Table::new` chose `D`, and the pointer came from such a holder.
    catch(&mut panic, || unsafe {
        let object = table.as_ref().object::<D>(address);
        match holder {
            Holder::Lender => {}
            Holder::Box => drop(Box::from_raw(object)),
            Holder::Arc => drop(Arc::from_raw(object)),
            Holder::Rc => drop(Rc::from_raw(object)),
            Holder::Receiver => object.drop_in_place(),
        }
    });
    panic
}

/// The form of a pointer to an object. The table is always the sender's: a library that passes on
/// another's object sends its proxy. So each call is between two sides that were compared.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Object {
    pub(super) address: NonNull<u8>,
    pub(super) table: NonNull<Table>,
    pub(super) holder: Holder,
    /// Whether the value is a proxy, and so starts with an `Object`.
    pub(super) is_proxy: bool,
}

impl Object {
    /// Drops the holder, and gives the panic of the value's `Drop`.
    ///
    /// # Safety
    /// The caller owns the holder.
    pub(super) unsafe fn release(self) -> Option<Panic> {
        // SAFETY: the contract is the same.
        unsafe { (self.table.as_ref().release)(self.address, self.table, self.holder) }
    }
}

/// A proxy for an object, whatever its interface.
///
/// Invariant: unless the object is lent, this owns its holder, and its library counts it.
#[repr(C)]
pub struct RawProxy {
    pub(super) object: Object,
    pub(super) store: ProxyStore,
}

// SAFETY: each type that holds one has the auto traits of the object's `dyn` type. `store` has a lock.
unsafe impl Send for RawProxy {}
// SAFETY: as for `Send`.
unsafe impl Sync for RawProxy {}

impl RawProxy {
    /// # Safety
    /// The caller gives up the object's holder.
    #[inline]
    pub(super) unsafe fn new(object: Object) -> Self {
        if object.holder != Holder::Lender {
            // SAFETY: the object lives, so its library is loaded.
            unsafe { (*object.table.as_ref().library).count_in() };
        }
        Self { object, store: ProxyStore::default() }
    }

    #[inline]
    pub(super) fn lent(object: Object) -> Self {
        Self { object: Object { holder: Holder::Lender, ..object }, store: ProxyStore::default() }
    }

    /// Passes the holder to the caller. The object still counts.
    pub(super) fn into_object(self) -> Object {
        let mut this = ManuallyDrop::new(self);
        this.store.clear();
        this.object
    }

    fn release(&mut self) {
        // SAFETY: by the invariant. Nothing of the library is used once the object is counted out.
        let message = unsafe {
            let library = self.object.table.as_ref().library;
            let message = self.object.release().map(Panic::into_message);
            Library::count_out(library);
            message
        };
        if let Some(message) = message {
            panic::resume(message);
        }
    }
}

impl Drop for RawProxy {
    #[inline]
    fn drop(&mut self) {
        if self.object.holder != Holder::Lender {
            self.release();
        }
    }
}
