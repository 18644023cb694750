//! Where functions start and end.

use std::ops::Range;

use gimli::{BaseAddresses, CieOrFde, EhFrame, LittleEndian, Pointer, UnwindSection};

use super::{Image, SectionKind};
use crate::model::Address;

pub(super) fn find(image: &Image<'_>) -> Vec<Range<Address>> {
    let mut claims = image.listed_functions.clone();
    claims.extend(
        image.symbols.iter().filter_map(|symbol| {
            symbol.address.map(|start| start..start.saturating_add(symbol.size))
        }),
    );
    if image.is_linked() {
        claims.extend(frames(image).into_iter().map(|frame| frame.function));
    }
    claims.retain(|claim| image.is_in(SectionKind::Code, claim.start));
    claims.sort_unstable_by_key(|claim| (claim.start, std::cmp::Reverse(claim.end)));
    claims.dedup_by_key(|claim| claim.start);

    let mut functions: Vec<Range<Address>> = Vec::with_capacity(claims.len());
    for (index, claim) in claims.iter().enumerate() {
        if functions.last().is_some_and(|last| claim.start < last.end) {
            continue;
        }
        let next = claims.get(index + 1).map_or(Address::MAX, |next| next.start);
        let end = if claim.is_empty() { next } else { claim.end };
        let section_end = image.section_at(claim.start).map_or(end, |section| section.range.end);
        functions.push(claim.start..end.min(section_end));
    }
    functions
}

/// One function's entry in `.eh_frame`.
pub(crate) struct Frame {
    pub function: Range<Address>,
    /// The length of the entry.
    pub bytes: u64,
    /// Where the record of its exception handlers starts.
    pub handlers: Option<Address>,
}

/// The entries of a linked image's `.eh_frame`, as far as it is readable.
pub(crate) fn frames(image: &Image<'_>) -> Vec<Frame> {
    const LENGTH_FIELD: u64 = 4;
    let mut found = Vec::new();
    let mut sections = image.sections.iter();
    let Some(section) = sections.find(|s| matches!(s.name, ".eh_frame" | "__eh_frame")) else {
        return found;
    };
    let mut frames = EhFrame::new(section.data, LittleEndian);
    frames.set_address_size(image.pointer_size() as u8);
    let bases = BaseAddresses::default().set_eh_frame(section.range.start.0);
    let mut entries = frames.entries(&bases);
    while let Ok(Some(entry)) = entries.next() {
        if let CieOrFde::Fde(partial) = entry
            && let Ok(frame) = partial.parse(EhFrame::cie_from_offset)
        {
            found.push(Frame {
                function: Address(frame.initial_address())..Address(frame.end_address()),
                bytes: LENGTH_FIELD + frame.entry_len() as u64,
                handlers: match frame.lsda() {
                    Some(Pointer::Direct(handlers)) => Some(Address(handlers)),
                    _ => None,
                },
            });
        }
    }
    found
}
