#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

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
/// # Errors
/// If any class is ill-formed or past a [limit](limits).
pub fn lay_out(classes: &[Class], target: Target) -> Result<Vec<Layout>, Error> {
    let plan = engine::Plan::new(classes, target);
    match plan.first_error() {
        Some(error) => Err(error.clone()),
        None => plan.carry_out().into_iter().collect(),
    }
}

/// Lays out every class that can be. One that needs a faulty class gets that class's error.
pub fn lay_out_each(classes: &[Class], target: Target) -> Vec<Result<Layout, Error>> {
    engine::Plan::new(classes, target).carry_out()
}
