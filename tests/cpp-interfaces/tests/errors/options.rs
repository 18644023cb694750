#[vtabula::cpp]
unsafe mod forms {
    pub struct List;

    impl List {
        #[cpp(closure = "list_from_fn")]
        pub fn from_fn(closure: extern "C" fn()) -> Self;
        #[cpp(range = "list_iter")]
        pub fn iter(&self) -> i32;
        #[cpp(helper)]
        pub safe fn as_slice(&self) -> &[i32];
    }

    #[cpp(size = 24, align = 8, vector = "marks")]
    pub struct Marks;
}

#[vtabula::cpp]
unsafe mod meanings {
    pub struct List;

    impl List {
        #[cpp(virtual, implicit)]
        fn drop(&mut self);
        #[cpp(closure = "list_from_fn")]
        pub fn from_fn(closure: fn() -> Result<i32>) -> Self;
        #[cpp(range = "list_iter")]
        pub fn iter(&self) -> impl Iterator<Item = (&i32, i32)>;
        #[cpp(bridge = "list_len")]
        pub fn len(&self) -> usize;
        #[cpp(helper)]
        pub fn as_slice(&self) -> &[List];
    }

    #[cpp(size = 40, align = 8, vector = "flags", element = "bool")]
    pub struct Flags;

    #[cpp(string = "text")]
    pub struct Text;

    #[cpp(size = 24, align = 8, vector = "vtabula_1_libstdcxx_vector_4", element = "f32")]
    pub struct Floats;
}

#[vtabula::cpp]
unsafe mod shared {
    pub struct Pair;

    impl Pair {
        #[cpp(pure, bridge = "pair_get")]
        pub safe fn first(&self) -> i32;
        #[cpp(pure, bridge = "pair_get")]
        pub safe fn second(&self) -> i32;
    }
}

struct Ones;

#[vtabula::cpp]
impl shared::PairImpl for Ones {
    fn first(&self) -> i32 {
        1
    }
}

#[vtabula::cpp]
unsafe mod items {
    pub struct Pairs;

    impl Pairs {
        #[cpp(range = "pairs_iter")]
        pub fn iter(&self) -> impl Iterator<Item = super::shared::Pair>;
    }
}

#[vtabula::cpp(unknown)]
unsafe mod on_a_module {}

#[vtabula::cpp]
unsafe mod on_items {
    #[cpp(unknown)]
    pub struct Class;

    pub struct Holder {
        #[cpp(unknown)]
        field: i32,
    }

    #[cpp(pod, non_pod)]
    pub struct Both;
}

fn main() {}
