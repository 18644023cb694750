//! The trait and the values that the benchmarks share.

use vtabula::{CloneDyn, interface};

#[interface]
pub trait Shape: CloneDyn + dyn_clone::DynClone {
    fn area(&self) -> u64;
}

dyn_clone::clone_trait_object!(Shape);

pub use hand_made::{BoxedThinShape, ThinShape};

/// `thin_trait_object` makes its own vtable, so needs a trait of its own.
#[allow(missing_docs, unsafe_op_in_unsafe_fn, clippy::all, clippy::undocumented_unsafe_blocks)]
mod hand_made {
    #[thin_trait_object::thin_trait_object]
    pub trait ThinShape {
        fn area(&self) -> u64;
    }
}

/// `WORDS` words, of one of several types that differ in `KIND`.
#[derive(Clone, Copy)]
pub struct Polygon<const KIND: u64, const WORDS: usize>(pub [u64; WORDS]);

impl<const KIND: u64, const WORDS: usize> Polygon<KIND, WORDS> {
    pub fn new(side: u64) -> Self {
        Self([side; WORDS])
    }
}

impl<const KIND: u64, const WORDS: usize> Shape for Polygon<KIND, WORDS> {
    fn area(&self) -> u64 {
        self.0[WORDS - 1] + KIND
    }
}

impl<const KIND: u64, const WORDS: usize> ThinShape for Polygon<KIND, WORDS> {
    fn area(&self) -> u64 {
        Shape::area(self)
    }
}

/// A closure from a number to a container of one of two types. The type changes every 256
/// numbers, so that mispredicted calls, which cost all containers alike, do not hide the rest.
macro_rules! factory {
    ($container:ty, $words:expr, $value:ident => $wrap:expr) => {{
        use $crate::shapes::Polygon;
        |number: u64| -> $container {
            if number & 256 == 0 {
                let $value = Polygon::<0, $words>::new(number);
                $wrap
            } else {
                let $value = Polygon::<1, $words>::new(number);
                $wrap
            }
        }
    }};
    ($container:ty, $words:expr) => {
        factory!($container, $words, value => <$container>::new(value))
    };
}

pub(crate) use factory;

pub fn triomphe_arc(value: impl Shape + 'static) -> triomphe::Arc<dyn Shape> {
    let pointer = triomphe::Arc::into_raw(triomphe::Arc::new(value));
    // SAFETY: the pointer came from `into_raw`, and was only unsized.
    unsafe { triomphe::Arc::from_raw(pointer as *const dyn Shape) }
}
