//! RTTI as MSVC lays it out.
//!
//! Its records refer to each other by 32-bit offsets from an image base, which a reader works out
//! from the locator's own offset; on 32-bit x86 the base is 0.

mod build;

use core::ffi::{CStr, c_char};
use core::marker::PhantomData;
use core::mem::offset_of;

pub(in crate::cpp) use build::Descriptors;

use super::is_same_text;
use crate::cpp::blueprint::Word;

const IS_RELATIVE: bool = cfg!(target_pointer_width = "64");

/// `_RTTICompleteObjectLocator`
#[repr(C)]
struct Locator {
    signature: u32,
    offset: u32,
    vtordisp_offset: u32,
    type_descriptor: u32,
    hierarchy: u32,
    /// Present only if `IS_RELATIVE`.
    own_offset: u32,
}

/// `TypeDescriptor`, which is also the `std::type_info`.
#[repr(C)]
struct TypeDescriptor {
    vptr: Word,
    demangled: Word,
    name: [c_char; 0],
}

/// `_RTTIClassHierarchyDescriptor`
#[repr(C)]
struct Hierarchy {
    signature: u32,
    attributes: u32,
    count: u32,
    /// The class and then its bases, depth first, a virtual base on every path to it.
    bases: u32,
}

/// `_RTTIBaseClassDescriptor`
#[repr(C)]
struct BaseDescriptor {
    type_descriptor: u32,
    contained_bases: u32,
    offset: i32,
    /// Negative unless the base is within a virtual one.
    vbptr_offset: i32,
    vbtable_offset: i32,
    attributes: u32,
}

const MULTIPLE_INHERITANCE: u32 = 1;
const VIRTUAL_INHERITANCE: u32 = 2;
const HAS_AMBIGUOUS_BASES: u32 = 4;

const PRIVATE_ON_PATH: u32 = 1 | 8;
const AMBIGUOUS: u32 = 2;
const PRIVATE: u32 = 4;
const VIRTUAL: u32 = 16;

/// Of `.?AV` or `.?AU`.
const PREFIX_LENGTH: usize = 4;

/// Whether `name` is that of `class`, be it declared `class` or `struct`.
pub(super) fn is_name_of(name: &CStr, class: &CStr) -> bool {
    name.to_bytes().get(PREFIX_LENGTH..) == Some(class.to_bytes())
}

/// # Safety
/// `vptr` is the address of a vptr of a live object with RTTI.
#[inline(always)]
unsafe fn locator(vptr: *mut u8) -> *const Locator {
    // SAFETY: it is the word before the address point.
    unsafe { vptr.cast::<*const *const Locator>().read_unaligned().sub(1).read() }
}

/// # Safety
/// As for [`locator`].
#[inline(always)]
pub(in crate::cpp) unsafe fn complete_object(vptr: *mut u8) -> *mut u8 {
    // SAFETY: the locator says where the object starts, and where a vtordisp corrects that.
    unsafe {
        let locator = locator(vptr);
        let vtordisp = match (*locator).vtordisp_offset {
            0 => 0,
            offset => vptr.wrapping_sub(offset as usize).cast::<i32>().read_unaligned(),
        };
        vptr.wrapping_sub((*locator).offset as usize).wrapping_offset(-(vtordisp as isize))
    }
}

/// A live object, or a base within one.
#[derive(Clone, Copy)]
pub(super) struct Subobject<'a> {
    pub address: *mut u8,
    whole: *mut u8,
    image: *const u8,
    /// Its entry in the array of bases.
    entry: *const u32,
    object: PhantomData<&'a ()>,
}

impl<'a> Subobject<'a> {
    /// # Safety
    /// `vptr` is the address of a vptr of an object with RTTI that lives for `'a`.
    pub unsafe fn whole(vptr: *mut u8) -> Option<Self> {
        // SAFETY: as the caller promises.
        unsafe {
            let (locator, whole) = (locator(vptr), complete_object(vptr));
            let own_offset =
                if IS_RELATIVE { (*locator).own_offset as usize } else { locator.addr() };
            let image = locator.cast::<u8>().wrapping_sub(own_offset);
            let hierarchy = image.wrapping_add((*locator).hierarchy as usize).cast::<Hierarchy>();
            let entry = image.wrapping_add((*hierarchy).bases as usize).cast();
            Some(Self { address: whole, whole, image, entry, object: PhantomData })
        }
    }

    fn descriptor(self) -> &'a BaseDescriptor {
        // SAFETY: the type's invariant.
        unsafe { &*self.image.wrapping_add(*self.entry as usize).cast() }
    }

    fn raw_name(self) -> *const c_char {
        let name = self.descriptor().type_descriptor as usize + offset_of!(TypeDescriptor, name);
        self.image.wrapping_add(name).cast()
    }

    pub fn name(self) -> &'a CStr {
        // SAFETY: a type descriptor ends in a C string.
        unsafe { CStr::from_ptr(self.raw_name()) }
    }

    pub fn is(self, class: &CStr) -> bool {
        // SAFETY: the name of a class goes on past its prefix.
        unsafe { is_same_text(self.raw_name().add(PREFIX_LENGTH), class) }
    }

    /// Visits each direct base, and says whether it is public.
    pub fn for_each_base(self, mut visit: impl FnMut(Self, bool)) {
        let mut index = 1;
        while index <= self.descriptor().contained_bases as usize {
            let mut base = Self { entry: self.entry.wrapping_add(index), ..self };
            let descriptor = base.descriptor();
            base.address = self.whole;
            if descriptor.vbptr_offset >= 0 {
                let vbptr = self.whole.wrapping_offset(descriptor.vbptr_offset as isize);
                // SAFETY: the descriptor names a vbptr of this object, and an entry of its table.
                let offset = unsafe {
                    let vbtable = vbptr.cast::<*const i32>().read_unaligned();
                    vbtable.byte_offset(descriptor.vbtable_offset as isize).read()
                };
                base.address = vbptr.wrapping_offset(offset as isize);
            }
            base.address = base.address.wrapping_offset(descriptor.offset as isize);
            visit(base, descriptor.attributes & PRIVATE == 0);
            index += 1 + descriptor.contained_bases as usize;
        }
    }
}
