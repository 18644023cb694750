//! A trait whose arguments and results may have any size, and lists of its objects whose lengths and
//! types lie on both sides of the points where a batch call changes its method.

use std::cell::Cell;

use fastrand::Rng;
use vtabula::{PolySlotMap, interface};

use crate::elements::{Counted, burn};

pub const LENGTHS: &[usize] =
    &[0, 1, 2, 3, 16, 31, 32, 33, 63, 64, 65, 129, 255, 256, 257, 1023, 1024, 1025, 2049];

/// How types are spread over a list.
#[derive(Clone, Copy, Debug)]
pub enum Mix {
    OneType,
    Sorted,
    Skewed,
    Shuffled,
    /// Sorted in its first half, and shuffled in its second.
    Changing,
}

impl Mix {
    pub const ALL: [Self; 5] =
        [Self::OneType, Self::Sorted, Self::Skewed, Self::Shuffled, Self::Changing];

    /// `len` numbers below `types`.
    pub fn kinds(self, len: usize, types: usize) -> Vec<usize> {
        let mut random = Rng::with_seed(len as u64);
        let kind = |at| match self {
            Self::OneType => 0,
            Self::Sorted => at * types / len,
            Self::Skewed if random.u8(..20) > 0 => 1,
            Self::Changing if at < len / 2 => at * types / len,
            _ => random.usize(..types),
        };
        (0..len).map(kind).collect()
    }
}

/// Every length in every mix.
pub fn lengths_and_mixes() -> impl Iterator<Item = (usize, Mix)> {
    LENGTHS.iter().flat_map(|&len| Mix::ALL.map(|mix| (len, mix)))
}

/// An argument or a result.
pub trait Payload: 'static {
    fn new(value: u32) -> Self;
    fn get(&self) -> u32;
}

impl Payload for Counted {
    fn new(_: u32) -> Self {
        Counted::new()
    }
    fn get(&self) -> u32 {
        0
    }
}

impl<const N: usize> Payload for [u32; N] {
    fn new(value: u32) -> Self {
        [value; N]
    }
    fn get(&self) -> u32 {
        self[0] & self[N - 1]
    }
}

/// Takes `8 + 4 * WORDS` bytes on a 64-bit target, and is `Clone` if `Extra` is. It owns memory, so
/// that AddressSanitizer sees it leak or be dropped twice.
#[derive(Clone)]
pub struct Parcel<const WORDS: usize, Extra = ()> {
    owned: Box<u32>,
    words: [u32; WORDS],
    _extra: [Extra; 0],
    _live: Counted,
}

impl<const WORDS: usize, Extra: 'static> Payload for Parcel<WORDS, Extra> {
    fn new(value: u32) -> Self {
        Self { owned: Box::new(value), words: [value; WORDS], _extra: [], _live: Counted::new() }
    }
    fn get(&self) -> u32 {
        assert!(std::hint::black_box(std::ptr::from_ref(self)).is_aligned());
        assert!(self.words == [*self.owned; WORDS]);
        *self.owned
    }
}

thread_local!(static CALLS: Cell<usize> = const { Cell::new(0) });

/// How often this thread called `Worker::state` since the last time that it asked.
pub fn take_call_count() -> usize {
    CALLS.take()
}

#[interface(boxes)]
pub trait Worker<P> {
    fn state(&self) -> u32;
    fn peek(&self, input: P) -> P;
    /// Its effect depends on the order of an element's calls.
    fn work(&mut self, input: P) -> P;
}

pub struct Unit<const KIND: u32>(u32, #[allow(dead_code)] Counted);

impl<const KIND: u32> Unit<KIND> {
    pub fn new(state: u32) -> Self {
        Self(state, Counted::new())
    }

    fn mixed_with(&self, input: impl Payload) -> u32 {
        burn();
        self.0.wrapping_mul(31 + 2 * KIND).wrapping_add(input.get())
    }
}

impl<const KIND: u32, P: Payload> Worker<P> for Unit<KIND> {
    fn state(&self) -> u32 {
        CALLS.set(CALLS.get() + 1);
        self.0 ^ (KIND << 28)
    }
    fn peek(&self, input: P) -> P {
        P::new(self.mixed_with(input))
    }
    fn work(&mut self, input: P) -> P {
        self.0 = self.mixed_with(input);
        P::new(self.0)
    }
}

/// A `Vec` of `$len` workers, each put into a pointer by `$new`. Their states all differ.
macro_rules! pointers {
    ($new:expr, $len:expr, $mix:expr) => {{
        use $crate::workers::Unit;
        let mut all = Vec::new();
        for (state, kind) in (0..).zip($mix.kinds($len, 3)) {
            all.push(match kind {
                0 => $new(Unit::<0>::new(state)),
                1 => $new(Unit::<1>::new(state)),
                _ => $new(Unit::<2>::new(state)),
            });
        }
        all
    }};
}
pub(crate) use pointers;

pub type Boxes<P> = Vec<Box<dyn Worker<P>>>;

pub fn workers<P: Payload>(len: usize, mix: Mix) -> Boxes<P> {
    pointers!(|unit| Box::new(unit) as Box<dyn Worker<P>>, len, mix)
}

pub fn slot_map<P: Payload>(boxes: Boxes<P>) -> PolySlotMap<dyn Worker<P>> {
    let mut map = PolySlotMap::new();
    boxes.into_iter().for_each(|boxed| _ = map.insert_box(boxed));
    map
}

/// The workers in the order of a bag or slot map that is filled with them.
pub fn grouped<P: Payload>(mut boxes: Boxes<P>) -> Boxes<P> {
    let kinds = Vec::from_iter(boxes.iter().map(|worker| worker.state() >> 28));
    boxes.sort_by_cached_key(|worker| kinds.iter().position(|&kind| kind == worker.state() >> 28));
    boxes
}

pub fn states<P>(boxes: &Boxes<P>) -> Vec<u32> {
    boxes.iter().map(|worker| worker.state()).collect()
}

pub fn values<P: Payload>(results: impl IntoIterator<Item = P>) -> Vec<u32> {
    results.into_iter().map(|result| result.get()).collect()
}

/// Lists of indices below `len`: all in order, nearly so, reversed, a range, and with repeats.
pub fn index_lists(len: usize) -> Vec<Vec<usize>> {
    let mut random = Rng::with_seed(len as u64);
    let mut drawn = |below: usize| Vec::from_iter((0..len).map(|_| random.usize(..below)));
    vec![
        (0..len).collect(),
        (0..len).chain(0..len.min(1)).collect(),
        (0..len).rev().collect(),
        (len / 3..len).collect(),
        drawn(len),
        drawn(len.min(3)),
    ]
}
