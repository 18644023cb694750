//! What `batch()` and `calls()` return: one struct, with a set of methods for each of the two modes.
//!
//! A view's method cannot name its arguments' types, because a `where` clause cannot have an elided
//! lifetime, and a macro cannot see the one in `Cow<str>`. A function pointer type may have one. So
//! each argument and the result is a type parameter, and the bound `FnPointer: FnOnce(..)` ties those to
//! the method's [`FnPointer`](super::fn_pointer::FnPointer). All bounds are then checked at the call.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{TraitItemFn, Type, Visibility};

use super::arguments::typed_arguments;
use super::attributes;
use super::fn_pointer::FnPointer;
use super::method::{Argument, Method, Passing, Refusal, Refused};
use super::object::Object;
use super::tokens::{generated, nested_pairs, ungrouped};
use crate::signature::is_unsafe;

pub(super) fn views(
    object: &Object,
    methods: &[Method],
    refused: &[Refused],
    visibility: &Visibility,
) -> TokenStream {
    let Object { parameters, implementor_predicates, name, .. } = object;
    let mut direct_calls = Vec::new();
    let (mut on_every_element, mut on_listed_calls) = (Vec::new(), Vec::new());
    for method in methods {
        direct_calls.push(direct_call(method, name));
        on_every_element.push(match method.refusal_to_share() {
            None => every_element(method),
            Some(refusal) => refusing(method.source, method.name, refusal, method.arguments.len()),
        });
        on_listed_calls.push(match method.refusal_to_list() {
            None => listed_calls(method),
            Some(refusal) => refusing(method.source, method.name, refusal, 1),
        });
    }
    for &Refused { source, name, refusal } in
        refused.iter().filter(|it| it.source.sig.receiver().is_some())
    {
        on_every_element.push(refusing(
            source,
            name,
            refusal,
            typed_arguments(&source.sig).count(),
        ));
        on_listed_calls.push(refusing(source, name, refusal, 1));
    }

    let maybe_sized = quote!(?::core::marker::Sized);
    let generics = quote!(<__Dyn: #maybe_sized, __Mode, __Source, __Next: #maybe_sized>);
    let view = quote!(__Batch<__Dyn, __Mode, __Source, __Next>);
    // `__Self` is the elements' own `dyn` type, which may be that of a subtrait.
    let parameters = quote! {
        '__object, #parameters __Self: #maybe_sized + #name,
        __Source: __batch::Source<Object = __Self>, __Next: #maybe_sized,
    };
    let ty = object.ty_of_implementor(quote!('__object));
    quote! {
        #[repr(C)]
        #visibility struct __Batch #generics(__batch::Chain<__Dyn, __Mode, __Source, __Next>);

        impl #generics ::core::ops::Deref for #view {
            type Target = __Next;
            #[inline(always)]
            fn deref(&self) -> &__Next { self.0.next() }
        }

        impl #generics ::core::ops::DerefMut for #view {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut __Next { self.0.next_mut() }
        }

        impl<#parameters __Mode> __Batch<#ty, __Mode, __Source, __Next>
        where #implementor_predicates
        {
            #(#direct_calls)*
        }

        impl<#parameters> __Batch<#ty, __batch::EveryElement, __Source, __Next>
        where #implementor_predicates
        {
            #(#on_every_element)*
        }

        impl<#parameters> __Batch<#ty, __batch::ListedCalls, __Source, __Next>
        where #implementor_predicates __Source::Container: __batch::Keyed
        {
            #(#on_listed_calls)*
        }
    }
}

fn direct_call_name(method: &Method) -> Ident {
    format_ident!("__direct{}", method.index)
}

/// A function that gives the pointer to an ordinary call of the method. This is the proof of the
/// view: it is safe code, and the view's method builds only for arguments that the pointer takes.
fn direct_call(method: &Method, trait_name: &TokenStream) -> TokenStream {
    let (attributes, name) =
        (attributes::conditions_and_lints(&method.source.attrs), direct_call_name(method));
    let FnPointer { ty, lifetimes, predicates, .. } = &method.pointer;
    let (parameters, call) = method.untyped_call(trait_name);
    let proofs = [reborrow_proof(method, trait_name), repeat_proof(method, trait_name)];
    quote! {
        #attributes
        #[inline(always)]
        fn #name<#(#lifetimes),*>() -> #ty where #predicates {
            #(#proofs)*
            |__receiver, __arguments| {
                let __call = |#parameters| (#call,);
                __call(__receiver, __arguments)
            }
        }
    }
}

