//! Implements the trait for `dyn Twin`, or for the `dyn` twin of a subtrait.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{Ident, TraitItemType, WhereClause, parse_quote};

use super::method::Definition;
use super::{Projections, Twin};
use crate::interface::attributes;
use crate::interface::object::{Object, is_relaxed, last_name, own_associated_types, stand_in};
use crate::interface::tokens::{generated, rename_self, send_sync_combinations};

/// Where an impl of the trait stands, and what it is for.
pub(super) struct ImplSite {
    /// The paths of the trait and its twin there.
    pub source: TokenStream,
    pub twin: TokenStream,
    /// The parameters that `target` has, if it is a subtrait's. Each list ends in a comma.
    pub lifetimes: TokenStream,
    pub types: TokenStream,
    /// A twin with its arguments, as it stands after `dyn`.
    pub target: TokenStream,
}

impl Twin<'_> {
    pub(super) fn own_site(&self) -> ImplSite {
        let (source, twin) = (generated(&self.source.ident), generated(&self.twin.name));
        let (source, twin) = (quote!(#source), quote!(#twin));
        ImplSite {
            target: self.bound_of(&twin),
            source,
            twin,
            lifetimes: quote!(),
            types: quote!(),
        }
    }

    /// `Twin<X, Out = __AssociatedOut>`
    fn bound_of(&self, twin: &TokenStream) -> TokenStream {
        let Object { arguments, associated, stand_ins, .. } = &self.object;
        quote!(#twin<#arguments #(#associated = #stand_ins,)*>)
    }

    /// Covers the target alone, and with `Send` and `Sync`. Each impl holds wherever its `dyn` type
    /// implements the twin, which ties the target's parameters to the trait's.
    pub(super) fn implement_at(&self, site: &ImplSite) -> TokenStream {
        let ImplSite { source, twin, lifetimes, types, target } = site;
        let Object { parameters, arguments, associated, .. } = &self.object;
        let mut use_stand_ins = Projections(|_: Option<&Ident>, name: &Ident| {
            let stand_in = stand_in(name);
            associated.contains(&generated(name)).then(|| parse_quote!(#stand_in))
        });
        let mut predicates = self.predicates();
        use_stand_ins.visit_where_clause_mut(&mut predicates);
        let predicates = predicates.predicates.into_token_stream();
        let mut print = |Definition { attributes, mut signature, body }| {
            use_stand_ins.visit_signature_mut(&mut signature);
            quote!(#attributes #[inline] #signature { #body })
        };
        let stand_in_names = &self.object.stand_ins;
        let (twin_name, calls) =
            (quote!(#twin<#arguments>), quote!(__AsyncCalls<#arguments #(#stand_in_names,)*>));
        let (mut methods, mut async_calls) = (Vec::new(), Vec::new());
        for method in &self.methods {
            if method.is_async_fn() {
                async_calls.push(print(method.define_by_twin(&twin_name)));
                methods.push(print(method.define_by(&calls)));
            } else {
                methods.push(print(method.define_by_twin(&twin_name)));
            }
        }
        let own_types: Vec<_> = own_associated_types(self.source).map(|ty| &ty.ident).collect();
        let (own_names, own_stand_ins) =
            (own_types.iter().copied().map(generated), own_types.iter().copied().map(stand_in));
        let (stand_ins, bound) = (self.object.stand_in_parameters(), self.bound_of(twin));
        let (lints, unsafety) =
            (attributes::allowed_lints(&self.source.attrs), self.source.unsafety);
        let items = quote!(#(type #own_names = #own_stand_ins;)* #(#methods)*);
        let auto_traits = send_sync_combinations();
        let implementor_predicates = rename_self(&predicates);
        // The futures are built for any `Self`. Under a bound on `dyn Twin + '__object`, rustc would ask
        // for that lifetime to prove that an argument such as `Arc<dyn Twin>` is `Send`.
        quote! {
            #lints
            const _: () = {
                trait __AsyncCalls<#parameters #stand_ins>: #bound where #predicates {
                    #(#async_calls)*
                }

                impl<#parameters #stand_ins __Self: ?::core::marker::Sized + #bound> #calls for __Self
                where #implementor_predicates {}

                #(
                    #unsafety impl<'__object, #lifetimes #parameters #stand_ins #types> #source<#arguments>
                        for dyn #target #auto_traits + '__object
                    where #predicates Self: #bound
                    {
                        #items
                    }
                )*
            };
        }
    }

    /// What the impl needs of the trait's parameters and associated types. It ends in a comma, or is empty.
    fn predicates(&self) -> WhereClause {
        let Object { predicates_with_self, associated, parents, .. } = &self.object;
        let of_types = associated.iter().map(|name| {
            let own = own_associated_types(self.source).find(|ty| generated(&ty.ident) == *name);
            associated_type_predicate(name, own)
        });
        let twinned = parents.iter().filter(|parent| self.twin.of(last_name(parent)).is_some());
        let is_generic = |name: &Ident| {
            name == "Self" || self.source.generics.type_params().any(|it| it.ident == *name)
        };
        let send = self.methods.iter().map(|method| method.send_predicates(is_generic));
        parse_quote!(where #predicates_with_self #(#of_types)* #(Self: #twinned,)* #(#send)*)
    }
}

/// The bounds that the trait puts on an associated type. One that it inherits is taken to be sized.
fn associated_type_predicate(name: &Ident, own: Option<&TraitItemType>) -> TokenStream {
    let (relaxed, bounds): (Vec<_>, Vec<_>) =
        own.iter().flat_map(|ty| &ty.bounds).partition(|bound| is_relaxed(bound));
    let sized = relaxed.is_empty().then(|| quote!(::core::marker::Sized));
    let stand_in = stand_in(name);
    quote!(#stand_in: #(#bounds +)* #sized,)
}
