//! An image and its tables, as the code sees them.

use std::ops::Range;

use super::convention::Convention;
use super::guard;
use super::state::Value;
use crate::Image;
use crate::demangle::demangle;
use crate::image::{Architecture, Format, GuardFunction, Pointer, SectionKind, Symbol};
use crate::model::{Abi, Address, Slot, Vtable};

/// Imports get stand-in addresses from here up, so that any call target is a number.
const FIRST_IMPORT: Address = Address(0xffff_0000_0000_0000);
/// Room for the offsets that code adds to an import's address.
const IMPORT_SPACING: u64 = 1 << 16;
/// A file has at most one pointer for each of the guard's functions.
const MOST_GUARDS: usize = 8;

/// A stretch of code: one known function, or what lies between such functions.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CodeRun {
    pub range: Range<Address>,
    pub is_function: bool,
}

impl CodeRun {
    pub(super) fn gap(range: Range<Address>) -> Self {
        Self { range, is_function: false }
    }
}

/// `'f` is the life of the file's bytes.
pub(crate) struct Program<'a, 'f> {
    pub image: &'a Image<'f>,
    /// Where each table or detached part of one lies, with its offset in the table. In order.
    tables: Vec<(Range<Address>, &'a Vtable, u64)>,
    /// Where the pointers to Control Flow Guard's functions are.
    pub(super) guards: Vec<(Address, GuardFunction)>,
    pub convention: Convention,
    /// Bytes per pointer.
    pub word: u64,
    /// Whether the code's operands still await their relocations.
    pub is_object: bool,
    /// Whether an instruction may hold an address as a plain number.
    pub has_absolute_operands: bool,
    /// Whether relocations mark each address among the code, so that no other number is one.
    pub marks_addresses: bool,
    /// The imported symbols, sorted.
    imports: Vec<&'a str>,
}

impl<'a, 'f> Program<'a, 'f> {
    /// `tables` are those that are known so far.
    pub fn new(image: &'a Image<'f>, tables: &'a [Vtable]) -> Self {
        let convention = match (image.architecture, image.format) {
            (Architecture::Aarch64, _) => Convention::Aapcs64,
            (Architecture::X86_64, Format::Pe) => Convention::Windows64,
            (Architecture::X86_64, _) => Convention::SystemV,
            (Architecture::X86, Format::Pe) => Convention::Thiscall,
            (Architecture::X86, _) => Convention::Cdecl,
        };
        let is_object = !image.is_linked();
        let imports = image.symbols().iter().filter(|symbol| symbol.address.is_none());
        let mut imports: Vec<&str> = imports.map(|symbol| symbol.name).collect();
        imports.sort_unstable();
        imports.dedup();
        let parts = tables
            .iter()
            .flat_map(|table| table.extents().map(move |(offset, extent)| (extent, table, offset)));
        let mut tables: Vec<_> = parts.collect();
        tables.sort_by_key(|(extent, ..)| extent.start);
        let mut program = Self {
            image,
            tables,
            guards: image.guards.clone(),
            convention,
            word: image.pointer_size(),
            is_object,
            has_absolute_operands: !is_object
                && (image.fixed_address || convention == Convention::Thiscall),
            marks_addresses: !is_object
                && !image.fixed_address
                && convention == Convention::Thiscall,
            imports,
        };
        if image.format == Format::Pe {
            program.add_named_guards();
        }
        program
    }

    fn add_named_guards(&mut self) {
        for symbol in self.image.symbols() {
            if let Some(guard) = guard::named(symbol.name)
                && let Some(address) = self.address_of_symbol(symbol)
                && guard::at(&self.guards, address).is_none()
                && self.guards.len() < MOST_GUARDS
            {
                self.guards.push((address, guard));
            }
        }
    }

