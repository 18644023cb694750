//! Tells whether a library has been written to its end.

const ELFCLASS32: u8 = 1;
const ELFDATA2MSB: u8 = 2;

/// Whether `file` is an ELF file that ends before its table of sections does, which linkers put last.
///
/// The loaders of other formats check a file's length. glibc's maps pages that are not there, and
/// crashes on them.
pub fn is_truncated(file: &[u8]) -> bool {
    file.starts_with(b"\x7fELF") && end_of_sections(file).is_none_or(|end| end > file.len() as u64)
}

fn end_of_sections(file: &[u8]) -> Option<u64> {
    let (ei_class, ei_data) = (*file.get(4)?, *file.get(5)?);
    let word = if ei_class == ELFCLASS32 { 4 } else { 8 };
    let is_big_endian = ei_data == ELFDATA2MSB;
    let number = |offset: usize, size: usize| {
        let bytes = file.get(offset..offset + size)?.iter();
        let append = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        Some(if is_big_endian { bytes.fold(0, append) } else { bytes.rfold(0, append) })
    };
    let e_shoff = number(24 + 2 * word, word)?;
    let (e_shentsize, e_shnum) = (number(34 + 3 * word, 2)?, number(36 + 3 * word, 2)?);
    e_shoff.checked_add(e_shentsize * e_shnum)
}
