//! The interfaces of `host.cpp`, and a Rust class that implements them.
#![allow(missing_docs)]

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/cpp.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/cpp-reference.md")]
struct Reference;

#[vtabula::cpp]
pub unsafe mod host {
    #[cpp(name = "host::Object")]
    pub struct Object;

    impl Object {
        #[cpp(virtual)]
        fn drop(&mut self);
    }

    #[cpp(name = "host::Filter")]
    pub struct Filter {
        #[cpp(virtual)]
        pub object: Object,
    }

    impl Filter {
        #[cpp(pure, const)]
        pub safe fn apply(&self, sample: f32) -> f32;
    }

    #[cpp(name = "host::Versioned")]
    pub struct Versioned {
        #[cpp(virtual)]
        pub object: Object,
    }

    impl Versioned {
        #[cpp(pure, const)]
        pub safe fn version(&self) -> i32;
    }

    #[cpp(join)]
    pub struct Plugin {
        #[cpp(base)]
        pub filter: Filter,
        #[cpp(base)]
        pub versioned: Versioned,
    }
}

pub static DROPS: AtomicUsize = AtomicUsize::new(0);

pub struct Gain(pub f32);

#[vtabula::cpp]
impl host::PluginImpl for Gain {
    fn apply(&self, sample: f32) -> f32 {
        sample * self.0
    }

    fn version(&self) -> i32 {
        3
    }
}

impl Drop for Gain {
    fn drop(&mut self) {
        DROPS.fetch_add(1, Relaxed);
    }
}
