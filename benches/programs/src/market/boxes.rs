use super::{Crowd, Newcomer, Quote, Trader, admit};

#[derive(Default)]
pub struct Boxes(Vec<Box<dyn Trader>>);

impl Crowd for Boxes {
    fn admit(&mut self, newcomers: impl Iterator<Item = Newcomer>, quote: &Quote) {
        self.0.extend(newcomers.map(|newcomer| admit(newcomer, quote)));
    }

    fn trade(&mut self, quote: &Quote) -> i32 {
        self.0.iter_mut().map(|trader| trader.trade(quote)).sum()
    }

    fn settle(&mut self) -> usize {
        self.0.retain(|trader| trader.is_solvent());
        self.0.len()
    }
}
