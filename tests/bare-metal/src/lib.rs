//! Built for a microcontroller by `scripts/checks/pointers`.
#![no_std]

use core::any::Any;
use core::fmt::Debug;
use vtabula::{CallOnce, CloneDyn, CrossCast, CrossCastExt, FatPtr, Inline, cross_cast, interface};

/// Opts in to everything.
#[interface]
pub trait Sensor: Any + CloneDyn + CrossCast {
    /// The latest reading.
    fn read(&self) -> u32;
}

#[derive(Clone, Debug)]
struct Constant(u32);

impl Sensor for Constant {
    fn read(&self) -> u32 {
        self.0
    }
}

cross_cast!(Constant => dyn Debug);

/// Uses what needs no allocator.
#[inline(never)]
pub fn without_a_heap(reading: u32) -> Option<u32> {
    let sensor: Inline<dyn Sensor, 4> = Inline::new(Constant(reading));
    let size = FatPtr::from_ref(sensor.cross_cast_ref::<dyn Debug>()?).vtable.size();
    let constant = sensor.clone().downcast::<Constant>().ok()?;
    let task: Inline<dyn CallOnce<(), u32>, 16> = Inline::new(move || constant.0 + size as u32);
    Some(task.call_once(()))
}

/// Uses what needs an allocator, but no atomics.
#[cfg(feature = "alloc")]
#[inline(never)]
pub fn with_a_heap(reading: u32) -> Option<u32> {
    use vtabula::{Small, ThinBox, ThinRc};

    let shared = ThinRc::from(ThinBox::<dyn Sensor>::new(Constant(reading)));
    let small: Small<dyn Sensor, 4> = Small::new(Constant(reading));
    Some(ThinRc::downgrade(&shared).upgrade()?.read() + small.read())
}
