//! Symbols of the C++ runtime, which a program that only implements an interface may lack.

/// The address of a symbol, or null if nothing in the program defines it.
///
/// Stable Rust has no weak references, so the address is read from a word laid down in assembly.
#[doc(hidden)]
#[macro_export]
#[cfg(not(any(target_vendor = "apple", windows)))]
macro_rules! __vtabula_optional_symbol {
    ($name:literal) => {{
        mod word {
            ::core::arch::global_asm!(
                concat!(".ifndef vtabula.", $name),
                concat!(
                    ".pushsection .data.rel.ro.vtabula,\"awG\",%progbits,vtabula.",
                    $name,
                    ",comdat"
                ),
                concat!(".weak ", $name),
                concat!(".weak vtabula.", $name),
                ".p2align 3",
                concat!("vtabula.", $name, ": .dc.a ", $name),
                ".popsection",
                ".endif",
            );
        }
        unsafe extern "C" {
            #[link_name = concat!("vtabula.", $name)]
            safe static WORD: *const ();
        }
        WORD
    }};
}

/// The address of a symbol of the C++ runtime, or null in a program without one.
#[cfg(not(any(target_vendor = "apple", windows)))]
macro_rules! runtime_symbol {
    ($name:literal) => {
        crate::__vtabula_optional_symbol!($name)
    };
}

/// The address of a symbol of the C++ runtime, which is part of the system.
#[cfg(any(target_vendor = "apple", windows))]
macro_rules! runtime_symbol {
    ($name:literal) => {{
        #[cfg_attr(target_vendor = "apple", link(name = "c++"))]
        unsafe extern "C" {
            #[link_name = $name]
            static SYMBOL: u8;
        }
        (&raw const SYMBOL).cast::<()>()
    }};
}

pub(super) use runtime_symbol;
