//! Calls from Rust into C++.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Ident, LitStr};
use vtabula_abi::rules::calls::{Argument, Lowering, ResultAddress};
use vtabula_abi::rules::names::IN_PLACE_SUFFIX;
use vtabula_abi::{Abi, VirtualCall};

use super::signature::{Signature, Value, rust_abi};
use super::{API, PRIVATE, RESULT, adjustment, bridge, local, number, symbol};
use crate::cpp::analysis::convention::Route;
use crate::cpp::options::doc_alias;
use crate::cpp::syntax::{Function, FunctionKind, Receiver};
use crate::cpp::types::Passing;

/// Where a call goes.
pub enum Callee<'a> {
    Shim(&'a LitStr),
    /// The C++ function, which expects `this` plus an offset.
    Symbol(&'a LitStr, u64),
    Slot(&'a VirtualCall),
    /// The base's version: a slot of the table that a subclass's vptr at `offset` stands in for.
    Inherited {
        offset: u64,
        slots: usize,
        slot: usize,
    },
}

impl<'a> Callee<'a> {
    /// Where a call of the function as declared goes.
    pub fn of(signature: &Signature<'a>) -> Self {
        let &Signature { program, owner, function, .. } = signature;
        if let Some(shim) = &function.options.shim {
            return Self::Shim(shim);
        }
        let class = owner.filter(|&id| !program.record(id).is_plain && function.has_receiver());
        let call =
            class.and_then(|id| program.layout(id).virtual_call(program.member(id, function)));
        let is_final = function.options.is_final
            || class.is_some_and(|id| program.record(id).options.is_final);
        match (program.link_name(function), call) {
            // MSVC's `??_D` destroys a complete object with virtual bases, and takes its address.
            (Some(name), Some(call)) if function.kind == FunctionKind::Destructor => {
                let is_whole = class.is_some_and(|id| !program.layout(id).virtual_bases.is_empty());
                Self::Symbol(name, if is_whole { 0 } else { call.this_offset })
            }
            (Some(name), Some(call)) if is_final => Self::Symbol(name, call.this_offset),
            (_, Some(call)) => Self::Slot(call),
            (name, None) => Self::Symbol(name.expect("it was checked to have a symbol"), 0),
        }
    }

    fn route(&self, function: &Function) -> Route {
        if matches!(self, Self::Shim(_)) { Route::Shim } else { Route::of_slot(function) }
    }

    /// Statements that adjust `this`, and put the address to call in `function`.
    fn resolve(&self) -> TokenStream {
        let (this, function) = (local("this"), local("function"));
        match *self {
            Self::Shim(name) | Self::Symbol(name, 0) => {
                let address = symbol(name);
                quote!(let #function = #address;)
            }
            Self::Symbol(name, offset) => {
                let (address, offset) = (symbol(name), number(offset));
                quote!(let (#function, #this) = (#address, #this.wrapping_add(#offset));)
            }
            Self::Slot(call) => slot(call, 0),
            Self::Inherited { offset, slots, slot } => {
                let offset = number(offset);
                quote! {
                    let #this = #this.wrapping_add(#offset);
                    let #function = *#PRIVATE::base_table(#this, #slots).add(#slot);
                }
            }
        }
    }
}

/// Statements that move `this` to the vptr, and load `function` from the call's slot or a later one.
pub fn slot(call: &VirtualCall, later: usize) -> TokenStream {
    let (this, function) = (local("this"), local("function"));
    let (to_vptr, index) = (adjustment(call.vptr), call.slot + later);
    let adjust = (!call.vptr.is_identity()).then(|| quote!(let #this = #to_vptr.apply(#this);));
    quote!(#adjust let #function = #PRIVATE::slot(#this, #index);)
}

/// Calls `address`. The types of the parameters are those of the arguments.
pub fn invoke(
    address: impl ToTokens,
    convention: &TokenStream,
    arguments: &[TokenStream],
    result: impl ToTokens,
) -> TokenStream {
    let inferred = arguments.iter().map(|_| quote!(_));
    quote! {
        ::core::mem::transmute::<*const (), unsafe #convention fn(#(#inferred),*) -> #result>(
            #address
        )(#(#arguments),*)
    }
}

/// The Rust function or functions for a declaration.
pub fn declared(signature: &Signature<'_>) -> TokenStream {
    let name = &signature.function.name;
    let attributes = &name.attributes;
    wrapper(
        signature,
        &Callee::of(signature),
        &quote!(#(#attributes)*),
        &name.visibility,
        &name.ident,
    )
}

pub fn wrapper(
    signature: &Signature<'_>,
    callee: &Callee<'_>,
    attributes: &TokenStream,
    visibility: &impl ToTokens,
    name: &Ident,
) -> TokenStream {
    let Signature { program, function, .. } = signature;
    let (safety, receiver) = (signature.safety(), signature.receiver(&quote!(Self)));
    let generics = signature.guarded_generics(callee.route(function));
    let body = body(signature, callee).unwrap_or_else(|| quote!(#PRIVATE::uncallable()));
    let bounds = &generics.where_clause;
    let parameters =
        signature.parameters.iter().map(|Value { name, ty, passing, .. }| match passing {
            Passing::Object => quote!(#name: impl #API::Init<#ty>),
            _ => quote!(#name: #ty),
        });
    let parameters = quote!(#receiver #(#parameters),*);
    let define =
        |attributes: &TokenStream, name: &Ident, result: TokenStream, body: TokenStream| {
            quote! {
                #attributes
                #[inline]
                #[allow(unused_variables)]
                #visibility #safety fn #name #generics(#parameters) -> #result #bounds {
                    #[allow(unused_unsafe, clippy::all)]
                    unsafe { #body }
                }
            }
        };

    let Some(Value { ty, class, .. }) = signature.built_result() else {
        return define(attributes, name, signature.fallible(signature.result_type()), body);
    };
    let place = local("place");
    let (kind, defer, own) = if function.throws {
        (quote!(TryInit), quote!(try_init), quote!(try_new))
    } else {
        (quote!(Init), quote!(init), quote!(new))
    };
    let pending = quote!(impl #API::#kind<#ty>);
    let body = quote!(#PRIVATE::#defer(move |#place: *mut #ty| { #body }));
    if function.is_constructor() {
        return define(attributes, name, pending, body);
    }
    let in_place = format_ident!("{}{IN_PLACE_SUFFIX}", name, span = name.span());
    let about = format!("As `{name}`, but the call waits until the result is given a place.");
    let aliases =
        function.name.attributes.iter().filter(|attribute| doc_alias(attribute).is_some());
    let mut both = define(&quote!(#[doc = #about] #(#aliases)*), &in_place, pending, body);
    let fits_the_heap = |id| {
        program.is_concrete(id) && program.deletion(id).can_be_owned() && program.allows_new(id)
    };
    if class.is_none_or(fits_the_heap) {
        let scope = signature.owner.map(|_| quote!(Self::));
        let receiver = match signature.receiver {
            Receiver::None => quote!(),
            Receiver::Raw => quote!(this,),
            _ => quote!(self,),
        };
        let arguments = signature.parameters.iter().map(|parameter| &parameter.name);
        let body = quote!(#API::Own::#own(#scope #in_place(#receiver #(#arguments),*)));
        both.extend(define(attributes, name, signature.fallible(quote!(#API::Own<#ty>)), body));
    }
    both
}

/// The statements of a call. A class result is built at `place`, and any other is their value.
/// `None` if Rust cannot make the call.
pub fn body(signature: &Signature<'_>, callee: &Callee<'_>) -> Option<TokenStream> {
    let function = signature.function;
    let route = callee.route(function);
    let lowering = signature.lower(route).ok()?;
    let (this, place, error) = (local("this"), local("place"), local("error"));
    let is_shim = route == Route::Shim;
    let mut statements = match signature.receiver {
        Receiver::None => quote!(),
        Receiver::Shared(_) => quote!(let #this = ::core::ptr::from_ref(self) as *mut u8;),
        Receiver::Exclusive(_) if function.kind == FunctionKind::Destructor => quote!(),
        Receiver::Exclusive(_) => quote!(let #this = ::core::ptr::from_mut(self) as *mut u8;),
        Receiver::Raw => quote!(let #this = this as *mut u8;),
    };
    let (temporaries, arguments) = arguments(signature, lowering);
    statements.extend(temporaries);

    let has_place = function.is_constructor()
        || lowering.result_address.is_some()
        || is_shim && function.throws && signature.result.is_some();
    // A result that Rust may move is built in a variable, and then taken from it. That starts
    // zeroed, as a constructor may leave fields unset.
    let moved = signature.result.as_ref().filter(|r| has_place && r.passing != Passing::Object);
    if let Some(Value { name, ty, .. }) = moved {
        statements.extend(quote! {
            let mut #name = ::core::mem::MaybeUninit::<#ty>::zeroed();
            let #place = #name.as_mut_ptr();
        });
    }
    let resolve = callee.resolve();
    let call = raw_call(signature, lowering, route, has_place, arguments);
    let (call, exceptions) = (quote!({ #resolve #call }), signature.exceptions());
    let call = match (function.throws, is_shim) {
        (false, _) => call,
        (true, true) => quote!(#exceptions.check(|#error| #call)),
        (true, false) => quote!(#exceptions.attempt(|| #call)),
    };
    Some(match (moved.map(|result| &result.name), function.throws) {
        (None, _) => quote!(#statements #call),
        (Some(result), false) => quote!(#statements #call; #result.assume_init()),
        (Some(result), true) => quote!(#statements #call?; #RESULT::Ok(#result.assume_init())),
    })
}

/// Statements that make the temporaries for classes passed by value, and the arguments to pass.
fn arguments(signature: &Signature<'_>, lowering: &Lowering) -> (TokenStream, Vec<TokenStream>) {
    let (mut build, mut give_away, mut arguments) = (quote!(), quote!(), Vec::new());
    for (index, parameter) in signature.parameters.iter().enumerate() {
        let Value { name, ty, passing, .. } = parameter;
        let temporary = local(&format!("temporary{index}"));
        match passing {
            Passing::Object => {
                build.extend(quote! {
                    let mut #temporary = ::core::pin::pin!(#API::Local::<#ty>::new());
                    let #name = #PRIVATE::build_argument(#temporary.as_mut(), #name);
                });
                if lowering.arguments[index] == Argument::Bytes {
                    build.extend(quote!(let #name = #PRIVATE::bytes_of(#name);));
                }
                if lowering.callee_destroys {
                    give_away.extend(quote!(#PRIVATE::give_away(#temporary);));
                }
            }
            Passing::Unique => {
                let keep = lowering.callee_destroys.then(|| quote!(::core::mem::ManuallyDrop::new));
                give_away.extend(quote! {
                    let mut #temporary = #keep(#name);
                    let #name = &raw mut #temporary;
                });
            }
            Passing::Scalar | Passing::Plain if lowering.arguments[index] == Argument::Address => {
                give_away.extend(quote! {
                    let mut #temporary = ::core::mem::ManuallyDrop::new(#name);
                    let #name = &raw mut #temporary;
                });
            }
            Passing::Scalar | Passing::Plain => {}
        }
        arguments.push(match lowering.arguments[index] {
            Argument::AsInC => parameter.to_raw(name),
            Argument::Address | Argument::Bytes => quote!(#name),
        });
    }
    (quote!(#build #give_away), arguments)
}

/// The call itself, with the hidden arguments in their places.
fn raw_call(
    signature: &Signature<'_>,
    lowering: &Lowering,
    route: Route,
    has_place: bool,
    arguments: Vec<TokenStream>,
) -> TokenStream {
    let &Signature { program, function, owner, .. } = signature;
    let mut address = local("function").into_token_stream();
    let is_shim = route == Route::Shim;
    // A shim that catches takes its record first, and a bridge the function to call.
    let first = match &function.options.bridge {
        Some(symbol) if route == Route::Bridge => {
            let table = bridge(symbol);
            Some(std::mem::replace(&mut address, quote!((*#table).call)))
        }
        _ => (is_shim && function.throws).then(|| local("error").into_token_stream()),
    };
    let place = has_place.then(|| local("place").into_token_stream());
    let this = function.has_receiver().then(|| local("this").into_token_stream());
    let hidden = match lowering.result_address {
        None | Some(ResultAddress::First) => [first, place, this],
        Some(ResultAddress::AfterThis) => [first, this, place],
        Some(ResultAddress::Trampoline) => {
            let bytes = signature.argument_bytes(lowering);
            let call = quote! {
                &#PRIVATE::IndirectCall { result: #place.cast(), function: #address, argument_bytes: #bytes }
            };
            address = quote!(#PRIVATE::call_indirect as *const ());
            [first, Some(call), this]
        }
    };
    let mut arguments: Vec<TokenStream> = hidden.into_iter().flatten().chain(arguments).collect();

    let layout = owner.and_then(|id| program.try_layout(id));
    let has_virtual_bases = layout.is_some_and(|layout| !layout.virtual_bases.is_empty());
    if function.is_constructor() && !is_shim && program.abi() == Abi::Msvc && has_virtual_bases {
        // It says that this is the most derived class.
        arguments.push(quote!(1i32));
    }
    let convention = rust_abi(lowering, true);
    match signature.result.as_ref().filter(|_| !has_place) {
        Some(result) => result.to_declared(invoke(address, &convention, &arguments, quote!(_))),
        None => invoke(address, &convention, &arguments, quote!(())),
    }
}
