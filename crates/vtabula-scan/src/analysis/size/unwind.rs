//! The bytes of unwind tables that each function needs.

use crate::Image;

use crate::image::functions::frames;
use crate::model::Address;

/// A function's address, and bytes that would go with it. A function may come up several times.
pub(super) fn unwind_bytes(image: &Image<'_>) -> Vec<(Address, u64)> {
    let mut found = Vec::new();
    if !image.is_linked() {
        return found;
    }
    let section = |name| image.sections().iter().find(|section| section.name == name);
    let mut records = Vec::new();
    let index_entry = if section(".eh_frame_hdr").is_some() { 8 } else { 0 };
    for frame in frames(image) {
        found.push((frame.function.start, frame.bytes + index_entry));
        records.extend(frame.handlers.map(|handlers| (handlers, frame.function.start)));
    }
    for entry in &image.unwind_entries {
        found.push((entry.code.start, entry.bytes));
        records.extend(entry.record.map(|record| (record, entry.code.start)));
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
