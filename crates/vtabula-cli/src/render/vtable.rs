//! The one drawing of a vtable, whether it was read from a binary or computed from a header.

use vtabula_scan::model::{
    Abi, AddressPoint, Adjustment, Name, Origin, Slot, SlotKind, Source, Vtable,
};

use super::style::{CAUTION, DIM, GOOD, HEADING, INTERFACE, TYPE};
use super::{Table, Text, count};

/// Stands for a name or a number that the file does not tell.
pub const UNKNOWN: &str = "?";
pub const NO_FUNCTIONS: &str = "no functions";

/// What a table is of: `vtable for Dog`, `vtable for EBook as dyn FileType`.
pub fn title(table: &Vtable) -> Text {
    titles(table).next().unwrap_or_default()
}

/// One title for each of the identical tables that the compiler merged into this one.
pub fn titles(table: &Vtable) -> impl Iterator<Item = Text> {
    table.identities().map(|(type_name, interface)| title_for(table, type_name, interface))
}

fn title_for(table: &Vtable, type_name: Option<&Name>, interface: Option<&Name>) -> Text {
    let noun = match table.abi {
        Abi::Msvc => "vftable",
        _ if table.construction => "construction vtable",
        Abi::ItaniumRelative => "relative vtable",
        _ => "vtable",
    };
    let start = Text::styled(HEADING, format_args!("{noun} for "));
    let has_interface = interface.is_some();
    let type_name = Text::styled(TYPE.bold(), type_name.map_or(UNKNOWN, |name| name));
    let interface = Text::styled(INTERFACE.bold(), interface.map_or(UNKNOWN, |name| name));
    if table.construction {
        start.append(&interface).with(HEADING, " in ").append(&type_name)
    } else if table.abi == Abi::Rust {
        start.append(&type_name).with(HEADING, " as dyn ").append(&interface)
    } else if has_interface {
        start.append(&type_name).with(HEADING, " as ").append(&interface)
    } else {
        start.append(&type_name)
    }
}

/// Where a table is in its file: `40 bytes at 0x3d48`.
pub fn place(table: &Vtable) -> String {
    let member = table.member.as_ref().map(|member| format!(" in {member}")).unwrap_or_default();
    let doubt = if table.end_in_doubt { "; its end is in doubt" } else { "" };
    format!("{} at {:#x}{member}{doubt}", count(table.bytes, "byte"), table.address)
}

/// One entry of a drawn table.
pub struct Row<'t> {
    /// `None` after an address point that no function follows.
    pub slot: Option<&'t Slot>,
    /// The address point, if it is here.
    pub point: Option<&'t AddressPoint>,
    /// The base that this row's vptr belongs to, unless that is the object's first vptr.
    pub base: Option<&'t str>,
}

/// The entries of `table`, with each table of an Itanium group apart.
pub fn sections<'t>(table: &'t Vtable) -> Vec<Vec<Row<'t>>> {
    let row = |index: usize, section: Option<&'t AddressPoint>| Row {
        slot: Some(&table.slots[index]),
        point: section.filter(|point| point.offset == table.slots[index].offset),
        base: section
            .filter(|point| point.object_offset != Some(0))
            .and_then(|p| p.base.as_deref()),
    };
    let mut sections = Vec::new();
    let mut next = 0;
    for point in &table.address_points {
        let mut rows: Vec<Row> =
            (next..point.slots.end).map(|index| row(index, Some(point))).collect();
        if rows.iter().all(|row| row.point.is_none()) {
            rows.push(Row { slot: None, point: Some(point), base: None });
        }
        sections.push(rows);
        next = point.slots.end;
    }
    if next < table.slots.len() {
        sections.push((next..table.slots.len()).map(|index| row(index, None)).collect());
    }
    sections
}

/// The table slot by slot. A bracket joins what one vptr reaches, and an arrow marks where it
/// points.
pub fn draw(table: &Vtable) -> Table {
    let mut drawing = Table::new([">", ">", "", "", "", ""]).indent(2);
    for rows in sections(table) {
        for (index, row) in rows.iter().enumerate() {
            let arrow = row.point.map(|point| format!("{} → ", pointer(table, point)));
            let margin =
                Text::from(arrow.unwrap_or_default()).with(DIM, bracket(index, rows.len()));
            let Some(slot) = row.slot else {
                drawing.row([margin, Text::default(), Text::styled(DIM, NO_FUNCTIONS)]);
                continue;
            };
            drawing.row([margin].into_iter().chain(cells(slot, row.base)));
        }
    }
    drawing
}

/// The chosen slots of a table, each with its distance from the address that its vptr holds.
pub fn draw_some(table: &Vtable, is_chosen: impl Fn(&Slot) -> bool) -> Table {
    let mut drawing = Table::new([">", ">", "", "", "", ""]).indent(2);
    for point in &table.address_points {
        for slot in table.slots_at(point).iter().filter(|slot| is_chosen(slot)) {
            let margin =
                format!("{}, slot {} →", pointer(table, point), slot.offset - point.offset);
            drawing.row([margin.into()].into_iter().chain(cells(slot, None)));
        }
    }
    drawing
}

