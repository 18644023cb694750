//! Parallel batches give what a loop gives. ThreadSanitizer needs only these tests, so they build alone.

#[allow(dead_code, unused_imports, unused_macros, reason = "the other tests use the rest")]
#[path = "behaviour/elements.rs"]
mod elements;
#[allow(dead_code, unused_imports, unused_macros, reason = "the other tests use the rest")]
#[path = "behaviour/workers.rs"]
mod workers;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicU64, Ordering::Relaxed};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use vtabula::{Batch, PolyBag, PolySlotMap, PolyVec, interface};

use crate::elements::panic_message;
use crate::workers::{Mix, index_lists};

#[interface]
trait Account: Send + Sync {
    fn balance(&self) -> u64;
    fn deposit(&mut self, amount: u64) -> u64;
    fn report(&self, total: &AtomicU64) {
        total.fetch_add(self.balance(), Relaxed);
    }
    fn receipt(&self, token: Arc<()>, fails_at: u64) -> Arc<()> {
        if self.balance() == fails_at {
            resume_unwind(Box::new("refused"));
        }
        token
    }
}

macro_rules! accounts {
    ($($type:ty)*) => {$(
        impl Account for $type {
            fn balance(&self) -> u64 {
                *self as u64
            }
            fn deposit(&mut self, amount: u64) -> u64 {
                *self += amount as $type;
                self.balance()
            }
        }
    )*};
}
accounts!(u16 u32 i64);

fn accounts(len: u16) -> PolyVec<dyn Account> {
    let mut accounts = PolyVec::new();
    for balance in 0..len {
        match balance % 7 {
            0 => accounts.push(balance),
            1 | 2 => accounts.push(u32::from(balance)),
            _ => accounts.push(i64::from(balance)),
        }
    }
    accounts
}

#[test]
fn results_keep_their_order() {
    for len in [0, 1, 17, if cfg!(miri) { 40 } else { 20_000 }] {
        let mut accounts = accounts(len);
        let expected: Vec<u64> = (5..5 + u64::from(len)).collect();
        assert_eq!(accounts.par_batch_mut().deposit(5).into_vec(), expected);
        assert_eq!(accounts.par_batch().balance().into_vec(), expected);
        assert_eq!(accounts.par_batch().balance().sum::<u64>(), expected.iter().sum::<u64>());

        let bag = PolyBag::from(accounts);
        assert!(
            bag.par_batch().balance().into_iter().eq(bag.iter().map(|account| account.balance()))
        );
        assert_eq!(bag.par_batch().balance().sum::<u64>(), expected.iter().sum::<u64>());
        let total = AtomicU64::new(0);
        bag.par_batch().report(&total);
        assert_eq!(total.into_inner(), expected.iter().sum::<u64>());
    }
}

#[test]
fn a_panic_on_one_thread_drops_every_result() {
    let (accounts, token) = (accounts(100), Arc::new(()));
    for fails_at in (0..100).step_by(9) {
        let receipts = accounts.par_batch().receipt(token.clone(), fails_at);
        assert!(catch_unwind(AssertUnwindSafe(|| receipts.into_vec())).is_err());
        assert_eq!(Arc::strong_count(&token), 1);
    }
}

/// Watches the calls of one test, on all threads.
struct Watch {
    caller: ThreadId,
    has_spread: AtomicBool,
    /// The calls, clones and drops that are left before one panics.
    fuse: AtomicIsize,
}

/// An argument or result. The watch's count of references is that of the living tokens.
struct Token(Arc<Watch>);

impl Token {
    fn new() -> Self {
        let caller = thread::current().id();
        Self(Arc::new(Watch { caller, has_spread: false.into(), fuse: (-1).into() }))
    }

    fn burn(&self) {
        if self.0.fuse.fetch_sub(1, Relaxed) == 0 {
            resume_unwind(Box::new("fuse"));
        }
    }

    /// Takes long enough that a batch of ten or more such calls goes to other threads.
    fn linger(&self) {
        self.burn();
        self.0.has_spread.fetch_or(thread::current().id() != self.0.caller, Relaxed);
        let start = Instant::now();
        while start.elapsed() < Duration::from_micros(10) {}
    }

    #[track_caller]
    fn assert_spread(&self) {
        assert!(self.0.has_spread.swap(false, Relaxed), "the call stayed on its thread");
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        self.burn();
        Self(Arc::clone(&self.0))
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        self.burn();
    }
}

#[interface(boxes)]
trait Job: Send + Sync {
    fn state(&self) -> u64;
    fn advance(&mut self, token: &Token, by: u64) -> u64;
    fn read(&self, token: &Token) -> u64 {
        token.linger();
        self.state()
    }
    fn relay(&self, token: Token) -> Token {
        token.linger();
        token
    }
}

struct Hasher<const FACTOR: u64>(u64);

impl<const FACTOR: u64> Job for Hasher<FACTOR> {
    fn state(&self) -> u64 {
        self.0
    }
    fn advance(&mut self, token: &Token, by: u64) -> u64 {
        token.linger();
        self.0 = (self.0 * FACTOR + by) % 1_000_003;
        self.0
    }
}

fn jobs(len: usize) -> Vec<Box<dyn Job>> {
    let job = |(state, kind)| match kind {
        0 => Box::new(Hasher::<31>(state)) as Box<dyn Job>,
        _ => Box::new(Hasher::<37>(state)),
    };
    (0..).zip(Mix::Shuffled.kinds(len, 2)).map(job).collect()
}

