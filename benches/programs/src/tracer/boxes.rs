use super::{Material, Palette, Path};

pub struct Boxes(Vec<Box<dyn Material>>);

impl Palette for Boxes {
    fn new(materials: Vec<Box<dyn Material>>) -> Self {
        Self(materials)
    }

    fn shade(&mut self, paths: &mut [Path]) {
        paths.iter_mut().for_each(|path| self.0[usize::from(path.material)].scatter(path));
    }
}
