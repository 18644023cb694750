//! One method in its three forms: declared in the twin, defined for every implementor, and defined for
//! `dyn Twin`.
//!
//! In the twin, `'__call` stands for the time in which all of a call's inputs are valid. Each
//! definition is checked by rustc against that.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{
    Expr, Generics, Ident, PatType, Path, Signature, TraitItemFn, Type, TypeParamBound, parse_quote,
};

use super::result::{Bounds, ResultKind, closure_arity, is_future, nameable};
use super::send::AutoTrait;
use crate::interface::arguments::typed_arguments;
use crate::interface::attributes;
use crate::interface::forward::Forwarder;
use crate::interface::lifetimes::{name_in_result, name_inputs};
use crate::interface::options::{ItemOptions, TwinOptions};
use crate::interface::tokens::find_name;

const CLIPPY_MOST_ARGUMENTS: usize = 7;

pub(super) struct Definition {
    pub attributes: TokenStream,
    pub signature: Signature,
    pub body: TokenStream,
}

pub(super) struct TwinMethod<'a> {
    source: &'a TraitItemFn,
    is_skipped: bool,
    forwarder: Forwarder,
    result_kind: ResultKind,
    /// Whether the future of an `async fn` has to be `Send`.
    is_send: bool,
    /// In bytes.
    room: Expr,
    library: &'a Path,
}

