use vtabula::cpp::Super;

#[vtabula::cpp]
unsafe mod classes {
    #[cpp(single_thread)]
    pub struct Task;

    impl Task {
        #[cpp(constructor, shim = "task_new")]
        pub safe fn new() -> Self;
        #[cpp(virtual)]
        pub safe fn cost(&self) -> i32;
        #[cpp(virtual)]
        pub safe fn inherited(&self);
        #[cpp(pure)]
        pub safe fn run(&self);
    }
}

use classes::{Task, TaskImpl};

struct Chore;

#[vtabula::cpp]
impl TaskImpl for Chore {
    fn cost(&self) -> i32 {
        3
    }

    fn run(&self, base: Super<Task>) {
        base.inherited();
    }
}

fn main() {
    Chore.inherited();
    Chore.run();
}
