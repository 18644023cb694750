//! Finds what keeps a trait from being an interface, to report it once and where it is written.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{
    Attribute, Error, GenericParam, ItemTrait, Signature, TraitItem, TypeImplTrait, TypeParamBound,
    TypePath,
};

use super::arguments::typed_arguments;
use super::attributes::condition;
use super::object::{bounds_on_self, is_self, needs_sized_self, supertraits};
use super::options::Options;
use super::receiver::{borrowed_receiver, receiver_type};
use super::tokens::find_name;
use super::twin::result::{is_named, opaque_result};

const HOW_TO_EXEMPT: &str = "add `where Self: Sized` to leave it off the trait object";

/// An error, raised only where the item that causes it is compiled.
pub(super) struct Problem {
    /// The `cfg` predicate under which it is.
    pub condition: TokenStream,
    error: Error,
}

impl Problem {
    fn new(attributes: &[Attribute], error: Error) -> Self {
        Self { condition: condition(attributes).unwrap_or_else(|| quote!(all())), error }
    }
}

impl ToTokens for Problem {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (condition, error) = (&self.condition, self.error.to_compile_error());
        tokens.extend(quote!(#[cfg(#condition)] #error));
    }
}

pub(super) fn problems(definition: &ItemTrait, options: &Options) -> Vec<Problem> {
    let has_twin = options.twin.is_some();
    let mut checker = Checker { definition, has_twin, attributes: &[], problems: Vec::new() };
    for bound in supertraits(definition) {
        // These are the prelude's. rustc reports any other supertrait itself.
        match bound.path.get_ident().map(ToString::to_string).as_deref() {
            Some("Sized") => checker.report(bound, "it requires `Self: Sized`"),
            Some("Clone" | "Copy") => {
                checker.report(bound, "this requires `Self: Sized`; use `vtabula::CloneDyn`");
            }
            Some("Default" | "PartialEq" | "Eq" | "PartialOrd" | "Ord") => {
                checker.report(bound, "this supertrait uses the type `Self`");
            }
            _ => {}
        }
    }
    for item in &definition.items {
        checker.check_item(item);
    }
    checker.problems.extend(reserved_name(definition));
    if !options.forwarded_pointers.is_empty() {
        checker.problems.extend(obstacles_to_forward(definition));
    }
    checker.problems
}

/// What a pointer's impl could not pass on truly.
fn obstacles_to_forward(definition: &ItemTrait) -> Vec<Problem> {
    let obstacle = |attributes, place: &dyn ToTokens, reason: &str| {
        let message = format!("`forward` {reason}; write the pointers' impls by hand");
        Problem::new(attributes, Error::new_spanned(place, message))
    };
    let mut problems = Vec::new();
    if let Some(keyword) = &definition.unsafety {
        problems.push(obstacle(
            &[],
            keyword,
            "cannot promise that a pointer keeps this trait's contract",
        ));
    }
    for item in &definition.items {
        let TraitItem::Fn(method) = item else { continue };
        if needs_sized_self(item) || borrowed_receiver(&method.sig).is_none() {
            let reason = "needs each method to take `&self` or `&mut self`, without `Self: Sized`";
            problems.push(obstacle(&method.attrs, &method.sig.ident, reason));
        }
    }
    problems
}

/// Generated code has type names of its own, which are not hygienic. One that captured a name in a
/// signature would raise errors that do not say why.
fn reserved_name(definition: &ItemTrait) -> Option<Problem> {
    let ItemTrait { ident, generics, supertraits, items, .. } = definition;
    let signatures = items.iter().filter_map(|item| match item {
        TraitItem::Fn(method) => Some(&method.sig),
        _ => None,
    });
    let predicates = &generics.where_clause;
    let name =
        find_name(quote!(#ident #generics #supertraits #predicates #(#signatures)*), |name| {
            let name = name.unraw().to_string();
            let rest = name.strip_prefix("__");
            rest.is_some_and(|rest| rest == "batch" || rest.starts_with(char::is_uppercase))
        })?;
    let message = format!("`#[interface]` reserves names like `{name}`; import it under another");
    Some(Problem::new(&[], Error::new_spanned(name, message)))
}

struct Checker<'a> {
    definition: &'a ItemTrait,
    /// Whether the `dyn` type is that of a twin, which takes async methods and `impl Trait` results.
    has_twin: bool,
    /// Those of the item being checked.
    attributes: &'a [Attribute],
    problems: Vec<Problem>,
}

