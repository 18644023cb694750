//! Class definitions from DWARF.

use gimli::{AttributeValue, DebugInfoOffset, DebugTypeSignature, UnitOffset, UnitType};
use rustc_hash::FxHashMap;

use super::{DeclarationId, Declarations, DeclaredBase, Definition, Destructor};
use crate::Image;
use crate::debug::Reader;

type Unit<'u, 'a> = gimli::UnitRef<'u, Reader<'a>>;
type Entry<'a> = gimli::DebuggingInformationEntry<Reader<'a>>;

/// How many typedefs, qualifiers or stubs may stand before a type.
const MOST_HOPS: usize = 32;
/// Scopes with longer names are not entered, which bounds the work of naming what they hold.
const LONGEST_NAME: usize = 1 << 14;

/// A reference to a class.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Link {
    Class(DeclarationId),
    InUnit(UnitOffset),
    InSection(DebugInfoOffset),
    Signature(DebugTypeSignature),
}

pub(super) fn read(image: &Image<'_>, declarations: &mut Declarations) {
    let mut reader =
        Walker { declarations, links: FxHashMap::default(), bases: Vec::new(), serial: 0 };
    for unit in image.debug().units() {
        let first_base = reader.bases.len();
        let mut in_unit = FxHashMap::default();
        // What was read before an error still stands.
        let _ = reader.read_unit(unit, &mut in_unit);
        for (_, _, link) in &mut reader.bases[first_base..] {
            if let Link::InUnit(offset) = link {
                *link = in_unit.get(offset).copied().unwrap_or(*link);
            }
        }
    }
    for &(class, index, link) in &reader.bases {
        let mut chain = std::iter::successors(Some(link), |link| reader.links.get(link).copied())
            .take(MOST_HOPS);
        let base = chain.find_map(|link| if let Link::Class(id) = link { Some(id) } else { None });
        if let Some(definition) = &mut reader.declarations.classes[class].definition {
            definition.bases[index].class = base;
        }
    }
}

struct Walker<'d> {
    declarations: &'d mut Declarations,
    /// Where references from other units lead.
    links: FxHashMap<Link, Link>,
    /// Each derived class, the index of one of its bases, and the reference to that base.
    bases: Vec<(DeclarationId, usize, Link)>,
    /// Counts units and local classes, to set their private names apart.
    serial: u64,
}

/// An entry whose children are being read.
#[derive(Clone, Copy, Default)]
struct Scope {
    /// How much of the running qualified name is this scope's.
    name_length: usize,
    /// Whether names in it mean nothing outside it.
    is_local: bool,
    /// The class whose first definition this is, and whether its members are public by default.
    defines: Option<(DeclarationId, bool)>,
}

