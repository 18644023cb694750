//! A fat pointer's two halves, for looking at.

use crate::fat::{Metadata, join, split};
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
use alloc::sync::Arc;
#[cfg(feature = "alloc")]
use alloc::{boxed::Box, rc::Rc};
use core::alloc::Layout;
use core::any::type_name;
use core::fmt;
use core::ptr::NonNull;

/// A pointer to a trait object, taken apart. Like a raw pointer, it owns and borrows nothing.
///
/// ```
/// use std::fmt::Debug;
/// use vtabula::FatPtr;
///
/// let number: &dyn Debug = &7_u16;
/// let parts = FatPtr::from_ref(number);
/// assert_eq!((parts.vtable.size(), parts.vtable.align()), (2, 2));
///
/// // The same vtable serves any other `u16`.
/// let other = FatPtr { data: std::ptr::NonNull::from(&9_u16).cast(), ..parts };
/// assert_eq!(format!("{:?}", unsafe { other.as_ref() }), "9");
/// ```
pub struct FatPtr<D: ?Sized> {
    /// Where the value is.
    pub data: NonNull<()>,
    /// What the value is.
    pub vtable: Vtable<D>,
}

impl<D: ?Sized> FatPtr<D> {
    /// Takes a reference apart. The data pointer is good for reading only.
    pub fn from_ref(object: &D) -> Self {
        Self { vtable: Vtable::of(object), data: NonNull::from(object).cast() }
    }

    /// Takes a mutable reference apart.
    pub fn from_mut(object: &mut D) -> Self {
        Self { vtable: Vtable::of(object), data: NonNull::from(object).cast() }
    }

    /// The two halves as one raw pointer.
    pub fn as_ptr(self) -> NonNull<D> {
        // SAFETY: using a raw pointer takes `unsafe` of the caller's own.
        unsafe { join(self.data.cast(), self.vtable.metadata) }
    }

    /// Puts a reference together.
    ///
    /// # Safety
    /// `data` points to a value of the vtable's type, which may be borrowed for `'a`.
    pub unsafe fn as_ref<'a>(self) -> &'a D {
        // SAFETY: passed on to the caller.
        unsafe { self.as_ptr().as_ref() }
    }

    /// Puts a mutable reference together.
    ///
    /// # Safety
    /// `data` points to a value of the vtable's type, which may be borrowed mutably for `'a`. In
    /// particular, it did not come from [`from_ref`](Self::from_ref).
    pub unsafe fn as_mut<'a>(self) -> &'a mut D {
        // SAFETY: passed on to the caller.
        unsafe { self.as_ptr().as_mut() }
    }
}

#[cfg(feature = "alloc")]
macro_rules! owned {
    ($pointer:ident, $from:ident, $into:ident) => {
        impl<D: ?Sized> FatPtr<D> {
            #[doc = concat!("Takes the `", stringify!($pointer), "` apart, which leaks it until")]
            #[doc = concat!("[`", stringify!($into), "`](Self::", stringify!($into), ").")]
            pub fn $from(pointer: $pointer<D>) -> Self {
                let vtable = Vtable::of(&*pointer);
                let data = $pointer::into_raw(pointer).cast::<()>() as *mut ();
                // SAFETY: it pointed to a value.
                Self { data: unsafe { NonNull::new_unchecked(data) }, vtable }
            }

            #[doc = concat!("Puts the `", stringify!($pointer), "` together again.")]
            ///
            /// # Safety
            #[doc = concat!("`data` came from `", stringify!($from), "`, and is used so only once.")]
            /// The vtable is one of the value's type.
            pub unsafe fn $into(self) -> $pointer<D> {
                // SAFETY: passed on to the caller.
                unsafe { $pointer::from_raw(self.as_ptr().as_ptr()) }
            }
        }
    };
}

#[cfg(feature = "alloc")]
owned!(Box, from_box, into_box);
#[cfg(feature = "alloc")]
owned!(Rc, from_rc, into_rc);
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
owned!(Arc, from_arc, into_arc);

/// The vtable of one concrete type as a `D`, with that type's size and alignment.
///
/// It has no `==` on purpose. One type can have several vtables, and two types can share one, so
/// only a `TypeId` tells types apart.
pub struct Vtable<D: ?Sized> {
    metadata: Metadata<D>,
    layout: Layout,
}

impl<D: ?Sized> Vtable<D> {
    /// The vtable that `object` points to.
    pub fn of(object: &D) -> Self {
        const { assert!(Metadata::<D>::IS_FAT, "not a trait object; for a `Box`, pass `&*boxed`") };
        Self { metadata: split(object.into()).1, layout: Layout::for_value(object) }
    }

    /// The size of the concrete type, in bytes.
    pub fn size(self) -> usize {
        self.layout.size()
    }

    /// The alignment of the concrete type, in bytes.
    pub fn align(self) -> usize {
        self.layout.align()
    }

    /// The size and alignment together.
    pub fn layout(self) -> Layout {
        self.layout
    }

    /// Where the table is, for printing or for a debugger.
    pub fn as_ptr(self) -> *const () {
        self.metadata.word().as_ptr()
    }

    /// Runs the concrete type's destructor, and frees nothing.
    ///
    /// # Safety
    /// The caller owns a value of that type at `data`, and does not use it afterwards.
    pub unsafe fn drop_in_place(self, data: NonNull<()>) {
        // SAFETY: passed on to the caller.
        unsafe { join(data.cast(), self.metadata).drop_in_place() }
    }
}

impl<D: ?Sized> Clone for FatPtr<D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: ?Sized> Copy for FatPtr<D> {}

impl<D: ?Sized> Clone for Vtable<D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: ?Sized> Copy for Vtable<D> {}

impl<D: ?Sized> fmt::Debug for FatPtr<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FatPtr").field("data", &self.data).field("vtable", &self.vtable).finish()
    }
}

impl<D: ?Sized> fmt::Display for FatPtr<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { data, vtable } = *self;
        write!(f, "{} at {data:p}, vtable at {:p} ", type_name::<D>(), vtable.as_ptr())?;
        write!(f, "(size {}, align {})", vtable.size(), vtable.align())
    }
}

impl<D: ?Sized> fmt::Debug for Vtable<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vtable")
            .field("address", &self.as_ptr())
            .field("size", &self.size())
            .field("align", &self.align())
            .finish()
    }
}
