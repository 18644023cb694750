//! Each error names the option or annotation that would mend it.

use vtabula::cpp::{Init, Own};

#[vtabula::cpp]
unsafe mod classes {
    pub type Unnamed;

    #[cpp(size = 8, align = 8)]
    pub struct Variant;

    impl Variant {
        #[cpp(constructor, shim = "variant_new")]
        pub safe fn new() -> Self;
        #[cpp(move, shim = "variant_moved")]
        pub fn moved(other: &Self) -> Self;
        #[cpp(closure = "variant_from_fn")]
        pub safe fn from_fn(closure: fn() -> *const u8) -> Self;
        #[cpp(shim = "variant_drop")]
        fn drop(&mut self);
    }

    #[cpp(single_thread)]
    pub struct Model;

    impl Model {
        #[cpp(pure)]
        pub safe fn data(&self) -> Variant;
    }

    pub struct Worker;

    impl Worker {
        #[cpp(virtual)]
        fn drop(&mut self);
    }

    #[cpp(join)]
    pub struct Both {
        #[cpp(base)]
        pub model: Model,
        #[cpp(base)]
        pub worker: Worker,
    }

    #[cpp(name = "Job")]
    pub struct Job {
        #[cpp(base)]
        pub model: Model,
        #[cpp(base)]
        pub worker: Worker,
    }
}

use classes::Variant;

struct Table;

#[vtabula::cpp]
impl classes::ModelImpl for Table {
    fn data(&self) -> impl Init<Variant> {
        Own::new(Variant::new())
    }
}

fn send(variant: Own<Variant>) {
    std::thread::spawn(move || drop(variant));
}

fn own(_: Own<classes::Unnamed>) {}

fn dangle() {
    _ = Variant::from_fn(std::ptr::dangling);
}

fn join() {
    struct Local(std::rc::Rc<()>);

    #[vtabula::cpp]
    impl classes::BothImpl for Local {
        fn data(&self) -> impl Init<Variant> {
            Variant::new()
        }
    }
}

fn second_base() {
    struct Local(std::cell::Cell<i32>);

    #[vtabula::cpp]
    impl classes::JobImpl for Local {
        fn data(&self) -> impl Init<Variant> {
            Variant::new()
        }
    }
}

fn main() {}
