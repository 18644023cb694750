//! Finds what keeps a trait from being an interface, to report it once and where it is written.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{
    Attribute, Error, FnArg, GenericParam, ItemTrait, Signature, TraitItem, TypeImplTrait, TypePath,
};

use super::attributes::condition;
use super::object::{bounds_on_self, supertraits};
use super::tokens::find_name;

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

pub(super) fn problems(definition: &ItemTrait) -> Vec<Problem> {
    let mut checker = Checker { definition, attributes: &[], problems: Vec::new() };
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
    checker.problems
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
    /// Those of the item being checked.
    attributes: &'a [Attribute],
    problems: Vec<Problem>,
}

impl<'a> Checker<'a> {
    fn report(&mut self, place: impl ToTokens, reason: &str) {
        let message = format!("`{}` is not dyn-compatible: {reason}", self.definition.ident);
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
        // Taking `self` by value implies `where Self: Sized`.
        if receiver.reference.is_none() && receiver.colon_token.is_none() {
            return;
        }
        if let Some(keyword) = signature.asyncness {
            let reason =
                "this method is `async`; return `Inline<dyn Future<Output = _>, N>` or a box";
            self.report(keyword, reason);
        }
        for parameter in &signature.generics.params {
            if !matches!(parameter, GenericParam::Lifetime(_)) {
                self.report_exemptible(parameter, "this method is generic");
            }
        }
        for input in &signature.inputs {
            if let FnArg::Typed(argument) = input {
                self.visit_type(&argument.ty);
            }
        }
        self.visit_return_type(&signature.output);
    }
}

impl<'a> Visit<'a> for Checker<'a> {
    fn visit_type_impl_trait(&mut self, ty: &'a TypeImplTrait) {
        self.report_exemptible(ty, "this method uses `impl Trait`");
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
