//! [`PolyBag`]: a list of runs, and nothing more.

mod directory;
pub(super) mod iter;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::TypeId;
use core::mem;

use super::{Run, Slot};
use crate::batch::Collection;
use crate::{CloneDyn, Holds, Interface};
use directory::Directory;
use iter::{Iter, IterMut};

/// Only values without a size can be this many.
const MAX_LEN: usize = isize::MAX as usize;

/// Trait objects of any types, each type in an array of its own.
///
/// An element costs no memory beyond its value, and a [batch call](Self::batch) makes one indirect
/// call per type. The bag yields its elements type by type: types in the order it first met them,
/// and each type's elements in the order they were pushed. Where positions matter, use
/// [`PolyVec`](crate::PolyVec).
///
/// ```
/// use vtabula::{interface, PolyBag};
///
/// #[interface]
/// trait Timer {
///     fn tick(&mut self, ms: u32);
///     fn is_due(&self) -> bool;
/// }
///
/// struct Once(u32);
/// impl Timer for Once {
///     fn tick(&mut self, ms: u32) { self.0 = self.0.saturating_sub(ms) }
///     fn is_due(&self) -> bool { self.0 == 0 }
/// }
///
/// let mut timers: PolyBag<dyn Timer> = PolyBag::new();
/// timers.extend([Once(10), Once(50)]);
/// timers.batch_mut().tick(20);
/// timers.retain(|timer| !timer.is_due());
/// assert_eq!(timers.run::<Once>()[0].0, 30);
/// ```
pub struct PolyBag<D: ?Sized> {
    runs: Vec<Run<D>>,
    /// Invariant: it is up to date with `runs`.
    directory: Directory,
    /// Invariant: the sum of the runs' lengths.
    len: usize,
}

impl<D: ?Sized> PolyBag<D> {
    /// An empty bag. It allocates nothing.
    pub const fn new() -> Self {
        Self { runs: Vec::new(), directory: Directory::new(), len: 0 }
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Adds `value` to the array of its type.
    #[inline]
    pub fn push<T: 'static>(&mut self, value: T)
    where
        D: Holds<T>,
    {
        let run = self.run_for::<T>();
        // SAFETY: that is the run of `T`.
        unsafe { self.push_to(run, value) };
    }

    /// Makes room for `additional` more elements of type `T`.
    ///
    /// # Panics
    /// If the array would exceed `isize::MAX` bytes.
    pub fn reserve<T: 'static>(&mut self, additional: usize)
    where
        D: Holds<T>,
    {
        let run = self.run_for::<T>();
        self.runs[run].reserve(additional);
    }

    /// How many elements of type `T` fit without growing its array.
    pub fn capacity<T: 'static>(&self) -> usize
    where
        D: Holds<T>,
    {
        self.find::<T>().map_or(0, Run::capacity)
    }

    /// All elements of type `T`.
    #[inline]
    pub fn run<T: 'static>(&self) -> &[T]
    where
        D: Holds<T>,
    {
        // SAFETY: the elements are borrowed with `self`.
        self.find::<T>().and_then(Run::downcast).map_or(&[], |run| unsafe { run.as_ref() })
    }

    /// All elements of type `T`, to change.
    #[inline]
    pub fn run_mut<T: 'static>(&mut self) -> &mut [T]
    where
        D: Holds<T>,
    {
        // SAFETY: the elements are borrowed exclusively with `self`.
        self.find::<T>().and_then(Run::downcast).map_or(&mut [], |mut run| unsafe { run.as_mut() })
    }

    /// The elements as trait objects, type by type.
    #[inline]
    pub fn iter(&self) -> Iter<'_, D> {
        Iter::new(self)
    }

