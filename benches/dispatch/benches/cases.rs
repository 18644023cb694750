//! The sequences of types that both benchmarks fill their containers with.

use std::fmt;

#[derive(Clone, Copy)]
pub struct Element {
    pub kind: u8,
    pub seed: f32,
}

#[derive(Clone, Copy, Debug)]
pub enum Order {
    Shuffled,
    Sorted,
    /// 95% are of one type, and the rest shuffled among them.
    Skewed,
}

#[derive(Clone, Copy)]
pub struct Case {
    pub len: usize,
    pub types: u8,
    pub order: Order,
}

impl Case {
    pub fn rounds(self) -> usize {
        if self.len > 1_000_000 { 5 } else { 21 }
    }

    pub fn elements(self) -> Vec<Element> {
        let mut random = fastrand::Rng::with_seed(7);
        let mut element = |index: usize| {
            let is_common = matches!(self.order, Order::Skewed) && random.f32() < 0.95;
            let kind = if is_common { 1 } else { (index % usize::from(self.types)) as u8 };
            Element { kind, seed: random.f32() }
        };
        let mut elements: Vec<_> = (0..self.len).map(&mut element).collect();
        random.shuffle(&mut elements);
        if let Order::Sorted = self.order {
            elements.sort_by_key(|element| element.kind);
        }
        elements
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}, {}", self.len, self.types, format!("{:?}", self.order).to_lowercase())
    }
}

/// Gives the next boxes a heap with no holes, where they lie in order: their best case.
pub fn tidy_heap() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it only returns free memory.
    unsafe {
        libc::malloc_trim(0);
    }
}
