//! The classes of `cpp/textbook.cpp`.

#[vtabula::cpp]
pub unsafe mod animals {
    pub struct Animal;

    impl Animal {
        #[cpp(constructor, shim = "animal_new")]
        pub safe fn new() -> Self;
        #[cpp(virtual)]
        fn drop(&mut self);
        #[cpp(virtual, const)]
        pub safe fn speak(&self);
    }

    #[cpp(final)]
    pub struct Dog {
        #[cpp(base)]
        pub animal: Animal,
    }

    impl Dog {
        #[cpp(constructor, shim = "dog_new")]
        pub safe fn new() -> Self;
        /// `Dog` is `final`, so this call is a direct one.
        #[cpp(override, const, link_name = "_ZNK3Dog5speakEv")]
        pub safe fn speak(&self);
    }

    #[cpp(shim = "make_speak")]
    pub safe fn make_speak(animal: &Animal);
}

#[vtabula::cpp]
pub unsafe mod shapes {
    use vtabula::cpp::UniquePtr;

    pub struct Shape;

    impl Shape {
        #[cpp(virtual)]
        fn drop(&mut self);
        #[cpp(pure, const)]
        pub safe fn area(&self) -> f64;
    }

    pub struct Circle {
        #[cpp(base)]
        pub shape: Shape,
        #[cpp(safe)]
        pub radius: f64,
    }

    impl Circle {
        #[cpp(constructor, shim = "circle_new")]
        pub safe fn new(radius: f64) -> Self;
        #[cpp(override, const)]
        pub safe fn area(&self) -> f64;
    }

    /// Holds a `std::vector<std::unique_ptr<Shape>>`.
    pub struct Drawing {
        shapes: [usize; 3],
    }

    impl Drawing {
        #[cpp(constructor, shim = "drawing_new")]
        pub safe fn new() -> Self;
        #[cpp(shim = "drawing_drop")]
        fn drop(&mut self);
        /// # Safety
        /// `shape` is not null.
        #[cpp(link_name = "_ZN7Drawing3addESt10unique_ptrI5ShapeSt14default_deleteIS1_EE")]
        pub fn add(&self, shape: UniquePtr<Shape>);
        #[cpp(const, link_name = "_ZNK7Drawing4areaEv")]
        pub safe fn area(&self) -> f64;
    }
}

#[vtabula::cpp]
pub unsafe mod office {
    #[cpp(single_thread)]
    pub struct Report;

    impl Report {
        #[cpp(constructor, shim = "report_new")]
        pub safe fn new() -> Self;
        #[cpp(virtual, shim = "report_drop")]
        fn drop(&mut self);
        #[cpp(const, link_name = "_ZNK6Report5printEv")]
        pub safe fn print(&self);
        #[cpp(pure, const)]
        safe fn body(&self);
        #[cpp(virtual, const)]
        safe fn footer(&self);
    }

    /// It has no virtual destructor. An object can be lent as a `Careless`, but not owned as one:
    ///
    /// ```compile_fail,E0277
    /// use textbook::{Worker, office::Careless};
    ///
    /// Careless::subclass(Worker).upcast::<Careless>();
    /// ```
    pub struct Careless;

    impl Careless {
        #[cpp(pure, const)]
        pub safe fn work(&self);
    }

    #[cpp(shim = "put_to_work")]
    pub safe fn put_to_work(worker: &Careless);
}

macro_rules! sizes {
    ($($method:ident)*) => {
        #[vtabula::cpp]
        pub unsafe mod sizes {
            #[cpp]
            use super::office::Careless;
            #[cpp]
            use super::shapes::Shape;

            pub struct One {
                value: i32,
            }

            impl One {
                #[cpp(virtual)]
                pub safe fn only(&self);
            }

            pub struct Fifty {
                value: i32,
            }

            impl Fifty {
                $(#[cpp(virtual)] pub safe fn $method(&self);)*
            }

            #[cpp(name = "TwoBases")]
            pub struct TwoBases {
                #[cpp(base)]
                pub shape: Shape,
                #[cpp(base)]
                pub careless: Careless,
            }

            #[cpp(shim = "size_of_one")]
            pub safe fn size_of_one() -> usize;
            #[cpp(shim = "size_of_fifty")]
            pub safe fn size_of_fifty() -> usize;
            #[cpp(shim = "size_of_two_bases")]
            pub safe fn size_of_two_bases() -> usize;
        }
    };
}

sizes! {
    a0 a1 a2 a3 a4 b0 b1 b2 b3 b4 c0 c1 c2 c3 c4 d0 d1 d2 d3 d4 e0 e1 e2 e3 e4
    f0 f1 f2 f3 f4 g0 g1 g2 g3 g4 h0 h1 h2 h3 h4 i0 i1 i2 i3 i4 j0 j1 j2 j3 j4
}
