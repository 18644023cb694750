use super::{Collider, Escape, Plan, World};
use vtabula::Batch;

pub struct InPlace(Vec<Box<dyn Collider>>);

impl World for InPlace {
    fn new(plans: Vec<Plan>) -> Self {
        Self(plans.iter().map(Plan::build).collect())
    }

    fn advance(&mut self, escapes: &mut Vec<Escape>) {
        self.0.batch_mut().advance(escapes);
    }
}
