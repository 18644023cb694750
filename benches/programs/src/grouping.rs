//! What the twins need to group their calls by type by hand.

use std::any::{Any, TypeId};

/// No program has more types.
const MOST_KINDS: usize = 16;

/// So many calls are sorted at a time, which keeps their arguments in the cache.
pub const CHUNK: usize = 1024;

/// Numbers types from zero, in the order in which they turn up.
#[derive(Default)]
pub struct Kinds(Vec<TypeId>);

impl Kinds {
    pub fn of(&mut self, object: &dyn Any) -> u8 {
        let id = object.type_id();
        let known = self.0.iter().position(|&other| other == id);
        let kind = known.unwrap_or_else(|| {
            self.0.push(id);
            self.0.len() - 1
        });
        assert!(kind < MOST_KINDS);
        kind as u8
    }
}

/// Sorts the positions of up to [`CHUNK`] calls by kind, stably and with no branch on the kind.
pub struct Buckets {
    positions: Box<[[u16; CHUNK]; MOST_KINDS]>,
    lengths: [usize; MOST_KINDS],
}

impl Default for Buckets {
    fn default() -> Self {
        Self { positions: Box::new([[0; CHUNK]; MOST_KINDS]), lengths: [0; MOST_KINDS] }
    }
}

impl Buckets {
    pub fn sort(&mut self, kinds: impl Iterator<Item = u8>) {
        self.lengths = [0; MOST_KINDS];
        for (position, kind) in kinds.enumerate() {
            let kind = usize::from(kind) % MOST_KINDS;
            self.positions[kind][self.lengths[kind]] = position as u16;
            self.lengths[kind] += 1;
        }
    }

    /// Visits the sorted positions.
    pub fn for_each(&self, mut visit: impl FnMut(usize)) {
        for (bucket, &length) in self.positions.iter().zip(&self.lengths) {
            bucket[..length].iter().for_each(|&position| visit(position.into()));
        }
    }
}