impl Walker<'_> {
    fn read_unit(
        &mut self,
        unit: Unit<'_, '_>,
        in_unit: &mut FxHashMap<UnitOffset, Link>,
    ) -> gimli::Result<()> {
        let mut entries = unit.entries();
        let language = entries.next_dfs()?.and_then(|root| root.attr_value(gimli::DW_AT_language));
        if language == Some(AttributeValue::Language(gimli::DW_LANG_Rust)) {
            return Ok(());
        }
        self.serial += 1;
        let unit_serial = self.serial;
        let (mut scopes, mut name) = (vec![Scope::default()], String::new());
        let mut names_outside = Vec::new();
        while let Some(entry) = entries.next_dfs()? {
            scopes.truncate(entry.depth().max(1) as usize);
            let outer = scopes[scopes.len() - 1];
            name.truncate(outer.name_length);
            let mut scope = Scope { defines: None, ..outer };
            match entry.tag() {
                _ if name.len() > LONGEST_NAME => {}
                gimli::DW_TAG_namespace => {
                    name += &name_of(unit, entry).unwrap_or("(anonymous namespace)".into());
                    name += "::";
                }
                gimli::DW_TAG_class_type | gimli::DW_TAG_structure_type => {
                    let own_name = name_of(unit, entry);
                    let link = match (
                        link_of(entry, gimli::DW_AT_signature),
                        link_of(entry, gimli::DW_AT_specification),
                    ) {
                        (Some(signature), _) => Some(signature),
                        (_, Some(Link::InUnit(declaration))) => in_unit.get(&declaration).copied(),
                        _ => None,
                    };
                    scope.is_local |= own_name.is_none();
                    name += own_name.as_deref().unwrap_or("(unnamed)");
                    let link = link.unwrap_or_else(|| {
                        self.serial += u64::from(scope.is_local);
                        let privacy = match () {
                            () if scope.is_local => self.serial,
                            () if name.contains("(anonymous namespace)") => unit_serial,
                            () => 0,
                        };
                        Link::Class(self.declarations.id(&name, privacy))
                    });
                    if let Link::Class(id) = link {
                        scope.defines = self.define(unit, entry, id);
                        // A definition may stand outside the scope that declares it.
                        if outer.name_length == 0 {
                            name.clone_from(&self.declarations.classes[id].name);
                        }
                    }
                    name += "::";
                    in_unit.insert(entry.offset(), link);
                    names_outside.push((entry.offset(), link));
                }
                _ => {
                    scope.is_local = true;
                    if let Some((class, public_by_default)) = outer.defines {
                        self.read_member(unit, entry, class, public_by_default);
                    }
                }
            }
            scope.name_length = name.len();
            scopes.push(scope);
        }
        self.publish(unit, &names_outside);
        Ok(())
    }

    /// Records the ways in which other units can refer to this one's classes.
    fn publish(&mut self, unit: Unit<'_, '_>, classes: &[(UnitOffset, Link)]) {
        for &(offset, link) in classes {
            let outside = match unit.header.type_() {
                UnitType::Type { type_signature, type_offset }
                | UnitType::SplitType { type_signature, type_offset } => {
                    (type_offset == offset).then_some(Link::Signature(type_signature))
                }
                _ => offset.to_debug_info_offset(&unit.header).map(Link::InSection),
            };
            self.links.extend(outside.map(|outside| (outside, link)));
        }
    }

    fn define(
        &mut self,
        unit: Unit<'_, '_>,
        entry: &Entry<'_>,
        id: DeclarationId,
    ) -> Option<(DeclarationId, bool)> {
        let size = number(entry, gimli::DW_AT_byte_size)?;
        let definition = &mut self.declarations.classes[id].definition;
        if definition.is_some() || entry.has_attr(gimli::DW_AT_declaration) {
            return None;
        }
        let source = source(unit, entry);
        *definition =
            Some(Definition { size, member_bits: Some(0), source, ..Definition::default() });
        Some((id, entry.tag() == gimli::DW_TAG_structure_type))
    }

    fn read_member<'a>(
        &mut self,
        unit: Unit<'_, 'a>,
        entry: &Entry<'a>,
        class: DeclarationId,
        public_by_default: bool,
    ) {
        let Some(definition) = &mut self.declarations.classes[class].definition else { return };
        let is_virtual =
            number(entry, gimli::DW_AT_virtuality).is_some_and(|virtuality| virtuality != 0);
        let is_public = match entry.attr_value(gimli::DW_AT_accessibility) {
            Some(access) => access == AttributeValue::Accessibility(gimli::DW_ACCESS_public),
            // Before version 3, the default does not depend on `class` or `struct`.
            None if unit.header.version() < 3 => entry.tag() != gimli::DW_TAG_inheritance,
            None => public_by_default,
        };
        match entry.tag() {
            gimli::DW_TAG_inheritance => {
                let base = underlying_type(unit, entry).map(|base| Link::InUnit(base.offset()));
                if let Some(link) = base.or(link_of(entry, gimli::DW_AT_type)) {
                    self.bases.push((class, definition.bases.len(), link));
                }
                definition.bases.push(DeclaredBase { class: None, is_public, is_virtual });
            }
            gimli::DW_TAG_subprogram => {
                definition.declares_virtual |= is_virtual;
                let is_public = is_public && !entry.has_attr(gimli::DW_AT_deleted);
                let name = name_of(unit, entry).unwrap_or_default();
                if name.starts_with('~') && (is_virtual || !entry.has_attr(gimli::DW_AT_artificial))
                {
                    definition.destructor = Some(Destructor { is_virtual, is_public });
                }
                definition.forbids_delete |= name == "operator delete" && !is_public;
            }
            // Static members are declarations, and the vptr is artificial.
            gimli::DW_TAG_member
                if !entry.has_attr(gimli::DW_AT_declaration)
                    && !entry.has_attr(gimli::DW_AT_artificial) =>
            {
                let bits = number(entry, gimli::DW_AT_bit_size)
                    .or_else(|| type_size(unit, entry)?.checked_mul(8));
                definition.member_bits =
                    definition.member_bits.and_then(|sum| sum.checked_add(bits?));
            }
            _ => {}
        }
    }
}

