//! Types whose spelling shows that they cannot cross. rustc would refuse them too, but not say why.

use syn::visit::{self, Visit};
use syn::{Error, Result, Type, TypeReference};

use super::lifetimes::Borrows;
use crate::interface::tokens::ungrouped;

/// Refuses `ty` as a field, a result, or an argument that is no closure.
pub(super) fn refuse_by_syntax(ty: &Type) -> Result<()> {
    let mut finder = Finder(None);
    finder.visit_type(ty);
    finder.0.map_or(Ok(()), Err)
}

/// Has the first error.
struct Finder(Option<Error>);

fn is_closure(bound: &syn::TypeParamBound) -> bool {
    let syn::TypeParamBound::Trait(bound) = bound else { return false };
    let mut segments = bound.path.segments.iter();
    segments.any(|segment| matches!(segment.arguments, syn::PathArguments::Parenthesized(_)))
}

fn changes_a_borrow(reference: &TypeReference) -> bool {
    let borrows = |ty| Borrows::of(ty).is_ok_and(|borrows| !borrows.others.is_empty());
    reference.mutability.is_some() && borrows(&reference.elem)
}

impl Visit<'_> for Finder {
    fn visit_type(&mut self, ty: &Type) {
        let message = match ungrouped(ty) {
            Type::ImplTrait(_) => "`impl Trait` cannot cross to or from a plugin; use `dyn Trait`",
            Type::Never(_) => "`!` cannot cross to or from a plugin; return `()`",
            Type::TraitObject(object) if object.bounds.iter().any(is_closure) => {
                "a closure crosses to or from a plugin only as a whole argument, `&dyn Fn(..)` or \
                 `&mut dyn FnMut(..)`; for any other use, declare a stable interface with one method"
            }
            Type::Reference(reference) if changes_a_borrow(reference) => {
                "a `&mut` to something that borrows cannot cross to or from a plugin; pass that by \
                 value, as `Vec<&mut [f32]>` or `[&mut [f32]; 2]` for `&mut [&mut [f32]]`"
            }
            _ => return visit::visit_type(self, ty),
        };
        self.0.get_or_insert_with(|| Error::new_spanned(ty, message));
    }

    fn visit_expr(&mut self, _: &syn::Expr) {}
}
