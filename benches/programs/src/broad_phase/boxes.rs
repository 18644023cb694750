use super::{Collider, Escape, Plan, World};

pub struct Boxes(Vec<Box<dyn Collider>>);

impl World for Boxes {
    fn new(plans: Vec<Plan>) -> Self {
        Self(plans.iter().map(Plan::build).collect())
    }

    fn advance(&mut self, escapes: &mut Vec<Escape>) {
        self.0.iter_mut().for_each(|body| body.advance(escapes));
    }
}
