#[vtabula::cpp]
pub unsafe mod writer {
    use vtabula::cpp::Own;

    #[cpp(size = 32, align = 8, string = "vtabula_1_libstdcxx_string")]
    pub struct Text;

    #[cpp(size = 24, align = 8, vector = "vtabula_1_libstdcxx_vector_4", element = "i32")]
    pub struct Marks;

    #[cpp(size = 24, align = 8, vector = "vtabula_1_libstdcxx_vector_string", element = "Text")]
    pub struct Words;

    #[cpp(size = 40, align = 8, string = "pooled_string")]
    pub struct PooledText;

    #[cpp(shim = "words")]
    pub safe fn words() -> Words;

    pub struct Label {
        #[cpp(base)]
        pub text: Text,
        #[cpp(safe)]
        pub marks: Marks,
    }

    impl Label {
        #[cpp(constructor, shim = "label_new")]
        pub safe fn new() -> Self;
        #[cpp(virtual)]
        fn drop(&mut self);
        #[cpp(virtual, bridge = "label_find")]
        pub safe fn find(&self, at: OptionalInt, weight: Complex) -> OptionalText;
        #[cpp(shim = "label_call")]
        pub safe fn call(&self) -> Text;
    }

    #[cpp(size = 8, align = 4)]
    pub struct OptionalInt;

    impl OptionalInt {
        #[cpp(shim = "optional_get")]
        pub safe fn get(&self) -> i32;
    }

    #[cpp(size = 8, align = 4)]
    pub struct Complex;

    impl Complex {
        #[cpp(shim = "complex_imaginary")]
        pub safe fn imaginary(&self) -> f32;
    }

    #[cpp(size = 40, align = 8)]
    pub struct OptionalText;

    impl OptionalText {
        #[cpp(constructor, shim = "some_text")]
        pub safe fn some(text: Text) -> Self;
        #[cpp(shim = "some_text_drop")]
        fn drop(&mut self);
    }

    #[cpp(size = 32, align = 8)]
    pub struct Filter;

    impl Filter {
        #[cpp(closure = "filter_from_fn")]
        pub safe fn from_fn(closure: fn(&Text, Text) -> Text) -> Self;
        #[cpp(shim = "filter_drop")]
        fn drop(&mut self);
        #[cpp(shim = "filter_call")]
        pub safe fn call(&self) -> Text;
    }

    #[cpp(size = 48, align = 8)]
    pub struct Index;

    impl Index {
        #[cpp(constructor, shim = "index_new")]
        pub safe fn new() -> Self;
        #[cpp(shim = "index_drop")]
        fn drop(&mut self);
        #[cpp(range = "index_iter")]
        pub safe fn iter(&self) -> impl Iterator<Item = (&Text, &i32)>;
    }

    #[cpp(size = 80, align = 8)]
    pub struct Queue;

    impl Queue {
        #[cpp(constructor, shim = "queue_new")]
        pub safe fn new(length: usize) -> Self;
        #[cpp(shim = "queue_drop")]
        fn drop(&mut self);
        #[cpp(range = "queue_iter")]
        pub safe fn iter(&self) -> impl Iterator<Item = i16>;
    }

    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    pub struct Spot(pub i32, pub i32);

    #[cpp(size = 24, align = 8)]
    pub struct Spots;

    impl Spots {
        #[cpp(constructor, shim = "spots_from_range")]
        fn from_range(start: *const Spot, end: *const Spot) -> Self;
        #[cpp(shim = "spots_drop")]
        fn drop(&mut self);
        #[cpp(shim = "spots_len")]
        safe fn len(&self) -> usize;
        #[cpp(shim = "spots_data")]
        safe fn data(&self) -> *mut Spot;
        #[cpp(range = "spots_iter")]
        pub safe fn iter(&self) -> impl Iterator<Item = &Spot>;
        #[cpp(range = "spots_backwards")]
        pub safe fn backwards(&self) -> impl Iterator<Item = Spot>;
        #[cpp(helper)]
        pub safe fn from_slice(spots: &[Spot]) -> Own<Self>;
        #[cpp(helper)]
        pub safe fn to_vec(&self) -> Vec<Spot>;
        #[cpp(helper)]
        pub fn as_slice(&self) -> &[Spot];
    }
}

#[vtabula::cpp]
pub unsafe mod reader {
    #[cpp(size = 32, align = 8, string = "vtabula_1_libstdcxx_string")]
    pub struct StdString;

    #[cpp(size = 24, align = 8, vector = "vtabula_1_libstdcxx_vector_f32", element = "f32")]
    pub struct Floats;

    #[cpp(shim = "mean")]
    pub safe fn mean(numbers: Floats) -> f32;
}

#[vtabula::cpp]
pub unsafe mod old_abi {
    #[cpp(size = 8, align = 8, string = "old_string", sync)]
    pub struct Text;

    #[cpp(size = 24, align = 8, vector = "old_strings", element = "Text")]
    pub struct Words;

    #[cpp(shim = "old_length")]
    pub safe fn first_length(words: &Words) -> usize;
}
