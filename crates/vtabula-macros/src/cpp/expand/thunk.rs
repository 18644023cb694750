//! Calls from C++ into Rust: one method of a subclass's trait, and the functions in its slots.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Ident;
use vtabula_abi::rules::calls::{Argument, Lowering, ResultAddress};
use vtabula_abi::{ClassId, Upcast};

use super::signature::{Signature, Value, rust_abi, with_static_lifetimes};
use super::{API, OPTION, PRIVATE, RESULT, adjustment, local, number};
use crate::cpp::analysis::convention::Route;
use crate::cpp::analysis::virtuals::Virtual;
use crate::cpp::overrides::{
    Companions, keeps_dead_code, name_borrow_of_self, needs_object, refuse_bare_call,
};
use crate::cpp::program::Program;
use crate::cpp::syntax::Receiver;
use crate::cpp::types::{Passing, name_elided};

pub struct Overridable<'a> {
    /// The class that is subclassed.
    id: ClassId,
    implementation: &'a Ident,
    entry: &'a Virtual<'a>,
    signature: Signature<'a>,
    lowering: Lowering,
    companions: Companions,
    hands_out_pointers: bool,
}

impl<'a> Overridable<'a> {
    pub fn new(
        program: &'a Program,
        id: ClassId,
        implementation: &'a Ident,
        entry: &'a Virtual<'a>,
    ) -> Self {
        let owner = entry.overrider.class;
        let signature = Signature::new(program, Some(owner), entry.function);
        Self {
            id,
            implementation,
            entry,
            lowering: signature.lower(Route::Direct).expect("a bound method has a direct form"),
            signature,
            companions: Companions::of(&entry.name),
            hands_out_pointers: program.hands_out_pointers(owner, entry.function),
        }
    }

    fn class(&self) -> TokenStream {
        self.signature.program.path(self.id)
    }

    fn has_raw_receiver(&self) -> bool {
        matches!(self.entry.function.receiver, Receiver::Raw)
    }

