//! Builds the `type_info` of a Rust subclass, and of each base that the C++ compiler gave none.

use alloc::ffi::CString;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::ffi::CStr;
use core::ptr::without_provenance;

use super::runtime::vptr_for;
use super::{Kind, MAY_REPEAT_BASES, NON_UNIQUE, OFFSET_SHIFT, PUBLIC, VIRTUAL, dynamic_type};
use crate::cpp::blueprint::{Blueprint, Table, Word};
use crate::cpp::rtti::{ClassInfo, unique_tag};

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
        Self([base, leak(vec![vptr_for(Kind::SingleBase), name.cast(), base])])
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
        vec![vptr_for(Kind::NoBases), name]
    } else {
        // The two `u32`s of the flags and the count fill one word, or two on a 32-bit target.
        let counts = [MAY_REPEAT_BASES, class.bases.len() as u32].map(u32::to_ne_bytes);
        let counts = counts.as_flattened().chunks(size_of::<isize>());
        let counts =
            counts.flat_map(<[u8; size_of::<isize>()]>::try_from).map(isize::from_ne_bytes);
        let mut words = vec![vptr_for(Kind::ManyBases), name];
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
