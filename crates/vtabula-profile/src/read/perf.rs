//! The samples in `perf record`'s data, with addresses turned into places in files.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use linux_perf_data::linux_perf_event_reader::constants::{PERF_CONTEXT_USER, PERF_REG_ARM64_LR};
use linux_perf_data::linux_perf_event_reader::{
    CpuMode, EventRecord, HardwareEventId, Mmap2FileId, PerfEventType, RawData, SampleRecord,
    SoftwareCounterType,
};
use linux_perf_data::{AttributeDescription, Feature, PerfFileReader, PerfFileRecord};
use rustc_hash::FxHashMap;
use vtabula_scan::image::Architecture;

use super::ObjectId;
use crate::{Error, Result};

/// What perf data from a little-endian machine starts with.
pub const MAGIC: &[u8] = b"PERFILE2";

/// How much of a copied stack is searched for the address that a function will return to.
const STACK_BYTES: usize = 1024;

/// A byte of a program or library.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub object: ObjectId,
    /// Bytes from the start of the file.
    pub offset: u64,
}

/// A program or library.
#[derive(Debug)]
pub struct Object {
    pub path: String,
    pub build_id: Option<Vec<u8>>,
}

pub struct Sample<'a> {
    pub thread: i32,
    /// The cycles or nanoseconds that it stands for.
    pub weight: u64,
    /// `None` in the kernel, and in code that no file holds.
    pub place: Option<Place>,
    record: &'a SampleRecord<'a>,
    mappings: &'a Mappings,
}

/// Where a sampled function may return to.
pub enum Callers {
    /// From frame pointers. If the function has no frame, this is where its caller returns to.
    Chain(Option<Place>),
    /// From a copy of the stack: every word that points to code, the likeliest first.
    Stack(Vec<Place>),
}

impl Callers {
    pub fn all(&self) -> &[Place] {
        match self {
            Self::Chain(place) => place.as_slice(),
            Self::Stack(places) => places,
        }
    }

    pub fn chained(&self) -> Option<Place> {
        match self {
            Self::Chain(place) => *place,
            Self::Stack(_) => None,
        }
    }
}

impl Sample<'_> {
    pub fn callers(&self, architecture: Architecture) -> Callers {
        let place = |address| self.mappings.place(address);
        let Some((stack, length)) = self.record.user_stack else {
            let chain = self.record.callchain.iter();
            let entries = chain.flat_map(|chain| (0..chain.len()).filter_map(|at| chain.get(at)));
            // The mark and the sampled address come first.
            let caller = entries.skip_while(|&entry| entry != PERF_CONTEXT_USER).nth(2);
            return Callers::Chain(caller.and_then(place));
        };
        let registers = self.record.user_regs.as_ref();
        let (word_bytes, link) = match architecture {
            Architecture::X86 => (4, None),
            Architecture::Aarch64 => (8, registers.and_then(|it| it.get(PERF_REG_ARM64_LR))),
            _ => (8, None),
        };
        let stack = stack.as_slice();
        let used = &stack[..stack.len().min(length as usize).min(STACK_BYTES)];
        let little_endian =
            |word: &[u8]| word.iter().rfold(0, |high, &low| high << 8 | u64::from(low));
        let words = used.chunks_exact(word_bytes).map(little_endian);
        Callers::Stack(link.into_iter().chain(words).filter_map(place).collect())
    }
}

