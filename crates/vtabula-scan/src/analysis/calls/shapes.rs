//! Tells virtual calls from other indirect ones, by how their targets were come by.
//!
//! C++ reads a vptr from the object that it then passes as `this`. Rust keeps the table's address
//! apart from the object, so there any pointer may be a table's, unless the function treats it as
//! no table is treated.

use std::cell::OnceCell;

use crate::code::{
    Convention, Derivation, IndirectCall, Parameter, Program, Provenance, Reach, Trace, Value,
};
use crate::demangle::{is_cpp, is_rust};
use crate::image::ImageKind;
use crate::model::{Address, Language, SlotKind};
use crate::{Image, Model};

/// No table has a slot this far in.
const LONGEST_TABLE: i64 = 1 << 16;

/// The languages that some code may be in.
#[derive(Clone, Copy)]
pub(super) struct Languages {
    cpp: bool,
    rust: bool,
    /// Whether it may as well be C, whose calls through structures look much like Rust's.
    c: bool,
    /// How far into a Rust table a slot may lie.
    longest_rust_table: i64,
}

impl Languages {
    pub fn of_file(image: &Image<'_>, model: &Model) -> Self {
        let tables = |language| model.vtables.iter().filter(move |it| it.language == language);
        let mut symbols = image.symbols().iter().map(|symbol| symbol.name);
        let cpp = tables(Language::Cpp).next().is_some() || symbols.clone().any(is_cpp);
        let longest = tables(Language::Rust).map(|table| table.bytes as i64).max();
        // A program gets Rust tables from elsewhere only if it links to Rust libraries.
        let is_closed = image.kind == ImageKind::Executable
            && !image.symbols().iter().any(|it| it.address.is_none() && is_rust(it.name));
        let rust = longest.is_some() || symbols.any(is_rust);
        let longest_rust_table = longest.filter(|_| is_closed).unwrap_or(LONGEST_TABLE);
        Self { cpp: cpp || !rust, rust, c: cpp, longest_rust_table }
    }

    /// What Rust does with a pointer after a call also tells whether that is a table's.
    pub fn reach(self) -> Reach {
        if self.rust { Reach::Whole } else { Reach::UpToCalls }
    }

    pub fn has_rust(self) -> bool {
        self.rust
    }

    pub fn of_function(self, image: &Image<'_>, start: Address) -> Self {
        let names = || image.symbols_at(start).map(|symbol| symbol.name);
        if names().any(is_rust) {
            Self { cpp: false, rust: true, c: false, ..self }
        } else if names().any(is_cpp) {
            Self { cpp: true, rust: false, ..self }
        } else {
            // A PDB has only the qualified name of a private function.
            Self { c: self.c || names().any(|name| !name.contains("::")), ..self }
        }
    }
}

/// A virtual call, taken apart.
pub(super) struct Shape {
    pub language: Language,
    pub slot_offset: Option<u64>,
    /// What the vptr, or the fat pointer's second half, may hold.
    pub tables: Vec<Value>,
    /// The methods that the compiler has put in place of the lookup, on some of the paths.
    pub methods: Vec<Address>,
    /// C++: what is passed as `this`.
    pub object: Option<Value>,
}

/// One way in which a call gets its target: from `table`, at `offset` if that is fixed.
#[derive(Clone, Copy)]
struct Lookup {
    table: Value,
    offset: Option<i64>,
}

/// The places that a function accesses. Each list is sorted, and sees through the merges that stand
/// for one value.
struct Accesses {
    /// Read as whole words, as a table is.
    words: Vec<Value>,
    /// Written, or read in parts of words, as no table is.
    data: Vec<Value>,
}

/// The calls of one function.
pub(super) struct Shapes<'s, 'a, 'f> {
    program: &'s Program<'a, 'f>,
    trace: &'s Trace<'s>,
    provenance: &'s Provenance,
    languages: Languages,
    accesses: OnceCell<Accesses>,
}

impl<'s, 'a, 'f> Shapes<'s, 'a, 'f> {
    pub fn new(program: &'s Program<'a, 'f>, trace: &'s Trace<'s>, languages: Languages) -> Self {
        Self { program, trace, provenance: trace.provenance, languages, accesses: OnceCell::new() }
    }

    /// `None` if the call is not a virtual one.
    pub fn of(&self, call: &IndirectCall) -> Option<Shape> {
        self.shape(call.target, &call.arguments)
    }

