//! A function that C++ calls: from its raw parameters to a call of Rust code, and back.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Lifetime;
use vtabula_abi::Upcast;
use vtabula_abi::rules::calls::{Argument, Lowering, ResultAddress};

use super::signature::{Signature, Value, rust_abi};
use super::{API, PRIVATE, RESULT, adjustment, local};
use crate::cpp::analysis::convention::Route;
use crate::cpp::types::{Passing, map_lifetimes, with_static_lifetimes};

pub struct Entry<'s, 'a> {
    signature: &'s Signature<'a>,
    pub lowering: &'a Lowering,
    /// From the class that Rust returns to the one that the caller expects.
    result_adjustment: Upcast,
}

impl<'s, 'a> Entry<'s, 'a> {
    pub fn new(signature: &'s Signature<'a>, result_adjustment: Upcast) -> Self {
        let lowering = signature.lower(Route::of_slot(signature.function));
        let lowering = lowering.expect("only what Rust can take is offered to it");
        Self { signature, lowering, result_adjustment }
    }

    /// Defines the function. `body` has the receiver as `this`.
    pub fn define(&self, name_and_generics: &TokenStream, body: &TokenStream) -> TokenStream {
        let Self { signature, lowering, result_adjustment } = self;
        let (this, place) = (local("this"), local("place"));
        // A pointer to a generic function needs a value for each lifetime that is not elided.
        let raw = |ty: &syn::Type| with_static_lifetimes(ty, |lifetime| lifetime.ident != "_");
        let mut parameters = vec![quote!(#this: *mut u8)];
        let result = match &signature.result {
            None => quote!(()),
            Some(Value { ty, .. }) if lowering.result_address.is_some() => {
                let ty = with_static_lifetimes(ty, |_| true);
                let is_second = lowering.result_address == Some(ResultAddress::AfterThis);
                parameters.insert(usize::from(is_second), quote!(#place: *mut #ty));
                quote!(*mut #ty)
            }
            Some(_) if !result_adjustment.is_identity() => quote!(*mut u8),
            Some(value) => with_static_lifetimes(&value.raw_type(Argument::AsInC), |_| true)
                .into_token_stream(),
        };
        for (parameter, &argument) in signature.parameters.iter().zip(&lowering.arguments) {
            let (name, ty) = (&parameter.name, raw(&parameter.raw_type(argument)));
            parameters.push(quote!(#name: #ty));
        }
        let convention = rust_abi(lowering, signature.function.throws);
        quote! {
            #[allow(improper_ctypes_definitions, unused_unsafe, clippy::all)]
            unsafe #convention fn #name_and_generics(#(#parameters),*) -> #result {
                unsafe { #body }
            }
        }
    }

    /// Makes the call that `call` writes for the arguments, and gives its result as C++ expects it. If
    /// the function throws, that is in a `Result`.
    pub fn forward(&self, call: impl FnOnce(TokenStream) -> TokenStream) -> TokenStream {
        let Self { signature, lowering, result_adjustment } = self;
        let (place, result) = (local("place"), local("result"));
        let (mut statements, mut arguments) = (quote!(), Vec::new());
        for (parameter, &argument) in signature.parameters.iter().zip(&lowering.arguments) {
            let Value { name, ty, passing, .. } = parameter;
            if argument == Argument::Bytes {
                statements.extend(quote! {
                    let mut #name = #name;
                    let #name = (&raw mut #name).cast::<#ty>();
                });
            }
            if *passing == Passing::Object && lowering.callee_destroys {
                let adopted = local("adopted");
                statements.extend(quote!(let #adopted = #PRIVATE::Part::adopt(#name);));
            }
            let passed = match passing {
                Passing::Object => quote!(&*#name),
                Passing::Unique => quote!(::core::mem::take(&mut *#name)),
                _ if argument == Argument::Address => quote!(#name.read()),
                Passing::Scalar | Passing::Plain => parameter.to_declared(name),
            };
            arguments.push(free_lifetimes(ty, passed, |lifetime| lifetime.ident != "_"));
        }
        let call = call(quote!(#(#arguments),*));
        let throws = signature.function.throws;
        if signature.built_result().is_some() {
            let built = quote!(#API::TryInit::build(#call, #place));
            return if throws {
                quote!({ #statements #built?; #RESULT::Ok(#place) })
            } else {
                quote!({ #statements #PRIVATE::infallible(#built); #place })
            };
        }
        let free = signature.result.as_ref().map(|value| {
            let freed = free_lifetimes(&value.ty, quote!(#result), |_| true);
            let ty = with_static_lifetimes(&value.ty, |_| true);
            quote!(let #result: #ty = #freed;)
        });
        let finish = if lowering.result_address.is_some() {
            quote!({ #place.write(#result); #place })
        } else if result_adjustment.is_identity() {
            signature.result.as_ref().map_or(quote!(#result), |value| value.to_raw(&result))
        } else {
            let to_base = adjustment(*result_adjustment);
            quote!(#PRIVATE::covariant(#result, #to_base))
        };
        if throws {
            quote!({ #statements let #result = #call?; #free #RESULT::Ok(#finish) })
        } else {
            quote!({ #statements let #result = #call; #free #finish })
        }
    }

    /// Keeps a panic in `body` from C++, and throws the `Err` that it gives.
    pub fn guard(&self, body: &TokenStream) -> TokenStream {
        if self.signature.function.throws {
            let exceptions = self.signature.exceptions();
            quote!(#exceptions.throwing(|| #body))
        } else {
            quote!(#PRIVATE::abort_on_unwind(|| #body))
        }
    }
}

/// `value` with whatever lifetimes are expected of it. The function's own types say `'static` for some,
/// which would otherwise be demanded of a Rust value that borrows.
fn free_lifetimes(
    ty: &syn::Type,
    value: TokenStream,
    is_static: fn(&Lifetime) -> bool,
) -> TokenStream {
    let mut has_lifetime = false;
    map_lifetimes(ty, |lifetime| has_lifetime |= is_static(lifetime));
    if has_lifetime { quote!(::core::mem::transmute::<_, _>(#value)) } else { value }
}
