#[vtabula::cpp(exceptions = "test_exceptions")]
pub unsafe mod everyday {
    #[cpp]
    use crate::values::Anchor;
    use vtabula::cpp::UniquePtr;

    #[cpp(size = 1, align = 1)]
    pub struct Empty;

    impl Empty {
        #[cpp(constructor, shim = "empty_new")]
        pub safe fn new() -> Self;
    }

    #[doc(alias = "Maybe")]
    #[cpp(size = 8, align = 4)]
    pub struct Maybe;

    impl Maybe {
        #[cpp(constructor, shim = "maybe_new")]
        pub safe fn new(value: i32) -> Self;
        #[doc(alias = "get")]
        #[cpp(shim = "maybe_get")]
        pub safe fn get(&self) -> i32;
    }

    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    pub struct Floats(pub f32, pub f32);

    #[repr(C, packed)]
    pub struct Packed(pub i8, pub i64);

    #[repr(C, align(32))]
    pub struct Aligned(pub i32);

    pub struct First;

    impl First {
        #[cpp(virtual)]
        fn drop(&mut self);
    }

    pub struct Odd;

    impl Odd {
        #[cpp(constructor, implicit, shim = "odd_new")]
        pub safe fn new() -> Self;
        #[cpp(virtual)]
        fn drop(&mut self);
        #[doc(alias = "Odd::maybe")]
        #[cpp(virtual, bridge = "odd_maybe")]
        pub safe fn maybe(&self, empty: Empty, given: Maybe, more: i8) -> Maybe;
        #[cpp(virtual, bridge = "odd_floats")]
        pub safe fn floats(&self, given: Floats, more: &f32) -> Floats;
        #[cpp(virtual, bridge = "odd_shapes")]
        pub safe fn shapes(&self, packed: Packed, aligned: Aligned) -> Aligned;
        #[cpp(virtual, bridge = "odd_anchor")]
        pub safe fn anchor(&self, given: Anchor, more: UniquePtr<Anchor>, unused: Maybe) -> Anchor;
        #[cpp(virtual, bridge = "odd_checked")]
        pub safe fn checked<'a>(&self, given: Maybe, other: &'a i32) -> Result<&'a i32>;
    }

    pub struct Both {
        #[cpp(base)]
        pub first: First,
        #[cpp(virtual)]
        pub odd: Odd,
        factor: i32,
    }

    impl Both {
        #[cpp(constructor, implicit, shim = "both_new")]
        pub safe fn new() -> Self;
        #[cpp(override, bridge = "odd_maybe")]
        pub safe fn maybe(&self, empty: Empty, given: Maybe, more: i8) -> Maybe;
    }

    #[cpp(shim = "call_odd")]
    pub safe fn call_odd(odd: &Odd, results: &mut [i32; 6]);

    #[cpp(send, sync)]
    pub struct Adder {
        held: *mut u8,
    }

    impl Adder {
        #[cpp(closure = "Adder_from_fn")]
        pub safe fn from_fn(closure: fn(i32) -> i32) -> Self;
        #[cpp(copy, shim = "Adder_copy")]
        pub safe fn copy(other: &Self) -> Self;
        #[cpp(shim = "Adder_drop")]
        fn drop(&mut self);
        #[cpp(shim = "Adder_call")]
        pub safe fn call(&self, value: i32) -> i32;
    }

    #[cpp(single_thread)]
    pub struct Notifier {
        held: *mut u8,
    }

    impl Notifier {
        #[cpp(closure = "Notifier_from_fn")]
        pub safe fn from_fn(closure: fn()) -> Self;
        #[cpp(copy, shim = "Notifier_copy")]
        pub safe fn copy(other: &Self) -> Self;
        #[cpp(shim = "Notifier_drop")]
        fn drop(&mut self);
        #[cpp(shim = "Notifier_call")]
        pub safe fn call(&self);
    }

    pub struct Maker {
        held: *mut u8,
    }

    impl Maker {
        #[cpp(closure = "Maker_from_fn")]
        pub safe fn from_fn(closure: fn(Anchor, &i32, Floats, UniquePtr<Anchor>) -> Anchor)
        -> Self;
        #[cpp(shim = "Maker_drop")]
        fn drop(&mut self);
        #[cpp(shim = "Maker_call")]
        pub safe fn call(&self) -> i32;
    }

    pub struct Risky {
        held: *mut u8,
    }

    impl Risky {
        #[cpp(closure = "Risky_from_fn")]
        pub safe fn from_fn(closure: fn(i32) -> Result<Floats>) -> Self;
        #[cpp(shim = "Risky_drop")]
        fn drop(&mut self);
        #[cpp(shim = "Risky_call")]
        pub safe fn call(&self, value: i32) -> i32;
    }

    pub struct Handle {
        id: i32,
    }

    impl Handle {
        #[cpp(constructor, shim = "Handle_new")]
        pub safe fn new(id: i32) -> Self;
        #[cpp(shim = "Handle_drop")]
        fn drop(&mut self);
    }

    pub struct Named {
        name: Anchor,
    }

    impl Named {
        #[cpp(constructor, shim = "Named_new")]
        pub safe fn new(id: i32) -> Self;
        #[cpp(shim = "Named_drop")]
        fn drop(&mut self);
    }

    pub struct Light {
        id: i32,
    }

    impl Light {
        #[cpp(constructor, shim = "Light_new")]
        pub safe fn new(id: i32) -> Self;
        #[cpp(shim = "Light_drop")]
        fn drop(&mut self);
    }

    pub struct Source;

    impl Source {
        #[cpp(pure, bridge = "source_Handle")]
        pub safe fn handle(&self) -> Handle;
        #[cpp(pure, bridge = "source_Named")]
        pub safe fn named(&self) -> Named;
        #[cpp(pure, bridge = "source_Light")]
        pub safe fn light(&self) -> Light;
    }

    #[cpp(shim = "call_source")]
    pub safe fn call_source(source: &Source) -> i32;

    pub struct Namer {
        held: *mut u8,
    }

    impl Namer {
        #[cpp(closure = "Namer_from_fn")]
        pub safe fn from_fn(closure: fn() -> Named) -> Self;
        #[cpp(shim = "Namer_drop")]
        fn drop(&mut self);
        #[cpp(shim = "Namer_call")]
        pub safe fn call(&self) -> i32;
    }

    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    pub struct Entry(pub i32, pub f64);

    pub struct Table {
        entries: [Entry; 3],
        length: i32,
    }

    impl Table {
        #[cpp(constructor, shim = "table_new")]
        pub safe fn new(length: i32) -> Self;
        #[cpp(range = "table_iter")]
        pub safe fn iter(&self) -> impl Iterator<Item = &Entry>;
        #[cpp(range = "table_copies")]
        pub safe fn copies(&self) -> impl Iterator<Item = Entry>;
    }

    #[repr(C)]
    pub struct Countdown(pub i32);

    impl Countdown {
        #[cpp(range = "countdown_iter")]
        pub safe fn iter(&self) -> impl Iterator<Item = Anchor>;
    }

    #[repr(C)]
    pub struct Links(pub [*const i32; 2]);

    impl Links {
        #[cpp(range = "links_iter")]
        pub safe fn iter(&self) -> impl Iterator<Item = *const i32>;
        #[cpp(range = "links_places")]
        pub safe fn places(&self) -> impl Iterator<Item = &*const i32>;
        #[cpp(range = "links_are_set")]
        pub safe fn are_set(&self) -> impl Iterator<Item = bool>;
    }

    #[repr(C)]
    pub struct Pairs(pub [Entry; 2]);

    impl Pairs {
        #[cpp(range = "pairs_iter")]
        pub safe fn iter(&self) -> impl Iterator<Item = (&i32, &f64)>;
    }
}