impl<'a> TwinMethod<'a> {
    pub fn new(
        source: &'a TraitItemFn,
        item_options: &ItemOptions,
        twin: &TwinOptions,
        library: &'a Path,
    ) -> Self {
        let result_kind = ResultKind::of(&source.sig);
        let default_room = match &result_kind {
            ResultKind::ImplTrait(_) => {
                parse_quote!(#library::__private::VALUE_ROOM)
            }
            _ => parse_quote!(#library::__private::FUTURE_ROOM),
        };
        let room = item_options.room.clone().or_else(|| twin.room.clone()).unwrap_or(default_room);
        let (forwarder, is_skipped) = (Forwarder::new(source), item_options.is_skipped);
        Self { source, is_skipped, forwarder, result_kind, is_send: twin.is_send, room, library }
    }

    pub fn is_async_fn(&self) -> bool {
        matches!(self.result_kind, ResultKind::AsyncFn(_))
    }

    fn hidden_name(&self) -> Ident {
        format_ident!("__{}", self.forwarder.signature.ident)
    }

    /// The future of an `async fn` holds the arguments. If it has to be `Send`, these predicates ask that
    /// of each argument whose type depends on a name that `is_generic`.
    pub fn send_predicates(&self, is_generic: impl Fn(&Ident) -> bool + Copy) -> TokenStream {
        // A `where` clause can have no `cfg`, and the types may be gone with the method.
        let is_conditional = attributes::condition(&self.source.attrs).is_some();
        if is_conditional || !self.is_send || !self.is_async_fn() {
            return quote!();
        }
        let mut signature = self.forwarder.signature.clone();
        name_inputs(&mut signature);
        let lifetimes: Vec<_> = signature.generics.lifetimes().map(|it| &it.lifetime).collect();
        let predicate = |argument: &PatType| {
            let (ty, auto_trait) = AutoTrait::Send.behind_references(&argument.ty);
            let bound = auto_trait.bound();
            let is_open =
                find_name(ty, is_generic).is_some() && !matches!(ty, Type::TraitObject(_));
            is_open.then(|| quote!(for<#(#lifetimes),*> #ty: #bound,))
        };
        typed_arguments(&signature).filter_map(predicate).collect()
    }

    /// The `dyn` type that holds a result. If its bounds name no lifetime, it lives for `otherwise`.
    fn object_in_holder(bounds: &Bounds, otherwise: TokenStream) -> TokenStream {
        if names_lifetime(bounds) { quote!(dyn #bounds) } else { quote!(dyn #bounds + #otherwise) }
    }

    fn holder(&self, bounds: &Bounds, lifetime: TokenStream) -> TokenStream {
        let (Self { library, room, .. }, object) = (self, Self::object_in_holder(bounds, lifetime));
        quote!(#library::__private::Holder<#object, { #room }>)
    }

    /// The signature in the twin, whose parameters are `of_trait`.
    fn hidden_signature(&self, of_trait: &Generics) -> Signature {
        let Self { library, room, .. } = self;
        let mut signature = self.forwarder.signature.clone();
        (signature.ident, signature.asyncness) = (self.hidden_name(), None);
        match &self.result_kind {
            ResultKind::Plain => {}
            ResultKind::ImplTrait(bounds) => {
                let (elided, mut bounds) = (name_inputs(&mut signature), bounds.clone());
                for bound in &mut bounds {
                    name_in_result(&elided).visit_type_param_bound_mut(bound);
                }
                declare_call_lifetime(&mut signature, of_trait);
                let holder = self.holder(&bounds, quote!('__call));
                signature.output = parse_quote!(-> #holder);
            }
            ResultKind::AsyncFn(output) => {
                let (elided, mut output) = (name_inputs(&mut signature), output.clone());
                name_in_result(&elided).visit_type_mut(&mut output);
                declare_call_lifetime(&mut signature, of_trait);
                // This names a lifetime that a path hides, too.
                let output =
                    quote!(<fn(&#elided ()) -> #output as #library::__private::Returns>::Output);
                let auto = if self.is_send {
                    quote!(#library::__private::auto_traits::Send)
                } else {
                    quote!(())
                };
                signature.inputs.push(parse_quote! {
                    __first_poll: #library::__private::FirstPoll<'_, '_, '__call, #output, { #room }, #auto>
                });
                signature.output = parse_quote!(-> ::core::task::Poll<#output>);
            }
        }
        signature
    }

    /// Its declaration in the twin. Batch calls of a plain method have the name that the user gave it.
    pub fn declare(&self, of_trait: &Generics) -> TraitItemFn {
        let Forwarder { attributes, signature: Signature { ident, .. }, .. } = &self.forwarder;
        let signature = self.hidden_signature(of_trait);
        let item_options = match self.result_kind {
            ResultKind::Plain if self.is_skipped => quote!(skip, __batch_name = #ident),
            ResultKind::Plain => quote!(__batch_name = #ident),
            _ => quote!(skip),
        };
        let must_use = attributes::named(&self.source.attrs, "must_use");
        // An `async fn` gains an argument.
        let allowance = (signature.inputs.len() > CLIPPY_MOST_ARGUMENTS)
            .then(|| quote!(#[allow(clippy::too_many_arguments)]));
        parse_quote!(#attributes #allowance #must_use #[doc(hidden)] #[interface(#item_options)] #signature;)
    }

    /// Its definition in the twin's impl for `__Self`, which implements `trait_name`.
    pub fn define_for_implementor(
        &self,
        of_trait: &Generics,
        trait_name: &TokenStream,
    ) -> syn::ImplItemFn {
        let Self { forwarder, library, .. } = self;
        let (attributes, signature) = (&forwarder.attributes, self.hidden_signature(of_trait));
        let name = &forwarder.signature.ident;
        let call =
            forwarder.call(quote!(<Self as #trait_name>::#name), forwarder.receiver(), quote!());
        let body = match &self.result_kind {
            ResultKind::Plain => call,
            ResultKind::AsyncFn(_) => quote!(__first_poll.start(move || #call)),
            ResultKind::ImplTrait(bounds) => {
                let object = Self::object_in_holder(bounds, quote!('__call));
                let holder = self.holder(bounds, quote!('__call));
                // Callers get the holder with `'static` for `'__call`, so its impl must not ask for that.
                let proof = (!names_lifetime(bounds) && closure_arity(bounds).is_none())
                    .then(|| quote!(let _: *const (#object) = &raw const __held;));
                quote! {
                    let __held: #holder = ::core::convert::From::from(#library::coerce!(#call => #object));
                    #proof
                    __held
                }
            }
        };
        parse_quote!(#attributes #[inline] #signature { #body })
    }

    /// Its signature as the trait has it, with an `async fn`'s future written out.
    fn desugared_signature(&self) -> Signature {
        let mut signature = self.forwarder.signature.clone();
        if let ResultKind::AsyncFn(output) = &self.result_kind {
            let output = nameable(output, self.library);
            let send = self.is_send.then(|| quote!(+ ::core::marker::Send));
            signature.asyncness = None;
            signature.output = parse_quote!(-> impl ::core::future::Future<Output = #output> #send);
        }
        signature
    }

    /// Its definition for a `Self` that implements `twin_name`, by a call of the hidden method.
    pub fn define_by_twin(&self, twin_name: &TokenStream) -> Definition {
        let Self { forwarder, library, .. } = self;
        let hidden_name = self.hidden_name();
        let call = |last| {
            forwarder.call(quote!(<Self as #twin_name>::#hidden_name), forwarder.receiver(), last)
        };
        self.define(match &self.result_kind {
            ResultKind::Plain => call(quote!()),
            ResultKind::AsyncFn(_) => {
                // An `impl Future` that names no lifetime captures those of all inputs.
                let call = call(quote!(__first_poll));
                quote! {
                    #library::__private::AsyncCall::new(move |__first_poll| {
                        let __first_poll = unsafe { __first_poll.borrowing() };
                        #call
                    })
                }
            }
            ResultKind::ImplTrait(bounds) => self.as_opaque_result(bounds, call(quote!())),
        })
    }

    /// Its definition by a call of the method with its name in `other_trait`.
    pub fn define_by(&self, other_trait: &TokenStream) -> Definition {
        let (forwarder, name) = (&self.forwarder, &self.forwarder.signature.ident);
        self.define(forwarder.call(
            quote!(<Self as #other_trait>::#name),
            forwarder.receiver(),
            quote!(),
        ))
    }

    fn define(&self, body: TokenStream) -> Definition {
        let attributes = self.forwarder.attributes.clone();
        Definition { attributes, signature: self.desugared_signature(), body }
    }

    /// Turns the holder that `call` gives into the method's `impl Trait`.
    fn as_opaque_result(&self, bounds: &Bounds, call: TokenStream) -> TokenStream {
        // `'__call` has no name here, so the holder forgets it. Callers see only the `impl Trait`, which
        // lives no longer than any of the call's inputs.
        let erase = (!names_lifetime(bounds)).then(|| {
            let (from, to) =
                (self.holder(bounds, quote!('_)), self.holder(bounds, quote!('static)));
            quote!(let mut __held = unsafe { ::core::mem::transmute::<#from, #to>(__held) };)
        });
        let library = self.library;
        let result = match closure_arity(bounds) {
            Some(arity) => {
                let names: Vec<_> = (0..arity).map(|at| format_ident!("__argument{at}")).collect();
                quote!(move |#(#names),*| (*__held)(#(#names),*))
            }
            None if is_future(bounds) => quote!(#library::__private::move_by_words(__held)),
            None => quote!(__held),
        };
        quote!(let mut __held = #call; #erase #result)
    }
}

fn names_lifetime(bounds: &Bounds) -> bool {
    bounds.iter().any(|bound| matches!(bound, TypeParamBound::Lifetime(_)))
}

/// Declares `'__call`, which `Self` and each parameter of the method and of the trait outlive.
fn declare_call_lifetime(signature: &mut Signature, of_trait: &Generics) {
    let generics = &mut signature.generics;
    let lifetimes = generics.lifetimes().chain(of_trait.lifetimes()).map(|it| &it.lifetime);
    let types = of_trait.type_params().map(|it| &it.ident);
    let bounds: syn::WhereClause =
        parse_quote!(where Self: '__call, #(#lifetimes: '__call,)* #(#types: '__call,)*);
    generics.params.push(parse_quote!('__call));
    generics.make_where_clause().predicates.extend(bounds.predicates);
}