impl<'a> Checker<'a> {
    fn report(&mut self, place: impl ToTokens, reason: &str) {
        let verdict =
            if self.has_twin { "can have no `dyn` twin" } else { "is not dyn-compatible" };
        let message = format!("`{}` {verdict}: {reason}", self.definition.ident);
        self.problems.push(Problem::new(self.attributes, Error::new_spanned(place, message)));
    }

    fn report_exemptible(&mut self, place: impl ToTokens, reason: &str) {
        self.report(place, &format!("{reason}; {HOW_TO_EXEMPT}"));
    }

    // Any bound on `Self` may imply `Sized`, which exempts an item. Only rustc can tell.
    fn check_item(&mut self, item: &'a TraitItem) {
        match item {
            TraitItem::Const(constant) => {
                self.attributes = &constant.attrs;
                self.report(&constant.ident, "it has an associated constant; make it a method");
            }
            TraitItem::Type(ty) if bounds_on_self(&ty.generics).next().is_none() => {
                self.attributes = &ty.attrs;
                if !ty.generics.params.is_empty() {
                    self.report_exemptible(&ty.generics, "this associated type is generic");
                }
                let is_conditional = |attribute: &&Attribute| condition([*attribute]).is_some();
                if let Some(cfg) = ty.attrs.iter().find(is_conditional) {
                    let message = "`#[interface]` cannot follow `cfg` on an associated type; \
                                   put it on the whole trait";
                    self.problems.push(Problem::new(&[], Error::new_spanned(cfg, message)));
                }
            }
            TraitItem::Fn(method) if bounds_on_self(&method.sig.generics).next().is_none() => {
                self.attributes = &method.attrs;
                self.check_signature(&method.sig);
            }
            _ => {}
        }
    }

    fn check_signature(&mut self, signature: &'a Signature) {
        let Some(receiver) = signature.receiver() else {
            return self.report_exemptible(&signature.ident, "this function takes no `self`");
        };
        // Taking `self` by value implies `where Self: Sized`, but not in an impl for a `dyn` type.
        if is_self(&receiver_type(receiver)) {
            if self.has_twin {
                let reason = "this method takes `self` by value; take `self: Box<Self>`, or";
                self.report(receiver, &format!("{reason} {HOW_TO_EXEMPT}"));
            }
            return;
        }
        if let Some(keyword) = signature.asyncness.filter(|_| !self.has_twin) {
            self.report(keyword, &format!("this method is `async`; {}", self.how_to_twin()));
        }
        for parameter in &signature.generics.params {
            if !matches!(parameter, GenericParam::Lifetime(_)) {
                self.report_exemptible(parameter, "this method is generic");
            }
        }
        for argument in typed_arguments(signature) {
            self.visit_type(&argument.ty);
        }
        match opaque_result(signature) {
            Some(opaque) if self.has_twin => self.check_opaque_result(opaque),
            Some(opaque) => {
                let reason = format!("this method returns `impl Trait`; {}", self.how_to_twin());
                self.report(opaque, &reason);
            }
            None => self.visit_return_type(&signature.output),
        }
    }

    fn how_to_twin(&self) -> String {
        format!("add the option `dyn = Dyn{}`", self.definition.ident.unraw())
    }

    fn check_opaque_result(&mut self, opaque: &'a TypeImplTrait) {
        for bound in &opaque.bounds {
            if let TypeParamBound::PreciseCapture(_) = bound {
                let reason = "a trait object has one lifetime; name it in place of `use<..>`";
                self.report(bound, reason);
            } else if is_named(bound, "FnOnce") {
                self.report(bound, "only a box can call a `dyn FnOnce`; return one");
            } else {
                self.visit_type_param_bound(bound);
            }
        }
    }
}

impl<'a> Visit<'a> for Checker<'a> {
    fn visit_type_impl_trait(&mut self, ty: &'a TypeImplTrait) {
        let place = if self.has_twin { " other than as its whole result" } else { "" };
        self.report_exemptible(ty, &format!("this method uses `impl Trait`{place}"));
    }

    fn visit_type_path(&mut self, ty: &'a TypePath) {
        if ty.qself.is_none() && ty.path.is_ident("Self") {
            self.report_exemptible(ty, "this method uses the type `Self`");
        } else if ty.qself.is_none() {
            // `<Self as Trait>::Item` is fine, so qualified paths are left to rustc.
            visit::visit_type_path(self, ty);
        }
    }
}
