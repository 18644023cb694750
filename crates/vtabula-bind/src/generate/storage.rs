//! A class's data as its declaration states it: the fields that Rust can reach, and runs of bytes
//! for the rest. The macro lays these out again, so they are checked to give clang's layout.

use std::collections::HashMap;

use vtabula_abi::{Class, ClassId, Field, Layout, Special, SpecialMembers, Type as FieldType};

use super::class::is_offered;
use crate::clang::{Cursor, Shape};
use crate::read::Model;

/// The data of one class.
pub struct Storage<'u> {
    pub parts: Vec<Part<'u>>,
    /// Needed where the parts and bases do not account for the alignment.
    pub alignas: Option<u64>,
    pub pack: Option<u64>,
    /// A derived class leaves its tail padding alone.
    pub is_pod: bool,
}

/// A field, or without one a run of bytes.
pub struct Part<'u> {
    pub field: Option<Cursor<'u>>,
    pub offset: u64,
    pub size: u64,
    pub align: u64,
}

impl Part<'_> {
    fn padding(from: u64, to: u64) -> Self {
        Self { field: None, offset: from, size: to - from, align: 1 }
    }
}

/// The storage of each of `chosen` that can be stated so.
pub fn plan<'u>(
    model: &Model<'u>,
    layouts: &[Result<Layout, String>],
    chosen: &[ClassId],
) -> HashMap<ClassId, Storage<'u>> {
    let laid_out = chosen.iter().filter_map(|&id| Some((id, layouts[id].as_ref().ok()?)));
    let mut storages: HashMap<_, _> =
        laid_out.clone().map(|(id, layout)| (id, describe(model, layouts, id, layout))).collect();
    loop {
        let mut classes = model.classes.clone();
        storages.iter().for_each(|(&id, storage)| storage.apply(&mut classes[id]));
        let stated = vtabula_abi::lay_out_each(&classes, model.target);
        // Mending a base moves what derives from it, so mend the first fault and look again.
        let is_faulty = |&(id, real): &(ClassId, &Layout)| {
            let is_right =
                |storage| stated[id].as_ref().is_ok_and(|ours| agrees(storage, ours, real));
            storages.get(&id).is_some_and(|storage| !is_right(storage))
        };
        let Some((id, _)) = laid_out.clone().find(is_faulty) else { return storages };
        let mut storage = storages.remove(&id).expect("it was just found");
        let start = stated[id].as_ref().ok().and_then(|ours| ours.field_bit_offsets.first());
        // A first field is pushed back if it holds an empty class that is also a base.
        if let (Some(bits), Some(first)) = (start, storage.parts.first())
            && bits / 8 < first.offset
        {
            storage.parts.insert(0, Part::padding(bits / 8, first.offset));
            storages.insert(id, storage);
        }
    }
}

fn agrees(storage: &Storage<'_>, ours: &Layout, real: &Layout) -> bool {
    let measures =
        |one: &Layout| (one.size, one.align, one.non_virtual_size, one.non_virtual_align);
    measures(ours) == measures(real)
        && ours.subobjects == real.subobjects
        && ours.vtables == real.vtables
        && storage
            .parts
            .iter()
            .map(|part| part.offset * 8)
            .eq(ours.field_bit_offsets.iter().copied())
}

fn describe<'u>(
    model: &Model<'u>,
    layouts: &[Result<Layout, String>],
    id: ClassId,
    layout: &Layout,
) -> Storage<'u> {
    let class = &model.classes[id];
    let mut parts: Vec<Part<'u>> = Vec::new();
    for (index, &field) in model.sources[id.0].fields.iter().enumerate() {
        let (described, bits) = (&class.fields[index], layout.field_bit_offsets[index]);
        let (mut size, natural) = match field.ty().shape() {
            Shape::Reference(_) | Shape::RvalueReference(_) => {
                (model.target.pointer_size(), model.target.pointer_size())
            }
            _ => (field.ty().size().unwrap_or(0), field.ty().align().unwrap_or(1)),
        };
        if let (true, &FieldType::Class(held)) = (described.no_unique_address, &described.ty) {
            size = layouts[held]
                .as_ref()
                .map_or(size, |held| if held.is_empty { 0 } else { held.data_size });
        }
        let (offset, end) =
            (bits / 8, (bits + described.bit_width.unwrap_or(size * 8)).div_ceil(8));
        if end == offset && (described.no_unique_address || described.bit_width.is_some()) {
            continue;
        }
        let align = natural.min(1 << (offset | layout.non_virtual_align).trailing_zeros());
        let is_reachable = is_offered(field)
            && !described.name.is_empty()
            && described.bit_width.is_none()
            && !described.no_unique_address
            && size > 0
            && align == natural;
        match parts.last_mut() {
            Some(run) if run.field.is_none() && !is_reachable => {
                run.size = run.size.max(end - run.offset);
                run.align = run.align.max(align).min(1 << run.offset.trailing_zeros().min(16));
                continue;
            }
            Some(&mut Part { offset: start, size, .. })
                if (start + size).next_multiple_of(align) < offset =>
            {
                parts.push(Part::padding(start + size, offset));
            }
            _ => {}
        }
        parts.push(Part {
            field: is_reachable.then_some(field),
            offset,
            size: end - offset,
            align,
        });
    }
    let pack = class
        .pack
        .or(class.is_packed.then_some(1))
        .filter(|_| !class.bases.is_empty() || layout.is_polymorphic);
    let bases = class.bases.iter().filter(|base| !base.is_virtual);
    let bases = bases.filter_map(|base| Some(layouts[base.class].as_ref().ok()?.non_virtual_align));
    let table = (!layout.vtables.is_empty()).then(|| model.target.pointer_size());
    let natural = parts.iter().map(|part| part.align).chain(bases).chain(table).max().unwrap_or(1);
    let natural = natural.min(pack.unwrap_or(u64::MAX));
    Storage {
        parts,
        alignas: Some(layout.non_virtual_align).filter(|&align| align > natural),
        pack,
        is_pod: class.bases.is_empty()
            && !layout.is_polymorphic
            && layout.non_virtual_size == layout.size,
    }
}

impl Storage<'_> {
    /// Makes `class` what the macro will read from the declaration.
    fn apply(&self, class: &mut Class) {
        let field = |part: &Part<'_>| {
            Field::new("", FieldType::Opaque { size: part.size, align: part.align, is_pod: true })
        };
        class.fields = self.parts.iter().map(field).collect();
        (class.align, class.pack, class.is_packed) = (self.alignas, self.pack, false);
        class.is_gnu_aligned = false;
        if self.is_pod {
            class.special = SpecialMembers::default();
        } else {
            class.special.assignment = Special::Provided;
        }
    }
}
