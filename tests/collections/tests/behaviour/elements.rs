//! Element types of awkward layouts, which count their instances and can be made to panic.

use std::any::Any;
use std::cell::Cell;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

use vtabula::{CloneDyn, interface};

thread_local! {
    static LIVE: Cell<isize> = const { Cell::new(0) };
    static FUSE: Cell<Option<usize>> = const { Cell::new(None) };
}

/// How many `Counted` values this thread holds.
pub fn live() -> isize {
    LIVE.get()
}

/// Makes the call of `burn` after the next `calls` panic. `None` puts the fuse out, and the result
/// says whether it was still burning.
pub fn set_fuse(calls: Option<usize>) -> bool {
    FUSE.replace(calls).is_some()
}

pub fn burn() {
    if FUSE.replace(FUSE.get().and_then(|left| left.checked_sub(1))) == Some(0) {
        // Unlike `panic!`, this prints nothing.
        std::panic::resume_unwind(Box::new("fuse"));
    }
}

/// Runs `operation` on a new subject with a panic in its first call of `burn`, then `stride` calls
/// later, and so on until it finishes. Nothing may be left once the subject is dropped.
#[track_caller]
pub fn with_each_panic<S>(
    stride: usize,
    make: &dyn Fn() -> S,
    operation: &dyn Fn(&mut S),
    check: &dyn Fn(&S),
) {
    for calls in (0..).step_by(stride) {
        let mut subject = make();
        set_fuse(Some(calls));
        let outcome = catch_unwind(AssertUnwindSafe(|| operation(&mut subject)));
        let finished = set_fuse(None);
        assert_eq!(outcome.is_ok(), finished, "call {calls}");
        check(&subject);
        drop(subject);
        assert_eq!(live(), 0, "call {calls}");
        if finished {
            return assert!(calls > 0, "the operation cannot panic");
        }
    }
}

/// The message with which `operation` panics.
#[track_caller]
pub fn panic_message(operation: impl FnOnce()) -> String {
    let payload = catch_unwind(AssertUnwindSafe(operation)).expect_err("it should panic");
    let literal = payload.downcast_ref::<&str>().map(|&text| text.to_owned());
    literal.unwrap_or_else(|| *payload.downcast().expect("the payload is text"))
}

/// Has no size, so that it fits into every element type.
#[derive(Debug, PartialEq)]
pub struct Counted(());

impl Counted {
    pub fn new() -> Self {
        LIVE.set(live() + 1);
        Self(())
    }
}

impl Clone for Counted {
    fn clone(&self) -> Self {
        burn();
        Self::new()
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        LIVE.set(live() - 1);
        burn();
    }
}

#[interface(boxes)]
pub trait Item: Any + Debug + CloneDyn {
    /// Tells the types apart.
    fn kind(&self) -> usize;
    fn value(&self) -> u32;
    fn add(&mut self, amount: u32);
    /// Changes the types that have a `Cell`.
    fn touch(&self) {}
    fn boxed(&self) -> Box<dyn Item>;

    fn describe(&self, argument: Counted) -> (Counted, String) {
        drop(argument);
        (Counted::new(), format!("{}:{}", self.kind(), self.value()))
    }
    fn replace(&mut self, argument: Counted) -> Counted {
        drop(argument);
        Counted::new()
    }
    fn log(&self, states: &mut Vec<(usize, u32)>) {
        states.push((self.kind(), self.value()));
    }
    fn add_and_test(&mut self, divisor: u32) -> bool {
        self.add(1);
        !self.value().is_multiple_of(divisor)
    }
    fn large(&self) -> [u32; 1500] {
        [self.value(); 1500]
    }
    fn aligned(&self) -> AlignedResult {
        AlignedResult(self.value())
    }
}

#[derive(Debug, PartialEq)]
#[repr(align(128))]
pub struct AlignedResult(pub u32);

macro_rules! items {
    ($($kind:literal $(#[$repr:meta])? $name:ident($field:ty) {
        new: $new:expr, get: $get:expr $(, touch: $touch:expr)?
    })*) => {$(
        #[derive(Clone, Debug)]
        $(#[$repr])?
        pub struct $name($field, #[allow(dead_code)] Counted);

        impl From<u32> for $name {
            fn from(value: u32) -> Self {
                Self($new(value), Counted::new())
            }
        }

        impl Item for $name {
            fn kind(&self) -> usize {
                $kind
            }
            fn value(&self) -> u32 {
                assert!(std::hint::black_box(std::ptr::from_ref(self)).is_aligned());
                $get(&self.0)
            }
            fn add(&mut self, amount: u32) {
                burn();
                self.0 = $new(self.value().wrapping_add(amount));
            }
            $(fn touch(&self) {
                $touch(&self.0)
            })?
            fn boxed(&self) -> Box<dyn Item> {
                Box::new(self.clone())
            }
        }
    )*};
}

items! {
    0 Empty(()) { new: |_| (), get: |_| 0 }
    1 #[repr(align(256))] AlignedEmpty(()) { new: |_| (), get: |_| 1 }
    2 Byte(u8) { new: |v| v as u8, get: |v: &u8| u32::from(*v) }
    3 Padded((u8, u32)) { new: |v| (1, v), get: |v: &(u8, u32)| v.1 }
    4 #[repr(align(512))] Aligned(u32) { new: |v| v, get: |v: &u32| *v }
    5 Large([u32; 300]) { new: |v| [v; 300], get: |v: &[u32; 300]| v[0] & v[299] }
    6 Owning(Box<u32>) { new: Box::new, get: |v: &u32| *v }
    7 Shared(Cell<u32>) { new: Cell::new, get: Cell::get, touch: |v: &Cell<u32>| v.set(v.get() ^ 5) }
}

pub const KINDS: usize = 8;

/// Evaluates `$body` with `$T` as the type of kind `$kind`.
macro_rules! with_type {
    ($kind:expr, $T:ident => $body:expr) => {
        with_type!($kind, $T => $body; 0 Empty 1 AlignedEmpty 2 Byte 3 Padded 4 Aligned 5 Large 6 Owning 7 Shared)
    };
    ($kind:expr, $T:ident => $body:expr; $($number:literal $name:ident)*) => {
        match $kind {
            $($number => {
                type $T = $crate::elements::$name;
                $body
            })*
            _ => unreachable!(),
        }
    };
}
pub(crate) use with_type;

/// What can be seen of an element.
pub fn state(item: &dyn Item) -> (usize, u32) {
    (item.kind(), item.value())
}

pub fn boxed(kind: usize, value: u32) -> Box<dyn Item> {
    with_type!(kind, T => Box::new(T::from(value)))
}
