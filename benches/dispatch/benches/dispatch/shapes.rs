//! The elements: up to 200 types of 4 to 16 bytes.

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
                #($crate::cases::Element { kind: K, seed } => {
                    let $shape = $crate::shapes::Kind~K::new(seed);
                    $body
                })*
                _ => unreachable!(),
            }
        })
    };
}
pub(crate) use with_new;
