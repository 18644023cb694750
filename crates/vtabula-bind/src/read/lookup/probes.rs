//! Has clang look names up through *probes*: declarations that are added after the headers. So
//! typedefs, namespace aliases and template instances all work.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

use crate::Builder;
use crate::clang::{Cursor, Kind, Shape, Type};
use crate::read::expressions;
use crate::read::headers::LineErrors;
use crate::read::path::{Path, can_be_probed, is_type_like};
use crate::read::request::{Features, Library};
use crate::read::syntax::{
    all_methods, declarations, parameter_list, qualified, signature, type_probe,
};

const FEATURES: &str = "\
#if __has_include(<new>)
#include <new>
#endif
#ifdef __cpp_rtti
using vtabula_has_rtti = void;
#endif
#ifdef __cpp_exceptions
using vtabula_has_exceptions = void;
#endif
#ifdef _LIBCPP_VERSION
using vtabula_has_libcxx = void;
#endif
#ifdef __GLIBCXX__
using vtabula_has_libstdcxx = void;
#endif
";

/// What clang made of the text after the headers.
pub struct Probes<'u> {
    pub root: Cursor<'u>,
    pub globals: Vec<Cursor<'u>>,
    pub aliases: HashMap<String, Type<'u>>,
    /// The position of each name among those that may be types.
    positions: HashMap<String, usize>,
    everything: OnceCell<Vec<Cursor<'u>>>,
    /// The position of each signature among those that the request writes.
    signatures: HashMap<String, usize>,
    pub errors: LineErrors,
}

/// Every name in the request that has a signature.
fn signed_paths(request: &Builder) -> impl Iterator<Item = Path<'_>> {
    let names = request.functions.iter().chain(request.annotations.iter().map(|(name, _)| name));
    let paths = names.filter(|name| can_be_probed(name)).map(|name| Path::of(name));
    paths.filter(|path| !path.signature.is_empty())
}

/// Every text in the request that may name a type.
fn type_names(request: &Builder) -> impl Iterator<Item = &str> {
    let annotated = request.annotations.iter().map(|(name, _)| name.as_str());
    let annotated = annotated.flat_map(|name| [name, Path::of(name).scope]);
    let scopes = request.functions.iter().map(|name| Path::of(name).scope);
    request
        .classes
        .iter()
        .map(String::as_str)
        .chain(annotated)
        .chain(scopes)
        .filter(|name| is_type_like(name))
}

/// Whether `path` names the constructors of `class`, which its scope may call by a typedef.
pub fn names_constructor(path: &Path<'_>, class: Type<'_>) -> bool {
    path.is_constructor() || class.declaration().is_some_and(|class| class.name() == path.name)
}

/// The text to parse after the headers.
pub fn probes(request: &Builder) -> String {
    let mut text = FEATURES.to_owned();
    for (index, name) in type_names(request).enumerate() {
        text += &type_probe(index, name);
    }
    for (index, path) in signed_paths(request).enumerate() {
        text +=
            &format!("using vtabula_signature_{index} = void({});\n", path.parameters().join(", "));
    }
    text + &expressions::probes(request)
}

impl<'u> Probes<'u> {
    pub fn new(root: Cursor<'u>, builder: &Builder, errors: LineErrors) -> Self {
        let globals = root.children();
        let aliases = globals.iter().filter(|one| one.kind() == Kind::Typedef);
        Self {
            root,
            aliases: aliases.map(|alias| (alias.name(), alias.aliased())).collect(),
            positions: type_names(builder).map(str::to_owned).zip(0..).collect(),
            everything: OnceCell::new(),
            signatures: signed_paths(builder)
                .map(|path| path.signature.to_owned())
                .zip(0..)
                .collect(),
            errors,
            globals,
        }
    }

    fn fits(&self, path: &Path<'_>, function: Cursor<'_>) -> bool {
        path.signature.is_empty() || self.has_signature(path, &signature(function))
    }

    /// Whether `path` has that signature, as it is written or with its typedefs resolved.
    pub fn has_signature(&self, path: &Path<'_>, signature: &str) -> bool {
        let resolved = || {
            let probe = format!("vtabula_signature_{}", self.signatures.get(path.signature)?);
            // Clang carries on with `int`, or with a similar name, for one that it does not know.
            let is_valid = self.errors.at(&format!("using {probe} ")).is_empty();
            let ty = self.aliases.get(&probe).filter(|_| is_valid)?;
            Some(parameter_list(self.root, ty.canonical()) + path.qualifiers())
        };
        path.has_signature(signature)
            || resolved()
                .is_some_and(|it| Path { signature: &it, ..*path }.has_signature(signature))
    }

