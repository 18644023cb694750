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

    #[cpp(link_name = "agreed")]
    pub safe fn agreed(first: i128, second: i128, third: i128, last: u8);
    #[cpp(link_name = "disputed")]
    pub safe fn disputed(first: u8, second: i128, third: i128, fourth: i128, last: u8);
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
    classes::agreed(1, 2, 3, 4);
    classes::disputed(1, 2, 3, 4, 5);
}

fn take(_: vtabula::cpp::Own<classes::Immortal>) {}

fn main() {}
