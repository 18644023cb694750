//! Counts the chunks on a thread's stack.
//!
//! A chunk takes tens of kilobytes. Where a method makes a batch call itself, as on the children of a
//! tree's node, a chunk for each level would soon overflow the stack.

/// Calls that are nested deeper than this are made one by one.
#[cfg(feature = "std")]
const MAX_CHUNKS: u8 = 3;

#[cfg(feature = "std")]
std::thread_local! {
    static CHUNKS: core::cell::Cell<u8> = const { core::cell::Cell::new(0) };
}

/// Whether this thread may start another chunk. Without `std`, nothing tells threads apart.
#[inline]
pub(super) fn has_room() -> bool {
    #[cfg(feature = "std")]
    return CHUNKS.get() < MAX_CHUNKS;
    #[cfg(not(feature = "std"))]
    true
}

/// Counts a chunk while it lives.
pub(super) struct Counted(());

impl Counted {
    #[inline]
    pub fn new() -> Self {
        #[cfg(feature = "std")]
        CHUNKS.set(CHUNKS.get().saturating_add(1));
        Self(())
    }
}

impl Drop for Counted {
    #[inline]
    fn drop(&mut self) {
        #[cfg(feature = "std")]
        CHUNKS.set(CHUNKS.get().saturating_sub(1));
    }
}
