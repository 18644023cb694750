//! The lists in `#[cpp(a, b = "c", d(e = 1))]`.

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Attribute, Error, Ident, Lit, LitStr, Meta, Result, Token, parenthesized, token};

use super::syntax::TextByAbi;

enum Value {
    Flag,
    Literal(Lit),
    List(Options),
}

/// Options that have not been taken yet.
#[derive(Default)]
pub struct Options {
    entries: Vec<(Ident, Value)>,
    /// The names that were asked for, to list when one is left over.
    known: Vec<&'static str>,
}

impl Options {
    pub fn from_tokens(tokens: TokenStream) -> Result<Self> {
        let mut options = Self::default();
        (|input: ParseStream| options.extend(input)).parse2(tokens)?;
        Ok(options)
    }

    /// Removes the `#[cpp]` attributes from `attributes`.
    pub fn from_attributes(attributes: &mut Vec<Attribute>) -> Result<Self> {
        let mut options = Self::default();
        for attribute in attributes.extract_if(.., |attribute| attribute.path().is_ident("cpp")) {
            if !matches!(attribute.meta, Meta::Path(_)) {
                attribute.parse_args_with(|input: ParseStream| options.extend(input))?;
            }
        }
        if let Some(cfg) = attributes.iter().find(|attribute| is_conditional(attribute)) {
            let message = "`cfg` would change the layout unseen: put it on the whole module";
            return Err(Error::new(cfg.span(), message));
        }
        Ok(options)
    }

    fn extend(&mut self, input: ParseStream) -> Result<()> {
        while !input.is_empty() {
            let name = input.call(Ident::parse_any)?;
            if self.entries.iter().any(|(earlier, _)| *earlier == name) {
                return Err(Error::new(name.span(), format!("`{name}` is given twice")));
            }
            let value = if input.parse::<Option<Token![=]>>()?.is_some() {
                Value::Literal(input.parse()?)
            } else if input.peek(token::Paren) {
                let content;
                parenthesized!(content in input);
                let mut list = Self::default();
                list.extend(&content)?;
                Value::List(list)
            } else {
                Value::Flag
            };
            self.entries.push((name, value));
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(())
    }

    fn take(&mut self, name: &'static str) -> Option<(Span, Value)> {
        self.known.push(name);
        let index = self.entries.iter().position(|(given, _)| given == name)?;
        let (given, value) = self.entries.remove(index);
        Some((given.span(), value))
    }

    pub fn flag(&mut self, name: &'static str) -> Result<bool> {
        Ok(self.flag_span(name)?.is_some())
    }

    /// Where the flag is given, if it is.
    fn flag_span(&mut self, name: &'static str) -> Result<Option<Span>> {
        match self.take(name) {
            None => Ok(None),
            Some((span, Value::Flag)) => Ok(Some(span)),
            Some((span, _)) => Err(Error::new(span, format!("`{name}` takes no value"))),
        }
    }

    /// One of two flags that exclude each other: `true` for the first, and `false` for the second.
    pub fn either(&mut self, yes: &'static str, no: &'static str) -> Result<Option<bool>> {
        match (self.flag_span(yes)?, self.flag_span(no)?) {
            (None, None) => Ok(None),
            (Some(_), None) => Ok(Some(true)),
            (None, Some(_)) => Ok(Some(false)),
            (Some(_), Some(span)) => Err(Error::new(span, format!("`{yes}` rules out `{no}`"))),
        }
    }

    pub fn text(&mut self, name: &'static str) -> Result<Option<LitStr>> {
        self.take(name).map(|(span, value)| text(name, span, value)).transpose()
    }

    pub fn number(&mut self, name: &'static str) -> Result<Option<u64>> {
        match self.take(name) {
            None => Ok(None),
            Some((_, Value::Literal(Lit::Int(number)))) => number.base10_parse().map(Some),
            Some((span, _)) => Err(Error::new(span, format!("expected `{name} = NUMBER`"))),
        }
    }

    pub fn text_by_abi(&mut self, name: &'static str) -> Result<TextByAbi> {
        match self.take(name) {
            None => Ok(TextByAbi::default()),
            Some((_, Value::List(mut list))) => {
                let texts = TextByAbi { itanium: list.text("itanium")?, msvc: list.text("msvc")? };
                list.finish()?;
                Ok(texts)
            }
            Some((span, value)) => {
                let text = text(name, span, value)?;
                Ok(TextByAbi { itanium: Some(text.clone()), msvc: Some(text) })
            }
        }
    }

    /// Refuses whatever nobody asked for.
    pub fn finish(self) -> Result<()> {
        let Some((name, _)) = self.entries.first() else { return Ok(()) };
        let message = if self.known.is_empty() {
            "no option applies here".to_owned()
        } else {
            format!("`{name}` is no option here; these are: `{}`", self.known.join("`, `"))
        };
        Err(Error::new(name.span(), message))
    }
}

/// The text of `#[doc(alias = "text")]`.
pub fn doc_alias(attribute: &Attribute) -> Option<String> {
    let list = attribute.meta.require_list().ok().filter(|list| list.path.is_ident("doc"))?;
    Some(Options::from_tokens(list.tokens.clone()).ok()?.text("alias").ok()??.value())
}

/// Removes an alias that is the item's own name, which rustc refuses.
pub fn remove_redundant_alias(attributes: &mut Vec<Attribute>, name: &Ident) {
    attributes.retain(|attribute| doc_alias(attribute).is_none_or(|alias| name.unraw() != alias));
}

pub fn is_cfg(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg")
}

/// Whether it is a `cfg`, or a `cfg_attr` that could bear on a layout. The macro sees neither's outcome.
pub fn is_conditional(attribute: &Attribute) -> bool {
    let Meta::List(list) = &attribute.meta else { return false };
    let matters = |token| match token {
        TokenTree::Ident(name) => {
            ["cpp", "repr", "cfg", "cfg_attr"].iter().any(|known| name == known)
        }
        _ => false,
    };
    list.path.is_ident("cfg")
        || list.path.is_ident("cfg_attr") && list.tokens.clone().into_iter().any(matters)
}

fn text(name: &str, span: Span, value: Value) -> Result<LitStr> {
    match value {
        Value::Literal(Lit::Str(text))
            if !text.value().is_empty() && !text.value().contains('\0') =>
        {
            Ok(text)
        }
        _ => Err(Error::new(span, format!("expected `{name} = \"TEXT\"`"))),
    }
}
