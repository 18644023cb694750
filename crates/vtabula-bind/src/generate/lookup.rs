//! Finds what the request names. Clang looks up the types, from aliases added after the headers, so
//! typedefs, namespace aliases and template instances all work.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use super::classify::ancestors;
use super::names::{identifier, qualified};
use super::suggest::not_found;
use crate::clang::{Cursor, Kind, Shape, Type};
use crate::read::{declarations, is_type_like, signature, type_probe};
use crate::{Annotation, Builder, Error};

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

/// The request, in terms of declarations.
pub struct Named<'u> {
    /// Each class or enum, with the name that it was asked for by.
    pub types: Vec<(Type<'u>, String)>,
    pub exceptions: Vec<Type<'u>>,
    /// Each free function, with all its overloads.
    pub functions: Vec<(Cursor<'u>, Vec<Cursor<'u>>)>,
    type_facts: HashMap<Type<'u>, Annotation>,
    /// For all of a class's constructors, as an implicit one may have no declaration.
    constructor_facts: HashMap<Type<'u>, Annotation>,
    /// For a copy (`true`) or move constructor that is named with its parameter.
    copier_facts: HashMap<(Type<'u>, bool), Annotation>,
    function_facts: HashMap<Cursor<'u>, Annotation>,
    probes: Probes<'u>,
}

struct Probes<'u> {
    root: Cursor<'u>,
    aliases: HashMap<String, Type<'u>>,
    positions: HashMap<String, usize>,
    everything: OnceCell<Vec<Cursor<'u>>>,
}

/// A name such as `ns::C::f(int) const`, in parts.
struct Path<'a> {
    scope: &'a str,
    name: &'a str,
    signature: &'a str,
}

impl<'a> Path<'a> {
    fn of(text: &'a str) -> Self {
        let text = text.trim().trim_start_matches("::");
        let start = text.find("operator()").map_or(0, |at| at + "operator()".len());
        let (path, signature) =
            text.split_at(text[start..].find('(').map_or(text.len(), |at| start + at));
        let (scope, name) = path.rsplit_once("::").unwrap_or(("", path));
        Self { scope, name: name.trim(), signature }
    }

    fn fits(&self, function: Cursor<'_>) -> bool {
        self.signature.is_empty() || self.has_signature(&signature(function))
    }

    fn has_signature(&self, signature: &str) -> bool {
        self.signature.replace(' ', "") == signature.replace(' ', "")
    }
}

/// Every text in the request that may name a type.
fn type_names(request: &Builder) -> impl Iterator<Item = &str> {
    let annotated = request.annotations.iter().map(|(name, _)| name.as_str());
    let annotated = annotated.flat_map(|name| [name, Path::of(name).scope]);
    request.classes.iter().map(String::as_str).chain(annotated).filter(|name| is_type_like(name))
}

/// The text to parse after the headers. `instances` are templates to instantiate.
pub fn probes(request: &Builder, instances: &BTreeSet<String>) -> String {
    let mut text = FEATURES.to_owned();
    for (index, name) in type_names(request).enumerate() {
        text += &type_probe(index, name);
    }
    for instance in instances {
        _ = writeln!(text, "static_assert(sizeof({instance}) > 0, \"\");");
    }
    text
}

impl<'u> Probes<'u> {
    fn ty(&self, name: &str) -> Option<Type<'u>> {
        let alias = self.aliases.get(&format!("vtabula_type_{}", self.positions.get(name)?))?;
        Some(alias.bare()).filter(|ty| matches!(ty.shape(), Shape::Record | Shape::Enum))
    }

    fn of_kind(&self, kinds: &'static [Kind]) -> impl Iterator<Item = Cursor<'u>> {
        let everything = self.everything.get_or_init(|| declarations(self.root));
        everything.iter().copied().filter(|one| kinds.contains(&one.kind()))
    }

    fn type_names(&self) -> impl Iterator<Item = String> {
        let all = self.of_kind(&[Kind::Class, Kind::Union, Kind::Enum, Kind::Typedef]);
        let is_declared = |one: &Cursor<'_>| {
            matches!(one.ty().shape(), Shape::Record | Shape::Enum)
                && !one.is_anonymous()
                && !one.name().starts_with("vtabula_")
        };
        all.filter(is_declared).map(qualified)
    }

    fn free_functions(&self, path: &Path<'_>) -> Vec<Cursor<'u>> {
        let wanted = format!("{}::{}", path.scope, path.name);
        let mut found = Vec::new();
        for function in self.of_kind(&[Kind::Function]).filter(|one| one.name() == path.name) {
            let first = function.canonical();
            if qualified(first) == wanted.trim_start_matches("::") && !found.contains(&first) {
                found.push(first);
            }
        }
        found
    }
}

