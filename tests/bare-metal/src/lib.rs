//! Built for a microcontroller by `scripts/checks/pointers`.
#![no_std]

use core::any::Any;
use core::fmt::Debug;
use vtabula::{CallOnce, CloneDyn, CrossCast, CrossCastExt, FatPtr, Inline, cross_cast, interface};

/// Opts in to everything.
#[interface(boxes)]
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

/// Makes batch calls on pointers in place, and on each collection.
#[cfg(feature = "alloc")]
#[inline(never)]
pub fn in_batches(sensors: &[&(dyn Sensor + 'static)], reading: u32) -> Option<u32> {
    use vtabula::{Batch, PolyBag, PolySlotMap, PolyVec};

    let in_place = sensors.batch().read().max_by(Ord::cmp)?;
    let mut vec = PolyVec::<dyn Sensor>::from_iter([Constant(reading), Constant(in_place)]);
    let mut map = PolySlotMap::new();
    let key = vec.move_to(0, &mut map);
    let listed = map.calls().read([key, key]).sum::<u32>();
    vec.retain_batch(|all| all.read().map(|reading| reading > 0));
    PolyBag::from(vec).batch().read().find_map(|reading| reading.checked_sub(listed))
}
