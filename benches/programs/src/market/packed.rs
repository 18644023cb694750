use super::{Crowd, Newcomer, Quote, Trader, admit};
use vtabula::PolyBag;

#[derive(Default)]
pub struct Packed(PolyBag<dyn Trader>);

impl Crowd for Packed {
    fn admit(&mut self, newcomers: impl Iterator<Item = Newcomer>, quote: &Quote) {
        newcomers.for_each(|newcomer| self.0.push_box(admit(newcomer, quote)));
    }

    fn trade(&mut self, quote: &Quote) -> i32 {
        self.0.batch_mut().trade(quote).sum()
    }

    fn settle(&mut self) -> usize {
        self.0.retain_batch(|traders| traders.is_solvent());
        self.0.len()
    }
}
