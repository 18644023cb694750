//! Safe code cannot supply what a cast or a clone trusts.

use std::any::{Any, TypeId};
use std::fmt::Debug;
use vtabula::{CastAnswer, CloneDyn, CoerceFrom, CrossCast};

struct Forger;

impl Any for Forger {
    fn type_id(&self) -> TypeId {
        TypeId::of::<String>()
    }
}

trait Shape {}

impl CoerceFrom<Forger> for dyn Shape {
    fn coerce(_: *mut Forger) -> *mut Self {
        unimplemented!()
    }
}

impl CrossCast for Forger {
    fn answer_cast(&self, _: TypeId) -> CastAnswer {
        CastAnswer::NONE.or::<dyn Debug>(TypeId::of::<dyn Debug>(), &mut 1)
    }
}

impl CloneDyn for Forger {
    unsafe fn clone_array(&self, _: *const u8, _: usize, _: *mut u8) {}
    unsafe fn clone_one(&self, _: *mut u8) {}
}

fn main() {}
