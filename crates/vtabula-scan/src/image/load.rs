//! Opens the containers (universal files and archives), and hands each file to its format's loader.

use std::path::Path;

use object::read::archive::ArchiveFile;
use object::read::macho::{FatArch, MachOFatFile};
use object::{File, FileKind, Object, ObjectKind, ObjectSection, ObjectSegment, macho as format};

use super::builder::Builder;
use super::identify::{check_elf_length, check_length, unrecognized};
use super::link::Member;
use super::{Image, ImageKind, elf, link, macho, pe};
use crate::{Binary, Error, Result};

/// Real universal files hold at most a handful; Java's class files share their signature.
const MOST_SLICES: u8 = 16;

pub(crate) fn load<'a>(binary: &'a Binary, data: &'a [u8]) -> Result<Vec<Image<'a>>> {
    match FileKind::parse(data) {
        Ok(FileKind::MachOFat32) => universal::<format::FatArch32>(binary, data),
        Ok(FileKind::MachOFat64) => universal::<format::FatArch64>(binary, data),
        _ => Ok(vec![single(binary, data)?]),
    }
}

fn universal<'a, Fat: FatArch>(binary: &'a Binary, data: &'a [u8]) -> Result<Vec<Image<'a>>> {
    if data.get(7).is_some_and(|&count| count > MOST_SLICES) {
        return Err(Error::NotABinary("a Java class, or a corrupt universal file".into()));
    }
    let (mut images, mut unsupported) = (Vec::new(), Vec::new());
    for slice in MachOFatFile::<Fat>::parse(data)?.arches().iter().take(MOST_SLICES.into()) {
        check_length(data, slice.file_range())?;
        match single(binary, slice.data(data)?) {
            Err(error @ Error::Unsupported(_)) => unsupported.push(error),
            image => images.push(image?),
        }
    }
    let Some(first) = images.first_mut() else {
        return Err(unsupported.pop().unwrap_or(Error::Corrupt("it holds no slices".into())));
    };
    first.problems.extend(unsupported.iter().map(|error| format!("a slice is left out: {error}")));
    Ok(images)
}

fn single<'a>(binary: &'a Binary, data: &'a [u8]) -> Result<Image<'a>> {
    if data.starts_with(b"!<arch>\n") || data.starts_with(b"!<thin>\n") {
        return archive(binary, data);
    }
    let file = parse(data)?;
    let kind = match file.kind() {
        ObjectKind::Relocatable => ImageKind::Object,
        ObjectKind::Executable => ImageKind::Executable,
        ObjectKind::Core => return Err(Error::Unsupported("a core dump".into())),
        _ => ImageKind::Library,
    };
    let mut builder = Builder::new(binary, &file, kind, data.len())?;
    if kind == ImageKind::Object {
        link::link(&mut builder, vec![Member { name: None, data, file }])?;
        return Ok(builder.finish());
    }
    builder.add_linked_sections(&file)?;
    match &file {
        File::Elf32(file) => elf::load(&mut builder, file)?,
        File::Elf64(file) => elf::load(&mut builder, file)?,
        File::MachO32(file) => macho::load(&mut builder, file)?,
        File::MachO64(file) => macho::load(&mut builder, file)?,
        File::Pe32(file) => pe::load(&mut builder, file)?,
        File::Pe64(file) => pe::load(&mut builder, file)?,
        _ => return Err(Error::Unsupported("this file format".into())),
    }
    builder.add_symbol_table(&file)?;
    builder.add_debug_info(&file, data)?;
    Ok(builder.finish())
}

/// Parses a file that is no container, and makes sure that all of it is there.
fn parse(data: &[u8]) -> Result<File<'_>> {
    match FileKind::parse(data).map_err(|_| unrecognized(data))? {
        FileKind::DyldCache => return Err(Error::Unsupported("a dyld shared cache".into())),
        FileKind::Elf32 | FileKind::Elf64 => check_elf_length(data)?,
        _ => {}
    }
    let file = File::parse(data)?;
    // `object` stops without a word at the first load command that it cannot read.
    match &file {
        File::MachO32(file) => {
            file.macho_load_commands()?.try_for_each(|command| command.map(drop))?
        }
        File::MachO64(file) => {
            file.macho_load_commands()?.try_for_each(|command| command.map(drop))?
        }
        _ => {}
    }
    for segment in file.segments() {
        // A separate debug file keeps the program headers of the file that it was split from.
        if file.format() != object::BinaryFormat::Elf || file.sections().next().is_none() {
            check_length(data, segment.file_range())?;
        }
    }
    for section in file.sections() {
        check_length(data, section.file_range().unwrap_or_default())?;
    }
    Ok(file)
}

/// Whether an archive's member is part of an import table: in the short form, or as an object file.
fn is_import_member(data: &[u8]) -> bool {
    let is_import_table =
        |section: object::Section| section.name().is_ok_and(|name| name.starts_with(".idata$"));
    match FileKind::parse(data) {
        Ok(FileKind::CoffImport) => true,
        Ok(FileKind::Coff) => {
            File::parse(data).is_ok_and(|file| file.sections().any(is_import_table))
        }
        _ => false,
    }
}

fn archive<'a>(binary: &'a Binary, data: &'a [u8]) -> Result<Image<'a>> {
    let (mut members, mut problems) = (Vec::<Member>::new(), Vec::new());
    let archive = ArchiveFile::parse(data)?;
    let mut has_imports = false;
    // Only the index tells that an archive was cut between two members.
    for symbol in archive.symbols()?.into_iter().flatten() {
        check_length(data, (symbol?.offset().0, size_of::<object::archive::Header>() as u64))?;
    }
    for member in archive.members() {
        let member = member?;
        let name = binary.text(member.name());
        let contents = if member.is_thin() {
            let folder = binary.path().and_then(Path::parent).unwrap_or(Path::new(""));
            binary.open_companion(&folder.join(name)).map_err(Error::from)
        } else {
            check_length(data, member.file_range())?;
            Ok(member.data(data)?)
        };
        // These hold no code: rustc's metadata, and the entries of an import library.
        let is_import = |data: &&[u8]| is_import_member(data);
        if contents.as_ref().is_ok_and(is_import) {
            has_imports = true;
            continue;
        }
        if name.ends_with(".rmeta") {
            continue;
        }
        let target = |file: &File| (file.format(), file.architecture());
        match contents.and_then(|data| Ok(Member { name: Some(name), data, file: parse(data)? })) {
            Ok(member) if member.file.kind() != ObjectKind::Relocatable => {
                problems.push(format!("member {name} is left out: it is not an object file"));
            }
            Ok(member)
                if members.first().is_some_and(|m| target(&m.file) != target(&member.file)) =>
            {
                problems.push(format!("member {name} is left out: it is for another target"));
            }
            Ok(member) => members.push(member),
            Err(error) => problems.push(format!("member {name} is left out: {error}")),
        }
    }
    if has_imports && members.is_empty() {
        return Err(Error::NotABinary("an import library; give the DLL that it is for".into()));
    }
    let Some(first) = members.first() else {
        let cause = problems.first().map(|problem| format!(" ({problem})")).unwrap_or_default();
        return Err(Error::NotABinary(format!("an archive without object files{cause}")));
    };
    let length = members.iter().map(|member| member.data.len()).sum();
    let mut builder = Builder::new(binary, &first.file, ImageKind::Archive, length)?;
    builder.image.problems = problems;
    link::link(&mut builder, members)?;
    Ok(builder.finish())
}
