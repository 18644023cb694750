//! The items that stand beside the trait. `vtabula::batch` explains how they fit together.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{ItemTrait, Path, TraitBound, TraitItem, Visibility};

use super::method::Method;
use super::object::{Object, supertraits};
use super::options::Options;

/// One item.
pub(super) fn expand(definition: &ItemTrait, options: &Options) -> TokenStream {
    let object = Object::new(definition, options);
    let methods: Vec<Method> = (definition.items.iter().enumerate())
        .filter(|(position, _)| !options.skipped_methods.contains(position))
        .filter_map(|(_, item)| match item {
            TraitItem::Fn(method) => Method::new(method, &definition.generics),
            _ => None,
        })
        .collect();

    let (library, visibility) = (&options.library, &definition.vis);
    let coercions = coercions(&object, library);
    let downcasts = downcasts(definition, &object, library);
    let lineage = lineage(&object, library);
    let view = view(&object, &methods, visibility);
    let table = table(&object, &methods);
    quote! {
        // Whatever these lints have to say of the user's tokens, they say at the trait.
        #[allow(unknown_lints, dead_code, deprecated, unused_imports, non_snake_case)]
        #[allow(mismatched_lifetime_syntaxes, elided_lifetimes_in_paths, clippy::all, clippy::pedantic)]
        const _: () = {
            #coercions
            #downcasts
            #library::__private::if_alloc! {
                use #library::__private::batch::{self as __batch, CopyThroughPointer as _};
                #lineage
                #view
                #table
            }
        };
    }
}

/// The constant that [`is_interface`] looks for.
pub(super) fn marker(definition: &ItemTrait) -> TokenStream {
    let (visibility, mut name) = (&definition.vis, definition.ident.clone());
    name.set_span(Span::call_site().located_at(name.span()));
    quote! {
        #[doc(hidden)]
        #[allow(dead_code, non_upper_case_globals)]
        #visibility const #name: bool = true;
    }
}

