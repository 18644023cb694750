use super::boxes::Boxes;
use super::{Escape, Plan, World};

/// Sorts the bodies by type before it builds them, so that they also lie in that order on the heap.
pub struct Grouped(Boxes);

impl World for Grouped {
    fn new(mut plans: Vec<Plan>) -> Self {
        plans.sort_by_key(|plan| plan.form);
        Self(Boxes::new(plans))
    }

    fn advance(&mut self, escapes: &mut Vec<Escape>) {
        self.0.advance(escapes);
    }
}
