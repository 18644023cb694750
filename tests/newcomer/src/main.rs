//! Runs batch calls, and subclasses a C++ class.
// `scripts/checks/package` builds this with the oldest Rust, whose lints differ.
#![deny(warnings)]

use vtabula::{Inline, PolyVec, ThinArc, ThinBox, interface};

include!(concat!(env!("OUT_DIR"), "/zoo.rs"));

#[interface]
trait Shape {
    fn area(&self) -> f32;
    fn grow(&mut self, by: f32);
    fn kind(&self) -> &str {
        "shape"
    }
}

struct Circle {
    r: f32,
}

struct Rect {
    w: f32,
    h: f32,
}

impl Shape for Circle {
    fn area(&self) -> f32 {
        3.0 * self.r * self.r
    }
    fn grow(&mut self, by: f32) {
        self.r += by;
    }
}

impl Shape for Rect {
    fn area(&self) -> f32 {
        self.w * self.h
    }
    fn grow(&mut self, by: f32) {
        self.w += by;
    }
}

struct Dog;

#[vtabula::cpp]
impl zoo::AnimalImpl for Dog {
    fn legs(&self) -> i32 {
        4
    }
}

fn main() {
    let mut shapes: PolyVec<dyn Shape> = PolyVec::new();
    shapes.push(Circle { r: 1.0 });
    shapes.push(Rect { w: 2.0, h: 3.0 });
    assert_eq!((shapes[1].kind(), shapes[1].area()), ("shape", 6.0));
    assert_eq!(shapes.iter().map(|s| s.area()).sum::<f32>(), 9.0);
    shapes.batch_mut().grow(0.5);
    let mut areas = Vec::new();
    shapes.batch().area().collect_into_vec(&mut areas);
    assert_eq!(areas, [6.75, 7.5]);

    let a: ThinBox<dyn Shape> = ThinBox::new(Circle { r: 1.0 });
    let b: ThinArc<dyn Shape + Send + Sync> = ThinArc::new(Circle { r: 1.0 });
    let c: Inline<dyn Shape, 16> = Inline::new(Circle { r: 1.0 });
    assert_eq!([a.area(), b.area(), c.area()], [3.0; 3]);

    let dog = zoo::Animal::subclass(zoo::Animal::new(), Dog);
    assert_eq!(dog.shoes(1), 5);
}
