//! Finds the classes, functions and constants that the request names.

mod annotate;
mod mistakes;
mod probes;

use vtabula_abi::Access;

use self::mistakes::Mistakes;
use self::probes::Probes;
pub use self::probes::probes;
use super::describe::{self, Reader};
use super::expressions;
use super::facts::{LayoutFault, Name, TypeId};
use super::headers::LineErrors;
use super::path::Path;
use super::request::{Constant, FreeFunction, Instance, Request};
use super::source::MAIN_FILE;
use super::suggest::not_found;
use super::syntax::{qualified, unlisted_ancestor};
use crate::clang::{Cursor, INSTALLING, Kind, Type};
use crate::text::printable;
use crate::{Builder, Error};

/// Looks up every name in `builder`. The error tells of each one that is wrong.
pub(super) fn find(
    builder: &Builder,
    reader: &mut Reader<'_>,
    errors: LineErrors,
) -> Result<Request, Error> {
    let probes = Probes::new(reader.root, builder, errors);
    let request = Request { features: probes.features(), ..Request::default() };
    let mut lookup = Lookup { probes, reader, request, instances: Vec::new() };
    let mut mistakes = Mistakes::default();
    for name in &builder.classes {
        mistakes.note(lookup.add_class(name))?;
    }
    for (index, name) in builder.functions.iter().enumerate() {
        mistakes.note(lookup.add_function(index, name))?;
    }
    if !builder.code.is_empty() {
        lookup.add_own_code();
    }
    for (index, name) in builder.constants.iter().enumerate() {
        mistakes.note(lookup.add_constant(index, name))?;
    }
    for (name, facts) in &builder.annotations {
        mistakes.note(facts.check_names(name))?;
        mistakes.note(lookup.annotate(name, facts))?;
    }
    mistakes.check_none()?;
    let Lookup { probes, reader, request, .. } = lookup;
    let exceptions = builder
        .exceptions
        .iter()
        .filter_map(|name| reader.ty(probes.ty_even_if_hidden(name)?).record());
    Ok(Request { exceptions: exceptions.collect(), ..request })
}

struct Lookup<'r, 'u> {
    probes: Probes<'u>,
    reader: &'r mut Reader<'u>,
    /// What has been found so far.
    request: Request,
    /// Each instance of a function template, with the name that it was asked for by.
    instances: Vec<(String, Cursor<'u>)>,
}

impl<'u> Lookup<'_, 'u> {
    fn type_id(&mut self, ty: Type<'u>) -> TypeId {
        self.reader.ty(ty).declared().expect("a probe gives only a class or enum")
    }

    fn class(&mut self, name: &str) -> Result<TypeId, Error> {
        let ty =
            self.probes.ty_even_if_hidden(name).ok_or_else(|| self.probes.missing_class(name))?;
        self.probes.check_defined(name, ty)?;
        self.check_listed(ty)?;
        Ok(self.type_id(ty))
    }

    fn add_class(&mut self, name: &str) -> Result<(), Error> {
        let class = self.class(name)?;
        self.request.types.push((class, name.to_owned()));
        Ok(())
    }

    /// Adds the class of a named member, unless the request has that already.
    fn add_class_of(&mut self, member: &Path<'_>) -> Result<TypeId, Error> {
        let class = self.class(member.scope)?;
        if self.request.name_of(class).is_none() {
            self.request.types.push((class, member.scope.to_owned()));
        }
        Ok(class)
    }

    /// Checks that this libclang can list the members of a class.
    fn check_listed(&self, class: Type<'u>) -> Result<(), Error> {
        let Some(instance) = unlisted_ancestor(class) else { return Ok(()) };
        let fault = LayoutFault::UnlistedInstance(self.probes.root.spell(instance));
        Err(Error::Libclang(format!("{}\n{INSTALLING}", printable(&fault.to_string()))))
    }

    /// Adds function number `index`: free functions, an instance of a template, or a member.
    fn add_function(&mut self, index: usize, name: &str) -> Result<(), Error> {
        let path = Path::of(name);
        let free = self.free_functions(&path);
        if !free.is_empty() {
            self.add_free_functions(free);
            return Ok(());
        }
        if let Some(instance) = expressions::instance(&self.probes.globals, index, &path) {
            return self.add_instance(name, instance);
        }
        let class = self.probes.class_of(&path);
        if let Some(class) = class {
            self.check_listed(class)?;
            let members = self.probes.members_called(class, &path);
            if members.iter().any(|member| member.access() != Access::Private) {
                self.add_class_of(&path)?;
                return Ok(());
            }
            if !members.is_empty() {
                return Err(Error::Request(printable(&format!("`{name}` is private"))));
            }
        }
        Err(self.probes.missing_function(index, name, class))
    }

    /// Each takes the place of an earlier request for the same function.
    fn add_free_functions(&mut self, added: Vec<FreeFunction>) {
        let functions = &mut self.request.functions;
        functions.retain(|earlier| added.iter().all(|free| free.function != earlier.function));
        functions.extend(added);
    }

    fn free_functions(&mut self, path: &Path<'_>) -> Vec<FreeFunction> {
        let [visible, hidden] = self.probes.free_functions(path);
        let (mut overloads, mut chosen) = (Vec::new(), Vec::new());
        // A hidden friend has no bearing on the names of the others.
        for (functions, is_hidden_friend) in [(visible, false), (hidden, true)] {
            overloads.extend(functions.iter().map(|&one| self.reader.function(one)));
            for function in self.probes.overloads_meant(path, functions) {
                chosen.push(FreeFunction {
                    function: self.reader.function(function),
                    overloads: overloads.clone(),
                    is_hidden_friend,
                });
            }
        }
        chosen
    }

    fn add_instance(&mut self, name: &str, function: Cursor<'u>) -> Result<(), Error> {
        let path = Path::of(name);
        let class = match function.kind() {
            Kind::Function => None,
            _ => self.add_class_of(&path)?.record(),
        };
        self.instances.push((name.to_owned(), function));
        self.request.instances.push(Instance {
            name: name.to_owned(),
            function: self.reader.function(function),
            class,
            template_arguments: path.template_arguments.to_owned(),
            are_references: path.parameters().iter().map(|ty| ty.ends_with('&')).collect(),
            is_named_const: path.is_const(),
        });
        Ok(())
    }

    /// Adds the classes, enums and free functions that the builder's own code declares.
    fn add_own_code(&mut self) {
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
            let id = self.type_id(ty.ty());
            self.request.types.push((id, qualified(ty)));
        }
        let overloads: Vec<_> =
            own_functions.into_iter().map(|one| self.reader.function(one)).collect();
        let functions = overloads.iter().map(|&function| FreeFunction {
            function,
            overloads: overloads.clone(),
            is_hidden_friend: false,
        });
        self.add_free_functions(functions.collect());
    }

    /// Adds constant number `index`.
    fn add_constant(&mut self, index: usize, name: &str) -> Result<(), Error> {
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
        self.request.constants.push(Constant {
            name: variable
                .map_or(Name { own: path.name.to_owned(), ..Name::default() }, describe::name),
            expression: name.to_owned(),
            ty: self.reader.ty(ty),
            is_variable: variable.is_some(),
            value: value.and_then(|probe| probe.evaluate()),
        });
        Ok(())
    }
}
