//! Five whole programs, each in several versions that differ only in how they keep and call their
//! trait objects.
//!
//! In each program's folder, `boxes.rs` is the twin on boxes, and `grouped.rs` is that twin with its
//! calls grouped by type by hand. `in_place.rs` makes batch calls on the boxes, and `packed.rs` moves
//! the objects into a collection. All other files serve every version.

mod broad_phase;
mod grouping;
mod market;
mod mixer;
mod network;
mod tracer;

/// How much work a program does.
#[derive(Clone, Copy)]
pub enum Size {
    /// Enough to reach every type and every path of the program.
    Test,
    /// What the benchmark times.
    Full,
}

impl Size {
    fn pick<T>(self, test: T, full: T) -> T {
        match self {
            Self::Test => test,
            Self::Full => full,
        }
    }
}

/// What a program makes: pixels, samples, prices or statistics.
pub type Output = Vec<i64>;

/// One way to write a program.
pub struct Version {
    /// Its name on the command line.
    pub name: &'static str,
    /// Runs the program, from loading its data to dropping it.
    pub run: fn(Size) -> Output,
}

/// A program and its versions.
pub struct Program {
    /// Its name on the command line.
    pub name: &'static str,
    /// The versions on boxes alone. The first makes its calls in the program's own order.
    pub twins: Vec<Version>,
    /// The versions that use vtabula. The first is the one that the summary reports.
    pub batched: Vec<Version>,
    /// By how much two versions' numbers may differ, where they add floats in different orders.
    pub tolerance: u64,
}

impl Program {
    /// The twins, then the others.
    pub fn versions(&self) -> impl Iterator<Item = &Version> {
        self.twins.iter().chain(&self.batched)
    }

    /// # Panics
    /// If a version's output differs from that of the first twin.
    pub fn assert_versions_agree(&self, size: Size) {
        let expected = (self.twins[0].run)(size);
        assert!(expected.iter().any(|&number| number != expected[0]), "{} is idle", self.name);
        for version in self.versions().skip(1) {
            let output = (version.run)(size);
            let close = |(a, b): (&i64, &i64)| a.abs_diff(*b) <= self.tolerance;
            let agrees = output.len() == expected.len() && output.iter().zip(&expected).all(close);
            assert!(agrees, "{}: `{}` gives another output", self.name, version.name);
        }
    }
}

/// Every program. A number in a name is the size of a workload: voices, or sessions.
pub fn programs() -> Vec<Program> {
    vec![
        tracer::program(),
        broad_phase::program(),
        mixer::program::<2>("mixer-2"),
        mixer::program::<32>("mixer-32"),
        mixer::program::<256>("mixer-256"),
        network::program::<5_000>("network-5000"),
        network::program::<50_000>("network-50000"),
        network::program::<500_000>("network-500000"),
        market::program(),
    ]
}

/// A number from `low` up to `high`.
fn between(random: &mut fastrand::Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * random.f32()
}

/// Steps a linear congruential generator that an object keeps in four bytes. The high bits are the best.
fn next_random(state: &mut u32) -> u32 {
    *state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
    *state
}

#[test]
fn the_versions_of_each_program_agree() {
    for program in programs() {
        program.assert_versions_agree(Size::Test);
    }
}
