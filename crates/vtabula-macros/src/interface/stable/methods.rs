//! A stable interface's methods and supertraits, and what it cannot have.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Error, FnArg, Ident, ItemTrait, Result, TraitItem, TraitItemFn, TypeParamBound, parse_quote,
};

use super::all;
use super::lifetimes::Borrows;
use super::signature::Signature;
use super::value::ResultBorrows;
use crate::interface::arguments::typed_arguments;
use crate::interface::attributes::condition;
use crate::interface::object::{bounds_on_self, last_name};
use crate::interface::receiver::borrowed_receiver;

pub(super) struct Interface<'a> {
    pub definition: &'a ItemTrait,
    pub supertraits: Vec<Supertrait>,
    /// Those in the table, in its order.
    pub methods: Vec<Method<'a>>,
}

pub(super) struct Supertrait {
    pub name: &'static str,
    /// An item that builds only if the name means the standard trait.
    pub proof: TokenStream,
}

pub(super) struct Method<'a> {
    pub source: &'a TraitItemFn,
    /// Its place in the table.
    pub slot: usize,
    pub takes_mut_self: bool,
    pub signature: Signature,
}

fn refuse<T>(place: impl ToTokens, what: &str) -> Result<T> {
    Err(Error::new_spanned(place, format!("a stable interface cannot {what}")))
}

impl<'a> Interface<'a> {
    pub fn new(definition: &'a ItemTrait) -> Result<Self> {
        let ItemTrait { unsafety, generics, supertraits, items, .. } = definition;
        if unsafety.is_some() {
            return refuse(unsafety, "be `unsafe`: no check could compare two sides' promises");
        }
        if !generics.params.is_empty() {
            return refuse(generics, "be generic; declare a trait for each type");
        }
        if let Some(clause) = &generics.where_clause {
            return refuse(clause, "have a `where` clause; write supertraits after its name");
        }
        let supertraits = all(supertraits.iter().map(Supertrait::new))?;
        let in_table = all(items.iter().map(in_table))?.into_iter().flatten();
        let methods = all(in_table.enumerate().map(|(slot, source)| Method::new(source, slot)))?;
        Ok(Self { definition, supertraits, methods })
    }
}

impl Supertrait {
    fn new(bound: &TypeParamBound) -> Result<Self> {
        let known = [
            ("Any", quote!(::core::any::Any)),
            ("Send", quote!(::core::marker::Send)),
            ("Sync", quote!(::core::marker::Sync)),
            ("Unpin", quote!(::core::marker::Unpin)),
        ];
        let found = match bound {
            TypeParamBound::Lifetime(_) => return Ok(Self { name: "'static", proof: quote!() }),
            TypeParamBound::Trait(bound) => known.into_iter().find(|it| last_name(bound) == it.0),
            _ => None,
        };
        let Some((name, path)) = found else {
            return refuse(
                bound,
                "have supertraits other than `Send`, `Sync`, `Unpin`, `Any` and `'static`; declare \
                 the methods here, or add one that returns the other interface as a `&dyn`",
            );
        };
        let proof = quote_spanned! {bound.span()=>
            const _: ::core::marker::PhantomData<dyn #path> = ::core::marker::PhantomData::<dyn #bound>;
        };
        Ok(Self { name, proof })
    }
}

/// The item as a method of the table. One that `dyn` cannot call has no place there.
fn in_table(item: &TraitItem) -> Result<Option<&TraitItemFn>> {
    let TraitItem::Fn(method) = item else {
        return refuse(item, "have anything but methods");
    };
    let mut bounds = bounds_on_self(&method.sig.generics).peekable();
    if bounds.peek().is_none() {
        return Ok(Some(method));
    }
    if bounds.any(|bound| last_name(bound) == "Sized") && method.default.is_some() {
        return Ok(None);
    }
    let what =
        "have a method with a bound on `Self`, unless that is `Sized` and it has a default body";
    refuse(&method.sig.generics.where_clause, what)
}

impl<'a> Method<'a> {
    /// Its signature, with these names in the place of its arguments' patterns.
    pub fn declaration_with(&self, names: &[Ident]) -> syn::Signature {
        let mut declaration = self.source.sig.clone();
        let arguments = declaration.inputs.iter_mut().filter_map(|input| match input {
            FnArg::Typed(argument) => Some(argument),
            FnArg::Receiver(_) => None,
        });
        for (argument, name) in arguments.zip(names) {
            (argument.attrs, *argument.pat) = (Vec::new(), parse_quote!(#name));
        }
        declaration
    }

    fn new(source: &'a TraitItemFn, slot: usize) -> Result<Self> {
        if let Some(cfg) = source.attrs.iter().find(|it| condition([*it]).is_some()) {
            return refuse(cfg, "have `cfg` on a method, since both sides need the same table");
        }
        let Some(receiver) = borrowed_receiver(&source.sig) else {
            return refuse(&source.sig, "have a method without `&self` or `&mut self`");
        };
        // A result with a lifetime that an argument has too may borrow from that.
        let is_in_argument = |own: &syn::Lifetime| {
            let mut borrows =
                typed_arguments(&source.sig).filter_map(|it| Borrows::of(&it.ty).ok());
            borrows.any(|borrows| borrows.others.contains(own))
        };
        let own = receiver.named_lifetime.filter(|own| !is_in_argument(own));
        let borrows = ResultBorrows::FromSelf(own);
        let signature = Signature::of_function(&source.sig, borrows)?;
        Ok(Self { source, slot, takes_mut_self: receiver.mutability.is_some(), signature })
    }
}