    /// The parameter that a Rust function's call goes through.
    pub fn parameter(&self, call: &IndirectCall) -> Option<Parameter> {
        Parameter::of(self.provenance, call.target).filter(|_| self.languages.rust)
    }

    /// `None` unless a value that is passed on was read from a Rust table.
    pub fn of_passed_method(&self, method: Value) -> Option<Shape> {
        self.shape(method, &[Value::Unknown; 4]).filter(|shape| shape.language == Language::Rust)
    }

    fn shape(&self, target: Value, arguments: &[Value; 4]) -> Option<Shape> {
        let targets = self.provenance.alternatives(target).values;
        let lookups: Vec<Lookup> = targets.iter().flat_map(|&it| self.lookups(it)).collect();
        let known = lookups.iter().find_map(|lookup| self.language_of(lookup.table));
        let object = self.object(arguments, &lookups).filter(|_| self.languages.cpp);
        let language = known.or(object.map(|_| Language::Cpp)).or_else(|| {
            let is_rust = self.languages.rust && self.is_rust_call(arguments, &lookups);
            is_rust.then_some(Language::Rust)
        })?;
        let first = lookups.first()?.offset;
        let offset = first.filter(|_| lookups.iter().all(|lookup| lookup.offset == first));
        Some(Shape {
            language,
            slot_offset: offset.map(|offset| offset as u64),
            tables: lookups.iter().map(|lookup| lookup.table).collect(),
            methods: targets.iter().filter_map(|target| target.address()).collect(),
            object,
        })
    }

    /// The branches that test for one of the call's targets, each with that function.
    pub fn guesses(&self, shape: &Shape, call: &IndirectCall) -> Vec<(Address, Address)> {
        let comparisons = self.trace.comparisons_of([call.target].iter().chain(&shape.tables));
        let guesses = comparisons.into_iter().filter_map(|comparison| {
            // GCC compares the function. With a profile, clang may compare the table instead.
            let function = match self.language_of(Value::Address(comparison.address)) {
                Some(_) => {
                    self.program.slot_at(comparison.address + shape.slot_offset?)?.1.target?
                }
                None if shape.tables.contains(&comparison.value) => return None,
                None => comparison.address,
            };
            Some((comparison.branch, function))
        });
        guesses.collect()
    }

    /// The ways in which a function may have been read from a table.
    fn lookups(&self, function: Value) -> Vec<Lookup> {
        let place = match (function, self.provenance.derivation(function)) {
            (Value::Slot(slot), _) => return self.known_lookup(slot).into_iter().collect(),
            (Value::Pointer { offset: 0, .. }, Some(Derivation::Word(place))) => place,
            // A relative table holds distances from the vptr.
            (Value::Pointer { offset: 0, .. }, Some(Derivation::Sum { base, index, scale: 1 })) => {
                let entry = [(base, index), (index, base)].into_iter().find_map(
                    |(table, entry)| match self.provenance.derivation(entry.at(0))? {
                        Derivation::HalfWord(place) if place.origin() == Some(table) => Some(place),
                        _ => None,
                    },
                );
                entry.unwrap_or(Value::Unknown)
            }
            _ => return Vec::new(),
        };
        let places = self.provenance.alternatives(place);
        if places.is_stepped {
            return Vec::new();
        }
        places.values.into_iter().flat_map(|place| self.lookups_at(place)).collect()
    }

    fn lookups_at(&self, place: Value) -> Vec<Lookup> {
        match (place, self.provenance.derivation(place)) {
            (Value::Address(slot), _) => self.known_lookup(slot).into_iter().collect(),
            // A pointer to a virtual member holds the slot's offset, on x86 plus one.
            (Value::Pointer { offset, .. }, Some(Derivation::Sum { base, index, scale: 1 }))
                if offset
                    == if self.program.convention == Convention::Aapcs64 { 0 } else { -1 } =>
            {
                [base, index].map(|table| Lookup { table: table.at(0), offset: None }).to_vec()
            }
            (_, Some(Derivation::Frame | Derivation::Sum { .. })) => Vec::new(),
            (Value::Pointer { origin, offset: offset @ 0..LONGEST_TABLE }, _)
                if offset % 4 == 0 =>
            {
                vec![Lookup { table: origin.at(0), offset: Some(offset) }]
            }
            _ => Vec::new(),
        }
    }

