//! Builds the RTTI of a Rust subclass, as one block of memory that is its own image.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::ptr;

use super::{
    AMBIGUOUS, HAS_AMBIGUOUS_BASES, IS_RELATIVE, MULTIPLE_INHERITANCE, PRIVATE, PRIVATE_ON_PATH,
    VIRTUAL, VIRTUAL_INHERITANCE,
};
use crate::cpp::blueprint::{Blueprint, Table, Word};
use crate::cpp::rtti::{ClassInfo, unique_tag};
use crate::cpp::symbols::runtime_symbol;

/// An entry of the array of bases. Nothing derives from the class, so every offset is fixed.
struct Entry {
    name: String,
    contained_bases: usize,
    offset: usize,
    attributes: u32,
}

/// Lists a class and its bases. A declaration does not say whether C++ calls it `class` or `struct`,
/// and the name tells those apart, so it is listed as the one deriving from the other.
fn list_bases(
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
            Some(&(_, offset)) => {
                list_bases(whole, base.class, offset, base_attributes | VIRTUAL, all)
            }
            None => {
                list_bases(whole, base.class, offset + base.offset as usize, base_attributes, all)
            }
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

    /// Puts the block in memory that is never freed. The runtime writes to it, to cache a demangled name.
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
    /// It asks nothing, and is `unsafe` only to have the signature that it has under Itanium.
    pub unsafe fn new(rust_name: &str, blueprint: Blueprint, _object: *mut u8) -> Self {
        let identifier = rust_name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let name = format!(".?AV{identifier}_{}@rust@@", unique_tag());
        let mut entries = vec![Entry { name, contained_bases: 0, offset: 0, attributes: 0 }];
        list_bases(blueprint.class, blueprint.class, 0, 0, &mut entries);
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
