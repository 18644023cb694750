//! A closure over all elements, compiled once for each type that the caller names.

use core::ptr::{self, NonNull};

use super::destination::Store;
use super::element::Identity;
use super::{PolyBag, PolySlotMap, PolyVec, Run};
use crate::Holds;
use crate::batch::for_each;
use crate::poly_slot_map::Key;

/// Runs a closure on every element of a collection, type by type.
///
/// The closure's parameter is always the trait object, so listing a type never changes which method
/// runs. But the closure is compiled once more for each listed type. There the optimizer knows the
/// vtable, so calls are direct, inline and vectorize. This is what `final` buys in C++, and the set of
/// types stays open.
///
/// Pass a `&` or a `&mut` to the collection. As in any closure, `return` goes on to the next element.
///
/// ```
/// # use vtabula::{interface, PolyBag};
/// # #[interface]
/// # trait Shape { fn area(&self) -> f32; fn grow(&mut self, by: f32); }
/// # macro_rules! shapes { ($($name:ident)*) => { $(struct $name(f32);
/// #     impl Shape for $name {
/// #         fn area(&self) -> f32 { self.0 }
/// #         fn grow(&mut self, by: f32) { self.0 += by }
/// #     })* } }
/// # shapes!(Circle Square Blob);
/// let mut shapes: PolyBag<dyn Shape> = PolyBag::new();
/// shapes.push(Circle(1.0));
/// shapes.push(Blob(20.0));
///
/// vtabula::for_each!(&mut shapes, [Circle, Square], |shape| {
///     if shape.area() < 10.0 {
///         shape.grow(1.0);
///     }
/// });
///
/// let mut total = 0.0;
/// vtabula::for_each!(&shapes, [Circle, Square], |shape| total += shape.area());
/// assert_eq!(total, 22.0);
/// ```
#[macro_export]
macro_rules! for_each {
    // In these two, the collection may itself be a reference.
    (&mut $collection:expr, $($rest:tt)*) => {
        $crate::for_each!($collection.__exclusive(), $($rest)*)
    };
    (&$collection:expr, $($rest:tt)*) => {
        $crate::for_each!($collection.__shared(), $($rest)*)
    };
    ($collection:expr, [$($named:ty),* $(,)?], |$element:pat_param| $body:expr $(,)?) => {
        for run in { use $crate::__private::Runs as _; $collection.__runs() } {
            $(let ::core::option::Option::Some(run) =
                run.visit_as::<$named>(#[inline(always)] |$element| $body) else { continue };)*
            run.visit(|$element| $body);
        }
    };
}

/// A reference to a collection.
pub trait Runs {
    /// A `RunRef` or a `RunMut`.
    type Run;

    /// Its runs, borrowed in the same way.
    fn __runs(self) -> impl Iterator<Item = Self::Run>;
}

macro_rules! runs {
    ($collection:ident $(, $key:ident)?) => {
        impl<D: ?Sized $(, $key: Key)?> $collection<D $(, $key)?> {
            #[doc(hidden)]
            pub fn __shared(&self) -> &Self {
                self
            }

            #[doc(hidden)]
            pub fn __exclusive(&mut self) -> &mut Self {
                self
            }
        }

        impl<'a, D: ?Sized $(, $key: Key)?> Runs for &'a $collection<D $(, $key)?> {
            type Run = RunRef<'a, D>;

            fn __runs(self) -> impl Iterator<Item = RunRef<'a, D>> {
                self.as_bag().runs().iter().filter(|run| run.len() > 0).map(RunRef)
            }
        }

        impl<'a, D: ?Sized $(, $key: Key)?> Runs for &'a mut $collection<D $(, $key)?> {
            type Run = RunMut<'a, D>;

            fn __runs(self) -> impl Iterator<Item = RunMut<'a, D>> {
                // SAFETY: a `RunMut` changes only the elements.
                let runs = unsafe { self.bag_mut().runs_mut() };
                runs.iter_mut().filter(|run| run.len() > 0).map(RunMut)
            }
        }
    };
}

runs!(PolyBag);
runs!(PolyVec);
runs!(PolySlotMap, K);

/// One run, borrowed.
pub struct RunRef<'a, D: ?Sized>(&'a Run<D>);

/// One run, borrowed exclusively.
pub struct RunMut<'a, D: ?Sized>(&'a mut Run<D>);

/// A `T` from another library may have other code than the one that a loop here would inline.
#[inline]
fn own_elements<D: ?Sized, T: 'static>(run: &Run<D>) -> Option<NonNull<[T]>> {
    run.downcast().filter(|_| run.holds(Identity::of::<T>()))
}

impl<'a, D: ?Sized> RunRef<'a, D> {
    /// Visits the elements if they are this library's `T`, and gives the run back if not.
    #[inline]
    pub fn visit_as<T: 'static>(self, mut visit: impl FnMut(&'a D)) -> Option<Self>
    where
        D: Holds<T>,
    {
        let Some(elements) = own_elements::<D, T>(self.0) else { return Some(self) };
        // SAFETY: the elements are borrowed for `'a`, and the coercion only adds the vtable.
        unsafe {
            for_each(
                elements.as_ref(),
                #[inline(always)]
                move |element: &T| {
                    visit(&*D::coerce(ptr::from_ref(element).cast_mut()));
                },
            );
        }
        None
    }

    /// Visits the elements as trait objects.
    #[inline]
    pub fn visit(self, visit: impl FnMut(&'a D)) {
        // SAFETY: the indices are within the run, whose elements are borrowed for `'a`.
        (0..self.0.len()).map(|index| unsafe { self.0.element(index).as_ref() }).for_each(visit);
    }
}

impl<'a, D: ?Sized> RunMut<'a, D> {
    /// Visits the elements if they are this library's `T`, and gives the run back if not.
    #[inline]
    pub fn visit_as<T: 'static>(self, mut visit: impl FnMut(&'a mut D)) -> Option<Self>
    where
        D: Holds<T>,
    {
        let Some(mut elements) = own_elements::<D, T>(self.0) else { return Some(self) };
        // SAFETY: the elements are borrowed exclusively for `'a`, and `self` is used up.
        unsafe {
            for_each(
                elements.as_mut(),
                #[inline(always)]
                move |element: &mut T| {
                    visit(&mut *D::coerce(element));
                },
            );
        }
        None
    }

    /// Visits the elements as trait objects.
    #[inline]
    pub fn visit(self, visit: impl FnMut(&'a mut D)) {
        // SAFETY: as in `visit_as`, and each index is within the run and comes once.
        (0..self.0.len()).map(|index| unsafe { self.0.element(index).as_mut() }).for_each(visit);
    }
}
