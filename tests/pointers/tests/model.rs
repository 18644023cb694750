//! Checks the library's reference counting under every interleaving, with loom.
//!
//! The value and the memory are loom cells, so any access that the counts fail to order is reported.

#[macro_use]
#[path = "../../../crates/vtabula/src/pointers/thin/counts.rs"]
mod counts;

use counts::{Counter, Counts};
use loom::cell::Cell;
use loom::sync::atomic::AtomicU32;
use loom::thread;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::atomic::Ordering;

atomic_counter!(AtomicU32 {
    fn wait() {
        thread::yield_now();
    }
});

/// An allocation. Loom runs its threads on one real thread, so an `Rc` can share it without adding
/// any synchronization.
struct Block {
    counts: Counts<AtomicU32>,
    value_is_live: Cell<bool>,
    memory_is_live: Cell<bool>,
}

impl Block {
    fn read(&self) {
        assert!(self.value_is_live.get());
    }

    fn drop_value(&self) {
        assert!(self.value_is_live.replace(false));
        self.drop_weak();
    }

    fn drop_strong(&self) {
        self.read();
        if self.counts.release_strong() {
            self.drop_value();
        }
    }

    fn drop_weak(&self) {
        assert!(self.memory_is_live.get());
        if self.counts.release_weak() {
            assert!(!self.value_is_live.get() && self.memory_is_live.replace(false));
        }
    }

    fn upgrade_and_drop(&self) {
        let upgraded = self.counts.upgrade();
        self.drop_weak();
        if upgraded {
            self.drop_strong();
        }
    }

    fn mutate_and_drop(&self) {
        if self.counts.is_unique() {
            self.value_is_live.set(true);
        }
        self.drop_strong();
    }

    fn unwrap_or_drop(&self) {
        if self.counts.release_if_last() { self.drop_value() } else { self.drop_strong() }
    }
}

/// Runs each of `threads` with one of the pointers, which between them must free everything.
fn check(strong: u32, weak: u32, threads: &'static [fn(&Block)]) {
    loom::model(move || {
        let block = Rc::new(Block {
            counts: Counts::new(strong),
            value_is_live: Cell::new(strong > 0),
            memory_is_live: Cell::new(true),
        });
        (0..weak).for_each(|_| block.counts.clone_weak());
        let spawn = |&work: &fn(&Block)| {
            let block = block.clone();
            thread::spawn(move || work(&block))
        };
        let others: Vec<_> = threads[1..].iter().map(spawn).collect();
        threads[0](&block);
        others.into_iter().for_each(|thread| thread.join().unwrap());
        assert!(!block.memory_is_live.get());
    });
}

#[test]
fn clones_and_drops() {
    let clone = |block: &Block| {
        block.counts.clone_strong();
        block.drop_strong();
        block.drop_strong();
    };
    check(2, 0, vec![clone as fn(&Block), Block::drop_strong].leak());
    check(3, 0, &[Block::drop_strong, Block::drop_strong, Block::drop_strong]);
}

#[test]
fn weak_pointers_race_the_last_drop() {
    check(1, 1, &[Block::drop_strong, Block::upgrade_and_drop]);
    check(1, 2, &[Block::drop_strong, Block::upgrade_and_drop, Block::drop_weak]);
}

#[test]
fn get_mut_excludes_every_other_pointer() {
    fn hide_as_weak(block: &Block) {
        block.counts.downgrade();
        block.drop_strong();
        block.upgrade_and_drop();
    }
    check(2, 0, &[Block::mutate_and_drop, Block::mutate_and_drop]);
    check(1, 1, &[Block::mutate_and_drop, Block::upgrade_and_drop]);
    check(2, 0, &[Block::mutate_and_drop, hide_as_weak]);
}

#[test]
fn unwrapping_races_drops_and_upgrades() {
    check(2, 0, &[Block::unwrap_or_drop, Block::unwrap_or_drop]);
    check(1, 1, &[Block::unwrap_or_drop, Block::upgrade_and_drop]);
}

#[test]
fn new_cyclic_publishes_the_value() {
    fn finish(block: &Block) {
        block.value_is_live.set(true);
        block.counts.publish();
        block.drop_strong();
    }
    check(0, 1, &[finish, Block::upgrade_and_drop]);
}

/// A counter that starts one short of the limit.
struct NearlyFull(std::cell::Cell<u32>);

const LIMIT: u32 = i32::MAX as u32;

impl Counter for NearlyFull {
    fn new(_: u32) -> Self {
        Self(Counter::new(LIMIT - 1))
    }

    fn load(&self, order: Ordering) -> u32 {
        self.0.load(order)
    }

    fn store(&self, count: u32, order: Ordering) {
        self.0.store(count, order);
    }

    fn increment(&self, order: Ordering) -> u32 {
        self.0.increment(order)
    }

    fn decrement(&self, order: Ordering) -> u32 {
        self.0.decrement(order)
    }

    fn replace(&self, old: u32, new: u32, order: Ordering) -> bool {
        Counter::replace(&self.0, old, new, order)
    }
}

#[test]
fn no_count_passes_the_limit() {
    let additions: [fn(&Counts<NearlyFull>); 4] =
        [Counts::clone_strong, Counts::clone_weak, Counts::downgrade, |counts| {
            _ = counts.upgrade()
        }];
    for add in additions {
        let counts = Counts::new(1);
        add(&counts);
        let full = (counts.strong(), counts.weak());
        assert!(catch_unwind(AssertUnwindSafe(|| add(&counts))).is_err());
        assert_eq!((counts.strong(), counts.weak()), full);
    }
}
