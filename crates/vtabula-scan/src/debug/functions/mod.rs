//! What DWARF says of the inside of functions: their variables, and the calls that were inlined.

mod types;
mod variables;

use std::ops::Range;
use std::sync::OnceLock;

use gimli::constants as dw;

pub(crate) use self::types::{Field, TypeId, Types};
pub(crate) use self::variables::{Storage, Variable};
use super::entries::{Entry, Place, Units, number};
use super::index::Index;
use super::{DebugInfo, lines};
use crate::model::{Address, Source};

/// The functions that an image's DWARF describes.
pub(crate) struct Functions<'d, 'a> {
    debug: &'d DebugInfo<'a>,
    units: Units<'d, 'a>,
    /// For each unit, the index of the file that holds it.
    files: Vec<usize>,
    /// Only the types of C++ need it.
    index: OnceLock<Index>,
    /// Each stretch of code in the image, in order.
    stretches: Vec<(Range<Address>, Function)>,
}

#[derive(Clone, Copy)]
struct Function {
    place: Place,
    /// How far the image's addresses lie from those in the entries.
    shift: u64,
}

impl<'d, 'a> Functions<'d, 'a> {
    /// What cannot be read is left out.
    pub fn new(debug: &'d DebugInfo<'a>) -> Self {
        let (units, files) = debug.units_with_files().unzip();
        let mut functions = Self {
            debug,
            units: Units::new(units),
            files,
            index: OnceLock::new(),
            stretches: Vec::new(),
        };
        for unit in 0..functions.files.len() {
            functions.add_unit(unit);
        }
        functions.stretches.sort_by_key(|(code, _)| code.start);
        functions
    }

    fn add_unit(&mut self, unit: usize) -> Option<()> {
        let map = self.debug.map_of(self.files[unit]);
        let mut entries = self.units.units[unit].unit.entries_raw(None).ok()?;
        while !entries.is_empty() {
            let place = (unit, entries.next_offset());
            let Some(abbreviation) = entries.read_abbreviation().ok()? else { continue };
            let attributes = abbreviation.attributes();
            entries.skip_attributes(attributes).ok()?;
            let has_code = || {
                attributes.iter().any(|it| matches!(it.name(), dw::DW_AT_low_pc | dw::DW_AT_ranges))
            };
            if abbreviation.tag() != dw::DW_TAG_subprogram || !has_code() {
                continue;
            }
            for code in self.code_of(Function { place, shift: 0 }, &self.units.entry(place)?) {
                // Linkers move the functions that they discard to address 0.
                let start = match map {
                    Some(map) => map.function(code.start.0),
                    None => Some(code.start).filter(|&start| start != Address::NULL),
                };
                self.stretches.extend(start.map(|start| {
                    let shift = start.wrapping_distance(code.start);
                    (start..code.end.wrapping_add(shift), Function { place, shift })
                }));
            }
        }
        Some(())
    }

    fn at(&self, address: Address) -> Option<Function> {
        let after = self.stretches.partition_point(|(code, _)| code.start <= address);
        let (code, function) = self.stretches[..after].last()?;
        code.contains(&address).then_some(*function)
    }

    /// The code that an entry within a function is for.
    fn code_of(&self, function: Function, entry: &Entry<'a>) -> Vec<Range<Address>> {
        let Ok(mut ranges) = self.units.units[function.place.0].die_ranges(entry) else {
            return Vec::new();
        };
        let ranges = std::iter::from_fn(|| ranges.next().ok()?);
        ranges.map(|range| function.in_image(range)).collect()
    }

    /// Calls `visit` with the function's entry, and then with each that it holds, outermost first.
    fn walk(&self, function: Function, mut visit: impl FnMut(&Entry<'a>)) -> Option<()> {
        let (unit, offset) = function.place;
        let mut cursor = self.units.units[unit].unit.entries_at_offset(offset).ok()?;
        visit(cursor.next_dfs().ok()??);
        while let Some(entry) = cursor.next_dfs().ok()?.filter(|entry| entry.depth() > 0) {
            visit(entry);
        }
        Some(())
    }

    /// For each of `addresses`, which are in order and in one function, the lines of the inlined
    /// calls that lead to it, the innermost first.
    pub fn inlined_calls(&self, addresses: &[Address]) -> Vec<Vec<Source>> {
        let mut calls = vec![Vec::new(); addresses.len()];
        let Some(function) = addresses.first().and_then(|&first| self.at(first)) else {
            return calls;
        };
        let unit = self.debug.with_lines(self.units.units[function.place.0]);
        let source = |entry: &Entry<'a>| {
            let header = unit.line_program.as_ref()?.header();
            let file = header.file(number(entry, dw::DW_AT_call_file)?)?;
            let line = number(entry, dw::DW_AT_call_line).filter(|&line| line > 0)?;
            Some(Source { file: lines::path(unit, header, file).ok()?, line })
        };
        self.walk(function, |entry| {
            if entry.tag() != dw::DW_TAG_inlined_subroutine {
                return;
            }
            for code in self.code_of(function, entry) {
                let from = |start| addresses.partition_point(|&address| address < start);
                let within = calls.get_mut(from(code.start)..from(code.end)).unwrap_or_default();
                within.iter_mut().for_each(|calls| calls.extend(source(entry)));
            }
        });
        calls.iter_mut().for_each(|calls| calls.reverse());
        calls
    }
}

impl Function {
    fn in_image(self, range: gimli::Range) -> Range<Address> {
        Address(range.begin.wrapping_add(self.shift))..Address(range.end.wrapping_add(self.shift))
    }
}
