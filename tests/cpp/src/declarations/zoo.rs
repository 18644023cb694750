#[vtabula::cpp]
pub unsafe mod zoo {
    use std::ffi::{c_char, c_int};

    use vtabula::cpp::Own;

    #[cpp(name = "zoo::Animal")]
    pub struct Animal {
        #[cpp(safe)]
        pub age: c_int,
        pub tag: c_char,
    }

    impl Animal {
        #[cpp(constructor, shim = "animal_new")]
        pub safe fn new(age: c_int) -> Self;
        #[cpp(virtual, shim = "animal_drop")]
        fn drop(&mut self);
        #[cpp(pure, const)]
        pub safe fn legs(&self) -> c_int;
        #[cpp(virtual, const)]
        pub safe fn kind(&self) -> *const c_char;
        #[cpp(virtual)]
        pub safe fn eat(&self, grams: c_int) -> c_int;
        #[cpp(virtual, name = "eat")]
        pub safe fn eat_kilograms(&self, kilograms: f64) -> c_int;
        #[cpp(link_name(
            itanium = "_ZN3zoo6Animal8birthdayEv",
            msvc = "?birthday@Animal@zoo@@QEAAHXZ"
        ))]
        pub safe fn birthday(&self) -> c_int;
        #[cpp(link_name(itanium = "_ZN3zoo6Animal6oldestEv", msvc = "?oldest@Animal@zoo@@SAHXZ"))]
        pub safe fn oldest() -> c_int;
        #[cpp(virtual)]
        safe fn aged(&self, years: c_int) -> c_int;
    }

    #[cpp(name = "zoo::Pet")]
    pub struct Pet {
        #[cpp(safe)]
        pub charm: c_int,
    }

    impl Pet {
        #[cpp(constructor, shim = "pet_new")]
        pub safe fn new() -> Self;
        #[cpp(virtual)]
        fn drop(&mut self);
        #[cpp(virtual, const)]
        pub safe fn cuteness(&self) -> c_int;
        #[cpp(virtual, name = "self")]
        pub safe fn itself(&self) -> Option<&Pet>;
    }

    #[cpp(name = "zoo::Collar")]
    pub struct Collar {
        #[cpp(safe)]
        pub number: c_int,
    }

    impl Collar {
        #[cpp(constructor, shim = "collar_new")]
        pub safe fn new() -> Self;
    }

    #[cpp(name = "zoo::Listener")]
    pub struct Listener;

    impl Listener {
        #[cpp(pure)]
        pub safe fn heard(&self, volume: c_int) -> c_int;
    }

    #[cpp(name = "zoo::Counted")]
    pub struct Counted;

    impl Counted {
        #[cpp(pure)]
        pub fn release(this: *mut Self);
    }

    #[cpp(name = "zoo::Pooled", new = "pooled_allocate", delete = "pooled_free")]
    pub struct Pooled;

    impl Pooled {
        #[cpp(constructor, shim = "pooled_new")]
        pub safe fn new() -> Self;
        #[cpp(virtual)]
        fn drop(&mut self);
    }

    #[cpp(name = "zoo::Arena", new = "arena_allocate", delete = "arena_free")]
    pub struct Arena {
        #[cpp(virtual)]
        pub pooled: Pooled,
    }

    #[cpp(name = "zoo::Tenant")]
    pub struct Tenant {
        #[cpp(virtual)]
        pub pooled: Pooled,
        #[cpp(base)]
        pub arena: Arena,
    }

    impl Tenant {
        #[cpp(constructor, shim = "tenant_new")]
        pub safe fn new() -> Self;
    }

    #[cpp(name = "zoo::Shared")]
    pub struct Shared {
        count: c_int,
    }

    impl Shared {
        #[cpp(constructor, shim = "shared_new")]
        pub safe fn new() -> Self;
        #[cpp(virtual)]
        pub fn release(this: *mut Self);
        #[cpp(virtual)]
        fn drop(&mut self);
    }

    #[cpp(name = "zoo::Node")]
    pub struct Node {
        #[cpp(safe)]
        pub value: c_int,
    }

    impl Node {
        #[cpp(virtual)]
        fn drop(&mut self);
        #[cpp(virtual, const)]
        pub safe fn id(&self) -> c_int;
    }

    #[cpp(name = "zoo::Left")]
    pub struct Left {
        #[cpp(virtual)]
        pub node: Node,
        l: c_int,
    }

    impl Left {
        #[cpp(virtual, const)]
        pub safe fn leftmost(&self) -> c_int;
    }

    #[cpp(name = "zoo::Right")]
    pub struct Right {
        #[cpp(virtual)]
        pub node: Node,
        #[cpp(safe)]
        pub r: c_int,
    }

    impl Right {
        #[cpp(override, const)]
        pub safe fn id(&self) -> c_int;
    }

    #[cpp(name = "zoo::Diamond")]
    pub struct Diamond {
        #[cpp(base)]
        pub left: Left,
        #[cpp(base)]
        pub right: Right,
        #[cpp(safe)]
        pub d: c_int,
    }

    impl Diamond {
        #[cpp(
            constructor,
            link_name(itanium = "_ZN3zoo7DiamondC1Ev", msvc = "??0Diamond@zoo@@QEAA@XZ")
        )]
        pub safe fn new() -> Self;
    }

    #[cpp(alignas = 16)]
    pub struct Vector;

    impl Vector {
        #[cpp(constructor, shim = "vector_new")]
        pub safe fn new() -> Self;
        #[cpp(virtual)]
        fn drop(&mut self);
    }

    #[cpp(shim = "delete_vector")]
    pub safe fn delete_vector(vector: Own<Vector>);
    #[cpp(shim = "unmatched_aligned_allocations")]
    pub safe fn unmatched_aligned_allocations() -> c_int;
    #[cpp(shim = "make_dog")]
    pub safe fn make_dog() -> Own<Animal>;
    #[cpp(shim = "make_hidden")]
    pub safe fn make_hidden() -> Own<Pet>;
    #[cpp(shim = "make_cat")]
    pub safe fn make_cat() -> Own<Animal>;
    #[cpp(shim = "make_diamond")]
    pub safe fn make_diamond() -> Own<Node>;
    #[cpp(shim = "count_legs")]
    pub safe fn count_legs(animal: &Animal) -> c_int;
    #[cpp(shim = "feed")]
    pub safe fn feed(animal: &Animal) -> c_int;
    #[cpp(shim = "admire")]
    pub safe fn admire(pet: &Pet) -> c_int;
    #[cpp(shim = "self_of")]
    pub safe fn self_of(pet: &Pet) -> *mut Pet;
    #[cpp(shim = "identify")]
    pub safe fn identify(node: &Node) -> c_int;
    #[cpp(shim = "shout")]
    pub safe fn shout(listener: &Listener) -> c_int;
    #[cpp(shim = "release")]
    pub fn release(counted: *mut Counted);
    #[cpp(shim = "delete_animal")]
    pub safe fn delete_animal(animal: Own<Animal>);
    #[cpp(shim = "delete_pet")]
    pub safe fn delete_pet(pet: Own<Pet>);
    #[cpp(shim = "delete_node")]
    pub safe fn delete_node(node: Own<Node>);
    #[cpp(shim = "delete_pooled")]
    pub safe fn delete_pooled(pooled: Own<Pooled>);
    #[cpp(shim = "destroy_then_free")]
    pub safe fn destroy_then_free(pet: Own<Pet>);
    #[cpp(shim = "as_pet")]
    pub safe fn as_pet(animal: &Animal) -> Option<&Pet>;
    #[cpp(shim = "as_listener")]
    pub safe fn as_listener(pet: &Pet) -> Option<&Listener>;
    #[cpp(shim = "as_right")]
    pub safe fn as_right(node: &Node) -> Option<&Right>;
    #[cpp(shim = "as_void")]
    pub safe fn as_void(pet: &Pet) -> *mut std::ffi::c_void;
    #[cpp(shim = "type_of")]
    pub safe fn type_of(pet: &Pet) -> *const c_char;
}

