//! The tables that debug information describes. rustc gives each a variable, at full debug info.

use gimli::{AttributeValue, DebuggingInformationEntry, UnitRef};
use rustc_hash::FxHashMap;

use super::evidence::split_qualified;
use crate::Image;
use crate::debug::Reader;
use crate::model::Identity;

#[derive(Default)]
pub(super) struct Description {
    /// Each type and trait that the table is for. Identical tables are merged.
    pub identities: Vec<Identity>,
    pub bytes: Option<u64>,
}

/// By address.
pub(super) type Described = FxHashMap<u64, Description>;

fn add<'d>(
    described: &'d mut Described,
    address: u64,
    (of, as_): (&str, &str),
) -> &'d mut Description {
    let description = described.entry(address).or_default();
    // `dyn Send` has no principal trait.
    let interface = (as_ != "_").then(|| as_.into());
    description.identities.push(Identity { type_name: of.into(), interface });
    description
}

pub(super) fn described(image: &Image<'_>, problems: &mut Vec<String>) -> Described {
    let mut described = Described::default();
    let mut errors = image.debug().units().filter_map(|unit| add_unit(unit, &mut described).err());
    if let Some(error) = errors.by_ref().last() {
        problems.push(format!("some DWARF is unreadable: {error}"));
    }
    for symbol in image.symbols() {
        // A PDB's name for one is `impl$<Type, Trait>::vtable$`.
        if let Some(pair) = symbol.name.strip_prefix("impl$<")
            && let Some(pair) = pair.strip_suffix(">::vtable$")
            && let (Some(address), Some((of, as_))) =
                (symbol.address, super::evidence::split_top(pair, ", "))
        {
            add(&mut described, address, (&from_pdb(of), &from_pdb(as_)));
        }
    }
    for description in described.values_mut() {
        description.identities.sort();
        description.identities.dedup();
    }
    described
}

fn add_unit(unit: UnitRef<'_, Reader<'_>>, described: &mut Described) -> gimli::Result<()> {
    let mut entries = unit.entries_raw(None)?;
    let mut entry = DebuggingInformationEntry::null();
    entries.read_entry(&mut entry)?;
    if entry.attr_value(gimli::DW_AT_language)
        != Some(AttributeValue::Language(gimli::DW_LANG_Rust))
    {
        return Ok(());
    }
    while !entries.is_empty() {
        let (offset, depth) = (entries.next_offset(), entries.next_depth());
        let Some(abbreviation) = entries.read_abbreviation()? else { continue };
        entries.skip_attributes(abbreviation.attributes())?;
        if depth == 1 && abbreviation.tag() == gimli::DW_TAG_variable {
            add_variable(unit, &unit.entry(offset)?, described)?;
        }
    }
    Ok(())
}

fn add_variable<'a>(
    unit: UnitRef<'_, Reader<'a>>,
    variable: &DebuggingInformationEntry<Reader<'a>>,
    described: &mut Described,
) -> gimli::Result<()> {
    let location = variable.attr(gimli::DW_AT_location).and_then(|at| at.exprloc_value());
    let (Some(name), Some(location)) = (variable.attr_value(gimli::DW_AT_name), location) else {
        return Ok(());
    };
    let name = unit.attr_string(name)?.to_string_lossy();
    let Some((of, as_, "{vtable}")) = split_qualified(&name) else { return Ok(()) };
    let mut operations = location.operations(unit.encoding());
    let address = match (operations.next()?, operations.next()?) {
        (Some(gimli::Operation::Address { address }), None) => address,
        (Some(gimli::Operation::AddressIndex { index }), None) => unit.address(index)?,
        _ => return Ok(()),
    };
    let description = add(described, address, (of, as_));
    if let Some(AttributeValue::UnitRef(layout)) = variable.attr_value(gimli::DW_AT_type) {
        let size = unit.entry(layout)?.attr_value(gimli::DW_AT_byte_size);
        description.bytes = size.and_then(|size| size.udata_value());
    }
    Ok(())
}

/// Rust's own spelling of a type that rustc wrote for Microsoft's debugger, such as `ref$<str$>`.
fn from_pdb(name: &str) -> String {
    const WRAPPERS: [(&str, &str, &str); 8] = [
        ("ref$<", "&", ""),
        ("ref_mut$<", "&mut ", ""),
        ("ptr_const$<", "*const ", ""),
        ("ptr_mut$<", "*mut ", ""),
        ("enum2$<", "", ""),
        ("slice2$<", "[", "]"),
        ("tuple$<", "(", ")"),
        ("dyn$<", "dyn ", ""),
    ];
    let name = name.replace(" >", ">").replace("str$", "str").replace("never$", "!");
    let (mut text, mut closers, mut rest) = (String::new(), Vec::new(), name.as_str());
    while let Some(next) = rest.chars().next() {
        let wrapper = WRAPPERS.iter().find(|(prefix, ..)| rest.starts_with(prefix));
        match (wrapper, next) {
            (Some(&(_, open, close)), _) => {
                text.push_str(open);
                closers.push(close);
            }
            (None, '<') => {
                text.push('<');
                closers.push(">");
            }
            (None, '>') => text.push_str(closers.pop().unwrap_or(">")),
            (None, ',') => text.push_str(", "),
            (None, _) => text.push(next),
        }
        rest = &rest[wrapper.map_or(next.len_utf8(), |(prefix, ..)| prefix.len())..];
    }
    text
}
