//! How a method takes `self`, whether or not it writes the type out.

use syn::{Lifetime, Receiver, ReceiverKind, Signature, Token, Type};

use super::object::is_self;
use super::tokens::ungrouped;

/// A receiver whose type is `&Self` or `&mut Self`.
#[derive(Clone, Copy)]
pub(super) struct BorrowedSelf<'a> {
    /// Its lifetime, unless that is left out or `'_`.
    pub named_lifetime: Option<&'a Lifetime>,
    pub mutability: Option<Token![mut]>,
}

pub(super) fn borrowed_receiver(signature: &Signature) -> Option<BorrowedSelf<'_>> {
    let (lifetime, mutability) = match &signature.receiver()?.kind {
        ReceiverKind::Reference(_, lifetime, mutability) => (lifetime, *mutability),
        ReceiverKind::Typed(_, ty) => match ungrouped(ty) {
            Type::Reference(ty) if is_self(&ty.elem) => (&ty.lifetime, ty.mutability),
            _ => return None,
        },
        _ => return None,
    };
    Some(BorrowedSelf {
        named_lifetime: lifetime.as_ref().filter(|it| it.ident != "_"),
        mutability,
    })
}

/// The receiver's type: `&'a Self` for `&'a self`.
pub(super) fn receiver_type(receiver: &Receiver) -> Type {
    let this = Token![Self](receiver.self_token.span);
    match &receiver.kind {
        ReceiverKind::Typed(_, ty) => (**ty).clone(),
        ReceiverKind::Reference(and, lifetime, mutability) => {
            syn::parse_quote!(#and #lifetime #mutability #this)
        }
        _ => syn::parse_quote!(#this),
    }
}
