use plugin_bench::{Sides, TEXT, with_shape};
use with_vtabula::Shape;

struct Plugged<const N: usize>(Sides<N>);

impl<const N: usize> Shape for Plugged<N> {
    fn area(&self) -> f32 {
        self.0.area()
    }

    fn grow(&mut self, by: f32) {
        self.0.grow(by);
    }

    fn label(&self, len: usize) -> String {
        TEXT[..len].into()
    }
}

#[vtabula::export]
fn make(kind: u32, length: f32) -> Box<dyn Shape> {
    with_shape!(kind, length, |shape| Box::new(Plugged(shape)))
}

// The same methods as C functions, which are the limit for one call.

#[unsafe(no_mangle)]
extern "C" fn c_area(shape: &Sides<1>) -> f32 {
    shape.area()
}

#[unsafe(no_mangle)]
extern "C" fn c_grow(shape: &mut Sides<1>, by: f32) {
    shape.grow(by);
}
