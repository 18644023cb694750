//! Tells from a sample whether sorting a range of calls by type would pay.

use core::ops::Range;

use super::container::Locate;

/// A sample has a pair of neighbours for about so many calls, within the limits below.
const CALLS_PER_PAIR: usize = 64;
const FEWEST_PAIRS: usize = 16;
const MOST_PAIRS: usize = 128;

/// Sorting pays if more than one pair in so many differs in type. Each such change may cost a
/// misprediction, which takes about as long as sorting six calls does.
const PAIRS_PER_CHANGE: usize = 5;

/// Whether the elements at `indices` seldom change their type, so that the processor predicts the
/// calls of a plain loop.
#[inline(never)]
pub(super) fn seldom_changes_type<L: Locate<Key = usize>>(
    locator: L,
    indices: Range<usize>,
) -> bool {
    let pairs = (indices.len() / CALLS_PER_PAIR).clamp(FEWEST_PAIRS, MOST_PAIRS);
    let step = indices.len() / pairs;
    let tag = |index| locator.locate(index).map(|element| element.tag);
    let mut changes = 0;
    for pair in 0..pairs {
        // The offset keeps the pairs from falling in step with a pattern.
        let index = indices.start + pair * step + pair % 3;
        changes += usize::from(tag(index) != tag(index + 1));
        if changes * PAIRS_PER_CHANGE > pairs {
            return false;
        }
    }
    true
}
