#[vtabula::cpp(exceptions = "test_exceptions")]
pub unsafe mod values {
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    pub struct Point {
        pub x: f32,
        pub y: f32,
    }

    impl Point {
        #[cpp(shim = "point_scale")]
        pub safe fn scale(&mut self, by: f32);

        pub fn sum(self) -> f32 {
            self.x + self.y
        }
    }

    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    pub struct Triple(pub [i64; 3]);

    #[repr(u8)]
    pub enum Colour {
        Red,
        Green,
    }

    pub struct Anchor {
        itself: *const Anchor,
        value: i32,
    }

    impl Anchor {
        #[cpp(constructor, shim = "anchor_new")]
        pub safe fn new(value: i32) -> Self;
        #[cpp(copy, shim = "anchor_copy")]
        pub safe fn copy(other: &Self) -> Self;
        #[cpp(shim = "anchor_drop")]
        fn drop(&mut self);
        #[cpp(shim = "anchor_get")]
        pub safe fn get(&self) -> i32;
    }

    pub struct Failure {
        #[cpp(safe)]
        pub code: i32,
    }

    pub struct Mixer;

    impl Mixer {
        #[cpp(constructor, shim = "mixer_new")]
        pub safe fn new() -> Self;
        #[cpp(constructor, shim = "mixer_checked")]
        pub safe fn checked(code: i32) -> Result<Self>;
        #[cpp(virtual)]
        fn drop(&mut self);
        #[cpp(virtual)]
        pub safe fn swap(&self, point: Point) -> Point;
        #[cpp(virtual)]
        pub safe fn spread(&self, small: i8, triple: Triple, real: f64) -> Triple;
        #[cpp(virtual)]
        pub safe fn add(&self, first: i32, second: Anchor, third: f64, fourth: i64) -> Anchor;
        #[cpp(virtual)]
        pub safe fn next(&self, colour: Colour, skip: bool) -> Colour;
        #[cpp(virtual)]
        pub safe fn risky(&self, code: i32) -> Result<i32>;
        #[cpp(virtual)]
        pub safe fn risky_anchor(&self, code: i32) -> Result<Anchor>;
    }

    pub struct Trader;

    impl Trader {
        #[cpp(constructor, shim = "trader_new")]
        pub safe fn new() -> Self;
        #[cpp(virtual)]
        fn drop(&mut self);
        #[cpp(virtual)]
        pub safe fn trade(&self, kept: Held, extra: i32, spent: Held) -> Held;
    }

    pub type Held = vtabula::cpp::UniquePtr<Anchor>;

    #[cpp(shim = "call_trade")]
    pub safe fn call_trade(trader: &Trader) -> i32;
    #[cpp(link_name(itanium = "_Z5twice6Anchor", msvc = "?twice@@YA?AUAnchor@@U1@@Z"))]
    pub safe fn twice(anchor: Anchor) -> Anchor;
    #[cpp(shim = "risky_shim")]
    pub safe fn risky_shim(mixer: &Mixer, code: i32) -> Result<i32>;
    #[cpp(shim = "call_swap")]
    pub safe fn call_swap(mixer: &Mixer) -> f32;
    #[cpp(shim = "call_spread")]
    pub safe fn call_spread(mixer: &Mixer) -> i64;
    #[cpp(shim = "call_add")]
    pub safe fn call_add(mixer: &Mixer) -> i32;
    #[cpp(shim = "call_risky")]
    pub safe fn call_risky(mixer: &Mixer, code: i32) -> i32;
    #[cpp(shim = "throw_unannounced")]
    pub safe fn throw_unannounced();
    #[cpp(shim = "catch_around")]
    pub safe fn catch_around(callback: extern "C-unwind" fn()) -> i32;
    #[cpp(shim = "swallow")]
    pub safe fn swallow(mixer: &Mixer);
}
