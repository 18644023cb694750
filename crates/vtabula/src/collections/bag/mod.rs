//! [`PolyBag`]: a list of runs, and nothing more.

mod directory;
pub(super) mod iter;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::{TypeId, type_name};
use core::mem;
use core::ptr::NonNull;

use super::Run;
use super::destination::{Destination, Store, push_to, unbox_into};
use super::element::{Element, ElementType, Identity};
use super::run::Removal;
use crate::batch::{Collection, Spare};
use crate::pointers::boxed::move_into_box;
use crate::{Boxes, CloneDyn, Holds, Interface};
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
/// timers.retain_batch(|timers| timers.is_due().map(|is_due| !is_due));
/// assert_eq!(timers.run::<Once>()[0].0, 30);
/// ```
pub struct PolyBag<D: ?Sized> {
    runs: Vec<Run<D>>,
    /// Invariant: it is up to date with `runs`.
    directory: Directory,
    /// Invariant: the sum of the runs' lengths.
    len: usize,
    /// For results on their way into another order.
    spare: Spare,
    /// For the marks of a `retain`.
    pub(super) marks: Vec<bool>,
}

impl<D: ?Sized> PolyBag<D> {
    /// An empty bag. It allocates nothing.
    pub const fn new() -> Self {
        Self::of(Vec::new(), Directory::new(), 0)
    }

