//! One method of an interface: whether it can be batched, and how its arguments reach the elements.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::visit::{self, Visit};
use syn::{
    Generics, Ident, ItemTrait, Lifetime, PatType, ReturnType, TraitItem, TraitItemFn, Type,
    TypeParamBound, TypeReference, WherePredicate,
};

use super::arguments::{argument_name, typed_arguments};
use super::attributes;
use super::fn_pointer::FnPointer;
use super::object::predicates;
use super::options::Options;
use super::outlives::{Implied, implied_by};
use super::receiver::borrowed_receiver;
use super::tokens::{generated, has_macro, nested_pairs, ungrouped};
use crate::signature::is_unsafe;

/// The most arguments that an item of a list of calls can have.
const MOST_LISTED_ARGUMENTS: usize = 12;

/// Why a view cannot call a method.
#[derive(Clone, Copy)]
pub(super) enum Refusal {
    Receiver,
    Bounds,
    NeverReturns,
    Macro,
    ConditionalArgument,
    Skipped,
    KeptArgument,
    KeptReceiver,
    ManyArguments,
}

impl Refusal {
    /// The library's trait whose error message gives this reason.
    pub fn unmet_bound(self) -> TokenStream {
        match self {
            Self::Receiver => quote!(__batch::TakesSelfByReference),
            Self::Bounds => quote!(__batch::HasNoBounds),
            Self::NeverReturns => quote!(__batch::CanReturn),
            Self::Macro => quote!(__batch::HasNoMacro),
            Self::ConditionalArgument => quote!(__batch::HasNoConditionalArgument),
            Self::Skipped => quote!(__batch::IsNotSkipped),
            Self::KeptArgument => quote!(__batch::KeepsNoArgument),
            Self::KeptReceiver => quote!(__batch::KeepsNoReceiver),
            Self::ManyArguments => quote!(__batch::HasFewArguments),
        }
    }
}

/// How elements share an argument.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Passing {
    /// A `&`, or a `&mut` whose lifetime has no name. The view proves that the method is done with
    /// that when it returns.
    Lent,
    /// A `&'a mut`, which the method could keep.
    Kept,
    Cloned,
}

impl Passing {
    pub fn wrapper(self) -> TokenStream {
        match self {
            Self::Lent => quote!(__batch::Lent),
            Self::Kept => quote!(__batch::Kept),
            Self::Cloned => quote!(__batch::Cloned),
        }
    }
}

pub(super) struct Argument {
    /// Its name in the view's signature.
    pub name: Ident,
    /// Its name in closures, where no name of the user's may hide another variable.
    pub local: Ident,
    /// The view's type parameter for it.
    pub alias: Ident,
    pub passing: Passing,
    /// Whether it is a `&mut` that is lent.
    pub is_reborrowed: bool,
}

impl Argument {
    fn new(position: usize, argument: &PatType) -> Self {
        let passing = match ungrouped(&argument.ty) {
            Type::Reference(ty) if ty.mutability.is_some() && named_lifetime(ty).is_some() => {
                Passing::Kept
            }
            Type::Reference(_) => Passing::Lent,
            _ => Passing::Cloned,
        };
        let name = argument_name(argument, position);
        let is_exclusive =
            matches!(ungrouped(&argument.ty), Type::Reference(ty) if ty.mutability.is_some());
        let is_reborrowed = is_exclusive && passing == Passing::Lent;
        let (local, alias) =
            (format_ident!("__local{position}"), format_ident!("__Argument{position}"));
        Self { name, local, alias, passing, is_reborrowed }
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

/// Whether a `&mut` stands anywhere in `ty`, other than in the signature of a function.
fn has_exclusive_reference(ty: &Type) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_type_reference(&mut self, ty: &TypeReference) {
            self.0 |= ty.mutability.is_some();
            visit::visit_type_reference(self, ty);
        }
        fn visit_type_fn_ptr(&mut self, _: &syn::TypeFnPtr) {}
        fn visit_parenthesized_generic_arguments(
            &mut self,
            _: &syn::ParenthesizedGenericArguments,
        ) {
        }
    }
    let mut finder = Finder(false);
    finder.visit_type(ty);
    finder.0
}

/// A trait's methods, by whether they can be batched.
pub(super) struct Methods<'a> {
    pub batched: Vec<Method<'a>>,
    pub refused: Vec<Refused<'a>>,
    /// What the loops need of the trait's parameters.
    pub implied: Implied,
}