    /// The lookup of the slot at an address.
    fn known_lookup(&self, address: Address) -> Option<Lookup> {
        let (table, slot) = self.program.slot_at(address).filter(|it| it.1.kind.is_function())?;
        let point = table.address_points.iter().rfind(|point| point.offset <= slot.offset)?;
        let offset = slot.offset - point.offset;
        let is_empty = slot.kind == SlotKind::Vacant;
        (!is_empty).then_some(Lookup {
            table: Value::Address(address - offset),
            offset: Some(offset as i64),
        })
    }

    fn language_of(&self, table: Value) -> Option<Language> {
        Some(self.program.table_at(table.address()?)?.0.language)
    }

    /// The argument whose vptr a table was read from.
    fn object(&self, arguments: &[Value; 4], lookups: &[Lookup]) -> Option<Value> {
        // There, the address for a large result comes before `this`.
        let may_be_second =
            matches!(self.program.convention, Convention::SystemV | Convention::Cdecl);
        let arguments = &arguments[..1 + usize::from(may_be_second)];
        let tables = lookups.iter().flat_map(|it| self.provenance.alternatives(it.table).values);
        let mut places = tables.filter_map(|table| self.provenance.place_of(table));
        places.find_map(|place| {
            arguments.iter().copied().find(|&argument| self.provenance.may_equal(place, argument))
        })
    }

    fn is_rust_call(&self, arguments: &[Value; 4], lookups: &[Lookup]) -> bool {
        let word = self.program.word as i64;
        let receivers = self.provenance.alternatives(arguments[0]).values;
        lookups.iter().any(|&Lookup { table, offset }| {
            let Some(offset) = offset else { return false };
            let is_slot = offset % word == 0
                && (offset == 0 || offset >= 3 * word)
                && offset < self.languages.longest_rust_table;
            if !is_slot || self.is_misused(table, &receivers) {
                return false;
            }
            let reads_layout = [word, 2 * word].iter().any(|&at| self.reads(table.offset_by(at)));
            let is_before = |distance: i64| {
                let place = self.provenance.place_of(table).map(|place| place.offset_by(distance));
                let mut data = arguments[..2].iter().flat_map(|&argument| {
                    let values = self.provenance.alternatives(argument).values;
                    values.into_iter().filter_map(|value| self.provenance.place_of(value))
                });
                place.is_some_and(|place| data.any(|data| self.provenance.may_equal(data, place)))
            };
            // A fat pointer has its data first. A `Waker`, whose table is made by hand, has it
            // last.
            let is_fat_pointer = is_before(-word);
            // Such a table's functions may also be handed the pair itself.
            let passes_pair = self
                .provenance
                .place_of(table)
                .is_some_and(|place| arguments[0] == place.offset_by(-word));
            if offset == 0 || self.languages.c {
                reads_layout || is_fat_pointer
            } else {
                reads_layout || is_fat_pointer || !is_before(word) && !passes_pair
            }
        })
    }

    /// Whether `table` is written to, read in parts of words, or gives the call its receiver.
    fn is_misused(&self, table: Value, receivers: &[Value]) -> bool {
        let is_within = |value: Value| value.origin() == table.origin();
        let comes_from_table = |&receiver: &Value| {
            let places = self.provenance.place_of(receiver).map(|it| self.provenance.resolved(it));
            is_within(receiver) || places.is_some_and(is_within)
        };
        let data = &self.accesses().data;
        !receivers.is_empty() && receivers.iter().all(comes_from_table)
            || data.binary_search_by_key(&table.origin(), |place| place.origin()).is_ok()
    }

    fn reads(&self, place: Value) -> bool {
        self.accesses().words.binary_search(&place).is_ok()
    }

    fn accesses(&self) -> &Accesses {
        self.accesses.get_or_init(|| Accesses {
            words: self.resolved_and_sorted(&self.provenance.reads),
            data: self.resolved_and_sorted(&self.provenance.data_accesses),
        })
    }

    fn resolved_and_sorted(&self, places: &[Value]) -> Vec<Value> {
        let mut places = places.to_vec();
        places.sort_unstable();
        places.dedup();
        for place in &mut places {
            *place = self.provenance.resolved(*place);
        }
        places.sort_unstable();
        places
    }
}
