//! Finds what the request names. Clang looks up the types, from aliases added after the headers, so
//! typedefs, namespace aliases and template instances all work.

use std::cell::OnceCell;
use std::collections::HashMap;

use vtabula_abi::Access;

use super::describe::{self, Reader};
use super::expressions;
use super::facts::{Copier, LayoutFault, Name, TypeId};
use super::headers::LineErrors;
use super::path::{Path, is_harmless, is_type_like};
use super::request::{Annotations, Constant, Features, FreeFunction, Instance, Library, Request};
use super::source::MAIN_FILE;
use super::suggest::{class_not_found, not_found};
use super::syntax::{
    ancestors, declarations, full_name, parameter_list, qualified, signature, type_probe,
    unlisted_ancestor,
};
use crate::annotation::{Pointer, RESULT};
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
    globals: Vec<Cursor<'u>>,
    aliases: HashMap<String, Type<'u>>,
    positions: HashMap<String, usize>,
    everything: OnceCell<Vec<Cursor<'u>>>,
    /// The position of each signature among those that the request writes.
    signatures: HashMap<String, usize>,
    errors: LineErrors,
}

/// Every name in the request that has a signature.
fn signed_paths(request: &Builder) -> impl Iterator<Item = Path<'_>> {
    let names = request.functions.iter().chain(request.annotations.iter().map(|(name, _)| name));
    let paths = names.filter(|name| is_harmless(name)).map(|name| Path::of(name));
    paths.filter(|path| !path.signature.is_empty())
}

