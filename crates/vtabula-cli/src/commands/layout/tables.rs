//! The layout engine's tables, put in the scanner's terms so that both are drawn alike.

use vtabula_abi as abi;
use vtabula_abi::{DynamicAdjustment, HeaderEntry, SlotState};
use vtabula_scan::model::{
    Abi, AddressPoint, Adjustment, Name, Origin, Slot, SlotKind, Thunk, Vtable,
};

use super::ClassLayout;
use crate::render::style::{DIM, HEADING, INTERFACE, TYPE};
use crate::render::{Table, Text, vtable};

/// The tables of one class, as a binary would hold them.
pub struct Tables {
    /// One vtable group for Itanium, and one vftable per vptr for MSVC.
    pub own: Vec<Vtable>,
    pub construction: Vec<Vtable>,
}

impl Tables {
    pub fn of(class_layout: &ClassLayout) -> Self {
        let vtables = &class_layout.layout.vtables;
        let own = match class_layout.header.target.abi() {
            abi::Abi::Itanium if vtables.is_empty() => Vec::new(),
            abi::Abi::Itanium => vec![convert(class_layout, Abi::Itanium, vtables)],
            abi::Abi::Msvc => {
                let mut vtables: Vec<&abi::Vtable> = vtables.iter().collect();
                vtables.sort_by_key(|table| table.offset);
                vtables.into_iter().map(|table| vftable(class_layout, table)).collect()
            }
        };
        let construction = class_layout.layout.construction_vtables.iter().map(|group| {
            let mut table = convert(class_layout, Abi::Itanium, &group.vtables);
            let base = class_layout.name_of(class_layout.layout.subobject(group.subobject).class);
            for slot in &mut table.slots {
                slot.origin = None;
            }
            table.construction = true;
            table.interface = Some(base.into());
            table
        });
        Self { own, construction: construction.collect() }
    }

    pub fn draw_vtt(&self, class_layout: &ClassLayout) -> Vec<Text> {
        if class_layout.layout.vtt.is_empty() {
            return Vec::new();
        }
        let entries = class_layout.layout.vtt.iter().map(|entry| {
            let table = entry.group.map_or(&self.own[0], |group| &self.construction[group]);
            Some((table, table.address_points[entry.vtable].offset))
        });
        let title = vtable::vtt_title(Some(&class_layout.class().name));
        vtable::draw_vtt(entries, class_layout.header.target.pointer_size()).under(title)
    }
}

/// MSVC's tables of distances to virtual bases.
pub fn draw_vbtables(class_layout: &ClassLayout) -> Vec<Text> {
    let draw = |table: &abi::Vbtable| {
        let mut drawing = Table::new([">", ">", ">", ""]).indent(2);
        for (index, entry) in table.entries.iter().enumerate() {
            let arrow =
                if index == 0 { format!("vbptr at {} → ", table.offset) } else { String::new() };
            drawing.row([
                Text::from(arrow).with(DIM, vtable::bracket(index, table.entries.len())),
                Text::styled(DIM, format_args!("+{}", 4 * index)),
                entry.offset.to_string().into(),
                Text::styled(DIM, "to ").with(INTERFACE, class_layout.name_of(entry.class)),
            ]);
        }
        drawing.under(
            Text::styled(HEADING, "vbtable for ").with(TYPE.bold(), &class_layout.class().name),
        )
    };
    class_layout.layout.vbtables.iter().flat_map(draw).collect()
}

fn vftable(class_layout: &ClassLayout, vftable: &abi::Vtable) -> Vtable {
    let mut table = convert(class_layout, Abi::Msvc, std::slice::from_ref(vftable));
    if class_layout.layout.vtables.len() > 1 {
        let owner = class_layout.layout.subobject(vftable.subobject).class;
        let base = vftable.name_path.first().copied().unwrap_or(owner);
        table.interface = Some(class_layout.name_of(base).into());
    }
    table
}

