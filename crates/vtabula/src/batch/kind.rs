//! What a container needs to know of an element's type, beyond rustc's vtable.

use core::any::TypeId;
use core::mem;
use core::ptr::{self, NonNull};

use super::lineage::{Interface, Table, TableOf};
use super::loops::{pointer_at, size_at};
use crate::coerce::{InterfaceObject, plain};

/// One program or dynamic library in the process.
///
/// A type keeps its `TypeId` when its library is rebuilt and loaded again, though its code and size
/// may have changed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Library(*const u8);

/// Declares `MARKER`, which has another address in each program and library. Where it can, it is a
/// symbol of the linker's: libraries that link this crate dynamically share its statics.
macro_rules! by_platform {
    ($($condition:meta => $symbol:literal,)*) => {
        $(
            #[cfg(all(feature = "std", not(miri), $condition))]
            unsafe extern "C" {
                #[link_name = $symbol]
                static MARKER: u8;
            }
        )*
        /// It is writable, so no linker merges it with another.
        #[cfg(not(all(feature = "std", not(miri), any($($condition),*))))]
        static MARKER: core::sync::atomic::AtomicU8 = core::sync::atomic::AtomicU8::new(0);
    };
}

by_platform! {
    any(target_os = "linux", target_os = "android", target_os = "freebsd", target_vendor = "apple")
        => "__dso_handle",
    windows => "__ImageBase",
}

impl Library {
    /// The one that this constant is compiled into.
    pub const CURRENT: Self = Self((&raw const MARKER).cast());
}

/// The loops of one type, and what it takes to store it.
pub struct Kind {
    pub(crate) table: Table,
    pub(crate) library: Library,
    /// That of the type with all its lifetimes `'static`.
    pub(crate) type_id: fn() -> TypeId,
    /// Drops that many values, at least one, which the caller owns.
    pub(crate) drop_array: Option<unsafe fn(NonNull<u8>, usize)>,
}

// SAFETY: nothing is read through `library`.
unsafe impl Sync for Kind {}

impl Kind {
    /// The kind of `T` as a `D`.
    #[inline(always)]
    pub fn of<D: ?Sized + Interface<Lineage: TableOf<T>>, T: ?Sized>() -> &'static Self {
        &const {
            Self {
                table: <D::Lineage as TableOf<T>>::TABLE,
                library: Library::CURRENT,
                type_id: typeid::of::<T>,
                drop_array: if mem::needs_drop::<T>() { Some(drop_array::<T>) } else { None },
            }
        }
    }
}

/// # Safety
/// The caller owns the `len` values at `first`, which are at least one, and gives them up.
unsafe fn drop_array<T: ?Sized>(first: NonNull<u8>, len: usize) {
    // SAFETY: there is a first value.
    let size = unsafe { size_at::<T>(first) };
    // SAFETY: each index below `len` comes once.
    let drop_at = |index| unsafe { pointer_at::<T>(first.add(index * size)).drop_in_place() };
    // The guard goes on where a panicking `Drop` stopped.
    let mut indices = scopeguard::guard(0..len, |rest| rest.for_each(drop_at));
    for index in &mut *indices {
        drop_at(index);
    }
}

/// The `dyn` type of a trait with [`#[interface(boxes)]`](crate::interface), whose objects carry
/// their type's loops. Code that is generic over the trait needs it as a bound.
///
/// # Safety
/// Only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` does not carry its type's loops",
    note = "put `#[vtabula::interface(boxes)]` on the trait"
)]
pub unsafe trait Boxes: Interface {
    /// The kind of the object's concrete type.
    #[doc(hidden)]
    fn __kind(object: &Self) -> &'static Kind;
}

// SAFETY: auto traits change neither the vtable nor the lineage.
#[diagnostic::do_not_recommend]
unsafe impl<D: ?Sized + Interface + InterfaceObject<Plain: CarriesKind>> Boxes for D {
    #[inline(always)]
    fn __kind(object: &D) -> &'static Kind {
        // SAFETY: the pointer comes from a reference.
        CarriesKind::kind(unsafe { &*plain(ptr::from_ref(object).cast_mut()) })
    }
}

/// Implemented by `#[interface(boxes)]` for the `dyn` type without auto traits.
///
/// # Safety
/// `kind` gives `Kind::of::<Self, T>()`, where `T` is the concrete type of `object`.
pub unsafe trait CarriesKind {
    /// Asks the object's vtable.
    fn kind(object: &Self) -> &'static Kind;
}
