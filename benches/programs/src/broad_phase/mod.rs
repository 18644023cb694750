//! The broad phase of a physics engine, over a field of tumbling debris. Each frame moves every body
//! and bounds its shape. A body that has left its loose box gets a new one, and new neighbours.

mod bodies;
mod boxes;
mod grid;
mod grouped;
mod in_place;
mod packed;

use crate::{Output, Program, Size, Version};
use bodies::{Collider, Escape, Plan};
use grid::Grid;

pub fn program() -> Program {
    Program {
        name: "broad-phase",
        twins: vec![
            Version { name: "boxes", run: simulate::<boxes::Boxes> },
            Version { name: "grouped", run: simulate::<grouped::Grouped> },
        ],
        batched: vec![
            Version { name: "packed", run: simulate::<packed::Packed> },
            Version { name: "in-place", run: simulate::<in_place::InPlace> },
        ],
        tolerance: 0,
    }
}

/// The bodies.
trait World {
    fn new(plans: Vec<Plan>) -> Self;

    /// Calls [`Collider::advance`] on every body, in any order.
    fn advance(&mut self, escapes: &mut Vec<Escape>);
}

/// Gives the number of pairs whose loose boxes overlap in each frame, then the last frame's pairs.
fn simulate<W: World>(size: Size) -> Output {
    let (count, frames) = size.pick((400, 40), (30_000, 300));
    let side = bodies::side_of_field(count);
    let mut world = W::new(bodies::plans(count));
    let mut grid = Grid::new(count, side);
    let (mut escapes, mut output) = (Vec::new(), Vec::new());
    for _ in 0..frames {
        escapes.clear();
        world.advance(&mut escapes);
        grid.update(&escapes);
        output.push(grid.pairs().len() as i64);
    }
    let mut pairs = grid.pairs().to_vec();
    pairs.sort_unstable();
    output.extend(pairs.as_flattened().iter().map(|&id| i64::from(id)));
    output
}
