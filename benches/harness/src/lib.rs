//! Times contenders against each other. Each round runs all of them in a new random order, so the
//! machine's drift reaches all alike and the ratios hold even where the times do not.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// A sample repeats its contender until it lasts this long, far above the clock's resolution.
const SHORTEST_SAMPLE: Duration = Duration::from_millis(1);

struct Contender<'a> {
    name: String,
    /// Runs the work that many times, and says how long that took.
    repeat: Box<dyn FnMut(u32) -> Duration + 'a>,
}

impl Contender<'_> {
    fn time(&mut self, repeats: u32) -> Duration {
        (self.repeat)(repeats)
    }

    fn calibrate(&mut self) -> u32 {
        self.time(1);
        let mut repeats = 1;
        while self.time(repeats) < SHORTEST_SAMPLE {
            repeats *= 2;
        }
        repeats
    }
}

/// Several ways of doing the same work.
#[derive(Default)]
pub struct Race<'a> {
    contenders: Vec<Contender<'a>>,
}

impl<'a> Race<'a> {
    /// Adds a contender. `work` passes its inputs and results through `black_box` itself.
    pub fn enter(&mut self, name: impl Into<String>, mut work: impl FnMut() + 'a) -> &mut Self {
        self.add(name.into(), move |repeats| {
            let start = Instant::now();
            (0..repeats).for_each(|_| work());
            start.elapsed()
        })
    }

    /// Adds a contender that makes something. Dropping it is not timed.
    pub fn enter_maker<T>(
        &mut self,
        name: impl Into<String>,
        mut make: impl FnMut() -> T + 'a,
    ) -> &mut Self {
        self.add(name.into(), move |repeats| {
            let mut made = Vec::with_capacity(repeats as usize);
            let start = Instant::now();
            made.extend((0..repeats).map(|_| make()));
            black_box(&made);
            start.elapsed()
        })
    }

    fn add(&mut self, name: String, repeat: impl FnMut(u32) -> Duration + 'a) -> &mut Self {
        self.contenders.push(Contender { name, repeat: Box::new(repeat) });
        self
    }

    /// Takes `rounds` samples of every contender, each after one untimed run that warms its caches.
    pub fn run(&mut self, rounds: usize) -> Times {
        let repeats: Vec<u32> = self.contenders.iter_mut().map(Contender::calibrate).collect();
        let mut samples = vec![Vec::new(); repeats.len()];
        let mut order: Vec<usize> = (0..repeats.len()).collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..rounds {
            random.shuffle(&mut order);
            for &index in &order {
                let contender = &mut self.contenders[index];
                contender.time(1);
                let seconds = contender.time(repeats[index]).as_secs_f64();
                samples[index].push(seconds / f64::from(repeats[index]));
            }
        }
        let names = self.contenders.iter().map(|contender| contender.name.clone());
        Times(names.zip(samples.into_iter().map(median)).collect())
    }
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Each contender's name and median seconds per run, in the order of entry.
#[derive(Debug)]
pub struct Times(pub Vec<(String, f64)>);

impl Times {
    /// The median time of one run of `name`.
    ///
    /// # Panics
    /// If no such contender was entered.
    pub fn seconds(&self, name: &str) -> f64 {
        let entry = self.0.iter().find(|(entered, _)| entered == name);
        entry.unwrap_or_else(|| panic!("no contender is named `{name}`")).1
    }

    /// How many times as fast as `peer` the contender `ours` is.
    pub fn speedup(&self, ours: &str, peer: &str) -> f64 {
        self.seconds(peer) / self.seconds(ours)
    }
}
