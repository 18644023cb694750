use super::{Material, Palette, Path};
use vtabula::PolyVec;

pub struct Packed(PolyVec<dyn Material>);

impl Palette for Packed {
    fn new(materials: Vec<Box<dyn Material>>) -> Self {
        Self(PolyVec::from_boxes(materials))
    }

    fn shade(&mut self, paths: &mut [Path]) {
        self.0.calls().scatter(paths.iter_mut().map(|path| (usize::from(path.material), path)));
    }
}
