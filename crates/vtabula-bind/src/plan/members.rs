//! Sees to it that each public or protected member of a class is bound, or left out with a reason.

use std::collections::{HashMap, HashSet};

use vtabula_abi::Access;

use super::assignment::{bind_assignments, bind_setters};
use super::classify::{standard, vocabulary};
use super::context::Context;
use super::data::bind_data;
use super::draft::{Draft, Owner, Round};
use super::functions::{bind_direct, bind_friend, bind_virtual};
use super::hiding::inherited_names;
use super::instances::bind_member_instance;
use super::lifetime::{self, Copiers, bind_copiers, bind_implicit_constructor};
use super::model::{Member, Skip, Unbound};
use super::overloads::Overloads;
use super::standard::bind_helpers;
use crate::read::facts::{
    self, Facts, Function, FunctionId, FunctionKind, MemberKind, RecordId, TypeId,
};
use crate::read::request::Instance;

/// Whether the class was named or is of the hierarchy. Any other gets only what a value needs.
fn is_wanted(cx: &Context<'_>, class: RecordId) -> bool {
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
    let copiers = bind_copiers(draft, owner);
    let methods = methods(cx, class);
    let overloads = Overloads::of(cx.facts, &methods);
    for id in methods {
        let method = &cx.facts[id];
        let is_unwritten_special = method.is_implicit && !is_ordinary(method);
        if let Some(family) = cx.families.get(id) {
            bind_virtual(draft, owner, id, family);
        } else if gets_all && method.name.access != Access::Private && !is_unwritten_special {
            match treatment(
                cx.facts,
                owner,
                method,
                &copiers,
                destructor.as_ref().is_some_and(|one| one.origin.is_some()),
            ) {
                Ok(Some(Round::First)) => bind_direct(draft, owner, id, &overloads),
                Ok(_) => {}
                Err(reason) => owner.members.leave_out(&method.name, method.full_name(), reason),
            }
        }
        if method.kind == FunctionKind::Destructor {
            owner.members.list.extend(destructor.take().map(Member::Function));
        }
    }
    owner.members.list.extend(destructor.map(Member::Function));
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
    inherited_names(cx, class).iter().for_each(|name| owner.members.scope.take(name, ""));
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

/// Word of the members that a string or the like does not get, if it was named.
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

/// Also reports the members of which Rust has no kind.
fn bind_friends_and_types(draft: &mut Draft<'_>, owner: &mut Owner) {
    let (cx, class) = (draft.cx, owner.record);
    let record = &cx.facts[class];
    let friends = record.friends.iter().filter_map(|friend| match friend.kind {
        MemberKind::Friend(function) => Some(function),
        _ => None,
    });
    let overloads = Overloads::of(cx.facts, &friends.collect::<Vec<_>>());
    let mut seen = HashSet::new();
    for member in record
        .members
        .iter()
        .chain(&record.friends)
        .filter(|one| one.name.access != Access::Private)
    {
        let (name, reason) = match member.kind {
            MemberKind::Friend(function) => {
                bind_friend(draft, owner, function, &overloads);
                continue;
            }
            MemberKind::Type(ty) if !seen.insert(ty) => continue,
            MemberKind::Type(ty) => (&cx.facts[ty].name, bind_nested_type(draft, class, ty).err()),
            _ => (&member.name, reason_to_leave_out(cx, class, member)),
        };
        if let Some(reason) = reason {
            let cpp = match member.kind {
                MemberKind::FriendTemplate | MemberKind::FriendOfInstance => name.qualified(),
                _ => format!("{}::{}", record.spelling(), name.own),
            };
            owner.members.leave_out(
                name,
                cpp,
                if name.is_internal() { Skip::Internal } else { reason },
            );
        }
    }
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

/// The round in which a function that is not virtual is bound by its name. `None` if it is bound
/// in another way.
fn treatment(
    facts: &Facts,
    owner: &Owner,
    method: &Function,
    copiers: &Copiers,
    has_destructor: bool,
) -> Result<Option<Round>, Skip> {
    match method.kind {
        // C++ does not inherit a base's copy constructor.
        FunctionKind::Copier(_) if method.class != Some(owner.record) => Ok(None),
        _ if method.body.is_deleted => Err(Skip::Deleted),
        _ if is_ordinary(method) => Round::of(&method.name).map(Some).ok_or(Skip::Internal),
        FunctionKind::Allocator => Err(Skip::Allocator),
        _ if owner.is_plain => Err(Skip::PlainValue),
        FunctionKind::Copier(copier) => copiers.outcome(facts, method, copier).map(|()| None),
        FunctionKind::Destructor if has_destructor => Ok(None),
        FunctionKind::Destructor => owner.built.clone().map(|_| None),
        // A defaulted assignment is bound along with the implicit ones.
        _ => Ok(None),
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

/// An enum is declared with its class. A class is a request of its own.
fn bind_nested_type(draft: &mut Draft<'_>, outer: RecordId, ty: TypeId) -> Result<(), Skip> {
    let cx = draft.cx;
    match ty {
        _ if cx.facts[ty].is_anonymous => Ok(()),
        _ if draft.types.existing(ty).is_some() => Err(Skip::Existing),
        TypeId::Record(class) if is_wanted(cx, class) => Ok(()),
        TypeId::Record(_) => Err(Skip::NestedType),
        TypeId::Enum(_) if cx.facts[ty].name.is_internal() => Err(Skip::Internal),
        TypeId::Enum(_) if cx.request.annotations.of_type(outer).skip => Err(Skip::Annotated),
        TypeId::Enum(_) => {
            draft.types.defined(ty);
            Ok(())
        }
    }
}

/// `None` for the kinds of member that are dealt with elsewhere.
fn reason_to_leave_out(cx: &Context<'_>, class: RecordId, member: &facts::Member) -> Option<Skip> {
    let facts = cx.facts;
    let is_made_from_it = |instance: &Instance| {
        let function = &facts[instance.function];
        function.class == Some(class) && function.name.own == member.name.own
    };
    Some(match member.kind {
        MemberKind::FunctionTemplate if cx.request.instances.iter().any(is_made_from_it) => {
            Skip::HasInstance
        }
        MemberKind::FunctionTemplate | MemberKind::FriendTemplate
            if vocabulary(facts, class).is_some() =>
        {
            Skip::HasHelpers
        }
        MemberKind::FunctionTemplate
        | MemberKind::FriendTemplate
        | MemberKind::VariableTemplate => Skip::Template,
        MemberKind::TypeTemplate | MemberKind::TypeOfInstance => Skip::NestedType,
        MemberKind::DataOfInstance | MemberKind::FriendOfInstance => Skip::OfInstance,
        MemberKind::Typedef => Skip::Typedef,
        MemberKind::Using(_) if member.name.own == facts[class].declaration.name.own => {
            Skip::InheritsConstructors
        }
        MemberKind::Using(_) if is_in_reachable_base(facts, class, &member.name.own) => {
            Skip::InBase
        }
        MemberKind::Using(_) => Skip::InPrivateBase,
        MemberKind::Function { .. }
        | MemberKind::Variable(_)
        | MemberKind::Type(_)
        | MemberKind::Friend(_)
        | MemberKind::Other => return None,
    })
}

fn is_in_reachable_base(facts: &Facts, class: RecordId, name: &str) -> bool {
    let reachable = facts::breadth_first(class, |class| {
        facts[class]
            .bases
            .iter()
            .filter(|base| base.access != Access::Private)
            .map(|base| base.record)
    });
    reachable[1..]
        .iter()
        .flat_map(|&base| &facts[base].members)
        .any(|member| member.name.own == name)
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
