//! Class definitions from DWARF.

use gimli::{AttributeValue, constants as dw};

use super::{
    Base, Constructor, DEEPEST_TYPE, Declarations, Definition, Key, Method, Type, readable_class,
};
use crate::Image;
use crate::debug::entries::{Entry, Place, Units, is_class, number};
use crate::debug::index::Index;
use crate::demangle::demangle;
use crate::model::Name;
use crate::names::split_method;

pub(super) fn read(image: &Image<'_>) -> Declarations {
    // Callers have their own copy of a weak function.
    let exports = image.symbols().iter().filter(|s| s.exported && !s.weak && s.address.is_some());
    let exports = exports.map(|symbol| symbol.name).collect();
    let units = Units::new(image.debug().units().collect());
    let index = Index::new(&units, &exports);
    let reader = Reader { units: &units, index: &index };
    let classes = (index.definitions.iter())
        .filter_map(|(key, &place)| Some((key.clone(), reader.class(key, place)?.into())));
    let functions = index.exported.iter().filter_map(|&place| reader.declaration(place));
    Declarations {
        classes: classes.collect(),
        exposed: functions.flat_map(|place| reader.mentions(place)).collect(),
        compiler: index.compiler.clone(),
    }
}

fn virtuality(entry: &Entry<'_>) -> gimli::DwVirtuality {
    match entry.attr_value(dw::DW_AT_virtuality) {
        Some(AttributeValue::Virtuality(virtuality)) => virtuality,
        _ => dw::DW_VIRTUALITY_none,
    }
}

struct Reader<'r, 'a> {
    units: &'r Units<'r, 'a>,
    index: &'r Index,
}

