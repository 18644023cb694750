//! The tables that debug information describes. rustc gives each a variable, at full debug info.

use std::cell::OnceCell;

use gimli::{AttributeValue, DebuggingInformationEntry, UnitRef};
use rustc_hash::FxHashMap;

use crate::Image;
use crate::debug::Reader;
use crate::debug::map::{Relinked, Word};
use crate::image::SectionKind;
use crate::model::{Address, Identity};
use crate::names::{split_qualified, split_top};

#[derive(Default)]
pub(super) struct Description {
    /// Each type and trait that the table is for. Identical tables are merged.
    pub identities: Vec<Identity>,
    pub bytes: Option<u64>,
}

/// By address.
pub(super) type Described = FxHashMap<Address, Description>;

fn add<'d>(
    described: &'d mut Described,
    address: Address,
    (type_name, interface): (&str, &str),
) -> &'d mut Description {
    let description = described.entry(address).or_default();
    // `dyn Send` has no principal trait.
    let interface = (interface != "_").then(|| interface.into());
    description.identities.push(Identity { type_name: type_name.into(), interface });
    description
}

pub(super) fn described(image: &Image<'_>, problems: &mut Vec<String>) -> Described {
    let mut described = Described::default();
    let finder = Finder { image, places: OnceCell::new() };
    let units = image.debug().units_with_maps();
    let mut errors = units.filter_map(|(unit, map)| {
        let mut note = |variable: Variable<'_>| {
            let addresses = match map {
                Some(map) => finder.copies(map, &variable),
                None => vec![Address(variable.address)],
            };
            for address in addresses {
                add(&mut described, address, variable.identity).bytes = variable.bytes;
            }
        };
        visit_unit(unit, &mut note).err()
    });
    if let Some(error) = errors.by_ref().last() {
        problems.push(format!("some DWARF is unreadable: {error}"));
    }
    for symbol in image.symbols() {
        // A PDB's name for one is `impl$<Type, Trait>::vtable$`.
        if let Some(pair) = symbol.name.strip_prefix("impl$<")
            && let Some(pair) = pair.strip_suffix(">::vtable$")
            && let (Some(address), Some((type_name, interface))) =
                (symbol.address, split_top(pair, ", "))
        {
            add(&mut described, address, (&from_pdb(type_name), &from_pdb(interface)));
        }
    }
    for description in described.values_mut() {
        description.identities.sort();
        description.identities.dedup();
    }
    described
}

/// The variable that describes a table.
struct Variable<'v> {
    /// As the DWARF gives it, which may be in an object file that the image was linked from.
    address: u64,
    identity: (&'v str, &'v str),
    bytes: Option<u64>,
}

/// Finds an object file's tables in the image that was linked from it.
struct Finder<'i, 'a> {
    image: &'i Image<'a>,
    /// The constants that point to each address.
    places: OnceCell<FxHashMap<Address, Vec<Address>>>,
}

impl Finder<'_, '_> {
    /// A function that more places point to than this does not tell a table.
    const MOST_PLACES: usize = 256;

    /// The addresses of the constants that have the same contents.
    fn copies(&self, map: &Relinked<'_>, variable: &Variable<'_>) -> Vec<Address> {
        let image = self.image;
        let offsets = (0..variable.bytes.unwrap_or(0)).step_by(8);
        let words: Vec<(u64, Word)> = offsets
            .map_while(|offset| Some((offset, map.word(variable.address.wrapping_add(offset))?)))
            .collect();
        let places = self.places.get_or_init(|| {
            let mut places = FxHashMap::<_, Vec<_>>::default();
            for (place, pointer) in image.pointers_of(SectionKind::Constant) {
                if let Some(target) = pointer.address {
                    places.entry(target).or_default().push(place);
                }
            }
            places
        });
        let functions = words.iter().filter_map(|&(offset, word)| match word {
            Word::Function(function) => Some((offset, places.get(&function)?)),
            _ => None,
        });
        let rarest = functions.min_by_key(|(_, places)| places.len());
        let Some((offset, places)) = rarest.filter(|(_, it)| it.len() <= Self::MOST_PLACES) else {
            return Vec::new();
        };
        let holds = |place: Address, word: Word| match (word, image.pointer_at(place)) {
            (Word::Number(number), _) => image.integer_at(place) == Some(number),
            (Word::Function(function), Some(pointer)) => pointer.address == Some(function),
            (_, pointer) => pointer.is_some(),
        };
        let starts = places.iter().filter_map(|place| place.checked_sub(offset));
        starts
            .filter(|start| words.iter().all(|&(at, word)| holds(start.wrapping_add(at), word)))
            .collect()
    }
}

fn visit_unit(
    unit: UnitRef<'_, Reader<'_>>,
    note: &mut impl FnMut(Variable<'_>),
) -> gimli::Result<()> {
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
            visit_variable(unit, &unit.entry(offset)?, note)?;
        }
    }
    Ok(())
}

fn visit_variable<'a>(
    unit: UnitRef<'_, Reader<'a>>,
    variable: &DebuggingInformationEntry<Reader<'a>>,
    note: &mut impl FnMut(Variable<'_>),
) -> gimli::Result<()> {
    let location = variable.attr(gimli::DW_AT_location).and_then(|at| at.exprloc_value());
    let (Some(name), Some(location)) = (variable.attr_value(gimli::DW_AT_name), location) else {
        return Ok(());
    };
    let name = unit.attr_string(name)?.to_string_lossy();
    let Some((type_name, interface, "{vtable}")) = split_qualified(&name) else { return Ok(()) };
    let mut operations = location.operations(unit.encoding());
    let address = match (operations.next()?, operations.next()?) {
        (Some(gimli::Operation::Address { address }), None) => address,
        (Some(gimli::Operation::AddressIndex { index }), None) => unit.address(index)?,
        _ => return Ok(()),
    };
    let mut bytes = None;
    if let Some(AttributeValue::UnitRef(layout)) = variable.attr_value(gimli::DW_AT_type) {
        let size = unit.entry(layout)?.attr_value(gimli::DW_AT_byte_size);
        bytes = size.and_then(|size| size.udata_value());
    }
    note(Variable { address, identity: (type_name, interface), bytes });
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
