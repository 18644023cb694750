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
    pub supertrait_twins: Vec<SupertraitTwin>,
}

/// A direct or indirect supertrait, and its twin.
pub(crate) struct SupertraitTwin {
    pub source: Path,
    pub twin: Path,
}

impl TwinOptions {
    /// The twin of the supertrait with this name.
    pub fn of(&self, supertrait: &Ident) -> Option<&Path> {
        let parent =
            self.supertrait_twins.iter().find(|parent| ends_in(&parent.source, supertrait))?;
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
        let item_attributes: Vec<_> = definition.items.iter_mut().map(take_attributes).collect();
        let mut twin = TwinParser::default();
        syn::meta::parser(|option| options.parse(option, definition, &mut twin))
            .parse2(arguments)?;
        options.twin = twin.finish()?;
        if let Some(twin) = &options.twin
            && options.stable
        {
            let message = "a stable interface cannot have a twin: futures do not cross to plugins";
            return Err(Error::new(twin.name.span(), message));
        }
        for attributes in item_attributes {
            let mut item = ItemOptions::default();
            for attribute in attributes {
                attribute
                    .parse_nested_meta(|option| item.parse(&option, options.twin.is_some()))?;
            }
            options.items.push(item);
        }
        Ok(options)
    }

    /// Parses one of the trait's options.
    fn parse(
        &mut self,
        option: ParseNestedMeta,
        definition: &ItemTrait,
        twin: &mut TwinParser,
    ) -> Result<()> {
        match name_of(&option).as_str() {
            // In the macro for subtraits, the option's name has become `$crate` with the paths.
            "crate" | "$crate" => self.library = option.value()?.parse()?,
            "boxes" => self.boxes = true,
            "stable" if cfg!(feature = "plugin") => self.stable = true,
            "stable" => return Err(option.error("`stable` needs vtabula's feature `plugin`")),
            "__no_auto_traits" => self.auto_traits = false,
            "inherits" => option.parse_nested_meta(|entry| {
                let [supertrait, name] = Vec::from_iter(&entry.path.segments)[..] else {
                    return Err(entry.error("expected `Supertrait::AssociatedType`"));
                };
                let supertrait = known_supertrait(definition, &supertrait.ident)?;
                self.inherited_types.push(InheritedType { supertrait, name: name.ident.clone() });
                Ok(())
            })?,
            "skip" => option.parse_nested_meta(|entry| {
                let name = known_supertrait(definition, entry.path.require_ident()?)?;
                self.skipped_supertraits.push(name);
                Ok(())
            })?,
            "forward" => option.parse_nested_meta(|entry| {
                self.forwarded_pointers.push(entry.path);
                Ok(())
            })?,
            _ => twin.parse(option)?,
        }
        Ok(())
    }
}

/// Gathers the [`TwinOptions`], which may come in any order.
#[derive(Default)]
struct TwinParser {
    name: Option<Ident>,
    is_send: bool,
    room: Option<Expr>,
    supertrait_twins: Vec<SupertraitTwin>,
    /// The last one seen, for the error if there is no `dyn = Name`.
    last_option: Option<Path>,
}

impl TwinParser {
    fn parse(&mut self, option: ParseNestedMeta) -> Result<()> {
        match name_of(&option).as_str() {
            "dyn" => self.name = Some(option.value()?.parse()?),
            "send" => self.is_send = true,
            "room" => self.room = Some(option.value()?.parse()?),
            "twins" => option.parse_nested_meta(|entry| {
                let twin = entry.value()?.parse()?;
                self.supertrait_twins.push(SupertraitTwin { source: entry.path, twin });
                Ok(())
            })?,
            _ => {
                return Err(option.error(
                    "expected `boxes`, `stable`, `dyn = ..`, `send`, `room = ..`, `twins(..)`, \
                     `forward(..)`, `inherits(..)`, `skip(..)` or `crate = ..`",
                ));
            }
        }
        self.last_option = Some(option.path);
        Ok(())
    }

    fn finish(self) -> Result<Option<TwinOptions>> {
        let Self { name, is_send, room, supertrait_twins, last_option } = self;
        match (name, last_option) {
            (Some(name), _) => Ok(Some(TwinOptions { name, is_send, room, supertrait_twins })),
            (None, Some(option)) => Err(Error::new_spanned(option, NEEDS_TWIN)),
            (None, None) => Ok(None),
        }
    }
}

impl ItemOptions {
    fn parse(&mut self, option: &ParseNestedMeta, has_twin: bool) -> Result<()> {
        match name_of(option).as_str() {
            "skip" => self.is_skipped = true,
            "__batch_name" => self.batch_name = Some(option.value()?.parse()?),
            "room" => self.room = Some(option.value()?.parse()?),
            _ => return Err(option.error("a method takes `skip` or `room = ..`")),
        }
        if !has_twin && self.room.is_some() {
            return Err(option.error(NEEDS_TWIN));
        }
        Ok(())
    }
}

const NEEDS_TWIN: &str = "this option needs `dyn = Name` on the trait";

/// The option's name, which is empty if it is a longer path.
fn name_of(option: &ParseNestedMeta) -> String {
    option.path.get_ident().map(Ident::to_string).unwrap_or_default()
}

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
fn take_attributes(item: &mut TraitItem) -> Vec<Attribute> {
    let TraitItem::Fn(method) = item else { return Vec::new() };
    let is_ours = |attribute: &mut Attribute| {
        attribute.path().segments.last().is_some_and(|last| last.ident == "interface")
    };
    method.attrs.extract_if(.., is_ours).collect()
}
