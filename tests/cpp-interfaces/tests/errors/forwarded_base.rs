//! A plain `impl` cannot hand its base to another type's `unsafe impl`.

use vtabula::__private::cpp::{Guarded, Harmless, Override};
use vtabula::cpp::Super;

#[vtabula::cpp]
unsafe mod classes {
    pub struct Counter {
        #[cpp(safe)]
        pub hits: i32,
    }

    impl Counter {
        #[cpp(constructor, link_name = "_ZN7CounterC1Ev")]
        pub safe fn new() -> Self;
        #[cpp(virtual)]
        fn drop(&mut self);
        #[cpp(virtual)]
        pub safe fn tick(&self);
    }
}

use classes::{Counter, CounterImpl};

struct Locked;

#[vtabula::cpp]
unsafe impl CounterImpl for Locked {
    fn tick(&self, base: Super<'_, Counter>) {
        base.hits().set(1);
    }
}

struct Racer;

impl CounterImpl for Racer {
    const PUT_THE_VTABULA_CPP_ATTRIBUTE_ON_THIS_IMPL: () = ();
    const __overrides_tick: Override<Self> = Override::safe(&Harmless);

    fn __with_base_tick<'a>(&'a self, base: Guarded<Super<'a, Counter>, Self>) {
        Locked.__with_base_tick(base);
    }
}

fn main() {}
