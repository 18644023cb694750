//! The queue of messages: a list for each of the ticks to come.

use super::Message;

/// No message is delayed for as many ticks.
pub const HORIZON: u32 = 256;

/// A tick's list is made of pages, which are reused while they are still in the cache.
const PAGE: usize = 1024;

type Page = Vec<Message>;

#[derive(Default)]
struct Tick {
    full: Vec<Page>,
    open: Page,
}

pub struct Wheel {
    ticks: [Tick; HORIZON as usize],
    spare: Vec<Page>,
}

impl Wheel {
    pub fn new() -> Self {
        Self { ticks: std::array::from_fn(|_| Tick::default()), spare: Vec::new() }
    }

    #[inline]
    pub fn schedule(&mut self, time: u32, message: Message) {
        let tick = &mut self.ticks[(time % HORIZON) as usize];
        if tick.open.len() == tick.open.capacity() {
            let page = self.spare.pop().unwrap_or_else(|| Vec::with_capacity(PAGE));
            let full = std::mem::replace(&mut tick.open, page);
            if !full.is_empty() {
                tick.full.push(full);
            }
        }
        tick.open.push(message);
    }

    /// The messages that are due at `time`, in the order in which they were scheduled.
    pub fn take(&mut self, time: u32) -> impl Iterator<Item = Page> + use<> {
        let Tick { full, open } = std::mem::take(&mut self.ticks[(time % HORIZON) as usize]);
        full.into_iter().chain([open]).filter(|page| !page.is_empty())
    }

    pub fn reuse(&mut self, mut page: Page) {
        page.clear();
        self.spare.push(page);
    }
}
