//! Class declarations from DWARF. What cannot be read is left out, and so counts as unknown.

use std::borrow::Cow;

use gimli::{AttributeValue, DwAt, UnitOffset, UnitType, constants as dw};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Base, Class, DEEPEST_TYPE, Declarations, Method, Type};
use crate::Image;
use crate::analysis::diff::exports::Exports;
use crate::debug::Reader;
use crate::demangle::{demangle, split_method};
use crate::model::Name;

/// The longest qualified name kept. Each nested scope repeats the name around it.
const LONGEST_NAME: usize = 1 << 14;

type Entry<'a> = gimli::DebuggingInformationEntry<Reader<'a>>;

/// An entry: the index of its unit, and its offset there.
type Place = (usize, UnitOffset);

struct Units<'u, 'a> {
    units: Vec<gimli::UnitRef<'u, Reader<'a>>>,
    signatures: FxHashMap<gimli::DebugTypeSignature, Place>,
    /// The units of `.debug_info`, by the address of their section's bytes and their offset.
    starts: Vec<((usize, usize), usize)>,
    /// The qualified name of every entry for a class.
    keys: FxHashMap<Place, Name>,
}

/// What one pass over all entries finds.
#[derive(Default)]
struct Index {
    names: FxHashSet<Name>,
    definitions: FxHashMap<Name, Place>,
    exported: Vec<Place>,
    compiler: Option<String>,
}

/// Every class, and the keys of those that exported functions mention.
pub(super) fn read(image: &Image<'_>, exports: &Exports) -> (Declarations, Vec<Name>) {
    let mut units = Units::new(image.debug().units().collect());
    let mut index = Index::default();
    for unit in 0..units.units.len() {
        units.index(unit, exports, &mut index);
    }
    let definitions = index.definitions.into_iter();
    let classes =
        definitions.filter_map(|(key, place)| Some((key.clone(), units.class(key, place)?)));
    let declarations =
        Declarations { classes: classes.collect(), compiler: index.compiler, ..Default::default() };
    let functions = index.exported.into_iter().filter_map(|place| units.declaration(place));
    (declarations, functions.flat_map(|place| units.mentions(place)).collect())
}

fn section_of(unit: gimli::UnitRef<'_, Reader<'_>>) -> usize {
    gimli::Section::reader(&unit.dwarf.debug_info).slice().as_ptr().addr()
}

fn is_class(tag: gimli::DwTag) -> bool {
    matches!(tag, dw::DW_TAG_class_type | dw::DW_TAG_structure_type | dw::DW_TAG_union_type)
}

fn access(member: &Entry<'_>, parent: gimli::DwTag) -> gimli::DwAccess {
    match member.attr_value(dw::DW_AT_accessibility) {
        Some(AttributeValue::Accessibility(access)) => access,
        _ if parent == dw::DW_TAG_class_type => dw::DW_ACCESS_private,
        _ => dw::DW_ACCESS_public,
    }
}

fn virtuality(entry: &Entry<'_>) -> gimli::DwVirtuality {
    match entry.attr_value(dw::DW_AT_virtuality) {
        Some(AttributeValue::Virtuality(virtuality)) => virtuality,
        _ => dw::DW_VIRTUALITY_none,
    }
}

impl<'u, 'a> Units<'u, 'a> {
    fn new(units: Vec<gimli::UnitRef<'u, Reader<'a>>>) -> Self {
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
        Self { units, signatures, starts, keys: FxHashMap::default() }
    }

