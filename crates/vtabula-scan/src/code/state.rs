//! What is known of registers and memory at one instruction.

use crate::image::GuardFunction;
use crate::model::Address;

/// The most words of memory remembered at once. The oldest is forgotten first.
const MEMORY_WORDS: usize = 128;

/// What a register or a word of memory holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Value {
    Unknown,
    /// A constant that is no address.
    Number(u64),
    /// An address in the image, or the stand-in address of an import.
    Address(Address),
    /// The function that was read from the table slot at this address.
    Slot(Address),
    /// A function of Control Flow Guard.
    Guard(GuardFunction),
    /// An offset from a pointer that is known only at run time. Equal origins are one pointer.
    Pointer {
        origin: Origin,
        offset: i64,
    },
}

/// Where a run-time pointer came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Origin(u32);

impl Origin {
    pub const STACK: Self = Self(0);
    pub const THIS: Self = Self(1);

    pub fn numbered(number: usize) -> Self {
        Self(number as u32)
    }

    pub fn number(self) -> usize {
        self.0 as usize
    }

    pub fn at(self, offset: i64) -> Value {
        Value::Pointer { origin: self, offset }
    }
}

impl Value {
    pub fn offset_by(self, delta: i64) -> Self {
        match self {
            Self::Number(number) => Self::Number(number.wrapping_add_signed(delta)),
            Self::Address(address) => Self::Address(address.wrapping_add_signed(delta)),
            Self::Pointer { origin, offset } => origin.at(offset.wrapping_add(delta)),
            // A relative table's slot is added to the vptr to give the function.
            Self::Slot(_) => self,
            Self::Guard(_) | Self::Unknown => Self::Unknown,
        }
    }

    pub fn plus(self, other: Self) -> Self {
        match (self, other) {
            (value, Self::Number(number)) | (Self::Number(number), value) => {
                value.offset_by(number as i64)
            }
            (slot @ Self::Slot(_), Self::Address(_)) | (Self::Address(_), slot @ Self::Slot(_)) => {
                slot
            }
            _ => Self::Unknown,
        }
    }

    /// How far `self` lies beyond `other`, if both point into one object or into the image.
    pub fn distance_from(self, other: Self) -> Option<i64> {
        match (self, other) {
            (Self::Address(a), Self::Address(b)) => Some(a.wrapping_distance(b) as i64),
            (Self::Pointer { origin, offset }, Self::Pointer { origin: from, offset: start }) => {
                (origin == from).then(|| offset.wrapping_sub(start))
            }
            _ => None,
        }
    }

    pub fn address(self) -> Option<Address> {
        match self {
            Self::Address(address) => Some(address),
            _ => None,
        }
    }

    pub fn origin(self) -> Option<Origin> {
        match self {
            Self::Pointer { origin, .. } => Some(origin),
            _ => None,
        }
    }
}

/// Registers, the words of memory whose contents are known, and the last comparison.
#[derive(Debug)]
pub(crate) struct State {
    pub registers: [Value; 32],
    /// Places and their contents, oldest first.
    pub memory: Vec<(Value, Value)>,
    /// The operands of the comparison that set the flags.
    pub compared: Option<(Value, Value)>,
    word: u64,
}

impl Clone for State {
    fn clone(&self) -> Self {
        Self { memory: self.memory.clone(), ..*self }
    }

    /// Keeps the allocation.
    fn clone_from(&mut self, source: &Self) {
        self.memory.clone_from(&source.memory);
        self.registers = source.registers;
        self.compared = source.compared;
        self.word = source.word;
    }
}

impl State {
    pub fn new(word: u64) -> Self {
        let registers = [Value::Unknown; 32];
        Self { registers, memory: Vec::new(), compared: None, word }
    }

    pub fn remembered(&self, place: Value) -> Option<Value> {
        self.memory.iter().find(|entry| entry.0 == place).map(|entry| entry.1)
    }

    /// Writes `width` bytes. Pointers of different origins are taken not to overlap.
    pub fn store(&mut self, place: Value, width: u64, value: Value) {
        if !matches!(place, Value::Pointer { .. } | Value::Address(_)) {
            return;
        }
        let overlap = 1 - self.word as i64..width as i64;
        self.memory
            .retain(|entry| entry.0.distance_from(place).is_none_or(|d| !overlap.contains(&d)));
        if width == self.word && !matches!(value, Value::Unknown | Value::Number(_)) {
            if self.memory.len() == MEMORY_WORDS {
                self.memory.remove(0);
            }
            self.memory.push((place, value));
        }
    }
}
