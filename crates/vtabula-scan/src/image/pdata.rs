//! The table in which a 64-bit Windows file lists its functions, each with its unwind data.

use std::ops::Range;

use object::LittleEndian as Le;
use object::pe::{ImageArm64RuntimeFunctionEntry, ImageRuntimeFunctionEntry};

use super::{Architecture, Image};
use crate::model::Address;

/// The flag of x64's `UNWIND_INFO` for a further part of a function.
const IS_CHAINED: u8 = 0b100;

/// An entry for a function, or for a part of one.
pub(crate) struct UnwindEntry {
    pub code: Range<Address>,
    /// The length of the entry.
    pub bytes: u64,
    /// Where its unwind record is, unless the entry itself holds it all.
    pub record: Option<Address>,
}

/// The whole entries in `table`.
pub(super) fn entries(image: &Image<'_>, table: &[u8]) -> Vec<UnwindEntry> {
    fn all<T: object::Pod>(data: &[u8]) -> &[T] {
        object::slice_from_bytes(data, data.len() / size_of::<T>()).map_or(&[], |(all, _)| all)
    }
    let address = |rva: u32| image.base.wrapping_add(rva.into());
    let x64 = |entry: &ImageRuntimeFunctionEntry| UnwindEntry {
        code: address(entry.begin_address.get(Le))..address(entry.end_address.get(Le)),
        bytes: size_of_val(entry) as u64,
        record: Some(address(entry.unwind_info_address_or_data.get(Le))),
    };
    let arm = |entry: &ImageArm64RuntimeFunctionEntry| {
        let (start, data) = (address(entry.begin_address.get(Le)), entry.unwind_data.get(Le));
        let record = (data & 3 == 0).then(|| address(data));
        // The number of instructions is in the entry, or starts the record.
        let length = match record {
            Some(record) => image.signed_at(record, 4).unwrap_or(0) as u64 & 0x3_ffff,
            None => u64::from(data >> 2 & 0x7ff),
        };
        UnwindEntry {
            code: start..start.saturating_add(4 * length),
            bytes: size_of_val(entry) as u64,
            record,
        }
    };
    match image.architecture {
        Architecture::X86_64 => all(table).iter().map(x64).collect(),
        Architecture::Aarch64 => all(table).iter().map(arm).collect(),
        Architecture::X86 => Vec::new(),
    }
}

/// The extents of the functions. MSVC starts a new entry wherever a function saves more registers,
/// even within a loop; such a part is joined to the code before it.
pub(super) fn functions(image: &Image<'_>, entries: &[UnwindEntry]) -> Vec<Range<Address>> {
    let mut functions: Vec<Range<Address>> = Vec::new();
    for entry in entries {
        let parent = entry.record.and_then(|record| parent(image, record));
        match functions.last_mut() {
            Some(last)
                if last.end == entry.code.start && parent.is_some_and(|it| last.contains(&it)) =>
            {
                last.end = entry.code.end;
            }
            _ => functions.push(entry.code.clone()),
        }
    }
    functions
}

/// Where the part starts whose unwind record that at `record` continues.
pub(crate) fn parent(image: &Image<'_>, record: Address) -> Option<Address> {
    let &[version_and_flags, _, codes, ..] = image.bytes_from(record) else { return None };
    if image.architecture != Architecture::X86_64 || version_and_flags >> 3 & IS_CHAINED == 0 {
        return None;
    }
    // The codes take two bytes each, and are padded to a multiple of four.
    let entry = record + 4 + 4 * u64::from(codes).div_ceil(2);
    Some(image.base.wrapping_add(u64::from(image.signed_at(entry, 4)? as u32)))
}
