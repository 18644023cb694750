//! One batched method: whether it can be batched, its loop, and its counterpart on the view.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::{
    FnArg, Generics, Ident, Lifetime, Pat, PatType, ReturnType, TraitItemFn, Type, TypeParamBound,
    TypeReference, WherePredicate, parse_quote,
};

use super::object::predicates;
use super::outlives::implied_by;
use super::tokens::{attributes_named, find_name, has_macro, rename_self, ungrouped};

/// How an argument reaches each element.
#[derive(Clone, Copy, PartialEq)]
enum Passing {
    Copied,
    Reborrowed,
    Cloned,
}

struct Argument {
    name: Ident,
    ty: TokenStream,
    passing: Passing,
}

impl Argument {
    fn new(position: usize, argument: &PatType) -> Option<Self> {
        if !attributes_named(&argument.attrs, "cfg").is_empty() {
            return None;
        }
        let passing = match ungrouped(&argument.ty) {
            Type::Reference(reference) if reference.mutability.is_none() => Passing::Copied,
            // A named lifetime lets the callee keep the `&mut`, so only one element could have it.
            Type::Reference(reference) if named_lifetime(reference).is_some() => return None,
            Type::Reference(_) => Passing::Reborrowed,
            _ => Passing::Cloned,
        };
        let name = match &*argument.pat {
            Pat::Ident(pattern) => pattern.ident.clone(),
            _ => format_ident!("__argument{position}"),
        };
        Some(Self { name, ty: rename_self(&argument.ty), passing })
    }
}

fn named_lifetime(reference: &TypeReference) -> Option<&Lifetime> {
    reference.lifetime.as_ref().filter(|lifetime| lifetime.ident != "_")
}

/// Whether every implementor can meet the method's bounds, by a choice of its own lifetimes.
fn bounds_only_own_lifetimes(generics: &Generics) -> bool {
    let is_own = |lifetime: &Lifetime| generics.lifetimes().any(|own| own.lifetime == *lifetime);
    generics.lifetimes().count() == generics.params.len()
        && generics.lifetimes().all(|own| own.bounds.iter().all(|bound| bound.ident != "static"))
        && predicates(generics).all(|predicate| match predicate {
            WherePredicate::Lifetime(on) => on.bounds.iter().all(is_own),
            WherePredicate::Type(on) => on.bounds.iter().all(
                |bound| matches!(bound, TypeParamBound::Lifetime(lifetime) if is_own(lifetime)),
            ),
            _ => false,
        })
}

pub(super) struct Method<'a> {
    source: &'a TraitItemFn,
    of_trait: &'a Generics,
    /// Its lifetime parameters, with one more if `&self` elides its own.
    lifetimes: TokenStream,
    /// `&'a` or `&'a mut`, as before `self`.
    borrow: TokenStream,
    self_lifetime: Lifetime,
    takes_mut_self: bool,
    arguments: Vec<Argument>,
    /// `None` for `()`.
    result: Option<TokenStream>,
}

