//! An override whose result may be an enum, in a module as version 0.1.0 of the header reader wrote it.
//! `scripts/checks/cpp-conventions` checks that x64 MSVC refuses it.
#![allow(missing_docs)]
#![cfg(all(windows, target_arch = "x86_64"))]

#[repr(transparent)]
pub struct Colour(i32);

#[repr(C)]
pub struct Pair(i32, i32);

#[vtabula::cpp(target = "x86_64-pc-windows-msvc")]
pub unsafe mod generated {
    pub struct Palette;

    impl Palette {
        #[cpp(pure)]
        pub safe fn maybe_enum(&self) -> Plain<super::Colour>;
        #[cpp(pure)]
        pub safe fn no_enum(&self) -> Plain<super::Pair>;
    }
}

struct Fixed;

#[vtabula::cpp]
unsafe impl generated::PaletteImpl for Fixed {
    fn maybe_enum(&self) -> Colour {
        Colour(7)
    }

    fn no_enum(&self) -> Pair {
        Pair(1, 2)
    }
}

pub fn subclass() {
    generated::Palette::subclass(Fixed);
}
