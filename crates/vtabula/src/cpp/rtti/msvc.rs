//! RTTI as MSVC lays it out.
//!
//! Its records refer to each other by 32-bit offsets from an image base, which a reader works out
//! from the locator's own offset; on 32-bit x86 the base is 0. So a subclass's records can be one
//! block of memory that is its own image.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::ffi::{CStr, c_char};
use core::marker::PhantomData;
use core::mem::offset_of;
use core::ptr;

use super::{ClassInfo, is_same_text, unique_tag};
use crate::cpp::symbols::runtime_symbol;
use crate::cpp::tables::{Blueprint, Table, Word};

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

/// An entry of the array of bases. Nothing derives from the class, so every offset is fixed.
struct Entry {
    name: String,
    contained_bases: usize,
    offset: usize,
    attributes: u32,
}

/// Lists a class and its bases. A declaration does not say whether C++ calls it `class` or `struct`,
/// and the name tells those apart, so it is listed as the one deriving from the other.
fn list(
    whole: &ClassInfo,
    class: &ClassInfo,
    offset: usize,
    attributes: u32,
    all: &mut Vec<Entry>,
) {
    let first = all.len();
    for (key, attributes) in [('V', attributes), ('U', attributes & PRIVATE_ON_PATH)] {
        let name = format!(".?A{key}{}", class.name.to_string_lossy());
        all.push(Entry { name, contained_bases: 0, offset, attributes });
    }
    for base in class.bases {
        let mut base_attributes = attributes & PRIVATE_ON_PATH;
        if !base.is_public {
            base_attributes |= PRIVATE | PRIVATE_ON_PATH;
        }
        let shared = whole.virtual_bases.iter().find(|(name, _)| *name == base.class.name);
        match shared.filter(|_| base.is_virtual) {
            Some(&(_, offset)) => list(whole, base.class, offset, base_attributes | VIRTUAL, all),
            None => list(whole, base.class, offset + base.offset as usize, base_attributes, all),
        }
    }
    for index in [first, first + 1] {
        all[index].contained_bases = all.len() - index - 1;
    }
}

/// A block of records under construction.
#[derive(Default)]
struct Image {
    words: Vec<u32>,
    /// The words that hold an offset into the block.
    links: Vec<usize>,
}

impl Image {
    /// Adds a record, of which the fields `links` are offsets, and gives its offset.
    fn add(&mut self, record: &[u32], links: impl IntoIterator<Item = usize>) -> u32 {
        // Records are aligned for pointers, and none is at offset 0.
        let start = (self.words.len() + 1).next_multiple_of(2);
        self.words.resize(start, 0);
        self.words.extend(record);
        self.links.extend(links.into_iter().map(|field| start + field));
        (start * size_of::<u32>()) as u32
    }

    fn add_type(&mut self, name: &str) -> u32 {
        let vptr = runtime_symbol!("??_7type_info@@6B@").expose_provenance();
        let mut bytes = [&vptr.to_ne_bytes(), &0usize.to_ne_bytes(), name.as_bytes()].concat();
        bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
        let words = bytes.chunks(4).flat_map(<[u8; 4]>::try_from).map(u32::from_ne_bytes);
        self.add(&words.collect::<Vec<_>>(), [])
    }

    /// Adds the records of the class that `entries` starts with, and gives a locator for each table.
    fn add_class(&mut self, entries: &[Entry], blueprint: Blueprint) -> Vec<u32> {
        let mut attributes = MULTIPLE_INHERITANCE;
        if !blueprint.class.virtual_bases.is_empty() {
            attributes |= VIRTUAL_INHERITANCE;
        }
        let types: Vec<u32> = entries.iter().map(|entry| self.add_type(&entry.name)).collect();
        let mut bases = Vec::new();
        for (entry, &ty) in entries.iter().zip(&types) {
            let mut flags = entry.attributes;
            if entries.iter().any(|other| other.name == entry.name && other.offset != entry.offset)
            {
                flags |= AMBIGUOUS;
                attributes |= HAS_AMBIGUOUS_BASES;
            }
            let record =
                [ty, entry.contained_bases as u32, entry.offset as u32, u32::MAX, 0, flags];
            bases.push(self.add(&record, [0]));
        }
        let array = self.add(&bases, 0..bases.len());
        let hierarchy = self.add(&[0, attributes, bases.len() as u32, array], [3]);
        let locators = blueprint.tables.iter().map(|table| {
            let record = [IS_RELATIVE.into(), table.offset as u32, 0, types[0], hierarchy, 0];
            let locator = self.add(&record, [3, 4]);
            *self.words.last_mut().expect("the locator was just added") = locator;
            locator
        });
        locators.collect()
    }

    /// Lays the block down for good. The runtime writes to it, to cache a demangled name.
    fn leak(mut self) -> *const u8 {
        let block = vec![0u64; self.words.len().div_ceil(2)].leak().as_mut_ptr().cast::<u32>();
        if !IS_RELATIVE {
            for link in self.links {
                self.words[link] += block.expose_provenance() as u32;
            }
        }
        // SAFETY: the block has room for the words.
        unsafe { ptr::copy_nonoverlapping(self.words.as_ptr(), block, self.words.len()) };
        block.cast()
    }
}

/// For each vptr, its offset and the locators of the base and of the subclass.
pub(in crate::cpp) struct Descriptors(Vec<(usize, [Word; 2])>);

impl Descriptors {
    /// # Safety
    /// None: it is `unsafe` as its Itanium twin is.
    pub unsafe fn new(rust_name: &str, blueprint: Blueprint, _object: *mut u8) -> Self {
        let identifier = rust_name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let name = format!(".?AV{identifier}_{}@rust@@", unique_tag());
        let mut entries = vec![Entry { name, contained_bases: 0, offset: 0, attributes: 0 }];
        list(blueprint.class, blueprint.class, 0, 0, &mut entries);
        entries[0].contained_bases = entries.len() - 1;

        let mut image = Image::default();
        let base = image.add_class(&entries[1..], blueprint);
        let subclass = image.add_class(&entries, blueprint);
        let image = image.leak();
        let address = |locator: u32| image.wrapping_add(locator as usize).cast();
        let tables = blueprint.tables.iter().zip(base.into_iter().zip(subclass));
        Self(
            tables
                .map(|(table, pair)| (table.offset, <[u32; 2]>::from(pair).map(address)))
                .collect(),
        )
    }

    /// The words before the address point: of the base's table, and of the subclass's.
    pub fn headers(&self, table: &Table) -> [Vec<Word>; 2] {
        let found = self.0.iter().find(|(offset, _)| *offset == table.offset);
        found.expect("the table is the blueprint's").1.map(|locator| vec![locator])
    }
}