#[test]
fn calls_that_spread_agree_with_a_loop() {
    macro_rules! compare {
        ($ours:ident, $boxes:expr, $keys:expr) => {
            let (mut boxes, keys, token) = ($boxes, Vec::from_iter($keys), Token::new());
            let expected = Vec::from_iter(boxes.iter_mut().map(|job| job.advance(&token, 3)));
            assert_eq!($ours.par_batch_mut().advance(&token, 3).into_vec(), expected);
            token.assert_spread();
            assert_eq!($ours.par_batch().read(&token).sum::<u64>(), expected.iter().sum::<u64>());
            token.assert_spread();
            assert!(!$ours.par_batch().read(&token).any(|_| false));
            assert!(!token.0.has_spread.load(Relaxed), "a search left its thread");

            for list in index_lists(keys.len()).into_iter().skip(3) {
                let numbered = || list.iter().copied().zip(0..);
                let expected =
                    Vec::from_iter(numbered().map(|(at, by)| boxes[at].advance(&token, by)));
                let calls = numbered().map(|(at, by)| (keys[at], &token, by));
                assert_eq!($ours.par_calls_mut().advance(calls).into_vec(), expected);
                token.assert_spread();
                let read = $ours.par_calls().read(list.iter().map(|&at| (keys[at], &token)));
                assert!(read.into_iter().eq(list.iter().map(|&at| boxes[at].state())));
                token.assert_spread();
            }
        };
    }
    for len in [40, 1100] {
        let (mut slice, mut vec) = (jobs(len), PolyVec::from_boxes(jobs(len)));
        compare!(slice, jobs(len), 0..len);
        compare!(vec, jobs(len), 0..len);
        let mut map = PolySlotMap::new();
        PolyVec::from_boxes(jobs(len)).move_if(&mut map, |_| true);
        compare!(map, Vec::from_iter(PolyBag::from_boxes(jobs(len))), map.keys());
    }
}

#[test]
fn a_panic_in_any_call_clone_or_drop_loses_nothing() {
    let (slice, vec, bag) =
        (jobs(20), PolyVec::from_boxes(jobs(20)), PolyBag::from_boxes(jobs(20)));
    let list = |token: &Token| Vec::from_iter((0..20).map(|at| (at * at % 20, token.clone())));
    let operations: [&dyn Fn(&Token); 6] = [
        &|token| drop(slice.par_batch().relay(token.clone()).into_vec()),
        &|token| drop(vec.par_batch().relay(token.clone()).into_vec()),
        &|token| vec.par_batch().relay(token.clone()).for_each(drop),
        &|token| drop(bag.par_batch().relay(token.clone()).into_vec()),
        &|token| drop(bag.par_batch().relay(token.clone())),
        &|token| drop(vec.par_calls().relay(list(token)).into_vec()),
    ];
    for (number, operation) in operations.into_iter().enumerate() {
        for calls in 0.. {
            let token = Token::new();
            token.0.fuse.store(calls, Relaxed);
            let outcome = catch_unwind(AssertUnwindSafe(|| operation(&token)));
            let finished = token.0.fuse.swap(-1, Relaxed) >= 0;
            assert_eq!(outcome.is_ok(), finished, "operation {number}, call {calls}");
            assert_eq!(Arc::strong_count(&token.0), 1, "operation {number}, call {calls}");
            if finished {
                token.assert_spread();
                break;
            }
        }
    }
}

#[test]
fn calls_on_one_element_keep_their_order_through_a_shared_reference() {
    #[interface]
    trait Ticket: Sync {
        fn next(&self, token: &Token) -> u64;
    }
    impl Ticket for AtomicU64 {
        fn next(&self, token: &Token) -> u64 {
            token.linger();
            self.fetch_add(1, Relaxed)
        }
    }
    let (machines, token) =
        (PolyVec::<dyn Ticket>::from_iter([0; 3].map(AtomicU64::new)), Token::new());
    let tickets = machines.par_calls().next((0..900).map(|number| (number % 3, &token)));
    assert!(tickets.into_iter().eq((0..900).map(|number| number / 3)));
    token.assert_spread();
}

#[test]
fn a_bad_index_panics_after_the_calls_before_it() {
    let (mut ours, mut boxes, token) = (jobs(50), jobs(50), Token::new());
    let calls = (0..40).chain([50]).chain(40..50).map(|at| (at, &token, 1));
    let message = panic_message(|| ours.par_calls_mut().advance(calls).run());
    assert!(message.contains("index 50"), "{message}");
    boxes[..40].iter_mut().for_each(|job| _ = job.advance(&token, 1));
    assert!(ours.batch().state().into_iter().eq(boxes.iter().map(|job| job.state())));
}

#[test]
#[cfg_attr(miri, ignore = "too long")]
fn a_long_list_is_read_in_parts_and_keeps_each_elements_order() {
    const CALLS: usize = 200_000;
    let (mut ours, mut plain) = (accounts(100), accounts(100));
    let list = || (0..CALLS).map(|at| (at * 7 % 100, at as u64 % 3));
    let expected = Vec::from_iter(list().map(|(index, amount)| plain[index].deposit(amount)));
    assert_eq!(ours.par_calls_mut().deposit(list()).into_vec(), expected);

    // Each call adds one, so the list can tell how far ahead of the calls it is being read.
    let (ones, made) = (PolyVec::<dyn Account>::from_iter([1u32]), AtomicU64::new(0));
    ones.par_calls().report((0..CALLS as u64).map(|at| {
        assert!(at - made.load(Relaxed) <= 65_536);
        (0, &made)
    }));
    assert_eq!(made.into_inner(), CALLS as u64);
}
