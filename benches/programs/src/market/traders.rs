//! Eight trading strategies. A trader is long, short or out of the market, by a lot of its own size.

use crate::{between, next_random};
use fastrand::Rng;

/// Prices and values are logarithms.
pub struct Quote {
    pub price: f32,
    /// Since the day before.
    pub change: f32,
    /// What the company is worth.
    pub value: f32,
    /// Today's change of the value.
    pub news: f32,
}

#[vtabula::interface(boxes)]
pub trait Trader {
    /// The shares that it buys today, or sells if negative.
    fn trade(&mut self, quote: &Quote) -> i32;

    fn is_solvent(&self) -> bool;
}

trait Strategy: 'static {
    /// The gain that it expects.
    fn forecast(&mut self, quote: &Quote) -> f32;
}

struct Account<S> {
    strategy: S,
    /// It stays out of the market unless it expects more than this.
    threshold: f32,
    lot: i32,
    shares: i32,
    wealth: f32,
}

const FEE: f32 = 0.0005;

impl<S: Strategy> Trader for Account<S> {
    fn trade(&mut self, quote: &Quote) -> i32 {
        let forecast = self.strategy.forecast(quote);
        let side = i32::from(forecast > self.threshold) - i32::from(forecast < -self.threshold);
        let order = side * self.lot - self.shares;
        self.wealth += self.shares as f32 * quote.change - order.abs() as f32 * FEE;
        self.shares += order;
        order
    }

    fn is_solvent(&self) -> bool {
        self.wealth > 0.0
    }
}

pub const STRATEGIES: usize = 8;

/// A trader who has yet to open an account.
#[derive(Clone, Copy)]
pub struct Newcomer {
    /// Below [`STRATEGIES`].
    pub strategy: usize,
    /// Settles everything else about it.
    pub seed: u64,
}

pub fn admit(newcomer: Newcomer, quote: &Quote) -> Box<dyn Trader> {
    let random = &mut Rng::with_seed(newcomer.seed);
    let average = |random: &mut Rng, level: f32, days: f32| Average {
        level,
        weight: 1.0 / between(random, days / 2.0, days * 2.0),
    };
    let price = quote.price;
    match newcomer.strategy {
        0 => open(Fundamentalist { bias: between(random, -0.1, 0.1) }, random),
        1 => open(NewsTrader { mood: average(random, 0.0, 4.0) }, random),
        2 => open(TrendFollower { trend: average(random, 0.0, 10.0) }, random),
        3 => open(Contrarian { usual: average(random, price, 20.0) }, random),
        4 => {
            let (fast, slow) = (average(random, price, 5.0), average(random, price, 40.0));
            open(Crossover { fast, slow }, random)
        }
        5 => open(Breakout { high: price, low: price, decay: between(random, 1e-4, 2e-3) }, random),
        6 => {
            let (gains, moves) = (average(random, 0.0, 14.0), average(random, 0.01, 14.0));
            open(RelativeStrength { gains, moves }, random)
        }
        _ => open(NoiseTrader { random: random.u32(..) }, random),
    }
}

fn open(strategy: impl Strategy, random: &mut Rng) -> Box<dyn Trader> {
    let (threshold, lot) = (between(random, 0.002, 0.03), random.i32(1..10));
    let wealth = lot as f32 * between(random, 0.05, 0.5);
    Box::new(Account { strategy, threshold, lot, shares: 0, wealth })
}

/// An exponential moving average.
struct Average {
    level: f32,
    weight: f32,
}

impl Average {
    fn add(&mut self, sample: f32) -> f32 {
        self.level += self.weight * (sample - self.level);
        self.level
    }
}

struct Fundamentalist {
    bias: f32,
}

impl Strategy for Fundamentalist {
    fn forecast(&mut self, quote: &Quote) -> f32 {
        quote.value + self.bias - quote.price
    }
}

struct NewsTrader {
    mood: Average,
}

impl Strategy for NewsTrader {
    fn forecast(&mut self, quote: &Quote) -> f32 {
        4.0 * self.mood.add(quote.news)
    }
}

struct TrendFollower {
    trend: Average,
}

impl Strategy for TrendFollower {
    fn forecast(&mut self, quote: &Quote) -> f32 {
        10.0 * self.trend.add(quote.change)
    }
}

struct Contrarian {
    usual: Average,
}

impl Strategy for Contrarian {
    fn forecast(&mut self, quote: &Quote) -> f32 {
        self.usual.add(quote.price) - quote.price
    }
}

struct Crossover {
    fast: Average,
    slow: Average,
}

impl Strategy for Crossover {
    fn forecast(&mut self, quote: &Quote) -> f32 {
        self.fast.add(quote.price) - self.slow.add(quote.price)
    }
}

/// Follows the price towards either end of its recent range.
struct Breakout {
    high: f32,
    low: f32,
    decay: f32,
}

impl Strategy for Breakout {
    fn forecast(&mut self, quote: &Quote) -> f32 {
        self.high = (self.high - self.decay).max(quote.price);
        self.low = (self.low + self.decay).min(quote.price);
        quote.price - (self.high + self.low) / 2.0
    }
}

/// Sells when most recent moves were up, and buys when most were down.
struct RelativeStrength {
    gains: Average,
    moves: Average,
}

impl Strategy for RelativeStrength {
    fn forecast(&mut self, quote: &Quote) -> f32 {
        let strength = self.gains.add(quote.change.max(0.0)) / self.moves.add(quote.change.abs());
        0.1 * (0.5 - strength)
    }
}

struct NoiseTrader {
    random: u32,
}

impl Strategy for NoiseTrader {
    fn forecast(&mut self, _: &Quote) -> f32 {
        0.02 * (next_random(&mut self.random) as i32 as f32 / i32::MAX as f32)
    }
}
