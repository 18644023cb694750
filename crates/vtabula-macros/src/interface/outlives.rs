//! The bounds that a signature implies, as `&'t K` implies `K: 't`, for the places that have to state
//! them.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::{
    AngleBracketedGenericArguments, FnArg, GenericArgument, Generics, Lifetime, Signature, Type,
    TypePath, TypeReference,
};

use super::tokens::rename_self;

/// What a signature implies for the parameters in `scope`, each predicate followed by a comma. The
/// table of loops is a constant, which implies nothing.
///
/// The definition of `Context<'a, 'b, K>` is out of a macro's sight, so it is taken to follow custom:
/// each argument outlives the lifetimes before it.
pub(super) fn implied_by(signature: &Signature, scope: &Generics) -> TokenStream {
    let mut finder = Finder::new(scope);
    for input in &signature.inputs {
        match input {
            FnArg::Typed(argument) => finder.visit_type(&argument.ty),
            FnArg::Receiver(receiver) => finder.visit_type(&receiver.ty),
        }
    }
    finder.visit_return_type(&signature.output);
    rename_self(finder.predicates)
}

/// What the types inside projections imply for the parameters in `scope`. rustc forgets that once it
/// has replaced `<&'a K as Trait>::Out` by the type that it stands for.
pub(super) fn implied_inside_projections<'a>(
    types: impl IntoIterator<Item = &'a Type>,
    scope: &'a Generics,
) -> TokenStream {
    struct Projections<'a>(Finder<'a>);
    impl<'a> Visit<'a> for Projections<'a> {
        fn visit_type_path(&mut self, ty: &'a TypePath) {
            if let Some(qself) = &ty.qself {
                self.0.visit_type(&qself.ty);
                self.0.visit_path(&ty.path);
            }
            visit::visit_type_path(self, ty);
        }
    }
    let mut projections = Projections(Finder::new(scope));
    types.into_iter().for_each(|ty| projections.visit_type(ty));
    rename_self(projections.0.predicates)
}

struct Finder<'a> {
    scope: &'a Generics,
    /// The lifetimes that whatever is visited must outlive.
    enclosing: Vec<&'a Lifetime>,
    predicates: TokenStream,
}

impl<'a> Finder<'a> {
    fn new(scope: &'a Generics) -> Self {
        Self { scope, enclosing: Vec::new(), predicates: TokenStream::new() }
    }

    fn is_in_scope(&self, lifetime: &Lifetime) -> bool {
        self.scope.lifetimes().any(|parameter| parameter.lifetime == *lifetime)
    }

    fn enter(&mut self, lifetime: &'a Lifetime) {
        self.visit_lifetime(lifetime);
        if self.is_in_scope(lifetime) || lifetime.ident == "static" {
            self.enclosing.push(lifetime);
        }
    }

    fn require(&mut self, parameter: &impl ToTokens) {
        let enclosing = &self.enclosing;
        self.predicates.extend(quote!(#(#parameter: #enclosing,)*));
    }
}

impl<'a> Visit<'a> for Finder<'a> {
    fn visit_lifetime(&mut self, lifetime: &'a Lifetime) {
        if self.is_in_scope(lifetime) {
            self.require(lifetime);
        }
    }

    fn visit_type_path(&mut self, ty: &'a TypePath) {
        let first = ty.path.segments.first().map(|segment| &segment.ident);
        let is_parameter = self.scope.type_params().any(|known| Some(&known.ident) == first);
        if is_parameter || ty.qself.is_some() || first.is_some_and(|name| name == "Self") {
            self.require(ty);
        } else {
            visit::visit_type_path(self, ty);
        }
    }

    fn visit_type_reference(&mut self, ty: &'a TypeReference) {
        let depth = self.enclosing.len();
        ty.lifetime.iter().for_each(|lifetime| self.enter(lifetime));
        self.visit_type(&ty.elem);
        self.enclosing.truncate(depth);
    }

    fn visit_angle_bracketed_generic_arguments(
        &mut self,
        list: &'a AngleBracketedGenericArguments,
    ) {
        let depth = self.enclosing.len();
        for argument in &list.args {
            match argument {
                GenericArgument::Lifetime(lifetime) => self.enter(lifetime),
                other => self.visit_generic_argument(other),
            }
        }
        self.enclosing.truncate(depth);
    }
}
