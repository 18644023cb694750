#[vtabula::cpp]
unsafe mod classes {
    pub struct Source;

    impl Source {
        #[cpp(pure, skip)]
        fn peek(&self);
        #[cpp(pure, convention = "vectorcall")]
        pub safe fn mix(&self, gain: f32);
        #[cpp(pure)]
        pub safe fn read(&self) -> i32;
    }

    #[cpp(no_new)]
    pub struct Scoped;

    impl Scoped {
        #[cpp(virtual)]
        pub safe fn enter(&self);
    }

    #[cpp(no_delete)]
    pub struct Immortal;
}

struct Zeroes;

#[vtabula::cpp]
impl classes::SourceImpl for Zeroes {
    fn read(&self) -> i32 {
        0
    }
}

impl classes::ScopedImpl for Zeroes {}

fn mix(source: &classes::Source) {
    source.mix(0.5);
}

fn take(_: vtabula::cpp::Own<classes::Immortal>) {}

fn main() {}
