//! Places data members and bit-fields.

use super::record::RecordBuilder;
use crate::{Error, ErrorKind, Extent, Place, Type};

/// The integer that a run of bit-fields is filling. It ends where the class so far does.
#[derive(Clone, Copy)]
struct AllocationUnit {
    size: u64,
    free_bits: u64,
}

impl RecordBuilder<'_> {
    /// Gives each field's offset in bits.
    pub fn place_fields(&mut self) -> Result<Vec<u64>, Error> {
        let mut unit = None;
        let fields = self.class.fields.iter().enumerate().map(|(index, field)| {
            let extent = self.measure_field(index)?;
            let open = unit.take();
            let bit_offset = match field.bit_width {
                None => {
                    self.align = self.align.max(extent.align);
                    self.append(extent) * 8
                }
                Some(width) if width > extent.size * 8 => {
                    let (class, field) = (&self.class.name, &field.name);
                    let message =
                        format!("MSVC allows `{class}::{field}` no more bits than its type");
                    return Err(Error::new(
                        self.id,
                        Place::Field(index),
                        ErrorKind::Invalid,
                        message,
                    ));
                }
                Some(0) => self.close_unit(open, extent) * 8,
                Some(width) => {
                    let (bit_offset, rest) = self.place_bits(open, extent, width);
                    unit = Some(rest);
                    bit_offset
                }
            };
            self.cx.check_size(self.id, Place::Field(index), self.size)?;
            Ok(bit_offset)
        });
        fields.collect()
    }

    fn append(&mut self, extent: Extent) -> u64 {
        let offset = if self.class.is_union { 0 } else { self.size.next_multiple_of(extent.align) };
        self.size = self.size.max(offset + extent.size);
        offset
    }

    /// A bit-field joins the open unit only if their types have one size.
    fn place_bits(
        &mut self,
        open: Option<AllocationUnit>,
        ty: Extent,
        width: u64,
    ) -> (u64, AllocationUnit) {
        let fits = |unit: &AllocationUnit| unit.size == ty.size && unit.free_bits >= width;
        let (bit_offset, free_bits) = match open.filter(fits) {
            _ if self.class.is_union => (self.append(ty), ty.size * 8),
            Some(unit) => (self.size * 8 - unit.free_bits, unit.free_bits),
            None => {
                self.align = self.align.max(ty.align);
                (self.append(ty) * 8, ty.size * 8)
            }
        };
        (bit_offset, AllocationUnit { size: ty.size, free_bits: free_bits - width })
    }

    /// A bit-field of no width does nothing, unless it follows another.
    fn close_unit(&mut self, open: Option<AllocationUnit>, ty: Extent) -> u64 {
        match open {
            None => self.append(Extent { size: 0, align: 1 }),
            Some(_) if self.class.is_union => self.append(ty),
            Some(_) => {
                self.align = self.align.max(ty.align);
                self.append(Extent { size: 0, ..ty })
            }
        }
    }

    /// The field's extent after packing. ClassInfo what its type asks of the class.
    fn measure_field(&mut self, index: usize) -> Result<Extent, Error> {
        let field = &self.class.fields[index];
        let Extent { size, align } = self.cx.field_extent(self.id, index)?;
        let mut required = field.align;
        match *field.ty.elements().0 {
            Type::Class(member) => {
                self.ends.ends_with_zero_sized_object =
                    self.infos[member].ends.ends_with_zero_sized_object;
                let stated = self.cx.classes[member].align.map(|_| align);
                required = required.max(stated).max(self.infos[member].required_align);
            }
            Type::Opaque { is_pod: false, .. } => self.ends.ends_with_zero_sized_object = false,
            _ => {}
        }
        if field.bit_width.is_none() {
            self.required_align = self.required_align.max(required);
        }
        let packed = if field.is_packed { 1 } else { self.packed(align) };
        Ok(Extent { size, align: packed.max(required.unwrap_or(1)) })
    }
}
