//! Calls from C++ into Rust: one method of a subclass's trait, and the functions in its slots.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Ident;
use vtabula_abi::rules::calls::ResultAddress;
use vtabula_abi::{ClassId, Upcast};

use crate::cpp::analysis::convention::Route;
use crate::cpp::analysis::virtuals::VirtualMethod;
use crate::cpp::expand::entry::Entry;
use crate::cpp::expand::signature::{Signature, Value};
use crate::cpp::expand::{API, OPTION, PRIVATE, bridge, local, number};
use crate::cpp::options::remove_redundant_alias;
use crate::cpp::overrides::{
    HiddenItems, keeps_dead_code, name_borrow_of_self, needs_object, refuse_bare_call,
};
use crate::cpp::program::Program;
use crate::cpp::syntax::Receiver;
use crate::cpp::types::name_elided;

pub struct Overridable<'a> {
    /// The class that is subclassed.
    id: ClassId,
    trait_name: &'a Ident,
    entry: &'a VirtualMethod<'a>,
    signature: Signature<'a>,
    hidden: HiddenItems,
    hands_out_pointers: bool,
}

impl<'a> Overridable<'a> {
    pub fn new(
        program: &'a Program,
        id: ClassId,
        trait_name: &'a Ident,
        entry: &'a VirtualMethod<'a>,
    ) -> Self {
        let owner = entry.overrider.class;
        let signature = Signature::new(program, Some(owner), entry.function);
        Self {
            id,
            trait_name,
            entry,
            signature,
            hidden: HiddenItems::of(&entry.name),
            hands_out_pointers: program.hands_out_pointers(owner, entry.function),
        }
    }

    fn class(&self) -> TokenStream {
        self.signature.program.path(self.id)
    }

    fn has_raw_receiver(&self) -> bool {
        matches!(self.entry.function.receiver, Receiver::Raw)
    }

    /// The result, if it is a class and the method may throw.
    fn fallible_result(&self) -> Option<&Value> {
        self.signature.built_result().filter(|_| self.entry.function.throws)
    }

    /// The method of the trait that holds the body of an override without a `Super`.
    fn called(&self) -> &Ident {
        if self.fallible_result().is_some() { &self.hidden.fallible } else { &self.entry.name }
    }

