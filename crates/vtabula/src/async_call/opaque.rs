//! The `impl Trait` result of a method that is called through `dyn`.

use core::mem::{ManuallyDrop, MaybeUninit};

/// The bytes that a result has, unless its interface says otherwise. It is moved with all of them.
pub const VALUE_ROOM: usize = size_of::<[usize; 8]>();

/// Holds a result.
#[cfg(feature = "alloc")]
pub type Holder<D, const N: usize> = crate::Small<D, N, u64>;
/// Holds a result.
#[cfg(not(feature = "alloc"))]
pub type Holder<D, const N: usize> = crate::Inline<D, N, u64>;

/// Beyond this, `memcpy` saves more than its stall costs.
const MOST_WORDS: usize = 16;

/// Gives back a holder that a call has just returned, read one word at a time.
///
/// `.await` moves a future into the caller's state. An ordinary move reads 16 bytes at a time, and so
/// stalls until the callee's narrower stores have reached the cache. The reads are volatile so that
/// the optimizer does not merge them.
#[inline(always)]
pub fn move_by_words<D: ?Sized, const N: usize>(holder: Holder<D, N>) -> Holder<D, N> {
    type Word = MaybeUninit<*mut ()>;
    const { assert!(align_of::<Holder<D, N>>() >= align_of::<Word>()) };
    let words = size_of::<Holder<D, N>>() / size_of::<Word>();
    // Miri takes an unaligned pointer that is copied in pieces to have lost its provenance.
    if words > MOST_WORDS || cfg!(miri) {
        return holder;
    }
    let (source, mut target) = (ManuallyDrop::new(holder), MaybeUninit::<Holder<D, N>>::uninit());
    // SAFETY: a holder is aligned to a word, so it is a whole number of words, and all are copied.
    // The original is not dropped.
    unsafe {
        for index in 0..words {
            let word = (&raw const source).cast::<Word>().add(index).read_volatile();
            target.as_mut_ptr().cast::<Word>().add(index).write(word);
        }
        target.assume_init()
    }
}
