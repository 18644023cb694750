//! Where functions start and end.

use std::ops::Range;

use gimli::{BaseAddresses, CieOrFde, EhFrame, LittleEndian, UnwindSection};

use super::{Image, SectionKind};

pub(super) fn find(image: &Image<'_>) -> Vec<Range<u64>> {
    let mut claims = image.listed_functions.clone();
    claims.extend(
        image.symbols.iter().filter_map(|symbol| {
            symbol.address.map(|start| start..start.saturating_add(symbol.size))
        }),
    );
    if image.is_linked() {
        add_unwound(image, &mut claims);
    }
    claims.retain(|claim| image.is_in(SectionKind::Code, claim.start));
    claims.sort_unstable_by_key(|claim| (claim.start, std::cmp::Reverse(claim.end)));
    claims.dedup_by_key(|claim| claim.start);

    let mut functions: Vec<Range<u64>> = Vec::with_capacity(claims.len());
    for (index, claim) in claims.iter().enumerate() {
        if functions.last().is_some_and(|last| claim.start < last.end) {
            continue;
        }
        let next = claims.get(index + 1).map_or(u64::MAX, |next| next.start);
        let end = if claim.is_empty() { next } else { claim.end };
        let section_end = image.section_at(claim.start).map_or(end, |section| section.range.end);
        functions.push(claim.start..end.min(section_end));
    }
    functions
}

/// Adds the functions that `.eh_frame` describes, as far as it is readable.
fn add_unwound(image: &Image<'_>, claims: &mut Vec<Range<u64>>) {
    let mut sections = image.sections.iter();
    let Some(section) = sections.find(|s| matches!(s.name, ".eh_frame" | "__eh_frame")) else {
        return;
    };
    let mut frames = EhFrame::new(section.data, LittleEndian);
    frames.set_address_size(image.pointer_size() as u8);
    let bases = BaseAddresses::default().set_eh_frame(section.range.start);
    let mut entries = frames.entries(&bases);
    while let Ok(Some(entry)) = entries.next() {
        if let CieOrFde::Fde(partial) = entry
            && let Ok(frame) = partial.parse(EhFrame::cie_from_offset)
        {
            claims.push(frame.initial_address()..frame.end_address());
        }
    }
}
