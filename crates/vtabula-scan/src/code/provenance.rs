//! How each run-time pointer of one function was made.

use super::state::{Origin, Value};
use crate::model::Address;

/// How many merges are looked through for one value.
const MOST_MERGES: usize = 64;
/// How many loads and sums deep two values are compared.
const COMPARED_DEPTH: usize = 3;
/// How many alternatives of each of two values are compared.
const COMPARED_ALTERNATIVES: usize = 4;

/// What made a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Derivation {
    /// Something computed in a way that is not followed.
    Opaque,
    /// The first or second word that a function returned in registers.
    Result { function: Address, word: u8 },
    /// The stack pointer, as it was on entry or after it was aligned.
    Frame,
    /// What a register held on entry.
    Entry(usize),
    /// The word at a place.
    Word(Value),
    /// The signed 32 bits at a place, on a 64-bit processor.
    HalfWord(Value),
    /// `base + index * scale`, of two run-time values.
    Sum { base: Origin, index: Origin, scale: u8 },
    /// One of several values, by the path taken. The number is an index into `merges`.
    Merge(usize),
}

/// The values that one value can stand for.
#[derive(Debug, Default)]
pub(crate) struct Alternatives {
    /// Each once. None of them is a merge.
    pub values: Vec<Value>,
    /// Whether a loop steps on from those values, so that they are only the first of many.
    pub is_stepped: bool,
}

#[derive(Default)]
pub(crate) struct Provenance {
    /// By origin.
    derivations: Vec<Derivation>,
    /// A merge's latest input, and the index of the one before it.
    merges: Vec<(Value, Option<usize>)>,
    /// The places that were read a word at a time, outside the stack.
    pub reads: Vec<Value>,
    /// The places outside the stack that were written, or read in part of a word.
    pub data_accesses: Vec<Value>,
}

impl Provenance {
    /// Forgets all but [`Origin::STACK`] and [`Origin::THIS`], which `this` made.
    pub fn restart(&mut self, this: Derivation) {
        self.derivations.clear();
        self.derivations.extend([Derivation::Frame, this]);
        self.merges.clear();
        self.reads.clear();
        self.data_accesses.clear();
    }

    pub fn add(&mut self, derivation: Derivation) -> Value {
        self.derivations.push(derivation);
        Origin::numbered(self.derivations.len() - 1).at(0)
    }

    /// A value that is `first`, or one of those that [`widen`](Self::widen) adds.
    pub fn merge(&mut self, first: Value) -> Value {
        self.merges.push((first, None));
        self.add(Derivation::Merge(self.merges.len() - 1))
    }

    pub fn either(&mut self, a: Value, b: Value) -> Value {
        let merge = self.merge(a);
        self.widen(merge, b);
        merge
    }

    pub fn widen(&mut self, merge: Value, input: Value) {
        if let Some(origin) = merge.origin().filter(|_| input != merge)
            && let Derivation::Merge(latest) = &mut self.derivations[origin.number()]
            && self.merges[*latest].0 != input
        {
            self.merges.push((input, Some(*latest)));
            *latest = self.merges.len() - 1;
        }
    }

    /// What made the pointer that `value` is an offset from.
    pub fn derivation(&self, value: Value) -> Option<Derivation> {
        Some(self.derivations[value.origin()?.number()])
    }

    /// The place that `value` was read from, if it is that word unchanged.
    pub fn place_of(&self, value: Value) -> Option<Value> {
        match (self.derivation(value)?, value) {
            (Derivation::Word(place), Value::Pointer { offset: 0, .. }) => Some(place),
            _ => None,
        }
    }

    pub fn is_in_frame(&self, value: Value) -> bool {
        self.derivation(value) == Some(Derivation::Frame)
    }

    pub fn alternatives(&self, value: Value) -> Alternatives {
        let mut found = Alternatives::default();
        let (mut pending, mut seen) = (vec![value], Vec::new());
        while let Some(value) = pending.pop() {
            let (Some(Derivation::Merge(latest)), Value::Pointer { origin, offset }) =
                (self.derivation(value), value)
            else {
                if !found.values.contains(&value) {
                    found.values.push(value);
                }
                continue;
            };
            if let Some(&(_, earlier)) = seen.iter().find(|&&(merge, _)| merge == origin) {
                found.is_stepped |= earlier != offset;
            } else if seen.len() == MOST_MERGES {
                pending.push(Value::Unknown);
            } else {
                seen.push((origin, offset));
                let inputs = std::iter::successors(Some(latest), |&input| self.merges[input].1);
                let inputs = inputs.take(MOST_MERGES).map(|input| self.merges[input].0);
                pending.extend(inputs.map(|input| input.offset_by(offset)));
            }
        }
        found
    }

    /// The one value that `value` is on every path, or else `value` itself.
    pub fn resolved(&self, value: Value) -> Value {
        if !matches!(self.derivation(value), Some(Derivation::Merge(_))) {
            return value;
        }
        match self.alternatives(value) {
            Alternatives { values, is_stepped: false } if values.len() == 1 => values[0],
            _ => value,
        }
    }

    /// Whether two values are made alike on some path. Memory is taken not to change between two
    /// loads from one place.
    pub fn may_equal(&self, a: Value, b: Value) -> bool {
        self.may_equal_within(a, b, COMPARED_DEPTH)
    }

    fn may_equal_within(&self, a: Value, b: Value, depth: usize) -> bool {
        if a == b {
            return a != Value::Unknown;
        }
        let (these, those) = (self.alternatives(a).values, self.alternatives(b).values);
        these.iter().any(|a| *a != Value::Unknown && those.contains(a))
            || depth > 0
                && these.iter().take(COMPARED_ALTERNATIVES).any(|&a| {
                    let mut those = those.iter().take(COMPARED_ALTERNATIVES);
                    those.any(|&b| self.are_made_alike(a, b, depth - 1))
                })
    }

    fn are_made_alike(&self, a: Value, b: Value, depth: usize) -> bool {
        let (Value::Pointer { offset: first, .. }, Value::Pointer { offset: second, .. }) = (a, b)
        else {
            return false;
        };
        let same = |a: Origin, b: Origin| self.may_equal_within(a.at(0), b.at(0), depth);
        first == second
            && match (self.derivation(a), self.derivation(b)) {
                (Some(Derivation::Word(a)), Some(Derivation::Word(b)))
                | (Some(Derivation::HalfWord(a)), Some(Derivation::HalfWord(b))) => {
                    self.may_equal_within(a, b, depth)
                }
                // Unoptimized code works an index out twice, in ways that are not followed.
                (
                    Some(Derivation::Sum { base, index, .. }),
                    Some(Derivation::Sum { base: other_base, index: other_index, .. }),
                ) => [base, index].iter().any(|&it| same(it, other_base) || same(it, other_index)),
                _ => false,
            }
    }
}
