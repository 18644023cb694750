//! An allocator that aborts if it is given another's memory, and counts its own.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

/// Puts its own address in front of each block.
pub struct Tagging(AtomicIsize);

impl Tagging {
    #[expect(clippy::new_without_default, reason = "it is made for a static")]
    pub const fn new() -> Self {
        Self(AtomicIsize::new(0))
    }

    pub fn live_bytes(&self) -> isize {
        self.0.load(Relaxed)
    }

    fn tag(&self, layout: Layout) -> [usize; 3] {
        [std::ptr::from_ref(self).addr(), layout.size(), layout.align()]
    }
}

fn with_tag(layout: Layout) -> (Layout, usize) {
    Layout::new::<[usize; 3]>().extend(layout).unwrap_or_else(|_| std::process::abort())
}

// SAFETY: each block is the end of one from `System`, with the layout that was asked for.
unsafe impl GlobalAlloc for Tagging {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (whole, offset) = with_tag(layout);
        self.0.fetch_add(layout.size() as isize, Relaxed);
        // SAFETY: the whole has room for the tag and the block.
        unsafe {
            let start = System.alloc(whole);
            if start.is_null() {
                return start;
            }
            start.cast::<[usize; 3]>().write(self.tag(layout));
            start.add(offset)
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let (whole, offset) = with_tag(layout);
        self.0.fetch_sub(layout.size() as isize, Relaxed);
        // SAFETY: `alloc` put the tag there.
        unsafe {
            let start = block.sub(offset);
            if start.cast::<[usize; 3]>().read() != self.tag(layout) {
                std::process::abort();
            }
            System.dealloc(start, whole);
        }
    }
}