fn name_of<'a>(unit: Unit<'_, 'a>, entry: &Entry<'a>) -> Option<std::borrow::Cow<'a, str>> {
    Some(unit.attr_string(entry.attr_value(gimli::DW_AT_name)?).ok()?.to_string_lossy())
}

fn number(entry: &Entry<'_>, name: gimli::DwAt) -> Option<u64> {
    entry.attr(name)?.raw_value().udata_value()
}

fn link_of(entry: &Entry<'_>, name: gimli::DwAt) -> Option<Link> {
    match entry.attr_value(name)? {
        AttributeValue::UnitRef(offset) => Some(Link::InUnit(offset)),
        AttributeValue::DebugInfoRef(offset) => Some(Link::InSection(offset)),
        AttributeValue::DebugTypesRef(signature) => Some(Link::Signature(signature)),
        _ => None,
    }
}

fn source(unit: Unit<'_, '_>, entry: &Entry<'_>) -> Option<String> {
    let files = unit.line_program.as_ref()?.header();
    let file = files.file(number(entry, gimli::DW_AT_decl_file)?)?;
    let path = unit.attr_string(file.path_name()).ok()?.to_string_lossy();
    Some(format!("{path}:{}", number(entry, gimli::DW_AT_decl_line)?))
}

/// An entry's type without its typedefs and qualifiers, if that is in the same unit.
fn underlying_type<'a>(unit: Unit<'_, 'a>, entry: &Entry<'a>) -> Option<Entry<'a>> {
    let type_of = |entry: &Entry<'a>| match link_of(entry, gimli::DW_AT_type)? {
        Link::InUnit(offset) => unit.entry(offset).ok(),
        _ => None,
    };
    let is_alias = |tag| {
        [
            gimli::DW_TAG_typedef,
            gimli::DW_TAG_const_type,
            gimli::DW_TAG_volatile_type,
            gimli::DW_TAG_restrict_type,
        ]
        .contains(&tag)
    };
    std::iter::successors(type_of(entry), type_of)
        .take(MOST_HOPS)
        .find(|entry| !is_alias(entry.tag()))
}

/// The bytes that an entry's type takes.
fn type_size<'a>(unit: Unit<'_, 'a>, entry: &Entry<'a>) -> Option<u64> {
    let mut elements = 1_u64;
    for entry in
        std::iter::successors(underlying_type(unit, entry), |array| underlying_type(unit, array))
            .take(MOST_HOPS)
    {
        if let Some(size) = number(&entry, gimli::DW_AT_byte_size) {
            return elements.checked_mul(size);
        }
        match entry.tag() {
            gimli::DW_TAG_pointer_type
            | gimli::DW_TAG_reference_type
            | gimli::DW_TAG_rvalue_reference_type => {
                return elements.checked_mul(unit.header.address_size().into());
            }
            gimli::DW_TAG_array_type => {
                let mut tree = unit.entries_tree(Some(entry.offset())).ok()?;
                let mut dimensions = tree.root().ok()?.children();
                while let Some(dimension) = dimensions.next().ok()? {
                    let last =
                        || number(dimension.entry(), gimli::DW_AT_upper_bound)?.checked_add(1);
                    elements = elements.checked_mul(
                        number(dimension.entry(), gimli::DW_AT_count).or_else(last)?,
                    )?;
                }
            }
            _ => return None,
        }
    }
    None
}