impl<'a> Method<'a> {
    /// `None` if the method cannot be called once for each element.
    pub fn new(source: &'a TraitItemFn, of_trait: &'a Generics) -> Option<Self> {
        let signature = &source.sig;
        let Type::Reference(receiver) = ungrouped(&signature.receiver()?.ty) else { return None };
        let is_on_self =
            matches!(ungrouped(&receiver.elem), Type::Path(ty) if ty.path.is_ident("Self"));
        if !is_on_self || !bounds_only_own_lifetimes(&signature.generics) {
            return None;
        }
        let hides_cfg =
            find_name(attributes_named(&source.attrs, "cfg_attr"), |name| name == "cfg");
        // A macro could give the loop one type and the view another.
        if has_macro(signature) || hides_cfg.is_some() {
            return None;
        }
        let result = match &signature.output {
            ReturnType::Default => None,
            ReturnType::Type(_, ty) => match ungrouped(ty) {
                Type::Never(_) => return None,
                Type::Tuple(tuple) if tuple.elems.is_empty() => None,
                _ => Some(rename_self(ty)),
            },
        };
        let typed = signature.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(argument) => Some(argument),
            FnArg::Receiver(_) => None,
        });
        let arguments = typed.enumerate().map(|(at, argument)| Argument::new(at, argument));

        let declared = signature.generics.lifetimes();
        let mut lifetimes = quote!(#(#declared,)*);
        let self_lifetime = named_lifetime(receiver).cloned().unwrap_or_else(|| {
            lifetimes.extend(quote!('__self,));
            parse_quote!('__self)
        });
        let mutability = receiver.mutability;
        Some(Self {
            source,
            of_trait,
            lifetimes,
            borrow: quote!(&#self_lifetime #mutability),
            self_lifetime,
            takes_mut_self: mutability.is_some(),
            arguments: arguments.collect::<Option<_>>()?,
            result,
        })
    }

    /// Its `#[cfg]` attributes.
    pub fn conditions(&self) -> TokenStream {
        attributes_named(&self.source.attrs, "cfg")
    }

    /// What it needs of the trait's parameters, and so its loop does.
    pub fn implied_predicates(&self) -> TokenStream {
        implied_by(&self.source.sig, self.of_trait)
    }

    /// Keeps the warning about an unused result, which a `Vec` of them would not raise.
    fn must_use(&self) -> Option<TokenStream> {
        let ReturnType::Type(_, ty) = &self.source.sig.output else { return None };
        let is_result = matches!(ungrouped(ty), Type::Path(ty)
            if ty.path.segments.last().is_some_and(|last| last.ident == "Result"));
        let is_marked = !attributes_named(&self.source.attrs, "must_use").is_empty();
        (self.mutates() && (is_result || is_marked)).then(|| quote!(#[must_use]))
    }

    fn return_clause(&self) -> Option<TokenStream> {
        self.result.as_ref().map(|ty| quote!(-> #ty))
    }

    fn mutates(&self) -> bool {
        self.takes_mut_self
            || self.arguments.iter().any(|argument| argument.passing == Passing::Reborrowed)
    }

    fn predicates(&self) -> TokenStream {
        let predicates = predicates(&self.source.sig.generics);
        rename_self(quote!(#(#predicates,)*))
    }

    /// A `const fn` that compiles the method's loop for the implementor `__Self`.
    ///
    /// Its parameters only carry types, elided lifetimes and all. The closure is safe code, so the
    /// borrow checker confirms that the method can be called again and again with one set of
    /// arguments.
    pub fn loops(&self, name: &Ident, trait_name: &TokenStream) -> TokenStream {
        let Self { lifetimes, borrow, .. } = self;
        let (conditions, predicates) = (self.conditions(), self.predicates());
        let result = self.return_clause();
        let stored = self.arguments.iter().map(|Argument { ty, passing, .. }| match passing {
            Passing::Cloned => quote!(__batch::Cloned<#ty>),
            _ => quote!(#ty),
        });
        let passed = self.arguments.iter().enumerate().map(|(position, argument)| {
            let position = Literal::usize_unsuffixed(position);
            match argument.passing {
                Passing::Copied => quote!(__arguments.#position),
                Passing::Reborrowed => quote!(&mut *__arguments.#position),
                Passing::Cloned => quote!(__arguments.#position.copy()),
            }
        });
        let method = &self.source.sig.ident;
        let mut call = quote!(<__Self as #trait_name>::#method(__element, #(#passed),*));
        if self.source.sig.unsafety.is_some() {
            // The view's method is `unsafe` too, and has the same contract.
            call = quote!(unsafe { #call });
        }
        quote! {
            #conditions
            const fn #name<#lifetimes>(
                __signature: ::core::marker::PhantomData<fn(#borrow __Self) #result>,
                __stored: ::core::marker::PhantomData<(#(#stored,)*)>,
            ) -> __batch::Loops
            where #predicates
            {
                __batch::Loops::new(__signature, __stored, #[inline(always)] |__element, __arguments| #call)
            }
        }
    }

    /// The view's method, which runs the loops at `index` of each run's table.
    ///
    /// A `where` clause cannot name a type with an elided lifetime, and a macro cannot see the one
    /// in `Cow<str>`. A function pointer type may have one, so `fn(Cow<str>): FnOnce(A)` gives the
    /// type the name `A`. Bounds on `A` are then checked at the call, not at the trait.
    pub fn view_method(&self, index: usize) -> TokenStream {
        let Self { lifetimes, borrow, self_lifetime, .. } = self;
        let mut generics = Vec::new();
        let mut bounds = self.predicates();
        let (mut inputs, mut stored_types, mut stored) = (Vec::new(), Vec::new(), Vec::new());
        for (position, Argument { name, ty, passing }) in self.arguments.iter().enumerate() {
            let alias = format_ident!("__Argument{position}");
            bounds.extend(quote!(fn(#ty): ::core::ops::FnOnce(#alias),));
            inputs.push(quote!(#name: #alias));
            if *passing == Passing::Cloned {
                bounds.extend(quote!(#alias: __batch::Argument,));
                stored_types.push(quote!(__batch::Cloned<#alias>));
                stored.push(quote!(__batch::Cloned::new(#name)));
            } else {
                stored_types.push(quote!(#alias));
                stored.push(quote!(#name));
            }
            generics.push(alias);
        }

        let stored_types = quote!((#(#stored_types,)*));
        let (output, finish) = match &self.result {
            None => {
                bounds.extend(quote!(__Source::Schedule: __batch::Schedule<#stored_types, ()>,));
                (quote!(()), quote!(.run()))
            }
            Some(ty) if self.mutates() => {
                generics.push(format_ident!("__Result"));
                bounds.extend(quote! {
                    fn(&#self_lifetime ()) -> #ty: ::core::ops::FnOnce(&#self_lifetime ()) -> __Result,
                    __Source::Schedule: __batch::Schedule<#stored_types, __Result>,
                });
                (quote!(__batch::Vec<__Result>), quote!(.into_vec()))
            }
            Some(ty) => {
                (quote!(__batch::Results<#self_lifetime, __Source, #stored_types, #ty>), quote!())
            }
        };

        let argument_types = self.arguments.iter().map(|argument| &argument.ty);
        let result = self.return_clause();
        let written_types = quote!((#(fn(#argument_types),)* fn(&#self_lifetime ()) #result,));

        let conditions = self.conditions();
        let must_use = self.must_use();
        let documentation = attributes_named(&self.source.attrs, "doc");
        let deprecation = attributes_named(&self.source.attrs, "deprecated");
        let unsafety = self.source.sig.unsafety.map(|_| quote!(unsafe));
        let name = &self.source.sig.ident;
        quote! {
            #conditions #documentation #deprecation #must_use
            #[inline]
            pub #unsafety fn #name<#lifetimes #(#generics),*>(#borrow self, #(#inputs),*)
                -> __Source::Same<#written_types, #output>
            where #bounds
            {
                let __stored = (#(#stored,)*);
                __Source::same(unsafe { __batch::call::<__Source, _, _, _>(self, #index, __stored) } #finish)
            }
        }
    }
}
