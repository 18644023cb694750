//! The `type_info` objects of classes (Itanium C++ ABI, section 2.9.5).

use rustc_hash::FxHashMap;

use crate::demangle::itanium;
use crate::find::functions::names_of;
use crate::find::{Scanner, classes};
use crate::graph::MOST_BASES;
use crate::image::{Image, Pointer, SectionKind};
use crate::model::{Address, Base, Class, ClassId};

/// Which of the runtime's classes a `type_info` is an object of.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    NoBases,
    OneBase,
    ManyBases,
    /// That of a pointer, whose last two fields look like the head of a vtable.
    Pointer,
}

const SHAPES: [(&str, Shape); 5] = [
    ("N10__cxxabiv117__class_type_infoE", Shape::NoBases),
    ("N10__cxxabiv120__si_class_type_infoE", Shape::OneBase),
    ("N10__cxxabiv121__vmi_class_type_infoE", Shape::ManyBases),
    ("N10__cxxabiv119__pointer_type_infoE", Shape::Pointer),
    ("N10__cxxabiv129__pointer_to_member_type_infoE", Shape::Pointer),
];

/// The parts of a base's `__offset_flags`.
const VIRTUAL_BASE: i64 = 1;
const PUBLIC_BASE: i64 = 2;
const BASE_OFFSET_SHIFT: u32 = 8;

/// Apple sets the top bit of a pointer to a name that is not unique.
const NAME_ADDRESS_BITS: u64 = u64::MAX >> 1;

#[derive(Default)]
pub(super) struct TypeInfos<'i> {
    defined: FxHashMap<Address, ClassId>,
    imported: FxHashMap<&'i str, ClassId>,
    /// The places in `type_info` objects that point to other ones, in order.
    links: Vec<Address>,
    /// For a class and a direct virtual base: bytes from the address point to the vbase offset.
    pub vbase_positions: FxHashMap<(ClassId, ClassId), i64>,
    /// Whether some of them belong to relative vtables.
    pub relative: bool,
}

impl<'i> TypeInfos<'i> {
    pub fn read(scanner: &mut Scanner<'i, '_>) -> Self {
        let (image, mut types) = (scanner.image, Self::default());
        for symbol in image.symbols().iter().filter(|symbol| symbol.address.is_none()) {
            // Other types' names start with a lower-case letter, or `P`, `F`, `A`, `M` or `D`.
            let is_class =
                |name: &&str| name.starts_with(|c| matches!(c, '1'..='9' | 'N' | 'S' | 'Z'));
            if let Some(mangled) = symbol.name.strip_prefix("_ZTI").filter(is_class) {
                let class = add_class(&mut scanner.classes, mangled);
                // Only a class with a key function has its RTTI in one binary alone.
                scanner.classes[class].imported = true;
                scanner.classes[class].has_vptr = image.is_linked().then_some(true);
                types.imported.insert(symbol.name, class);
            }
        }
        let mut objects = types.objects(image);
        objects.sort_by_key(|&(address, _)| address);
        for &(address, shape) in &objects {
            if shape != Shape::Pointer {
                types.define(scanner, address);
            }
        }
        for (index, &(address, shape)) in objects.iter().enumerate() {
            let limit = objects.get(index + 1).map_or(Address::MAX, |&(next, _)| next);
            types.read_bases(scanner, address..limit, shape);
        }
        types.links.sort_unstable();
        types
    }

    pub fn is_empty(&self) -> bool {
        self.defined.is_empty() && self.imported.is_empty()
    }

    /// The class whose `type_info` this points to.
    pub fn class(&self, pointer: Pointer<'_>) -> Option<ClassId> {
        match pointer.address {
            Some(address) => self.defined.get(&address).copied(),
            None => self.imported.get(pointer.symbol?.name).copied(),
        }
    }

    pub fn is_link(&self, place: Address) -> bool {
        self.links.binary_search(&place).is_ok()
    }

    /// The objects whose vptr points into one of the runtime's vtables.
    fn objects(&mut self, image: &Image<'_>) -> Vec<(Address, Shape)> {
        let shape_of = |name: &str| {
            let class =
                name.strip_prefix("_ZTV").filter(|class| class.starts_with("N10__cxxabi"))?;
            SHAPES.iter().find(|(known, _)| *known == class).map(|&(_, shape)| shape)
        };
        let head = 2 * image.pointer_size();
        let (mut points, mut has_symbols) = (Vec::new(), false);
        for symbol in image.symbols() {
            let Some(shape) = shape_of(symbol.name) else { continue };
            has_symbols = true;
            points.extend(symbol.address.map(|start| (start.wrapping_add(head), shape)));
            points.extend(symbol.address.map(|start| (start.wrapping_add(8), shape)));
        }
        if !has_symbols {
            points = unnamed_runtime_points(image);
        }
        points.truncate(4 * SHAPES.len());
        if !has_symbols && points.is_empty() {
            return Vec::new();
        }
        let data = image.pointers_of(SectionKind::Constant);
        let objects = data.chain(image.pointers_of(SectionKind::Variable));
        let shape_at = |(place, vptr): (Address, Pointer<'_>)| {
            let shape = match vptr.address {
                Some(address) => points.iter().find(|&&(point, _)| point == address)?.1,
                None => shape_of(vptr.symbol?.name).filter(|_| vptr.addend > 0)?,
            };
            let is_start = |start| image.symbols_at(start).any(|s| shape_of(s.name).is_some());
            self.relative |= head == 16
                && vptr.address.map_or(vptr.addend == 8, |point| is_start(point.wrapping_sub(8)));
            Some((place, shape))
        };
        objects.filter_map(shape_at).collect()
    }

