//! Whether a site's targets come in a pattern that a real processor may learn.
//!
//! Callgrind's simulated processor expects each site to go where it went last, so its
//! mispredictions count the changes of target. The profile does not hold the order of the calls,
//! but a pattern leaves its mark in these counts.

use crate::join::ObservedSite;

/// The longest sequence of targets that counts as learnt. `docs/benchmarks/calls.md` measures it.
const LONGEST_SEQUENCE: u64 = 1500;

/// The counts of a sequence that ran fewer times than this can share a factor by chance.
const FEWEST_REPEATS: u64 = 10;

/// The counts of a single pass over many objects can share a factor below this by chance.
const LARGEST_CHANCE_FACTOR: u64 = 32;

/// Shuffled objects in round proportions, such as 45 to 55, seem to repeat within this many calls.
const ROUND_PROPORTIONS: u64 = 20;

/// The longest cycle that is sought where a loop may end in the middle of one.
const LONGEST_CYCLE: u32 = 32;

/// How far such an end may move a target's part of the calls.
const CYCLE_TOLERANCE: f64 = 2e-4;

/// Always false for perf, which has no counts.
pub fn is_likely(site: &ObservedSite) -> bool {
    let (Some(calls), Some(changes)) = (site.calls, site.mispredicted) else { return false };
    let counts = Counts {
        calls,
        changes,
        by_target: site.targets.iter().filter_map(|target| target.calls).collect(),
        calls_per_entry: site.calls_per_entry.unwrap_or(calls),
        has_guesses: !site.call.guesses.is_empty(),
    };
    counts.alternate() || counts.fit_a_cycle() || counts.repeat_a_short_sequence()
}

struct Counts {
    calls: u64,
    changes: u64,
    by_target: Vec<u64>,
    calls_per_entry: u64,
    /// `changes` then includes the mispredicted comparisons with a compiler's guess.
    has_guesses: bool,
}

impl Counts {
    fn part(&self, count: u64) -> f64 {
        count as f64 / self.calls as f64
    }

    /// The changes of target, as a multiple of those in a random order.
    fn changes_over_chance(&self) -> f64 {
        let stays: f64 = self.by_target.iter().map(|&calls| self.part(calls).powi(2)).sum();
        self.part(self.changes) / (1.0 - stays)
    }

    /// The target changes clearly more often than by chance, as in `ABAB`.
    fn alternate(&self) -> bool {
        self.changes_over_chance() > 1.1
    }

    /// The order is not random, and each count is a whole number of calls per cycle, as in
    /// `AABBCC`.
    fn fit_a_cycle(&self) -> bool {
        let fits = |cycle: f64| {
            self.by_target.iter().chain([&self.changes]).all(|&count| {
                let per_cycle = self.part(count) * cycle;
                (per_cycle - per_cycle.round()).abs() < CYCLE_TOLERANCE * cycle
            })
        };
        (self.changes_over_chance() - 1.0).abs() > 0.03
            && (2..=LONGEST_CYCLE).map(f64::from).any(fits)
    }

    /// A sequence that repeats makes every count a multiple of the number of repeats. This finds
    /// `AABB`, and a loop that goes over the same few objects again and again.
    fn repeat_a_short_sequence(&self) -> bool {
        let common = self.by_target.iter().copied().fold(self.calls, gcd);
        let repeats = if self.has_guesses {
            common
        } else {
            // The very first call is mispredicted, whatever its target.
            gcd(common, self.changes).max(gcd(common, self.changes.saturating_sub(1)))
        };
        if repeats < FEWEST_REPEATS {
            return false;
        }
        let length = self.calls / repeats;
        if self.has_guesses && length <= ROUND_PROPORTIONS {
            return false;
        }
        let may_be_chance = self.calls_per_entry / length.max(1) < LARGEST_CHANCE_FACTOR;
        let length = if may_be_chance { length.max(self.calls_per_entry) } else { length };
        length <= LONGEST_SEQUENCE
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 100 passes over objects of which so many are of each type, with so many changes in a pass.
    fn passes(objects: &[u64], changes: u64, has_guesses: bool) -> Counts {
        let length: u64 = objects.iter().sum();
        Counts {
            calls: 100 * length,
            changes: 100 * changes,
            by_target: objects.iter().map(|count| 100 * count).collect(),
            calls_per_entry: length,
            has_guesses,
        }
    }

    #[test]
    fn round_counts_of_many_shuffled_objects_are_no_pattern() {
        assert!(!passes(&[10_000; 3], 20_025, false).repeat_a_short_sequence());
        assert!(!passes(&[10_000; 3], 20_025, false).fit_a_cycle());
        assert!(!passes(&[15_000; 2], 15_013, true).repeat_a_short_sequence());
    }

    #[test]
    fn a_few_objects_are_a_pattern_behind_a_compilers_guess_too() {
        assert!(passes(&[143, 157], 91, true).repeat_a_short_sequence());
    }
}
