//! Sees to it that each public or protected member of a class is bound, or left out with a reason.

use std::collections::{HashMap, HashSet};

use vtabula_abi::Access;

use super::assignment::{bind_assignments, bind_setters};
use super::classify::standard;
use super::context::Context;
use super::copiers::{Copiers, bind_copiers};
use super::data::bind_data;
use super::draft::{Draft, Owner, Round};
use super::functions::{bind_direct, bind_virtual};
use super::hiding::inherited_names;
use super::instances::bind_member_instance;
use super::lifetime::{self, bind_implicit_constructor};
use super::model::{Member, Skip, Unbound};
use super::nested::bind_friends_and_types;
use super::overloads::Overloads;
use super::standard::bind_helpers;
use crate::read::facts::{self, Facts, Function, FunctionId, FunctionKind, MemberKind, RecordId};
use crate::text::is_name_character;

/// Whether the class was named or is of the hierarchy. Any other gets only what a value needs.
pub fn is_wanted(cx: &Context<'_>, class: RecordId) -> bool {
    cx.hierarchy.get(class).is_some() || cx.request.name_of(class.into()).is_some()
}

fn gets_all_members(cx: &Context<'_>, class: RecordId) -> bool {
    is_wanted(cx, class) && standard(cx.facts, class).is_none()
}

/// Binds the members of the [first round](Round::First).
pub fn bind_members(draft: &mut Draft<'_>, owner: &mut Owner) {
    let (cx, class) = (draft.cx, owner.record);
    let gets_all = gets_all_members(cx, class);
    let mut destructor = (!owner.is_plain).then(|| lifetime::destructor(draft, owner));
    if gets_all {
        bind_implicit_constructor(draft, owner);
    }
    let has_destructor = destructor.as_ref().is_some_and(|one| one.origin.is_some());
    let copiers = bind_copiers(draft, owner);
    let methods = methods(cx, class);
    let overloads = Overloads::of(cx.facts, &methods);
    for id in methods {
        let method = &cx.facts[id];
        let is_unwritten_special = method.is_implicit && !is_ordinary(method);
        if let Some(family) = cx.families.get(id) {
            bind_virtual(draft, owner, id, family);
        } else if gets_all && method.name.access != Access::Private && !is_unwritten_special {
            if is_ordinary(method) && !method.body.is_deleted {
                match Round::of(&method.name) {
                    Some(Round::First) => bind_direct(draft, owner, id, &overloads),
                    Some(Round::Second) => {}
                    None => {
                        owner.members.leave_out(&method.name, method.full_name(), Skip::Internal)
                    }
                }
            } else if let Err(reason) =
                check_special(cx.facts, owner, method, &copiers, has_destructor)
            {
                owner.members.leave_out(&method.name, method.full_name(), reason);
            }
        }
        // A virtual destructor's slot follows from where the class declares it.
        if method.kind == FunctionKind::Destructor
            && let Some(declared) = destructor.take()
        {
            owner.members.list.push(Member::Function(declared));
        }
    }
    if let Some(implicit) = destructor {
        owner.members.list.push(Member::Function(implicit));
    }
    bind_helpers(draft, owner);
    if gets_all {
        bind_data(draft, owner, Round::First);
    }
}

/// Binds the members of the [second round](Round::Second).
pub fn bind_remaining_members(draft: &mut Draft<'_>, owner: &mut Owner) {
    let (cx, class) = (draft.cx, owner.record);
    let record = &cx.facts[class];
    let gets_all = gets_all_members(cx, class);
    if gets_all {
        bind_reserved_names(draft, owner);
    } else {
        owner.members.list.extend(helpers_in_place_of_members(cx, class));
    }
    // What follows must not take a name by which `Deref` finds a base's method. An assignment does
    // hide the base's, as in C++, unless the class brings that back.
    let is_using = |one: &facts::Member| {
        matches!(one.kind, MemberKind::Using(_)) && one.name.own == "operator="
    };
    let uses_inherited = record.members.iter().any(is_using);
    if !uses_inherited {
        bind_assignments(draft, owner);
    }
    for name in inherited_names(cx, class) {
        owner.members.scope.take(&name, "");
    }
    if uses_inherited {
        bind_assignments(draft, owner);
    }
    if gets_all {
        bind_friends_and_types(draft, owner);
        bind_setters(draft, owner);
    }
    for instance in cx.request.instances.iter().filter(|one| one.class == Some(class)) {
        bind_member_instance(draft, owner, instance);
    }
}

/// The report that a string or the like gets no members, if it was named.
pub fn helpers_in_place_of_members(cx: &Context<'_>, class: RecordId) -> Option<Member> {
    let record = &cx.facts[class];
    cx.request.name_of(class.into()).map(|_| {
        Member::Unbound(Unbound {
            name: format!("{}::*", record.spelling()),
            place: record.declaration.name.place.clone(),
            reason: Skip::HasHelpers,
            is_named: false,
        })
    })
}

fn bind_reserved_names(draft: &mut Draft<'_>, owner: &mut Owner) {
    let (cx, class) = (draft.cx, owner.record);
    let methods = methods(cx, class);
    let overloads = Overloads::of(cx.facts, &methods);
    for id in methods {
        let method = &cx.facts[id];
        if cx.families.get(id).is_none()
            && is_ordinary(method)
            && Round::of(&method.name) == Some(Round::Second)
        {
            bind_direct(draft, owner, id, &overloads);
        }
    }
    bind_data(draft, owner, Round::Second);
}

/// The class's functions in the order that the macro needs, and then the constructors it inherits.
fn methods(cx: &Context<'_>, class: RecordId) -> Vec<FunctionId> {
    let (facts, record) = (cx.facts, &cx.facts[class]);
    let mut methods = record.methods.clone();
    if cx.is_msvc() {
        // MSVC orders slots by where each name first appears, in any declaration.
        let names = record.members.iter().map(|one| &one.name.own);
        let first: HashMap<_, _> = names.enumerate().rev().map(|(at, name)| (name, at)).collect();
        methods.sort_by_key(|&method| {
            first.get(&facts[method].name.own).copied().unwrap_or(usize::MAX)
        });
    }
    methods.extend(inherited_constructors(facts, class));
    methods
}

/// Fails if a function that is not bound by its own name is not bound in another form either.
fn check_special(
    facts: &Facts,
    owner: &Owner,
    method: &Function,
    copiers: &Copiers,
    has_destructor: bool,
) -> Result<(), Skip> {
    // C++ does not inherit a base's copy constructor.
    if matches!(method.kind, FunctionKind::Copier(_)) && method.class != Some(owner.record) {
        return Ok(());
    }
    if method.body.is_deleted {
        return Err(Skip::Deleted);
    }
    if method.kind == FunctionKind::Allocator {
        return Err(Skip::Allocator);
    }
    if owner.is_plain {
        return Err(Skip::PlainValue);
    }
    match method.kind {
        FunctionKind::Copier(copier) => copiers.outcome(facts, method, copier),
        FunctionKind::Destructor if !has_destructor => owner.built.clone().map(drop),
        // A defaulted assignment is bound along with the implicit ones.
        _ => Ok(()),
    }
}

/// Whether a function is of a kind that is bound by its own name.
fn is_ordinary(function: &Function) -> bool {
    match function.kind {
        FunctionKind::Copier(_) | FunctionKind::Destructor | FunctionKind::Allocator => false,
        FunctionKind::Assignment => !function.body.is_defaulted,
        _ => true,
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
            let mut words = source.split(|c| !is_name_character(c));
            record.bases.len() == 1 || words.any(|word| word == facts[base].declaration.name.own)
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
