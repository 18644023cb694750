//! Keeps the pairs of loose boxes that overlap, with a uniform grid over their centers.

use super::bodies::{Escape, REACH};
use glam::Vec3A;
use parry3d::math::Vector;

const CELL: f32 = 3.0 * REACH;

#[derive(Clone, Copy)]
struct Entry {
    mins: Vec3A,
    maxs: Vec3A,
    id: u32,
}

pub struct Grid {
    cells_per_side: usize,
    cells: Vec<Vec<Entry>>,
    /// By body.
    cell_of: Vec<Option<u32>>,
    has_escaped: Vec<bool>,
    /// The lower id comes first.
    pairs: Vec<[u32; 2]>,
}

impl Grid {
    pub fn new(bodies: usize, side: f32) -> Self {
        let cells_per_side = (side / CELL).ceil() as usize;
        Self {
            cells_per_side,
            cells: vec![Vec::new(); cells_per_side.pow(3)],
            cell_of: vec![None; bodies],
            has_escaped: vec![false; bodies],
            pairs: Vec::new(),
        }
    }

    pub fn pairs(&self) -> &[[u32; 2]] {
        &self.pairs
    }

    pub fn update(&mut self, escapes: &[Escape]) {
        for escape in escapes {
            self.relocate(escape);
            self.has_escaped[escape.id as usize] = true;
        }
        let mut kept = 0;
        for index in 0..self.pairs.len() {
            let [a, b] = self.pairs[index];
            self.pairs[kept] = [a, b];
            kept += usize::from(!(self.has_escaped[a as usize] | self.has_escaped[b as usize]));
        }
        self.pairs.truncate(kept);
        escapes.iter().for_each(|escape| self.add_pairs(escape));
        self.has_escaped.fill(false);
    }

    /// The border cells take in everything beyond them.
    fn coordinates(&self, point: Vector) -> [usize; 3] {
        (point / CELL).to_array().map(|n| (n as u32 as usize).min(self.cells_per_side - 1))
    }

    fn cell(&self, [x, y, z]: [usize; 3]) -> usize {
        (z * self.cells_per_side + y) * self.cells_per_side + x
    }

    fn relocate(&mut self, &Escape { id, bounds }: &Escape) {
        debug_assert!(bounds.half_extents().max_element() <= REACH);
        let cell = self.cell(self.coordinates(bounds.center()));
        if let Some(old) = self.cell_of[id as usize].replace(cell as u32) {
            let entries = &mut self.cells[old as usize];
            let position = entries.iter().position(|entry| entry.id == id);
            entries.swap_remove(position.expect("a body is in its cell"));
        }
        self.cells[cell].push(Entry { mins: bounds.mins.into(), maxs: bounds.maxs.into(), id });
    }

    fn add_pairs(&mut self, &Escape { id, bounds }: &Escape) {
        let low = self.coordinates(bounds.mins - REACH);
        let high = self.coordinates(bounds.maxs + REACH);
        let (mins, maxs) = (Vec3A::from(bounds.mins), Vec3A::from(bounds.maxs));
        for z in low[2]..high[2] + 1 {
            for y in low[1]..high[1] + 1 {
                let row = self.cell([low[0], y, z])..=self.cell([high[0], y, z]);
                for other in self.cells[row].iter().flatten() {
                    let apart = mins.cmpgt(other.maxs) | other.mins.cmpgt(maxs);
                    // Of two bodies that have both escaped, the one with the lower id adds the pair.
                    if !apart.any() && (id < other.id || !self.has_escaped[other.id as usize]) {
                        self.pairs.push([id.min(other.id), id.max(other.id)]);
                    }
                }
            }
        }
    }
}

#[test]
fn the_grid_finds_the_pairs_that_trying_all_does() {
    use super::bodies::{Plan, plans, side_of_field};
    use parry3d::bounding_volume::{Aabb, BoundingVolume};

    let count = 200;
    let mut bodies: Vec<_> = plans(count).iter().map(Plan::build).collect();
    let mut grid = Grid::new(count, side_of_field(count));
    let mut bounds = vec![Aabb::new_invalid(); count];
    for _ in 0..100 {
        let mut escapes = Vec::new();
        bodies.iter_mut().for_each(|body| body.advance(&mut escapes));
        escapes.iter().for_each(|escape| bounds[escape.id as usize] = escape.bounds);
        grid.update(&escapes);
    }
    let all = (0..count).flat_map(|a| (a + 1..count).map(move |b| [a, b]));
    let overlapping = all.filter(|&[a, b]| bounds[a].intersects(&bounds[b]));
    let expected: Vec<_> = overlapping.map(|pair| pair.map(|id| id as u32)).collect();
    grid.pairs.sort_unstable();
    assert!(!expected.is_empty());
    assert_eq!(grid.pairs, expected);
}
