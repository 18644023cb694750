//! Emits the Rust code for a checked module.

mod assertions;
mod call;
mod class;
mod closure;
mod entry;
mod range;
mod signature;
mod standard;
mod subclass;

use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, TokenStreamExt, quote};
use syn::ext::IdentExt;
use syn::{Ident, ItemEnum, LitStr};
use vtabula_abi::{ClassId, Upcast};

use super::imports;
use super::options::is_cfg;
use super::parse::enum_integer;
use super::program::Program;
use super::syntax::Name;
use signature::Signature;

/// A path that `quote!` can splice in.
#[derive(Clone, Copy)]
struct Path(&'static [&'static str]);

impl ToTokens for Path {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        for name in self.0 {
            tokens.extend(quote!(::));
            tokens.append(Ident::new(name, Span::call_site()));
        }
    }
}

const API: Path = Path(&["vtabula", "cpp"]);
const PRIVATE: Path = Path(&["vtabula", "__private", "cpp"]);
const RESULT: Path = Path(&["core", "result", "Result"]);
const OPTION: Path = Path(&["core", "option", "Option"]);

/// A variable that no parameter's name can shadow.
fn local(name: &str) -> Ident {
    Ident::new(&format!("__{name}"), Span::call_site())
}

fn number(value: u64) -> Literal {
    Literal::u64_unsuffixed(value)
}

fn adjustment(upcast: Upcast) -> TokenStream {
    let virtual_base = match upcast.virtual_base {
        Some(lookup) => {
            let (pointer, entry) = (lookup.pointer_offset as isize, lookup.entry_offset as isize);
            quote!(#OPTION::Some((#pointer, #entry)))
        }
        None => quote!(#OPTION::None),
    };
    let offset = number(upcast.offset);
    quote!(#PRIVATE::Adjustment { virtual_base: #virtual_base, offset: #offset })
}

/// The address of a function. Its true type is given where it is called.
fn symbol(name: &LitStr) -> TokenStream {
    quote!({
        unsafe extern "C-unwind" {
            #[link_name = #name]
            fn symbol();
        }
        symbol as *const ()
    })
}

/// The table that a bridge's function gives.
fn bridge(name: &LitStr) -> TokenStream {
    let table = quote!(*const #PRIVATE::Bridge);
    call::invoke(symbol(name), &quote!(extern "C-unwind"), &[], table)
}

/// The bound on what C++ calls back, unless it does so on one thread.
fn thread_bound(program: &Program, id: ClassId) -> Option<TokenStream> {
    (!program.is_single_thread(id)).then(|| quote!(+ #PRIVATE::SendAndSyncUnlessSingleThread))
}

pub fn module(program: &Program) -> TokenStream {
    let source = &program.sources[0];
    let module = &source.module;
    let mut output = module.verbatim.clone();
    output.extend(imports::exports(source));
    if let Some(table) = &module.exceptions {
        output.extend(exceptions(table));
    }
    output.extend(module.enums.iter().map(enumeration));
    output.extend(module.incomplete.iter().map(opaque));
    for function in module.functions.iter().filter(|function| !function.options.is_skipped) {
        let signature = Signature::new(program, None, function);
        output.extend([call::declared(&signature), signature.assertions()]);
    }
    for id in program.own_ids().filter(|&id| !program.record(id).is_generic) {
        let record = program.record(id);
        if let Some(container) = &record.options.standard {
            output.extend(standard::alias(program, id, container));
            continue;
        }
        output.extend(class::record(program, id));
        output.extend(record.helpers.iter().map(|one| standard::helper(&record.name.ident, one)));
        output.extend(record.closures.iter().map(|one| closure::constructors(program, id, one)));
        output.extend(record.ranges.iter().map(|one| range::iteration(program, id, one)));
        if !record.is_plain && program.layout(id).is_polymorphic {
            output.extend(subclass::class(program, id));
        }
    }
    output
}

fn exceptions(table: &LitStr) -> TokenStream {
    quote! {
        #[doc(hidden)]
        #[inline]
        pub fn __exceptions() -> &'static #PRIVATE::Exceptions {
            unsafe extern "C" {
                #[link_name = #table]
                static TABLE: #PRIVATE::Exceptions;
            }
            unsafe { &TABLE }
        }
    }
}

fn opaque(Name { attributes, visibility, ident }: &Name) -> TokenStream {
    quote! {
        #(#attributes)*
        #[repr(C)]
        #visibility struct #ident {
            _opaque: #PRIVATE::Opaque,
        }
    }
}

/// An integer with named values, since C++ may pass one that has no name.
fn enumeration(item: &ItemEnum) -> TokenStream {
    let ItemEnum { attrs, vis, ident, .. } = item;
    let integer = enum_integer(attrs).expect("it was read when the module was parsed");
    let attributes =
        attrs.iter().filter(|a| !a.path().is_ident("repr") && !a.path().is_ident("derive"));
    let mut next = quote!(0);
    let constants = item.variants.iter().map(|variant| {
        let (attributes, name) = (&variant.attrs, &variant.ident);
        let given = variant.discriminant.as_ref().map(|(_, value)| value.to_token_stream());
        let value = given.unwrap_or_else(|| next.clone());
        next = quote!(Self::#name.0 + 1);
        quote!(#(#attributes)* pub const #name: Self = Self(#value);)
    });
    let names = item.variants.iter().map(|variant| {
        let conditions = variant.attrs.iter().filter(|attribute| is_cfg(attribute));
        let (name, text) = (&variant.ident, variant.ident.unraw().to_string());
        quote!(#(#conditions)* (Self::#name, #text))
    });
    let type_name = ident.unraw().to_string();
    quote! {
        #(#attributes)*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        #vis struct #ident(pub #integer);

        impl #ident {
            #(#constants)*
        }

        #[allow(deprecated)]
        impl ::core::fmt::Debug for #ident {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                let names: &[(Self, &str)] = &[#(#names),*];
                match names.iter().find(|named| named.0 == *self) {
                    #OPTION::Some(named) => f.write_str(named.1),
                    #OPTION::None => f.debug_tuple(#type_name).field(&self.0).finish(),
                }
            }
        }

        unsafe impl #API::Scalar for #ident {}
    }
}
