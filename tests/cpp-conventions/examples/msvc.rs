//! Calls that are right on Linux, and that MSVC may make otherwise. `scripts/checks/cpp-conventions`
//! lists those that each MSVC target must refuse.
#![allow(missing_docs)]

use vtabula::cpp::Init;

#[vtabula::cpp]
pub unsafe mod api {
    /// Nothing shows whether its copy is trivial.
    pub struct Unstated {
        fd: i32,
    }

    impl Unstated {
        #[cpp(shim = "unstated_drop")]
        fn drop(&mut self);
    }

    /// As a generator declares a class, whose `copy` may be trivial.
    #[cpp(size = 4, align = 4)]
    pub struct Generated;

    impl Generated {
        #[cpp(copy, shim = "generated_copy")]
        pub safe fn copy(other: &Self) -> Self;
        #[cpp(shim = "generated_drop")]
        fn drop(&mut self);
    }

    /// Its copy has a body.
    pub struct Copied {
        fd: i32,
    }

    impl Copied {
        #[cpp(copy, shim = "copied_copy")]
        pub safe fn copy(other: &Self) -> Self;
    }

    #[repr(C)]
    pub struct Floats(pub f32, pub f32);

    #[repr(C)]
    pub struct Large(pub [i64; 3]);

    #[cpp(trivial_copy, nontrivial, alignas = 16)]
    pub struct Empty;

    pub struct Api;

    impl Api {
        #[cpp(virtual)]
        pub safe fn take_unstated(&self, value: Unstated);
        #[cpp(virtual)]
        pub safe fn take_generated(&self, value: Generated);
        #[cpp(virtual)]
        pub safe fn take_copied(&self, value: Copied);
        #[cpp(virtual, shim = "take_by_shim")]
        pub safe fn take_by_shim(&self, value: Generated);
        #[cpp(virtual)]
        pub safe fn take_floats(&self, value: Floats);
        #[cpp(virtual)]
        pub safe fn take_empty(&self, value: Empty);
        #[cpp(link_name = "return_unstated")]
        pub safe fn return_unstated() -> Floats;
        #[cpp(link_name = "return_large")]
        pub safe fn return_large() -> Large;
        #[cpp(shim = "shim_unstated")]
        pub safe fn shim_unstated() -> Floats;
        #[cpp(shim = "shim_small")]
        pub safe fn shim_small() -> Plain<super::Odd>;
        #[cpp(shim = "shim_large")]
        pub safe fn shim_large() -> Plain<super::Wide>;
        #[cpp(shim = "shim_stated")]
        pub safe fn shim_stated() -> NonAggregate<super::Odd>;
        #[cpp(shim = "shim_floats")]
        pub safe fn shim_floats(value: Floats);
    }
}

#[repr(C)]
pub struct Odd([u8; 3], u8);

#[repr(C)]
pub struct Wide([i32; 3]);

#[repr(transparent)]
pub struct Colour(i32);

/// As version 0.1.0 of the header reader declared a struct and an enum from elsewhere.
macro_rules! generated {
    ($($condition:meta => $target:tt,)*) => {$(
        #[cfg($condition)]
        #[vtabula::cpp(target = $target)]
        pub unsafe mod generated {
            pub struct Palette;

            impl Palette {
                #[cpp(virtual)]
                pub safe fn maybe_enum(&self) -> Plain<super::Colour>;
                #[cpp(virtual)]
                pub safe fn no_enum(&self) -> Plain<super::Wide>;
                #[cpp(virtual)]
                pub safe fn stated_enum(&self) -> Enum<super::Colour, i32>;
            }
        }
    )*};
}

generated! {
    all(windows, target_arch = "x86_64") => "x86_64-pc-windows-msvc",
    all(windows, target_arch = "x86") => "i686-pc-windows-msvc",
    all(windows, target_arch = "aarch64") => "aarch64-pc-windows-msvc",
}

#[cfg(windows)]
pub fn call_generated(palette: &generated::Palette) {
    palette.maybe_enum();
    palette.no_enum();
    palette.stated_enum();
}

use api::{Api, Copied, Empty, Floats, Generated, Unstated};

pub fn call(
    api: &Api,
    unstated: impl Init<Unstated>,
    generated: &Generated,
    copied: &Copied,
    empty: impl Init<Empty>,
) {
    api.take_unstated(unstated);
    api.take_generated(generated);
    api.take_copied(copied);
    api.take_by_shim(generated);
    api.take_floats(Floats(1.0, 2.0));
    api.take_empty(empty);
    Api::return_unstated();
    Api::return_large();
    Api::shim_unstated();
    Api::shim_small();
    Api::shim_large();
    Api::shim_stated();
    Api::shim_floats(Floats(1.0, 2.0));
}
