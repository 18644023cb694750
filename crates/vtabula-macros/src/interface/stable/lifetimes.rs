//! The lifetimes that a type shows. They choose how it is described. rustc checks the choice, so one
//! that an alias hides can only fail the build.

use syn::visit::{self, Visit};
use syn::visit_mut::VisitMut;
use syn::{
    BoundLifetimes, Error, GenericParam, Lifetime, Result, Type, TypeParamBound, TypeReference,
};

#[derive(Default)]
pub(super) struct Borrows {
    pub has_static: bool,
    /// Those that are not `'static`, with `'_` for any that is elided.
    pub others: Vec<Lifetime>,
}

impl Borrows {
    pub fn of(ty: &Type) -> Result<Self> {
        let mut borrows = Self::default();
        borrows.visit_type(ty);
        if borrows.has_static && !borrows.others.is_empty() {
            let message = "a type that crosses to or from a plugin cannot mix `'static` with shorter \
                           borrows; leave `'static` out, or make that part a struct's field";
            return Err(Error::new_spanned(ty, message));
        }
        Ok(borrows)
    }
}

impl Visit<'_> for Borrows {
    fn visit_lifetime(&mut self, lifetime: &Lifetime) {
        if lifetime.ident == "static" {
            self.has_static = true;
        } else {
            self.others.push(lifetime.clone());
        }
    }

    fn visit_type_reference(&mut self, ty: &TypeReference) {
        if ty.lifetime.is_none() {
            self.others.push(Lifetime::new("'_", ty.and_token.span));
        }
        visit::visit_type_reference(self, ty);
    }

    // An object's own lifetime is not described: a box has to own its object, and a proxy is `'static`.
    fn visit_type_param_bound(&mut self, _: &TypeParamBound) {}
    fn visit_expr(&mut self, _: &syn::Expr) {}
}

/// `ty` for use in an expression, where rustc infers each lifetime but `'static`.
pub(super) fn inferred(ty: &Type) -> Type {
    inferred_outside(None, ty)
}

/// As [`inferred`], but the lifetimes of a closure's `for<..>` stay too.
pub(super) fn inferred_outside(binder: Option<&BoundLifetimes>, ty: &Type) -> Type {
    struct Eraser<'a>(Option<&'a BoundLifetimes>);
    impl VisitMut for Eraser<'_> {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            let mut bound = self.0.into_iter().flat_map(|binder| &binder.lifetimes);
            let is_bound = bound
                .any(|it| matches!(it, GenericParam::Lifetime(it) if it.lifetime == *lifetime));
            if lifetime.ident != "static" && !is_bound {
                *lifetime = Lifetime::new("'_", lifetime.span());
            }
        }
        fn visit_expr_mut(&mut self, _: &mut syn::Expr) {}
    }
    let mut ty = ty.clone();
    Eraser(binder).visit_type_mut(&mut ty);
    ty
}