    pub fn trait_items(&self) -> TokenStream {
        let Self { signature, entry: VirtualMethod { name, function, is_required, .. }, .. } = self;
        let HiddenItems { state, kind, .. } = &self.hidden;
        let (class, safety) = (self.class(), signature.safety());
        let receiver = signature.receiver(&quote!(#API::Subclass<#class, Self>));
        let (generics, bounds) = (&function.generics, &function.generics.where_clause);
        let parameters = signature.parameters.iter().map(|parameter| {
            let (name, ty) = (&parameter.name, parameter.received_type());
            quote!(#name: #ty)
        });
        let parameters = quote!(#(#parameters),*);
        let built = signature.built_result().map(|Value { ty, .. }| quote!(impl #API::Init<#ty>));
        let body = if *is_required {
            quote!(;)
        } else {
            let (trait_name, keeps_dead_code) = (self.trait_name, keeps_dead_code());
            let refusal = refuse_bare_call(name, &quote!(<Self as #trait_name>::#keeps_dead_code));
            let value = needs_object(name, built.is_some(), function.throws);
            quote!({ #refusal #value })
        };
        let result = signature.fallible(built.unwrap_or_else(|| signature.result_type()));
        let mut documentation = function.name.attributes.clone();
        documentation.retain(|attribute| attribute.path().is_ident("doc"));
        remove_redundant_alias(&mut documentation, name);
        let arguments = signature.parameters.iter().map(|parameter| &parameter.name);
        let arguments = quote!(#(#arguments),*);

        let called = self.called();
        let (called_result, fallible) = match self.fallible_result() {
            None => (result.clone(), None),
            Some(Value { ty, .. }) => {
                let this = if self.has_raw_receiver() { quote!(this) } else { quote!(self) };
                let result = quote!(impl #API::TryInit<#ty>);
                let method = quote! {
                    #[doc(hidden)]
                    #[inline(always)]
                    #[allow(unused_unsafe)]
                    #safety fn #called #generics(#receiver #parameters) -> #result #bounds {
                        unsafe { Self::#name(#this, #arguments) }
                    }
                };
                (result, Some(method))
            }
        };
        let with_base = self.method_with_base(&parameters, &arguments, &called_result);
        let marker =
            if self.hands_out_pointers { quote!(HandsOutPointers) } else { quote!(Harmless) };
        quote! {
            #(#documentation)*
            #[allow(unused_variables, missing_docs)]
            #safety fn #name #generics(#receiver #parameters) -> #result #bounds #body

            #fallible
            #with_base
            #[doc(hidden)]
            const #state: #PRIVATE::Override<Self> = #PRIVATE::Override::INHERITED;
            #[doc(hidden)]
            const #kind: #PRIVATE::#marker = #PRIVATE::#marker;
        }
    }

    /// The hidden method that C++ calls. An override with a `Super` replaces it, and by default it calls
    /// the one without.
    fn method_with_base(
        &self,
        parameters: &TokenStream,
        arguments: &TokenStream,
        called_result: &TokenStream,
    ) -> TokenStream {
        if self.has_raw_receiver() {
            return quote!();
        }
        let (function, with_base) = (self.entry.function, &self.hidden.with_base);
        let (class, safety, called) = (self.class(), self.signature.safety(), self.called());
        let bounds = &function.generics.where_clause;
        let mut generics = function.generics.clone();
        let named = match &function.receiver {
            Receiver::Shared(named) => named.as_ref(),
            _ => None,
        };
        let this = name_borrow_of_self(named, &mut generics);
        let result = name_elided(&syn::parse_quote!(#called_result), &this);
        quote! {
            #[doc(hidden)]
            #[inline(always)]
            #[allow(unused_unsafe)]
            #safety fn #with_base #generics(
                &#this self,
                _: #PRIVATE::Guarded<#API::Super<#this, #class>, Self>,
                #parameters
            ) -> #result #bounds {
                unsafe { Self::#called(self, #arguments) }
            }
        }
    }

    /// Statements that put the override of `__T`, if it has one, in every slot of the method.
    pub fn patch(&self, trait_identity: u64) -> TokenStream {
        let Self { trait_name, hands_out_pointers, hidden: HiddenItems { state, .. }, .. } = self;
        let tables = &self.signature.program.layout(self.id).vtables;
        let mut adjustments: Vec<Upcast> = Vec::new();
        for used in &self.entry.slots {
            if !adjustments.contains(&used.result) {
                adjustments.push(used.result);
            }
        }
        let condition = self.signature.condition(Route::of_slot(self.entry.function));
        let assertion = condition.map(|(condition, reason)| {
            let message = format!("`{}` cannot be overridden, as {reason}", self.entry.name);
            quote!(::core::assert!(#condition, #message);)
        });
        let groups = adjustments.into_iter().map(|result| {
            let slots = self.entry.slots.iter().filter(|used| used.result == result);
            let entries = slots.map(|used| {
                let (table, slot, offset) =
                    (used.table, used.slot, number(tables[used.table].offset));
                // The choice is a constant, so that rustc compiles no thunk for an inherited method.
                let function = quote! {
                    const {
                        if <__T as #trait_name>::#state.applies(#trait_identity, #hands_out_pointers) {
                            #assertion
                            #OPTION::Some(__entry::<__T, #offset> as *const ())
                        } else {
                            #OPTION::None
                        }
                    }
                };
                match self.entry.function.options.bridge.as_ref().map(bridge) {
                    None => quote!(patch.set(#table, #slot, #function);),
                    Some(bridge) => quote! {
                        #[allow(clippy::all)]
                        unsafe { patch.set_bridged(#table, #slot, #function, || #bridge) };
                    },
                }
            });
            let thunk = self.thunk(result);
            quote!({ #thunk #(#entries)* })
        });
        groups.collect()
    }

    /// Defines `__entry<T, OFFSET>`, for a slot of the vptr at that offset.
    fn thunk(&self, result_adjustment: Upcast) -> TokenStream {
        let Self { signature, trait_name, .. } = self;
        let entry = Entry::new(signature, result_adjustment);
        let (this, class) = (local("this"), self.class());
        let object = quote!(#this.wrapping_sub(__OFFSET));
        let body = entry.guard(&entry.forward(|arguments| {
            if self.has_raw_receiver() {
                let called = self.called();
                return quote!(<__T as #trait_name>::#called(#object.cast(), #arguments));
            }
            let (with_base, value, base) = (&self.hidden.with_base, local("value"), local("base"));
            quote!({
                let (#value, #base) = #PRIVATE::receiver::<#class, __T>(#object);
                <__T as #trait_name>::#with_base(#value, #base, #arguments)
            })
        }));

        let generics = quote!(<__T: #trait_name, const __OFFSET: usize>);
        if entry.lowering.result_address != Some(ResultAddress::Trampoline) {
            return entry.define(&quote!(__entry #generics), &body);
        }
        let thunk = entry.define(&quote!(__thunk #generics), &body);
        let bytes = signature.argument_bytes(entry.lowering);
        quote! {
            #thunk
            #[unsafe(naked)]
            unsafe extern "C-unwind" fn __entry #generics() {
                ::vtabula::__vtabula_enter_indirect!(__thunk::<__T, __OFFSET>, #bytes)
            }
        }
    }
}
