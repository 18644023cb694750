use super::{Collider, Escape, Plan, World};
use vtabula::PolyBag;

pub struct Packed(PolyBag<dyn Collider>);

impl World for Packed {
    fn new(plans: Vec<Plan>) -> Self {
        Self(PolyBag::from_boxes(plans.iter().map(Plan::build)))
    }

    fn advance(&mut self, escapes: &mut Vec<Escape>) {
        self.0.batch_mut().advance(escapes);
    }
}
