//! Tells null slots from vcall offsets that are zero, by comparing the groups of a file.
//!
//! A class's table has the same number of slots in every group, and a virtual base's table the same
//! number of offsets. So a group in which a boundary is certain settles it in the others.

use rustc_hash::FxHashMap;

use super::Group;
use super::heads::Head;
use crate::model::{Address, ClassId};

/// Each round can settle the boundaries next to those of the round before.
const MOST_ROUNDS: usize = 8;

/// Moves the heads whose start is a guess. `heads` has those of each of the `groups`.
pub(super) fn settle(groups: &[Group<'_, '_>], heads: &mut [Vec<Head>]) {
    for _ in 0..MOST_ROUNDS {
        if heads.iter().flatten().all(|head| head.open_zeros.is_empty()) {
            return;
        }
        let mut lengths = Lengths::default();
        for (group, heads) in groups.iter().zip(&*heads) {
            lengths.learn_from(group, heads);
        }
        let mut has_settled_any = false;
        for (group, heads) in groups.iter().zip(&mut *heads) {
            for table in 1..heads.len() {
                if let Some(start) = lengths.start_of(group, heads, table) {
                    heads[table].start = start;
                    heads[table].open_zeros = start..start;
                    has_settled_any = true;
                }
            }
        }
        if !has_settled_any {
            break;
        }
    }
    raise_guesses(groups, heads);
}

/// A table whose end stays open still has a slot wherever another table of its class has a function.
fn raise_guesses(groups: &[Group<'_, '_>], heads: &mut [Vec<Head>]) {
    let mut least_bytes = FxHashMap::<ClassId, u64>::default();
    for (group, heads) in groups.iter().zip(&*heads) {
        for (pair, &point) in heads.windows(2).zip(&group.points) {
            let (class, zeros) = (pair[0].base, &pair[1].open_zeros);
            if let Some(class) = class
                && !zeros.is_empty()
            {
                let least = least_bytes.entry(class).or_default();
                *least = zeros.start.wrapping_distance(point).max(*least);
            }
        }
    }
    for (group, heads) in groups.iter().zip(heads) {
        for table in 1..heads.len() {
            let least = heads[table - 1].base.and_then(|class| least_bytes.get(&class));
            if let Some(start) = least.and_then(|&bytes| group.points[table - 1].checked_add(bytes))
                && may_start_at(group, &heads[table], start)
            {
                heads[table].start = start.max(heads[table].start);
            }
        }
    }
}

/// Whether `start` is among a head's open zeros, or at their end.
fn may_start_at(group: &Group<'_, '_>, head: &Head, start: Address) -> bool {
    let zeros = &head.open_zeros;
    !zeros.is_empty()
        && (zeros.start..=zeros.end).contains(&start)
        && (start - zeros.start).is_multiple_of(group.entries.width())
}

#[derive(Default)]
struct Lengths {
    /// From a table's address point to its end.
    slots: BytesByClass,
    /// From the start of a virtual base's secondary table to its address point.
    virtual_heads: BytesByClass,
}

impl Lengths {
    fn learn_from(&mut self, group: &Group<'_, '_>, heads: &[Head]) {
        for (table, (head, &point)) in heads.iter().zip(&group.points).enumerate() {
            let Some(class) = head.base else { continue };
            let (end, is_certain) = match heads.get(table + 1) {
                Some(next) => (next.start, next.open_zeros.is_empty()),
                None => (group.range.end, !group.end_in_doubt),
            };
            if is_certain {
                self.slots.add(class, end.wrapping_distance(point));
            }
            if table > 0 && head.is_of_virtual_base && head.open_zeros.is_empty() {
                self.virtual_heads.add(class, point.wrapping_distance(head.start));
            }
        }
    }

    /// Where a secondary table starts, if that is open and the known lengths tell.
    fn start_of(&self, group: &Group<'_, '_>, heads: &[Head], table: usize) -> Option<Address> {
        let head = &heads[table];
        let by_slots =
            || group.points[table - 1].checked_add(self.slots.get(heads[table - 1].base?)?);
        let by_head = || {
            let class = head.base.filter(|_| head.is_of_virtual_base)?;
            group.points[table].checked_sub(self.virtual_heads.get(class)?)
        };
        let is_possible = |&start: &Address| may_start_at(group, head, start);
        by_slots().filter(is_possible).or_else(|| by_head().filter(is_possible))
    }
}

/// A length for each class; `None` where groups disagree on it.
#[derive(Default)]
struct BytesByClass(FxHashMap<ClassId, Option<u64>>);

impl BytesByClass {
    fn add(&mut self, class: ClassId, bytes: u64) {
        let known = self.0.entry(class).or_insert(Some(bytes));
        if *known != Some(bytes) {
            *known = None;
        }
    }

    fn get(&self, class: ClassId) -> Option<u64> {
        *self.0.get(&class)?
    }
}
