//! What the symbols tell about the functions that slots point to. Each is demangled once.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::demangle::{self, PURE_HANDLERS, itanium, msvc};
use crate::image::{Format, Image, Pointer, SectionKind, Symbol};
use crate::model::{Address, Name, Shared, Slot, SlotKind, Thunk};

/// A function as one symbol describes it.
pub(super) struct Function {
    pub symbol: Name,
    pub name: Name,
    pub kind: SlotKind,
    pub thunk: Option<Thunk>,
}

impl Function {
    pub fn new(symbol: &str) -> Self {
        let is_itanium = demangle::is_itanium(symbol);
        let plain = if is_itanium { itanium::without_suffix(symbol) } else { symbol };
        let thunk = if plain.starts_with('?') { msvc::thunk(plain) } else { itanium::thunk(plain) };
        let callee = thunk.as_ref().map_or(plain, |(_, callee)| callee);
        let name = demangle::demangle(callee);
        let is_destructor = || name.as_ref().is_none_or(|name| name.contains("::~"));
        let kind = match callee.rsplit_once('D').filter(|_| is_itanium) {
            Some((_, "0Ev")) if is_destructor() => SlotKind::DeletingDestructor,
            Some((_, "1Ev" | "2Ev")) if is_destructor() => SlotKind::CompleteDestructor,
            _ if msvc::is_deleting_destructor(callee) => SlotKind::DeletingDestructor,
            _ if PURE_HANDLERS.contains(&symbol) => SlotKind::Pure,
            _ if symbol == "__cxa_deleted_virtual" => SlotKind::Deleted,
            _ => SlotKind::Method,
        };
        let symbol = Name::from(symbol);
        let name = name.map_or_else(|| symbol.clone(), Name::from);
        Self { symbol, name, kind, thunk: thunk.map(|(thunk, _)| thunk) }
    }

    /// Whether this is a C function that stripping left as the only name of its address. No method
    /// has such a name, so one at that address was folded into it.
    pub fn is_exported_c(&self, image: &Image<'_>) -> bool {
        let is_mangled = ["_Z", "_R", "?"].iter().any(|prefix| self.symbol.starts_with(prefix));
        image.stripped && !is_mangled
    }

    pub fn describe(&self, slot: &mut Slot) {
        slot.symbol = Some(self.symbol.clone());
        slot.name = Some(self.name.clone());
        slot.thunk = self.thunk.map(Box::new);
        if slot.kind == SlotKind::Method {
            slot.kind = self.kind;
        }
    }
}

/// The functions at one address. Aliases of one function count once.
#[derive(Default)]
pub(super) struct FunctionsAt {
    pub functions: Vec<Rc<Function>>,
    pub shared: Option<Arc<Shared>>,
}

pub(super) struct Functions<'i, 'a> {
    image: &'i Image<'a>,
    by_symbol: PerSymbol<Function>,
    /// By the first symbol at their address.
    by_address: PerSymbol<FunctionsAt>,
    no_functions: Rc<FunctionsAt>,
}

/// Values for some of an image's symbols. They are freed in the order in which they were made,
/// which for a large file is several times as quick as any other.
struct PerSymbol<T> {
    /// For each symbol, one more than the index of its value.
    indices: Vec<u32>,
    values: Vec<Rc<T>>,
}

impl<T> PerSymbol<T> {
    fn new(image: &Image<'_>) -> Self {
        Self { indices: vec![0; image.symbols().len()], values: Vec::new() }
    }

    fn get(&self, symbol: usize) -> Option<Rc<T>> {
        Some(self.values[self.indices[symbol].checked_sub(1)? as usize].clone())
    }

    fn insert(&mut self, symbol: usize, value: T) -> Rc<T> {
        let value = Rc::new(value);
        self.values.push(value.clone());
        self.indices[symbol] = self.values.len() as u32;
        value
    }
}

impl<'i, 'a> Functions<'i, 'a> {
    pub fn new(image: &'i Image<'a>) -> Self {
        let (by_symbol, by_address) = (PerSymbol::new(image), PerSymbol::new(image));
        Self { image, by_symbol, by_address, no_functions: Rc::default() }
    }

    fn named(&mut self, symbol: &Symbol<'_>) -> Rc<Function> {
        let index = self.image.index_of(symbol);
        let known = self.by_symbol.get(index);
        known.unwrap_or_else(|| self.by_symbol.insert(index, Function::new(symbol.name)))
    }

