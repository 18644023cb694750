//! Names and source lines from a PDB.

use std::sync::Arc;

use pdb2::{FallibleIterator, ModuleInfo, PdbInternalSectionOffset, SymbolData};
use rustc_hash::FxHashSet;

use super::lines::{Row, Sources};
use super::{DebugInfo, Pdb};
use crate::image::{Image, Symbol};
use crate::model::{Address, Source};

/// How rustc's name for a vtable ends in a PDB.
pub(crate) const RUST_VTABLE_SUFFIX: &[u8] = b">::vtable$";

fn for_each_module<'a>(
    pdb: &mut Pdb<'a>,
    mut visit: impl FnMut(&ModuleInfo<'a>) -> pdb2::Result<()>,
) -> pdb2::Result<()> {
    let information = pdb.debug_information()?;
    let mut modules = information.modules()?;
    while let Some(module) = modules.next()? {
        if let Some(module) = pdb.module_info(&module)? {
            visit(&module)?;
        }
    }
    Ok(())
}

impl<'a> DebugInfo<'a> {
    /// The public symbols, Rust's vtables, and the functions that have no public symbol. The last
    /// two have no mangled name, only a qualified one.
    pub(crate) fn pdb_symbols(&self, base: Address) -> pdb2::Result<Vec<Symbol<'a>>> {
        let Some(mut pdb) = self.pdb() else { return Ok(Vec::new()) };
        let addresses = pdb.address_map()?;
        let (mut symbols, mut public) = (Vec::new(), FxHashSet::default());
        let mut add = |record: pdb2::Symbol<'_>| {
            let key = |offset: PdbInternalSectionOffset| (offset.section, offset.offset);
            let (name, offset, size) = match record.parse() {
                Ok(SymbolData::Public(symbol)) => {
                    public.insert(key(symbol.offset));
                    (symbol.name, symbol.offset, 0)
                }
                Ok(SymbolData::Procedure(symbol)) if !public.contains(&key(symbol.offset)) => {
                    (symbol.name, symbol.offset, symbol.len.into())
                }
                Ok(SymbolData::Data(data))
                    if data.name.as_bytes().ends_with(RUST_VTABLE_SUFFIX) =>
                {
                    (data.name, data.offset, 0)
                }
                _ => return Ok(()),
            };
            if let Some(rva) = offset.to_rva(&addresses) {
                let name = self.binary.text(self.binary.keep(name.as_bytes().to_vec()));
                let address = Some(base.wrapping_add(rva.0.into()));
                symbols.push(Symbol { size, ..Symbol::new(name, address) });
            }
            Ok(())
        };
        pdb.global_symbols()?.iter().for_each(&mut add)?;
        for_each_module(&mut pdb, |module| module.symbols()?.for_each(&mut add))?;
        Ok(symbols)
    }

    pub(super) fn pdb_sources(
        &self,
        image: &Image<'_>,
        wanted: Row,
        sources: &mut Sources,
    ) -> pdb2::Result<()> {
        /// Marks code that has no line, as 0 does.
        const HIDDEN_LINES: [u32; 2] = [0xfe_efee, 0xf0_0f00];

        let Some(mut pdb) = self.pdb() else { return Ok(()) };
        let (addresses, strings) = (pdb.address_map()?, pdb.string_table()?);
        for_each_module(&mut pdb, |module| {
            let program = module.line_program()?;
            program.lines().for_each(|line| {
                let has_line = line.line_start > 0 && !HIDDEN_LINES.contains(&line.line_start);
                let Some(rva) = line.offset.to_rva(&addresses).filter(|_| has_line) else {
                    return Ok(());
                };
                let start = image.base.wrapping_add(rva.0.into());
                let code = start..start.saturating_add(line.length.unwrap_or(1).into());
                for source in wanted.answers(code, sources) {
                    let file = program.get_file_info(line.file_index)?.name;
                    let file = file.to_string_lossy(&strings)?.into();
                    *source = Some(Arc::new(Source { file, line: line.line_start.into() }));
                }
                Ok(())
            })
        })
    }
}
