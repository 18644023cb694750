//! What lies at an offset in an object of a type.

use std::cell::RefCell;
use std::rc::Rc;

use gimli::constants as dw;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Functions;
use crate::debug::declarations::Key;
use crate::debug::entries::{Entry, Place, is_class, is_pointer};
use crate::debug::index::Index;
use crate::model::{Address, Name};
use crate::names::principal_trait;

/// Types are followed through this many members.
const DEEPEST: usize = 32;
/// How many alternatives of unions and enums are kept for one word.
const MOST_FIELDS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct TypeId(pub(super) Place);

/// What a word of an object is.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Field {
    Pointer(TypeId),
    /// The second half of a Rust fat pointer, with its trait.
    Table(Name),
}

/// A base, a field, or an enum's variant.
struct Member {
    offset: u64,
    of_type: Place,
}

type Cache<K, V> = RefCell<FxHashMap<K, Rc<[V]>>>;

pub(crate) struct Types<'t, 'd, 'a> {
    functions: &'t Functions<'d, 'a>,
    members: Cache<Place, Member>,
    fields: Cache<(Place, u64), Field>,
}

impl<'t, 'd, 'a> Types<'t, 'd, 'a> {
    pub fn new(functions: &'t Functions<'d, 'a>) -> Self {
        Self { functions, members: Cache::default(), fields: Cache::default() }
    }

    pub fn size_of(&self, of_type: TypeId) -> Option<u64> {
        self.size(of_type.0)
    }

    /// What the word at `offset` may be. There are several answers in a union or an enum.
    pub fn fields_at(&self, of_type: TypeId, offset: u64) -> Rc<[Field]> {
        self.fields(of_type.0, offset, 0)
    }

    /// The type of what the function at an address returns, if that is sure to be in registers.
    /// C++ returns even a small class in memory, unless it is trivial to copy.
    pub fn result_of(&self, function: Address) -> Option<TypeId> {
        let units = &self.functions.units;
        let mut place = self.functions.at(function)?.place;
        let is_rust = units.is_rust(place.0);
        for link in [dw::DW_AT_abstract_origin, dw::DW_AT_specification] {
            let entry = units.entry(place).filter(|entry| !entry.has_attr(dw::DW_AT_type));
            place = entry.and_then(|entry| units.follow(place.0, &entry, link)).unwrap_or(place);
        }
        let (result, entry) = self.bare(self.inner(place, &units.entry(place)?)?)?;
        let word = u64::from(units.units[place.0].header.address_size());
        let is_small = || self.size(result).is_some_and(|size| size <= 2 * word);
        (is_pointer(entry.tag()) || is_rust && is_small()).then_some(TypeId(result))
    }

    /// The outermost C++ class that starts at `offset`.
    pub fn class_at(&self, TypeId(mut place): TypeId, mut offset: u64) -> Option<Key> {
        for _ in 0..DEEPEST {
            let (class, _) = self.bare(place).filter(|(_, entry)| is_class(entry.tag()))?;
            if offset == 0 {
                return self.index().keys.get(&class).cloned();
            }
            let members = self.members(class);
            let member = members.iter().rfind(|it| self.holds(it, offset))?;
            place = member.of_type;
            offset -= member.offset;
        }
        None
    }

    fn index(&self) -> &Index {
        self.functions
            .index
            .get_or_init(|| Index::new(&self.functions.units, &FxHashSet::default()))
    }

    fn inner(&self, place: Place, entry: &Entry<'a>) -> Option<Place> {
        self.functions.units.follow(place.0, entry, dw::DW_AT_type)
    }

