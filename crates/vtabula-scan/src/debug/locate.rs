//! Finds debug information that is in a file of its own, and makes sure that it matches.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use object::read::macho::{FatArch, MachOFatFile32};
use object::{File, Object};

use super::Pdb;
use crate::Binary;

const SYSTEM_DEBUG_FOLDER: &str = "/usr/lib/debug";

/// The first of `paths` that `accept` takes. A file that is there but does not match is a problem.
fn first_match<'a, T>(
    binary: &'a Binary,
    paths: impl IntoIterator<Item = PathBuf>,
    problems: &mut Vec<String>,
    accept: impl Fn(&'a [u8]) -> Option<T>,
) -> Option<T> {
    let mut rejected = None;
    for path in paths.into_iter().filter(|path| Some(&**path) != binary.path()) {
        match binary.open_companion(&path).map(&accept) {
            Ok(Some(found)) => return Some(found),
            Ok(None) => rejected = Some(path),
            Err(_) => {}
        }
    }
    let cause = "is not used: it is corrupt, or belongs to another build";
    problems.extend(rejected.map(|path| format!("{} {cause}", path.display())));
    None
}

pub(super) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub(super) fn path_from(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

fn by_build_id(id: &[u8]) -> Option<PathBuf> {
    let hex: String = id.iter().map(|byte| format!("{byte:02x}")).collect();
    let (folder, name) = hex.split_at_checked(2)?;
    Some(format!("{SYSTEM_DEBUG_FOLDER}/.build-id/{folder}/{name}.debug").into())
}

/// The dSYM of a Mach-O file, or what a build ID or debug link leads to.
pub(crate) fn separate_dwarf<'a>(
    binary: &'a Binary,
    file: &File<'_>,
    problems: &mut Vec<String>,
) -> Option<(&'a [u8], File<'a>)> {
    let path = binary.path()?;
    if let Ok(Some(uuid)) = file.mach_uuid() {
        return first_match(binary, dsym_files(path), problems, |data| {
            let slices = MachOFatFile32::parse(data).map(|fat| fat.arches()).unwrap_or_default();
            let slices = slices.iter().filter_map(|slice| slice.data(data).ok());
            slices.chain([data]).find_map(|data| {
                let dsym = File::parse(data).ok()?;
                (dsym.mach_uuid() == Ok(Some(uuid))).then_some((data, dsym))
            })
        });
    }
    let (id, link) = (file.build_id().ok().flatten(), file.gnu_debuglink().ok().flatten());
    let mut paths: Vec<_> = id.and_then(by_build_id).into_iter().collect();
    if let (Some((name, _)), Some(folder)) = (link, path.parent()) {
        let system =
            Path::new(SYSTEM_DEBUG_FOLDER).join(folder.strip_prefix("/").unwrap_or(folder));
        paths.extend([folder, &folder.join(".debug"), &system].map(|at| at.join(path_from(name))));
    }
    first_match(binary, paths, problems, |data| {
        let companion = File::parse(data).ok()?;
        let matches = match id {
            Some(_) => companion.build_id() == Ok(id),
            None => link.is_some_and(|(_, checksum)| crc32fast::hash(data) == checksum),
        };
        matches.then_some((data, companion))
    })
}

/// The files in the dSYM of the binary, and in that of the bundle which it is in.
fn dsym_files(path: &Path) -> impl Iterator<Item = PathBuf> {
    let is_bundle = |folder: &&Path| {
        folder.extension().is_some_and(|kind| kind == "app" || kind == "framework")
    };
    let owners = [path].into_iter().chain(path.ancestors().skip(1).find(is_bundle));
    let folders = owners.map(|owner| with_suffix(owner, ".dSYM/Contents/Resources/DWARF"));
    folders.flat_map(std::fs::read_dir).flatten().flatten().map(|entry| entry.path())
}

/// The file in which `dwz` put what several debug files have in common.
pub(super) fn supplement<'a>(binary: &'a Binary, file: &File<'_>) -> Option<File<'a>> {
    let (name, id) = file.gnu_debugaltlink().ok()??;
    let paths = [binary.path()?.parent()?.join(path_from(name))].into_iter().chain(by_build_id(id));
    first_match(binary, paths, &mut Vec::new(), |data| {
        File::parse(data).ok().filter(|supplement| supplement.build_id() == Ok(Some(id)))
    })
}

/// The PDB that a PE file names: beside the file, or where the linker wrote it.
pub(crate) fn pdb<'a>(
    binary: &'a Binary,
    file: &File<'_>,
    problems: &mut Vec<String>,
) -> Option<&'a [u8]> {
    let (path, record) = (binary.path()?, file.pdb_info().ok()??);
    let name = record.path().rsplit(|byte| b"/\\".contains(byte)).next()?;
    let mut paths = vec![path.with_file_name(path_from(name)), path.with_extension("pdb")];
    // Opening a network path would tell its server who is reading the file.
    if !matches!(record.path(), [b'/' | b'\\', b'/' | b'\\' | b'?', ..]) {
        paths.push(path_from(record.path()));
    }
    first_match(binary, paths, problems, |data| {
        let information = Pdb::open(Cursor::new(data)).ok()?.pdb_information().ok()?;
        (information.guid.to_bytes_le() == record.guid()).then_some(data)
    })
}
