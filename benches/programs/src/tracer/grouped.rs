use super::{Material, Palette, Path, WAVE};
use crate::grouping::{Buckets, CHUNK, Kinds};

const _: () = assert!(WAVE <= CHUNK);

/// Sorts each wave's paths by their material's type.
pub struct Grouped {
    materials: Vec<Box<dyn Material>>,
    kinds: Vec<u8>,
    buckets: Buckets,
}

impl Palette for Grouped {
    fn new(materials: Vec<Box<dyn Material>>) -> Self {
        let mut known = Kinds::default();
        let kinds = materials.iter().map(|material| known.of(&**material)).collect();
        Self { materials, kinds, buckets: Buckets::default() }
    }

    fn shade(&mut self, paths: &mut [Path]) {
        self.buckets.sort(paths.iter().map(|path| self.kinds[usize::from(path.material)]));
        self.buckets.for_each(|index| {
            let path = &mut paths[index];
            self.materials[usize::from(path.material)].scatter(path);
        });
    }
}