/// Every text in the request that may name a type.
fn type_names(request: &Builder) -> impl Iterator<Item = &str> {
    let annotated = request.annotations.iter().map(|(name, _)| name.as_str());
    let annotated = annotated.flat_map(|name| [name, Path::of(name).scope]);
    let instances = request.functions.iter().map(|name| Path::of(name));
    let scopes = instances
        .filter(|path| !(path.template_arguments.is_empty() && path.signature.is_empty()))
        .map(|path| path.scope);
    request
        .classes
        .iter()
        .map(String::as_str)
        .chain(annotated)
        .chain(scopes)
        .filter(|name| is_type_like(name))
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
    fn fits(&self, path: &Path<'_>, function: Cursor<'_>) -> bool {
        path.signature.is_empty() || self.has_signature(path, &signature(function))
    }

    /// Whether `path` has that signature, as it is written or with its typedefs resolved.
    fn has_signature(&self, path: &Path<'_>, signature: &str) -> bool {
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
pub(super) fn find(
    builder: &Builder,
    reader: &mut Reader<'_>,
    errors: LineErrors,
) -> Result<Request, Error> {
    let root = reader.root;
    let globals = root.children();
    let aliases = globals.iter().filter(|one| one.kind() == Kind::Typedef);
    let probes = Probes {
        root,
        aliases: aliases.map(|alias| (alias.name(), alias.aliased())).collect(),
        positions: type_names(builder).map(str::to_owned).zip(0..).collect(),
        everything: OnceCell::new(),
        signatures: signed_paths(builder).map(|path| path.signature.to_owned()).zip(0..).collect(),
        errors,
        globals,
    };
    let mut lookup =
        Lookup { probes, reader, annotations: Annotations::default(), instances: Vec::new() };
    let types = builder.classes.iter().map(|name| Ok((lookup.class(name)?, name.clone())));
    let mut types: Vec<_> = types.collect::<Result<_, Error>>()?;
    let (mut functions, mut instances) = (Vec::<FreeFunction>::new(), Vec::new());
    for (index, name) in builder.functions.iter().enumerate() {
        match lookup.functions(name) {
            Ok(overloads) => {
                functions.retain(|earlier| {
                    overloads.iter().all(|free| free.function != earlier.function)
                });
                functions.extend(overloads);
            }
            Err(error) => instances.push(lookup.instance(index, name, &mut types)?.ok_or(error)?),
        }
    }
    if !builder.code.is_empty() {
        lookup.add_own_code(&mut types, &mut functions);
    }
    let constants =
        builder.constants.iter().enumerate().map(|(index, name)| lookup.constant(index, name));
    let constants = constants.collect::<Result<_, _>>()?;
    for (name, facts) in &builder.annotations {
        facts.check_names(name)?;
        lookup.annotate(name, facts)?;
    }
    let Lookup { probes, reader, annotations, .. } = lookup;
    let exceptions = builder
        .exceptions
        .iter()
        .filter_map(|name| reader.ty(probes.ty_even_if_hidden(name)?).record());
    Ok(Request {
        types,
        exceptions: exceptions.collect(),
        functions,
        instances,
        constants,
        annotations,
        features: probes.features(),
    })
}

struct Lookup<'r, 'u> {
    probes: Probes<'u>,
    reader: &'r mut Reader<'u>,
    annotations: Annotations,
    /// Each instance of a function template, with the name that it was asked for by.
    instances: Vec<(String, Cursor<'u>)>,
}

impl<'u> Lookup<'_, 'u> {
    fn type_id(&mut self, ty: Type<'u>) -> TypeId {
        self.reader.ty(ty).declared().expect("a probe gives only a class or enum")
    }

    fn class(&mut self, name: &str) -> Result<TypeId, Error> {
        let ty = self
            .probes
            .ty_even_if_hidden(name)
            .ok_or_else(|| class_not_found(name, self.probes.type_names()))?;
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
            for function in functions
                .into_iter()
                .filter(|&one| path.template_arguments.is_empty() && self.probes.fits(&path, one))
            {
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

    /// The instance that function number `index` stands for. Its class joins `types`.
    fn instance(
        &mut self,
        index: usize,
        name: &str,
        types: &mut Vec<(TypeId, String)>,
    ) -> Result<Option<Instance>, Error> {
        let path = Path::of(name);
        let Some(function) = expressions::instance(&self.probes.globals, index, &path) else {
            let mut templates = self.probes.of_kind(&[Kind::FunctionTemplate]);
            if templates.any(|one| {
                qualified(one).trim_start_matches("::")
                    == format!("{}::{}", path.scope, path.name).trim_start_matches("::")
            }) {
                let advice = "give its template arguments, the types of its arguments or both, as in `f<int>(const char *)`; `f<>` takes the default arguments";
                let summary = format!("`{name}` picks no one instance of the template: {advice}");
                let complaints =
                    self.probes.errors.at(&expressions::start_of_use(index)).into_iter();
                let notes = complaints.map(|message| format!("\nclang: {}", printable(message)));
                return Err(Error::Request(printable(&summary) + &notes.collect::<String>()));
            }
            return Ok(None);
        };
        let class =
            if function.kind() == Kind::Function { None } else { Some(self.class(path.scope)?) };
        if let Some(class) = class.filter(|&class| types.iter().all(|&(named, _)| named != class)) {
            types.push((class, path.scope.to_owned()));
        }
        self.instances.push((name.to_owned(), function));
        Ok(Some(Instance {
            function: self.reader.function(function),
            class: class.and_then(TypeId::record),
            template_arguments: path.template_arguments.to_owned(),
            are_references: path.parameters().iter().map(|ty| ty.ends_with('&')).collect(),
            is_named_const: path.is_const(),
        }))
    }

    /// Adds the classes, enums and free functions that the builder's own code declares.
    fn add_own_code(
        &mut self,
        types: &mut Vec<(TypeId, String)>,
        functions: &mut Vec<FreeFunction>,
    ) {
        let is_own = |one: &Cursor<'u>| {
            one.place().is_some_and(|place| place.file.ends_with(MAIN_FILE))
                && !one.name().starts_with("vtabula_")
                && one.is_definition()
        };
        let own: Vec<_> = self
            .probes
            .of_kind(&[Kind::Class, Kind::Union, Kind::Enum, Kind::Function])
            .filter(is_own)
            .collect();
        let (own_functions, own_types): (Vec<_>, Vec<_>) =
            own.into_iter().partition(|one| one.kind() == Kind::Function);
        for ty in own_types
            .into_iter()
            .filter(|one| !one.is_anonymous() && one.access() == Access::Public)
        {
            types.push((self.type_id(ty.ty()), qualified(ty)));
        }
        let overloads: Vec<_> =
            own_functions.into_iter().map(|one| self.reader.function(one)).collect();
        functions.retain(|named| !overloads.contains(&named.function));
        functions.extend(overloads.iter().map(|&function| FreeFunction {
            function,
            overloads: overloads.clone(),
            is_hidden_friend: false,
        }));
    }

    /// Looks up constant number `index`.
    fn constant(&mut self, index: usize, name: &str) -> Result<Constant, Error> {
        let path = Path::of(name);
        let candidates = || {
            self.probes.of_kind(&[Kind::Variable]).filter(|one| !one.name().starts_with("vtabula_"))
        };
        let variable = candidates().find(|&one| {
            one.name() == path.name && qualified(one) == name.trim_start_matches("::")
        });
        let probed =
            self.probes.aliases.get(&format!("vtabula_type_of_{index}")).map(|ty| ty.canonical());
        let Some(ty) = variable.map(Cursor::ty).or(probed) else {
            return Err(not_found(
                "variable, or macro with a value,",
                name,
                candidates().map(qualified),
            ));
        };
        let probe = format!("vtabula_value_of_{index}");
        let value = self
            .probes
            .globals
            .iter()
            .rfind(|one| one.kind() == Kind::Variable && one.name() == probe);
        Ok(Constant {
            name: variable
                .map_or(Name { own: path.name.to_owned(), ..Name::default() }, describe::name),
            expression: name.to_owned(),
            ty: self.reader.ty(ty),
            is_variable: variable.is_some(),
            value: value.and_then(|probe| probe.evaluate()),
        })
    }

    /// The named instances that `path` stands for: the one written so, or all of a template.
    fn instances_called(&self, path: &Path<'_>) -> Vec<Cursor<'u>> {
        let is_called = |name: &str| {
            let own = Path::of(name);
            (own.scope, own.name) == (path.scope, path.name)
                && (path.template_arguments.is_empty()
                    || own.template_arguments == path.template_arguments)
                && (path.signature.is_empty() || path.has_signature(own.signature))
        };
        self.instances
            .iter()
            .filter(|(name, _)| is_called(name))
            .map(|&(_, instance)| instance)
            .collect()
    }

    fn annotate(&mut self, name: &str, facts: &Annotation) -> Result<(), Error> {
        let path = Path::of(name);
        let class =
            self.probes.ty_even_if_hidden(path.scope).filter(|ty| ty.shape() == Shape::Record);
        let is_constructor = class.is_some_and(|class| {
            path.is_constructor()
                || class.declaration().is_some_and(|class| class.name() == path.name)
        });
        if let Some(ty) = self.probes.ty(name).filter(|_| !is_constructor) {
            return self.annotate_type(name, ty, facts);
        }
        if facts.safe_iter
            || facts.send
            || facts.sync
            || facts.single_thread
            || facts.existing.is_some()
        {
            return Err(class_not_found(name, self.probes.type_names()));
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
        functions.retain(|&function| {
            path.template_arguments.is_empty() && self.probes.fits(&path, function)
        });
        // As in C++, a name in a derived class hides the same name in its bases.
        let nearest = functions.first().and_then(|function| function.parent());
        functions.retain(|function| class.is_none() || function.parent() == nearest);
        functions.extend(self.instances_called(&path));
        if let Some(class) = class.filter(|_| is_constructor && !path.signature.is_empty()) {
            // An implicit one may have no declaration.
            let own = self.probes.root.spell(class);
            let is_copy = self.probes.has_signature(&path, &format!("(const {own} &)"))
                || functions.iter().any(|one| one.is_copy_constructor());
            if is_copy || self.probes.has_signature(&path, &format!("({own} &&)")) {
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

    fn annotate_type(&mut self, name: &str, ty: Type<'u>, facts: &Annotation) -> Result<(), Error> {
        let called = call_signature(ty);
        if facts.deletes_this || called.is_none() && !facts.pointers.is_empty() {
            return Err(Error::Request(format!("`{name}` is a type, and has no pointers")));
        }
        let mut facts = facts.clone();
        if let Some(ty) = called {
            let callable = Callable { ty, parameter_names: Vec::new() };
            check_pointers(name, std::slice::from_ref(&callable), &facts)?;
            facts = callable.resolve_pointers(&facts);
        }
        let ty = self.type_id(ty);
        self.annotations.types.entry(ty).or_default().merge(&facts);
        Ok(())
    }

    fn annotate_functions(
        &mut self,
        name: &str,
        functions: &[Cursor<'u>],
        facts: &Annotation,
    ) -> Result<(), Error> {
        let callables: Vec<_> = functions.iter().copied().map(Callable::of).collect();
        check_pointers(name, &callables, facts)?;
        for (&function, callable) in functions.iter().zip(&callables) {
            let known = self.annotations.functions.entry(self.reader.function(function));
            known.or_default().merge(&callable.resolve_pointers(facts));
        }
        Ok(())
    }
}

/// The `R(A)` of a `std::function<R(A)>`.
fn call_signature(class: Type<'_>) -> Option<Type<'_>> {
    if qualified(class.declaration()?) != "std::function" {
        return None;
    }
    class.template_arguments().into_iter().find(|argument| argument.shape() == Shape::Function)
}

/// Checks that each pointer in `facts` is one of at least one overload of the function `name`.
fn check_pointers(name: &str, overloads: &[Callable<'_>], facts: &Annotation) -> Result<(), Error> {
    for (pointer, fact) in &facts.pointers {
        if overloads.iter().any(|overload| overload.position(pointer, *fact).is_some()) {
            continue;
        }
        let has_reference = |overload: &Callable<'_>| {
            overload.find(pointer).is_some_and(|(_, ty)| matches!(ty.shape(), Shape::Reference(_)))
        };
        let fault = match fact {
            Pointer::Exclusive => format!("has no pointer or reference parameter `{pointer}`"),
            Pointer::Static => "returns no pointer or reference".to_owned(),
            _ if overloads.iter().any(has_reference) => format!(
                "has no pointer `{pointer}`: that is a reference, which takes only `exclusive` or \
                 `returns_static`"
            ),
            _ => format!("has no pointer `{pointer}`"),
        };
        return Err(Error::Request(format!("`{name}` {fault}")));
    }
    Ok(())
}

/// A function or a `std::function`, whose pointers an annotation can name.
struct Callable<'u> {
    ty: Type<'u>,
    parameter_names: Vec<String>,
}

impl<'u> Callable<'u> {
    fn of(function: Cursor<'u>) -> Self {
        let parameter_names = function.parameters().into_iter().map(Cursor::name).collect();
        Self { ty: function.ty(), parameter_names }
    }

    /// The result or parameter that goes by `word`: `return` or its position, and its type.
    fn find(&self, word: &str) -> Option<(String, Type<'u>)> {
        if word == RESULT {
            return Some((RESULT.to_owned(), self.ty.result()));
        }
        let by_name = || self.parameter_names.iter().position(|name| name == word);
        let index = word.parse().ok().or_else(by_name)?;
        Some((index.to_string(), *self.ty.parameters().get(index)?))
    }

    /// `return` or the position of what goes by `word`, if `fact` can be said of it.
    fn position(&self, word: &str, fact: Pointer) -> Option<String> {
        let (position, ty) = self.find(word)?;
        let fits = match ty.shape() {
            Shape::Pointer(_) => true,
            Shape::Reference(_) => fact.fits_reference(),
            _ => false,
        };
        let is_exclusive_result = fact == Pointer::Exclusive && word == RESULT;
        (fits && !is_exclusive_result).then_some(position)
    }

    /// `facts` with only this function's pointers, each by its position, which all overrides share.
    fn resolve_pointers(&self, facts: &Annotation) -> Annotation {
        let pointers = facts.pointers.iter();
        let own = pointers.filter_map(|(word, fact)| Some((self.position(word, *fact)?, *fact)));
        Annotation { pointers: own.collect(), ..facts.clone() }
    }
}
