//! The attribute macros of `vtabula`. Use them through that crate.
#![forbid(unsafe_code)]

#[cfg(feature = "cpp")]
mod cpp;
mod interface;

/// Lets vtabula's collections and pointers hold a trait's objects, and batch its methods.
#[proc_macro_attribute]
pub fn interface(
    options: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    interface::attribute(options.into(), item.into()).into()
}

/// Declares C++ classes to call and subclass. The `vtabula::cpp` module describes the syntax.
#[cfg(feature = "cpp")]
#[proc_macro_attribute]
pub fn cpp(
    options: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    cpp::attribute(options.into(), item.into()).into()
}

/// Continues `#[cpp]` once the target is known.
#[cfg(feature = "cpp")]
#[doc(hidden)]
#[proc_macro]
pub fn cpp_continue(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    cpp::continuation(input.into()).into()
}