    /// The address that a pointer holds, or its import's stand-in.
    pub fn address_of(&self, pointer: Pointer<'a>) -> Option<Address> {
        pointer.address.or_else(|| {
            let index = self.imports.binary_search(&pointer.symbol?.name).ok()? as u64;
            Some(FIRST_IMPORT + index * IMPORT_SPACING + pointer.addend as u64 % IMPORT_SPACING)
        })
    }

    pub(super) fn address_of_symbol(&self, symbol: &'a Symbol<'a>) -> Option<Address> {
        self.address_of(Pointer { address: symbol.address, symbol: Some(symbol), addend: 0 })
    }

    /// The symbols at an address or a stand-in.
    pub fn names_at(&self, address: Address) -> impl Iterator<Item = &'a str> + use<'a, 'f> {
        let import = address
            .bytes_past(FIRST_IMPORT)
            .and_then(|offset| self.imports.get((offset / IMPORT_SPACING) as usize).copied());
        import.into_iter().chain(self.image.symbols_at(address).map(|symbol| symbol.name))
    }

    /// The readable name of what is at an address.
    pub fn name_at(&self, address: Address) -> Option<String> {
        let plain = || self.names_at(address).next().map(str::to_owned);
        self.names_at(address).find_map(demangle).or_else(plain)
    }

    /// The function that a call to `target` reaches, seen through the linker's stubs.
    pub fn callee(&self, target: Address) -> Address {
        self.image
            .stub_target(target)
            .and_then(|pointer| self.address_of(pointer))
            .unwrap_or(target)
    }

