//! The bytes of unwind tables that each function needs.

use gimli::{BaseAddresses, CieOrFde, EhFrame, LittleEndian, Pointer, UnwindSection};
use object::LittleEndian as Le;
use object::pe::ImageRuntimeFunctionEntry;

use crate::Image;
use crate::image::{Architecture, ImageKind, Section};

/// A function's address, and bytes that would go with it. A function may come up several times.
pub(super) fn unwind_bytes(image: &Image<'_>) -> Vec<(u64, u64)> {
    let mut found = Vec::new();
    if matches!(image.kind, ImageKind::Object | ImageKind::Archive) {
        return found;
    }
    let mut records = Vec::new();
    for section in image.sections() {
        match section.name {
            ".eh_frame" | "__eh_frame" => eh_frame(image, section, &mut found, &mut records),
            ".pdata" if image.architecture == Architecture::X86_64 => {
                let count = section.data.len() / size_of::<ImageRuntimeFunctionEntry>();
                let Ok((entries, _)) =
                    object::slice_from_bytes::<ImageRuntimeFunctionEntry>(section.data, count)
                else {
                    continue;
                };
                for entry in entries {
                    let address = |offset: u32| image.base.wrapping_add(offset.into());
                    let function = address(entry.begin_address.get(Le));
                    found.push((function, size_of_val(entry) as u64));
                    records.push((address(entry.unwind_info_address_or_data.get(Le)), function));
                }
            }
            _ => {}
        }
    }
    // A record of handlers does not state its length, and runs up to the next one.
    records.sort_unstable();
    for pair in records.windows(2) {
        let ((start, function), (next, _)) = (pair[0], pair[1]);
        if image.section_at(start).is_some_and(|section| section.range.contains(&next)) {
            found.push((function, next - start));
        }
    }
    found
}

fn eh_frame(
    image: &Image<'_>,
    section: &Section<'_>,
    found: &mut Vec<(u64, u64)>,
    records: &mut Vec<(u64, u64)>,
) {
    const LENGTH_FIELD: u64 = 4;
    let is_indexed = image.sections().iter().any(|section| section.name == ".eh_frame_hdr");
    let index_entry = if is_indexed { 8 } else { 0 };

    let mut frames = EhFrame::new(section.data, LittleEndian);
    frames.set_address_size(image.pointer_size() as u8);
    let bases = BaseAddresses::default().set_eh_frame(section.range.start);
    let mut entries = frames.entries(&bases);
    while let Ok(Some(entry)) = entries.next() {
        if let CieOrFde::Fde(partial) = entry
            && let Ok(frame) = partial.parse(EhFrame::cie_from_offset)
        {
            let function = frame.initial_address();
            found.push((function, LENGTH_FIELD + frame.entry_len() as u64 + index_entry));
            if let Some(Pointer::Direct(handlers)) = frame.lsda() {
                records.push((handlers, function));
            }
        }
    }
}
