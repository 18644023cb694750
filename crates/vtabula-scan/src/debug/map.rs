//! Mach-O's debug map. Until `dsymutil` runs, the DWARF stays in the object files, and the linked
//! file only lists them, with the address that each of their functions got.

use std::path::Path;
use std::time::UNIX_EPOCH;

use object::read::archive::ArchiveFile;
use object::read::macho::Nlist;
use object::{
    Endianness, File, Object, ObjectMapFile, ObjectSection, ObjectSymbol, RelocationTarget, macho,
};
use rustc_hash::FxHashMap;

use super::locate::{Gaps, first_match, path_from};
use super::{Addresses, DwarfFile, has_dwarf};
use crate::Binary;
use crate::image::{Symbol, signed};
use crate::model::Address;

/// What became of one object file's code and constants in the image.
#[derive(Default)]
pub(crate) struct Relinked<'a> {
    /// The image's address for each function's address in the object file.
    functions: FxHashMap<u64, Address>,
    /// The sections of constants, each after its address in the object file.
    constants: Vec<(u64, &'a [u8])>,
    /// The places in those that hold a pointer, with the function in the image that it leads to.
    pointers: FxHashMap<u64, Option<Address>>,
}

/// Eight bytes of a constant.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Word {
    Number(u64),
    /// The address of a function in the image.
    Function(Address),
    /// The address of anything else.
    Pointer,
}

impl Relinked<'_> {
    pub fn function(&self, address: u64) -> Option<Address> {
        self.functions.get(&address).copied()
    }

    /// What the object file has at `address`. The map does not list private constants, so they
    /// have to be found by their contents.
    pub fn word(&self, address: u64) -> Option<Word> {
        if let Some(function) = self.pointers.get(&address) {
            return Some(function.map_or(Word::Pointer, Word::Function));
        }
        let number = self.constants.iter().find_map(|&(start, data)| {
            signed(data.get(usize::try_from(address.checked_sub(start)?).ok()?..)?, 8)
        });
        number.map(|number| Word::Number(number as u64))
    }
}

type Members<'a> = FxHashMap<&'a [u8], &'a [u8]>;

/// The object files that `file` lists. `symbols` are its own.
pub(crate) fn object_files<'a>(
    binary: &'a Binary,
    file: &File<'a>,
    symbols: &[Symbol<'a>],
    gaps: &mut Gaps,
) -> Vec<DwarfFile<'a>> {
    let map = file.object_map();
    if map.objects().is_empty() {
        return Vec::new();
    }
    let mut listed = vec![FxHashMap::default(); map.objects().len()];
    for entry in map.symbols() {
        listed[entry.object_index()].insert(entry.name(), Address(entry.address()));
    }
    let globals: FxHashMap<&[u8], Address> =
        symbols.iter().filter_map(|it| Some((it.name.as_bytes(), it.address?))).collect();
    let (times, mut archives) = (modification_times(file), FxHashMap::default());

    let mut found = Vec::new();
    for (object, listed) in map.objects().iter().zip(listed) {
        let data = match object.member() {
            None => open(binary, object, gaps, |path, data| {
                let time =
                    path.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
                let expected = times.get(object.path()).filter(|&&expected| expected != 0);
                let is_object = File::parse(data).ok()?.kind() == object::ObjectKind::Relocatable;
                (is_object && expected.is_none_or(|&it| it == time.as_secs())).then_some(data)
            }),
            Some(member) => {
                let members = archives.entry(object.path());
                let members = members
                    .or_insert_with(|| open(binary, object, gaps, |_, data| members_of(data)));
                members.as_ref().and_then(|members| members.get(member).copied())
            }
        };
        if let Some(data) = data
            && let Some(parsed) = File::parse(data).ok().filter(has_dwarf)
            && parsed.architecture() == file.architecture()
        {
            let address_of = |symbol: &object::Symbol<'a, '_>| {
                let name = symbol.name_bytes().ok()?;
                let global =
                    || globals.get(name.strip_prefix(b"_")?).filter(|_| symbol.is_undefined());
                listed.get(name).or_else(global).copied()
            };
            found.push(DwarfFile {
                data,
                addresses: Addresses::Relinked(relink(&parsed, address_of)),
            });
        }
    }
    found
}

fn open<'a, T>(
    binary: &'a Binary,
    object: &ObjectMapFile<'_>,
    gaps: &mut Gaps,
    accept: impl FnMut(&Path, &'a [u8]) -> Option<T>,
) -> Option<T> {
    let path = path_from(object.path());
    let beside = binary.path()?.parent()?.join(path.file_name()?);
    first_match(binary, Some(&path), [path.clone(), beside], gaps, accept)
}

fn members_of(data: &[u8]) -> Option<Members<'_>> {
    let members = ArchiveFile::parse(data).ok()?.members().map_while(Result::ok);
    Some(members.filter_map(|member| Some((member.name(), member.data(data).ok()?))).collect())
}

/// When each object file was last changed, as the linker saw it; 0 in a reproducible build.
fn modification_times<'a>(file: &File<'a>) -> FxHashMap<&'a [u8], u64> {
    const ENDIAN: Endianness = Endianness::Little;
    let File::MachO64(file) = file else { return FxHashMap::default() };
    let table = file.macho_symbol_table();
    let objects = table.iter().filter(|entry| entry.n_type().stab() == Some(macho::N_OSO));
    let time = |entry: &macho::Nlist64<_>| {
        Some((entry.name(ENDIAN, table.strings()).ok()?, entry.n_value(ENDIAN)))
    };
    objects.filter_map(time).collect()
}

fn relink<'a>(
    file: &File<'a>,
    address_of: impl Fn(&object::Symbol<'a, '_>) -> Option<Address>,
) -> Relinked<'a> {
    let defined = file.symbols().filter(|symbol| symbol.is_definition());
    let functions = defined.filter_map(|symbol| Some((symbol.address(), address_of(&symbol)?)));
    let mut relinked = Relinked { functions: functions.collect(), ..Relinked::default() };
    for section in file.sections().filter(|section| section.name() == Ok("__const")).take(2) {
        relinked.constants.push((section.address(), section.data().unwrap_or_default()));
        for (offset, relocation) in section.relocations() {
            let function = match relocation.target() {
                RelocationTarget::Symbol(index) => {
                    file.symbol_by_index(index).ok().and_then(|it| {
                        address_of(&it).or_else(|| {
                            relinked.function(it.address()).filter(|_| it.is_definition())
                        })
                    })
                }
                _ => None,
            };
            relinked.pointers.insert(section.address().wrapping_add(offset), function);
        }
    }
    relinked
}