    pub fn tables(&self) -> impl Iterator<Item = &'a Vtable> {
        self.tables.iter().filter(|(.., offset)| *offset == 0).map(|(_, table, _)| *table)
    }

    /// The table that holds `address`, and the offset there.
    pub fn table_at(&self, address: Address) -> Option<(&'a Vtable, u64)> {
        let after = self.tables.partition_point(|(extent, ..)| extent.start <= address);
        let (extent, table, offset) = self.tables[..after].last()?;
        extent.contains(&address).then(|| (*table, offset + (address - extent.start)))
    }

    pub fn slot_at(&self, address: Address) -> Option<(&'a Vtable, &'a Slot)> {
        let (table, offset) = self.table_at(address)?;
        let index = table.slots.binary_search_by_key(&offset, |slot| slot.offset).ok()?;
        Some((table, &table.slots[index]))
    }

    /// What a load from `address` gives, if that is the same in every run.
    pub fn constant_at(&self, address: Address, width: u64) -> Option<Value> {
        if let Some(guard) = guard::at(&self.guards, address) {
            return Some(Value::Guard(guard));
        }
        let slot = self.slot_at(address);
        let kind = self.image.section_at(address).map(|section| section.kind);
        // In an object file, a load through the GOT names the function or table that it will give.
        let starts_group =
            slot.is_some_and(|(table, slot)| slot.offset == 0 && table.abi != Abi::Msvc);
        if self.is_object && (starts_group || matches!(kind, None | Some(SectionKind::Code))) {
            return Some(Value::Address(address));
        }
        match slot {
            Some((_, slot)) if slot.kind.is_function() => Some(Value::Slot(address)),
            Some((_, slot)) => slot.value.map(|value| Value::Number(value as u64)),
            None if width == self.word && kind != Some(SectionKind::Variable) => {
                self.address_of(self.image.pointer_at(address)?).map(Value::Address)
            }
            None => None,
        }
    }

    pub fn may_be_address(&self, number: u64) -> bool {
        self.has_absolute_operands && self.image.section_at(Address(number)).is_some()
    }

    /// In an object file, the place and target of each relocated operand in `code`.
    pub fn relocated_operands(
        &self,
        code: Range<Address>,
    ) -> impl Iterator<Item = (Address, Address)> {
        let pointers = self.is_object.then(|| self.image.pointers_in(code)).into_iter().flatten();
        pointers.filter_map(|(place, pointer)| Some((place, self.address_of(pointer)?)))
    }

    /// In an object file, the target of an instruction's first relocated operand.
    pub(super) fn relocated_operand(&self, instruction: Range<Address>) -> Option<Address> {
        self.relocated_operands(instruction).next().map(|(_, target)| target)
    }

    /// The instructions from `address` to the end of their section.
    pub fn code_at(&self, address: Address) -> Option<&'a [u8]> {
        let section =
            self.image.section_at(address).filter(|section| section.kind == SectionKind::Code)?;
        section.data.get((address - section.range.start) as usize..).filter(|code| !code.is_empty())
    }

    /// The instructions in `range`, which lies in one section.
    pub fn code_in(&self, range: &Range<Address>) -> &'a [u8] {
        let code = self.code_at(range.start).unwrap_or_default();
        &code[..code.len().min((range.end - range.start) as usize)]
    }

    /// Whether an instruction that refers to an address holds all of it, in four bytes.
    pub fn has_whole_addresses(&self) -> bool {
        !self.is_object && matches!(self.convention, Convention::SystemV | Convention::Windows64)
    }

    fn code_sections(&self) -> impl Iterator<Item = Range<Address>> {
        let sections =
            self.image.sections().iter().filter(|section| section.kind == SectionKind::Code);
        sections.map(|section| {
            let stored = section.range.start.saturating_add(section.data.len() as u64);
            section.range.start..stored.min(section.range.end)
        })
    }

    /// All code in order, as known functions and the gaps between them.
    pub fn code_runs(&self) -> Vec<CodeRun> {
        let functions = self.image.functions();
        let mut runs = Vec::new();
        for section in self.code_sections() {
            let first = functions.partition_point(|function| function.start < section.start);
            let mut covered = section.start;
            for function in
                functions[first..].iter().take_while(|function| function.start < section.end)
            {
                runs.push(CodeRun::gap(covered..function.start));
                covered = function.end.min(section.end);
                let is_function = !self.image.lacks_function_ends();
                runs.push(CodeRun { range: function.start..covered, is_function });
            }
            runs.push(CodeRun::gap(covered..section.end));
        }
        runs.retain(|run| !run.range.is_empty());
        runs
    }

    /// Where functions start in Windows code for x86, as far as the padding before them shows it.
    pub fn starts_after_padding(
        &self,
        run: &Range<Address>,
    ) -> impl Iterator<Item = Address> + use<'a> {
        const INT3: u8 = 0xcc;
        const RET: u8 = 0xc3;
        let places = self.code_in(run).windows(3).zip((run.start + 2).onwards(1));
        let padded =
            places.filter(|(bytes, _)| matches!(bytes, [INT3 | RET, INT3, next] if *next != INT3));
        padded.map(|(_, address)| address).filter(|address| address.is_multiple_of(16))
    }

    /// Like [`code_runs`](Self::code_runs), with each gap cut where a function is seen to start:
    /// at what a slot points to, and after padding.
    pub fn functions_and_pieces(&self) -> Vec<CodeRun> {
        let slots = self.tables().flat_map(|table| &table.slots);
        let mut methods: Vec<Address> = slots.filter_map(|slot| slot.target).collect();
        methods.sort_unstable();
        let mut pieces = Vec::new();
        for run in self.code_runs() {
            if run.is_function {
                pieces.push(run);
                continue;
            }
            let gap = run.range;
            let from = |address| methods.partition_point(|&method| method < address);
            let mut starts = methods[from(gap.start)..from(gap.end)].to_vec();
            starts.extend([gap.start, gap.end]);
            if self.image.format == Format::Pe && self.convention != Convention::Aapcs64 {
                starts.extend(self.starts_after_padding(&gap));
            }
            starts.sort_unstable();
            starts.dedup();
            pieces.extend(starts.windows(2).map(|ends| CodeRun::gap(ends[0]..ends[1])));
        }
        pieces
    }
}
