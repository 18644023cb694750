//! The declared type of a call's receiver, by way of the variables that it was reached from.
//!
//! DWARF says where each variable is at each address. The value that is there then has a type, and
//! so has whatever is read through it.

use rustc_hash::FxHashMap;

use super::shapes::Shape;
use crate::code::{Derivation, Origin, Program, Provenance, State, Value};
use crate::debug::declarations::Key;
use crate::debug::functions::{Field, Storage, TypeId, Types, Variable};
use crate::model::{Address, Name};

/// How many loads are followed back from a receiver.
const MOST_LOADS: usize = 6;
/// How many of a value's alternatives, and how many of its types, are followed.
const MOST_ALTERNATIVES: usize = 8;

/// A place in an object of a type.
#[derive(Clone, Copy, PartialEq, Eq)]
struct TypedOffset {
    of_type: TypeId,
    offset: i64,
}

/// That a value is the word at an offset in a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
struct VariableWord {
    value: Value,
    word: TypedOffset,
}

/// What is seen of one function's variables while it is run.
pub(super) struct VariableValues {
    /// In order of the address at which they take their place.
    in_registers: Vec<Variable>,
    in_memory: Vec<Variable>,
    /// The addresses of the indirect calls, in order.
    calls: Vec<Address>,
    by_origin: FxHashMap<Origin, Vec<VariableWord>>,
    /// By call, the variables that are in memory then: each with its start and its length.
    objects: FxHashMap<Address, Vec<(VariableWord, u64)>>,
}

impl VariableValues {
    /// Variables in memory are looked at in the states at `calls`, where they are sure to be set.
    pub fn new(variables: Vec<Variable>, calls: Vec<Address>) -> Self {
        let (mut in_registers, mut in_memory): (Vec<_>, Vec<_>) =
            variables.into_iter().partition(|it| matches!(it.storage, Storage::Register(..)));
        in_registers.sort_by_key(|variable| variable.code.start);
        in_memory.retain(|Variable { code, .. }| {
            calls
                .get(calls.partition_point(|&call| call < code.start))
                .is_some_and(|it| code.contains(it))
        });

        Self {
            in_registers,
            in_memory,
            calls,
            by_origin: FxHashMap::default(),
            objects: FxHashMap::default(),
        }
    }

    /// Takes note of the state before the instruction at `address`.
    pub fn observe(
        &mut self,
        program: &Program<'_, '_>,
        types: &Types<'_, '_, '_>,
        address: Address,
        state: &State,
    ) {
        let register = |number| program.dwarf_register(number).map(|index| state.registers[index]);
        let mut record = |value: Value, variable: &Variable, within: i64| {
            let offset = (variable.offset as i64).wrapping_add(within);
            add(
                &mut self.by_origin,
                VariableWord { value, word: TypedOffset { of_type: variable.of_type, offset } },
            );
        };
        let first = self.in_registers.partition_point(|variable| variable.code.start < address);
        for variable in self.in_registers[first..].iter().take_while(|it| it.code.start == address)
        {
            if let Storage::Register(number, offset) = variable.storage {
                record(register(number).unwrap_or(Value::Unknown).offset_by(offset), variable, 0);
            }
        }
        if self.calls.binary_search(&address).is_err() {
            return;
        }
        for variable in self.in_memory.iter().filter(|variable| variable.code.contains(&address)) {
            let start = match variable.storage {
                Storage::Memory(number, _) if program.pushes_arguments_on(number) => None,
                Storage::Memory(number, offset) => register(number).map(|it| it.offset_by(offset)),
                Storage::Frame(offset) => Some(program.callers_stack().offset_by(offset)),
                Storage::Register(..) => None,
            };
            let bytes = variable.bytes.or_else(|| types.size_of(variable.of_type));
            let (Some(start), Some(bytes)) = (start, bytes) else { continue };
            for &(place, value) in &state.memory {
                let within = place.distance_from(start).filter(|&within| (within as u64) < bytes);
                if let Some(within) = within {
                    record(value, variable, within);
                }
            }
            let word = TypedOffset { of_type: variable.of_type, offset: variable.offset as i64 };
            self.objects
                .entry(address)
                .or_default()
                .push((VariableWord { value: start, word }, bytes));
        }
    }

    /// After the run, passes what was seen of each merge on to the one value that it stands for.
    pub fn resolve_merges(&mut self, provenance: &Provenance) {
        let mut all: Vec<VariableWord> = self.by_origin.values().flatten().copied().collect();
        all.sort_by_key(|seen| seen.value);
        for seen in all {
            add(
                &mut self.by_origin,
                VariableWord { value: provenance.resolved(seen.value), ..seen },
            );
        }
    }
}

fn add(values: &mut FxHashMap<Origin, Vec<VariableWord>>, seen: VariableWord) {
    if let Some(origin) = seen.value.origin() {
        let known = values.entry(origin).or_default();
        if known.len() < MOST_ALTERNATIVES && !known.contains(&seen) {
            known.push(seen);
        }
    }
}

