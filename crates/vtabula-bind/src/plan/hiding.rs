//! In C++, a member hides all of its bases' members of that name. In Rust, `Deref` would still find
//! them, so the class gets methods of their names that cannot be called.

use std::collections::{BTreeSet, HashSet};

use vtabula_abi::rules::names::IN_PLACE_SUFFIX;

use super::context::Context;
use super::draft::Round;
use super::model::{Member, Structure};
use super::names::with_defaults;
use super::overloads::Overloads;
use crate::read::facts::{Facts, Function, MemberKind, Record, RecordId};

/// The names of the methods that must stand in the way of hidden ones.
pub fn hiding_stubs(
    cx: &Context<'_>,
    class: RecordId,
    structure: &Structure,
    members: &[Member],
) -> BTreeSet<String> {
    let facts = cx.facts;
    let taken = taken_names(structure, members);
    let own_names = OwnNames::new(facts, &facts[class]);
    let mut names = BTreeSet::new();
    for (method, name) in inherited(cx, class) {
        if !own_names.hides(method) {
            continue;
        }
        let mut forms = Vec::new();
        if method.required_parameters() < method.parameters.len() {
            forms.push(with_defaults(&name));
        }
        forms.push(name);
        for form in forms.into_iter().filter(|form| !taken.contains(form.as_str())) {
            if method.prototype.result.record().is_some() {
                names.insert(format!("{form}{IN_PLACE_SUFFIX}"));
            }
            names.insert(form);
        }
    }
    names.retain(|name| !taken.contains(name.as_str()));
    names
}

/// The names of the methods that `Deref` leads to.
pub fn inherited_names(cx: &Context<'_>, class: RecordId) -> Vec<String> {
    inherited(cx, class).into_iter().map(|(_, name)| name).collect()
}

/// The methods of the first base, of its first base and so on, each with its name in Rust.
fn inherited<'a>(cx: &Context<'a>, class: RecordId) -> Vec<(&'a Function, String)> {
    let facts = cx.facts;
    let first_base = |&class: &RecordId| Some(facts[class].bases.first()?.record);
    let mut all = Vec::new();
    for base in std::iter::successors(first_base(&class), first_base) {
        let overloads = Overloads::of(facts, &facts[base].methods);
        for &id in &facts[base].methods {
            let method = &facts[id];
            if method.is_method() && Round::of(&method.name).is_some() && method.body.is_provided()
            {
                let own_name = || {
                    overloads.candidates(method, cx.promise(id).rename.as_deref()).swap_remove(0)
                };
                all.push((
                    method,
                    cx.families.get(id).map_or_else(own_name, |family| family.name.clone()),
                ));
            }
        }
    }
    all
}

/// The names of the methods that the class has in Rust.
fn taken_names<'a>(structure: &'a Structure, members: &'a [Member]) -> HashSet<&'a str> {
    let bases = structure.bases.iter().filter(|base| base.is_public).map(|base| &base.accessor);
    let fields = structure.data.iter().filter_map(|data| Some(&data.field.as_ref()?.name));
    let functions = members.iter().filter_map(|member| match member {
        Member::Placeholder { name, .. } => Some(name),
        _ => Some(&member.function()?.name),
    });
    bases.chain(fields).chain(functions).map(String::as_str).collect()
}

/// What a class declares that hides its bases' methods, or brings them back.
struct OwnNames<'a> {
    hiding: HashSet<&'a str>,
    used: HashSet<&'a str>,
    methods: Vec<&'a Function>,
}

impl<'a> OwnNames<'a> {
    fn new(facts: &'a Facts, class: &'a Record) -> Self {
        // Every class has an assignment, if only an implicit one.
        let (mut hiding, mut used) = (HashSet::from(["operator="]), HashSet::new());
        for member in &class.members {
            match member.kind {
                MemberKind::Function { overrides: false } | MemberKind::FunctionTemplate => {
                    hiding.insert(&member.name.own);
                }
                MemberKind::Using(_) => {
                    used.insert(member.name.own.as_str());
                }
                _ => {}
            }
        }
        Self { hiding, used, methods: class.methods.iter().map(|&id| &facts[id]).collect() }
    }

    fn hides(&self, inherited: &Function) -> bool {
        let name = inherited.name.own.as_str();
        let is_twin = |one: &&&Function| {
            one.name.own == name
                && one.prototype.parameters == inherited.prototype.parameters
                && one.is_const == inherited.is_const
        };
        self.hiding.contains(name)
            && match self.methods.iter().find(is_twin) {
                Some(twin) => twin.overridden.is_empty(),
                None => !self.used.contains(name),
            }
    }
}