fn cells(slot: &Slot, base: Option<&str>) -> [Text; 5] {
    [
        Text::styled(DIM, format_args!("+{}", slot.offset)),
        slot.kind.name().into(),
        content(slot),
        remarks(slot, base, slot.origin),
        Text::styled(DIM, source(slot.source.as_deref()).unwrap_or_default()),
    ]
}

/// The part of a bracket that stands beside one of `rows` rows.
pub fn bracket(row: usize, rows: usize) -> char {
    match (row == 0, row + 1 == rows) {
        (true, true) => '[',
        (true, false) => '┌',
        (false, false) => '│',
        (false, true) => '└',
    }
}

/// What points to an address point.
pub fn pointer(table: &Vtable, point: &AddressPoint) -> String {
    match (table.abi, point.object_offset) {
        (Abi::Rust, _) => "&dyn".to_owned(),
        (_, Some(offset)) => format!("vptr at {offset}"),
        (_, None) => "vptr".to_owned(),
    }
}

/// What a slot holds: a number, else a name, else an address.
pub fn content(slot: &Slot) -> Text {
    match (slot.value, slot.name.as_ref().or(slot.symbol.as_ref()), slot.target) {
        (Some(value), ..) => value.to_string().into(),
        (_, Some(name), _) => match slot.kind {
            SlotKind::Pure | SlotKind::Deleted => Text::styled(CAUTION, name),
            SlotKind::Rtti => Text::styled(TYPE, name.trim_start_matches("typeinfo for ")),
            SlotKind::Supertrait => Text::styled(INTERFACE, name),
            _ => Text::from(&**name),
        },
        (.., Some(address)) => Text::styled(DIM, format_args!("{address:#x}")),
        _ if matches!(slot.kind, SlotKind::Drop | SlotKind::Vacant | SlotKind::Rtti) => {
            Text::styled(DIM, "null")
        }
        _ => Text::styled(DIM, UNKNOWN),
    }
}

/// What else there is to say of a slot.
pub fn remarks(slot: &Slot, base: Option<&str>, origin: Option<Origin>) -> Text {
    let mut remarks = Vec::new();
    if let (SlotKind::OffsetToTop, Some(base)) = (slot.kind, base) {
        remarks.push(Text::styled(DIM, "from ").with(INTERFACE, base));
    }
    if let (SlotKind::VbaseOffset, Some(base)) = (slot.kind, &slot.name) {
        remarks.push(Text::styled(DIM, "to ").with(INTERFACE, base));
    }
    if origin == Some(Origin::Override) {
        remarks.push(Text::styled(GOOD, "override"));
    }
    if let Some(thunk) = &slot.thunk {
        let steps = [adjustment("this", Some(thunk.this)), adjustment("result", thunk.result)];
        let steps: Vec<String> = steps.into_iter().flatten().collect();
        remarks.push(Text::styled(CAUTION, format_args!("thunk: {}", steps.join(", "))));
    }
    if let Some(shared) = &slot.shared {
        let remark = match (&slot.name, &shared.names[..]) {
            (None, [other]) => format!("code shared with {other}"),
            _ => format!("code shared by {}", count(shared.count, "function")),
        };
        remarks.push(Text::styled(CAUTION, remark));
    }
    remarks.into_iter().reduce(|all, next| all.with(DIM, ", ").append(&next)).unwrap_or_default()
}

/// `this - 16`, or `this + [-24]` for an amount that is read from that place at run time.
fn adjustment(pointer: &str, adjustment: Option<Adjustment>) -> Option<String> {
    let Adjustment { fixed, virtual_offset } =
        adjustment.filter(|a| *a != Adjustment::default())?;
    let fixed = match fixed {
        0 => String::new(),
        ..0 => format!(" - {}", fixed.unsigned_abs()),
        1.. => format!(" + {fixed}"),
    };
    let read = virtual_offset.map(|place| format!(" + [{place}]")).unwrap_or_default();
    Some(format!("{pointer}{fixed}{read}"))
}

/// `zoo.cpp:12`, or `ptr/mod.rs:805` where the file's name says little. JSON has the whole path.
pub fn source(source: Option<&Source>) -> Option<String> {
    let source = source?;
    let mut path = source.file.rsplit(['/', '\\']);
    Some(match (path.next()?, path.next()) {
        ("mod.rs", Some(folder)) => format!("{folder}/mod.rs:{}", source.line),
        (file, _) => format!("{file}:{}", source.line),
    })
}

/// A VTT, from each entry's table and the offset into it.
pub fn draw_vtt<'t>(
    entries: impl ExactSizeIterator<Item = Option<(&'t Vtable, u64)>>,
    pointer_size: u64,
) -> Table {
    let mut drawing = Table::new([">", ">", ""]).indent(2);
    let rows = entries.len();
    for (index, entry) in entries.enumerate() {
        let place = entry.map_or(UNKNOWN.to_owned(), |(table, offset)| {
            format!("{} +{offset}", title(table).as_str())
        });
        let offset = Text::styled(DIM, format_args!("+{}", index as u64 * pointer_size));
        drawing.row([Text::styled(DIM, bracket(index, rows)), offset, place.into()]);
    }
    drawing
}

pub fn vtt_title(type_name: Option<&str>) -> Text {
    Text::styled(HEADING, "VTT for ").with(TYPE.bold(), type_name.unwrap_or(UNKNOWN))
}
