//! Says what is wrong with a name in the request.

use std::collections::BTreeSet;

use super::probes::Probes;
use crate::Error;
use crate::clang::{Cursor, Kind, Type};
use crate::read::expressions;
use crate::read::path::Path;
use crate::read::suggest::{class_not_found, not_found};
use crate::read::syntax::{all_methods, ancestors, full_name, qualified};
use crate::text::printable;

/// The messages about a request so far. They are reported together, since each try costs a build.
#[derive(Default)]
pub struct Mistakes(Vec<String>);

impl Mistakes {
    /// Keeps a mistake in the request for later, and passes any other error on.
    pub fn note(&mut self, outcome: Result<(), Error>) -> Result<(), Error> {
        let Err(Error::Request(message)) = outcome else { return outcome };
        if !self.0.contains(&message) {
            self.0.push(message);
        }
        Ok(())
    }

    pub fn check_none(self) -> Result<(), Error> {
        if self.0.is_empty() { Ok(()) } else { Err(Error::Request(self.0.join("\n"))) }
    }
}

impl<'u> Probes<'u> {
    /// The error for a name that is no class or enum.
    pub fn missing_class(&self, name: &str) -> Error {
        self.misused_class_template(name)
            .unwrap_or_else(|| class_not_found(name, self.type_names()))
    }

    /// Checks that the headers define `class`, and that it compiles if it is a template instance.
    pub fn check_defined(&self, name: &str, class: Type<'u>) -> Result<(), Error> {
        if class.declaration().is_some_and(Cursor::is_invalid) {
            return Err(self.bad_instance(name));
        }
        if class.size().is_none() {
            let advice = "add the header that defines it";
            return Err(Error::Request(format!("`{name}` is only declared: {advice}")));
        }
        Ok(())
    }

    /// The error for function number `index`. `class` is what its scope names.
    pub fn missing_function(&self, index: usize, name: &str, class: Option<Type<'u>>) -> Error {
        if self.is_function_template(name, class) {
            let message = format!(
                "`{name}` picks no one instance of the template: give its template arguments, the \
                 types of its arguments or both, as in `f<int>(const char *)`; `f<>` takes the \
                 default arguments"
            );
            return with_clangs_errors(&message, self.errors.at(&expressions::start_of_use(index)));
        }
        self.missing_member(name, class).unwrap_or_else(|| {
            not_found("free function", name, self.of_kind(&[Kind::Function]).map(full_name))
        })
    }

    /// The error for an annotation that describes nothing. `class` is what its scope names.
    pub fn nothing_to_annotate(&self, name: &str, class: Option<Type<'u>>) -> Error {
        if self.is_function_template(name, class) {
            return Error::Request(printable(&format!(
                "`{name}` matches no named instance of the template: name one with `function`, and \
                 annotate it in the same words"
            )));
        }
        let explained =
            self.misused_class_template(name).or_else(|| self.missing_member(name, class));
        explained.unwrap_or_else(|| {
            let functions = self.of_kind(&[Kind::Function, Kind::Method]).map(full_name);
            not_found("class or function", name, functions.chain(self.type_names()))
        })
    }

    /// The error for `name`, if its scope is a class or a class template.
    fn missing_member(&self, name: &str, class: Option<Type<'u>>) -> Option<Error> {
        match class {
            Some(class) => Some(not_found("method", name, all_methods(class).map(full_name))),
            None => self.misused_class_template(Path::of(name).scope),
        }
    }

    /// The error for a name that is no type, if it or its scope is a class template's.
    fn misused_class_template(&self, name: &str) -> Option<Error> {
        let is_template =
            |wanted: &str| self.of_kind(&[Kind::TypeTemplate]).any(|one| qualified(one) == wanted);
        let path = Path::of(name);
        let own = path.qualified();
        if is_template(&own) && !path.template_arguments.is_empty() {
            return Some(self.bad_instance(name));
        }
        let template = [own.as_str(), path.scope].into_iter().find(|one| is_template(one))?;
        Some(Error::Request(printable(&format!(
            "`{template}` is a template: give its arguments, as in `{template}<int>`; \
             `{template}<>` takes the default arguments"
        ))))
    }

    fn bad_instance(&self, name: &str) -> Error {
        with_clangs_errors(&format!("`{name}` cannot be instantiated"), self.errors_of_type(name))
    }

    fn is_function_template(&self, name: &str, class: Option<Type<'u>>) -> bool {
        let path = Path::of(name);
        let Some(class) = class else {
            let wanted = path.qualified();
            return self.of_kind(&[Kind::FunctionTemplate]).any(|one| qualified(one) == wanted);
        };
        let definitions = ancestors(class).into_iter().filter_map(Type::definition);
        let mut members = definitions.flat_map(|definition| definition.members());
        members.any(|one| {
            let is_constructor = one.is_constructor_template() && path.is_constructor();
            is_constructor || one.kind() == Kind::FunctionTemplate && one.name() == path.name
        })
    }
}

fn with_clangs_errors(message: &str, errors: BTreeSet<&str>) -> Error {
    let mut text = printable(message);
    for error in errors {
        text += &format!("\nclang: {}", printable(error));
    }
    Error::Request(text)
}
