//! Data members. libclang shows that one is aligned or packed, but not by how much, so the amounts
//! are worked back from the offsets.

use vtabula_abi::{Field, Primitive, Type as FieldType};

use super::Model;
use crate::clang::{Cursor, Kind, Shape, Type};
use crate::read::syntax::field_name;

/// Describes a field of `class`.
pub fn describe<'u>(model: &mut Model<'u>, field: Cursor<'u>, class: Type<'u>) -> Field {
    let mut described = Field::new(field_name(field), field_type(model, field.ty()));
    described.bit_width = field.bit_width();
    described.access = field.access();
    described.is_packed = field.has(Kind::Packed);
    described.no_unique_address =
        field.has(Kind::OtherAttribute) && field.source(false).contains("[[no_unique_address]]");
    let is_typedef_aligned = field.ty().align() > field.ty().canonical().align();
    if field.has(Kind::Aligned) || is_typedef_aligned {
        // Any alignment from the real one up to this puts the field in the same place.
        described.align = class.align().map(|most| alignment_at(field.bit_offset(), most));
    }
    described
}

/// The greatest power of two up to `most` that divides an offset given in bits.
fn alignment_at(bit_offset: Option<u64>, most: u64) -> u64 {
    1 << ((bit_offset.unwrap_or(0) / 8) | most).trailing_zeros()
}

/// The loosest `#pragma pack` that explains where the members of `class` are.
pub fn packing(class: Type<'_>, definition: Cursor<'_>) -> u64 {
    let fields = class.fields().into_iter().filter(|field| field.bit_width().is_none());
    let fields = fields.filter(|field| !field.has(Kind::Packed));
    let fields = fields.map(|field| (field.ty(), field.bit_offset()));
    let bases = class.bases().into_iter();
    let bases =
        bases.filter_map(|base| Some((base.ty(), Some(definition.offset_of_base(base)? * 8))));
    let limits = fields.chain(bases).filter_map(|(ty, offset)| {
        let natural = ty.align().filter(|_| !is_reference(ty))?;
        Some(alignment_at(offset, natural)).filter(|&actual| actual < natural)
    });
    limits.chain(class.align()).min().unwrap_or(1)
}

fn is_reference(ty: Type<'_>) -> bool {
    matches!(ty.shape(), Shape::Reference(_) | Shape::RvalueReference(_))
}

fn field_type<'u>(model: &mut Model<'u>, ty: Type<'u>) -> FieldType {
    let (size, align) = (ty.size().unwrap_or(0), ty.align().unwrap_or(1));
    let primitive = match (ty.shape(), size) {
        (Shape::Record, _) if ty.definition().is_some_and(Cursor::is_unlisted_instance) => {
            return FieldType::Opaque { size, align, is_pod: ty.is_pod() };
        }
        (Shape::Record, _) => return model.id(ty).into(),
        (Shape::Array(element, length), _) => {
            return FieldType::Array(Box::new(field_type(model, element)), length.unwrap_or(0));
        }
        (Shape::Reference(_) | Shape::RvalueReference(_), _) => return Primitive::Reference.into(),
        (Shape::Pointer(_), _) => Some(Primitive::Pointer),
        (Shape::Bool, _) => Some(Primitive::Bool),
        (Shape::Float, _) => Some(Primitive::Float),
        (Shape::Double, _) => Some(Primitive::Double),
        (Shape::Other, _) => None,
        (_, 1) => Some(Primitive::Char),
        (_, 2) => Some(Primitive::Short),
        (_, 4) => Some(Primitive::Int),
        (_, 8) => Some(Primitive::LongLong),
        (_, _) => Some(Primitive::Int128),
    };
    let fits = |&primitive: &Primitive| {
        let extent = model.target.extent(primitive);
        extent.size == size && extent.align <= align
    };
    primitive.filter(fits).map_or(FieldType::Opaque { size, align, is_pod: true }, FieldType::from)
}
