//! The bounds that a signature implies, as `&'t K` implies `K: 't`, for the places that have to state
//! them.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::{
    AngleBracketedGenericArguments, GenericArgument, Generics, Lifetime, Signature, TraitBound,
    Type, TypePath, TypeReference,
};

use super::arguments::typed_arguments;
use super::receiver::receiver_type;
use super::tokens::{find_name, rename_self};

/// Outlives predicates, each followed by a comma. They say `Self`, and as tokens `__Self`.
#[derive(Default)]
pub(super) struct Implied {
    /// Those on `Self`, a lifetime or a type parameter.
    pub on_parameters: TokenStream,
    /// Those on an associated type, which only code that knows its trait can state.
    pub on_projections: TokenStream,
}

impl ToTokens for Implied {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend([&self.on_parameters, &self.on_projections].map(rename_self));
    }
}

/// What signatures imply for the parameters in `scope`. The table of loops is a constant, which
/// implies nothing.
///
/// The definition of `Context<'a, 'b, K>` is out of a macro's sight, so it is taken to follow custom:
/// each argument outlives the lifetimes before it.
pub(super) fn implied_by<'a>(
    signatures: impl IntoIterator<Item = &'a Signature>,
    scope: &'a Generics,
) -> Implied {
    let with_receiver = |it: &'a Signature| (it.receiver().map(receiver_type), it);
    let signatures: Vec<_> = signatures.into_iter().map(with_receiver).collect();
    let mut finder = Finder::new(scope);
    for (receiver, signature) in &signatures {
        receiver.iter().for_each(|ty| finder.visit_type(ty));
        for argument in typed_arguments(signature) {
            finder.visit_type(&argument.ty);
        }
        finder.visit_return_type(&signature.output);
    }
    finder.implied
}

/// What the methods of `parents` are likely to imply for `Self` and the parameters in `scope`. Those
/// methods are out of sight, so `Parent<'a, K>` is taken to have one with `&'a self` and `&'a K`.
pub(super) fn assumed_of_parents(parents: &[TraitBound], scope: &Generics) -> TokenStream {
    let mut finder = Finder::new(scope);
    parents.iter().for_each(|parent| finder.visit_trait_bound(parent));
    let is_passed_on = |lifetime: &&Lifetime| {
        parents.iter().any(|parent| find_name(parent, |name| *name == lifetime.ident).is_some())
    };
    let passed_on = scope.lifetimes().map(|parameter| &parameter.lifetime).filter(is_passed_on);
    let on_parameters = finder.implied.on_parameters;
    quote!(#(Self: #passed_on,)* #on_parameters)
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
            match ty.qself {
                Some(_) => self.0.visit_type_path(ty),
                None => visit::visit_type_path(self, ty),
            }
        }
    }
    let mut projections = Projections(Finder::new(scope));
    types.into_iter().for_each(|ty| projections.visit_type(ty));
    projections.0.implied.into_token_stream()
}

struct Finder<'a> {
    scope: &'a Generics,
    /// The lifetimes that whatever is visited must outlive.
    enclosing: Vec<&'a Lifetime>,
    implied: Implied,
}

impl<'a> Finder<'a> {
    fn new(scope: &'a Generics) -> Self {
        Self { scope, enclosing: Vec::new(), implied: Implied::default() }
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

    /// The predicates that make `subject` outlive what encloses it.
    fn predicates_on(&self, subject: &impl ToTokens) -> TokenStream {
        let enclosing = &self.enclosing;
        quote!(#(#subject: #enclosing,)*)
    }
}

impl<'a> Visit<'a> for Finder<'a> {
    fn visit_lifetime(&mut self, lifetime: &'a Lifetime) {
        if self.is_in_scope(lifetime) {
            self.implied.on_parameters.extend(self.predicates_on(lifetime));
        }
    }

    fn visit_type_path(&mut self, ty: &'a TypePath) {
        let first = ty.path.segments.first().map(|segment| &segment.ident);
        let is_parameter = first.is_some_and(|name| name == "Self")
            || self.scope.type_params().any(|known| Some(&known.ident) == first);
        if ty.qself.is_some() {
            self.implied.on_projections.extend(self.predicates_on(ty));
            // The types inside need not outlive what the projection does, but imply their own bounds.
            let enclosing = std::mem::take(&mut self.enclosing);
            visit::visit_type_path(self, ty);
            self.enclosing = enclosing;
        } else if is_parameter && ty.path.segments.len() == 1 {
            self.implied.on_parameters.extend(self.predicates_on(ty));
        } else if is_parameter {
            self.implied.on_projections.extend(self.predicates_on(ty));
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