/// Classes whose bases are in another module.
#[vtabula::cpp]
pub unsafe mod kennel {
    #[cpp]
    use super::zoo::{Animal, Pet};

    #[cpp(name = "zoo::Dog")]
    pub struct Dog {
        #[cpp(base)]
        pub animal: Animal,
        #[cpp(base)]
        pub pet: Pet,
        #[cpp(safe)]
        pub tricks: i16,
    }

    impl Dog {
        #[cpp(constructor, shim = "dog_new")]
        pub safe fn new() -> Self;
        #[cpp(override)]
        fn drop(&mut self);
        #[cpp(override, const)]
        pub safe fn legs(&self) -> i32;
        #[cpp(final, const)]
        #[cpp(link_name(itanium = "_ZNK3zoo3Dog8cutenessEv", msvc = "?cuteness@Dog@zoo@@UEBAHXZ"))]
        pub safe fn cuteness(&self) -> i32;
        #[cpp(override)]
        pub safe fn itself(&self) -> Option<&Dog>;
    }

    #[cpp(name = "zoo::Cat")]
    pub struct Cat {
        #[cpp(base)]
        pub animal: Animal,
        #[cpp(safe)]
        pub lives: i8,
    }

    impl Cat {
        #[cpp(override, const)]
        pub safe fn legs(&self) -> i32;
    }

    #[cpp(shim = "as_dog")]
    pub safe fn as_dog(pet: &Pet) -> Option<&Dog>;
}
