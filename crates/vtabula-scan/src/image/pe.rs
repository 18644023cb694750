//! Linked PE files.

use std::mem::offset_of;

use object::read::pe::{ImageNtHeaders, Import, PeFile};
use object::{LittleEndian as LE, Object, pe};
use rustc_hash::FxHashMap;

use super::builder::Builder;
use super::identify::check_length;
use super::{GuardFunction, Image, Symbol, mingw, pdata};
use crate::Result;
use crate::model::Address;

pub(super) fn load<'a, Pe: ImageNtHeaders>(
    builder: &mut Builder<'a>,
    file: &PeFile<'a, Pe>,
) -> Result<()> {
    for section in file.section_table().iter() {
        let stored =
            (section.pointer_to_raw_data.get(LE).into(), section.size_of_raw_data.get(LE).into());
        check_length(file.data(), stored)?;
    }
    let base = Address(file.relative_address_base());
    builder.image.base = base;
    builder.image.entry = Some(Address(file.entry())).filter(|&entry| entry != base);
    builder.add_exports(file)?;
    let imports = add_imports(builder, file)?;
    let sections = file.section_table();
    let blocks = file.data_directories().relocation_blocks(file.data(), &sections)?;
    builder.image.fixed_address = blocks.is_none();
    for block in blocks.into_iter().flatten() {
        for relocation in block? {
            if matches!(relocation.typ, pe::IMAGE_REL_BASED_DIR64 | pe::IMAGE_REL_BASED_HIGHLOW) {
                let place = base.wrapping_add(relocation.virtual_address.into());
                builder.add_stored_address(place, 2)?;
            }
        }
    }
    mingw::bind_pseudo_relocations(builder, &imports)?;
    let unwind_table = file.data_directory(pe::IMAGE_DIRECTORY_ENTRY_EXCEPTION);
    if let Some(table) = unwind_table.and_then(|table| table.data(file.data(), &sections).ok()) {
        let image = &mut builder.image;
        image.unwind_entries = pdata::entries(image, table);
        image.listed_functions = pdata::functions(image, &image.unwind_entries);
    }
    if let Some(directory) = file.data_directory(pe::IMAGE_DIRECTORY_ENTRY_LOAD_CONFIG) {
        let start = base.wrapping_add(directory.virtual_address.get(LE).into());
        builder.image.guards = guards(&builder.image, start);
    }
    Ok(())
}

/// The pointers to Control Flow Guard's functions, from the load configuration at `start`.
fn guards(image: &Image<'_>, start: Address) -> Vec<(Address, GuardFunction)> {
    let check = match image.pointer_size() {
        4 => offset_of!(pe::ImageLoadConfigDirectory32, guard_cf_check_function_pointer),
        _ => offset_of!(pe::ImageLoadConfigDirectory64, guard_cf_check_function_pointer),
    } as u64;
    // The record grew with each version of Windows, and starts with its length.
    let length = image.signed_at(start, 4).unwrap_or(0) as u64;
    let fields =
        [(check, GuardFunction::Check), (check + image.pointer_size(), GuardFunction::Dispatch)];
    let present = fields.into_iter().filter(|&(field, _)| field < length);
    let pointers =
        present.filter_map(|(field, guard)| Some((Address(image.word_at(start + field)?), guard)));
    pointers.filter(|&(pointer, _)| pointer != Address::NULL).collect()
}

/// Binds each entry of the import address table. Returns the symbol of each, by its address.
fn add_imports<'a, Pe: ImageNtHeaders>(
    builder: &mut Builder<'a>,
    file: &PeFile<'a, Pe>,
) -> Result<FxHashMap<Address, u32>> {
    let mut imports = FxHashMap::default();
    let Some(table) = file.import_table()? else { return Ok(imports) };
    for library in table.descriptors()? {
        let library = library?;
        let (names, addresses) =
            (library.original_first_thunk.get(LE), library.first_thunk.get(LE));
        let mut thunks = table.thunks(if names == 0 { addresses } else { names })?;
        let mut place = builder.image.base.wrapping_add(addresses.into());
        while let Some(thunk) = thunks.next::<Pe>()? {
            let name = match table.import::<Pe>(thunk)? {
                Import::Name(_, name) => builder.symbol_name(name),
                Import::Ordinal(_) => "",
            };
            let symbol = builder.add_symbol(Symbol::new(name, None))?;
            builder.add_binding(place, symbol, 0, builder.image.pointer_size() as u8)?;
            imports.insert(place, symbol);
            place = place.wrapping_add(builder.image.pointer_size());
        }
    }
    Ok(imports)
}
