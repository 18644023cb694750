//! MSVC's RTTI: a complete object locator before each vftable, a type descriptor and a hierarchy
//! descriptor for each class, and in that a descriptor for each base.

use rustc_hash::FxHashMap;

use crate::Image;
use crate::demangle::msvc;
use crate::find::{Scanner, classes};
use crate::graph::MOST_BASES;
use crate::model::{Address, Base, ClassId};

/// Attributes of a base class descriptor.
const NOT_PUBLIC: i64 = 0x04;
const HAS_HIERARCHY: i64 = 0x40;

/// A record of 32-bit fields.
#[derive(Clone, Copy)]
struct Record<'i, 'a> {
    image: &'i Image<'a>,
    address: Address,
}

impl Record<'_, '_> {
    fn number(self, field: u64) -> Option<i64> {
        self.image.signed_at(self.address.checked_add(4 * field)?, 4)
    }

    /// A field that holds an address: as it is in 32-bit code, else relative to the image's base.
    fn link(self, field: u64) -> Option<Self> {
        let (image, place) = (self.image, self.address.checked_add(4 * field)?);
        let pointer = match image.pointer_size() {
            4 => image.pointer_at(place),
            _ => image.relative_at(place, image.base),
        };
        let address = pointer?.address.filter(|&address| image.section_at(address).is_some())?;
        Some(Self { image, address })
    }

    fn extent(self, fields: u64) -> std::ops::Range<Address> {
        self.address..self.address + 4 * fields
    }
}

/// What a complete object locator tells.
pub(super) struct Locator {
    pub class: ClassId,
    /// Where the vptr is in the object.
    pub offset: i64,
}

/// The classes, by the address of their type descriptor.
#[derive(Default)]
pub(super) struct Descriptors(FxHashMap<Address, ClassId>);

impl Descriptors {
    /// Reads the locator that the pointer at `place` leads to, if it is one.
    pub fn locator(&mut self, scanner: &mut Scanner<'_, '_>, place: Address) -> Option<Locator> {
        let image = scanner.image;
        let record = Record { image, address: image.pointer_at(place)?.address? };
        // The 64-bit form has the signature 1, and ends with its own address.
        let is_wide = image.pointer_size() == 8;
        if record.number(0)? != i64::from(is_wide)
            || is_wide && record.link(5)?.address != record.address
        {
            return None;
        }
        let (offset, hierarchy) = (record.number(1)?, record.link(4)?);
        let mut pending = Vec::new();
        let class = self.class(scanner, record.link(3)?, Some(hierarchy), &mut pending)?;
        scanner.classes[class].add_rtti(image, record.extent(5 + u64::from(is_wide)));
        scanner.classes[class].add_rtti(image, place..place + image.pointer_size());
        while let Some((class, hierarchy)) = pending.pop() {
            scanner.classes[class].bases = self.bases(scanner, class, hierarchy, &mut pending);
            if scanner.classes[class].bases.is_none() {
                let name = &scanner.classes[class].name;
                scanner.problems.push(format!("the bases of {name} are unreadable"));
            }
        }
        Some(Locator { class, offset })
    }

    /// The class of a type descriptor. If it is new, its hierarchy is left in `pending` to be read.
    fn class<'i, 'a>(
        &mut self,
        scanner: &mut Scanner<'_, '_>,
        descriptor: Record<'i, 'a>,
        hierarchy: Option<Record<'i, 'a>>,
        pending: &mut Vec<(ClassId, Record<'i, 'a>)>,
    ) -> Option<ClassId> {
        if let Some(&class) = self.0.get(&descriptor.address) {
            return Some(class);
        }
        let image = descriptor.image;
        let name_address = descriptor.address + 2 * image.pointer_size();
        if !image.bytes_from(name_address).starts_with(b".?A") {
            return None;
        }
        let name = str::from_utf8(image.string_at(name_address)?).ok()?;
        let class = classes::add(&mut scanner.classes, name, msvc::class(name));
        let end = name_address + name.len() as u64 + 1;
        scanner.classes[class].add_rtti(image, descriptor.address..end);
        self.0.insert(descriptor.address, class);
        pending.extend(hierarchy.map(|hierarchy| (class, hierarchy)));
        Some(class)
    }

    /// The direct bases. The array lists the class, then each direct base followed by its own.
    fn bases<'i, 'a>(
        &mut self,
        scanner: &mut Scanner<'_, '_>,
        class: ClassId,
        hierarchy: Record<'i, 'a>,
        pending: &mut Vec<(ClassId, Record<'i, 'a>)>,
    ) -> Option<Vec<Base>> {
        let count = u64::try_from(hierarchy.number(2)?).ok().filter(|&n| n <= MOST_BASES as u64)?;
        let array = hierarchy.link(3)?;
        for part in [hierarchy.extent(4), array.extent(count + 1), array.link(0)?.extent(7)] {
            scanner.classes[class].add_rtti(hierarchy.image, part);
        }
        let (mut bases, mut index) = (Vec::new(), 1);
        while index < count {
            let base = array.link(index)?;
            let (is_virtual, attributes) = (base.number(3)? != -1, base.number(5)?);
            let own_hierarchy = base.link(6).filter(|_| attributes & HAS_HIERARCHY != 0);
            bases.push(Base {
                class: self.class(scanner, base.link(0)?, own_hierarchy, pending)?,
                offset: base.number(2).filter(|_| !is_virtual),
                is_virtual,
                is_public: attributes & NOT_PUBLIC == 0,
            });
            index += 1 + u64::try_from(base.number(1)?).ok()?;
        }
        Some(bases)
    }
}
