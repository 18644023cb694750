//! The items that spell out a `dyn` type: the trait's own with each set of auto traits, and those of
//! its supertraits.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{
    Expr, GenericArgument, GenericParam, ItemTrait, Path, PathArguments, TraitBound, parse_quote,
};

use super::object::{Object, last_name, supertraits};
use super::options::Options;
use super::tokens::{find_name, nested_pairs};

pub(crate) fn expand(definition: &ItemTrait, options: &Options) -> TokenStream {
    let (object, library) = (Object::new(definition, options), &options.library);
    let Object { parameters, stand_ins, bound, .. } = &object;
    let variants = variants(&object, options);
    let type_id = type_id(definition, &object, library);
    let lineage = lineage(definition, &object);
    quote! {
        type __Object<'__object, #parameters #(#stand_ins,)*> = dyn #bound + '__object;
        #variants
        #type_id
        #library::__private::if_alloc! { #lineage }
    }
}

/// Ties the `dyn` type with each set of auto traits to the one with none.
fn variants(object: &Object, options: &Options) -> TokenStream {
    const AUTO_TRAITS: [(&str, &str); 5] = [
        ("marker", "Send"),
        ("marker", "Sync"),
        ("marker", "Unpin"),
        ("panic", "UnwindSafe"),
        ("panic", "RefUnwindSafe"),
    ];
    let Object { unbounded_parameters, bound, .. } = object;
    let (stand_ins, plain, library) = (object.stand_in_parameters(), object.ty(), &options.library);
    // Each bit of `set` stands for one of `AUTO_TRAITS`.
    let variant = |set: u32| {
        let chosen = (0..).zip(AUTO_TRAITS).filter(|(bit, _)| set & (1 << bit) != 0);
        let (modules, names): (Vec<Ident>, Vec<Ident>) = chosen
            .map(|(_, (module, name))| (format_ident!("{module}"), format_ident!("{name}")))
            .unzip();
        let markers = nested_pairs(names.iter().map(|name| quote!(__library::auto_traits::#name)));
        quote! {
            unsafe impl<'__object, #unbounded_parameters #stand_ins> __library::InterfaceObject
                for dyn #bound #(+ ::core::#modules::#names)* + '__object
            {
                type Plain = #plain;
                type AutoTraits = #markers;
            }
        }
    };
    let sets = if options.auto_traits { 1 << AUTO_TRAITS.len() } else { 1 };
    let variants = (0..sets).map(variant);
    quote!(use #library::__private as __library; #(#variants)*)
}

/// Allows downcasts if `Any` is a supertrait. The last bound rules out another trait of that name.
fn type_id(definition: &ItemTrait, object: &Object, library: &Path) -> Option<TokenStream> {
    let has_arguments =
        |parent: &TraitBound| parent.path.segments.iter().any(|s| !s.arguments.is_none());
    let any = supertraits(definition)
        .find(|parent| last_name(parent) == "Any" && !has_arguments(parent))?;
    let (parameters, stand_ins, ty) =
        (&object.unbounded_parameters, object.stand_in_parameters(), object.ty());
    Some(quote! {
        impl<'__object, #parameters #stand_ins> __library::ListsAnyAsSupertrait for #ty
        where for<'__deferred> dyn #any: #library::Downcast {}
    })
}

/// Ties the `dyn` type to the trait's methods, and those to its supertraits'.
fn lineage(definition: &ItemTrait, object: &Object) -> TokenStream {
    let Object { parameters, unbounded_parameters, predicates, bound, parents, .. } = object;
    let (stand_ins, ty) = (object.stand_in_parameters(), object.ty());
    let flags: Vec<_> = (0..parents.len()).map(|at| format_ident!("__IS_INTERFACE_{at}")).collect();
    let probes = parents.iter().map(|parent| any_instance(parent, definition, &object.stand_ins));
    let list = parents
        .iter()
        .zip(&flags)
        .rfold(quote!(()), |rest, (parent, flag)| quote!(__batch::Link<#flag, dyn #parent, #rest>));
    let (send, sync) = (quote!(::core::marker::Send), quote!(::core::marker::Sync));
    quote! {
        #(const #flags: bool = {
            use __batch::NotAnInterface as _;
            __batch::Probe::<dyn #probes>::IS_INTERFACE
        };)*

        impl<'__object, #unbounded_parameters #stand_ins> __batch::IsInterface for #ty {}

        unsafe impl<'__object, #parameters #stand_ins> __batch::Methods for #ty
        where #predicates #list: __batch::Lineage
        {
            type Parents = #list;
            type View<__Mode, __Source, __Next: ?::core::marker::Sized> =
                __Batch<Self, __Mode, __Source, __Next>;

            #[inline(always)]
            fn view<__Mode, __Source, __Next: ?::core::marker::Sized>(
                __next: *mut __Next,
            ) -> *mut __Batch<Self, __Mode, __Source, __Next> {
                __next as _
            }

            fn is_common_box(__id: ::core::any::TypeId) -> bool {
                __batch::is_box_of::<Self>(__id)
                    || __batch::is_box_of::<dyn #bound + #send>(__id)
                    || __batch::is_box_of::<dyn #bound + #sync>(__id)
                    || __batch::is_box_of::<dyn #bound + #send + #sync>(__id)
            }
        }
    }
}

/// The supertrait with arbitrary arguments in the place of those that depend on the trait's
/// parameters, which a constant cannot use. A `dyn` type need not meet its trait's bounds.
fn any_instance(parent: &TraitBound, definition: &ItemTrait, stand_ins: &[Ident]) -> TraitBound {
    let parameters = &definition.generics.params;
    let is_parameter = |name: &Ident| {
        stand_ins.contains(name)
            || parameters.iter().any(|parameter| match parameter {
                GenericParam::Lifetime(parameter) => parameter.lifetime.ident == *name,
                GenericParam::Type(parameter) => parameter.ident == *name,
                GenericParam::Const(parameter) => parameter.ident == *name,
            })
    };
    let is_constant = |path: &Path| {
        definition.generics.const_params().any(|parameter| path.is_ident(&parameter.ident))
    };
    let any_constant: Expr = parse_quote!({ unsafe { ::core::mem::zeroed() } });

    let mut instance = parent.clone();
    let last = instance.path.segments.last_mut().expect("a path is not empty");
    match &mut last.arguments {
        PathArguments::None => {}
        PathArguments::Parenthesized(_) => {
            last.arguments = PathArguments::Parenthesized(parse_quote!(()))
        }
        PathArguments::AngleBracketed(list) => {
            let dependent = list.args.iter_mut().filter(|it| find_name(it, is_parameter).is_some());
            for argument in dependent {
                match argument {
                    GenericArgument::Lifetime(_) => *argument = parse_quote!('static),
                    GenericArgument::AssocType(binding) => binding.ty = parse_quote!(()),
                    GenericArgument::Const(constant) => *constant = any_constant.clone(),
                    GenericArgument::Type(syn::Type::Path(ty)) if is_constant(&ty.path) => {
                        *argument = GenericArgument::Const(any_constant.clone());
                    }
                    _ => *argument = parse_quote!(()),
                }
            }
        }
    }
    instance
}
