//! Searching and rewriting syntax as tokens, which also reaches into macro calls.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::visit::Visit;
use syn::{Lifetime, Signature, Type, Visibility};

/// The first name anywhere in `syntax` that `is_wanted`.
pub(super) fn find_name(
    syntax: impl ToTokens,
    is_wanted: impl Fn(&Ident) -> bool + Copy,
) -> Option<Ident> {
    syntax.into_token_stream().into_iter().find_map(|token| match token {
        TokenTree::Ident(name) => Some(name).filter(is_wanted),
        TokenTree::Group(group) => find_name(group.stream(), is_wanted),
        _ => None,
    })
}

pub(super) fn mentions_self(syntax: impl ToTokens) -> bool {
    find_name(syntax, |name| name == "Self").is_some()
}

/// Whether a type in `signature` calls a macro.
pub(super) fn has_macro(signature: &Signature) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_macro(&mut self, _: &syn::Macro) {
            self.0 = true;
        }
    }
    let mut finder = Finder(false);
    finder.visit_signature(signature);
    finder.0
}

/// `syntax` with `Self` renamed to `__Self`, the type parameter that stands for it in generated
/// impls. rustc then resolves `Self::Item` there as it does in the trait.
pub(super) fn rename_self(syntax: impl ToTokens) -> TokenStream {
    replace_names(syntax, &|name| {
        (name == "Self").then(|| Ident::new("__Self", name.span()).into_token_stream())
    })
}

/// `syntax` with each name replaced for which `replacement` gives tokens.
pub(super) fn replace_names(
    syntax: impl ToTokens,
    replacement: &dyn Fn(&Ident) -> Option<TokenStream>,
) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(name) => replacement(&name).unwrap_or_else(|| name.into_token_stream()),
        TokenTree::Group(group) => {
            let mut replaced =
                Group::new(group.delimiter(), replace_names(group.stream(), replacement));
            replaced.set_span(group.span());
            replaced.into_token_stream()
        }
        other => other.into_token_stream(),
    };
    syntax.into_token_stream().into_iter().map(replace).collect()
}

/// `ty` without parentheses, or the invisible ones that `macro_rules!` puts around a `$ty`.
pub(super) fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        Type::Paren(parenthesized) => ungrouped(&parenthesized.elem),
        other => other,
    }
}

/// The same name, as part of the generated code. Lints then say nothing of this copy.
pub(super) fn generated(name: &Ident) -> Ident {
    let text = name.unraw().to_string();
    match text.as_str() {
        "$crate" | "crate" | "self" | "super" | "Self" | "_" => name.clone(),
        // Generated code has this crate's edition, where more words may be reserved than in the user's.
        _ if syn::parse_str::<Ident>(&text).is_err() || text == "gen" => {
            Ident::new_raw(&text, Span::call_site())
        }
        _ => Ident::new(&text, Span::call_site()),
    }
}

/// As [`generated`], for a lifetime.
pub(super) fn generated_lifetime(lifetime: &Lifetime) -> Lifetime {
    let mut ident = lifetime.ident.clone();
    ident.set_span(Span::call_site());
    Lifetime { apostrophe: Span::call_site(), ident }
}

/// As [`generated`], for the visibility that starts an item. Inside `macro_rules!`, `forbid(unsafe_code)`
/// would otherwise take an `unsafe trait` for the user's.
pub(super) fn generated_visibility(visibility: &Visibility) -> Visibility {
    let mut visibility = visibility.clone();
    match &mut visibility {
        Visibility::Public(keyword) => *keyword = Default::default(),
        Visibility::Restricted(restricted) => restricted.pub_token = Default::default(),
        Visibility::Inherited => {}
    }
    visibility
}

/// `(A, (B, ()))`, as a type, a value or a pattern.
pub(super) fn nested_pairs<T: ToTokens>(
    items: impl IntoIterator<Item = T, IntoIter: DoubleEndedIterator>,
) -> TokenStream {
    items.into_iter().rfold(quote!(()), |rest, item| quote!((#item, #rest)))
}

/// What may follow the trait in a `dyn` type: nothing, `+ Send`, `+ Sync`, or both.
pub(super) fn send_sync_combinations() -> [TokenStream; 4] {
    let (send, sync) = (quote!(+ ::core::marker::Send), quote!(+ ::core::marker::Sync));
    [quote!(), send.clone(), sync.clone(), quote!(#send #sync)]
}
