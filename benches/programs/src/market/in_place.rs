use super::{Crowd, Newcomer, Quote, Trader, admit};
use vtabula::Batch;

#[derive(Default)]
pub struct InPlace(Vec<Box<dyn Trader>>);

impl Crowd for InPlace {
    fn admit(&mut self, newcomers: impl Iterator<Item = Newcomer>, quote: &Quote) {
        self.0.extend(newcomers.map(|newcomer| admit(newcomer, quote)));
    }

    fn trade(&mut self, quote: &Quote) -> i32 {
        self.0.batch_mut().trade(quote).sum()
    }

    fn settle(&mut self) -> usize {
        self.0.retain(|trader| trader.is_solvent());
        self.0.len()
    }
}
