//! The bytes of an object: pointers, fields and padding.

use serde::Serialize;
use vtabula_abi::{SubobjectId, Type};
use vtabula_bind::Classes;

use super::ClassLayout;
use crate::render::style::{CAUTION, DIM, GOOD, INTERFACE, PLAIN};
use crate::render::{Table, Text, count, grouped};

/// The picture shows where a part lies within a word of this many bytes.
const WORD: u128 = 8;

/// A stretch of an object. Bits are `u128`, which holds eight times any size.
pub struct ObjectPart<'h> {
    pub bit_offset: u128,
    pub bits: u128,
    pub kind: PartKind,
    /// A field's name and type.
    pub field: Option<(&'h str, &'h str)>,
    /// The subobject that the part belongs to; `None` for padding.
    pub owner: Option<SubobjectId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PartKind {
    EmptyBase,
    Vptr,
    Vbptr,
    Vtordisp,
    Field,
    BitField,
    Padding,
}

/// Every part of a complete object, in order.
pub fn parts<'h>(class_layout: &ClassLayout<'h>) -> Vec<ObjectPart<'h>> {
    let ClassLayout { header, layout, .. } = *class_layout;
    let pointer = header.target.pointer_size();
    let part = |kind, offset: u64, size: u64, owner| ObjectPart {
        bit_offset: bits(offset),
        bits: bits(size),
        kind,
        field: None,
        owner: Some(owner),
    };

    let mut parts = Vec::new();
    parts.extend(
        layout.vtables.iter().map(|t| part(PartKind::Vptr, t.offset, pointer, t.subobject)),
    );
    parts.extend(
        layout.vbtables.iter().map(|t| part(PartKind::Vbptr, t.offset, pointer, t.subobject)),
    );
    for base in layout.virtual_bases.iter().filter(|base| base.has_vtordisp) {
        parts.push(part(PartKind::Vtordisp, base.offset - 4, 4, base.subobject));
    }
    for (index, subobject) in layout.subobjects.iter().enumerate() {
        let owner = SubobjectId(index);
        // A class has a layout only if its bases have.
        let Ok(own_layout) = &header.layouts[subobject.class] else { continue };
        if own_layout.is_empty && owner != SubobjectId::COMPLETE {
            parts.push(part(PartKind::EmptyBase, subobject.offset, 0, owner));
        }
        let fields = header.classes[subobject.class].fields.iter();
        let types = &header.details[subobject.class].field_types;
        for ((field, ty), &bit_offset) in fields.zip(types).zip(&own_layout.field_bit_offsets) {
            let (kind, width) = match field.bit_width {
                // An unnamed bit-field is padding.
                Some(_) if field.name.is_empty() => continue,
                Some(width) => (PartKind::BitField, width.into()),
                None => {
                    (PartKind::Field, bits(size_of(&field.ty, field.no_unique_address, header)))
                }
            };
            parts.push(ObjectPart {
                bit_offset: bits(subobject.offset) + u128::from(bit_offset),
                bits: width,
                kind,
                field: Some((&field.name, ty)),
                owner: Some(owner),
            });
        }
    }
    parts.sort_by_key(|part| (part.bit_offset, part.bits > 0));
    with_padding(parts, bits(layout.size))
}

fn bits(bytes: u64) -> u128 {
    u128::from(bytes) * 8
}

/// The room that a field takes. If it `may_overlap`, other fields can lie in its tail padding.
fn size_of(ty: &Type, may_overlap: bool, header: &Classes) -> u64 {
    match ty {
        Type::Primitive(primitive) => header.target.extent(*primitive).size,
        Type::Class(class) => {
            let Ok(layout) = &header.layouts[*class] else { return 0 };
            if !may_overlap || header.target.abi() == vtabula_abi::Abi::Msvc {
                layout.size
            } else if layout.is_empty {
                0
            } else {
                layout.data_size
            }
        }
        Type::Array(element, length) => size_of(element, false, header) * length,
        Type::Opaque { size, .. } => *size,
    }
}

