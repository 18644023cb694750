//! An agent-based model of a stock market. Each day every trader sees the price and orders, and the
//! news and the sum of the orders move the price. Each month the ruined leave, and as many newcomers arrive.

mod boxes;
mod grouped;
mod in_place;
mod packed;
mod traders;

use crate::{Output, Program, Size, Version, between};
use traders::{Newcomer, Quote, STRATEGIES, Trader, admit};

const DAYS_PER_MONTH: usize = 21;

pub fn program() -> Program {
    Program {
        name: "market",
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

/// The traders.
trait Crowd: Default {
    fn admit(&mut self, newcomers: impl Iterator<Item = Newcomer>, quote: &Quote);

    /// The shares that are bought, less those that are sold.
    fn trade(&mut self, quote: &Quote) -> i32;

    /// Drops the traders that are not solvent, and says how many are left.
    fn settle(&mut self) -> usize;
}

/// Gives each day's price in cents, and after each month the number of survivors.
fn simulate<C: Crowd>(size: Size) -> Output {
    let (traders, months) = size.pick((300, 12), (50_000, 24));
    let random = &mut fastrand::Rng::with_seed(6);
    let mut crowd = C::default();
    let mut quote = Quote { price: 0.0, change: 0.0, value: 0.0, news: 0.0 };
    let (mut survivors, mut output) = (0, Vec::new());
    for _ in 0..months {
        let newcomer = |_| Newcomer { strategy: random.usize(..STRATEGIES), seed: random.u64(..) };
        crowd.admit((survivors..traders).map(newcomer), &quote);
        for _ in 0..DAYS_PER_MONTH {
            quote.news = between(random, -0.02, 0.02);
            quote.value += quote.news;
            quote.change = quote.news + 0.01 * crowd.trade(&quote) as f32 / traders as f32;
            quote.price += quote.change;
            output.push((quote.price.exp() * 10_000.0) as i64);
        }
        survivors = crowd.settle();
        output.push(survivors as i64);
    }
    output
}