    fn name(&self, place: Place, entry: &Entry<'a>) -> Option<std::borrow::Cow<'a, str>> {
        self.functions.units.text(place.0, entry, dw::DW_AT_name)
    }

    fn bare(&self, place: Place) -> Option<(Place, Entry<'a>)> {
        self.functions.units.bare(place, &|declared| self.index().definition(declared))
    }

    fn size(&self, place: Place) -> Option<u64> {
        self.functions.units.size(place, &|declared| self.index().definition(declared))
    }

    fn holds(&self, member: &Member, offset: u64) -> bool {
        let within = offset.checked_sub(member.offset);
        within.is_some_and(|within| self.size(member.of_type).is_some_and(|it| within < it))
    }

    fn members(&self, class: Place) -> Rc<[Member]> {
        if let Some(known) = self.members.borrow().get(&class) {
            return known.clone();
        }
        let units = &self.functions.units;
        let mut entries = units.children(class);
        // The members of an enum are those of its variants.
        for container in [dw::DW_TAG_variant_part, dw::DW_TAG_variant] {
            let containers: Vec<_> = entries.extract_if(.., |it| it.tag() == container).collect();
            entries.extend(containers.iter().flat_map(|it| units.children((class.0, it.offset()))));
        }
        let members = entries.iter().filter_map(|entry| {
            let is_part = matches!(entry.tag(), dw::DW_TAG_member | dw::DW_TAG_inheritance)
                && !entry.has_attr(dw::DW_AT_declaration)
                && !entry.has_attr(dw::DW_AT_bit_size);
            // The place of a virtual base is no constant.
            let offset = match entry.attr_value(dw::DW_AT_data_member_location) {
                Some(offset) => units.constant(class.0, offset)?,
                None => 0,
            };
            Some(Member { offset, of_type: self.inner(class, entry).filter(|_| is_part)? })
        });
        let members: Rc<[Member]> = members.collect();
        self.members.borrow_mut().insert(class, members.clone());
        members
    }

    fn fields(&self, place: Place, offset: u64, depth: usize) -> Rc<[Field]> {
        if let Some(known) = self.fields.borrow().get(&(place, offset)) {
            return known.clone();
        }
        let mut fields = self.read_fields(place, offset, depth).unwrap_or_default();
        fields.dedup();
        fields.truncate(MOST_FIELDS);
        let fields: Rc<[Field]> = fields.into();
        self.fields.borrow_mut().insert((place, offset), fields.clone());
        fields
    }

    fn read_fields(&self, place: Place, offset: u64, depth: usize) -> Option<Vec<Field>> {
        let (place, entry) = self.bare(place).filter(|_| depth < DEEPEST)?;
        if is_pointer(entry.tag()) {
            let pointee = self.inner(place, &entry).filter(|_| offset == 0)?;
            return Some(vec![Field::Pointer(TypeId(pointee))]);
        }
        if entry.tag() == dw::DW_TAG_array_type {
            let element = self.inner(place, &entry)?;
            let within = offset.checked_rem(self.size(element)?)?;
            return Some(self.fields(element, within, depth + 1).to_vec());
        }
        let members = is_class(entry.tag()).then(|| self.members(place))?;
        if let [data, table] = &members[..]
            && table.offset == offset
            && let Some(interface) = self.trait_of_fat_pointer(place, data)
        {
            return Some(vec![Field::Table(interface)]);
        }
        let holders = members.iter().filter(|member| self.holds(member, offset));
        let fields: Vec<Field> = holders
            .flat_map(|it| self.fields(it.of_type, offset - it.offset, depth + 1).to_vec())
            .collect();
        // A `Vec` keeps a pointer to bytes.
        let is_buffer = self.name(place, &entry).is_some_and(|name| name.starts_with("RawVec<"));
        if is_buffer && !fields.is_empty() {
            let children = self.functions.units.children(place);
            let element = children.iter().find(|it| it.tag() == dw::DW_TAG_template_type_parameter);
            return Some(vec![Field::Pointer(TypeId(self.inner(place, element?)?))]);
        }
        Some(fields)
    }

    /// rustc describes a fat pointer as a structure of `pointer` and `vtable`. The first leads to a
    /// type named for the trait, or to one that ends in that.
    fn trait_of_fat_pointer(&self, pointer: Place, data: &Member) -> Option<Name> {
        let last = self.functions.units.children(pointer).pop()?;
        let (place, entry) =
            self.bare(data.of_type).filter(|(_, entry)| is_pointer(entry.tag()))?;
        let mut pointee = self.inner(place, &entry);
        pointee = pointee.filter(|_| self.name(pointer, &last).is_some_and(|it| it == "vtable"));
        for _ in 0..DEEPEST {
            let (place, entry) = self.bare(pointee?)?;
            if let Some(name) = principal_trait(&self.name(place, &entry)?) {
                return Some(name.into());
            }
            pointee = self.members(place).iter().max_by_key(|it| it.offset).map(|it| it.of_type);
        }
        None
    }
}
