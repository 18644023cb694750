//! The sampled functions that some table holds, in the file and in the libraries of the run.

use std::ops::{Index, Range};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use vtabula_scan::analysis::calls::{self, CallSite, Code, Function, Method, SlotIndex};
use vtabula_scan::model::{FileAddress, Name};
use vtabula_scan::{Binary, Options, scan};

use super::attribution::sites_near;
use crate::Program;
use crate::join::elf::ElfHeaders;
use crate::read::ObjectId;
use crate::read::perf::{Object, Place};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CalleeId(pub usize);

pub struct Callee {
    pub name: Option<Name>,
    pub address: FileAddress,
    /// `None` for the file whose sites are measured.
    pub file: Option<PathBuf>,
    /// Each slot offset that leads to it, and the method that it is there.
    pub methods: Vec<(u64, Method)>,
    /// Bytes from its start to its last sample outside a loop.
    pub reach: u64,
    /// Whether it is in another file, and a sampled site there can lead to it too.
    pub has_callers_in_its_file: bool,
}

impl Callee {
    /// Whether a site can lead here.
    pub fn fits(&self, site: &CallSite) -> bool {
        let is_listed = |targets: &[calls::Target]| {
            self.file.is_some() || targets.iter().any(|it| it.address == Some(self.address))
        };
        let is_its_slot = |(offset, method): &(u64, Method)| {
            site.slot_offset.is_none_or(|it| it == *offset)
                && site.language.is_none_or(|it| it == method.language)
        };
        // A call that matches the compiler's guess does not come by the site.
        let is_guess = |guess: &calls::Guess| {
            self.file.is_none() && guess.target.address == Some(self.address)
        };
        self.methods.iter().any(is_its_slot)
            && !site.guesses.iter().any(is_guess)
            && site.targets.as_deref().is_none_or(is_listed)
    }
}

/// Where a sample is in a method.
#[derive(Clone, Copy)]
pub struct Position {
    pub callee: CalleeId,
    pub in_loop: bool,
}

#[derive(Default)]
pub struct Callees {
    all: Vec<Callee>,
    positions: FxHashMap<Place, Position>,
}

impl Index<CalleeId> for Callees {
    type Output = Callee;

    fn index(&self, id: CalleeId) -> &Callee {
        &self.all[id.0]
    }
}

impl Callees {
    pub fn iter(&self) -> impl Iterator<Item = &Callee> {
        self.all.iter()
    }

    pub fn at(&self, place: Place) -> Option<Position> {
        self.positions.get(&place).copied()
    }

    /// Adds the methods that hold these sampled offsets.
    pub fn add_own(
        &mut self,
        program: Program<'_, '_>,
        slots: &SlotIndex<'_>,
        headers: &ElfHeaders,
        object: ObjectId,
        offsets: impl Iterator<Item = u64>,
    ) {
        let mut sampled: Vec<(FileAddress, u64)> =
            offsets.filter_map(|offset| Some((headers.address_of(offset)?, offset))).collect();
        sampled.sort_unstable();
        let code = Code::new(program.image);
        let mut rest = &sampled[..];
        while let Some(&(first, _)) = rest.first() {
            let function = calls::function_at(program.image, first);
            let end = function.as_ref().map_or(first, |function| function.range.end);
            let (inside, later) = rest.split_at(rest.partition_point(|&(at, _)| at < end).max(1));
            rest = later;
            if let Some(function) = function {
                self.add_function(&code, slots, function, object, inside);
            }
        }
    }

    /// Like [`add_own`](Self::add_own), if the library is still where it was, and the same.
    pub fn add_library(
        &mut self,
        library: &Object,
        id: ObjectId,
        offsets: impl Iterator<Item = u64> + Clone,
    ) {
        let path = Path::new(&library.path);
        let is_same =
            |it: &ElfHeaders| library.build_id.as_ref().is_some_and(|id| it.has_build_id(id));
        let Some(headers) = ElfHeaders::read(path).ok().filter(is_same) else { return };
        let Ok(binary) = Binary::open(path) else { return };
        let images = binary.images().unwrap_or_default();
        let Some(image) = images.first() else { return };
        let model = &scan(image, Options::default());
        let program = Program { path, image, model };
        let first = self.all.len();
        self.add_own(program, &SlotIndex::new(model), &headers, id, offsets.clone());
        if self.all.len() == first {
            return;
        }

        let sites = calls::find(image, model);
        let addresses = offsets.filter_map(|offset| headers.address_of(offset));
        let sampled: FxHashSet<_> = addresses
            .filter_map(|it| sites_near(program, &sites, it))
            .flat_map(|(_, near)| near)
            .collect();
        for callee in &mut self.all[first..] {
            callee.has_callers_in_its_file = sampled.iter().any(|&site| callee.fits(&sites[site]));
            callee.file = Some(path.to_owned());
        }
    }

    fn add_function(
        &mut self,
        code: &Code<'_, '_>,
        slots: &SlotIndex<'_>,
        function: Function,
        object: ObjectId,
        sampled: &[(FileAddress, u64)],
    ) {
        let start = function.range.start;
        let mut offsets: Vec<u64> = slots.holding(start).map(|(_, offset)| offset).collect();
        offsets.sort_unstable();
        offsets.dedup();
        let methods = offsets.into_iter().filter_map(|at| Some((at, slots.method(at, &[start])?)));
        let methods: Vec<_> = methods.collect();
        if methods.is_empty() {
            return;
        }
        let loops: Vec<Range<FileAddress>> = code.loops_of(&function);
        let (callee, mut reach) = (CalleeId(self.all.len()), 0);
        for &(address, offset) in sampled {
            let in_loop = loops.iter().any(|range| range.contains(&address));
            self.positions.insert(Place { object, offset }, Position { callee, in_loop });
            if !in_loop {
                reach = address.0 - start.0;
            }
        }
        self.all.push(Callee {
            name: function.name,
            address: start,
            file: None,
            methods,
            reach,
            has_callers_in_its_file: false,
        });
    }
}
