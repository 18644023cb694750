//! RTTI as section 2.9.5 of the Itanium C++ ABI lays it out.

use alloc::ffi::CString;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::ffi::{CStr, c_char};
use core::marker::PhantomData;
use core::ptr::{self, without_provenance};
use core::slice;

use super::{ClassInfo, is_same_text, unique_tag};
use crate::cpp::symbols::runtime_symbol;
use crate::cpp::tables::{Blueprint, Table, Word, fail};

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

const VIRTUAL: isize = 1;
const PUBLIC: isize = 2;
const OFFSET_SHIFT: u32 = 8;
/// Says that bases may repeat, which is never wrong: it only rules out shortcuts.
const MAY_REPEAT_BASES: u32 = 3;

/// The libraries in which a system keeps the C++ runtime's RTTI classes.
const RUNTIMES: &[&CStr] = if cfg!(target_os = "android") {
    &[c"libc++_shared.so"]
} else if cfg!(target_os = "freebsd") {
    &[c"libcxxrt.so.1", c"libstdc++.so.6"]
} else {
    &[c"libstdc++.so.6", c"libc++abi.so.1"]
};

// The flags of `dlopen`. Android has Linux's, and Apple's systems always link the runtime.
const RTLD_LAZY: i32 = 1;
const RTLD_NOLOAD: i32 = if cfg!(target_os = "freebsd") { 0x2000 } else { 4 };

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

    /// The start of its vtable in a runtime that came with a library loaded later.
    fn loaded_vtable(self) -> Option<*const Word> {
        unsafe extern "C" {
            fn dlopen(file: *const c_char, mode: i32) -> *mut ();
            fn dlsym(library: *mut (), name: *const c_char) -> *const Word;
        }
        let symbol = [b"_ZTV", self.name().to_bytes_with_nul()].concat();
        RUNTIMES.iter().find_map(|file| {
            // SAFETY: both take C strings. No code is loaded, and the runtime is never closed.
            let vtable = unsafe {
                let library = dlopen(file.as_ptr(), RTLD_LAZY | RTLD_NOLOAD);
                if library.is_null() { ptr::null() } else { dlsym(library, symbol.as_ptr().cast()) }
            };
            (!vtable.is_null()).then_some(vtable)
        })
    }

    /// A vtable that tells this module the kind, in a program without a C++ runtime.
    fn stand_in_vtable(self) -> *const Word {
        extern "C" fn missing() -> ! {
            fail("C++ used the RTTI of a Rust subclass that was made with no C++ runtime in reach")
        }
        let own_type = vec![ptr::null(), self.name().as_ptr().cast::<()>()].leak();
        let mut vtable = vec![missing as Word; 16];
        vtable[..2].copy_from_slice(&[ptr::null(), own_type.as_ptr().cast()]);
        vtable.leak().as_ptr()
    }

    fn vptr(self) -> Word {
        let linked = Some(self.linked_vtable()).filter(|vtable| !vtable.is_null());
        let vtable = linked.or_else(|| self.loaded_vtable());
        vtable.unwrap_or_else(|| self.stand_in_vtable()).wrapping_add(2).cast()
    }

    /// # Safety
    /// `class` is the `type_info` of a class.
    #[inline]
    unsafe fn of(class: *const TypeInfo) -> Self {
        // SAFETY: as the caller promises.
        let vptr = unsafe { (*class).vptr };
        let is_linked = |kind: &Self| kind.linked_vtable().wrapping_add(2) == vptr;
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

/// The `type_info` of a subclass, and of its base.
pub(in crate::cpp) struct Descriptors([Word; 2]);

impl Descriptors {
    /// # Safety
    /// The parts of `object` that `blueprint` names are built.
    pub unsafe fn new(rust_name: &str, blueprint: Blueprint, object: *mut u8) -> Self {
        let parts = blueprint.parts.iter().map(|&(class, offset)| {
            // SAFETY: a constructor has set that vptr.
            (class.name, unsafe { dynamic_type(object.wrapping_add(offset)) }.cast::<()>())
        });
        let mut known = parts.filter(|(_, type_info)| !type_info.is_null()).collect();
        let base = describe(blueprint.class, &mut known);

        // It demangles as `path::Type[abi:tag]`.
        let tag = format!("rust_{}", unique_tag());
        let name = format!("{}{rust_name}B{}{tag}", rust_name.len(), tag.len());
        let name = CString::new(name).expect("a type's name has no NUL").into_raw();
        Self([base, leak(vec![Kind::SingleBase.vptr(), name.cast(), base])])
    }

    /// The words before the address point: of the base's table, and of the subclass's.
    pub fn headers(&self, table: &Table) -> [Vec<Word>; 2] {
        self.0.map(|type_info| {
            let offsets = table.offsets.iter().copied().chain([-(table.offset as isize)]);
            offsets.map(integer).chain([type_info]).collect()
        })
    }
}

fn integer(value: isize) -> Word {
    without_provenance(value as usize)
}

fn leak(words: Vec<Word>) -> Word {
    words.leak().as_ptr().cast()
}

/// The compiler's `type_info` for a class if there is one, and else an equal one.
fn describe(class: &ClassInfo, known: &mut Vec<(&CStr, Word)>) -> Word {
    if let Some(&(_, type_info)) = known.iter().find(|(name, _)| *name == class.name) {
        return type_info;
    }
    let linked = (class.type_info)();
    if !linked.is_null() {
        return linked;
    }
    let name = class.name.as_ptr().map_addr(|address| address | NON_UNIQUE).cast();
    let words = if class.bases.is_empty() {
        vec![Kind::NoBases.vptr(), name]
    } else {
        let counts = [MAY_REPEAT_BASES, class.bases.len() as u32].map(u32::to_ne_bytes);
        let counts = counts.as_flattened().chunks(size_of::<isize>());
        let counts =
            counts.flat_map(<[u8; size_of::<isize>()]>::try_from).map(isize::from_ne_bytes);
        let mut words = vec![Kind::ManyBases.vptr(), name];
        words.extend(counts.map(integer));
        for base in class.bases {
            let flags =
                (isize::from(base.is_virtual) * VIRTUAL) | (isize::from(base.is_public) * PUBLIC);
            words.extend([
                describe(base.class, known),
                integer(base.offset << OFFSET_SHIFT | flags),
            ]);
        }
        words
    };
    let type_info = leak(words);
    known.push((class.name, type_info));
    type_info
}
