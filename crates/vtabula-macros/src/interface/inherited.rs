//! Finds the associated types that a trait inherits and mentions. Its `dyn` type must name them,
//! and a macro cannot see the supertraits that declare them.

use syn::visit::{self, Visit};
use syn::{GenericArgument, Ident, ItemTrait, PathArguments, TraitBound, TraitItem, TypePath};

use super::object::{bounds_on_self, last_name, supertraits};
use super::options::{InheritedType, Options};

/// Common supertraits that have no associated types.
const PLAIN_TRAITS: [&str; 10] = [
    "Any",
    "CloneDyn",
    "Debug",
    "Display",
    "Error",
    "RefUnwindSafe",
    "Send",
    "Sync",
    "Unpin",
    "UnwindSafe",
];

#[derive(Default)]
pub(super) struct Inherited {
    /// Those whose supertrait is known.
    pub attributed: Vec<InheritedType>,
    /// Those that could come from any of `possible_declarers`.
    pub unattributed: Vec<Ident>,
    /// Supertraits whose `dyn` type cannot be spelled, because it may need one of `unattributed`.
    pub possible_declarers: Vec<Ident>,
}

impl Inherited {
    pub fn new(definition: &ItemTrait, options: &Options) -> Self {
        let candidates: Vec<&Ident> = supertraits(definition)
            .map(last_name)
            .filter(|name| !PLAIN_TRAITS.iter().any(|plain| name == plain))
            .collect();
        let mut inherited = Self { attributed: options.inherited_types.clone(), ..Self::default() };
        for Mention { name, qualifier } in mentions(definition) {
            let is_known = inherited.attributed.iter().any(|known| known.name == name)
                || inherited.unattributed.contains(&name)
                || is_own(definition, &name)
                || supertraits(definition).any(|parent| binds(parent, &name));
            if is_known {
                continue;
            }
            let named = candidates.iter().find(|&&candidate| Some(candidate) == qualifier.as_ref());
            match (named, &candidates[..]) {
                (Some(&supertrait), _) | (None, &[supertrait]) => {
                    inherited
                        .attributed
                        .push(InheritedType { supertrait: supertrait.clone(), name });
                }
                (None, []) if supertraits(definition).next().is_none() => {}
                (None, _) => {
                    inherited.unattributed.push(name);
                    inherited.possible_declarers = candidates.iter().copied().cloned().collect();
                }
            }
        }
        inherited
    }
}

fn is_own(definition: &ItemTrait, name: &Ident) -> bool {
    definition.items.iter().any(|item| matches!(item, TraitItem::Type(ty) if ty.ident == *name))
}

/// Whether the bound itself says something of the associated type `name`.
fn binds(parent: &TraitBound, name: &Ident) -> bool {
    parent.path.segments.iter().any(|segment| match &segment.arguments {
        PathArguments::None => false,
        PathArguments::Parenthesized(_) => name == "Output",
        PathArguments::AngleBracketed(list) => list.args.iter().any(|argument| match argument {
            GenericArgument::AssocType(binding) => binding.ident == *name,
            GenericArgument::Constraint(constraint) => constraint.ident == *name,
            _ => false,
        }),
    })
}

/// `Self::name`, or `<Self as qualifier>::name`.
struct Mention {
    name: Ident,
    qualifier: Option<Ident>,
}

fn mentions(definition: &ItemTrait) -> Vec<Mention> {
    let mut finder = Finder { definition, may_be_unrelated: true, mentions: Vec::new() };
    finder.visit_generics(&definition.generics);
    definition.supertraits.iter().for_each(|bound| finder.visit_type_param_bound(bound));
    for item in &definition.items {
        match item {
            TraitItem::Type(ty) if bounds_on_self(&ty.generics).next().is_none() => {
                finder.may_be_unrelated = true;
                finder.visit_trait_item_type(ty);
            }
            // A method's own bound on `Self` may bring in more associated types.
            TraitItem::Fn(method)
                if bounds_on_self(&method.sig.generics)
                    .all(|bound| last_name(bound) == "Sized") =>
            {
                finder.may_be_unrelated = bounds_on_self(&method.sig.generics).next().is_some();
                finder.visit_signature(&method.sig);
            }
            _ => {}
        }
    }
    finder.mentions
}

struct Finder<'a> {
    definition: &'a ItemTrait,
    /// Whether `<Self as Trait>` here may name a trait that is no supertrait. In a method that `dyn`
    /// can call, it may not.
    may_be_unrelated: bool,
    mentions: Vec<Mention>,
}

impl Visit<'_> for Finder<'_> {
    fn visit_type_path(&mut self, ty: &TypePath) {
        visit::visit_type_path(self, ty);
        let segments = Vec::from_iter(&ty.path.segments);
        let (qualifier, projected) = match &ty.qself {
            None if segments[0].ident == "Self" => (None, segments.get(1)),
            Some(qself) if super::object::is_self(&qself.ty) => {
                let qualifier = qself.position.checked_sub(1).map(|last| &segments[last].ident);
                (qualifier, segments.get(qself.position))
            }
            _ => return,
        };
        if let Some(qualifier) = qualifier {
            let parent = supertraits(self.definition).find(|parent| last_name(parent) == qualifier);
            // A supertrait for every lifetime has no one type to name.
            if parent.map_or(self.may_be_unrelated, |parent| parent.lifetimes.is_some()) {
                return;
            }
        }
        if let Some(projected) = projected.filter(|segment| segment.arguments.is_none()) {
            let (name, qualifier) = (projected.ident.clone(), qualifier.cloned());
            self.mentions.push(Mention { name, qualifier });
        }
    }
}
