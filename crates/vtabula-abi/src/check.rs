//! The rules of C++ that one class definition can break by itself.

use crate::id_map::IdSet;
use crate::limits::{MAX_ALIGN, MAX_SIZE};
use crate::{Class, ClassId, Error, ErrorKind, Field, Place, Primitive, Type};

pub(crate) fn definition(classes: &[Class], id: ClassId) -> Result<(), Error> {
    let class = &classes[id];
    let name = &class.name;
    let invalid = |place, message| Err(Error::new(id, place, ErrorKind::Invalid, message));

    if let Some(fault) = [class.align, class.pack].into_iter().find_map(alignment_fault) {
        return invalid(Place::Class, format!("`{name}` {fault}"));
    }
    let mut seen = IdSet::default();
    for (at, base) in class.bases.iter().enumerate() {
        let (place, base_name) = (Place::Base(at), &classes[base.class].name);
        if classes[base.class].is_final {
            let message = format!("`{name}` derives from `{base_name}`, which is final");
            return Err(Error::new(id, place, ErrorKind::Final, message));
        } else if class.is_union || classes[base.class].is_union {
            let rule = "a union can neither have nor be a base";
            return invalid(place, format!("`{name}` derives from `{base_name}`, but {rule}"));
        } else if class.bases.len() > 1 && !seen.insert(base.class) {
            return invalid(place, format!("`{name}` names `{base_name}` as a direct base twice"));
        }
    }
    for (at, field) in class.fields.iter().enumerate() {
        if let Some(fault) = field_fault(field) {
            return invalid(Place::Field(at), format!("field `{name}::{}` {fault}", field.name));
        }
    }
    for (at, method) in class.methods.iter().enumerate() {
        if let Some(unknown) = method.returns.filter(|class| class.0 >= classes.len()) {
            return Err(Error::unknown_class(classes, id, Place::Method(at), unknown));
        } else if class.is_union && method.is_virtual {
            let message = format!("union `{name}` cannot have the virtual `{}`", method.name);
            return invalid(Place::Method(at), message);
        }
    }
    Ok(())
}

fn alignment_fault(align: Option<u64>) -> Option<String> {
    let align = align.filter(|&align| !align.is_power_of_two() || align > MAX_ALIGN)?;
    Some(format!("has an alignment of {align}, which is not a power of two up to {MAX_ALIGN}"))
}

fn field_fault(field: &Field) -> Option<String> {
    use Primitive::*;
    let element_align = match field.ty.elements() {
        (Type::Opaque { align, .. }, _) => Some(*align),
        _ => None,
    };
    let is_integer = matches!(
        field.ty,
        Type::Primitive(Bool | Char | Short | Int | Long | LongLong | Int128 | WChar | Pointer)
    );
    match field.bit_width {
        Some(_) if !is_integer => Some("is a bit-field, but no integer".to_owned()),
        Some(0) if !field.name.is_empty() => Some("has a name, but no width".to_owned()),
        Some(width) if width > MAX_SIZE => Some(format!("cannot be {width} bits wide")),
        _ => [field.align, element_align].into_iter().find_map(alignment_fault),
    }
}
