//! Where a function keeps its variables.

use std::ops::Range;

use gimli::{Expression, Operation, constants as dw};

use super::{Function, Functions, TypeId};
use crate::debug::Reader;
use crate::debug::entries::Entry;
use crate::model::Address;

/// A variable, or a part of one, while it stays in one place.
pub(crate) struct Variable {
    pub code: Range<Address>,
    pub storage: Storage,
    pub of_type: TypeId,
    /// Where the part starts in the variable.
    pub offset: u64,
    /// The length of the part, unless it is the whole.
    pub bytes: Option<u64>,
}

/// Registers have DWARF's numbers.
#[derive(Clone, Copy)]
pub(crate) enum Storage {
    /// The value is that of a register, plus an offset.
    Register(u16, i64),
    /// The value is in memory, at an offset from a register.
    Memory(u16, i64),
    /// The value is in memory, at an offset from the stack pointer of the caller.
    Frame(i64),
}

impl<'a> Functions<'_, 'a> {
    /// The variables of the function that holds `address`, those of inlined ones included. Those
    /// that take a calculation to find are left out.
    pub fn variables(&self, address: Address) -> Vec<Variable> {
        let mut variables = Vec::new();
        let Some(function) = self.at(address) else { return variables };
        let mut frame_base = None;
        // The code of each entry around the current one.
        let mut scopes: Vec<Vec<Range<Address>>> = Vec::new();
        self.walk(function, |entry| {
            scopes.truncate(entry.depth().max(0) as usize);
            if scopes.is_empty() {
                frame_base = self.frame_base(function, entry);
            }
            if matches!(entry.tag(), dw::DW_TAG_variable | dw::DW_TAG_formal_parameter) {
                let scope = scopes.iter().rfind(|code| !code.is_empty());
                self.add(
                    function,
                    entry,
                    scope.map_or(&[], Vec::as_slice),
                    frame_base,
                    &mut variables,
                );
            }
            scopes.push(if entry.has_children() {
                self.code_of(function, entry)
            } else {
                Vec::new()
            });
        });
        variables
    }

    /// As the storage of a variable that lies there.
    fn frame_base(&self, function: Function, entry: &Entry<'a>) -> Option<Storage> {
        let expression = entry.attr(dw::DW_AT_frame_base)?.exprloc_value()?;
        match expression.operations(self.units.units[function.place.0].encoding()).next().ok()?? {
            Operation::Register { register } => Some(Storage::Memory(register.0, 0)),
            Operation::CallFrameCFA => Some(Storage::Frame(0)),
            _ => None,
        }
    }

    fn add(
        &self,
        function: Function,
        entry: &Entry<'a>,
        scope: &[Range<Address>],
        frame_base: Option<Storage>,
        variables: &mut Vec<Variable>,
    ) -> Option<()> {
        let index = function.place.0;
        let (unit, location) = (self.units.units[index], entry.attr_value(dw::DW_AT_location)?);
        let of_type = self.units.follow(index, entry, dw::DW_AT_type).or_else(|| {
            let origin = self.units.follow(index, entry, dw::DW_AT_abstract_origin)?;
            self.units.follow(origin.0, &self.units.entry(origin)?, dw::DW_AT_type)
        });
        let of_type = TypeId(of_type?);
        let mut add = |code: Range<Address>, expression: Expression<Reader<'a>>| {
            let parts = parts(expression, unit.encoding(), frame_base).into_iter();
            variables.extend(parts.map(|(storage, offset, bytes)| Variable {
                code: code.clone(),
                storage,
                of_type,
                offset,
                bytes,
            }));
        };
        if let Some(expression) = location.exprloc_value() {
            scope.iter().for_each(|code| add(code.clone(), expression));
            return Some(());
        }
        let mut list = self.debug.locations(unit, self.files[index], location)?;
        while let Some(stretch) = list.next().ok()? {
            add(function.in_image(stretch.range), stretch.data);
        }
        Some(())
    }
}

/// The storage, offset and length of each part that has a plain location.
fn parts(
    expression: Expression<Reader<'_>>,
    encoding: gimli::Encoding,
    frame_base: Option<Storage>,
) -> Vec<(Storage, u64, Option<u64>)> {
    let (mut parts, mut start) = (Vec::new(), 0_u64);
    let (mut storage, mut is_first) = (None, true);
    let mut operations = expression.operations(encoding);
    while let Ok(Some(operation)) = operations.next() {
        storage = match (operation, storage) {
            (Operation::Piece { size_in_bits, bit_offset }, _) => {
                let whole_bytes = storage.take().filter(|_| bit_offset.is_none());
                parts.extend(whole_bytes.map(|storage| (storage, start, Some(size_in_bits / 8))));
                start = start.wrapping_add(size_in_bits / 8);
                is_first = true;
                continue;
            }
            (Operation::StackValue, Some(Storage::Memory(register, offset))) => {
                Some(Storage::Register(register, offset))
            }
            _ if !is_first => None,
            (Operation::Register { register }, _) => Some(Storage::Register(register.0, 0)),
            (Operation::RegisterOffset { register, offset, .. }, _) => {
                Some(Storage::Memory(register.0, offset))
            }
            (Operation::FrameOffset { offset }, _) => match frame_base {
                Some(Storage::Memory(register, _)) => Some(Storage::Memory(register, offset)),
                Some(_) => Some(Storage::Frame(offset)),
                None => None,
            },
            _ => None,
        };
        is_first = false;
    }
    parts.extend(storage.map(|storage| (storage, start, None)));
    parts
}
