//! Which C++ ABI each Rust target has.

/// Defines a macro that tells `#[cpp]` the target, which a procedural macro cannot see.
macro_rules! targets {
    ($dollar:tt $($triple:literal: $condition:meta,)*) => {
        $(
            #[cfg($condition)]
            #[doc(hidden)]
            #[macro_export]
            macro_rules! __vtabula_with_target {
                ($dollar($dollar input:tt)*) => {
                    $dollar crate::__private::cpp_continue! { $triple $dollar($dollar input)* }
                };
            }
        )*
        #[cfg(not(any($($condition),*)))]
        #[doc(hidden)]
        #[macro_export]
        macro_rules! __vtabula_with_target {
            ($dollar($dollar input:tt)*) => {
                ::core::compile_error! { "`#[cpp]` does not know the C++ ABI of this target" }
            };
        }
    };
}

targets! { $
    "x86_64-unknown-linux-gnu": all(
        target_arch = "x86_64",
        target_pointer_width = "64",
        any(target_os = "linux", target_os = "android", target_os = "freebsd"),
    ),
    "i686-unknown-linux-gnu": all(target_arch = "x86", target_os = "linux"),
    "aarch64-unknown-linux-gnu": all(
        target_arch = "aarch64",
        target_pointer_width = "64",
        target_endian = "little",
        any(target_os = "linux", target_os = "android", target_os = "freebsd"),
    ),
    "x86_64-apple-darwin": all(target_arch = "x86_64", target_vendor = "apple"),
    "aarch64-apple-darwin":
        all(target_arch = "aarch64", target_pointer_width = "64", target_vendor = "apple"),
    "x86_64-pc-windows-msvc": all(target_arch = "x86_64", target_env = "msvc"),
    "i686-pc-windows-msvc": all(target_arch = "x86", target_env = "msvc"),
    "aarch64-pc-windows-msvc": all(target_arch = "aarch64", target_env = "msvc"),
}
