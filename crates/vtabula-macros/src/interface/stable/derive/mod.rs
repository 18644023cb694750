//! `#[derive(Stable)]`: a struct or enum crosses field by field.

mod conversions;
mod description;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Data, DeriveInput, Error, Fields, Generics, Path, Result, Type, parse_quote};

use self::conversions::Sending;
use super::value::Value;
use super::{all, parse_library};
use crate::interface::attributes::allowed_lints;
use crate::interface::object::is_self;
use crate::interface::tokens::generated;

pub(crate) fn derive(input: TokenStream) -> TokenStream {
    let expanded = syn::parse2(input).and_then(|input| Derived::new(&input).map(|it| it.expand()));
    expanded.unwrap_or_else(Error::into_compile_error)
}

/// An enum's variant, or a whole struct.
struct Variant<'a> {
    /// `None` for a struct.
    name: Option<&'a Ident>,
    source: &'a Fields,
    fields: Vec<Value>,
}

struct Derived<'a> {
    input: &'a DeriveInput,
    library: Path,
    /// The type, with its parameters.
    ty: Type,
    variants: Vec<Variant<'a>>,
    is_enum: bool,
    /// Whether its `repr` makes it plain, if its fields are.
    has_fixed_layout: bool,
}

impl<'a> Derived<'a> {
    fn new(input: &'a DeriveInput) -> Result<Self> {
        let mut library = parse_quote!(::vtabula);
        for attribute in input.attrs.iter().filter(|it| it.path().is_ident("vtabula")) {
            attribute.parse_nested_meta(|option| parse_library(option, &mut library))?;
        }
        let (name, (_, parameters, _)) = (generated(&input.ident), input.generics.split_for_impl());
        let ty: Type = parse_quote!(#name #parameters);
        let variant = |name, source: &'a Fields| {
            let fields = source.iter().map(|field| {
                let field_type = with_self_as(&ty, &field.ty);
                if has_type_parameters(input) && starts_a_path(&input.ident, &field_type) {
                    let message = "a type with a type or const parameter cannot contain itself and \
                                   cross to or from a plugin; declare one without the parameter";
                    return Err(Error::new_spanned(&field.ty, message));
                }
                Value::new(&field_type)
            });
            Ok(Variant { name, source, fields: all(fields)? })
        };
        let variants = match &input.data {
            Data::Struct(data) => vec![variant(None, &data.fields)?],
            Data::Enum(data) => {
                all(data.variants.iter().map(|it| variant(Some(&it.ident), &it.fields)))?
            }
            Data::Union(data) => {
                let message = "a union cannot cross to or from a plugin; use an enum";
                return Err(Error::new_spanned(data.union_token, message));
            }
        };
        let is_enum = matches!(input.data, Data::Enum(_));
        let has_only_names = variants.iter().all(|it| matches!(it.source, Fields::Unit));
        let repr = Repr::of(input)?;
        // A description gives a plain enum's size, so all of that has to be its discriminant.
        let is_only_a_discriminant = has_only_names && !repr.is_aligned;
        let has_fixed_layout = repr.is_fixed && (!is_enum || is_only_a_discriminant);
        Ok(Self { input, library, ty, variants, is_enum, has_fixed_layout })
    }

