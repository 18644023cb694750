//! What `#[interface(..)]` says, on the trait and on its methods.

use proc_macro2::TokenStream;
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::{Attribute, Error, Expr, Ident, ItemTrait, Path, Result, TraitItem, parse_quote};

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
    /// Whether objects can cross to and from plugins.
    pub stable: bool,
    /// False only for the library's private interfaces, which no container holds.
    pub auto_traits: bool,
    pub inherited_types: Vec<InheritedType>,
    pub skipped_supertraits: Vec<Ident>,
    /// The pointers to implement the trait for.
    pub forwarded_pointers: Vec<Path>,
    pub twin: Option<TwinOptions>,
    /// One for each of the trait's items.
    pub items: Vec<ItemOptions>,
}

/// `dyn = Name`, and the options that go with it.
pub(crate) struct TwinOptions {
    pub name: Ident,
    pub is_send: bool,
    pub room: Option<Expr>,
    pub supertwins: Vec<Supertwin>,
}

/// A direct or indirect supertrait, and its twin.
pub(crate) struct Supertwin {
    pub source: Path,
    pub twin: Path,
}

impl TwinOptions {
    /// The twin of the supertrait with this name.
    pub fn of(&self, supertrait: &Ident) -> Option<&Path> {
        let parent = self.supertwins.iter().find(|parent| ends_in(&parent.source, supertrait))?;
        Some(&parent.twin)
    }
}

/// What `#[interface(..)]` says on a method.
#[derive(Default)]
pub(crate) struct ItemOptions {
    pub is_skipped: bool,
    pub room: Option<Expr>,
    /// The name of its batch calls, for a twin's method, whose own name is hidden.
    pub batch_name: Option<Ident>,
}

impl Options {
    /// Parses the trait's options, and takes the methods' options off the trait.
    pub fn take(arguments: TokenStream, definition: &mut ItemTrait) -> Result<Self> {
        let mut options = Self {
            library: parse_quote!(::vtabula),
            boxes: false,
            stable: false,
            auto_traits: true,
            inherited_types: Vec::new(),
            skipped_supertraits: Vec::new(),
            forwarded_pointers: Vec::new(),
            twin: None,
            items: Vec::new(),
        };
        let marks: Vec<Vec<Attribute>> = definition.items.iter_mut().map(take_marks).collect();
        let (mut twin_name, mut is_send, mut room, mut supertwins) =
            (None, false, None, Vec::new());
        let mut twin_option = None;
        let parser = syn::meta::parser(|option| {
            // In the macro for subtraits, the option's name has become `$crate` with the paths.
            if option.path.is_ident("crate") || option.path.is_ident("$crate") {
                options.library = option.value()?.parse()?;
                Ok(())
            } else if option.path.is_ident("boxes") {
                options.boxes = true;
                Ok(())
            } else if option.path.is_ident("stable") {
                options.stable = true;
                if cfg!(feature = "plugin") {
                    Ok(())
                } else {
                    Err(option.error("`stable` needs vtabula's feature `plugin`"))
                }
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
            } else if option.path.is_ident("forward") {
                option.parse_nested_meta(|entry| {
                    options.forwarded_pointers.push(entry.path);
                    Ok(())
                })
            } else if option.path.is_ident("dyn") {
                twin_name = Some(option.value()?.parse()?);
                Ok(())
            } else if option.path.is_ident("send") {
                (is_send, twin_option) = (true, Some(option.path));
                Ok(())
            } else if option.path.is_ident("room") {
                (room, twin_option) = (Some(option.value()?.parse()?), Some(option.path));
                Ok(())
            } else if option.path.is_ident("twins") {
                twin_option = Some(option.path.clone());
                option.parse_nested_meta(|entry| {
                    let twin = entry.value()?.parse()?;
                    supertwins.push(Supertwin { source: entry.path, twin });
                    Ok(())
                })
            } else {
                Err(option.error(
                    "expected `boxes`, `stable`, `dyn = ..`, `send`, `room = ..`, `twins(..)`, \
                     `forward(..)`, `inherits(..)`, `skip(..)` or `crate = ..`",
                ))
            }
        });
        parser.parse2(arguments)?;
        options.twin = twin_name.map(|name| TwinOptions { name, is_send, room, supertwins });
        if let (None, Some(option)) = (&options.twin, twin_option) {
            return Err(Error::new_spanned(option, NEEDS_TWIN));
        }
        if let Some(twin) = options.twin.as_ref().filter(|_| options.stable) {
            let message = "a stable interface cannot have a twin: futures do not cross to plugins";
            return Err(Error::new(twin.name.span(), message));
        }
        for marks in marks {
            let mut item = ItemOptions::default();
            for mark in marks {
                mark.parse_nested_meta(|option| item.parse(&option, options.twin.is_some()))?;
            }
            options.items.push(item);
        }
        Ok(options)
    }
}

impl ItemOptions {
    fn parse(&mut self, option: &ParseNestedMeta, has_twin: bool) -> Result<()> {
        if option.path.is_ident("skip") {
            self.is_skipped = true;
        } else if option.path.is_ident("__batch_name") {
            self.batch_name = Some(option.value()?.parse()?);
        } else if option.path.is_ident("room") {
            self.room = Some(option.value()?.parse()?);
        } else {
            return Err(option.error("a method takes `skip` or `room = ..`"));
        }
        if !has_twin && self.room.is_some() {
            return Err(option.error(NEEDS_TWIN));
        }
        Ok(())
    }
}

const NEEDS_TWIN: &str = "this option needs `dyn = Name` on the trait";

fn ends_in(path: &Path, name: &Ident) -> bool {
    path.segments.last().is_some_and(|last| last.ident == *name)
}

fn known_supertrait(definition: &ItemTrait, name: &Ident) -> Result<Ident> {
    if supertraits(definition).any(|bound| ends_in(&bound.path, name)) {
        return Ok(name.clone());
    }
    let message = format!("`{name}` is not a direct supertrait of `{}`", definition.ident);
    Err(Error::new(name.span(), message))
}

/// Removes a method's `#[interface(..)]` attributes, and gives them.
fn take_marks(item: &mut TraitItem) -> Vec<Attribute> {
    let TraitItem::Fn(method) = item else { return Vec::new() };
    let is_mark = |attribute: &mut Attribute| {
        attribute.path().segments.last().is_some_and(|last| last.ident == "interface")
    };
    method.attrs.extract_if(.., is_mark).collect()
}