/// Hands over each sample of time, in order. The result is indexed by [`ObjectId`].
pub fn read(path: &Path, mut each: impl FnMut(&Sample<'_>)) -> Result<Vec<Object>> {
    let PerfFileReader { mut perf_file, mut record_iter } = open(path)?;
    if perf_file.features().has_feature(Feature::COMPRESSED) {
        return Err(Error::Compressed);
    }
    let chosen = time_events(perf_file.event_attributes());
    let mut processes = Processes::default();
    while let Some(record) = record_iter.next_record(&mut perf_file).map_err(damaged)? {
        let PerfFileRecord::EventRecord { attr_index, record } = record else { continue };
        match record.parse().map_err(|error| Error::DamagedPerfData(error.to_string()))? {
            EventRecord::Sample(record) if chosen.contains(&attr_index) => {
                let (Some(address), Some(process)) = (record.ip, record.pid) else { continue };
                let mappings = processes.mappings.entry(process).or_default();
                each(&Sample {
                    thread: record.tid.unwrap_or(process),
                    weight: record.period.unwrap_or(1),
                    place: mappings.place(address).filter(|_| record.cpu_mode == CpuMode::User),
                    record: &record,
                    mappings,
                });
            }
            other => processes.follow(other),
        }
    }

    let mut objects = processes.objects;
    for listed in perf_file.build_ids().map_err(damaged)?.into_values() {
        let path = String::from_utf8_lossy(&listed.path);
        for object in objects.iter_mut().filter(|object| object.path == path) {
            object.build_id.get_or_insert_with(|| listed.build_id.clone());
        }
    }
    Ok(objects)
}

/// The events that measure time, all in one unit. A hybrid processor has one for each kind of core.
fn time_events(events: &[AttributeDescription]) -> Vec<usize> {
    let preference = |event: &AttributeDescription| match event.attr.type_ {
        PerfEventType::Hardware(HardwareEventId::CpuCycles, _) => Some(0),
        PerfEventType::Software(SoftwareCounterType::CpuClock) => Some(1),
        PerfEventType::Software(SoftwareCounterType::TaskClock) => Some(2),
        _ => None,
    };
    let Some(best) = events.iter().filter_map(preference).min() else { return Vec::new() };
    (0..events.len()).filter(|&index| preference(&events[index]) == Some(best)).collect()
}

fn open(path: &Path) -> Result<PerfFileReader<BufReader<File>>> {
    const PIPE_HEADER_BYTES: u64 = 16;
    let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
    let [_magic, header_bytes] = words(&mut file)?;
    let is_from_pipe = header_bytes == PIPE_HEADER_BYTES;
    if !is_from_pipe {
        check_sections(&mut file)?;
    }
    file.rewind()?;
    let parse = if is_from_pipe { PerfFileReader::parse_pipe } else { PerfFileReader::parse_file };
    parse(file).map_err(damaged)
}

/// The parser allocates whatever size a section claims, and a killed perf leaves those unwritten.
fn check_sections(file: &mut BufReader<File>) -> Result<()> {
    let length = file.get_ref().metadata()?.len();
    let fits = |start: u64, size: u64| start.checked_add(size).is_some_and(|end| end <= length);
    let [_, _, _, data_start, data_size, _, _, features @ ..] = words::<11>(file)?;
    if data_size == 0 || !fits(data_start, data_size) {
        return Err(Error::CutShort);
    }
    file.seek(io::SeekFrom::Start(data_start + data_size))?;
    for _ in 0..features.iter().map(|bits| bits.count_ones()).sum() {
        let [start, size] = words(file)?;
        if !fits(start, size) {
            return Err(Error::CutShort);
        }
    }
    Ok(())
}

fn words<const N: usize>(file: &mut impl Read) -> Result<[u64; N]> {
    let mut words = [[0; 8]; N];
    file.read_exact(words.as_flattened_mut()).map_err(|error| damaged(error.into()))?;
    Ok(words.map(u64::from_le_bytes))
}

fn damaged(error: linux_perf_data::Error) -> Error {
    match error {
        linux_perf_data::Error::IoError(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            Error::CutShort
        }
        error => Error::DamagedPerfData(error.to_string()),
    }
}

/// What each process has mapped at one moment of the recording.
#[derive(Default)]
struct Processes {
    objects: Vec<Object>,
    ids: FxHashMap<(String, Option<Vec<u8>>), ObjectId>,
    mappings: FxHashMap<i32, Mappings>,
}

impl Processes {
    fn follow(&mut self, record: EventRecord<'_>) {
        match record {
            EventRecord::Mmap(map) if map.cpu_mode == CpuMode::User => {
                let place = Place { object: self.object(map.path, None), offset: map.page_offset };
                self.mappings.entry(map.pid).or_default().insert(map.address, map.length, place);
            }
            EventRecord::Mmap2(map) if map.cpu_mode == CpuMode::User => {
                let build_id = match map.file_id {
                    Mmap2FileId::BuildId(id) => Some(id),
                    Mmap2FileId::InodeAndVersion(_) => None,
                };
                let object = self.object(map.path, build_id);
                let place = Place { object, offset: map.page_offset };
                self.mappings.entry(map.pid).or_default().insert(map.address, map.length, place);
            }
            EventRecord::Fork(fork) if fork.pid != fork.ppid => {
                let inherited = self.mappings.get(&fork.ppid).cloned().unwrap_or_default();
                self.mappings.insert(fork.pid, inherited);
            }
            EventRecord::Comm(name) if name.is_execve => _ = self.mappings.remove(&name.pid),
            _ => {}
        }
    }

    fn object(&mut self, path: RawData<'_>, build_id: Option<Vec<u8>>) -> ObjectId {
        let path = String::from_utf8_lossy(&path.as_slice()).into_owned();
        *self.ids.entry((path, build_id)).or_insert_with_key(|(path, build_id)| {
            self.objects.push(Object { path: path.clone(), build_id: build_id.clone() });
            ObjectId(self.objects.len() - 1)
        })
    }
}

/// Ranges of addresses that do not overlap: by start, the end and the place of the start.
#[derive(Clone, Default)]
struct Mappings(BTreeMap<u64, (u64, Place)>);

impl Mappings {
    /// The kernel reports no unmapping, so a new range replaces whatever it covers.
    fn insert(&mut self, start: u64, length: u64, place: Place) {
        let end = start.saturating_add(length);
        if let Some((_, &(old_end, _))) = self.0.range(..end).next_back()
            && let Some(rest) = self.place(end).filter(|_| old_end > end)
        {
            self.0.insert(end, (old_end, rest));
        }
        if let Some((_, (old_end, _))) = self.0.range_mut(..start).next_back() {
            *old_end = start.min(*old_end);
        }
        while let Some((&covered, _)) = self.0.range(start..end).next() {
            self.0.remove(&covered);
        }
        self.0.insert(start, (end, place));
    }

    fn place(&self, address: u64) -> Option<Place> {
        let (start, &(end, place)) = self.0.range(..=address).next_back()?;
        let offset = place.offset.wrapping_add(address - start);
        (address < end).then_some(Place { offset, ..place })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mapping_replaces_only_what_it_covers() {
        let place = |object, offset| Place { object: ObjectId(object), offset };
        let mut mappings = Mappings::default();
        mappings.insert(100, 100, place(0, 1000));
        mappings.insert(130, 10, place(1, 0));
        mappings.insert(120, 30, place(2, 0));
        let found = [99, 119, 135, 150, 200].map(|address| mappings.place(address));
        let expected = [None, Some(place(0, 1019)), Some(place(2, 15)), Some(place(0, 1050)), None];
        assert_eq!(found, expected);
    }
}