impl<'u> Named<'u> {
    pub fn find(request: &Builder, root: Cursor<'u>) -> Result<Self, Error> {
        let aliases = root.children().into_iter().filter(|one| one.kind() == Kind::Typedef);
        let probes = Probes {
            root,
            aliases: aliases.map(|alias| (alias.name(), alias.aliased())).collect(),
            positions: type_names(request).map(str::to_owned).zip(0..).collect(),
            everything: OnceCell::new(),
        };
        let mut types = Vec::new();
        for name in &request.classes {
            let ty =
                probes.ty(name).ok_or_else(|| not_found("class", name, probes.type_names()))?;
            if ty.size().is_none() {
                let advice = "add the header that defines it";
                return Err(Error::Request(format!("`{name}` is only declared: {advice}")));
            }
            types.push((ty, name.clone()));
        }
        let mut functions = Vec::new();
        for name in &request.functions {
            let path = Path::of(name);
            let overloads = probes.free_functions(&path);
            let chosen: Vec<_> = overloads.iter().copied().filter(|&one| path.fits(one)).collect();
            if chosen.is_empty() {
                let known = probes.of_kind(&[Kind::Function]).map(full_name);
                return Err(not_found("free function", name, known));
            }
            functions.retain(|(earlier, _)| !chosen.contains(earlier));
            functions.extend(chosen.into_iter().map(|function| (function, overloads.clone())));
        }
        let exceptions = request.exceptions.iter().filter_map(|name| probes.ty(name)).collect();
        let (type_facts, constructor_facts, copier_facts, function_facts) = Default::default();
        let mut named = Self {
            types,
            exceptions,
            functions,
            type_facts,
            constructor_facts,
            copier_facts,
            function_facts,
            probes,
        };
        for (name, facts) in &request.annotations {
            check_words(name, facts)?;
            named.annotate(name, facts)?;
        }
        Ok(named)
    }

    fn annotate(&mut self, name: &str, facts: &Annotation) -> Result<(), Error> {
        let path = Path::of(name);
        let class = self.probes.ty(path.scope).filter(|ty| ty.shape() == Shape::Record);
        let is_constructor = class.is_some_and(|class| {
            path.scope.rsplit("::").next() == Some(path.name)
                || class.declaration().is_some_and(|class| class.name() == path.name)
        });
        if let Some(ty) = self.probes.ty(name).filter(|_| !is_constructor) {
            if facts.deletes_this || !facts.pointers.is_empty() {
                return Err(Error::Request(format!("`{name}` is a type, and has no pointers")));
            }
            self.type_facts.entry(ty).or_default().merge(facts);
            return Ok(());
        }
        if facts.send || facts.sync || facts.single_thread || facts.existing.is_some() {
            return Err(not_found("class", name, self.probes.type_names()));
        }
        let members: Vec<_> =
            class.into_iter().flat_map(ancestors).flat_map(Type::methods).collect();
        let mut functions = match class {
            Some(class) if is_constructor => {
                class.methods().into_iter().filter(|one| one.kind() == Kind::Constructor).collect()
            }
            Some(_) => members.iter().copied().filter(|one| one.name() == path.name).collect(),
            None => self.probes.free_functions(&path),
        };
        functions.retain(|&function| path.fits(function));
        // As in C++, a name in a derived class hides the same name in its bases.
        let nearest = functions.first().and_then(|function| function.parent());
        functions.retain(|function| class.is_none() || function.parent() == nearest);
        if let Some(class) = class.filter(|_| is_constructor && !path.signature.is_empty()) {
            // An implicit one may have no declaration.
            let own = self.probes.root.spell(class);
            let is_copy = path.has_signature(&format!("(const {own} &)"))
                || functions.iter().any(|one| one.is_copy_constructor());
            if is_copy || path.has_signature(&format!("({own} &&)")) {
                self.copier_facts.entry((class, is_copy)).or_default().merge(facts);
                return self.annotate_functions(name, &functions, facts);
            }
        }
        match class {
            Some(class) if is_constructor && path.signature.is_empty() => {
                let general = Annotation { pointers: Vec::new(), ..facts.clone() };
                self.constructor_facts.entry(class).or_default().merge(&general);
            }
            Some(_) if functions.is_empty() => {
                return Err(not_found("method", name, members.into_iter().map(full_name)));
            }
            None if functions.is_empty() => {
                let known = self.probes.of_kind(&[Kind::Function, Kind::Method]).map(full_name);
                let known = known.chain(self.probes.type_names());
                return Err(not_found("class or function", name, known));
            }
            _ => {}
        }
        self.annotate_functions(name, &functions, facts)
    }