fn with_padding(parts: Vec<ObjectPart<'_>>, end: u128) -> Vec<ObjectPart<'_>> {
    let padding = |from: u128, to: u128| {
        // The rest of a byte is told apart from whole bytes.
        let whole = from.next_multiple_of(8).min(to);
        [(from, whole), (whole.max(from), to)].into_iter().filter(|(from, to)| from < to).map(
            |(from, to)| ObjectPart {
                bit_offset: from,
                bits: to - from,
                kind: PartKind::Padding,
                field: None,
                owner: None,
            },
        )
    };
    let mut padded = Vec::new();
    let mut filled = 0;
    for part in parts {
        padded.extend(padding(filled, part.bit_offset));
        filled = filled.max(part.bit_offset + part.bits);
        padded.push(part);
    }
    padded.extend(padding(filled, end));
    padded
}

pub fn draw(parts: &[ObjectPart], class_layout: &ClassLayout) -> Table {
    let mut drawing = Table::new([">", "", ">", "", ""]).indent(2);
    for part in parts {
        let (byte, bit) = (part.bit_offset / 8, part.bit_offset % 8);
        let in_bits = part.kind == PartKind::BitField || bit > 0 || part.bits % 8 > 0;
        let offset = if in_bits { format!("+{byte}.{bit}") } else { format!("+{byte}") };
        let size =
            if in_bits { count(part.bits, "bit") } else { format!("{} B", grouped(part.bits / 8)) };
        let (style, what) = match (part.kind, part.field) {
            (_, Some((name, ty))) => (PLAIN, Text::from(declaration(ty, name))),
            (PartKind::Vptr, _) => (GOOD, Text::styled(GOOD, "vptr")),
            (PartKind::Vbptr, _) => (GOOD, Text::styled(GOOD, "vbptr")),
            (PartKind::Vtordisp, _) => (GOOD, Text::styled(GOOD, "vtordisp")),
            (PartKind::EmptyBase, _) => (DIM, Text::styled(DIM, "empty base")),
            _ => (CAUTION, Text::styled(CAUTION, "padding")),
        };
        let picture = Text::styled(style, picture(part));
        drawing.row([
            Text::styled(DIM, offset),
            picture,
            size.into(),
            what,
            owner(part, class_layout),
        ]);
    }
    drawing
}

/// The bytes of a word that the part touches; all of them if it runs past the word's end.
fn picture(part: &ObjectPart) -> String {
    let first = part.bit_offset / 8;
    let length = if part.bits == 0 { 0 } else { (part.bit_offset + part.bits).div_ceil(8) - first };
    let (start, length) =
        if first % WORD + length > WORD { (0, WORD) } else { (first % WORD, length) };
    let mark = if part.kind == PartKind::Padding { "·" } else { "■" };
    " ".repeat(start as usize) + &mark.repeat(length as usize)
}

/// A field as C++ declares it: `char *name`, `int ids[4]`, `void (*call)(int)`.
fn declaration(ty: &str, name: &str) -> String {
    let after_arguments = ty.rfind('>').unwrap_or(0);
    let find = |mark: &str| ty[after_arguments..].find(mark).map(|at| at + after_arguments);
    let place = find("*)").or(find("&)")).map(|at| at + 1).or(find("[")).unwrap_or(ty.len());
    let (before, after) = ty.split_at(place);
    let space = if name.is_empty() || before.ends_with(['*', '&', ' ']) { "" } else { " " };
    format!("{before}{space}{name}{after}")
}

/// The base that a part belongs to, if it is not the class's own.
fn owner(part: &ObjectPart, class_layout: &ClassLayout) -> Text {
    let Some(owner) = part.owner.filter(|&owner| owner != SubobjectId::COMPLETE) else {
        return Text::default();
    };
    let base = class_layout.layout.subobject(owner);
    let kind = if base.is_virtual { "virtual " } else { "" };
    Text::styled(DIM, kind).with(INTERFACE, class_layout.name_of(base.class))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_read_as_declarations() {
        assert_eq!(declaration("const char *", "name"), "const char *name");
        assert_eq!(declaration("int[4][2]", "ids"), "int ids[4][2]");
        assert_eq!(declaration("void (*)(int)", "call"), "void (*call)(int)");
        assert_eq!(declaration("box<void (*)(int[])>", "b"), "box<void (*)(int[])> b");
    }
}
