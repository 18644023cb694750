#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

mod check;
mod covariance;
mod engine;
mod error;
mod id_map;
mod itanium;
mod layout;
pub mod limits;
mod model;
mod msvc;
mod order;
mod overriders;
#[doc(hidden)]
pub mod rules;
mod subobjects;
pub mod support;
mod tables;
mod target;

pub use error::{Error, ErrorKind, Place};
pub use layout::{Layout, OffsetLookup, Subobject, SubobjectId, Upcast, VirtualBase, VirtualCall};
pub use model::{
    Access, Base, Class, ClassId, Field, Function, Member, Method, Primitive, Special,
    SpecialMembers, Type,
};
pub use tables::{
    ConstructionVtables, DynamicAdjustment, HeaderEntry, Slot, SlotKind, SlotState, ThisAdjustment,
    Vbtable, VbtableEntry, Vtable, VttEntry,
};
pub use target::{Abi, Arch, Extent, Platform, Target, UnknownTarget};

/// Lays out every class. They may come in any order, and the layouts come in the same.
///
/// ```
/// use vtabula_abi::{Class, Field, Method, Primitive, Target, lay_out};
///
/// // struct Counter { virtual void step(); int count; };
/// let counter = Class {
///     methods: vec![Method::new_virtual("step", "()")],
///     fields: vec![Field::new("count", Primitive::Int)],
///     ..Class::new("Counter")
/// };
/// let layouts = lay_out(&[counter], Target::X86_64_LINUX)?;
/// assert_eq!((layouts[0].size, layouts[0].field_bit_offsets[0] / 8), (16, 8));
/// # Ok::<(), vtabula_abi::Error>(())
/// ```
///
/// # Errors
/// If any class is ill-formed or past a [limit](limits).
pub fn lay_out(classes: &[Class], target: Target) -> Result<Vec<Layout>, Error> {
    let checked = engine::CheckedClasses::new(classes, target);
    match checked.first_error() {
        Some(error) => Err(error.clone()),
        None => checked.lay_out().into_iter().collect(),
    }
}

/// Lays out every class that can be. One that needs a faulty class gets that class's error.
pub fn lay_out_each(classes: &[Class], target: Target) -> Vec<Result<Layout, Error>> {
    engine::CheckedClasses::new(classes, target).lay_out()
}
