//! Finds the classes, functions and constants that the request names.

mod annotate;
mod probes;

use vtabula_abi::Access;

use self::probes::Probes;
pub use self::probes::probes;
use super::describe::{self, Reader};
use super::expressions;
use super::facts::{LayoutFault, Name, TypeId};
use super::headers::LineErrors;
use super::path::Path;
use super::request::{Annotations, Constant, FreeFunction, Instance, Request};
use super::source::MAIN_FILE;
use super::suggest::{class_not_found, not_found};
use super::syntax::{full_name, qualified, unlisted_ancestor};
use crate::clang::{Cursor, INSTALLING, Kind, Type};
use crate::text::printable;
use crate::{Builder, Error};

/// Looks up every name in `builder`.
pub(super) fn find(
    builder: &Builder,
    reader: &mut Reader<'_>,
    errors: LineErrors,
) -> Result<Request, Error> {
    let probes = Probes::new(reader.root, builder, errors);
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
            return self.check_is_no_template(index, name).map(|()| None);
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

    /// Explains why function number `index` has no instance, if it is a template.
    fn check_is_no_template(&self, index: usize, name: &str) -> Result<(), Error> {
        let wanted = Path::of(name).qualified();
        if self.probes.of_kind(&[Kind::FunctionTemplate]).all(|one| qualified(one) != wanted) {
            return Ok(());
        }
        let mut message = printable(&format!(
            "`{name}` picks no one instance of the template: give its template arguments, the types \
             of its arguments or both, as in `f<int>(const char *)`; `f<>` takes the default arguments"
        ));
        for error in self.probes.errors.at(&expressions::start_of_use(index)) {
            message += &format!("\nclang: {}", printable(error));
        }
        Err(Error::Request(message))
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
}