    pub fn trait_items(&self) -> TokenStream {
        let Self { signature, entry: Virtual { name, function, is_required, .. }, .. } = self;
        let Companions { state, kind, with_base } = &self.companions;
        let (class, safety) = (self.class(), signature.safety());
        let receiver = signature.receiver(&quote!(#API::Subclass<#class, Self>));
        let (generics, bounds) = (&function.generics, &function.generics.where_clause);
        let parameters = signature.parameters.iter().map(|Value { name, ty, passing, .. }| {
            if *passing == Passing::Object { quote!(#name: &#ty) } else { quote!(#name: #ty) }
        });
        let parameters = quote!(#(#parameters),*);
        let built = signature.built_result().map(|Value { ty, .. }| quote!(impl #API::Init<#ty>));
        let body = if *is_required {
            quote!(;)
        } else {
            let (implementation, keeps_dead_code) = (self.implementation, keeps_dead_code());
            let refusal =
                refuse_bare_call(name, &quote!(<Self as #implementation>::#keeps_dead_code));
            let value = needs_object(name, built.is_some(), function.throws);
            quote!({ #refusal #value })
        };
        let result = signature.fallible(built.unwrap_or_else(|| signature.result_type()));
        let documentation = function.name.attributes.iter().filter(|a| a.path().is_ident("doc"));
        let arguments = signature.parameters.iter().map(|parameter| &parameter.name);
        let with_base = (!self.has_raw_receiver()).then(|| {
            let mut generics = generics.clone();
            let named = match &function.receiver {
                Receiver::Shared(named) => named.as_ref(),
                _ => None,
            };
            let this = name_borrow_of_self(named, &mut generics);
            let result = name_elided(&syn::parse_quote!(#result), &this);
            quote! {
                #[doc(hidden)]
                #[inline(always)]
                #[allow(unused_unsafe)]
                #safety fn #with_base #generics(
                    &#this self,
                    _: #PRIVATE::Guarded<#API::Super<#this, #class>, Self>,
                    #parameters
                ) -> #result #bounds {
                    unsafe { Self::#name(self, #(#arguments),*) }
                }
            }
        });
        let marker =
            if self.hands_out_pointers { quote!(HandsOutPointers) } else { quote!(Harmless) };
        quote! {
            #(#documentation)*
            #[allow(unused_variables, missing_docs)]
            #safety fn #name #generics(#receiver #parameters) -> #result #bounds #body

            #with_base
            #[doc(hidden)]
            const #state: #PRIVATE::Override<Self> = #PRIVATE::Override::INHERITED;
            #[doc(hidden)]
            const #kind: #PRIVATE::#marker = #PRIVATE::#marker;
        }
    }

    /// Statements that put the override of `__T`, if it has one, in every slot of the method.
    pub fn patch(&self, trait_identity: u64) -> TokenStream {
        let Self {
            implementation, hands_out_pointers, companions: Companions { state, .. }, ..
        } = self;
        let tables = &self.signature.program.layout(self.id).vtables;
        let mut adjustments: Vec<Upcast> = Vec::new();
        for place in &self.entry.places {
            if !adjustments.contains(&place.result) {
                adjustments.push(place.result);
            }
        }
        let groups = adjustments.into_iter().map(|result| {
            let places = self.entry.places.iter().filter(|place| place.result == result);
            let entries = places.map(|place| {
                let (table, slot, offset) =
                    (place.table, place.slot, number(tables[place.table].offset));
                // The choice is a constant, so that rustc compiles no thunk for an inherited method.
                quote! {
                    patch.set(#table, #slot, const {
                        if <__T as #implementation>::#state.applies(#trait_identity, #hands_out_pointers) {
                            #OPTION::Some(__entry::<__T, #offset> as *const ())
                        } else {
                            #OPTION::None
                        }
                    });
                }
            });
            let thunk = self.thunk(result);
            quote!({ #thunk #(#entries)* })
        });
        groups.collect()
    }

    /// Defines `__entry<T, OFFSET>`, for a slot of the vptr at that offset.
    fn thunk(&self, result_adjustment: Upcast) -> TokenStream {
        let Self { signature, lowering, implementation, .. } = self;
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
        let body = self.body(result_adjustment);
        let generics = quote!(<__T: #implementation, const __OFFSET: usize>);
        let is_entered_indirectly = lowering.result_address == Some(ResultAddress::Trampoline);
        let name = if is_entered_indirectly { quote!(__thunk) } else { quote!(__entry) };
        let trampoline = is_entered_indirectly.then(|| {
            let bytes = signature.argument_bytes(lowering);
            quote! {
                #[unsafe(naked)]
                unsafe extern "C-unwind" fn __entry #generics() {
                    ::vtabula::__vtabula_enter_indirect!(__thunk::<__T, __OFFSET>, #bytes)
                }
            }
        });
        quote! {
            #trampoline
            #[allow(improper_ctypes_definitions, unused_unsafe, clippy::all)]
            unsafe #convention fn #name #generics(#(#parameters),*) -> #result {
                unsafe { #body }
            }
        }
    }

    fn body(&self, result_adjustment: Upcast) -> TokenStream {
        let Self { signature, lowering, implementation, .. } = self;
        let (this, place, result) = (local("this"), local("place"), local("result"));
        let (class, object) = (self.class(), quote!(#this.wrapping_sub(__OFFSET)));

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
            arguments.push(match passing {
                Passing::Object => quote!(&*#name),
                Passing::Unique => quote!(::core::mem::take(&mut *#name)),
                Passing::Scalar | Passing::Plain => parameter.to_declared(name),
            });
        }
        let call = if self.has_raw_receiver() {
            let name = &self.entry.name;
            quote!(<__T as #implementation>::#name(#object.cast(), #(#arguments),*))
        } else {
            let (with_base, value, base) =
                (&self.companions.with_base, local("value"), local("base"));
            statements
                .extend(quote!(let (#value, #base) = #PRIVATE::receiver::<#class, __T>(#object);));
            quote!(<__T as #implementation>::#with_base(#value, #base, #(#arguments),*))
        };
        let finish = if signature.built_result().is_some() {
            quote!({ #PRIVATE::infallible(#API::TryInit::build(#result, #place)); #place })
        } else if lowering.result_address.is_some() {
            quote!({ #place.write(#result); #place })
        } else if result_adjustment.is_identity() {
            signature.result.as_ref().map_or(quote!(#result), |value| value.to_raw(&result))
        } else {
            let way = adjustment(result_adjustment);
            quote!(#PRIVATE::covariant(#result, #way))
        };
        if signature.function.throws {
            let exceptions = signature.exceptions();
            quote!(#exceptions.throwing(|| { #statements let #result = #call?; #RESULT::Ok(#finish) }))
        } else {
            quote!(#PRIVATE::abort_on_unwind(|| { #statements let #result = #call; #finish }))
        }
    }
}
