//! DWARF's entries, and the references between them.

use std::borrow::Cow;

use gimli::{AttributeValue, DwAt, UnitOffset, UnitType, constants as dw};
use rustc_hash::FxHashMap;

use super::{DEEPEST_TYPE, Reader};

pub(super) type Entry<'a> = gimli::DebuggingInformationEntry<Reader<'a>>;

/// An entry: the index of its unit, and its offset there.
pub(super) type Place = (usize, UnitOffset);

pub(super) struct Units<'u, 'a> {
    pub units: Vec<gimli::UnitRef<'u, Reader<'a>>>,
    signatures: FxHashMap<gimli::DebugTypeSignature, Place>,
    /// The units of `.debug_info`, by the address of their section's bytes and their offset.
    starts: Vec<((usize, usize), usize)>,
}

fn section_of(unit: gimli::UnitRef<'_, Reader<'_>>) -> usize {
    gimli::Section::reader(&unit.dwarf.debug_info).slice().as_ptr().addr()
}

pub(super) fn is_class(tag: gimli::DwTag) -> bool {
    matches!(tag, dw::DW_TAG_class_type | dw::DW_TAG_structure_type | dw::DW_TAG_union_type)
}

pub(super) fn is_pointer(tag: gimli::DwTag) -> bool {
    matches!(
        tag,
        dw::DW_TAG_pointer_type | dw::DW_TAG_reference_type | dw::DW_TAG_rvalue_reference_type
    )
}

/// An attribute that is a plain number.
pub(super) fn number(entry: &Entry<'_>, attribute: DwAt) -> Option<u64> {
    entry.attr(attribute)?.raw_value().udata_value()
}

impl<'u, 'a> Units<'u, 'a> {
    pub fn new(units: Vec<gimli::UnitRef<'u, Reader<'a>>>) -> Self {
        let (mut signatures, mut starts) = (FxHashMap::default(), Vec::new());
        for (index, &unit) in units.iter().enumerate() {
            if let UnitType::Type { type_signature, type_offset }
            | UnitType::SplitType { type_signature, type_offset } = unit.header.type_()
            {
                signatures.insert(type_signature, (index, type_offset));
            } else if let Some(offset) = unit.header.debug_info_offset() {
                starts.push(((section_of(unit), offset.0), index));
            }
        }
        starts.sort_unstable();
        Self { units, signatures, starts }
    }

