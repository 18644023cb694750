//! What `#[interface(..)]` says, on the trait and on its methods.

use proc_macro2::TokenStream;
use syn::parse::Parser;
use syn::{Attribute, Error, Ident, ItemTrait, Path, Result, TraitItem, parse_quote};

use super::object::supertraits;

/// An associated type that a supertrait declares and the trait leaves open: `Iterator::Item`.
#[derive(Clone)]
pub(crate) struct InheritedType {
    pub supertrait: Ident,
    pub name: Ident,
}

pub(crate) struct Options {
    /// The path of the `vtabula` crate.
    pub library: Path,
    /// Whether every object carries its type's loops.
    pub boxes: bool,
    /// False only for the library's private interfaces, which no container holds.
    pub auto_traits: bool,
    pub inherited_types: Vec<InheritedType>,
    pub skipped_supertraits: Vec<Ident>,
    /// Positions among the trait's items.
    pub skipped_methods: Vec<usize>,
}

impl Options {
    /// Parses the trait's options, and takes the methods' options off the trait.
    pub fn take(arguments: TokenStream, definition: &mut ItemTrait) -> Result<Self> {
        let mut options = Self {
            library: parse_quote!(::vtabula),
            boxes: false,
            auto_traits: true,
            inherited_types: Vec::new(),
            skipped_supertraits: Vec::new(),
            skipped_methods: take_skip_marks(definition)?,
        };
        let parser = syn::meta::parser(|option| {
            if option.path.is_ident("crate") {
                options.library = option.value()?.parse()?;
                Ok(())
            } else if option.path.is_ident("boxes") {
                options.boxes = true;
                Ok(())
            } else if option.path.is_ident("__no_auto_traits") {
                options.auto_traits = false;
                Ok(())
            } else if option.path.is_ident("inherits") {
                option.parse_nested_meta(|entry| {
                    let [supertrait, name] = Vec::from_iter(&entry.path.segments)[..] else {
                        return Err(entry.error("expected `Supertrait::AssociatedType`"));
                    };
                    let supertrait = known_supertrait(definition, &supertrait.ident)?;
                    let name = name.ident.clone();
                    options.inherited_types.push(InheritedType { supertrait, name });
                    Ok(())
                })
            } else if option.path.is_ident("skip") {
                option.parse_nested_meta(|entry| {
                    let name = known_supertrait(definition, entry.path.require_ident()?)?;
                    options.skipped_supertraits.push(name);
                    Ok(())
                })
            } else {
                Err(option.error("expected `boxes`, `inherits(..)`, `skip(..)` or `crate = ..`"))
            }
        });
        parser.parse2(arguments)?;
        Ok(options)
    }
}

fn known_supertrait(definition: &ItemTrait, name: &Ident) -> Result<Ident> {
    let is_named = |path: &Path| path.segments.last().is_some_and(|last| last.ident == *name);
    if supertraits(definition).any(|bound| is_named(&bound.path)) {
        return Ok(name.clone());
    }
    let message = format!("`{name}` is not a direct supertrait of `{}`", definition.ident);
    Err(Error::new(name.span(), message))
}

/// Removes each `#[interface(skip)]`, and gives the positions of the methods that had one.
fn take_skip_marks(definition: &mut ItemTrait) -> Result<Vec<usize>> {
    let is_mark = |attribute: &mut Attribute| {
        attribute.path().segments.last().is_some_and(|last| last.ident == "interface")
    };
    let mut marks = Vec::new();
    for (position, item) in definition.items.iter_mut().enumerate() {
        if let TraitItem::Fn(method) = item {
            marks.extend(method.attrs.extract_if(.., is_mark).map(|mark| (position, mark)));
        }
    }
    marks
        .into_iter()
        .map(|(position, mark)| match mark.parse_args::<Ident>() {
            Ok(word) if word == "skip" => Ok(position),
            _ => Err(Error::new_spanned(mark, "a method takes only `#[interface(skip)]`")),
        })
        .collect()
}
