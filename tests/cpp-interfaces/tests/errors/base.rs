use vtabula::cpp::Super;

#[vtabula::cpp]
unsafe mod classes {
    pub struct Task {
        count: i32,
    }

    impl Task {
        #[cpp(constructor, shim = "task_new")]
        pub fn new() -> Self;
        #[cpp(pure)]
        pub safe fn run(&self);
        #[cpp(pure)]
        pub safe fn name(&self) -> *const u8;
    }

    #[cpp(shim = "task_count")]
    pub safe fn count(task: &Task);

    #[cpp(single_thread)]
    pub struct Widget;

    impl Widget {
        #[cpp(virtual)]
        pub safe fn draw(&self, scale: i32);
        #[cpp(dispatches, shim = "widget_draw_default")]
        pub safe fn draw_default(&self);
    }
}

use classes::{Task, TaskImpl, Widget, WidgetImpl};

struct Honest;

#[vtabula::cpp]
unsafe impl TaskImpl for Honest {
    fn run(&self) {}

    fn name(&self) -> *const u8 {
        b"honest\0".as_ptr()
    }
}

struct Racing;

#[vtabula::cpp]
impl TaskImpl for Racing {
    fn run(&self, base: Super<Task>) {
        classes::count(base.this());
    }

    fn name(&self) -> *const u8 {
        std::ptr::null()
    }
}

struct Forger;

impl TaskImpl for Forger {
    const PUT_THE_VTABULA_CPP_ATTRIBUTE_ON_THIS_IMPL: () = ();
    const __overrides_name: vtabula::__private::cpp::Override<Self> = Honest::__overrides_name;

    fn run(&self) {}

    fn name(&self) -> *const u8 {
        1 as _
    }
}

struct Smuggler;

impl TaskImpl for Smuggler {
    const PUT_THE_VTABULA_CPP_ATTRIBUTE_ON_THIS_IMPL: () = ();

    fn __with_base_run<'a>(&'a self, base: vtabula::__private::cpp::Guarded<Super<'a, Task>, Self>) {
        classes::count(base.open().this());
    }

    fn run(&self) {}

    fn name(&self) -> *const u8 {
        std::ptr::null()
    }
}

struct Recursive;

#[vtabula::cpp]
impl WidgetImpl for Recursive {
    fn draw(&self, base: Super<Widget>, _: i32) {
        base.draw_default();
    }
}

fn main() {}