    pub fn entry(&self, (unit, offset): Place) -> Option<Entry<'a>> {
        self.units[unit].entry(offset).ok()
    }

    pub fn is_rust(&self, unit: usize) -> bool {
        let root = self.entry((unit, self.units[unit].header.root_offset()));
        let language = root.and_then(|root| root.attr_value(dw::DW_AT_language));
        language == Some(AttributeValue::Language(dw::DW_LANG_Rust))
    }

    pub fn text(&self, unit: usize, entry: &Entry<'a>, attribute: DwAt) -> Option<Cow<'a, str>> {
        let text = self.units[unit].attr_string(entry.attr_value(attribute)?).ok()?;
        Some(String::from_utf8_lossy(text.slice()))
    }

    pub fn symbol(&self, unit: usize, function: &Entry<'a>) -> Option<Cow<'a, str>> {
        let text = |attribute| self.text(unit, function, attribute);
        text(dw::DW_AT_linkage_name).or_else(|| text(dw::DW_AT_MIPS_linkage_name))
    }

    pub fn follow(&self, unit: usize, entry: &Entry<'a>, attribute: DwAt) -> Option<Place> {
        match entry.attr_value(attribute)? {
            AttributeValue::UnitRef(offset) => Some((unit, offset)),
            AttributeValue::DebugTypesRef(signature) => self.signatures.get(&signature).copied(),
            AttributeValue::DebugInfoRef(offset) => {
                let wanted = (section_of(self.units[unit]), offset.0);
                let before = self.starts.partition_point(|&(start, _)| start <= wanted);
                let (_, unit) = self.starts[before.checked_sub(1)?];
                Some((unit, offset.to_unit_offset(&self.units[unit].header)?))
            }
            _ => None,
        }
    }

    pub fn children(&self, (unit, offset): Place) -> Vec<Entry<'a>> {
        let mut children = Vec::new();
        if let Ok(mut tree) = self.units[unit].entries_tree(Some(offset))
            && let Ok(root) = tree.root()
        {
            let mut nodes = root.children();
            while let Ok(Some(node)) = nodes.next() {
                children.push(node.entry().clone());
            }
        }
        children
    }

    /// A type without its aliases and qualifiers. `define` finds the definition of a class that its
    /// unit only declares.
    pub fn bare(
        &self,
        mut place: Place,
        define: &impl Fn(Place) -> Option<Place>,
    ) -> Option<(Place, Entry<'a>)> {
        for _ in 0..DEEPEST_TYPE {
            let entry = self.entry(place)?;
            let is_declared = is_class(entry.tag()) && entry.has_attr(dw::DW_AT_declaration);
            let definition = || if is_declared { define(place) } else { None };
            place = match entry.tag() {
                dw::DW_TAG_typedef
                | dw::DW_TAG_const_type
                | dw::DW_TAG_volatile_type
                | dw::DW_TAG_restrict_type
                | dw::DW_TAG_atomic_type => self.follow(place.0, &entry, dw::DW_AT_type)?,
                _ => match self.follow(place.0, &entry, dw::DW_AT_signature).or_else(definition) {
                    Some(definition) => definition,
                    None => return Some((place, entry)),
                },
            };
        }
        None
    }

    /// The bytes that a type takes.
    pub fn size(&self, mut place: Place, define: &impl Fn(Place) -> Option<Place>) -> Option<u64> {
        let mut count = 1_u64;
        for _ in 0..DEEPEST_TYPE {
            let (bare, entry) = self.bare(place, define)?;
            let word = u64::from(self.units[bare.0].header.address_size());
            if let Some(size) =
                number(&entry, dw::DW_AT_byte_size).or(is_pointer(entry.tag()).then_some(word))
            {
                return size.checked_mul(count);
            } else if entry.tag() != dw::DW_TAG_array_type {
                return None;
            }
            for dimension in self.children(bare) {
                let last = || number(&dimension, dw::DW_AT_upper_bound)?.checked_add(1);
                count = count.checked_mul(number(&dimension, dw::DW_AT_count).or_else(last)?)?;
            }
            place = self.follow(bare.0, &entry, dw::DW_AT_type)?;
        }
        None
    }

    /// The access of a member or base, given the tag of its class.
    pub fn access(&self, unit: usize, member: &Entry<'a>, parent: gimli::DwTag) -> gimli::DwAccess {
        // Before version 3, the default does not depend on `class` or `struct`.
        let is_private = match self.units[unit].header.version() {
            ..3 => member.tag() == dw::DW_TAG_inheritance,
            _ => parent == dw::DW_TAG_class_type,
        };
        match member.attr_value(dw::DW_AT_accessibility) {
            Some(AttributeValue::Accessibility(access)) => access,
            _ if is_private => dw::DW_ACCESS_private,
            _ => dw::DW_ACCESS_public,
        }
    }

    /// The file and line of a declaration.
    pub fn source(&self, unit: usize, entry: &Entry<'a>) -> Option<String> {
        let unit = self.units[unit];
        let files = unit.line_program.as_ref()?.header();
        let file = files.file(number(entry, dw::DW_AT_decl_file)?)?;
        let path = unit.attr_string(file.path_name()).ok()?.to_string_lossy();
        Some(format!("{path}:{}", number(entry, dw::DW_AT_decl_line)?))
    }

    /// A constant, or an expression that is one.
    pub fn constant(&self, unit: usize, value: AttributeValue<Reader<'a>>) -> Option<u64> {
        let Some(expression) = value.exprloc_value() else { return value.udata_value() };
        match expression.operations(self.units[unit].encoding()).next().ok()?? {
            gimli::Operation::UnsignedConstant { value }
            | gimli::Operation::PlusConstant { value } => Some(value),
            _ => None,
        }
    }
}