    /// The elements as mutable trait objects, type by type.
    #[inline]
    pub fn iter_mut(&mut self) -> IterMut<'_, D> {
        IterMut::new(self)
    }

    /// Drops the elements that `keep` rejects. It sees each once, in the order of
    /// [`iter`](Self::iter). If it panics, those it rejected of the current type stay.
    pub fn retain_mut(&mut self, mut keep: impl FnMut(&mut D) -> bool) {
        for run in &mut self.runs {
            let mut kept = 0;
            for index in 0..run.len() {
                // SAFETY: the index is within the run, which is borrowed exclusively.
                if keep(unsafe { run.element(index).as_mut() }) {
                    run.swap(kept, index);
                    kept += 1;
                }
            }
            self.len -= run.len() - kept;
            run.truncate(kept);
        }
    }

    /// Drops the elements whose mark is `false`. The marks are in the order of
    /// [`iter`](Self::iter), as a batch call's results are.
    ///
    /// # Panics
    /// If there is not one mark per element.
    #[track_caller]
    pub fn retain_marked(&mut self, is_kept: &[bool]) {
        self.check_marks(is_kept);
        let mut marks = is_kept.iter();
        self.retain_mut(|_| marks.next() == Some(&true));
    }

    /// Moves all elements of `other` into this bag, with one copy per type.
    pub fn append(&mut self, other: &mut Self) {
        let targets = self.reserve_for(other);
        self.append_to(&targets, other);
    }

    /// Makes room for the elements of `other`, and gives the position here of each of its runs.
    pub(super) fn reserve_for(&mut self, other: &Self) -> Vec<usize> {
        assert!(other.len <= MAX_LEN.saturating_sub(self.len), "capacity overflow");
        let target = |run: &Run<D>| {
            let known = self.directory.position(&self.runs, run.type_id());
            let position = known.unwrap_or_else(|| self.add_run(&|| run.empty_twin()));
            self.runs[position].reserve(run.len());
            position
        };
        other.runs.iter().map(target).collect()
    }

    /// Takes the elements that [`Self::reserve_for`] made room for. That cannot fail.
    pub(super) fn append_to(&mut self, targets: &[usize], other: &mut Self) {
        for (&target, run) in targets.iter().zip(&mut other.runs) {
            self.runs[target].append(run);
        }
        self.len += mem::take(&mut other.len);
    }

    /// Drops all elements, and keeps the memory.
    pub fn clear(&mut self) {
        self.truncate_runs(|_| 0);
    }

    /// Frees spare capacity, and forgets the types that have no elements.
    pub fn shrink_to_fit(&mut self) {
        self.runs.retain(|run| run.len() > 0);
        self.runs.iter_mut().for_each(Run::shrink_to_fit);
        self.runs.shrink_to_fit();
        self.directory = Directory::of(&self.runs);
    }

    #[inline(always)]
    pub(crate) fn runs(&self) -> &[Run<D>] {
        &self.runs
    }

    /// # Safety
    /// The runs keep their places and lengths.
    #[inline(always)]
    pub(super) unsafe fn runs_mut(&mut self) -> &mut [Run<D>] {
        &mut self.runs
    }

    #[inline]
    fn find<T: 'static>(&self) -> Option<&Run<D>> {
        self.position::<T>().map(|position| &self.runs[position])
    }

    #[inline(always)]
    fn position<T: 'static>(&self) -> Option<usize> {
        self.directory.position(&self.runs, TypeId::of::<T>())
    }

    /// The position of the run of `T`, which is added if it is new.
    #[inline(always)]
    pub(super) fn run_for<T: 'static>(&mut self) -> usize
    where
        D: Holds<T>,
    {
        self.position::<T>().unwrap_or_else(|| self.add_run(&Run::new::<T>))
    }

    #[cold]
    #[inline(never)]
    fn add_run(&mut self, new: &dyn Fn() -> Run<D>) -> usize {
        self.runs.push(new());
        self.directory.add_last(&self.runs);
        self.runs.len() - 1
    }

    /// # Safety
    /// `run` is the position of the run of `T`.
    #[inline(always)]
    pub(super) unsafe fn push_to<T>(&mut self, run: usize, value: T) {
        assert!(size_of::<T>() > 0 || self.len < MAX_LEN, "capacity overflow");
        // SAFETY: the caller vouches for the position and the type.
        unsafe { self.runs.get_unchecked_mut(run).push(value) };
        self.len += 1;
    }

    pub(super) fn swap_within(&mut self, run: usize, a: usize, b: usize) {
        self.runs[run].swap(a, b);
    }

    /// Takes out an element, and moves the last of its run into its place.
    pub(super) fn swap_remove(&mut self, run: usize, index: usize) -> Box<D> {
        let removed = self.runs[run].swap_remove(index);
        self.len -= 1;
        removed
    }

    /// Drops an element, and moves the last of its run into its place.
    pub(super) fn swap_drop(&mut self, run: usize, index: usize) {
        let run = &mut self.runs[run];
        run.swap(index, run.len() - 1);
        self.len -= 1;
        run.truncate(run.len() - 1);
    }

    /// Cuts the run at each position to `kept(position)`, all of them even if a `Drop` panics.
    pub(super) fn truncate_runs(&mut self, kept: impl Fn(usize) -> usize) {
        self.len = self.runs.iter().enumerate().map(|(at, run)| kept(at).min(run.len())).sum();
        let truncate = |(at, run): (usize, &mut Run<D>)| run.truncate(kept(at));
        let runs = self.runs.iter_mut().enumerate();
        let mut runs = scopeguard::guard(runs, |rest| rest.for_each(truncate));
        // Only `next` leaves an iterator fit for the guard: `for_each` counts after the call.
        for run in &mut *runs {
            truncate(run);
        }
    }
}

// SAFETY: there are no slots.
unsafe impl<D: ?Sized + Interface> Collection for PolyBag<D> {
    type Object = D;

    #[inline(always)]
    fn bag(&self) -> &Self {
        self
    }

    #[inline(always)]
    fn slots(&self) -> Option<&[Slot]> {
        None
    }
}

impl<D: ?Sized + CloneDyn> Clone for PolyBag<D> {
    fn clone(&self) -> Self {
        Self { runs: self.runs.clone(), directory: self.directory.clone(), len: self.len }
    }
}