impl<'a> Reader<'_, 'a> {
    /// The entry that has a function's types, unless callers may not call it.
    fn declaration(&self, mut place: Place) -> Option<Place> {
        // A function's code points to its abstract form, and that to the member of the class.
        for attribute in [dw::DW_AT_abstract_origin, dw::DW_AT_specification] {
            place =
                self.units.follow(place.0, &self.units.entry(place)?, attribute).unwrap_or(place);
        }
        let access =
            self.units.access(place.0, &self.units.entry(place)?, dw::DW_TAG_structure_type);
        (access != dw::DW_ACCESS_private).then_some(place)
    }

    fn parameters(&self, function: Place) -> impl Iterator<Item = Entry<'a>> {
        self.units
            .children(function)
            .into_iter()
            .filter(|child| child.tag() == dw::DW_TAG_formal_parameter)
    }

    fn mentions(&self, function: Place) -> Vec<Key> {
        let typed = self.units.entry(function).into_iter().chain(self.parameters(function));
        typed.filter_map(|entry| self.type_of(function.0, &entry, 0)?.class).collect()
    }

    /// The entry for the type of `typed`, past any stub for a type unit.
    fn type_entry(&self, unit: usize, typed: &Entry<'a>) -> Option<(Place, Entry<'a>)> {
        let place = self.units.follow(unit, typed, dw::DW_AT_type)?;
        let entry = self.units.entry(place)?;
        match self.units.follow(place.0, &entry, dw::DW_AT_signature) {
            Some(place) => Some((place, self.units.entry(place)?)),
            None => Some((place, entry)),
        }
    }

    fn type_of(&self, unit: usize, typed: &Entry<'a>, depth: usize) -> Option<Type> {
        if !typed.has_attr(dw::DW_AT_type) {
            return Some(Type::named("void"));
        }
        let (place, entry) = self.type_entry(unit, typed).filter(|_| depth < DEEPEST_TYPE)?;
        let inner = || self.type_of(place.0, &entry, depth + 1);
        let name =
            || self.units.text(place.0, &entry, dw::DW_AT_name).unwrap_or("(unnamed)".into());
        Some(match entry.tag() {
            dw::DW_TAG_pointer_type => inner()?.pointer("*"),
            dw::DW_TAG_reference_type => inner()?.pointer("&"),
            dw::DW_TAG_rvalue_reference_type => inner()?.pointer("&&"),
            dw::DW_TAG_subroutine_type => Type::named("function"),
            dw::DW_TAG_ptr_to_member_type => Type::named("member pointer"),
            dw::DW_TAG_enumeration_type | dw::DW_TAG_unspecified_type => Type::named(&name()),
            dw::DW_TAG_base_type => {
                let number = |attribute| number(&entry, attribute);
                let shape = format!("{:?}", [dw::DW_AT_encoding, dw::DW_AT_byte_size].map(number));
                Type { shape, ..Type::named(&name()) }
            }
            tag if is_class(tag) => match self.index.keys.get(&place) {
                Some(key) => Type { class: Some(key.clone()), ..Type::named(&readable_class(key)) },
                None => Type::named(&name()),
            },
            _ => inner()?,
        })
    }

    /// The bytes that the type of `typed` takes.
    fn size_of(&self, unit: usize, typed: &Entry<'a>) -> Option<u64> {
        let place = self.units.follow(unit, typed, dw::DW_AT_type)?;
        self.units.size(place, &|declared| self.index.definition(declared))
    }

    fn class(&self, key: &Key, place: Place) -> Option<Definition> {
        let (unit, definition) = (place.0, self.units.entry(place)?);
        let own_name = self.units.text(unit, &definition, dw::DW_AT_name).unwrap_or_default();
        let mut class = Definition {
            key: key.clone(),
            name: readable_class(key),
            size: number(&definition, dw::DW_AT_byte_size)?,
            member_bits: Some(0),
            source: self.units.source(unit, &definition),
            ..Definition::default()
        };
        for member in self.units.children(place) {
            let access = self.units.access(unit, &member, definition.tag());
            let is_virtual = virtuality(&member) != dw::DW_VIRTUALITY_none;
            let is_implicit = member.has_attr(dw::DW_AT_artificial);
            match member.tag() {
                dw::DW_TAG_inheritance => {
                    let base = self.base(unit, &member, access == dw::DW_ACCESS_public);
                    class.lacks_bases |= base.is_none();
                    class.bases.extend(base);
                }
                dw::DW_TAG_subprogram => {
                    let name = self.units.text(unit, &member, dw::DW_AT_name).unwrap_or_default();
                    let is_deleted = member.has_attr(dw::DW_AT_deleted);
                    let is_public = access == dw::DW_ACCESS_public && !is_deleted;
                    class.add_function(&name, is_virtual, is_public, is_implicit);
                    if is_virtual && !name.starts_with('~') {
                        match self.method(unit, &member) {
                            Some((owner, method)) => {
                                class.name = owner;
                                class.methods.push(method);
                            }
                            None => class.lacks_methods = true,
                        }
                    } else if name.split('<').next() == own_name.split('<').next() {
                        class.constructors.push(Constructor {
                            is_open: access != dw::DW_ACCESS_private && !is_deleted,
                            copies: self.takes((unit, member.offset()), key),
                        });
                    }
                }
                // Static members are declarations, and the vptr is implicit.
                dw::DW_TAG_member if !member.has_attr(dw::DW_AT_declaration) && !is_implicit => {
                    let whole = || self.size_of(unit, &member)?.checked_mul(8);
                    class.add_member(number(&member, dw::DW_AT_bit_size).or_else(whole));
                }
                _ => {}
            }
        }
        Some(class)
    }

    fn base(&self, unit: usize, entry: &Entry<'a>, public: bool) -> Option<Base> {
        let is_fixed = virtuality(entry) == dw::DW_VIRTUALITY_none;
        let offset = match entry.attr_value(dw::DW_AT_data_member_location) {
            Some(offset) if is_fixed => Some(self.units.constant(unit, offset)?.try_into().ok()?),
            _ => is_fixed.then_some(0),
        };
        Some(Base { key: self.type_of(unit, entry, 0)?.class?, offset, public })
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
        let function = demangle(&self.units.symbol(unit, entry)?)?;
        let (owner, signature) = split_method(&function)?;
        let slot = entry.attr_value(dw::DW_AT_vtable_elem_location);
        let method = Method {
            slot: slot.and_then(|slot| self.units.constant(unit, slot)?.try_into().ok()),
            signature: signature.into(),
            pure: virtuality(entry) == dw::DW_VIRTUALITY_pure_virtual,
            returns: self.type_of(unit, entry, 0)?,
            mentions: self.mentions((unit, entry.offset())),
        };
        Some((owner.into(), method))
    }
}
