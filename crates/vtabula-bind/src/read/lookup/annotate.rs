//! Finds what each annotation describes.

use std::collections::BTreeSet;

use super::Lookup;
use super::probes::names_constructor;
use crate::annotation::{Pointer, RESULT};
use crate::clang::{Cursor, Shape, Type};
use crate::read::facts::Copier;
use crate::read::path::Path;
use crate::read::syntax::qualified;
use crate::text::quoted_list;
use crate::{Annotation, Error};

impl<'u> Lookup<'_, 'u> {
    pub(super) fn annotate(&mut self, name: &str, facts: &Annotation) -> Result<(), Error> {
        let path = Path::of(name);
        let class = self.probes.class_of(&path);
        let is_constructor = class.is_some_and(|class| names_constructor(&path, class));
        if !is_constructor && let Some(ty) = self.probes.ty(name) {
            return self.annotate_type(name, ty, facts);
        }
        if facts.describes_only_types() {
            return Err(self.probes.missing_class(name));
        }
        let mut functions = match class {
            Some(class) => {
                self.check_listed(class)?;
                self.probes.members_called(class, &path)
            }
            None => self.probes.overloads_meant(&path, self.probes.free_functions(&path).concat()),
        };
        functions.extend(self.instances_called(&path));
        let covers_implicit = match class {
            Some(class) if is_constructor => {
                self.annotate_implicit(class, &path, &functions, facts)
            }
            _ => false,
        };
        if functions.is_empty() && !covers_implicit {
            return Err(self.probes.nothing_to_annotate(name, class));
        }
        self.annotate_functions(name, &functions, facts)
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

    /// Notes `facts` for the class's implicit constructors, which may have no declaration. Tells
    /// whether `path` covers any. `declared` are the constructors that it names.
    fn annotate_implicit(
        &mut self,
        class: Type<'u>,
        path: &Path<'_>,
        declared: &[Cursor<'u>],
        facts: &Annotation,
    ) -> bool {
        let record = self.reader.record(class);
        if path.signature.is_empty() {
            let general = Annotation { pointers: Vec::new(), ..facts.clone() };
            self.request.annotations.constructors.entry(record).or_default().merge(&general);
            return true;
        }
        let own = self.probes.root.spell(class);
        let is_copy = self.probes.has_signature(path, &format!("(const {own} &)"))
            || declared.iter().any(|one| one.is_copy_constructor());
        let copier = if is_copy {
            Copier::Copy
        } else if self.probes.has_signature(path, &format!("({own} &&)")) {
            Copier::Move
        } else {
            return false;
        };
        self.request.annotations.copiers.entry((record, copier)).or_default().merge(facts);
        true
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
        self.request.annotations.types.entry(ty).or_default().merge(&facts);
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
            let known = self.request.annotations.functions.entry(self.reader.function(function));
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
        let named = overloads.iter().filter_map(|overload| overload.find(pointer));
        let shapes: Vec<_> = named.map(|(_, ty)| ty.shape()).collect();
        let fault = match fact {
            _ if shapes.iter().any(|shape| matches!(shape, Shape::RvalueReference(_))) => format!(
                "has no pointer `{pointer}`: that is an rvalue reference, which takes no annotation"
            ),
            Pointer::Exclusive => format!("has no pointer or reference parameter `{pointer}`"),
            Pointer::Static => "returns no pointer or reference".to_owned(),
            _ if shapes.iter().any(|shape| matches!(shape, Shape::Reference(_))) => format!(
                "has no pointer `{pointer}`: that is a reference, which takes only `exclusive` or \
                 `returns_static`"
            ),
            _ => format!("has no pointer `{pointer}`"),
        };
        let fitting: BTreeSet<_> = overloads.iter().flat_map(|one| one.words_for(*fact)).collect();
        let mut message = format!("`{name}` {fault}");
        if *fact != Pointer::Static && !fitting.is_empty() {
            message += &format!("; it has {}", quoted_list(&fitting));
        }
        return Err(Error::Request(message));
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

    /// The word for each parameter or result that `fact` can be said of: its name, if it has one.
    fn words_for(&self, fact: Pointer) -> Vec<String> {
        let mut words = vec![RESULT.to_owned()];
        for index in 0..self.ty.parameters().len() {
            let name = self.parameter_names.get(index).filter(|name| !name.is_empty());
            words.push(name.cloned().unwrap_or_else(|| index.to_string()));
        }
        words.retain(|word| self.position(word, fact).is_some());
        words
    }

    /// `facts` with only this function's pointers, each by its position, which all overrides share.
    fn resolve_pointers(&self, facts: &Annotation) -> Annotation {
        let pointers = facts.pointers.iter();
        let own = pointers.filter_map(|(word, fact)| Some((self.position(word, *fact)?, *fact)));
        Annotation { pointers: own.collect(), ..facts.clone() }
    }
}
