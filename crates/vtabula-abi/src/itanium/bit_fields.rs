//! Bit-fields, as the System V processor ABIs place them.

use crate::{Class, Extent, Field, Primitive, Target};

pub(super) struct Placed {
    pub bit_offset: u64,
    /// What it asks of its class's alignment, in bytes.
    pub align: u64,
}

/// Places a bit-field of type `ty` no earlier than the bit `free`.
pub(super) fn place(
    target: Target,
    class: &Class,
    field: &Field,
    ty: Extent,
    width: u64,
    free: u64,
) -> Placed {
    if width > ty.size * 8 {
        // It starts like the largest integer that fits in it, and the rest is padding.
        let integers = [Primitive::LongLong, Primitive::Int, Primitive::Short, Primitive::Char];
        let fits = integers.into_iter().map(|p| target.extent(p)).find(|e| e.size * 8 <= width);
        let align = fits.map_or(1, |integer| integer.align);
        return Placed { bit_offset: free.next_multiple_of(align * 8), align };
    }

    let is_packed = class.is_packed || field.is_packed;
    let stated = field.align.unwrap_or(0);
    let align_bits = match class.pack {
        _ if width == 0 => ty.align.max(stated) * 8,
        Some(pack) => ty.align.max(stated).min(pack) * 8,
        None if is_packed => (stated * 8).max(1),
        None => ty.align.max(stated) * 8,
    };
    let straddles = class.pack.is_none() && free % align_bits + width > ty.size * 8;
    let bit_offset = if width == 0 || straddles {
        free.next_multiple_of(align_bits)
    } else if stated > 0 && class.pack.is_none_or(|pack| stated <= pack) {
        free.next_multiple_of(stated * 8)
    } else {
        free
    };
    // Only Arm's procedure call standard lets an unnamed bit-field align its class.
    let aligns_class = !field.name.is_empty() || target == Target::AARCH64_LINUX;
    Placed { bit_offset, align: if aligns_class { align_bits.div_ceil(8) } else { 1 } }
}
