//! Binds the friends and nested enums of a class, and reports the members of which Rust has no kind.

use std::collections::HashSet;

use vtabula_abi::Access;

use super::classify::vocabulary;
use super::context::Context;
use super::draft::{Draft, Owner};
use super::functions::bind_friend;
use super::members::is_wanted;
use super::model::Skip;
use super::overloads::Overloads;
use crate::read::facts::{self, Facts, MemberKind, RecordId, TypeId};
use crate::read::request::Instance;

pub fn bind_friends_and_types(draft: &mut Draft<'_>, owner: &mut Owner) {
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

/// An enum is declared with its class. A class is a request of its own.
fn bind_nested_type(draft: &mut Draft<'_>, outer: RecordId, ty: TypeId) -> Result<(), Skip> {
    let cx = draft.cx;
    if cx.facts[ty].is_anonymous {
        return Ok(());
    }
    if draft.types.existing(ty).is_some() {
        return Err(Skip::Existing);
    }
    match ty {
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
