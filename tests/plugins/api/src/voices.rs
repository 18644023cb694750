//! Objects for batch calls.
#![forbid(unsafe_code)]

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use vtabula::interface;

use crate::objects::Counter;

/// How many of this library's voices with a `Drop` live.
pub static NAMED_VOICES: AtomicUsize = AtomicUsize::new(0);

macro_rules! voice {
    ($($appended:tt)*) => {
        #[interface(stable, boxes)]
        pub trait Voice: Send {
            fn level(&self) -> f32;
            fn fade(&mut self, by: f32);
            fn mix(&mut self, output: &mut [f32], counter: &dyn Counter, shift: Option<u8>);
            /// Panics at the voice with this level.
            fn describe(&self, fatal: f32) -> String;
            fn tagged(&self, tag: String) -> String;
            fn with(&self, transform: &dyn Fn(f32) -> f32) -> f32;
            fn itself(&self) -> &dyn Voice;
            $($appended)*
        }
    };
}

voice!();

pub mod grown {
    use super::{Counter, interface};

    voice!(
        fn doubled(&self) -> f32 {
            self.level() * 2.0
        }
    );
}

trait Level: Send + 'static {
    fn get(&self) -> f32;
    fn set(&mut self, level: f32);
}

struct Silence;

#[repr(align(64))]
struct Aligned(f32);

struct Named(Box<f32>);

impl Level for Silence {
    fn get(&self) -> f32 {
        0.0
    }

    fn set(&mut self, _: f32) {}
}

impl Level for f32 {
    fn get(&self) -> f32 {
        *self
    }

    fn set(&mut self, level: f32) {
        *self = level;
    }
}

impl Level for Aligned {
    fn get(&self) -> f32 {
        assert_eq!(std::hint::black_box(std::ptr::from_ref(self)).addr() % 64, 0);
        self.0
    }

    fn set(&mut self, level: f32) {
        self.0 = level;
    }
}

impl Level for Named {
    fn get(&self) -> f32 {
        *self.0
    }

    fn set(&mut self, level: f32) {
        *self.0 = level;
    }
}

impl Drop for Named {
    fn drop(&mut self) {
        NAMED_VOICES.fetch_sub(1, Relaxed);
    }
}

impl<T: Level> Voice for T {
    fn level(&self) -> f32 {
        self.get()
    }

    fn fade(&mut self, by: f32) {
        self.set(self.get() * by);
    }

    fn mix(&mut self, output: &mut [f32], counter: &dyn Counter, shift: Option<u8>) {
        output[(counter.add(1) + usize::from(shift.unwrap_or(0))) % output.len()] += self.get();
    }

    fn describe(&self, fatal: f32) -> String {
        assert!(self.get() != fatal, "level {fatal}");
        format!("{} of {} bytes", self.get(), size_of::<T>())
    }

    fn tagged(&self, tag: String) -> String {
        format!("{tag}{}", self.get())
    }

    fn with(&self, transform: &dyn Fn(f32) -> f32) -> f32 {
        transform(self.get())
    }

    fn itself(&self) -> &dyn Voice {
        self
    }
}

pub const KINDS: u32 = 4;

pub fn make(kind: u32, level: f32) -> Box<dyn Voice> {
    match kind {
        0 => Box::new(level),
        1 => Box::new(Silence),
        2 => Box::new(Aligned(level)),
        _ => {
            NAMED_VOICES.fetch_add(1, Relaxed);
            Box::new(Named(Box::new(level)))
        }
    }
}
