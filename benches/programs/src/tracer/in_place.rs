use super::{Material, Palette, Path};
use vtabula::Batch;

pub struct InPlace(Vec<Box<dyn Material>>);

impl Palette for InPlace {
    fn new(materials: Vec<Box<dyn Material>>) -> Self {
        Self(materials)
    }

    fn shade(&mut self, paths: &mut [Path]) {
        self.0.calls().scatter(paths.iter_mut().map(|path| (usize::from(path.material), path)));
    }
}
