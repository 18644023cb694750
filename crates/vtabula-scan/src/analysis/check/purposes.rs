//! What the symbols say of a function.

use rustc_hash::FxHashMap;

use crate::code::{Program, never_returns};
use crate::demangle::{PURE_HANDLERS, demangle};
use crate::model::{Address, SlotKind};
use crate::names::constructed_class;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    PureHandler,
    NoReturn,
    ConstructorOrDestructor,
    Other,
}

pub(super) struct Purposes<'a, 'f> {
    program: &'a Program<'a, 'f>,
    known: FxHashMap<Address, Purpose>,
}

impl<'a, 'f> Purposes<'a, 'f> {
    pub fn new(program: &'a Program<'a, 'f>) -> Self {
        let slots = program.tables().flat_map(|table| &table.slots);
        let handlers =
            slots.filter(|slot| slot.kind == SlotKind::Pure).filter_map(|slot| slot.target);
        Self { program, known: handlers.map(|handler| (handler, Purpose::PureHandler)).collect() }
    }

    /// Like comparing the result of [`of`](Self::of), without the cost of demangling.
    pub fn is_pure_handler(&self, function: Address) -> bool {
        self.known.get(&function) == Some(&Purpose::PureHandler)
            || self.program.names_at(function).any(|name| PURE_HANDLERS.contains(&name))
    }

    pub fn of(&mut self, function: Address) -> Purpose {
        *self.known.entry(function).or_insert_with(|| {
            let mut purposes = self.program.names_at(function).filter_map(purpose);
            // Functions that were folded into one have a purpose only if they agree on it.
            let first = purposes.next();
            first.filter(|&first| purposes.all(|other| other == first)).unwrap_or(Purpose::Other)
        })
    }
}

/// `None` for a plain name, which may be a mere label.
fn purpose(symbol: &str) -> Option<Purpose> {
    if PURE_HANDLERS.contains(&symbol) {
        Some(Purpose::PureHandler)
    } else if never_returns(symbol) {
        Some(Purpose::NoReturn)
    } else if constructed_class(&demangle(symbol)?).is_some() {
        Some(Purpose::ConstructorOrDestructor)
    } else {
        Some(Purpose::Other)
    }
}