    pub fn features(&self) -> Features {
        let has = |feature: &str| self.aliases.contains_key(&format!("vtabula_has_{feature}"));
        let library = match (has("libcxx"), has("libstdcxx")) {
            (true, _) => Library::Libcxx,
            (_, true) => Library::Libstdcxx,
            _ => Library::Other,
        };
        Features { has_rtti: has("rtti"), has_exceptions: has("exceptions"), library }
    }

    pub fn ty(&self, name: &str) -> Option<Type<'u>> {
        let alias = self.aliases.get(&format!("vtabula_type_{}", self.positions.get(name)?));
        alias
            .map(|alias| alias.bare())
            .filter(|ty| matches!(ty.shape(), Shape::Record | Shape::Enum))
    }

    /// As [`ty`](Self::ty), also for a type whose name a function or variable hides.
    pub fn ty_even_if_hidden(&self, name: &str) -> Option<Type<'u>> {
        let path = Path::of(name);
        let is_meant = |one: &Cursor<'u>| {
            one.name() == path.name && qualified(*one) == name.trim_start_matches("::")
        };
        let declared = || {
            self.of_kind(&[Kind::Class, Kind::Union, Kind::Enum])
                .filter(|one| one.template().is_none())
                .find(is_meant)
        };
        self.ty(name).or_else(|| Some(declared()?.ty().bare()))
    }

    /// Clang's errors on looking up the type `name`, or else on instantiating it.
    pub fn errors_of_type(&self, name: &str) -> BTreeSet<&str> {
        let Some(index) = self.positions.get(name) else { return BTreeSet::new() };
        let lookup = self.errors.at(&format!("using vtabula_type_{index} "));
        if !lookup.is_empty() {
            return lookup;
        }
        self.errors.at(&format!("static_assert(sizeof(vtabula_type_{index})"))
    }

    /// The class that `path` names a member of, if it does.
    pub fn class_of(&self, path: &Path<'_>) -> Option<Type<'u>> {
        self.ty_even_if_hidden(path.scope).filter(|ty| ty.shape() == Shape::Record)
    }

    /// The member functions that `path` names in `class`. Templates are not among them.
    pub fn members_called(&self, class: Type<'u>, path: &Path<'_>) -> Vec<Cursor<'u>> {
        let candidates = if names_constructor(path, class) {
            class.methods().into_iter().filter(|one| one.kind() == Kind::Constructor).collect()
        } else {
            all_methods(class).filter(|method| method.name() == path.name).collect()
        };
        let mut members = self.overloads_meant(path, candidates);
        // As in C++, a name in a derived class hides the same name in its bases.
        let nearest = members.first().and_then(|member| member.parent());
        members.retain(|member| member.parent() == nearest);
        members
    }

    /// Those of `candidates` that have the signature in `path`, if it has one.
    pub fn overloads_meant(
        &self,
        path: &Path<'_>,
        mut candidates: Vec<Cursor<'u>>,
    ) -> Vec<Cursor<'u>> {
        candidates.retain(|&one| path.template_arguments.is_empty() && self.fits(path, one));
        candidates
    }

    pub fn of_kind(&self, kinds: &'static [Kind]) -> impl Iterator<Item = Cursor<'u>> {
        let everything = self.everything.get_or_init(|| declarations(self.root));
        everything.iter().copied().filter(|one| kinds.contains(&one.kind()))
    }

    pub fn type_names(&self) -> impl Iterator<Item = String> {
        let all = self.of_kind(&[Kind::Class, Kind::Union, Kind::Enum, Kind::Typedef]);
        let is_declared = |one: &Cursor<'_>| {
            matches!(one.ty().shape(), Shape::Record | Shape::Enum)
                && !one.is_anonymous()
                && !one.name().starts_with("vtabula_")
        };
        all.filter(is_declared).map(qualified)
    }

    /// The functions of that name: those that a namespace declares, and the other friends.
    pub fn free_functions(&self, path: &Path<'_>) -> [Vec<Cursor<'u>>; 2] {
        let visible = Self::matching(path, self.of_kind(&[Kind::Function]));
        let friends = self.of_kind(&[Kind::Friend]).flat_map(Cursor::children);
        let mut hidden = Self::matching(path, friends.filter(|one| one.kind() == Kind::Function));
        hidden.retain(|friend| !visible.contains(friend));
        [visible, hidden]
    }

    fn matching(path: &Path<'_>, functions: impl Iterator<Item = Cursor<'u>>) -> Vec<Cursor<'u>> {
        let wanted = path.qualified();
        let mut found = Vec::new();
        for function in functions.filter(|one| one.name() == path.name) {
            let first = function.canonical();
            if qualified(first) == wanted && !found.contains(&first) {
                found.push(first);
            }
        }
        found
    }
}
