//! A closure over all elements, compiled once for each type that the caller names.

use super::Run;
use crate::Holds;
use crate::batch::for_each;

/// Runs a closure on every element of a `PolyBag` or `PolyVec`, type by type.
///
/// The closure is compiled once for each listed type. There its parameter is that type, so calls
/// are direct, inline and vectorize. For all other types it is the trait object. This is what
/// `final` buys in C++, and the set of types stays open.
///
/// Pass `&collection` or `&mut collection`. As in any closure, `return` goes on to the next element.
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
    (&mut $collection:expr, $($rest:tt)*) => {
        $crate::for_each!(@runs $collection.__runs_mut(), $($rest)*)
    };
    (&$collection:expr, $($rest:tt)*) => {
        $crate::for_each!(@runs $collection.__runs(), $($rest)*)
    };
    (@runs $runs:expr, [$($named:ty),* $(,)?], |$element:pat_param| $body:expr $(,)?) => {
        for run in $runs {
            $(let ::core::option::Option::Some(run) =
                run.visit_as::<$named>(#[inline(always)] |$element| $body) else { continue };)*
            run.visit(|$element| $body);
        }
    };
}

/// One run, borrowed.
pub struct RunRef<'a, D: ?Sized>(&'a Run<D>);

/// One run, borrowed exclusively.
pub struct RunMut<'a, D: ?Sized>(&'a mut Run<D>);

impl<'a, D: ?Sized> RunRef<'a, D> {
    pub(super) fn new(run: &'a Run<D>) -> Self {
        Self(run)
    }

    /// Visits the elements if they are of type `T`, and gives the run back if not.
    #[inline]
    pub fn visit_as<T: 'static>(self, visit: impl FnMut(&'a T)) -> Option<Self>
    where
        D: Holds<T>,
    {
        let Some(elements) = self.0.downcast::<T>() else { return Some(self) };
        // SAFETY: the elements are borrowed for `'a`.
        for_each::<&T, _>(unsafe { elements.as_ref() }, visit);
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
    pub(super) fn new(run: &'a mut Run<D>) -> Self {
        Self(run)
    }

    /// Visits the elements if they are of type `T`, and gives the run back if not.
    #[inline]
    pub fn visit_as<T: 'static>(self, visit: impl FnMut(&'a mut T)) -> Option<Self>
    where
        D: Holds<T>,
    {
        let Some(mut elements) = self.0.downcast::<T>() else { return Some(self) };
        // SAFETY: the elements are borrowed exclusively for `'a`, and `self` is used up.
        for_each::<&mut T, _>(unsafe { elements.as_mut() }, visit);
        None
    }

    /// Visits the elements as trait objects.
    #[inline]
    pub fn visit(self, visit: impl FnMut(&'a mut D)) {
        // SAFETY: as in `visit_as`, and each index is within the run and comes once.
        (0..self.0.len()).map(|index| unsafe { self.0.element(index).as_mut() }).for_each(visit);
    }
}
