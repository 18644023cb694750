//! Finds an address in a sorted list in constant time. A binary search of millions of relocations
//! would miss the cache at most of its steps.

/// Where each stretch of addresses starts in the list.
#[derive(Default)]
pub(super) struct Directory {
    first: u64,
    /// A stretch is 2 to this power of addresses long.
    shift: u32,
    /// For each stretch, the index of its first item; then the list's length.
    starts: Vec<u32>,
}

impl Directory {
    pub fn new<T>(sorted: &[T], address: impl Fn(&T) -> u64) -> Self {
        let (Some(first), Some(last)) = (sorted.first(), sorted.last()) else {
            return Self::default();
        };
        let (first, span) = (address(first), address(last) - address(first));
        // About one stretch for each item.
        let shift = (span / sorted.len() as u64).checked_ilog2().unwrap_or(0);
        let mut starts = Vec::new();
        for (index, item) in (0..).zip(sorted) {
            starts.resize(((address(item) - first) >> shift) as usize + 1, index);
        }
        starts.push(sorted.len() as u32);
        Self { first, shift, starts }
    }

    /// The index of the first item at or past `wanted`.
    pub fn first_from<T>(&self, sorted: &[T], wanted: u64, address: impl Fn(&T) -> u64) -> usize {
        let stretch = usize::try_from(wanted.saturating_sub(self.first) >> self.shift);
        match stretch.ok().and_then(|stretch| self.starts.get(stretch..)) {
            Some(&[start, end, ..]) => {
                let near = &sorted[start as usize..end as usize];
                start as usize + near.partition_point(|item| address(item) < wanted)
            }
            _ => sorted.len(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_binary_search() {
        let lists: [&[u64]; 5] =
            [&[], &[7], &[3, 3, 4, 9, 9, 40], &[0, 1, 2, 1 << 40, u64::MAX], &[u64::MAX]];
        for list in lists {
            let directory = Directory::new(list, |&item| item);
            for wanted in (0..50).chain([(1 << 40) - 1, 1 << 40, (1 << 40) + 1, u64::MAX]) {
                let expected = list.partition_point(|&item| item < wanted);
                assert_eq!(directory.first_from(list, wanted, |&item| item), expected);
            }
        }
    }
}