    fn expand(&self) -> TokenStream {
        let Self { input, library, ty, has_fixed_layout, .. } = self;
        let stable = self.generics_with(quote!(__plugin::Stable));
        let (stable_parameters, arguments, stable_predicates) = stable.split_for_impl();
        let mut lifted = self.generics_with(quote!(__plugin::Lift<'__scope>));
        let borrows = input.generics.lifetimes().map(|parameter| &parameter.lifetime);
        lifted.params.insert(0, parse_quote!('__scope: #(#borrows)+*));
        let (lifted_parameters, _, lifted_predicates) = lifted.split_for_impl();

        let fields = || self.variants.iter().flat_map(|variant| &variant.fields);
        let are_plain = fields().map(|field| field.constant("IS_PLAIN"));
        let are_copy = fields().map(|field| field.constant("IS_COPY"));
        let (form_items, form) = self.form();
        let (definition, description) = self.description();
        let (lower, lend) = (self.send(Sending::Lower), self.send(Sending::Lend));
        let (lift, lints) = (self.lift(), allowed_lints(&input.attrs));
        quote! {
            #lints
            const _: () = {
                use #library::__private::plugin as __plugin;

                #form_items
                #definition

                // It keeps the types of private fields out of the impl's interface.
                #[repr(transparent)]
                pub struct __Abi #stable_parameters (#form, ::core::marker::PhantomData<fn() -> #ty>)
                #stable_predicates;

                impl #stable_parameters ::core::marker::Copy for __Abi #arguments #stable_predicates {}

                #[automatically_derived]
                impl #stable_parameters ::core::clone::Clone for __Abi #arguments #stable_predicates {
                    fn clone(&self) -> Self { *self }
                }

                impl #stable_parameters __plugin::StableTypesCannotImplementDrop for #ty
                #stable_predicates {}

                unsafe impl #stable_parameters __plugin::Stable for #ty #stable_predicates {
                    type Abi = __Abi #arguments;
                    const TYPE: __plugin::Type = #description;
                    const IS_PLAIN: ::core::primitive::bool = #has_fixed_layout #(&& #are_plain)*;
                    const IS_COPY: ::core::primitive::bool = true #(&& #are_copy)*;

                    #[inline]
                    unsafe fn lower(self, __scope: __plugin::Scope<'_>) -> __Abi #arguments { #lower }

                    #[inline]
                    unsafe fn lend(&self, __scope: __plugin::Scope<'_>) -> __Abi #arguments { #lend }
                }

                unsafe impl #lifted_parameters __plugin::Lift<'__scope> for #ty #lifted_predicates {
                    #[inline]
                    unsafe fn lift(__abi: __Abi #arguments, __scope: __plugin::Scope<'__scope>) -> Self {
                        unsafe { #lift }
                    }
                }
            };
        }
    }

    /// The type's generics, with `bound` on each type parameter.
    fn generics_with(&self, bound: TokenStream) -> Generics {
        let mut generics = self.input.generics.clone();
        generics
            .type_params_mut()
            .for_each(|parameter| parameter.bounds.push(parse_quote!(#bound)));
        generics
    }
}

/// Whether it has type or const parameters, which no static can have.
fn has_type_parameters(input: &DeriveInput) -> bool {
    input.generics.lifetimes().count() < input.generics.params.len()
}

/// Whether some path in `ty` starts with `name`.
fn starts_a_path(name: &Ident, ty: &Type) -> bool {
    struct Finder<'a>(&'a Ident, bool);
    impl Visit<'_> for Finder<'_> {
        fn visit_path(&mut self, path: &Path) {
            self.1 |= path.leading_colon.is_none() && path.segments[0].ident == *self.0;
            visit::visit_path(self, path);
        }

        fn visit_expr(&mut self, _: &syn::Expr) {}
    }
    let mut finder = Finder(name, false);
    finder.visit_type(ty);
    finder.1
}

/// What a type's `repr` attributes say.
#[derive(Default)]
struct Repr {
    /// Whether they leave the compiler no choice.
    is_fixed: bool,
    /// Whether one is `align`.
    is_aligned: bool,
}

impl Repr {
    fn of(input: &DeriveInput) -> Result<Self> {
        let mut found = Self::default();
        for attribute in input.attrs.iter().filter(|it| it.path().is_ident("repr")) {
            attribute.parse_nested_meta(|repr| {
                if repr.path.is_ident("packed") {
                    let message = "a packed struct cannot cross to or from a plugin; use `repr(C)`";
                    return Err(repr.error(message));
                }
                if repr.path.is_ident("align") {
                    repr.input.parse::<proc_macro2::Group>()?;
                    found.is_aligned = true;
                } else {
                    found.is_fixed |= !repr.path.is_ident("Rust");
                }
                Ok(())
            })?;
        }
        Ok(found)
    }
}

/// `field` with `ty` in the place of `Self`.
fn with_self_as(ty: &Type, field: &Type) -> Type {
    struct Replacer<'a>(&'a Type);
    impl VisitMut for Replacer<'_> {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            if is_self(ty) {
                *ty = self.0.clone();
            } else {
                visit_mut::visit_type_mut(self, ty);
            }
        }

        // An array's length may be `Self::LEN`.
        fn visit_expr_path_mut(&mut self, path: &mut syn::ExprPath) {
            visit_mut::visit_expr_path_mut(self, path);
            if path.qself.is_none()
                && path.path.segments.len() > 1
                && path.path.segments[0].ident == "Self"
            {
                let (ty, rest) = (self.0, path.path.segments.iter().skip(1));
                *path = parse_quote!(<#ty> #(::#rest)*);
            }
        }

        // An item has a `Self` of its own.
        fn visit_item_mut(&mut self, _: &mut syn::Item) {}
    }
    let mut field = field.clone();
    Replacer(ty).visit_type_mut(&mut field);
    field
}
