//! Drafts the module: declares what was named, then whatever those declarations need.

use std::collections::{BTreeSet, HashSet};

use super::checks::self_test;
use super::class::declare_class;
use super::context::Context;
use super::draft::{Draft, Members};
use super::functions::bind_free;
use super::model::{Item, Member, Module, Unbound};
use super::names::Scope;
use super::standard::va_list_members;
use super::support::{Cast, ExceptionTable, Findings, Key, Piece, SupportFile};
use super::types::Need;
use super::values::{declare_enum, declare_struct};
use crate::Error;
use crate::read::facts::{RecordId, TypeId};

/// One draft of both files.
pub struct Plan {
    pub module: Module,
    pub support: SupportFile,
    /// Template instances that it needs, and that the headers must be read again for.
    pub uninstantiated: BTreeSet<String>,
}

/// Plans the module `name`, without what clang has rejected.
pub fn plan(cx: &Context<'_>, name: &str, findings: &Findings) -> Result<Plan, Error> {
    let mut draft = Draft::new(cx, findings);
    for (index, (inner, outer)) in cx.speller.protected.iter().cloned().enumerate() {
        let name = format!("vtabula_opener{index}");
        _ = draft.support.add(Key::Name(name.clone()), Piece::Opener { name, outer, inner });
    }
    let mut module = Module {
        name: name.to_owned(),
        target: cx.facts.target,
        library: cx.request.features.library,
        exceptions: None,
        items: items(&mut draft),
    };
    if module.members().filter_map(Member::function).any(|function| function.throws) {
        module.exceptions = Some(add_exception_table(&mut draft)?);
    }
    Ok(Plan { module, support: draft.support.file, uninstantiated: draft.types.uninstantiated })
}

fn items(draft: &mut Draft<'_>) -> Vec<Item> {
    let Context { request, hierarchy, prefix, .. } = draft.cx;
    let named = request.types.iter().map(|&(ty, _)| ty);
    let named = named.filter(|&ty| request.annotations.of_type(ty).existing.is_none());
    for ty in named.chain(hierarchy.classes.iter().map(|class| class.record.into())) {
        draft.types.defined(ty);
    }
    let mut done = HashSet::new();
    // Classes go first, so that naming one more function renames none of their types.
    let mut items = define_needs(draft, &mut done);
    let mut free = Members::new(
        prefix.clone(),
        Scope::with(&["self_test", "first_layout_fault", "exceptions"]),
    );
    for function in &request.functions {
        bind_free(draft, &mut free, function);
    }
    items.extend(define_needs(draft, &mut done));
    for need in std::mem::take(&mut draft.types.needs) {
        if let Need::Name(class) = need
            && done.insert(Need::Definition(class.into()))
        {
            items.push(incomplete(draft, class));
        }
    }
    items.extend(free.list.into_iter().map(Item::Member));
    items.extend(self_test(draft).map(Item::SelfTest));
    items
}

/// Defines what is needed and not `done`, and what that needs in turn.
fn define_needs(draft: &mut Draft<'_>, done: &mut HashSet<Need>) -> Vec<Item> {
    let mut items = Vec::new();
    let mut next = 0;
    while let Some(&need) = draft.types.needs.get(next) {
        next += 1;
        if !done.insert(need) {
            continue;
        }
        match need {
            Need::Definition(TypeId::Enum(list)) => {
                items.push(Item::Enum(declare_enum(draft, list)))
            }
            Need::Definition(TypeId::Record(class)) => define_class(draft, class, &mut items),
            Need::SizeCheck(ty) => {
                let known = draft.types.existing(ty).zip(draft.cx.facts[ty].ty.extent);
                items.extend(known.map(|(path, extent)| Item::SizeCheck { path, extent }));
            }
            Need::VaList => items.push(Item::VaList(va_list_members(draft))),
            Need::Name(_) => {}
        }
    }
    items
}

fn define_class(draft: &mut Draft<'_>, class: RecordId, items: &mut Vec<Item>) {
    let Context { facts, request, hierarchy, .. } = draft.cx;
    let failure = hierarchy.failures.get(&class);
    if let Some(reason) = failure {
        items.push(Item::Member(Member::Unbound(Unbound {
            name: facts[class].spelling().to_owned(),
            place: facts[class].declaration.name.place.clone(),
            reason: reason.clone(),
            is_named: request.name_of(class.into()).is_some(),
        })));
    }
    items.push(if hierarchy.is_plain(class) {
        Item::Struct(declare_struct(draft, class))
    } else if failure.is_some() && facts[class].is_abstract {
        // As a mere value it would lose its virtual destructor.
        incomplete(draft, class)
    } else {
        Item::Class(declare_class(draft, class))
    });
}

fn incomplete(draft: &mut Draft<'_>, class: RecordId) -> Item {
    Item::Incomplete {
        name: draft.types.name(class),
        cpp: draft.cx.facts[class].spelling().to_owned(),
    }
}

/// Adds the exception table, and gives its symbol.
fn add_exception_table(draft: &mut Draft<'_>) -> Result<String, Error> {
    let Context { facts, request, prefix, .. } = draft.cx;
    if !request.features.has_exceptions {
        let advice = "drop -fno-exceptions, or the `throws` annotations";
        return Err(Error::Request(format!("exceptions cannot be caught: {advice}")));
    }
    let mut casts = Vec::new();
    for record in request.exceptions.iter().flat_map(|&class| facts.ancestors(class)) {
        let class = draft.cx.cpp(record);
        casts.push(Cast { name: facts[record].spelling().to_owned(), class: class.clone() });
        if request.annotations.of_type(record).send {
            casts.push(Cast { name: "<send>".to_owned(), class });
        }
    }
    draft.support.keep_accepted(&mut casts, Key::Cast);
    let symbol = format!("{prefix}_exceptions");
    draft.support.file.exceptions = Some(ExceptionTable { symbol: symbol.clone(), casts });
    Ok(symbol)
}
