//! Where a class's vptrs are and how its vtables are shaped, as `#[cpp]` computed it.

use super::rtti::ClassInfo;

/// An entry of a vtable.
pub(super) type Word = *const ();

/// The tables of a complete object, as the layout engine found them.
#[derive(Clone, Copy, Debug)]
pub struct Blueprint {
    /// The class and its bases.
    pub class: &'static ClassInfo,
    /// One for each vptr.
    pub tables: &'static [Table],
    /// The classes with a vptr that C++ constructors build, and where that vptr is.
    pub parts: &'static [(&'static ClassInfo, usize)],
    /// MSVC: where each vbptr that no constructor sets is, and its table.
    pub vbtables: &'static [(usize, &'static [i32])],
}

/// The shape of one vtable.
#[derive(Clone, Copy, Debug)]
pub struct Table {
    /// Where its vptr is in the object.
    pub offset: usize,
    /// Itanium: the vcall and vbase offsets, by rising address.
    pub offsets: &'static [isize],
    /// The number of slots.
    pub slots: usize,
    /// How many of them are in the table that a C++ constructor installs.
    pub inherited: usize,
    /// The destructor's first slot.
    pub destructor: Option<usize>,
}

impl Table {
    #[inline(always)]
    pub(super) fn vptr(&self, object: *mut u8) -> *mut *const Word {
        object.wrapping_add(self.offset).cast()
    }
}

impl Blueprint {
    /// Sets what no C++ constructor will: MSVC's vbptrs and vtordisps.
    ///
    /// # Safety
    /// `object` has room for the class, which takes `size` bytes.
    #[inline(always)]
    pub(super) unsafe fn prepare(self, object: *mut u8, size: usize) {
        if !self.vbtables.is_empty() {
            // SAFETY: all is within the object.
            unsafe {
                object.write_bytes(0, size);
                for (offset, table) in self.vbtables {
                    object.add(*offset).cast::<*const i32>().write_unaligned(table.as_ptr());
                }
            }
        }
    }

    /// Points the vptrs to tables without overrides.
    ///
    /// # Safety
    /// `Tables::install` was the last to set them.
    #[inline(always)]
    pub(super) unsafe fn uninstall(self, object: *mut u8) {
        for table in self.tables {
            let vptr = table.vptr(object);
            // SAFETY: as the caller promises.
            unsafe { vptr.write_unaligned(base_table(vptr.cast(), table.slots)) }
        }
    }
}

/// The table without overrides, whose address follows the slots of the one with them.
///
/// # Safety
/// `vptr` is the address of a vptr of a live subclass, whose table has that many slots.
#[inline(always)]
pub unsafe fn base_table(vptr: *mut u8, slots: usize) -> *const Word {
    // SAFETY: `Tables::build` put it there.
    unsafe { vptr.cast::<*const Word>().read_unaligned().add(slots).read().cast() }
}
