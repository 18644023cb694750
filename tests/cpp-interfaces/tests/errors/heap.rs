use vtabula::cpp::Own;

#[vtabula::cpp]
unsafe mod classes {
    #[cpp(no_new)]
    pub struct Scoped;

    pub struct Guard {
        #[cpp(base)]
        pub scoped: Scoped,
    }

    impl Guard {
        #[cpp(copy, shim = "guard_copy")]
        pub safe fn copy(other: &Self) -> Self;
    }
}

fn main() {
    let guard: Option<&classes::Guard> = std::hint::black_box(None);
    Own::<classes::Guard>::new(guard.unwrap());
}
