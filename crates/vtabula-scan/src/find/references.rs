//! What code and data refer to. That tells where one unnamed constant ends and the next begins.

use rustc_hash::FxHashSet;

use super::code_filter::CodeFilter;
use super::functions::is_function;
use crate::code::{CodeRun, Program, Reference, Sweep, Use, in_parallel};
use crate::image::{Architecture, Format, Image, SectionKind};
use crate::model::Address;

/// How many bytes of code may lie between computing a slot's address and reading the slot.
const READ_WITHIN: u64 = 12;

#[derive(Default)]
pub(super) struct References {
    /// The constants whose address is taken, in order. A call through a slot takes no address.
    pub starts: Vec<Address>,
    /// The constants that code reads where they lie.
    reads: FxHashSet<Address>,
    /// The named functions that code calls, jumps to or takes the address of.
    pub used_functions: FxHashSet<Address>,
    /// In a Windows file, the functions whose address code takes.
    pub taken_functions: FxHashSet<Address>,
}

/// Which references are needed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Coverage {
    All,
    /// Those into runs of pointers to functions, which most code need not be decoded for.
    IntoTables,
}

impl References {
    pub fn find(image: &Image<'_>, coverage: Coverage) -> Self {
        let program = Program::new(image, &[]);
        let mut runs = program.code_runs();
        if coverage == Coverage::IntoTables && program.has_whole_addresses() {
            let filter = CodeFilter::new(&program);
            runs.retain(|run| filter.may_refer(&run.range));
        }
        let mut found = Self::default();
        for part in in_parallel(&runs, |runs| Self::of_code(&program, runs, coverage)) {
            found.starts.extend(part.starts);
            found.reads.extend(part.reads);
            found.used_functions.extend(part.used_functions);
            found.taken_functions.extend(part.taken_functions);
        }
        for section in image.sections() {
            if !matches!(section.kind, SectionKind::Metadata | SectionKind::Code) {
                let pointers = image.pointers_in(section.range.clone());
                found.starts.extend(pointers.filter_map(|(_, pointer)| pointer.address));
            }
        }

        let markers = image.symbols().iter().filter(|symbol| symbol.is_type_marker());
        let markers: FxHashSet<Address> = markers.filter_map(|symbol| symbol.address).collect();
        found.starts.retain(|at| image.is_in(SectionKind::Constant, *at) && !markers.contains(at));
        found.starts.sort_unstable();
        found.starts.dedup();
        found
    }

    fn of_code(program: &Program<'_, '_>, runs: &[CodeRun], coverage: Coverage) -> Self {
        let (mut found, mut sweep) = (Self::default(), Sweep::strict(program));
        for run in runs {
            found.add(program.image, sweep.run(run), coverage);
        }
        found
    }

    /// Adds the references of one run of code.
    fn add(&mut self, image: &Image<'_>, all: &[Reference], coverage: Coverage) {
        let holds_function = |at| image.pointer_at(at).is_some_and(|to| is_function(image, to));
        for (index, &Reference { from, to, kind }) in all.iter().enumerate() {
            // AArch64 computes the address of a slot in order to read it at once.
            let is_only_read = || {
                let mut next = all[index + 1..]
                    .iter()
                    .take_while(|it| it.from.wrapping_distance(from) <= READ_WITHIN);
                image.architecture == Architecture::Aarch64
                    && next.any(|it| it.kind == Use::Access && it.to == to)
                    && holds_function(to)
                    && holds_function(to.wrapping_sub(image.pointer_size()))
            };
            match kind {
                Use::Call | Use::Jump => {}
                Use::Address
                    if image.format == Format::Pe && image.is_in(SectionKind::Code, to) =>
                {
                    self.taken_functions.insert(to);
                }
                _ if !image.is_in(SectionKind::Constant, to) => {}
                Use::Access => {
                    self.reads.insert(to);
                }
                Use::Address if is_only_read() => {}
                Use::Address => self.starts.push(to),
            }
        }
        if coverage == Coverage::All && !image.stripped {
            let code = all.iter().map(|it| it.to).filter(|&at| image.is_in(SectionKind::Code, at));
            self.used_functions.extend(code);
        }
    }

    /// The first start past `address`.
    pub fn start_after(&self, address: Address) -> Address {
        let next = self.starts.partition_point(|&start| start <= address);
        self.starts.get(next).copied().unwrap_or(Address::MAX)
    }

    /// Whether code reads what is at `place`, which may then be a constant of its own.
    pub fn is_read(&self, place: Address) -> bool {
        self.reads.contains(&place)
    }
}
