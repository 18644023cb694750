//! Finds what the request names. Clang looks up the types, from aliases added after the headers, so
//! typedefs, namespace aliases and template instances all work.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use super::describe::Reader;
use super::facts::{Copier, LayoutFault, TypeId};
use super::request::{Annotations, Features, FreeFunction, Library, Request};
use super::suggest::not_found;
use super::syntax::{
    ancestors, declarations, full_name, is_type_like, qualified, signature, type_probe,
    unlisted_ancestor,
};
use crate::clang::{Cursor, INSTALLING, Kind, Shape, Type};
use crate::text::printable;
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

/// What clang made of the text after the headers.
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
    fn features(&self) -> Features {
        let has = |feature: &str| self.aliases.contains_key(&format!("vtabula_has_{feature}"));
        let library = match (has("libcxx"), has("libstdcxx")) {
            (true, _) => Library::Libcxx,
            (_, true) => Library::Libstdcxx,
            _ => Library::Other,
        };
        Features { has_rtti: has("rtti"), has_exceptions: has("exceptions"), library }
    }

    fn ty(&self, name: &str) -> Option<Type<'u>> {
        let alias = self.aliases.get(&format!("vtabula_type_{}", self.positions.get(name)?));
        alias
            .map(|alias| alias.bare())
            .filter(|ty| matches!(ty.shape(), Shape::Record | Shape::Enum))
    }

    /// As [`ty`](Self::ty), also for a type whose name a function or variable hides.
    fn ty_even_if_hidden(&self, name: &str) -> Option<Type<'u>> {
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

    /// The functions of that name: those that a namespace declares, and the other friends.
    fn free_functions(&self, path: &Path<'_>) -> [Vec<Cursor<'u>>; 2] {
        let visible = Self::matching(path, self.of_kind(&[Kind::Function]));
        let friends = self.of_kind(&[Kind::Friend]).flat_map(Cursor::children);
        let mut hidden = Self::matching(path, friends.filter(|one| one.kind() == Kind::Function));
        hidden.retain(|friend| !visible.contains(friend));
        [visible, hidden]
    }

    fn matching(path: &Path<'_>, functions: impl Iterator<Item = Cursor<'u>>) -> Vec<Cursor<'u>> {
        let wanted = format!("{}::{}", path.scope, path.name);
        let mut found = Vec::new();
        for function in functions.filter(|one| one.name() == path.name) {
            let first = function.canonical();
            if qualified(first) == wanted.trim_start_matches("::") && !found.contains(&first) {
                found.push(first);
            }
        }
        found
    }
}

/// Looks up every name in `builder`.
pub fn find(builder: &Builder, reader: &mut Reader<'_>) -> Result<Request, Error> {
    let root = reader.root;
    let aliases = root.children().into_iter().filter(|one| one.kind() == Kind::Typedef);
    let probes = Probes {
        root,
        aliases: aliases.map(|alias| (alias.name(), alias.aliased())).collect(),
        positions: type_names(builder).map(str::to_owned).zip(0..).collect(),
        everything: OnceCell::new(),
    };
    let mut lookup = Lookup { probes, reader, annotations: Annotations::default() };
    let types = builder.classes.iter().map(|name| Ok((lookup.class(name)?, name.clone())));
    let types = types.collect::<Result<_, Error>>()?;
    let mut functions: Vec<FreeFunction> = Vec::new();
    for name in &builder.functions {
        for free in lookup.functions(name)? {
            functions.retain(|earlier| earlier.function != free.function);
            functions.push(free);
        }
    }
    for (name, facts) in &builder.annotations {
        facts.check_names(name)?;
        lookup.annotate(name, facts)?;
    }
    let Lookup { probes, reader, annotations } = lookup;
    let exceptions = builder
        .exceptions
        .iter()
        .filter_map(|name| reader.ty(probes.ty_even_if_hidden(name)?).record());
    Ok(Request {
        types,
        exceptions: exceptions.collect(),
        functions,
        annotations,
        features: probes.features(),
    })
}

struct Lookup<'r, 'u> {
    probes: Probes<'u>,
    reader: &'r mut Reader<'u>,
    annotations: Annotations,
}

