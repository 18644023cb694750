//! The elements: 32 types of 4 to 16 bytes, whose objects carry their loops.

use vtabula::{Holds, PolySlotMap, interface};

use crate::cases::{Case, Element, tidy_heap};

#[interface(boxes)]
pub trait Shape: Send + Sync {
    /// A multiplication and an addition per field.
    fn grow(&mut self, by: f32);
    /// Two multiplications.
    fn area(&self) -> f32;
    /// A multiplication and a subtraction, with an argument that differs for each call.
    fn distance(&self, from: f32) -> f32;
}

struct Body<const KIND: usize, const SIZE: usize>([f32; SIZE]);

impl<const KIND: usize, const SIZE: usize> Body<KIND, SIZE> {
    const SCALE: f32 = 0.5 + KIND as f32 / 1024.0;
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

    fn distance(&self, from: f32) -> f32 {
        self.0[SIZE - 1] * Self::SCALE - from
    }
}

/// Something that a new element can be put into.
pub trait Target {
    type Output;
    fn put<T: Shape + 'static>(self, shape: T) -> Self::Output
    where
        dyn Shape: Holds<T>;
}

pub struct NewBox;

impl Target for NewBox {
    type Output = Box<dyn Shape>;

    #[inline(always)]
    fn put<T: Shape + 'static>(self, shape: T) -> Box<dyn Shape> {
        Box::new(shape)
    }
}

impl Target for &mut PolySlotMap<dyn Shape> {
    type Output = slotmap::DefaultKey;

    #[inline(always)]
    fn put<T: Shape + 'static>(self, shape: T) -> slotmap::DefaultKey
    where
        dyn Shape: Holds<T>,
    {
        self.insert(shape)
    }
}

#[inline(always)]
#[allow(clippy::identity_op)]
pub fn put<T: Target>(Element { kind, seed }: Element, target: T) -> T::Output {
    seq_macro::seq!(K in 0..32 {
        match kind {
            #(K => target.put(Body::<K, { K % 4 + 1 }>([seed; K % 4 + 1])),)*
            _ => unreachable!(),
        }
    })
}

pub fn boxes(case: Case) -> Vec<Box<dyn Shape>> {
    let elements = case.elements();
    tidy_heap();
    elements.into_iter().map(|element| put(element, NewBox)).collect()
}
