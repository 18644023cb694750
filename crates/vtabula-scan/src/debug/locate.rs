//! Finds debug information that is in a file of its own, and makes sure that it matches.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use object::read::macho::{FatArch, MachOFatFile32};
use object::{File, Object, ObjectSection};

use super::{Pdb, has_dwarf};
use crate::Binary;

const SYSTEM_DEBUG_FOLDER: &str = "/usr/lib/debug";

/// What could not be had of the debug information.
#[derive(Default)]
pub(crate) struct Gaps {
    /// What is there and cannot be used, one sentence each.
    pub problems: Vec<String>,
    /// The files that are named and not there.
    pub missing: Vec<String>,
}

/// The first file that `accept` takes: of those that the user offers, and then of `paths`. `name`
/// is what the binary calls the file, if it does, and so expects one.
pub(super) fn first_match<'a, T>(
    binary: &'a Binary,
    name: Option<&Path>,
    paths: impl IntoIterator<Item = PathBuf>,
    gaps: &mut Gaps,
    mut accept: impl FnMut(&Path, &'a [u8]) -> Option<T>,
) -> Option<T> {
    let own = binary.path()?;
    let mut open = |path: &Path| binary.open_companion(path).map(|data| accept(path, data));
    let offered = binary.in_debug_paths(|given| {
        let file_name = name.unwrap_or(own).file_name().unwrap_or_default();
        let bundles = [given.to_owned(), with_suffix(&given.join(file_name), ".dSYM")];
        let mut paths =
            [given.to_owned(), given.join(file_name)].into_iter().chain(dsym_contents(bundles));
        paths.find_map(|path| open(&path).ok()?)
    });
    if offered.is_some() {
        return offered;
    }
    let mut rejected = None;
    for path in paths.into_iter().filter(|path| path != own) {
        match open(&path) {
            Ok(Some(found)) => return Some(found),
            Ok(None) => rejected = Some(path),
            Err(_) => {}
        }
    }
    let cause = "is not used: it is corrupt, or belongs to another build";
    match rejected {
        Some(path) => gaps.problems.push(format!("{} {cause}", path.display())),
        None => gaps.missing.extend(name.map(|name| name.display().to_string())),
    }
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
    gaps: &mut Gaps,
) -> Option<(&'a [u8], File<'a>)> {
    let path = binary.path()?;
    if let Ok(Some(uuid)) = file.mach_uuid() {
        return first_match(binary, None, dsym_files(path), gaps, |_, data| {
            let slices = MachOFatFile32::parse(data).map(|fat| fat.arches()).unwrap_or_default();
            let slices = slices.iter().filter_map(|slice| slice.data(data).ok());
            slices.chain([data]).find_map(|data| {
                let dsym = File::parse(data).ok()?;
                (dsym.mach_uuid() == Ok(Some(uuid)) && has_dwarf(&dsym)).then_some((data, dsym))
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
    let name = link.map(|(name, _)| path_from(name));
    let code = |file: &File<'_>| file.section_by_name(".text").map(|it| (it.address(), it.size()));
    first_match(binary, name.as_deref(), paths, gaps, |_, data| {
        let companion =
            File::parse(data).ok().filter(|it| it.symbols().next().is_some() || has_dwarf(it))?;
        let matches = match (id, link) {
            (Some(_), _) => companion.build_id() == Ok(id),
            (None, Some((_, checksum))) => crc32fast::hash(data) == checksum,
            // Only a file that the user offers gets here.
            (None, None) => code(file).is_some() && code(&companion) == code(file),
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
    dsym_contents(owners.map(|owner| with_suffix(owner, ".dSYM")))
}

fn dsym_contents(bundles: impl IntoIterator<Item = PathBuf>) -> impl Iterator<Item = PathBuf> {
    let folders = bundles.into_iter().map(|bundle| bundle.join("Contents/Resources/DWARF"));
    folders.flat_map(std::fs::read_dir).flatten().flatten().map(|entry| entry.path())
}

/// The file in which `dwz` put what several debug files have in common.
pub(super) fn supplement<'a>(
    binary: &'a Binary,
    file: &File<'_>,
    gaps: &mut Gaps,
) -> Option<File<'a>> {
    let (name, id) = file.gnu_debugaltlink().ok()??;
    let paths = [binary.path()?.parent()?.join(path_from(name))].into_iter().chain(by_build_id(id));
    first_match(binary, Some(&path_from(name)), paths, gaps, |_, data| {
        File::parse(data).ok().filter(|supplement| supplement.build_id() == Ok(Some(id)))
    })
}

/// The PDB that a PE file names: beside the file, or where the linker wrote it.
pub(crate) fn pdb<'a>(binary: &'a Binary, file: &File<'_>, gaps: &mut Gaps) -> Option<&'a [u8]> {
    let (path, record) = (binary.path()?, file.pdb_info().ok()??);
    let name = record.path().rsplit(|byte| b"/\\".contains(byte)).next()?;
    let mut paths = vec![path.with_file_name(path_from(name)), path.with_extension("pdb")];
    // Opening a network path would tell its server who is reading the file.
    if !matches!(record.path(), [b'/' | b'\\', b'/' | b'\\' | b'?', ..]) {
        paths.push(path_from(record.path()));
    }
    first_match(binary, Some(&path_from(name)), paths, gaps, |_, data| {
        let mut pdb = Pdb::open(Cursor::new(data)).ok()?;
        let information = pdb.pdb_information().ok()?;
        // An incremental link keeps the GUID and counts the age up. Tools that edit a PDB count up
        // only the age in its header.
        let age = pdb.debug_information().ok()?.age().unwrap_or(information.age);
        (information.guid.to_bytes_le() == record.guid() && age == record.age()).then_some(data)
    })
}
