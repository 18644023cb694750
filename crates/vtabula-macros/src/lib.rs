//! The attribute macros of `vtabula`. Use them through that crate.
#![forbid(unsafe_code)]

#[cfg(feature = "cpp")]
mod cpp;
mod interface;
mod signature;
mod unique;

/// Lets vtabula's collections and pointers hold a trait's objects, and batch its methods.
#[proc_macro_attribute]
pub fn interface(
    options: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    interface::attribute(options.into(), item.into()).into()
}

/// Continues `#[interface]` with the items that spell out a `dyn` type.
///
/// Where a supertrait leaves an associated type open, rustc reports E0191 in these. No macro can
/// change that message, but its note gives this macro's name, which therefore says what to do.
#[doc(hidden)]
#[proc_macro_derive(name_inherited_types_with_inherits, attributes(interface_input))]
pub fn interface_dyn_types(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    interface::derive(input.into(), interface::dyn_types::expand).into()
}

/// Continues `#[interface]` with the coercion, the views and the loops.
#[doc(hidden)]
#[proc_macro_derive(interface_methods, attributes(interface_input))]
pub fn interface_methods(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    interface::derive(input.into(), interface::expand::expand).into()
}

/// Continues `#[interface]` with a trait's impl for the `dyn` twin of a subtrait.
#[doc(hidden)]
#[proc_macro]
pub fn interface_subtrait(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    interface::twin::inheritance::implement_for_subtrait(input.into()).into()
}

/// Exports a function from a plugin.
#[cfg(feature = "plugin")]
#[proc_macro_attribute]
pub fn export(
    options: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    interface::stable::export::attribute(options.into(), item.into()).into()
}

/// Lets a struct or enum cross between a host and its plugins.
#[cfg(feature = "plugin")]
#[proc_macro_derive(Stable, attributes(vtabula))]
pub fn stable(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    interface::stable::derive::derive(input.into()).into()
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
