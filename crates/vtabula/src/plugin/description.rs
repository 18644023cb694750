//! The parts of a description, as constants that each type provides. `writer` turns them into text.

use vtabula_description::{Kind, MOST_DEFINITIONS};

/// How a description spells a type.
pub type Type = &'static [Piece];

/// Part of a [`Type`].
#[derive(Clone, Copy)]
pub enum Piece {
    /// Itself.
    Text(&'static str),
    /// In decimal.
    Number(i128),
    /// Another type.
    Type(Type),
    /// Types, with commas between them.
    List(&'static [Type]),
    /// ` -> ` and a type, unless that is `()`.
    Result(Type),
    /// A type whose borrows are `'static`.
    Static(Type),
    /// A lifetime argument.
    Lifetime,
    /// `&` or `&mut`, and a type.
    Reference {
        /// Whether it is `&mut`.
        is_exclusive: bool,
        /// How the receiver gets at the target.
        access: Access,
        /// The type.
        target: Type,
    },
    /// The name and number of a definition.
    Defined {
        /// Tells it from every other in the library. Constants cannot compare addresses.
        key: u128,
        /// Invariant: it points to a constant or a static. It is no reference, because rustc would
        /// follow one and refuse a type that reaches itself.
        definition: *const Definition,
    },
}

/// What the receiver's reference points to.
#[derive(Clone, Copy)]
pub enum Access {
    /// The sender's own bytes.
    Direct,
    /// A copy, or the proxy of a stream. It lasts for the call.
    Copy,
    /// A proxy for the sender's object.
    Proxy,
}

/// A struct, an enum or an interface.
pub struct Definition {
    /// Which of those.
    pub kind: Kind,
    /// Its name.
    pub name: &'static str,
    /// The rest of its first line.
    pub heading: Type,
    /// Its other lines.
    pub members: &'static [Type],
}

// SAFETY: it points only to constants and to statics that never change.
unsafe impl Sync for Definition {}

/// The spelling of `()`. The empty list prints nothing, and lets a constant recognize it by a pattern.
pub(super) const UNIT: Type = &[Piece::List(&[]), Piece::Text("()")];

/// A hash of `ty`, which makes a key for a definition. This is 128-bit FNV-1a.
pub const fn fingerprint(ty: &[Piece]) -> u128 {
    const OFFSET_BASIS: u128 = 0x6c62272e07bb014262b821756295c58d;
    const PRIME: u128 = (1 << 88) + 0x13b;

    const fn mix(mut hash: u128, mut bytes: &[u8]) -> u128 {
        while let [byte, rest @ ..] = bytes {
            hash = (hash ^ *byte as u128).wrapping_mul(PRIME);
            bytes = rest;
        }
        hash
    }
    const fn nested(hash: u128, kind: u8, ty: &[Piece]) -> u128 {
        mix(mix(hash, &[0xff, kind]), &fingerprint(ty).to_le_bytes())
    }
    // Each piece starts with `0xff`, which no text has, and a number for its kind.
    let (mut hash, mut pieces) = (OFFSET_BASIS, ty);
    while let [piece, rest @ ..] = pieces {
        hash = match *piece {
            Piece::Text(text) => mix(mix(hash, &[0xff, 0]), text.as_bytes()),
            Piece::Number(number) => mix(mix(hash, &[0xff, 1]), &number.to_le_bytes()),
            Piece::Defined { key, .. } => mix(mix(hash, &[0xff, 2]), &key.to_le_bytes()),
            Piece::Lifetime => nested(hash, 3, &[]),
            Piece::Type(ty) => nested(hash, 4, ty),
            Piece::Result(ty) => nested(hash, 5, ty),
            Piece::Static(ty) => nested(hash, 6, ty),
            Piece::Reference { is_exclusive, target, .. } => {
                nested(hash, 7 + is_exclusive as u8, target)
            }
            Piece::List(mut types) => {
                while let [ty, rest @ ..] = types {
                    hash = nested(hash, 9, ty);
                    types = rest;
                }
                hash
            }
        };
        pieces = rest;
    }
    hash
}

/// Numbers keys from 1, in the order they are first met. It is a hash table with linear probing.
#[derive(Clone, Copy)]
pub(super) struct Numbering {
    keys: [u128; MOST_DEFINITIONS],
    /// The number of the key that is here, or 0.
    slots: [u16; 2 * MOST_DEFINITIONS],
    len: usize,
}

impl Numbering {
    pub const fn new() -> Self {
        Self { keys: [0; MOST_DEFINITIONS], slots: [0; 2 * MOST_DEFINITIONS], len: 0 }
    }

    /// Numbers the key, and says whether it is new.
    pub const fn insert(&mut self, key: u128) -> bool {
        let known = self.len;
        self.number(key) > known
    }

    /// The key's number, which a new key gets now.
    pub const fn number(&mut self, key: u128) -> usize {
        let mut slot = (key % self.slots.len() as u128) as usize;
        while let number @ 1.. = self.slots[slot] as usize {
            if self.keys[number - 1] == key {
                return number;
            }
            slot = (slot + 1) % self.slots.len();
        }
        assert!(self.len < MOST_DEFINITIONS, "a function reaches over 2000 types and interfaces");
        self.keys[self.len] = key;
        self.len += 1;
        self.slots[slot] = self.len as u16;
        self.len
    }
}
