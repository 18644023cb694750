//! RTTI as section 2.9.5 of the Itanium C++ ABI lays it out.

mod build;
mod runtime;

use core::ffi::{CStr, c_char};
use core::marker::PhantomData;
use core::slice;

pub(in crate::cpp) use build::Descriptors;
pub use runtime::exported_type_info;

use super::is_same_text;
use crate::cpp::blueprint::Word;
use crate::cpp::symbols::runtime_symbol;

/// `std::type_info`
#[repr(C)]
struct TypeInfo {
    vptr: *const Word,
    name: *const c_char,
}

impl TypeInfo {
    fn name(&self) -> *const c_char {
        self.name.map_addr(|address| address & !NON_UNIQUE)
    }
}

/// `abi::__si_class_type_info`
#[repr(C)]
struct SingleBase {
    type_info: TypeInfo,
    base: *const TypeInfo,
}

/// `abi::__vmi_class_type_info`
#[repr(C)]
struct ManyBases {
    type_info: TypeInfo,
    flags: u32,
    count: u32,
    bases: [Base; 0],
}

/// `abi::__base_class_type_info`
#[repr(C)]
struct Base {
    class: *const TypeInfo,
    offset_flags: isize,
}

/// The offset to top and the `type_info`, which come before the address point of a vtable.
const HEADER_WORDS: usize = 2;

const VIRTUAL: isize = 1;
const PUBLIC: isize = 2;
const OFFSET_SHIFT: u32 = 8;
/// Says that bases may repeat, which is never wrong: it only rules out shortcuts.
const MAY_REPEAT_BASES: u32 = 3;

/// Which class of the runtime a `type_info` is an object of.
#[derive(Clone, Copy)]
enum Kind {
    NoBases,
    SingleBase,
    ManyBases,
}

impl Kind {
    const ALL: [Self; 3] = [Self::SingleBase, Self::NoBases, Self::ManyBases];

    const fn name(self) -> &'static CStr {
        match self {
            Self::NoBases => c"N10__cxxabiv117__class_type_infoE",
            Self::SingleBase => c"N10__cxxabiv120__si_class_type_infoE",
            Self::ManyBases => c"N10__cxxabiv121__vmi_class_type_infoE",
        }
    }

    /// The start of its vtable, if the program was linked with it.
    fn linked_vtable(self) -> *const Word {
        match self {
            Self::NoBases => runtime_symbol!("_ZTVN10__cxxabiv117__class_type_infoE"),
            Self::SingleBase => runtime_symbol!("_ZTVN10__cxxabiv120__si_class_type_infoE"),
            Self::ManyBases => runtime_symbol!("_ZTVN10__cxxabiv121__vmi_class_type_infoE"),
        }
        .cast()
    }

    /// # Safety
    /// `class` is the `type_info` of a class.
    #[inline]
    unsafe fn of(class: *const TypeInfo) -> Self {
        // SAFETY: as the caller promises.
        let vptr = unsafe { (*class).vptr };
        let is_linked = |kind: &Self| kind.linked_vtable().wrapping_add(HEADER_WORDS) == vptr;
        // SAFETY: as above.
        Self::ALL.into_iter().find(is_linked).unwrap_or_else(|| unsafe { Self::by_name(vptr) })
    }

    /// # Safety
    /// `vptr` is that of the `type_info` of a class.
    #[cold]
    unsafe fn by_name(vptr: *const Word) -> Self {
        // SAFETY: a `type_info` is a polymorphic object itself. Its class is one of the three, or
        // derives from one by single inheritance.
        unsafe {
            let mut own_type = vptr.sub(1).read().cast::<TypeInfo>();
            loop {
                let name = name_of(own_type);
                if let Some(kind) = Self::ALL.into_iter().find(|kind| kind.name() == name) {
                    return kind;
                }
                own_type = (*own_type.cast::<SingleBase>()).base;
            }
        }
    }
}

/// Apple's ARM64 sets this bit of a name's address to have it compared as text.
const NON_UNIQUE: usize = if cfg!(all(target_vendor = "apple", target_arch = "aarch64")) {
    !(usize::MAX >> 1)
} else {
    0
};

/// # Safety
/// `class` is a `type_info` that lives for `'a`.
unsafe fn name_of<'a>(class: *const TypeInfo) -> &'a CStr {
    // SAFETY: its name is a C string.
    unsafe { CStr::from_ptr((*class).name()) }
}

pub(super) fn is_name_of(name: &CStr, class: &CStr) -> bool {
    name == class
}

/// # Safety
/// `vptr` is the address of a vptr of a live object.
#[inline(always)]
pub(in crate::cpp) unsafe fn complete_object(vptr: *mut u8) -> *mut u8 {
    // SAFETY: the offset to the top is two words before the address point.
    unsafe { vptr.wrapping_offset(vptr.cast::<*const isize>().read_unaligned().sub(2).read()) }
}

/// # Safety
/// As for [`complete_object`].
unsafe fn dynamic_type(vptr: *mut u8) -> *const TypeInfo {
    // SAFETY: it is the word before the address point, and null without RTTI.
    unsafe { vptr.cast::<*const *const TypeInfo>().read_unaligned().sub(1).read() }
}

/// A live object, or a base within one.
#[derive(Clone, Copy)]
pub(super) struct Subobject<'a> {
    pub address: *mut u8,
    class: *const TypeInfo,
    object: PhantomData<&'a ()>,
}

impl<'a> Subobject<'a> {
    /// # Safety
    /// `vptr` is the address of a vptr of an object that lives for `'a`.
    pub unsafe fn whole(vptr: *mut u8) -> Option<Self> {
        // SAFETY: as the caller promises.
        let (address, class) = unsafe { (complete_object(vptr), dynamic_type(vptr)) };
        (!class.is_null()).then_some(Self { address, class, object: PhantomData })
    }

    pub fn name(self) -> &'a CStr {
        // SAFETY: the type's invariant.
        unsafe { name_of(self.class) }
    }

    pub fn is(self, class: &CStr) -> bool {
        // SAFETY: the type's invariant.
        unsafe { is_same_text((*self.class).name(), class) }
    }

    /// Visits each direct base, and says whether it is public.
    pub fn for_each_base(self, mut visit: impl FnMut(Self, bool)) {
        // SAFETY: the kind tells the layout of the `type_info`, which describes this subobject.
        unsafe {
            match Kind::of(self.class) {
                Kind::NoBases => {}
                Kind::SingleBase => {
                    visit(Self { class: (*self.class.cast::<SingleBase>()).base, ..self }, true);
                }
                Kind::ManyBases => {
                    let class = self.class.cast::<ManyBases>();
                    let bases = (&raw const (*class).bases).cast::<Base>();
                    for base in slice::from_raw_parts(bases, (*class).count as usize) {
                        let mut offset = base.offset_flags >> OFFSET_SHIFT;
                        if base.offset_flags & VIRTUAL != 0 {
                            let vtable = self.address.cast::<*const isize>().read_unaligned();
                            offset = vtable.byte_offset(offset).read();
                        }
                        let address = self.address.wrapping_offset(offset);
                        let is_public = base.offset_flags & PUBLIC != 0;
                        visit(Self { address, class: base.class, ..self }, is_public);
                    }
                }
            }
        }
    }
}
