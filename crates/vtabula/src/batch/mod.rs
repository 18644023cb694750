//! Batch calls: one indirect call per type instead of one per element.
//!
//! [`PolyBag::batch`](crate::PolyBag::batch) and its like return a *view* of the collection. It has
//! a method for each of the trait's, which calls that method on every element, type by type.
//! [`Results`] is what a method without side effects gives, and [`InstructionSet`] says which
//! version of the loops runs.

// `#[interface]` generates, for each (implementor, method), a closure that `loops` compiles into a
// loop, and for each trait a view. `lineage` joins those of a trait and its supertraits, and `call`
// takes a view's call to the loops of each run.

mod argument;
mod buffer;
mod call;
mod instruction_set;
mod lineage;
mod loops;
#[cfg(feature = "rayon")]
mod parallel;
mod results;
mod view;

pub use call::Sequential;
pub use instruction_set::InstructionSet;
pub use lineage::{Holds, Interface};
#[cfg(feature = "rayon")]
pub use parallel::Parallel;
pub use results::Results;
pub use view::View;

pub(crate) use lineage::{Table, TableOf, without_methods};
pub(crate) use loops::for_each;
pub(crate) use view::{Collection, view, view_mut};

/// What generated code uses.
#[doc(hidden)]
pub mod private {
    pub use alloc::vec::Vec;

    pub use super::argument::{Argument, Cloned, CopyThroughPointer};
    pub use super::call::Schedule;
    pub use super::lineage::{Lineage, Link, LoopsOf, Methods};
    pub use super::loops::Loops;
    pub use super::results::{Results, call};
    pub use super::view::{Chain, Source};
}