impl<'a> Methods<'a> {
    pub fn new(definition: &'a ItemTrait, options: &'a Options) -> Self {
        let (mut batched, mut refused) = (Vec::new(), Vec::new());
        for (item, item_options) in definition.items.iter().zip(&options.items) {
            let TraitItem::Fn(source) = item else { continue };
            let name = item_options.batch_name.as_ref().unwrap_or(&source.sig.ident);
            let method = if item_options.is_skipped {
                Err(Refusal::Skipped)
            } else {
                Method::new(source, name, batched.len(), &definition.generics)
            };
            match method {
                Ok(method) => batched.push(method),
                Err(refusal) => refused.push(Refused { source, name, refusal }),
            }
        }
        let signatures = batched.iter().map(|method| &method.source.sig);
        Self { implied: implied_by(signatures, &definition.generics), batched, refused }
    }
}

/// A method that has no loops.
pub(super) struct Refused<'a> {
    pub source: &'a TraitItemFn,
    /// Its name in views.
    pub name: &'a Ident,
    pub refusal: Refusal,
}

/// A method that has loops.
pub(super) struct Method<'a> {
    pub source: &'a TraitItemFn,
    /// Its name in views.
    pub name: &'a Ident,
    /// Its place among the trait's loops.
    pub index: usize,
    pub takes_mut_self: bool,
    pub arguments: Vec<Argument>,
    /// `None` for `()`.
    pub result: Option<&'a Type>,
    pub pointer: FnPointer,
}

impl<'a> Method<'a> {
    fn new(
        source: &'a TraitItemFn,
        name: &'a Ident,
        index: usize,
        of_trait: &'a Generics,
    ) -> Result<Self, Refusal> {
        let signature = &source.sig;
        let receiver = borrowed_receiver(signature).ok_or(Refusal::Receiver)?;
        if !bounds_only_own_lifetimes(&signature.generics) {
            return Err(Refusal::Bounds);
        }
        if has_macro(signature) {
            return Err(Refusal::Macro);
        }
        if typed_arguments(&source.sig)
            .any(|argument| attributes::condition(&argument.attrs).is_some())
        {
            return Err(Refusal::ConditionalArgument);
        }
        let result = match &signature.output {
            ReturnType::Default => None,
            ReturnType::Type(_, ty) => match ungrouped(ty) {
                Type::Never(_) => return Err(Refusal::NeverReturns),
                Type::Tuple(tuple) if tuple.elems.is_empty() => None,
                _ => Some(&**ty),
            },
        };
        let arguments = typed_arguments(&source.sig).enumerate();
        Ok(Self {
            source,
            name,
            index,
            takes_mut_self: receiver.mutability.is_some(),
            arguments: arguments
                .map(|(position, argument)| Argument::new(position, argument))
                .collect(),
            result,
            pointer: FnPointer::new(source, receiver, result, of_trait),
        })
    }

    /// Why the elements cannot share its arguments, if they cannot.
    pub fn refusal_to_share(&self) -> Option<Refusal> {
        let is_kept = |argument: &Argument| argument.passing == Passing::Kept;
        self.arguments.iter().any(is_kept).then_some(Refusal::KeptArgument)
    }

    /// Why a list of calls cannot have it, if the signature shows that.
    pub fn refusal_to_list(&self) -> Option<Refusal> {
        if self.takes_mut_self && self.pointer.shows_borrow_of_receiver {
            return Some(Refusal::KeptReceiver);
        }
        (self.arguments.len() > MOST_LISTED_ARGUMENTS).then_some(Refusal::ManyArguments)
    }

    /// Whether its signature shows that it changes something.
    pub fn mutates(&self) -> bool {
        self.takes_mut_self
            || typed_arguments(&self.source.sig)
                .any(|argument| has_exclusive_reference(&argument.ty))
    }

    /// A closure's parameters, and its call of the method on a `__Self`. The parameters have no types
    /// until the call gives them the method's, so nothing is coerced.
    pub fn untyped_call(&self, trait_name: &TokenStream) -> (TokenStream, TokenStream) {
        let names: Vec<_> = self.arguments.iter().map(|argument| &argument.local).collect();
        let pattern = nested_pairs(&names);
        (quote!(__element, #pattern), self.call(trait_name, names))
    }

    /// A call of the method on `__element`.
    pub fn call<T: ToTokens>(
        &self,
        trait_name: &TokenStream,
        arguments: impl IntoIterator<Item = T>,
    ) -> TokenStream {
        let (method, arguments) = (generated(&self.source.sig.ident), arguments.into_iter());
        let call = quote!(<__Self as #trait_name>::#method(__element, #(#arguments),*));
        // The view's method is `unsafe` too, and has the same contract.
        if is_unsafe(&self.source.sig) { quote!(unsafe { #call }) } else { call }
    }
}
