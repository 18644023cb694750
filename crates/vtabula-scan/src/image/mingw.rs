//! MinGW's pseudo-relocations.
//!
//! Windows cannot bind a pointer in data to another DLL's variable, such as a base's `type_info`.
//! So MinGW's linkers point it at the variable's entry in the import address table, and list it for
//! the runtime to correct at start-up.

use rustc_hash::FxHashMap;

use super::SectionKind;
use super::builder::Builder;
use crate::Result;
use crate::model::Address;

/// The list starts with two zeros and its version.
const HEADER: [u8; 12] = [0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0];

struct PseudoRelocation {
    /// The entry of the import address table.
    entry: Address,
    /// What is to be corrected.
    place: Address,
    bits: u32,
}

impl PseudoRelocation {
    fn parse(record: &[u8; 12], base: Address) -> Self {
        let (fields, _) = record.as_chunks::<4>();
        let [entry, place, flags] = [0, 1, 2].map(|index| u32::from_le_bytes(fields[index]));
        let (entry, place) = (base.wrapping_add(entry.into()), base.wrapping_add(place.into()));
        Self { entry, place, bits: flags & 0xff }
    }
}

/// Binds the pointers that the list names. `imports` has the symbol of each entry of the import
/// address table. Nothing but code refers to the list, so it is known by its contents.
pub(super) fn bind_pseudo_relocations(
    builder: &mut Builder<'_>,
    imports: &FxHashMap<Address, u32>,
) -> Result<()> {
    let image = &builder.image;
    if !imports.values().any(|&symbol| image.symbols[symbol as usize].name.starts_with("_Z")) {
        return Ok(());
    }
    let mut bindings = Vec::new();
    for section in image.sections_of(SectionKind::Constant) {
        for start in memchr::memmem::find_iter(section.data, &HEADER) {
            let (records, _) = section.data[start + HEADER.len()..].as_chunks();
            for record in records {
                let PseudoRelocation { entry, place, bits } =
                    PseudoRelocation::parse(record, image.base);
                let symbol = imports.get(&entry).filter(|_| matches!(bits, 8 | 16 | 32 | 64));
                let (Some(&symbol), Some(stored)) = (symbol, image.word_at(place)) else { break };
                if u64::from(bits) == 8 * image.pointer_size()
                    && !image.is_in(SectionKind::Code, place)
                {
                    bindings.push((place, symbol, Address(stored).wrapping_distance(entry) as i64));
                }
            }
        }
    }
    // Each has a base relocation as well as its record.
    let record_bytes = 2 + HEADER.len() as u8;
    for (place, symbol, addend) in bindings {
        builder.add_binding(place, symbol, addend, record_bytes)?;
    }
    Ok(())
}
