//! Finds a type's run.

use core::any::TypeId;
use core::hash::{BuildHasherDefault, Hasher};

use hashbrown::HashMap;

/// A `TypeId` is a hash already. Passing it through lets the compiler hash `TypeId::of::<T>()`.
#[derive(Default)]
struct PassThrough(u64);

impl Hasher for PassThrough {
    #[inline(always)]
    fn write_u64(&mut self, bits: u64) {
        self.0 ^= bits;
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| hash.rotate_left(8) ^ u64::from(byte));
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0
    }
}

/// The position of each type's run.
#[derive(Clone)]
pub(super) struct Directory(HashMap<TypeId, usize, BuildHasherDefault<PassThrough>>);

impl Directory {
    pub const fn new() -> Self {
        Self(HashMap::with_hasher(BuildHasherDefault::new()))
    }

    #[inline(always)]
    pub fn position(&self, type_id: TypeId) -> Option<usize> {
        self.0.get(&type_id).copied()
    }

    pub fn insert(&mut self, type_id: TypeId, position: usize) {
        self.0.insert(type_id, position);
    }
}

impl FromIterator<TypeId> for Directory {
    /// The directory of runs with these types, in this order.
    fn from_iter<I: IntoIterator<Item = TypeId>>(types: I) -> Self {
        Self(types.into_iter().zip(0..).collect())
    }
}
