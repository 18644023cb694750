//! The option `boxes`: a hidden supertrait, the *carrier*, whose one method gives a type's loops.
//!
//! A blanket impl covers every implementor. So implementors write nothing, and coherence keeps them
//! from giving another type's loops.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::{ItemTrait, parse_quote};

use super::method::Methods;
use super::object::Object;
use super::options::Options;
use super::outlives::{Implied, assumed_of_parents};
use super::tokens::{generated_visibility, rename_self};

fn carrier_name(definition: &ItemTrait) -> Ident {
    format_ident!("__VtabulaLoopsOf{}", definition.ident, span = Span::call_site())
}

/// The bounds on the carrier's method, which batch calls have to meet. On the blanket impl, they would
/// be every implementor's to prove.
fn method_bounds(definition: &ItemTrait, object: &Object, implied: &Implied) -> TokenStream {
    let (own, inherited) =
        (&implied.on_parameters, assumed_of_parents(&object.parents, &definition.generics));
    quote!(#own #inherited)
}

/// Makes the carrier a supertrait of `definition`, and gives its declaration.
pub(super) fn add_carrier(definition: &mut ItemTrait, options: &Options) -> TokenStream {
    let object = Object::new(definition, options);
    let Object { unbounded_parameters, arguments, .. } = &object;
    let (name, library, visibility) =
        (carrier_name(definition), &options.library, generated_visibility(&definition.vis));
    let bounds = method_bounds(definition, &object, &Methods::new(definition, options).implied);
    let carrier = quote! {
        /// Gives `vtabula` the loops of an object's type.
        ///
        /// # Safety
        /// Only `#[interface(boxes)]` implements it.
        #[doc(hidden)]
        #visibility unsafe trait #name<#unbounded_parameters> {
            #library::__private::if_alloc! {
                fn __vtabula_kind(&self) -> &'static #library::__private::batch::Kind
                where #bounds;
            }
        }
    };
    definition.colon_token.get_or_insert_default();
    definition.supertraits.push(parse_quote!(#name<#arguments>));
    carrier
}

/// Implements the carrier, with loops that have the predicates `implied`.
pub(super) fn implement_carrier(
    definition: &ItemTrait,
    object: &Object,
    implied: &Implied,
) -> TokenStream {
    let Object {
        parameters, unbounded_parameters, arguments, implementor_predicates, name, ..
    } = object;
    let (carrier, bounds) = (carrier_name(definition), method_bounds(definition, object, implied));
    let on_projections = rename_self(&implied.on_projections);
    let (stand_ins, ty) = (object.stand_in_parameters(), object.ty());
    let ty_of_implementor = object.ty_of_implementor(quote!('static));
    quote! {
        unsafe impl<#parameters __Self: ?::core::marker::Sized + #name> #carrier<#arguments> for __Self
        where #implementor_predicates #on_projections
        {
            __library::if_alloc! {
                fn __vtabula_kind(&self) -> &'static __batch::Kind where #bounds {
                    __batch::Kind::of::<#ty_of_implementor, __Self>()
                }
            }
        }

        __library::if_alloc! {
            unsafe impl<'__object, #unbounded_parameters #stand_ins> __batch::CarriesKind for #ty
            where Self: #carrier<#arguments>, #bounds
            {
                #[inline(always)]
                fn kind(__object: &Self) -> &'static __batch::Kind {
                    <Self as #carrier<#arguments>>::__vtabula_kind(__object)
                }
            }
        }
    }
}