    /// Stores facts with each pointer as `return` or a position, which all overrides share.
    fn annotate_functions(
        &mut self,
        name: &str,
        functions: &[Cursor<'u>],
        facts: &Annotation,
    ) -> Result<(), Error> {
        for (pointer, _) in &facts.pointers {
            if functions.iter().all(|&function| position(function, pointer).is_none()) {
                return Err(Error::Request(format!("`{name}` has no pointer `{pointer}`")));
            }
        }
        for &function in functions {
            let known = facts.pointers.iter();
            let known = known.filter_map(|(name, fact)| Some((position(function, name)?, *fact)));
            let facts = Annotation { pointers: known.collect(), ..facts.clone() };
            self.function_facts.entry(function.canonical()).or_default().merge(&facts);
        }
        Ok(())
    }

    /// Whether the headers were read with `rtti`, `exceptions`, `libcxx` or `libstdcxx`.
    pub fn has(&self, feature: &str) -> bool {
        self.probes.aliases.contains_key(&format!("vtabula_has_{feature}"))
    }

    /// The name that `ty` was asked for by, if it was.
    pub fn request_for(&self, ty: Type<'u>) -> Option<&str> {
        self.types.iter().find(|(named, _)| *named == ty).map(|(_, name)| name.as_str())
    }

    pub fn type_facts(&self, ty: Type<'u>) -> Annotation {
        self.type_facts.get(&ty.bare()).cloned().unwrap_or_default()
    }

    /// The facts that a class passes on to its functions.
    pub fn member_facts(&self, class: Type<'u>, is_constructor: bool) -> Annotation {
        let Annotation { safe: has_safe_class, steady: has_steady_class, throws, skip, .. } =
            self.type_facts(class);
        let mut facts =
            Annotation { has_safe_class, has_steady_class, throws, skip, ..Annotation::default() };
        if let Some(more) = self.constructor_facts.get(&class.bare()).filter(|_| is_constructor) {
            facts.merge(more);
        }
        facts
    }

    /// What is said of the copy, or else the move, constructor by naming that overload.
    pub fn named_copier_facts(&self, class: Type<'u>, is_copy: bool) -> Annotation {
        self.copier_facts.get(&(class.bare(), is_copy)).cloned().unwrap_or_default()
    }

    pub fn copier_facts(&self, class: Type<'u>, is_copy: bool) -> Annotation {
        let mut facts = self.member_facts(class, true);
        facts.merge(&self.named_copier_facts(class, is_copy));
        facts
    }

    pub fn function_facts(&self, function: Cursor<'u>) -> Annotation {
        let class = function.parent().filter(|_| function.kind() != Kind::Function);
        let is_constructor = function.kind() == Kind::Constructor;
        let inherited = class.map(|class| self.member_facts(class.ty(), is_constructor));
        let mut facts = inherited.unwrap_or_default();
        if let Some(own) = self.function_facts.get(&function.canonical()) {
            facts.merge(own);
        }
        facts
    }
}

/// `ns::Class::name(int) const`
pub fn full_name(function: Cursor<'_>) -> String {
    qualified(function) + &signature(function)
}

/// `return` or the position, if `function` has a pointer that goes by that word.
fn position(function: Cursor<'_>, word: &str) -> Option<String> {
    let is_pointer = |ty: Type<'_>| matches!(ty.shape(), Shape::Pointer(_));
    if word == "return" {
        return is_pointer(function.ty().result()).then(|| word.to_owned());
    }
    let by_name = || function.parameters().iter().position(|parameter| parameter.name() == word);
    let index = word.parse().ok().or_else(by_name)?;
    is_pointer(*function.ty().parameters().get(index)?).then(|| index.to_string())
}

fn check_words(name: &str, facts: &Annotation) -> Result<(), Error> {
    let is_step = |step: &str| identifier(step) == step || ["crate", "super"].contains(&step);
    let bad_name = facts.rename.as_ref().filter(|&word| identifier(word) != *word);
    let bad_path = facts
        .existing
        .as_ref()
        .filter(|path| !path.trim_start_matches("::").split("::").all(is_step));
    match bad_name.or(bad_path) {
        Some(word) => Err(Error::Request(format!("for `{name}`: {word:?} is no Rust name"))),
        None => Ok(()),
    }
}