/// Code that builds only if each `&mut` that elements share is free again after the call.
fn reborrow_proof(method: &Method, trait_name: &TokenStream) -> Option<TokenStream> {
    let reborrowed = method.arguments.iter().filter(|argument| argument.is_reborrowed);
    let reborrowed: Vec<_> = reborrowed.map(|argument| &argument.local).collect();
    if reborrowed.is_empty() || method.refusal_to_share().is_some() {
        return None;
    }
    let passed = method.arguments.iter().map(|Argument { local, is_reborrowed, .. }| {
        if *is_reborrowed { quote!(&mut *#local) } else { quote!(#local) }
    });
    let (ty, (parameters, _)) = (&method.pointer.ty, method.untyped_call(trait_name));
    let call = method.call(trait_name, passed);
    Some(quote! {
        let _: #ty = |#parameters| {
            let __result = (#call,);
            let __free_again = (#(#reborrowed,)*);
            __result
        };
    })
}

/// Code that builds only if a generic result needs nothing of how long `&mut self` is borrowed.
fn repeat_proof(method: &Method, trait_name: &TokenStream) -> Option<TokenStream> {
    let FnPointer { has_generic_result, ty_without_result, .. } = &method.pointer;
    let (parameters, call) = method.untyped_call(trait_name);
    let is_needed =
        method.takes_mut_self && *has_generic_result && method.refusal_to_list().is_none();
    is_needed.then(|| quote!(let _: #ty_without_result = |#parameters| { let _ = #call; };))
}

/// What differs between the view's two methods for one of the trait's: that of `batch()` and of `calls()`.
struct ViewMethod {
    /// Type parameters beside those for the arguments and the result.
    generics: TokenStream,
    inputs: TokenStream,
    bounds: TokenStream,
    /// The type inside `Results`.
    call_type: TokenStream,
    /// The library's function that starts the call, and its last argument.
    start: TokenStream,
    start_with: TokenStream,
}

fn result_alias(method: &Method) -> TokenStream {
    if method.result.is_some() { quote!(__Result) } else { quote!(()) }
}

fn value_types(method: &Method) -> TokenStream {
    nested_pairs(method.arguments.iter().map(|argument| &argument.alias))
}

/// `FnOnce(..) -> ..` with the view's types, for a receiver of this lifetime.
fn callable(method: &Method, lifetime: TokenStream) -> TokenStream {
    let (values, result) = (value_types(method), result_alias(method));
    let mutability = method.takes_mut_self.then(|| quote!(mut));
    quote!(::core::ops::FnOnce(&#lifetime #mutability __Self, #values) -> (#result,))
}

fn every_element(method: &Method) -> TokenStream {
    let (mut inputs, mut bounds) = (TokenStream::new(), TokenStream::new());
    let (mut shared_types, mut shared) = (Vec::new(), Vec::new());
    for argument in &method.arguments {
        let (name, alias, wrapper) = (&argument.name, &argument.alias, argument.passing.wrapper());
        inputs.extend(quote!(#name: #alias,));
        if argument.passing == Passing::Cloned {
            bounds.extend(quote!(#alias: __batch::Argument,));
        }
        shared_types.push(quote!(#wrapper<#alias>));
        shared.push(quote!(#wrapper::new(#name)));
    }
    let (shared_types, result) = (nested_pairs(shared_types), result_alias(method));
    let (pointer, callable) = (&method.pointer.ty, callable(method, quote!('__view)));
    view_method(
        method,
        ViewMethod {
            generics: quote!(),
            inputs,
            bounds: quote! {
                #pointer: #callable,
                #bounds
                __Source::Schedule: __batch::Schedule<#shared_types, #result>,
            },
            call_type: quote!(__batch::Every<__Source, #shared_types, #result>),
            start: quote!(__batch::every),
            start_with: nested_pairs(shared),
        },
    )
}

fn listed_calls(method: &Method) -> TokenStream {
    let aliases = method.arguments.iter().map(|argument| &argument.alias);
    let item = if method.arguments.is_empty() {
        quote!(__batch::Key<__Source>)
    } else {
        quote!((__batch::Key<__Source>, #(#aliases,)*))
    };
    // Two calls may name one element, so nothing may keep its `&mut`.
    let callable = if method.takes_mut_self {
        let callable = callable(method, quote!('__call));
        quote!(for<'__call> #callable)
    } else {
        callable(method, quote!('__view))
    };
    let (pointer, values, result) = (&method.pointer.ty, value_types(method), result_alias(method));
    view_method(
        method,
        ViewMethod {
            generics: quote!(__Calls: ::core::iter::IntoIterator<Item = #item>,),
            inputs: quote!(calls: __Calls),
            bounds: quote! {
                #pointer: #callable,
                __Source::Schedule: __batch::ScheduleList<#values, #result>,
            },
            call_type: quote!(__batch::Listed<__Source, __Calls::IntoIter, #values, #result>),
            start: quote!(__batch::listed),
            start_with: quote!(::core::iter::IntoIterator::into_iter(calls)),
        },
    )
}

fn view_method(method: &Method, parts: ViewMethod) -> TokenStream {
    let ViewMethod { generics, inputs, bounds, call_type, start, start_with } = parts;
    let Method { source, index, pointer: FnPointer { ty, lifetimes, predicates, .. }, .. } = method;
    let aliases = method.arguments.iter().map(|argument| &argument.alias);
    let (result, output, finish) = match method.result {
        None => (None, quote!(()), quote!(.run())),
        Some(_) => {
            (Some(quote!(__Result,)), quote!(__batch::Results<'__view, #call_type>), quote!())
        }
    };
    let attributes = attributes::conditions_and_lints(&source.attrs);
    let deprecation = attributes::named(&source.attrs, "deprecated");
    let must_use = must_use(method);
    let (name, unsafety) = (generated(method.name), is_unsafe(&source.sig).then(|| quote!(unsafe)));
    let summary = format!("Makes batch calls of the trait's `{}`.", method.name);
    let mutability = method.takes_mut_self.then(|| quote!(mut));
    let (mutates, direct_call) = (method.mutates(), direct_call_name(method));
    let values = value_types(method);
    let generic_types = &method.pointer.generic_types;
    // It equals `'__view`. Under that name, the types' elided lifetimes would trip a lint.
    let (borrow, borrow_bound) = if generic_types.is_empty() {
        (quote!(), quote!())
    } else {
        (quote!('__borrow: '__view,), quote!('__view: '__borrow,))
    };
    let named_lifetimes = method.pointer.generic_arguments.iter().map(|(position, ty)| {
        let alias = &method.arguments[*position].alias;
        quote!((fn(#ty)): __batch::HidesNoLifetime<#alias>,)
    });
    quote! {
        #attributes #deprecation #must_use
        #[doc = #summary]
        #[inline(always)]
        pub #unsafety fn #name<'__view, #borrow #(#lifetimes,)* #(#aliases,)* #result #generics>(
            &'__view #mutability self,
            #inputs
        ) -> __Source::Same<(#ty, #(#generic_types,)*), #output>
        where #predicates __Self: '__view, #borrow_bound #bounds #(#named_lifetimes)*
        {
            __Source::same(unsafe {
                #start(
                    ::core::ptr::NonNull::from(self),
                    __batch::Method::<__Source, #values, _>::new::<&'__view #mutability __Self, _>(
                        #index, #mutates, Self::#direct_call(),
                    ),
                    #start_with,
                )
            } #finish)
        }
    }
}

/// A call that only computes is pointless if its results are dropped, and errors must not be.
fn must_use(method: &Method) -> Option<TokenStream> {
    let is_result = matches!(ungrouped(method.result?), Type::Path(ty)
        if ty.path.segments.last().is_some_and(|last| last.ident == "Result"));
    let is_marked = attributes::has(&method.source.attrs, "must_use");
    (!method.mutates() || is_result || is_marked).then(|| quote!(#[must_use]))
}

/// A method with `inputs` arguments that nobody can call, and whose error says why.
fn refusing(source: &TraitItemFn, name: &Ident, refusal: Refusal, inputs: usize) -> TokenStream {
    let attributes = attributes::conditions_and_lints(&source.attrs);
    let (name, unmet_bound) = (generated(name), refusal.unmet_bound());
    let aliases: Vec<_> = (0..inputs).map(|at| format_ident!("__Argument{at}")).collect();
    quote! {
        #attributes
        #[doc(hidden)]
        pub fn #name<#(#aliases,)* __Result>(&self, #(_: #aliases),*) -> __Result
        where __Source: #unmet_bound
        {
            ::core::unreachable!()
        }
    }
}
