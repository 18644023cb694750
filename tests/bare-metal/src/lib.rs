//! Built for a microcontroller by `scripts/checks/pointers`.
#![no_std]

use core::any::Any;
use core::fmt::Debug;
use core::hint::black_box;
use core::pin::pin;
use core::task::{Context, Poll, Waker};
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

/// Has a twin, whose futures must fit their room where there is no heap.
#[interface(dyn = DynBus, room = 64)]
#[allow(async_fn_in_trait)]
pub trait Bus {
    /// Fills `bytes`.
    async fn read(&mut self, bytes: &mut [u8]) -> usize;
    /// The devices that answer.
    fn addresses(&self) -> impl Iterator<Item = u8>;
}

impl Bus for Constant {
    async fn read(&mut self, bytes: &mut [u8]) -> usize {
        let sent = [self.0 as u8; if cfg!(feature = "oversized-future") { 100 } else { 4 }];
        core::future::ready(()).await;
        bytes.iter_mut().zip(sent).map(|(byte, sent)| *byte = sent).count()
    }

    fn addresses(&self) -> impl Iterator<Item = u8> {
        0..self.0 as u8
    }
}

/// Calls an async method through `dyn`.
#[inline(never)]
pub fn through_a_twin(reading: u32, bytes: &mut [u8]) -> Poll<usize> {
    let mut bus: Inline<dyn DynBus, 4> = black_box(Inline::new(Constant(reading)));
    let devices = bus.addresses().count();
    pin!(bus.read(bytes)).poll(&mut Context::from_waker(Waker::noop())).map(|len| len + devices)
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
