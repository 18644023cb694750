//! Finds a type's run.

use alloc::vec::Vec;
use core::any::TypeId;
use core::hash::{Hash, Hasher};

use crate::collections::Run;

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

#[inline(always)]
fn hash(type_id: TypeId) -> usize {
    let mut hasher = PassThrough::default();
    type_id.hash(&mut hasher);
    hasher.finish() as usize
}

/// The position of no run.
const VACANT: u32 = u32::MAX;

/// The positions of a bag's runs, in a hash table with linear probing. Every push waits for a
/// lookup, and this one is a single load where a general table takes a chain of vector operations.
///
/// Invariant: its length is zero or a power of two, and at least half of it is vacant.
#[derive(Clone)]
pub(super) struct Directory(Vec<u32>);

impl Directory {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    pub fn of<D: ?Sized>(runs: &[Run<D>]) -> Self {
        let len = if runs.is_empty() { 0 } else { (runs.len() * 4).next_power_of_two().max(16) };
        let mut directory = Self(alloc::vec![VACANT; len]);
        runs.iter().enumerate().for_each(|(at, run)| directory.insert(run.type_id(), at));
        directory
    }

    /// The position of the first run with this `TypeId` that `is_wanted`. It may be shown others too.
    #[inline(always)]
    pub fn find<D: ?Sized>(
        &self,
        runs: &[Run<D>],
        type_id: TypeId,
        mut is_wanted: impl FnMut(usize, &Run<D>) -> bool,
    ) -> Option<usize> {
        let (mut place, mask) = (hash(type_id), self.0.len().wrapping_sub(1));
        loop {
            let position = *self.0.get(place & mask)? as usize;
            if is_wanted(position, runs.get(position)?) {
                return Some(position);
            }
            place = place.wrapping_add(1);
        }
    }

    /// Learns of the last of `runs`, which is new.
    pub fn add_last<D: ?Sized>(&mut self, runs: &[Run<D>]) {
        match runs {
            [earlier @ .., last] if runs.len() * 2 <= self.0.len() => {
                self.insert(last.type_id(), earlier.len());
            }
            _ => *self = Self::of(runs),
        }
    }

    fn insert(&mut self, type_id: TypeId, position: usize) {
        let mask = self.0.len() - 1;
        let mut place = hash(type_id) & mask;
        while self.0[place] != VACANT {
            place = (place + 1) & mask;
        }
        // No program has as many types as a `u32` can count.
        self.0[place] = position as u32;
    }
}
