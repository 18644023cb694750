//! Each way to hold the shapes, behind the operations that are timed.

use std::ffi::c_void;

use smallbox::SmallBox;
use smallbox::space::S2;
use vtabula::batch::InstructionSet;
use vtabula::{PolyBag, PolyVec};

use crate::cases::Element;
use crate::shapes::Shape;

pub trait Contender {
    fn grow(&mut self, by: f32);
    fn areas(&self, out: &mut Vec<f32>);
    fn energies(&self, out: &mut Vec<f32>);
}

/// Runs a peer's loop compiled for this processor, as `-C target-cpu=native` would. Ours get no flag.
#[inline(always)]
pub fn native(work: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,fma")]
        fn with_avx2(work: impl FnOnce()) {
            work();
        }
        #[target_feature(enable = "avx512f,avx512vl,avx512bw,avx512dq,fma")]
        fn with_avx512(work: impl FnOnce()) {
            work();
        }
        if InstructionSet::current() == InstructionSet::Avx512 {
            // SAFETY: that set has these features.
            return unsafe { with_avx512(work) };
        }
        assert!(is_x86_feature_detected!("fma") && is_x86_feature_detected!("avx2"));
        // SAFETY: both features were just detected.
        unsafe { with_avx2(work) }
    }
    #[cfg(not(target_arch = "x86_64"))]
    work();
}

/// A contender that makes one call per element, on what `$shared` and `$exclusive` iterate over.
macro_rules! one_by_one {
    ($type:ty, |$this:ident| $shared:expr, $exclusive:expr) => {
        impl Contender for $type {
            fn grow(&mut self, by: f32) {
                let $this = self;
                native(
                    #[inline(always)]
                    || $exclusive.for_each(|shape| shape.grow(by)),
                );
            }
            fn areas(&self, out: &mut Vec<f32>) {
                let $this = self;
                out.clear();
                native(
                    #[inline(always)]
                    || out.extend($shared.map(|shape| shape.area())),
                );
            }
            fn energies(&self, out: &mut Vec<f32>) {
                let $this = self;
                out.clear();
                native(
                    #[inline(always)]
                    || out.extend($shared.map(|shape| shape.energy())),
                );
            }
        }
    };
}
pub(crate) use one_by_one;

pub type Boxes = Vec<Box<dyn Shape>>;
pub type SmallBoxes = Vec<SmallBox<dyn Shape, S2>>;
/// A `PolyVec` used through `iter`, without batch calls.
pub struct Iterated(pub PolyVec<dyn Shape>);
/// A `PolyVec` used through `[index]`.
pub struct Indexed(pub PolyVec<dyn Shape>);

one_by_one!(Boxes, |all| all.iter(), all.iter_mut());
one_by_one!(SmallBoxes, |all| all.iter(), all.iter_mut());
one_by_one!(Iterated, |all| all.0.iter(), all.0.iter_mut());

impl Contender for Indexed {
    fn grow(&mut self, by: f32) {
        (0..self.0.len()).for_each(|index| self.0[index].grow(by));
    }
    fn areas(&self, out: &mut Vec<f32>) {
        out.clear();
        out.extend((0..self.0.len()).map(|index| self.0[index].area()));
    }
    fn energies(&self, out: &mut Vec<f32>) {
        out.clear();
        out.extend((0..self.0.len()).map(|index| self.0[index].energy()));
    }
}

macro_rules! batched {
    ($($collection:ident)*) => {$(
        impl Contender for $collection<dyn Shape> {
            fn grow(&mut self, by: f32) {
                self.batch_mut().grow(by);
            }
            fn areas(&self, out: &mut Vec<f32>) {
                self.batch().area().collect_into_vec(out);
            }
            fn energies(&self, out: &mut Vec<f32>) {
                self.batch().energy().collect_into_vec(out);
            }
        }
    )*};
}
batched!(PolyBag PolyVec);

/// A `PolyBag` used through `par_batch`.
pub struct Parallel(pub PolyBag<dyn Shape + Send + Sync>);

impl Contender for Parallel {
    fn grow(&mut self, by: f32) {
        self.0.par_batch_mut().grow(by);
    }
    fn areas(&self, out: &mut Vec<f32>) {
        self.0.par_batch().area().collect_into_vec(out);
    }
    fn energies(&self, out: &mut Vec<f32>) {
        self.0.par_batch().energy().collect_into_vec(out);
    }
}

unsafe extern "C" {
    safe fn boost_new() -> *mut c_void;
    fn boost_delete(shapes: *mut c_void);
    fn boost_push(shapes: *mut c_void, kind: u8, seed: f32);
    fn boost_grow(shapes: *mut c_void, is_named: bool, by: f32);
    fn boost_areas(shapes: *mut c_void, is_named: bool, out: *mut f32);
    fn boost_energies(shapes: *mut c_void, is_named: bool, out: *mut f32);
}

/// A `boost::base_collection`.
pub struct Boost {
    shapes: *mut c_void,
    len: usize,
    /// Whether its loops name the types.
    is_named: bool,
}

impl Boost {
    /// How many types boost.cpp knows.
    pub const TYPES: u8 = 8;

    pub fn new(elements: &[Element], is_named: bool) -> Self {
        let shapes = boost_new();
        // SAFETY: the collection is alive.
        elements.iter().for_each(|new| unsafe { boost_push(shapes, new.kind, new.seed) });
        Self { shapes, len: elements.len(), is_named }
    }

    fn collect(
        &self,
        method: unsafe extern "C" fn(*mut c_void, bool, *mut f32),
        out: &mut Vec<f32>,
    ) {
        out.resize(self.len, 0.0);
        // SAFETY: the collection is alive, and writes a result per element.
        unsafe { method(self.shapes, self.is_named, out.as_mut_ptr()) }
    }
}

impl Contender for Boost {
    fn grow(&mut self, by: f32) {
        // SAFETY: the collection is alive.
        unsafe { boost_grow(self.shapes, self.is_named, by) }
    }
    fn areas(&self, out: &mut Vec<f32>) {
        self.collect(boost_areas, out);
    }
    fn energies(&self, out: &mut Vec<f32>) {
        self.collect(boost_energies, out);
    }
}

impl Drop for Boost {
    fn drop(&mut self) {
        // SAFETY: the collection is alive, and not used again.
        unsafe { boost_delete(self.shapes) }
    }
}
