//! A program that takes each step from boxes to keys, with no annotation beyond those that users need.

use vtabula::{Batch, PolySlotMap, PolyVec, interface};

#[interface(boxes)]
trait Shape {
    fn area(&self) -> f32;
    fn grow(&mut self, by: f32);
    fn step(&mut self) -> bool;
    fn hit(&self, ray: Ray, scene: &Scene) -> f32;
}

#[derive(Clone, Copy)]
struct Ray {
    shape: usize,
    length: f32,
}

struct Scene {
    scale: f32,
}

struct Circle {
    r: f32,
}

impl Shape for Circle {
    fn area(&self) -> f32 {
        self.r * self.r
    }
    fn grow(&mut self, by: f32) {
        self.r += by;
    }
    fn step(&mut self) -> bool {
        self.r < 3.0
    }
    fn hit(&self, ray: Ray, scene: &Scene) -> f32 {
        ray.length * scene.scale - self.r
    }
}

fn factory() -> Box<dyn Shape> {
    Box::new(Circle { r: 1.5 })
}

fn load() -> Vec<Box<dyn Shape>> {
    (0..20).map(|_| factory()).collect()
}

#[test]
fn from_boxes_to_keys() {
    let (mut areas, mut hits, mut alive) = (Vec::new(), Vec::new(), Vec::new());
    let rays = [Ray { shape: 20, length: 4.0 }, Ray { shape: 0, length: 5.0 }];
    let scene = Scene { scale: 2.0 };

    let mut boxes: Vec<Box<dyn Shape>> = load();
    boxes.batch_mut().grow(0.5);
    boxes[10..20].batch().area().collect_into_vec(&mut areas);

    let mut shapes = PolyVec::from_boxes(boxes);
    shapes.push_box(factory());

    shapes
        .calls()
        .hit(rays.iter().map(|ray| (ray.shape, *ray, &scene)))
        .collect_into_vec(&mut hits);
    let sum = shapes.calls().area([3, 7]).sum::<f32>();
    shapes.calls_mut().grow([(3, 0.5), (7, 0.25), (3, 1.0)]);

    let has_large = shapes.batch().area().any(|area| area > 9.0);
    shapes.batch_mut().step().collect_into_vec(&mut alive);

    let mut map: PolySlotMap<dyn Shape> = PolySlotMap::new();
    let key = map.insert(Circle { r: 1.0 });
    map.calls_mut().grow([(key, 2.0)]);
    map.remove(key);
    assert!(map.get(key).is_none());

    assert_eq!((areas, hits, sum, has_large), (vec![4.0; 10], vec![6.5, 8.0], 8.0, true));
    assert!(alive.into_iter().eq((0..21).map(|at| at != 3)));
}