impl<'u> Lookup<'_, 'u> {
    fn type_id(&mut self, ty: Type<'u>) -> TypeId {
        self.reader.ty(ty).declared().expect("a probe gives only a class or enum")
    }

    fn class(&mut self, name: &str) -> Result<TypeId, Error> {
        let ty = self
            .probes
            .ty_even_if_hidden(name)
            .ok_or_else(|| not_found("class", name, self.probes.type_names()))?;
        if ty.size().is_none() {
            let advice = "add the header that defines it";
            return Err(Error::Request(format!("`{name}` is only declared: {advice}")));
        }
        self.check_listed(ty)?;
        Ok(self.type_id(ty))
    }

    /// Checks that this libclang can list the members of a class.
    fn check_listed(&self, class: Type<'u>) -> Result<(), Error> {
        let Some(instance) = unlisted_ancestor(class) else { return Ok(()) };
        let fault = LayoutFault::UnlistedInstance(self.probes.root.spell(instance));
        Err(Error::Libclang(format!("{}\n{INSTALLING}", printable(&fault.to_string()))))
    }

    fn functions(&mut self, name: &str) -> Result<Vec<FreeFunction>, Error> {
        let path = Path::of(name);
        let [visible, hidden] = self.probes.free_functions(&path);
        let (mut overloads, mut chosen) = (Vec::new(), Vec::new());
        // A hidden friend has no bearing on the names of the others.
        for (functions, is_hidden_friend) in [(visible, false), (hidden, true)] {
            overloads.extend(functions.iter().map(|&one| self.reader.function(one)));
            for function in functions.into_iter().filter(|&one| path.fits(one)) {
                let function = self.reader.function(function);
                chosen.push(FreeFunction {
                    function,
                    overloads: overloads.clone(),
                    is_hidden_friend,
                });
            }
        }
        if chosen.is_empty() {
            let known = self.probes.of_kind(&[Kind::Function]).map(full_name);
            return Err(not_found("free function", name, known));
        }
        Ok(chosen)
    }

    fn annotate(&mut self, name: &str, facts: &Annotation) -> Result<(), Error> {
        let path = Path::of(name);
        let class =
            self.probes.ty_even_if_hidden(path.scope).filter(|ty| ty.shape() == Shape::Record);
        let is_constructor = class.is_some_and(|class| {
            path.scope.rsplit("::").next() == Some(path.name)
                || class.declaration().is_some_and(|class| class.name() == path.name)
        });
        if let Some(ty) = self.probes.ty(name).filter(|_| !is_constructor) {
            if facts.deletes_this || !facts.pointers.is_empty() {
                return Err(Error::Request(format!("`{name}` is a type, and has no pointers")));
            }
            let ty = self.type_id(ty);
            self.annotations.types.entry(ty).or_default().merge(facts);
            return Ok(());
        }
        if facts.send || facts.sync || facts.single_thread || facts.existing.is_some() {
            return Err(not_found("class", name, self.probes.type_names()));
        }
        class.map(|class| self.check_listed(class)).transpose()?;
        let members: Vec<_> =
            class.into_iter().flat_map(ancestors).flat_map(Type::methods).collect();
        let mut functions = match class {
            Some(class) if is_constructor => {
                class.methods().into_iter().filter(|one| one.kind() == Kind::Constructor).collect()
            }
            Some(_) => members.iter().copied().filter(|one| one.name() == path.name).collect(),
            None => self.probes.free_functions(&path).concat(),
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
                let copier = if is_copy { Copier::Copy } else { Copier::Move };
                self.annotations
                    .copiers
                    .entry((self.reader.record(class), copier))
                    .or_default()
                    .merge(facts);
                return self.annotate_functions(name, &functions, facts);
            }
        }
        match class {
            Some(class) if is_constructor && path.signature.is_empty() => {
                let general = Annotation { pointers: Vec::new(), ..facts.clone() };
                self.annotations
                    .constructors
                    .entry(self.reader.record(class))
                    .or_default()
                    .merge(&general);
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
            self.annotations
                .functions
                .entry(self.reader.function(function))
                .or_default()
                .merge(&facts);
        }
        Ok(())
    }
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
