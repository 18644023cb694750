//! Decides which members of a class are bound, and in what order.

use std::collections::{HashMap, HashSet};

use super::classify::standard;
use super::data::bind_data;
use super::draft::{Draft, Owner};
use super::functions::{bind_direct, bind_virtual};
use super::lifetime::{bind_copiers, bind_implicit_constructor, destructor};
use super::model::{Member, Skip};
use super::overloads::Overloads;
use super::standard::bind_helpers;
use crate::read::facts::{Facts, Function, FunctionId, FunctionKind, MemberKind, RecordId};

/// Binds all of a class's members if it was named or is of the hierarchy, and else only those that
/// a value needs.
pub fn bind_members(draft: &mut Draft<'_>, owner: &mut Owner) {
    let (cx, class) = (draft.cx, owner.record);
    let (facts, record) = (cx.facts, &cx.facts[class]);
    let is_wanted = cx.hierarchy.get(class).is_some() || cx.request.name_of(class.into()).is_some();
    let wants_all = is_wanted && standard(facts, class).is_none();
    let mut destructor = (!owner.is_plain).then(|| Member::Function(destructor(draft, owner)));
    if wants_all {
        bind_implicit_constructor(draft, owner);
    }
    if !owner.is_plain {
        bind_copiers(draft, owner);
    }
    let mut methods = record.methods.clone();
    if cx.is_msvc() {
        // MSVC orders slots by where each name first appears, in any declaration.
        let first: HashMap<_, _> = record
            .members
            .iter()
            .map(|one| &one.name.own)
            .enumerate()
            .rev()
            .map(|(at, name)| (name, at))
            .collect();
        methods.sort_by_key(|&method| {
            first.get(&facts[method].name.own).copied().unwrap_or(usize::MAX)
        });
    }
    methods.extend(inherited_constructors(facts, class));
    let overloads = Overloads::of(facts, &methods);
    for method in methods {
        if facts[method].kind == FunctionKind::Destructor {
            owner.members.list.extend(destructor.take());
        } else if let Some(family) = cx.families.get(method) {
            bind_virtual(draft, owner, method, family);
        } else if wants_all && is_ordinary(&facts[method]) {
            bind_direct(draft, owner, method, &overloads);
        }
    }
    owner.members.list.extend(destructor);
    bind_helpers(draft, owner);
    if wants_all {
        bind_data(draft, owner);
        for member in record.members.iter().filter(|member| member.name.is_offered()) {
            if let MemberKind::FunctionTemplate = member.kind {
                let name = format!("{}::{}", record.spelling(), member.name.own);
                owner.members.leave_out(&member.name, name, Skip::Template);
            }
        }
    }
}

/// The constructors that `using Base::Base` brings in, and that no own one hides.
fn inherited_constructors(facts: &Facts, class: RecordId) -> Vec<FunctionId> {
    let record = &facts[class];
    let constructors = |class: RecordId| {
        facts[class].methods.iter().copied().filter(|&one| facts[one].is_constructor())
    };
    let mut inherited = Vec::new();
    for base in record.bases.iter().map(|base| base.record) {
        let names_base = |source: &str| {
            record.bases.len() == 1 || source.contains(&facts[base].declaration.name.own)
        };
        let mut named_as_class =
            record.members.iter().filter(|one| one.name.own == record.declaration.name.own);
        if named_as_class
            .any(|one| matches!(&one.kind, MemberKind::Using(source) if names_base(source)))
        {
            inherited.extend(constructors(base).chain(inherited_constructors(facts, base)));
        }
    }
    let parameters = |constructor: FunctionId| &facts[constructor].prototype.parameters;
    let mut taken: HashSet<_> = constructors(class).map(parameters).collect();
    inherited.retain(|&one| !parameters(one).is_empty() && taken.insert(parameters(one)));
    inherited
}

/// Whether a function is bound by its own name, rather than through an option or not at all.
fn is_ordinary(function: &Function) -> bool {
    let is_allocator =
        ["operator new", "operator delete"].contains(&function.name.own.trim_end_matches("[]"));
    let is_copier = matches!(function.kind, FunctionKind::Copier(_));
    // Whether an implicit assignment is declared yet depends on what other code has used.
    let is_implicit = function.kind == FunctionKind::Assignment && function.body.is_defaulted;
    function.name.is_offered() && !(is_allocator || is_copier || is_implicit)
}