    fn define(&mut self, scanner: &mut Scanner<'_, '_>, address: Address) {
        let image = scanner.image;
        let name = image.pointer_at(address + image.pointer_size());
        let name_address =
            name.and_then(|name| name.address).map(|at| at.masked(NAME_ADDRESS_BITS));
        let text = name_address.and_then(|at| str::from_utf8(image.string_at(at)?).ok());
        let from_symbol =
            || names_of(image, Pointer::to(address)).find_map(|name| name.strip_prefix("_ZTI"));
        let Some(mangled) = text.or_else(from_symbol).filter(|name| !name.is_empty()) else {
            return;
        };
        // GCC marks the names that are not unique with an asterisk.
        let class = add_class(&mut scanner.classes, mangled.trim_start_matches('*'));
        scanner.classes[class].exported = image.symbols_at(address).any(|symbol| symbol.exported);
        scanner.classes[class].add_rtti(image, address..address + 2 * image.pointer_size());
        if let (Some(start), Some(text)) = (name_address, text) {
            scanner.classes[class].add_rtti(image, start..start + text.len() as u64 + 1);
        }
        self.defined.insert(address, class);
    }

    /// Reads the bases of the `type_info` that starts `room`.
    fn read_bases(
        &mut self,
        scanner: &mut Scanner<'_, '_>,
        room: std::ops::Range<Address>,
        shape: Shape,
    ) {
        let (image, width) = (scanner.image, scanner.image.pointer_size());
        let body = room.start + 2 * width;
        if shape == Shape::Pointer {
            self.links.extend([body + width, body + 2 * width]);
            return;
        }
        let Some(&class) = self.defined.get(&room.start) else { return };
        let (first, count, stride) = match shape {
            Shape::OneBase => (body, 1, width),
            Shape::ManyBases => (body + 8, image.signed_at(body + 4, 4).unwrap_or(-1), 2 * width),
            _ => (body, 0, 0),
        };
        let read = |index: u64| {
            let place = Some(first + index * stride).filter(|place| room.contains(place))?;
            self.links.push(place);
            let base = self.class(image.pointer_at(place)?)?;
            let flags = match shape {
                Shape::OneBase => PUBLIC_BASE,
                _ => image.signed_at(place + width, width)?,
            };
            let (is_virtual, is_public) = (flags & VIRTUAL_BASE != 0, flags & PUBLIC_BASE != 0);
            let offset = flags >> BASE_OFFSET_SHIFT;
            if is_virtual {
                self.vbase_positions.insert((class, base), offset);
            }
            Some(Base {
                class: base,
                offset: (!is_virtual).then_some(offset),
                is_virtual,
                is_public,
            })
        };
        let count = u64::try_from(count).ok().filter(|&count| count <= MOST_BASES as u64);
        scanner.classes[class].bases = count.and_then(|count| (0..count).map(read).collect());
        match &scanner.classes[class].bases {
            Some(bases) => {
                let end = first + bases.len() as u64 * stride;
                scanner.classes[class].add_rtti(image, body..end);
            }
            None => {
                let name = &scanner.classes[class].name;
                scanner.problems.push(format!("the bases of {name} are unreadable"));
            }
        }
    }
}

pub(super) fn add_class(all: &mut Vec<Class>, mangled: &str) -> ClassId {
    classes::add(all, mangled, itanium::demangle(mangled))
}

/// The address points of the runtime's vtables in a stripped program that links it statically.
/// Those classes have RTTI too: their name leads to their `type_info`, and that to their vtable.
fn unnamed_runtime_points(image: &Image<'_>) -> Vec<(Address, Shape)> {
    let width = image.pointer_size();
    let mut names = Vec::new();
    for section in image.sections_of(SectionKind::Constant) {
        for at in memchr::memmem::find_iter(section.data, b"N10__cxxabiv1") {
            let is_here =
                |(name, _): &&(&str, Shape)| section.data[at..].starts_with(name.as_bytes());
            let shape = SHAPES.iter().find(is_here).map(|&(_, shape)| shape);
            names.extend(shape.map(|shape| (section.range.start + at as u64, shape)));
        }
    }
    let pointing_to = |targets: Vec<(Address, Shape)>| {
        let targets: FxHashMap<_, _> = targets.into_iter().collect();
        let pointers = image.pointers_of(SectionKind::Constant).take_while(|_| !targets.is_empty());
        let shape_of = |pointer: Pointer<'_>| targets.get(&pointer.address?).copied();
        pointers
            .filter_map(|(place, pointer)| Some((place, shape_of(pointer)?)))
            .collect::<Vec<_>>()
    };
    let objects = pointing_to(names).into_iter().map(|(at, shape)| (at.wrapping_sub(width), shape));
    let mut entries = pointing_to(objects.collect());
    entries.retain(|&(place, _)| image.integer_at(place.wrapping_sub(width)) == Some(0));
    entries.into_iter().map(|(place, shape)| (place + width, shape)).collect()
}