/// The types of the values at one call.
pub(super) struct Declared<'q, 't, 'd, 'a> {
    pub program: &'q Program<'d, 'a>,
    pub values: &'q VariableValues,
    pub types: &'q Types<'t, 'd, 'a>,
    pub provenance: &'q Provenance,
    /// The address of the call.
    pub call: Address,
}

impl Declared<'_, '_, '_, '_> {
    /// The traits that the table of a Rust call is declared to be for.
    pub fn traits(&self, shape: &Shape) -> Vec<Name> {
        let tables = shape.tables.iter().take(MOST_ALTERNATIVES);
        let fields = tables.flat_map(|&table| self.fields(table, MOST_LOADS));
        let interface = |field| if let (Field::Table(name), 0) = field { Some(name) } else { None };
        fields.filter_map(interface).collect()
    }

    /// The classes that the object of a C++ call is declared to be of.
    pub fn classes(&self, object: Value) -> Vec<Key> {
        let pointees = self.pointees(object, MOST_LOADS, false).into_iter();
        pointees
            .filter_map(|it| self.types.class_at(it.of_type, it.offset.try_into().ok()?))
            .collect()
    }

    /// What a value is, each time with how far it lies beyond that. A variable may hold the merge
    /// of several values, or each of them.
    fn fields(&self, value: Value, loads: usize) -> Vec<(Field, i64)> {
        let mut fields = self.own_fields(value, loads);
        if let Some(Derivation::Merge(_)) = self.provenance.derivation(value) {
            let values = self.provenance.alternatives(value).values;
            let pointers = values.iter().filter(|value| !matches!(value, Value::Number(_)));
            let each: Vec<_> =
                pointers.take(MOST_ALTERNATIVES).map(|&it| self.own_fields(it, loads)).collect();
            if each.iter().all(|fields| !fields.is_empty()) {
                fields.extend(each.concat());
            }
        }
        fields.dedup();
        fields.truncate(MOST_ALTERNATIVES);
        fields
    }

    fn own_fields(&self, value: Value, loads: usize) -> Vec<(Field, i64)> {
        let Value::Pointer { origin, offset } = value else { return Vec::new() };
        let mut words: Vec<(TypedOffset, i64)> = Vec::new();
        if !self.provenance.is_in_frame(value) {
            let values = self.values.by_origin.get(&origin).into_iter().flatten();
            words.extend(values.filter_map(|it| Some((it.word, value.distance_from(it.value)?))));
        }
        match self.provenance.derivation(value).filter(|_| words.is_empty()) {
            Some(Derivation::Word(place)) if loads > 0 => {
                let pointees = self.pointees(place, loads - 1, true).into_iter().take(2);
                words.extend(pointees.map(|word| (word, offset)));
            }
            Some(Derivation::Result { function, word }) => {
                let of_type = self.types.result_of(self.program.callee(function));
                let within = i64::from(word) * self.program.word as i64;
                words.extend(
                    of_type.map(|of_type| (TypedOffset { of_type, offset: within }, offset)),
                );
            }
            _ => {}
        }
        let mut fields = Vec::new();
        for (word, beyond) in words {
            let found = self.types.fields_at(word.of_type, word.offset as u64);
            fields.extend(found.iter().map(|field| (field.clone(), beyond)));
        }
        fields
    }

    /// What `pointer` points into. With `in_arrays`, that may be any element of an array.
    fn pointees(&self, pointer: Value, loads: usize, in_arrays: bool) -> Vec<TypedOffset> {
        let objects = self.values.objects.get(&self.call).into_iter().flatten();
        let mut pointees: Vec<TypedOffset> = objects
            .filter_map(|&(VariableWord { value: start, word }, bytes)| {
                let within = pointer.distance_from(start).filter(|&it| (it as u64) < bytes)?;
                Some(TypedOffset { offset: word.offset.wrapping_add(within), ..word })
            })
            .collect();
        let mut fields = self.fields(pointer, loads);
        if in_arrays
            && fields.is_empty()
            && loads > 0
            && let Value::Pointer { offset, .. } = pointer
            && let Some(Derivation::Sum { base, index, .. }) = self.provenance.derivation(pointer)
        {
            fields = self.fields(base.at(offset), loads - 1);
            if fields.is_empty() {
                fields = self.fields(index.at(offset), loads - 1);
            }
        }
        pointees.extend(fields.into_iter().filter_map(|(field, beyond)| {
            let Field::Pointer(of_type) = field else { return None };
            let size = self.types.size_of(of_type).filter(|_| in_arrays);
            let offset = size.and_then(|size| beyond.checked_rem_euclid(size as i64));
            Some(TypedOffset { of_type, offset: offset.unwrap_or(beyond) })
        }));
        pointees
    }
}
