//! Android's packed relocations, `APS2`: signed LEB128 numbers, in groups that share some fields.

use gimli::{LittleEndian, Reader as _};

use crate::debug::Reader;
use crate::{Error, Result};

const SAME_INFO: u64 = 1;
const SAME_DISTANCE: u64 = 2;
const SAME_ADDEND: u64 = 4;
const HAS_ADDEND: u64 = 8;

/// A relocation's fields, as a record of ELF's own has them.
#[derive(Clone, Copy, Default)]
pub(super) struct Record {
    pub offset: u64,
    pub info: u64,
    pub addend: u64,
}

/// Calls `add` with each relocation. A few bytes can hold billions, so `add` must set a limit.
pub(super) fn unpack(table: &[u8], mut add: impl FnMut(Record) -> Result<()>) -> Result<()> {
    let corrupt = || Error::Corrupt("its packed relocations are invalid".into());
    let mut reader = Reader::new(table.strip_prefix(b"APS2").ok_or_else(corrupt)?, LittleEndian);
    let mut next = || reader.read_sleb128().map(|number| number as u64).map_err(|_| corrupt());

    let mut left = next()?;
    let mut record = Record { offset: next()?, ..Record::default() };
    while left > 0 {
        let (count, flags) = (next()?, next()?);
        left = left.checked_sub(count).ok_or_else(corrupt)?;
        let has = |flag| flags & flag != 0;
        let distance = has(SAME_DISTANCE).then(&mut next).transpose()?;
        let info = has(SAME_INFO).then(&mut next).transpose()?;
        if !has(HAS_ADDEND) {
            record.addend = 0;
        } else if has(SAME_ADDEND) {
            record.addend = record.addend.wrapping_add(next()?);
        }
        for _ in 0..count {
            record.offset = record.offset.wrapping_add(distance.map_or_else(&mut next, Ok)?);
            record.info = info.map_or_else(&mut next, Ok)?;
            if has(HAS_ADDEND) && !has(SAME_ADDEND) {
                record.addend = record.addend.wrapping_add(next()?);
            }
            add(record)?;
        }
    }
    Ok(())
}
