use std::ffi::c_char;

use vtabula::cpp::{Local, Super};

type Out<'a> = &'a mut *const c_char;

#[vtabula::cpp]
unsafe mod classes {
    #[repr(C)]
    pub struct Config {
        pub name: *const u8,
    }

    pub struct Source {
        #[cpp(safe)]
        pub count: i32,
    }

    impl Source {
        #[cpp(constructor, shim = "source_new")]
        pub safe fn new() -> Self;
        #[cpp(virtual)]
        pub safe fn config(&self) -> &Config;
        #[cpp(virtual)]
        pub safe fn name(&self, out: super::Out<'_>);
        #[cpp(virtual)]
        pub safe fn tick(&self);
    }
}

struct Wild;

#[vtabula::cpp]
impl classes::SourceImpl for Wild {
    fn config(&self) -> &classes::Config {
        Box::leak(Box::new(classes::Config { name: 1 as _ }))
    }

    fn name(&self, out: Out<'_>) {
        *out = 1 as _;
    }

    fn tick(&self, base: Super<classes::Source>) {
        base.count().set(1);
    }
}

impl Unpin for classes::Source {}

fn main() {
    std::pin::Pin::new(&mut Local::<classes::Source>::new());
}
