//! Says what is wrong with a file that cannot be read.

use object::read::elf::FileHeader;
use object::{LittleEndian, elf};

use crate::Error;

const SIGNATURES: &[(&[u8], &str)] = &[
    (b"#!", "a script"),
    (b"BC\xc0\xde", "LLVM bitcode, which has no layout until it is linked"),
    (b"\xde\xc0\x17\x0b", "LLVM bitcode, which has no layout until it is linked"),
    (b"\0asm", "a WebAssembly module"),
    (b"Microsoft C/C++ MSF", "a PDB; give the program that it belongs to"),
    (b"--- !tapi", "a text stub that stands in for a library"),
    (b"PK\x03\x04", "a zip archive"),
    (b"\x1f\x8b", "compressed with gzip"),
    (b"\xfd7zXZ", "compressed with xz"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd"),
];

const BINARY_SIGNATURES: &[&[u8]] =
    &[b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xca\xfe\xba", b"!<arch>"];

/// The error for a file whose format `object` does not recognize.
pub(super) fn unrecognized(data: &[u8]) -> Error {
    if BINARY_SIGNATURES.iter().any(|signature| data.starts_with(signature)) {
        return Error::Corrupt("its header is incomplete or invalid".into());
    }
    let known = SIGNATURES.iter().find(|(signature, _)| data.starts_with(signature));
    let start = &data[..data.len().min(4096)];
    Error::NotABinary(match known {
        Some((_, what)) => (*what).into(),
        None if data.is_empty() => "empty".into(),
        None if start.contains(&0) => "data of an unknown kind".into(),
        None => describe_text(&String::from_utf8_lossy(start)),
    })
}

fn describe_text(text: &str) -> String {
    let arguments = |command: &str| {
        text.match_indices(command)
            .find_map(|(at, _)| text[at + command.len()..].trim_start().strip_prefix('('))
    };
    let inputs = arguments("GROUP").or_else(|| arguments("INPUT"));
    match inputs.and_then(|inputs| inputs.split([' ', ',', ')', '\n']).find(|s| !s.is_empty())) {
        Some(input) => format!("a linker script that stands in for {input}"),
        None if arguments("OUTPUT_FORMAT").is_some() || text.contains("SECTIONS") => {
            "a linker script".into()
        }
        None => "text".into(),
    }
}

/// Fails if `offset` and `size`, from a header, reach past the end of `data`.
pub(super) fn check_length(data: &[u8], (offset, size): (u64, u64)) -> Result<(), Error> {
    let (expected, actual) = (offset.saturating_add(size), data.len() as u64);
    if size > 0 && expected > actual { Err(Error::Truncated { expected, actual }) } else { Ok(()) }
}

/// Fails if `data` is an ELF file that ends before its section headers do.
pub(super) fn check_elf_length(data: &[u8]) -> Result<(), Error> {
    fn section_headers<Elf: FileHeader<Endian = LittleEndian>>(data: &[u8]) -> Option<(u64, u64)> {
        let header = Elf::parse(data).ok().filter(|header| header.is_little_endian())?;
        let count = u64::from(header.e_shnum(LittleEndian));
        let size = count * u64::from(header.e_shentsize(LittleEndian));
        Some((header.e_shoff(LittleEndian).into(), size))
    }
    section_headers::<elf::FileHeader64<_>>(data)
        .or_else(|| section_headers::<elf::FileHeader32<_>>(data))
        .map_or(Ok(()), |range| check_length(data, range))
}
