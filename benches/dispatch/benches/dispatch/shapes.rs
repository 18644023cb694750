//! The elements: up to 200 types of 4 to 16 bytes, and the sequences to fill collections with.

use std::fmt;

use vtabula::interface;

#[interface]
#[enum_dispatch::enum_dispatch]
pub trait Shape {
    /// A multiplication and an addition per field.
    fn grow(&mut self, by: f32);
    /// Two multiplications.
    fn area(&self) -> f32;
    fn is_valid(&self) -> bool {
        self.area() >= 0.0
    }
    /// Eight logarithms in a chain: calls into libm.
    fn energy(&self) -> f32;
}

pub struct Body<const KIND: usize, const SIZE: usize>([f32; SIZE]);

impl<const KIND: usize, const SIZE: usize> Body<KIND, SIZE> {
    const SCALE: f32 = 0.5 + KIND as f32 / 1024.0;

    pub fn new(seed: f32) -> Self {
        Self(std::array::from_fn(|index| seed + index as f32))
    }
}

impl<const KIND: usize, const SIZE: usize> Shape for Body<KIND, SIZE> {
    fn grow(&mut self, by: f32) {
        for field in &mut self.0 {
            *field = *field * Self::SCALE + by;
        }
    }

    fn area(&self) -> f32 {
        self.0[0] * self.0[SIZE - 1] * Self::SCALE
    }

    fn energy(&self) -> f32 {
        (0..8).fold(self.0[0], |x, _| (x * Self::SCALE + 2.0).ln())
    }
}

seq_macro::seq!(K in 0..200 {
    #[allow(clippy::identity_op)]
    pub type Kind~K = Body<K, { K % 4 + 1 }>;
});

/// Evaluates `$body` with `$shape` bound to a new element, out of a set of `$types` types.
macro_rules! with_new {
    ($types:literal, $element:expr, |$shape:ident| $body:expr) => {
        seq_macro::seq!(K in 0..$types {
            match $element {
                #($crate::shapes::Element { kind: K, seed } => {
                    let $shape = $crate::shapes::Kind~K::new(seed);
                    $body
                })*
                _ => unreachable!(),
            }
        })
    };
}
pub(crate) use with_new;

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
