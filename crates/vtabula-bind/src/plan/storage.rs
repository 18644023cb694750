//! A class's data as its declaration states it: the fields that Rust can reach, and runs of bytes
//! for the rest. The macro lays these out again, so they are checked to give clang's layout.

use std::collections::HashMap;

use vtabula_abi::{
    Access, Class, ClassId, Field, Layout, Special, SpecialMembers, Type as FieldType,
};

use crate::read::facts::{Facts, Layouts, RecordId, Shape};

/// The data of one class.
pub struct Storage {
    pub spans: Vec<Span>,
    /// Needed where the spans and bases do not account for the alignment.
    pub alignas: Option<u64>,
    pub pack: Option<u64>,
    /// A derived class leaves its tail padding alone.
    pub is_pod: bool,
}

/// A field, or without one a run of bytes.
pub struct Span {
    /// Its position among the class's fields.
    pub field: Option<usize>,
    pub offset: u64,
    pub size: u64,
    pub align: u64,
}

impl Span {
    fn padding(from: u64, to: u64) -> Self {
        Self { field: None, offset: from, size: to - from, align: 1 }
    }
}

/// The storage of each of `chosen` that can be stated so.
pub fn plan(facts: &Facts, chosen: &[RecordId]) -> HashMap<ClassId, Storage> {
    let model = &facts.layouts;
    let chosen = chosen.iter().map(|record| model.ids[record]);
    let laid_out = chosen.filter_map(|id| Some((id, model.layouts[id].as_ref().ok()?)));
    let mut storages: HashMap<_, _> =
        laid_out.clone().map(|(id, layout)| (id, describe(facts, id, layout))).collect();
    loop {
        let mut classes = model.classes.clone();
        for (&id, storage) in &storages {
            storage.apply(&mut classes[id]);
        }
        let stated = vtabula_abi::lay_out_each(&classes, facts.target);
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
        if let (Some(bits), Some(first)) = (start, storage.spans.first())
            && bits / 8 < first.offset
        {
            storage.spans.insert(0, Span::padding(bits / 8, first.offset));
            storages.insert(id, storage);
        }
    }
}

fn agrees(storage: &Storage, ours: &Layout, real: &Layout) -> bool {
    let measures =
        |one: &Layout| (one.size, one.align, one.non_virtual_size, one.non_virtual_align);
    measures(ours) == measures(real)
        && ours.subobjects == real.subobjects
        && ours.vtables == real.vtables
        && storage
            .spans
            .iter()
            .map(|span| span.offset * 8)
            .eq(ours.field_bit_offsets.iter().copied())
}

fn describe(facts: &Facts, id: ClassId, layout: &Layout) -> Storage {
    let Layouts { classes, layouts, sources, .. } = &facts.layouts;
    let class = &classes[id];
    let mut spans: Vec<Span> = Vec::new();
    for (index, field) in facts[sources[id.0].record].fields.iter().enumerate() {
        let (described, bits) = (&class.fields[index], layout.field_bit_offsets[index]);
        let (mut size, natural) = match field.ty.shape {
            Shape::Reference(_) | Shape::RvalueReference(_) => {
                (facts.target.pointer_size(), facts.target.pointer_size())
            }
            _ => field.ty.extent.map_or((0, 1), |extent| (extent.size, extent.align)),
        };
        if described.no_unique_address
            && let FieldType::Class(held) = described.ty
        {
            size = layouts[held]
                .as_ref()
                .map_or(size, |held| if held.is_empty { 0 } else { held.data_size });
        }
        let (offset, end) =
            (bits / 8, (bits + described.bit_width.unwrap_or(size * 8)).div_ceil(8));
        if end == offset && (described.no_unique_address || described.bit_width.is_some()) {
            continue;
        }
        // Under packing, a field is aligned only as far as its offset and its class are.
        let align = natural.min(1 << (offset | layout.non_virtual_align).trailing_zeros());
        let is_reachable = field.name.access != Access::Private
            && !field.name.is_reserved()
            && !described.name.is_empty()
            && described.bit_width.is_none()
            && !described.no_unique_address
            && size > 0
            && align == natural;
        match spans.last_mut() {
            Some(run) if run.field.is_none() && !is_reachable => {
                run.size = run.size.max(end - run.offset);
                run.align = run.align.max(align).min(1 << run.offset.trailing_zeros().min(16));
                continue;
            }
            Some(&mut Span { offset: start, size, .. })
                if (start + size).next_multiple_of(align) < offset =>
            {
                spans.push(Span::padding(start + size, offset));
            }
            _ => {}
        }
        spans.push(Span {
            field: is_reachable.then_some(index),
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
    let table = (!layout.vtables.is_empty()).then(|| facts.target.pointer_size());
    let natural = spans.iter().map(|span| span.align).chain(bases).chain(table).max().unwrap_or(1);
    let natural = natural.min(pack.unwrap_or(u64::MAX));
    Storage {
        spans,
        alignas: Some(layout.non_virtual_align).filter(|&align| align > natural),
        pack,
        is_pod: class.bases.is_empty()
            && !layout.is_polymorphic
            && layout.non_virtual_size == layout.size,
    }
}

impl Storage {
    /// Makes `class` what the macro will read from the declaration.
    fn apply(&self, class: &mut Class) {
        let field = |span: &Span| {
            Field::new("", FieldType::Opaque { size: span.size, align: span.align, is_pod: true })
        };
        class.fields = self.spans.iter().map(field).collect();
        class.align = self.alignas;
        class.pack = self.pack;
        class.is_packed = false;
        class.is_gnu_aligned = false;
        if self.is_pod {
            class.special = SpecialMembers::default();
            // The engine would take a listed destructor for one with a body.
            class.methods.retain(|method| !method.is_destructor());
        } else {
            class.special.assignment = Special::Provided;
        }
    }
}
