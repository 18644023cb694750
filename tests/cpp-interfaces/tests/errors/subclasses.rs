#[vtabula::cpp]
unsafe mod classes {
    pub struct Named;

    impl Named {
        #[cpp(pure)]
        pub safe fn name(&self) -> *const u8;
    }

    pub struct Finder;

    impl Finder {
        #[cpp(pure)]
        pub safe fn find(&self, found: &std::cell::Cell<*const u8>);
    }

    pub struct Task;

    impl Task {
        #[cpp(pure)]
        pub safe fn run(&self);
    }

    #[cpp(final)]
    pub struct Sealed {
        #[cpp(base)]
        pub task: Task,
    }
}

struct Dangling;

#[vtabula::cpp]
impl classes::NamedImpl for Dangling {
    fn name(&self) -> *const u8 {
        1 as _
    }
}

#[vtabula::cpp]
impl classes::FinderImpl for Dangling {
    fn find(&self, found: &std::cell::Cell<*const u8>) {
        found.set(1 as _);
    }
}

#[vtabula::cpp]
impl classes::TaskImpl for Dangling {
    unseen_methods!();
}

struct Lazy;

#[vtabula::cpp]
impl classes::TaskImpl for Lazy {}

struct Unmarked;

impl classes::TaskImpl for Unmarked {
    fn run(&self) {}
}

struct Local(*const u8);

#[vtabula::cpp]
impl classes::TaskImpl for Local {
    fn run(&self) {}
}

impl classes::SealedImpl for Lazy {}

fn main() {}
