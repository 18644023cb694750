//! A ledger of allocations, a trait with several implementors, and a way to test every container.

use std::alloc::{GlobalAlloc, Layout, System};
use std::any::Any;
use std::cell::Cell;
use std::fmt::Debug;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use vtabula::{CloneDyn, CrossCast, cross_cast, interface};

/// What one thread has allocated. Summing sizes and alignments catches a free with the wrong layout.
#[derive(Clone, Copy)]
struct Ledger {
    allocations: usize,
    live_sizes: isize,
    live_alignments: isize,
}

thread_local! {
    static LEDGER: Cell<Ledger> =
        const { Cell::new(Ledger { allocations: 0, live_sizes: 0, live_alignments: 0 }) };
}

struct Recording;

#[global_allocator]
static ALLOCATOR: Recording = Recording;

fn record(layout: Layout, sign: isize) {
    let ledger = LEDGER.get();
    LEDGER.set(Ledger {
        allocations: ledger.allocations + usize::from(sign > 0),
        live_sizes: ledger.live_sizes + sign * layout.size() as isize,
        live_alignments: ledger.live_alignments + sign * layout.align() as isize,
    });
}

// SAFETY: `System` does the work.
unsafe impl GlobalAlloc for Recording {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(layout, 1);
        // SAFETY: the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        record(layout, -1);
        // SAFETY: the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Runs `work`, checks that it frees exactly what it allocates, and counts the allocations.
#[track_caller]
pub fn balanced(work: impl FnOnce()) -> usize {
    let before = LEDGER.get();
    work();
    let after = LEDGER.get();
    assert_eq!(after.live_sizes, before.live_sizes, "bytes leaked or freed twice");
    assert_eq!(after.live_alignments, before.live_alignments, "freed with another alignment");
    after.allocations - before.allocations
}

/// Unwinds without the panic hook, whose output the test harness would keep on the heap.
pub fn unwind() -> ! {
    panic::resume_unwind(Box::new(()))
}

#[track_caller]
pub fn assert_unwinds<R>(work: impl FnOnce() -> R) {
    assert!(panic::catch_unwind(AssertUnwindSafe(work)).is_err());
}

/// Runs `$body` with `$container` naming each of the listed containers of `$object` in turn.
macro_rules! with_each {
    (owner $container:ident<$object:ty> $body:block) => {
        with_each!(@ $container $body
            vtabula::ThinBox<$object>,
            vtabula::Inline<$object, 128, vtabula::Align64>,
            vtabula::Small<$object, 128, vtabula::Align64>,
            vtabula::Small<$object, 0>);
    };
    (shared $container:ident<$object:ty> $body:block) => {
        with_each!(@ $container $body vtabula::ThinRc<$object>, vtabula::ThinArc<$object>);
    };
    (container $container:ident<$object:ty> $body:block) => {
        with_each!(owner $container<$object> $body);
        with_each!(shared $container<$object> $body);
    };
    (@ $container:ident $body:block $($type:ty),*) => {$({
        type $container = $type;
        $crate::support::balanced(|| $body);
    })*};
}

#[interface]
pub trait Animal: Any + CloneDyn + CrossCast + Debug {
    fn legs(&self) -> u32;
    fn grow(&mut self) {}
}

#[interface]
pub trait Pet {
    fn name(&self) -> String;
    fn rename(&mut self, name: &str);
}

/// Owns heap memory, so that a lost or repeated drop shows in the ledger.
#[derive(Clone, Debug, PartialEq)]
pub struct Dog {
    pub name: String,
    pub legs: u32,
}

pub fn rex() -> Dog {
    Dog { name: "Rex".into(), legs: 4 }
}

impl Animal for Dog {
    fn legs(&self) -> u32 {
        self.legs
    }

    fn grow(&mut self) {
        self.legs += 1;
    }
}

impl Pet for Dog {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn rename(&mut self, name: &str) {
        self.name = name.into();
    }
}

cross_cast!(Dog => dyn Animal, dyn Pet, dyn Debug + Send);

#[derive(Clone, Debug, PartialEq)]
pub struct Snake;

impl Animal for Snake {
    fn legs(&self) -> u32 {
        0
    }
}

cross_cast!(Snake);

/// Counts its drops, and unwinds where it is told to.
#[derive(Debug, Default)]
pub struct Probe {
    pub drops: Rc<Cell<u32>>,
    pub fails_to_clone: bool,
    pub fails_to_drop: bool,
}

impl Probe {
    pub fn new(drops: &Rc<Cell<u32>>) -> Self {
        Self { drops: drops.clone(), fails_to_clone: false, fails_to_drop: false }
    }
}

impl Clone for Probe {
    fn clone(&self) -> Self {
        if self.fails_to_clone {
            unwind();
        }
        Self::new(&self.drops)
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        self.drops.set(self.drops.get() + 1);
        if self.fails_to_drop {
            unwind();
        }
    }
}

impl Animal for Probe {
    fn legs(&self) -> u32 {
        1
    }
}

cross_cast!(Probe => dyn Debug);