/// Puts `group`'s tables end to end.
fn convert(class_layout: &ClassLayout, abi: Abi, group: &[abi::Vtable]) -> Vtable {
    let word = class_layout.header.target.pointer_size();
    let start = group.first().map_or(0, |first| if abi == Abi::Msvc { 0 } else { first.offset });
    let mut table = Vtable::new(abi, Default::default());
    table.type_name = Some(class_layout.class().name.as_str().into());
    for part in group {
        table
            .slots
            .extend(part.header.iter().filter_map(|&entry| header_slot(class_layout, entry)));
        let first = table.slots.len();
        table.slots.extend(part.slots.iter().map(|slot| function_slot(class_layout, slot)));
        let mut point = AddressPoint::new(first as u64 * word, first..table.slots.len());
        point.object_offset = Some(part.offset as i64 - start as i64);
        point.base =
            Some(class_layout.name_of(class_layout.layout.subobject(part.subobject).class).into());
        table.address_points.push(point);
    }
    for (index, slot) in table.slots.iter_mut().enumerate() {
        slot.offset = index as u64 * word;
    }
    table
}

/// `None` for MSVC's locator, which lies before the table's symbol.
fn header_slot(class_layout: &ClassLayout, entry: HeaderEntry) -> Option<Slot> {
    let (kind, value, class) = match entry {
        HeaderEntry::VcallOffset(offset) => (SlotKind::VcallOffset, Some(offset), None),
        HeaderEntry::VbaseOffset { base, offset } => {
            (SlotKind::VbaseOffset, Some(offset), Some(base))
        }
        HeaderEntry::OffsetToTop(offset) => (SlotKind::OffsetToTop, Some(offset), None),
        HeaderEntry::TypeInfo(class) => (SlotKind::Rtti, None, Some(class)),
        HeaderEntry::Locator { .. } => return None,
    };
    let mut slot = Slot::new(0, kind);
    slot.value = value;
    slot.name = class.map(|class| Name::from(class_layout.name_of(class)));
    Some(slot)
}

fn function_slot(class_layout: &ClassLayout, slot: &abi::Slot) -> Slot {
    let kind = match (slot.state, slot.kind) {
        (SlotState::Pure, _) => SlotKind::Pure,
        (SlotState::Deleted, _) => SlotKind::Deleted,
        (SlotState::Unused, _) => SlotKind::Vacant,
        (_, abi::SlotKind::Method) => SlotKind::Method,
        (_, abi::SlotKind::CompleteDestructor) => SlotKind::CompleteDestructor,
        (_, abi::SlotKind::DeletingDestructor | abi::SlotKind::ScalarDeletingDestructor) => {
            SlotKind::DeletingDestructor
        }
    };
    let mut entry = Slot::new(0, kind);
    entry.name = Some(slot.overrider.name(&class_layout.header.classes).into());
    entry.origin = origin(class_layout, slot);
    entry.thunk = slot.is_thunk().then(|| Box::new(thunk(slot)));
    entry
}

fn thunk(slot: &abi::Slot) -> Thunk {
    let (this, result) = (slot.this_adjustment, slot.return_adjustment);
    let read_from = |dynamic| match dynamic {
        DynamicAdjustment::VcallOffset(lookup) => lookup.entry_offset,
        DynamicAdjustment::Vtordisp { offset, .. } => offset,
    };
    Thunk {
        this: Adjustment { fixed: this.fixed, virtual_offset: this.dynamic.map(read_from) },
        result: (!result.is_identity()).then(|| Adjustment {
            fixed: result.offset as i64,
            virtual_offset: result.virtual_base.map(|lookup| lookup.entry_offset),
        }),
    }
}

fn origin(class_layout: &ClassLayout, slot: &abi::Slot) -> Option<Origin> {
    if slot.state != SlotState::Callable {
        None
    } else if slot.overrider.class != class_layout.id {
        Some(Origin::Inherited)
    } else if slot.introduced_by.class == class_layout.id {
        Some(Origin::New)
    } else {
        Some(Origin::Override)
    }
}
