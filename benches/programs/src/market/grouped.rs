use super::boxes::Boxes;
use super::{Crowd, Newcomer, Quote, STRATEGIES};

/// Keeps a list of boxes for each type, and fills one after the other, so that each lies together on
/// the heap.
#[derive(Default)]
pub struct Grouped([Boxes; STRATEGIES]);

impl Crowd for Grouped {
    fn admit(&mut self, newcomers: impl Iterator<Item = Newcomer>, quote: &Quote) {
        let newcomers: Vec<Newcomer> = newcomers.collect();
        for (strategy, group) in self.0.iter_mut().enumerate() {
            let members = newcomers.iter().filter(|newcomer| newcomer.strategy == strategy);
            group.admit(members.copied(), quote);
        }
    }

    fn trade(&mut self, quote: &Quote) -> i32 {
        self.0.iter_mut().map(|group| group.trade(quote)).sum()
    }

    fn settle(&mut self) -> usize {
        self.0.iter_mut().map(Boxes::settle).sum()
    }
}