fn auto_traits() -> [TokenStream; 4] {
    let (send, sync) = (quote!(+ ::core::marker::Send), quote!(+ ::core::marker::Sync));
    [quote!(), quote!(#send), quote!(#sync), quote!(#send #sync)]
}

fn coercions(object: &Object, library: &Path) -> TokenStream {
    let Object { parameters, implementor_predicates, bound, .. } = object;
    let coercion = |auto_traits| {
        quote! {
            unsafe impl<'__object, #parameters __Self: #bound #auto_traits + '__object>
                #library::CoerceFrom<__Self> for dyn #bound #auto_traits + '__object
            where #implementor_predicates
            {
                #[inline(always)]
                fn coerce(__pointer: *mut __Self) -> *mut Self {
                    __pointer
                }
            }
        }
    };
    auto_traits().into_iter().map(coercion).collect()
}

/// Allows downcasts if `Any` is a supertrait. The last bound rules out another trait of that name.
fn downcasts(definition: &ItemTrait, object: &Object, library: &Path) -> TokenStream {
    let is_any = |parent: &&TraitBound| {
        parent
            .path
            .segments
            .last()
            .is_some_and(|last| last.ident == "Any" && last.arguments.is_none())
    };
    let Some(any) = supertraits(definition).find(is_any) else { return quote!() };
    let (Object { parameters, predicates, bound, .. }, auto_traits) = (object, auto_traits());
    quote! {
        #(impl<#parameters> #library::Downcast for dyn #bound #auto_traits
        where #predicates Self: 'static, for<'__deferred> dyn #any: #library::Downcast {})*
    }
}

/// A constant expression that tells whether a supertrait is an `#[interface]`.
///
/// Each interface has a `true` constant of the same name, which every `use` of it brings along.
/// For any other trait the `use` here imports no value, and the outer `false` stays visible.
fn is_interface(parent: &TraitBound) -> TokenStream {
    let root = parent.path.leading_colon;
    let segments = parent.path.segments.iter().map(|segment| &segment.ident);
    quote!({
        const __PARENT: bool = false;
        { use #root #(#segments)::* as __PARENT; __PARENT }
    })
}

/// Ties each `dyn` type to the trait's methods, and those to its supertraits'.
fn lineage(object: &Object, library: &Path) -> TokenStream {
    let Object { parameters, predicates, bound, parents, .. } = object;
    let flags: Vec<_> = (0..parents.len()).map(|at| format_ident!("__IS_INTERFACE_{at}")).collect();
    let probes = parents.iter().map(is_interface);
    let list = parents
        .iter()
        .zip(&flags)
        .rfold(quote!(()), |rest, (parent, flag)| quote!(__batch::Link<#flag, dyn #parent, #rest>));
    let auto_traits = auto_traits();
    quote! {
        #(const #flags: bool = #probes;)*

        #(unsafe impl<#parameters> #library::Interface for dyn #bound #auto_traits
        where #predicates __batch::Link<true, dyn #bound, ()>: __batch::Lineage
        {
            type Lineage = __batch::Link<true, dyn #bound, ()>;
        })*

        unsafe impl<#parameters> __batch::Methods for dyn #bound
        where #predicates #list: __batch::Lineage
        {
            type Parents = #list;
            type View<__Source, __Next: ?::core::marker::Sized> = __Batch<Self, Self, __Source, __Next>;

            #[inline(always)]
            fn view<__Source, __Next: ?::core::marker::Sized>(
                __next: *mut __Next,
            ) -> *mut __Batch<Self, Self, __Source, __Next> {
                __next as _
            }
        }
    }
}

/// What `batch()` returns. It derefs to the view of the next supertrait.
fn view(object: &Object, methods: &[Method], visibility: &Visibility) -> TokenStream {
    let Object { parameters, implementor_predicates, name, bound, .. } = object;
    let methods = methods.iter().enumerate().map(|(index, method)| method.view_method(index));
    let maybe_sized = quote!(?::core::marker::Sized);
    let generics =
        quote!(<__Dyn: #maybe_sized, __Self: #maybe_sized, __Source, __Next: #maybe_sized>);
    let view = quote!(__Batch<__Dyn, __Self, __Source, __Next>);
    quote! {
        #[repr(C)]
        #visibility struct __Batch #generics(__batch::Chain<__Dyn, __Self, __Source, __Next>);

        impl #generics ::core::ops::Deref for #view {
            type Target = __Next;
            #[inline(always)]
            fn deref(&self) -> &__Next { self.0.next() }
        }

        impl #generics ::core::ops::DerefMut for #view {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut __Next { self.0.next_mut() }
        }

        impl<#parameters __Self: #maybe_sized + #name, __Source: __batch::Source, __Next: #maybe_sized>
            __Batch<dyn #bound, __Self, __Source, __Next>
        where #implementor_predicates
        {
            #(#methods)*
        }
    }
}

/// One loop per method, instantiated for an implementor when it is pushed into a collection.
fn table(object: &Object, methods: &[Method]) -> TokenStream {
    let Object { parameters, implementor_predicates, name, bound, .. } = object;
    let names: Vec<_> = (0..methods.len()).map(|index| format_ident!("__method{index}")).collect();
    let loops = methods.iter().zip(&names).map(|(method, loops)| method.loops(loops, name));
    let implied = methods.iter().map(Method::implied_predicates);
    let entries = methods.iter().zip(&names).map(|(method, loops)| {
        let conditions = method.conditions();
        let entry = quote! {
            __Loops::<Self, __Self>::#loops(::core::marker::PhantomData, ::core::marker::PhantomData)
        };
        if conditions.is_empty() {
            return entry;
        }
        // A method that is compiled out keeps its place, so that the others keep their indices.
        quote!({ let __entry = __batch::Loops::ABSENT; #conditions let __entry = #entry; __entry })
    });
    quote! {
        struct __Loops<__Dyn: ?::core::marker::Sized, __Self>(*mut __Dyn, *mut __Self);

        impl<#parameters __Self: #name + 'static> __Loops<dyn #bound, __Self>
        where #implementor_predicates
        {
            #(#loops)*
        }

        unsafe impl<#parameters __Self: #name + 'static> __batch::LoopsOf<__Self> for dyn #bound
        where #implementor_predicates #(#implied)*
        {
            const LOOPS: &'static [__batch::Loops] = &[#(#entries),*];
        }
    }
}