    fn entry(&self, (unit, offset): Place) -> Option<Entry<'a>> {
        self.units[unit].entry(offset).ok()
    }

    fn text(&self, unit: usize, entry: &Entry<'a>, attribute: DwAt) -> Option<Cow<'a, str>> {
        let text = self.units[unit].attr_string(entry.attr_value(attribute)?).ok()?;
        Some(String::from_utf8_lossy(text.slice()))
    }

    fn symbol(&self, unit: usize, function: &Entry<'a>) -> Option<Cow<'a, str>> {
        let text = |attribute| self.text(unit, function, attribute);
        text(dw::DW_AT_linkage_name).or_else(|| text(dw::DW_AT_MIPS_linkage_name))
    }

    fn follow(&self, unit: usize, entry: &Entry<'a>, attribute: DwAt) -> Option<Place> {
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

    fn children(&self, (unit, offset): Place) -> Vec<Entry<'a>> {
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

    fn index(&mut self, unit: usize, exports: &Exports, index: &mut Index) -> Option<()> {
        let unit_ref = self.units[unit];
        let mut cursor = unit_ref.unit.entries();
        let root = cursor.next_dfs().ok()??;
        if root.attr_value(dw::DW_AT_language) == Some(AttributeValue::Language(dw::DW_LANG_Rust)) {
            return None;
        }
        if let Some(producer) = self.text(unit, root, dw::DW_AT_producer) {
            let maker =
                if producer.contains("clang") { "clang" } else { producer.split(' ').next()? };
            index.compiler.get_or_insert_with(|| maker.to_owned());
        }
        // The namespaces and classes around the cursor.
        let mut scopes: Vec<(Name, gimli::DwTag)> = Vec::new();
        while let Some(entry) = cursor.next_dfs().ok()? {
            let depth = usize::try_from(entry.depth() - 1).ok()?;
            if depth > scopes.len() {
                continue;
            }
            scopes.truncate(depth);
            let (place, tag) = ((unit, entry.offset()), entry.tag());
            if tag == dw::DW_TAG_subprogram {
                let parent = scopes.last().map_or(dw::DW_TAG_compile_unit, |scope| scope.1);
                let plain = || self.text(unit, entry, dw::DW_AT_name).filter(|_| !is_class(parent));
                let symbol = self.symbol(unit, entry).or_else(plain);
                if access(entry, parent) != dw::DW_ACCESS_private
                    && symbol.is_some_and(|symbol| exports.is_strong(&symbol))
                {
                    index.exported.push(place);
                }
            } else if (is_class(tag) || tag == dw::DW_TAG_namespace)
                && let Some(key) = self.key(unit, entry, scopes.last().map(|scope| &*scope.0))
            {
                let key = index.names.get(&*key).cloned().unwrap_or_else(|| key.into());
                index.names.insert(key.clone());
                if is_class(tag) {
                    self.keys.insert(place, key.clone());
                    if !entry.has_attr(dw::DW_AT_declaration)
                        && !entry.has_attr(dw::DW_AT_signature)
                    {
                        index.definitions.entry(key.clone()).or_insert(place);
                    }
                }
                scopes.push((key, tag));
            }
        }
        Some(())
    }

    fn key(&self, unit: usize, entry: &Entry<'a>, scope: Option<&str>) -> Option<String> {
        if let Some(declaration) = self.follow(unit, entry, dw::DW_AT_specification) {
            return self.keys.get(&declaration).map(|key| key.to_string());
        }
        let name = match self.text(unit, entry, dw::DW_AT_name) {
            Some(name) => name,
            None if entry.tag() == dw::DW_TAG_namespace => "(anonymous namespace)".into(),
            None => {
                let definition = self.follow(unit, entry, dw::DW_AT_signature)?;
                self.text(definition.0, &self.entry(definition)?, dw::DW_AT_name)?
            }
        };
        let key = scope.map_or_else(|| name.to_string(), |scope| format!("{scope}::{name}"));
        (key.len() <= LONGEST_NAME).then_some(key)
    }

    /// The entry that has a function's types, unless callers may not call it.
    fn declaration(&self, mut place: Place) -> Option<Place> {
        // A function's code points to its abstract form, and that to the member of the class.
        for attribute in [dw::DW_AT_abstract_origin, dw::DW_AT_specification] {
            place = self.follow(place.0, &self.entry(place)?, attribute).unwrap_or(place);
        }
        let access = access(&self.entry(place)?, dw::DW_TAG_structure_type);
        (access != dw::DW_ACCESS_private).then_some(place)
    }

    fn parameters(&self, function: Place) -> impl Iterator<Item = Entry<'a>> {
        self.children(function)
            .into_iter()
            .filter(|child| child.tag() == dw::DW_TAG_formal_parameter)
    }

    fn mentions(&self, function: Place) -> Vec<Name> {
        let typed = self.entry(function).into_iter().chain(self.parameters(function));
        typed.filter_map(|entry| self.type_of(function.0, &entry, 0)?.class).collect()
    }

    fn type_of(&self, unit: usize, typed: &Entry<'a>, depth: usize) -> Option<Type> {
        if !typed.has_attr(dw::DW_AT_type) {
            return Some(Type::named("void"));
        }
        let place = self.follow(unit, typed, dw::DW_AT_type).filter(|_| depth < DEEPEST_TYPE)?;
        let place = self.follow(place.0, &self.entry(place)?, dw::DW_AT_signature).unwrap_or(place);
        let entry = self.entry(place)?;
        let inner = || self.type_of(place.0, &entry, depth + 1);
        let name = || self.text(place.0, &entry, dw::DW_AT_name).unwrap_or("(unnamed)".into());
        Some(match entry.tag() {
            dw::DW_TAG_pointer_type => inner()?.pointer("*"),
            dw::DW_TAG_reference_type => inner()?.pointer("&"),
            dw::DW_TAG_rvalue_reference_type => inner()?.pointer("&&"),
            dw::DW_TAG_subroutine_type => Type::named("function"),
            dw::DW_TAG_ptr_to_member_type => Type::named("member pointer"),
            dw::DW_TAG_enumeration_type | dw::DW_TAG_unspecified_type => Type::named(&name()),
            dw::DW_TAG_base_type => {
                let number = |attribute| entry.attr(attribute)?.raw_value().udata_value();
                let shape = format!("{:?}", [dw::DW_AT_encoding, dw::DW_AT_byte_size].map(number));
                Type { shape, ..Type::named(&name()) }
            }
            tag if is_class(tag) => match self.keys.get(&place) {
                Some(key) => Type { class: Some(key.clone()), ..Type::named(key) },
                None => Type::named(&name()),
            },
            _ => inner()?,
        })
    }

    fn class(&self, key: Name, place: Place) -> Option<Class> {
        let (unit, definition) = (place.0, self.entry(place)?);
        let own_name = self.text(unit, &definition, dw::DW_AT_name).unwrap_or_default();
        let mut class = Class { name: key.clone(), ..Class::default() };
        for member in self.children(place) {
            let access = access(&member, definition.tag());
            let is_virtual = virtuality(&member) != dw::DW_VIRTUALITY_none;
            if member.tag() == dw::DW_TAG_inheritance {
                let offset = member.attr(dw::DW_AT_data_member_location).filter(|_| !is_virtual);
                class.bases.push(Base {
                    key: self.type_of(unit, &member, 0)?.class?,
                    offset: match offset {
                        Some(offset) => Some(self.number(unit, offset.value())?.try_into().ok()?),
                        None => None,
                    },
                    public: access == dw::DW_ACCESS_public,
                });
            } else if member.tag() == dw::DW_TAG_subprogram {
                let name = self.text(unit, &member, dw::DW_AT_name).unwrap_or_default();
                if name.starts_with('~') {
                    class.virtual_destructor |= is_virtual;
                } else if is_virtual {
                    let (owner, method) = self.method(unit, &member)?;
                    class.name = owner;
                    class.methods.push(method);
                } else if name.split('<').next() == own_name.split('<').next() {
                    let open =
                        access != dw::DW_ACCESS_private && !member.has_attr(dw::DW_AT_deleted);
                    class.constructors.push((open, self.takes((unit, member.offset()), &key)));
                }
            }
        }
        Some(class)
    }

    /// Whether the only parameter of a method is a reference to `class`.
    fn takes(&self, method: Place, class: &str) -> bool {
        let written = self.parameters(method).filter(|entry| !entry.has_attr(dw::DW_AT_artificial));
        let types: Vec<_> = written.map(|entry| self.type_of(method.0, &entry, 0)).collect();
        matches!(&types[..], [Some(only)]
            if only.class.as_deref() == Some(class) && only.spelling.ends_with('&'))
    }

    /// A virtual function, and its class as the demangler spells it.
    fn method(&self, unit: usize, entry: &Entry<'a>) -> Option<(Name, Method)> {
        let function = demangle(&self.symbol(unit, entry)?)?;
        let (owner, signature) = split_method(&function)?;
        let slot = entry.attr_value(dw::DW_AT_vtable_elem_location);
        let method = Method {
            slot: slot.and_then(|slot| self.number(unit, slot)?.try_into().ok()),
            signature: signature.into(),
            pure: virtuality(entry) == dw::DW_VIRTUALITY_pure_virtual,
            returns: self.type_of(unit, entry, 0)?,
            mentions: self.mentions((unit, entry.offset())),
        };
        Some((owner.into(), method))
    }

    /// A constant, or an expression that is one.
    fn number(&self, unit: usize, value: AttributeValue<Reader<'a>>) -> Option<u64> {
        let Some(expression) = value.exprloc_value() else { return value.udata_value() };
        match expression.operations(self.units[unit].encoding()).next().ok()?? {
            gimli::Operation::UnsignedConstant { value }
            | gimli::Operation::PlusConstant { value } => Some(value),
            _ => None,
        }
    }
}