    const fn of(runs: Vec<Run<D>>, directory: Directory, len: usize) -> Self {
        Self { runs, directory, len, spare: Spare::new(), marks: Vec::new() }
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Adds `value` to the array of its type.
    ///
    /// # Panics
    /// If `value` is a box of the trait's objects. Those go in with [`push_box`](Self::push_box).
    #[inline]
    #[track_caller]
    pub fn push<T: 'static>(&mut self, value: T)
    where
        D: Holds<T>,
    {
        let run = self.run_for::<T>();
        // SAFETY: that is the run of `T`.
        unsafe { push_to(self, run, value) };
    }

    /// Moves the value out of its box, into the array of its type.
    #[inline]
    pub fn push_box(&mut self, boxed: Box<D>)
    where
        D: Boxes + 'static,
    {
        unbox_into(self, boxed);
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
        let position =
            self.directory.find(&self.runs, TypeId::of::<T>(), |_, run| run.ty().is::<T>());
        position.map_or(0, |position| self.runs[position].capacity())
    }

    /// All elements of type `T`.
    ///
    /// # Panics
    /// If several dynamic libraries have added some, as each has an array of its own.
    /// [`runs_of`](Self::runs_of) gives all of those.
    #[inline]
    #[track_caller]
    pub fn run<T: 'static>(&self) -> &[T]
    where
        D: Holds<T>,
    {
        // SAFETY: the elements are borrowed with `self`.
        self.find::<T>().and_then(Run::downcast).map_or(&[], |run| unsafe { run.as_ref() })
    }

    /// As [`run`](Self::run), to change.
    #[inline]
    #[track_caller]
    pub fn run_mut<T: 'static>(&mut self) -> &mut [T]
    where
        D: Holds<T>,
    {
        // SAFETY: the elements are borrowed exclusively with `self`.
        self.find::<T>().and_then(Run::downcast).map_or(&mut [], |mut run| unsafe { run.as_mut() })
    }

    /// The arrays that have elements of type `T`: one for each program or dynamic library that added
    /// some.
    pub fn runs_of<T: 'static>(&self) -> impl Iterator<Item = &[T]>
    where
        D: Holds<T>,
    {
        let arrays = self.runs.iter().filter(|run| run.len() > 0).filter_map(Run::downcast);
        // SAFETY: the elements are borrowed with `self`.
        arrays.map(|array| unsafe { array.as_ref() })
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

    /// Removes the elements whose mark is `false`. There is a mark for each, in the order of `iter`.
    pub(super) fn remove_unmarked(&mut self, is_kept: &[bool], removal: Removal) {
        let mut rest = is_kept;
        self.edit_runs(|_, run| {
            let marks = rest.split_off(..run.len()).expect("there is a mark per element");
            run.retain(removal, |index| marks[index]);
        });
    }

    /// Moves all elements of `other` into this bag, with one copy per type.
    pub fn append(&mut self, other: &mut Self) {
        let targets = self.reserve_for(other);
        // SAFETY: they have just been found.
        unsafe { self.append_to(&targets, other) };
    }

    /// Makes room for the elements of `other`. For each of its runs that has any, gives the position
    /// of the run here.
    pub(super) fn reserve_for(&mut self, other: &Self) -> Vec<Option<usize>> {
        assert!(other.len <= MAX_LEN.saturating_sub(self.len), "capacity overflow");
        let mut targets = Vec::with_capacity(other.runs.len());
        for run in &other.runs {
            let target = (run.len() > 0).then(|| self.run_of(run.ty(), &targets));
            if let Some(target) = target {
                self.runs[target].reserve(run.len());
            }
            targets.push(target);
        }
        targets
    }

    /// Takes the elements of `other`. That cannot fail.
    ///
    /// # Safety
    /// `targets` came from [`Self::reserve_for`], and neither bag has changed since.
    pub(super) unsafe fn append_to(&mut self, targets: &[Option<usize>], other: &mut Self) {
        for (target, run) in targets.iter().zip(&mut other.runs) {
            if let Some(target) = *target {
                // SAFETY: the target has the run's type.
                unsafe { self.runs[target].append(run) };
            }
        }
        self.len += mem::take(&mut other.len);
    }

    /// Drops all elements, and keeps the memory.
    pub fn clear(&mut self) {
        self.edit_runs(|_, run| run.truncate(0));
    }

    /// Frees spare capacity, and forgets the types that have no elements.
    pub fn shrink_to_fit(&mut self) {
        self.runs.retain(|run| run.len() > 0);
        self.runs.iter_mut().for_each(Run::shrink_to_fit);
        self.runs.shrink_to_fit();
        let directory = Directory::of(&self.runs);
        *self = Self::of(mem::take(&mut self.runs), directory, self.len);
    }

    #[inline(always)]
    pub(super) fn as_bag(&self) -> &Self {
        self
    }

    #[inline(always)]
    pub(crate) fn runs(&self) -> &[Run<D>] {
        &self.runs
    }

    #[inline(always)]
    pub(crate) fn spare(&self) -> &Spare {
        &self.spare
    }

    /// The runs, to change or reorder their elements.
    ///
    /// # Safety
    /// The runs keep their places and lengths.
    #[inline(always)]
    pub(super) unsafe fn runs_mut(&mut self) -> &mut [Run<D>] {
        &mut self.runs
    }

    /// The elements in the order of `iter`, to move elsewhere.
    pub(super) fn movables(&self) -> impl Iterator<Item = Element<D>> {
        self.runs.iter().flat_map(|run| (0..run.len()).map(|index| run.movable(index)))
    }

    /// The only run with elements of type `T`.
    #[inline]
    #[track_caller]
    fn find<T: 'static>(&self) -> Option<&Run<D>> {
        let find_except = |known: Option<usize>| {
            self.directory.find(&self.runs, TypeId::of::<T>(), |position, run| {
                run.ty().is::<T>() && run.len() > 0 && Some(position) != known
            })
        };
        let position = find_except(None)?;
        assert!(
            find_except(Some(position)).is_none(),
            "several libraries have added a `{}`, each to its own array: use `runs_of`",
            type_name::<T>()
        );
        Some(&self.runs[position])
    }

    #[inline(always)]
    fn position(&self, identity: Identity) -> Option<usize> {
        self.directory.find(&self.runs, identity.type_id, |_, run| run.holds(identity))
    }

    /// The position of the run for values of `T`.
    #[inline(always)]
    #[track_caller]
    pub(super) fn run_for<T: 'static>(&mut self) -> usize
    where
        D: Holds<T>,
    {
        match self.position(Identity::of::<T>()) {
            Some(position) => position,
            None => self.first_run_for::<T>(),
        }
    }

    #[cold]
    #[inline(never)]
    #[track_caller]
    fn first_run_for<T: 'static>(&mut self) -> usize
    where
        D: Holds<T>,
    {
        self.run_of(&ElementType::of::<T>(), &[])
    }

    /// The position of the run for values of `ty`. The empty runs in `claimed` are spoken for.
    #[inline]
    pub(super) fn run_of(&mut self, ty: &ElementType<D>, claimed: &[Option<usize>]) -> usize {
        self.position(ty.identity).unwrap_or_else(|| self.start_run(*ty, claimed))
    }

    /// Finds or adds an empty run for `ty`. One that has its `TypeId` may be left from a library that
    /// is gone, and so takes on the type anew.
    #[cold]
    #[inline(never)]
    fn start_run(&mut self, ty: ElementType<D>, claimed: &[Option<usize>]) -> usize {
        let empty = self.directory.find(&self.runs, ty.identity.type_id, |position, run| {
            run.type_id() == ty.identity.type_id
                && run.len() == 0
                && !claimed.contains(&Some(position))
        });
        if let Some(position) = empty {
            self.runs[position].reuse_for(ty);
            return position;
        }
        self.runs.push(Run::new(ty));
        self.directory.add_last(&self.runs);
        self.runs.len() - 1
    }

    /// Makes room for one more element of `size` bytes.
    ///
    /// # Safety
    /// `run` is the position of a run.
    #[inline(always)]
    pub(super) unsafe fn reserve_one(&mut self, run: usize, size: usize) {
        assert!(size > 0 || self.len < MAX_LEN, "capacity overflow");
        // SAFETY: the caller vouches for the position.
        unsafe { self.runs.get_unchecked_mut(run) }.reserve(1);
    }

    /// # Safety
    /// [`Self::reserve_one`] made room in `run`, and `write` writes a value of its type and `size`.
    #[inline(always)]
    pub(super) unsafe fn push_reserved(
        &mut self,
        run: usize,
        size: usize,
        write: impl FnOnce(NonNull<u8>),
    ) {
        self.len += 1;
        // SAFETY: the contract is the same.
        unsafe { self.runs.get_unchecked_mut(run).push_reserved(size, write) };
    }

    pub(super) fn swap_within(&mut self, run: usize, a: usize, b: usize) {
        self.runs[run].swap(a, b);
    }

    pub(super) fn shift_within(&mut self, run: usize, from: usize, to: usize) {
        self.runs[run].shift(from, to);
    }

    /// Forgets an element, and moves the last of its run into its place.
    #[inline]
    pub(super) fn swap_forget(&mut self, run: usize, index: usize) {
        self.runs[run].swap_forget(index);
        self.len -= 1;
    }

    /// Takes out an element, and moves the last of its run into its place.
    pub(super) fn swap_remove(&mut self, run: usize, index: usize) -> Box<D> {
        // SAFETY: the run forgets the element next.
        let removed = unsafe { move_into_box(self.runs[run].movable(index).object()) };
        self.swap_forget(run, index);
        removed
    }

    /// Drops an element, and moves the last of its run into its place.
    pub(super) fn swap_drop(&mut self, run: usize, index: usize) {
        let run = &mut self.runs[run];
        run.swap(index, run.len() - 1);
        self.len -= 1;
        run.truncate(run.len() - 1);
    }

    /// Lets `edit` remove elements from the run at each position, from all even if a `Drop` panics.
    pub(super) fn edit_runs(&mut self, mut edit: impl FnMut(usize, &mut Run<D>)) {
        let mut bag = scopeguard::guard(self, |bag| bag.len = bag.runs.iter().map(Run::len).sum());
        let runs = bag.runs.iter_mut().enumerate();
        let mut state = scopeguard::guard((runs, &mut edit), |(rest, edit)| {
            rest.for_each(|(position, run)| edit(position, run));
        });
        let (runs, edit) = &mut *state;
        // Only `next` leaves an iterator fit for the guard: `for_each` counts after the call.
        for (position, run) in runs {
            edit(position, run);
        }
    }
}

// SAFETY: there is nothing to record.
unsafe impl<D: ?Sized> Store<D, ()> for PolyBag<D> {
    #[inline(always)]
    unsafe fn bag_mut(&mut self) -> &mut Self {
        self
    }

    #[inline(always)]
    unsafe fn register(&mut self, _: usize) {}
}

impl<D: ?Sized> Destination<D> for PolyBag<D> {
    type Key = ();
}

// SAFETY: there is no order.
unsafe impl<D: ?Sized + Interface> Collection for PolyBag<D> {
    type Object = D;

    #[inline(always)]
    fn bag(&self) -> &Self {
        self
    }
}

impl<D: ?Sized + CloneDyn> Clone for PolyBag<D> {
    fn clone(&self) -> Self {
        Self::of(self.runs.clone(), self.directory.clone(), self.len)
    }
}
