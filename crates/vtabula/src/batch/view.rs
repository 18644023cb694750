//! A container seen as a chain of views, one per trait, and where each view's calls go.

use core::marker::PhantomData;
use core::ptr;

use super::container::{Container, Keyed, Locate};
use super::lineage::{Interface, Lineage, Table};
use super::schedule::Sequential;

/// What `batch()` lends for the container `C`. It has the batch methods of the trait and of those
/// supertraits that are interfaces.
pub type View<C, Schedule = Sequential> = Views<EveryElement, C, Schedule>;

/// What `calls()` lends for the container `C`. It has the same methods as a [`View`], but each takes
/// a list of calls.
pub type CallsView<C, Schedule = Sequential> = Views<ListedCalls, C, Schedule>;

type Views<Mode, C, Schedule> = <<<C as Container>::Object as Interface>::Lineage as Lineage>::View<
    Mode,
    Root<C, Schedule>,
    <C as Container>::End,
>;

/// The mode of a [`View`].
pub enum EveryElement {}

/// The mode of a [`CallsView`].
pub enum ListedCalls {}

/// What names an element of the source `S`.
pub type Key<S> = <<<S as Source>::Container as Keyed>::Locator as Locate>::Key;

/// The only field of a view. Nobody can make one or move part of one, so every view is a container.
#[repr(C)]
pub struct Chain<D: ?Sized, Mode, S, Next: ?Sized> {
    invariant: PhantomData<fn(*mut D, *mut Mode, *mut S)>,
    next: Next,
}

impl<D: ?Sized, Mode, S, Next: ?Sized> Chain<D, Mode, S, Next> {
    /// The view of the next supertrait.
    #[inline(always)]
    pub fn next(&self) -> &Next {
        &self.next
    }

    /// The same, exclusively.
    #[inline(always)]
    pub fn next_mut(&mut self) -> &mut Next {
        &mut self.next
    }
}

/// Lets a view's method assume the bounds that its types need, as `&'a K` needs `K: 'a`. rustc grants
/// those of a result type, and inside the method it cannot see that `Same` drops them.
pub trait Implying {
    /// `T`.
    type Same<Types, T>;
    /// Returns `value`.
    fn same<Types, T>(value: T) -> Self::Same<Types, T>;
}

impl<S> Implying for S {
    type Same<Types, T> = T;

    #[inline(always)]
    fn same<Types, T>(value: T) -> T {
        value
    }
}

#[inline(always)]
fn cast<Mode, C: ?Sized + Container, Schedule>(container: *mut C) -> *mut Views<Mode, C, Schedule> {
    <C::Object as Interface>::Lineage::view(C::end(container))
}

/// # Safety
/// `Schedule` may take `&` of the elements wherever it runs.
#[inline(always)]
pub(crate) unsafe fn view<Mode, C: ?Sized + Container, Schedule>(
    container: &C,
) -> &Views<Mode, C, Schedule> {
    // SAFETY: every view has the layout of `C::End`, which has the bytes of `C` alone.
    unsafe { &*cast::<Mode, C, Schedule>(ptr::from_ref(container).cast_mut()) }
}

/// # Safety
/// The container is the only way to its elements, and `Schedule` may take `&` and `&mut` of them
/// wherever it runs.
#[inline(always)]
pub(crate) unsafe fn view_mut<Mode, C: ?Sized + Container, Schedule>(
    container: &mut C,
) -> &mut Views<Mode, C, Schedule> {
    // SAFETY: as in `view`.
    unsafe { &mut *cast::<Mode, C, Schedule>(container) }
}

/// What a view's calls run on, and how.
///
/// # Safety
/// Only this module implements it.
pub unsafe trait Source: Implying {
    /// The `dyn` type of the elements.
    type Object: ?Sized;
    /// The container behind the view.
    type Container: ?Sized + Container<Object = Self::Object>;
    /// On which threads the loops run.
    type Schedule;

    /// The part of a type's table that belongs to the view's trait.
    fn table(root: &'static Table) -> &'static Table;
}

/// The source for the container's own trait.
pub struct Root<C: ?Sized, Schedule>(PhantomData<(Schedule, C)>);
/// The source for the first supertrait of the trait of `S`.
pub struct Inherited<S>(PhantomData<S>);
/// The source for the supertrait that follows the trait of `S`.
pub struct Sibling<S>(PhantomData<S>);

// SAFETY: a table starts with the container's own trait.
unsafe impl<C: ?Sized + Container, Schedule> Source for Root<C, Schedule> {
    type Object = C::Object;
    type Container = C;
    type Schedule = Schedule;

    #[inline(always)]
    fn table(root: &'static Table) -> &'static Table {
        root
    }
}

macro_rules! step {
    ($source:ident => $field:ident) => {
        // SAFETY: this is the field that `Lineage` means by the source.
        unsafe impl<S: Source> Source for $source<S> {
            type Object = S::Object;
            type Container = S::Container;
            type Schedule = S::Schedule;

            #[inline(always)]
            fn table(root: &'static Table) -> &'static Table {
                S::table(root).$field
            }
        }
    };
}

step!(Inherited => inherited);
step!(Sibling => sibling);
