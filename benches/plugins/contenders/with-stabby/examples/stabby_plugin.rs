use plugin_bench::{Sides, TEXT, with_shape};
use with_stabby::{Boxed, Shape};

struct Plugged<const N: usize>(Sides<N>);

impl<const N: usize> Shape for Plugged<N> {
    extern "C" fn area(&self) -> f32 {
        self.0.area()
    }

    extern "C" fn grow(&mut self, by: f32) {
        self.0.grow(by);
    }

    extern "C" fn label(&self, len: usize) -> stabby::string::String {
        TEXT[..len].into()
    }
}

#[stabby::export]
extern "C" fn make(kind: u32, length: f32) -> Boxed {
    with_shape!(kind, length, |shape| stabby::boxed::Box::new(Plugged(shape)).into())
}
