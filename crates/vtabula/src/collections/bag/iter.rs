//! The iterators of `PolyBag`.

use alloc::boxed::Box;
use core::ops::Range;
use core::ptr::NonNull;
use core::slice;

use super::PolyBag;
use crate::collections::Run;
use crate::collections::common::borrowing_iterators;

/// Points at each element once.
struct Pointers<'a, D: ?Sized> {
    runs: slice::Iter<'a, Run<D>>,
    /// Invariant: the range lies within the run.
    current: Option<(&'a Run<D>, Range<usize>)>,
    remaining: usize,
}

impl<'a, D: ?Sized> Pointers<'a, D> {
    #[inline]
    fn new(bag: &'a PolyBag<D>) -> Self {
        Self { runs: bag.runs().iter(), current: None, remaining: bag.len() }
    }
}

impl<D: ?Sized> Clone for Pointers<'_, D> {
    fn clone(&self) -> Self {
        Self { runs: self.runs.clone(), current: self.current.clone(), ..*self }
    }
}

impl<D: ?Sized> Iterator for Pointers<'_, D> {
    type Item = NonNull<D>;

    #[inline]
    fn next(&mut self) -> Option<NonNull<D>> {
        loop {
            if let Some((run, indices)) = &mut self.current
                && let Some(index) = indices.next()
            {
                self.remaining -= 1;
                // SAFETY: by the invariant.
                return Some(unsafe { run.element(index) });
            }
            let run = self.runs.next()?;
            self.current = Some((run, 0..run.len()));
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }
}

borrowing_iterators!(PolyBag);

/// Moves a bag's elements out, each into a box, in the order of `iter()`.
pub struct IntoIter<D: ?Sized>(
    /// Reversed. Its directory is out of date, and never read.
    PolyBag<D>,
);

impl<D: ?Sized> Iterator for IntoIter<D> {
    type Item = Box<D>;

    fn next(&mut self) -> Option<Box<D>> {
        while self.0.runs.last()?.len() == 0 {
            self.0.runs.pop();
        }
        let run = self.0.runs.len() - 1;
        Some(self.0.swap_remove(run, self.0.runs[run].len() - 1))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl<D: ?Sized> IntoIterator for PolyBag<D> {
    type Item = Box<D>;
    type IntoIter = IntoIter<D>;

    fn into_iter(mut self) -> IntoIter<D> {
        // Elements leave from the back, where that moves no others.
        self.runs.reverse();
        for run in &mut self.runs {
            (0..run.len() / 2).for_each(|index| run.swap(index, run.len() - 1 - index));
        }
        IntoIter(self)
    }
}