    pub fn at(&mut self, address: Address) -> Rc<FunctionsAt> {
        let image = self.image;
        let Some(first) = image.symbols_at(address).next().map(|it| image.index_of(it)) else {
            return self.no_functions.clone();
        };
        if let Some(known) = self.by_address.get(first) {
            return known;
        }
        let mut functions: Vec<_> = image.symbols_at(address).map(|s| self.named(s)).collect();
        if functions.len() > 1 {
            // A slot is for the complete destructor, where the base destructor is its alias.
            functions.sort_by_key(|f| (f.symbol.contains('.'), f.symbol.ends_with("D2Ev")));
            let mut seen = FxHashSet::default();
            functions.retain(|f| seen.insert((f.name.clone(), f.kind, f.thunk)));
        }
        let shared = (functions.len() > 1).then(|| share(functions.len(), &functions));
        self.by_address.insert(first, FunctionsAt { functions, shared })
    }

    /// The function that `pointer` leads to, past any stub of the linker's.
    fn follow(&self, pointer: Pointer<'i>) -> Pointer<'i> {
        let (image, Some(mut address)) = (self.image, pointer.address) else { return pointer };
        if pointer.symbol.is_some() && pointer.addend == 0 {
            return pointer;
        }
        // An incrementally linked PE file reaches each function through a table of jumps.
        let is_jump = |address: Address| image.bytes_from(address).first() == Some(&0xe9);
        if image.format == Format::Pe
            && is_jump(address)
            && (is_jump(address + 5) || is_jump(address.wrapping_sub(5)))
            && image.symbols_at(address).next().is_none()
        {
            address = image.jump_target(address).unwrap_or(address);
        }
        // A method that only hands on to an import looks like a PE file's stub, but for its name.
        let is_stub = |import: &Pointer<'_>| {
            let mut names = image.symbols_at(address).map(|symbol| symbol.name).peekable();
            let is_import = |name| import.symbol.is_some_and(|symbol| symbol.name == name);
            image.format != Format::Pe || names.peek().is_none() || names.any(is_import)
        };
        image.stub_target(address).filter(is_stub).unwrap_or(Pointer::to(address))
    }

    /// A slot that holds `pointer`. It is named only if the relocation names the function;
    /// which of the names at an address fits is for the caller to settle.
    pub fn slot(&mut self, offset: u64, kind: SlotKind, pointer: Pointer<'i>) -> Slot {
        let pointer = self.follow(pointer);
        let mut slot = Slot { target: pointer.address, ..Slot::new(offset, kind) };
        if let Some(symbol) = pointer.symbol.filter(|symbol| !symbol.name.is_empty()) {
            self.named(symbol).describe(&mut slot);
            slot.shared = pointer.address.and_then(|address| self.at(address).shared.clone());
        }
        slot
    }

    pub fn is_pure(&self, pointer: Pointer<'i>) -> bool {
        names_of(self.image, self.follow(pointer)).any(|name| PURE_HANDLERS.contains(&name))
    }
}

/// Says that `count` functions have one address, and names the first of `functions`.
pub(super) fn share<'f>(
    count: usize,
    functions: impl IntoIterator<Item = &'f Rc<Function>>,
) -> Arc<Shared> {
    let names = functions.into_iter().take(Shared::MOST_NAMES).map(|f| f.name.clone());
    Arc::new(Shared { count, names: names.collect() })
}

/// The mangled names of exactly what `pointer` points to.
pub(super) fn names_of<'i>(
    image: &'i Image<'_>,
    pointer: Pointer<'i>,
) -> impl Iterator<Item = &'i str> {
    let named = pointer.symbol.filter(|_| pointer.addend == 0).map(|symbol| symbol.name);
    let address = pointer.address.filter(|_| named.is_none());
    let at_address = address.into_iter().flat_map(|address| image.symbols_at(address));
    named.into_iter().chain(at_address.map(|symbol| symbol.name))
}

/// Whether `pointer` can be a function's: it points to code, or to an import that is no table.
pub(super) fn is_function(image: &Image<'_>, pointer: Pointer<'_>) -> bool {
    match (pointer.address, pointer.symbol) {
        (Some(address), _) => image.is_in(SectionKind::Code, address),
        (None, Some(symbol)) => {
            let is_data = ["_ZTV", "_ZTI", "_ZTS", "_ZTT", "??_7", "??_R"];
            pointer.addend == 0 && !is_data.iter().any(|prefix| symbol.name.starts_with(prefix))
        }
        (None, None) => false,
    }
}
