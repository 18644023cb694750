//! Batch calls: one indirect call per type instead of one per element.
//!
//! [`PolyBag::batch`](crate::PolyBag::batch), [`Batch::batch`] and their like
//! return a *view* of a container. It has a method for each of the trait's, which calls that method
//! on every element. The view that `calls` returns takes a list of calls instead. [`Results`] is
//! what a method gives unless it returns `()`, and [`InstructionSet`] says which version of the
//! loops runs.

// `#[interface]` generates, for each (implementor, method), a closure that `loops` compiles into
// loops, and for each trait a view. `lineage` joins those of a trait and its supertraits.
//
// A view's method starts a call in `every` or `listed`. Elements that lie in runs go to their loops
// through `runs` and `caller`. All others go through `sequence`, where `chunk` sorts them by type.

mod adapters;
mod argument;
mod buffer;
mod caller;
mod chunk;
mod container;
mod every;
mod grouping;
mod instruction_set;
mod kind;
mod lineage;
mod listed;
mod loops;
mod method;
mod nesting;
#[cfg(feature = "rayon")]
mod pace;
#[cfg(feature = "rayon")]
mod parallel;
#[cfg(feature = "plugin")]
mod plugins;
mod produce;
mod refusal;
mod results;
mod runs;
mod sampling;
mod schedule;
mod sequence;
mod slices;
mod spare;
mod type_index;
mod view;

pub use instruction_set::InstructionSet;
pub use kind::Boxes;
pub use lineage::{Holds, Interface};
#[cfg(feature = "rayon")]
pub use parallel::Parallel;
pub use produce::Produce;
pub use results::Results;
pub use schedule::Sequential;
pub use slices::{Batch, Pointer, PointerMut};
pub use view::{CallsView, View};

pub(crate) use container::{Keyed, Locate, Located, index_out_of_bounds};
pub(crate) use kind::{Kind, Library};
pub(crate) use lineage::Table;
pub(crate) use loops::for_each;
#[cfg(feature = "plugin")]
pub(crate) use plugins::for_each_index;
pub(crate) use runs::Collection;
pub(crate) use spare::Spare;
pub(crate) use view::{view, view_mut};

/// What generated code uses.
#[doc(hidden)]
pub mod private {
    pub use super::argument::{Argument, Cloned, CopyThroughPointer, Kept, Lent};
    pub use super::container::Keyed;
    pub use super::every::{Every, every};
    pub use super::kind::{CarriesKind, Kind};
    pub use super::lineage::{
        IsInterface, Lineage, Link, LoopsOf, Methods, NotAnInterface, Probe, is_box_of,
    };
    pub use super::listed::{Listed, listed};
    pub use super::loops::Loops;
    pub use super::method::{HidesNoLifetime, Method};
    pub use super::refusal::*;
    pub use super::results::Results;
    pub use super::schedule::{Schedule, ScheduleList};
    pub use super::view::{Chain, EveryElement, Key, ListedCalls, Source};
}
