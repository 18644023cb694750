//! In C++, a member hides all of its bases' members of that name. In Rust, `Deref` would still find
//! them, so the class gets methods of their names that cannot be called.

use std::collections::{BTreeSet, HashSet};

use super::Generator;
use super::class::is_offered;
use super::families::IN_PLACE;
use super::overloads::Overloads;
use crate::clang::{Cursor, Kind, Shape, Type};

impl<'u> Generator<'_, 'u> {
    /// The methods that stand in the way of hidden ones. `declared` are the class's lines so far.
    pub fn hide_inherited(
        &self,
        class: Type<'u>,
        definition: Cursor<'u>,
        declared: &[&String],
    ) -> Vec<Vec<String>> {
        let members = definition.members();
        let names_of = |kinds: &[Kind]| -> HashSet<_> {
            let chosen = members.iter().filter(|one| kinds.contains(&one.kind()));
            chosen.filter(|one| one.overridden().is_empty()).map(|one| one.name()).collect()
        };
        let mut hiding = names_of(&[Kind::Method, Kind::FunctionTemplate]);
        // Every class has one, if only an implicit one.
        hiding.insert("operator=".to_owned());
        let (used, own) = (names_of(&[Kind::Using]), class.methods());
        let is_hidden = |method: Cursor<'u>| {
            let name = method.name();
            let is_twin = |one: &Cursor<'u>| {
                one.name() == name
                    && one.ty().parameters() == method.ty().parameters()
                    && one.is_const() == method.is_const()
            };
            hiding.contains(&name)
                && match own.iter().find(|one| is_twin(one)) {
                    Some(twin) => twin.overridden().is_empty(),
                    None => !used.contains(&name),
                }
        };
        let is_declared = |name: &str| {
            let forms = [format!("fn {name}("), format!("pub {name}: ")];
            let mut code = declared.iter().filter(|line| !line.trim_start().starts_with("//"));
            code.any(|line| forms.iter().any(|form| line.contains(form)))
        };

        let first_base = |class: &Type<'u>| Some(class.bases().first()?.ty().bare());
        let mut names = BTreeSet::new();
        for base in std::iter::successors(first_base(&class), first_base) {
            let methods = base.methods();
            let overloads = Overloads::of(&methods);
            for &method in methods.iter().filter(|one| one.kind() == Kind::Method) {
                let is_bound = is_offered(method) && !method.is_defaulted() && !method.is_deleted();
                if !is_bound || method.is_static() || !is_hidden(method) {
                    continue;
                }
                let name = match self.families.get(method) {
                    Some(family) => family.name.clone(),
                    None => (self.named.function_facts(method).rename)
                        .unwrap_or_else(|| overloads.wishes(method).swap_remove(0)),
                };
                let has_defaults = method.parameters().iter().any(|one| one.has_default());
                let short = has_defaults.then(|| format!("{}_default", name.trim_end_matches('_')));
                for name in short.into_iter().chain([name]).filter(|name| !is_declared(name)) {
                    if method.ty().result().shape() == Shape::Record {
                        names.insert(format!("{name}{IN_PLACE}"));
                    }
                    names.insert(name);
                }
            }
        }
        let obstacle = |name| {
            vec![
                "/// Cannot be called: C++ hides the base's method. Call it on the base."
                    .to_owned(),
                format!("pub fn {name}(&self, _hidden_in_cpp: ::core::convert::Infallible) {{}}"),
            ]
        };
        names.into_iter().filter(|name| !is_declared(name)).map(obstacle).collect()
    }
}
