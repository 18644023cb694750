//! Drafts the module: declares what was named, then whatever those declarations need.

use std::collections::HashSet;

use super::aliases::aliases;
use super::checks::self_test;
use super::class::{bare_class, declare_class};
use super::constants::bind_constant;
use super::context::Context;
use super::draft::{Draft, Members, Owner};
use super::functions::bind_free;
use super::hiding::hiding_stubs;
use super::instances::bind_free_instance;
use super::members::{bind_remaining_members, helpers_in_place_of_members};
use super::model::{Class, Conversion, Item, Member, Module, Struct, Unbound};
use super::names::Scope;
use super::operators::implementations;
use super::ranges::bind_range;
use super::runtime::runtime_container;
use super::standard::{bind_upcasts, va_list_members};
use super::support::{Cast, ExceptionTable, Findings, Key, SupportFile};
use super::types::Need;
use super::values::{declare_enum, declare_struct};
use super::vocabulary::bind_vocabulary;
use crate::Error;
use crate::read::Inquiries;
use crate::read::facts::{RecordId, TypeId};

/// One draft of both files.
pub struct Plan {
    pub module: Module,
    pub support: SupportFile,
    /// What it needs to know. The headers must be read again for any that is new.
    pub inquiries: Inquiries,
}

/// Plans the module `name`, without what clang has rejected.
pub fn plan(cx: &Context<'_>, name: &str, findings: &Findings) -> Result<Plan, Error> {
    let mut draft = Draft::new(cx, findings);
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
    let mut aliases = cx.speller.aliases();
    aliases.retain(|alias| !findings.rejected.contains_key(&Key::Name(alias.name.clone())));
    draft.support.file.aliases = aliases;
    Ok(Plan { module, support: draft.support.file, inquiries: draft.types.inquiries })
}

fn items(draft: &mut Draft<'_>) -> Vec<Item> {
    let Context { request, hierarchy, prefix, .. } = draft.cx;
    let named = request.types.iter().map(|&(ty, _)| ty);
    let named = named.filter(|&ty| request.annotations.of_type(ty).existing.is_none());
    for ty in named.chain(hierarchy.classes.iter().map(|class| class.record.into())) {
        draft.types.defined(ty);
    }
    let mut items = Items::default();
    // Classes go first, so that naming one more function renames none of their types.
    items.define_needs(draft);
    let mut free = Members::new(
        prefix.clone(),
        Scope::with(&["self_test", "first_layout_fault", "exceptions"]),
    );
    for function in &request.functions {
        bind_free(draft, &mut free, function);
    }
    for instance in request.instances.iter().filter(|one| one.class.is_none()) {
        bind_free_instance(draft, &mut free, instance);
    }
    for constant in &request.constants {
        bind_constant(draft, &mut free, constant);
    }
    items.define_needs(draft);
    while !items.unfinished.is_empty() {
        items.finish_classes(draft);
        items.define_needs(draft);
    }
    let classes: Vec<_> = items.finished.iter().map(|(_, owner)| owner.record).collect();
    items.add_upcasts(draft, &classes);
    let Items { list: mut items, mut done, finished, conversions, .. } = items;
    for (position, owner) in finished {
        if let Item::Class(Class { members, .. }) | Item::Struct(Struct { members, .. }) =
            &mut items[position]
        {
            *members = owner.members.list;
        }
    }
    for need in std::mem::take(&mut draft.types.needs) {
        if let Need::Name(class) = need
            && done.insert(Need::Definition(class.into()))
        {
            items.push(incomplete(draft, class));
        }
    }
    items.extend(aliases(draft, &classes));
    free.name_unary_operators();
    items.extend(free.list.into_iter().map(Item::Member));
    items.extend(conversions.into_iter().map(Item::Conversion));
    items.extend(implementations(&items).into_iter().map(Item::Operator));
    items.push(Item::SelfTest(self_test(draft)));
    items
}

/// The module's types so far.
#[derive(Default)]
struct Items {
    list: Vec<Item>,
    done: HashSet<Need>,
    /// The classes and structs that await their second round, each with its position in `list`.
    unfinished: Vec<(usize, Owner)>,
    finished: Vec<(usize, Owner)>,
    conversions: Vec<Conversion>,
}

impl Items {
    /// Defines what is needed and not done, and what that needs in turn.
    fn define_needs(&mut self, draft: &mut Draft<'_>) {
        let mut next = 0;
        while let Some(&need) = draft.types.needs.get(next) {
            next += 1;
            if !self.done.insert(need) {
                continue;
            }
            match need {
                Need::Definition(TypeId::Enum(enumeration)) => {
                    self.list.push(Item::Enum(declare_enum(draft, enumeration)))
                }
                Need::Definition(TypeId::Record(class)) => self.define_class(draft, class),
                Need::SizeCheck(ty) => {
                    let known = draft.types.existing(ty).zip(draft.cx.facts[ty].ty.extent);
                    self.list.extend(known.map(|(path, extent)| Item::SizeCheck { path, extent }));
                }
                Need::VaList => self.list.push(Item::VaList(va_list_members(draft))),
                Need::Name(_) => {}
            }
        }
    }

    fn define_class(&mut self, draft: &mut Draft<'_>, class: RecordId) {
        let Context { facts, request, hierarchy, .. } = draft.cx;
        if let Some(reason) = hierarchy.failures.get(&class) {
            self.list.push(Item::Member(Member::Unbound(Unbound {
                name: facts[class].spelling().to_owned(),
                place: facts[class].declaration.name.place.clone(),
                reason: reason.clone(),
                is_named: request.name_of(class.into()).is_some(),
            })));
            // As a mere value it would lose its virtual destructor.
            if facts[class].is_abstract {
                self.list.push(incomplete(draft, class));
                return;
            }
        }
        let runtime = runtime_container(draft, class);
        if runtime.is_some() {
            self.list.push(Item::Class(Class { runtime, ..bare_class(draft, class) }));
            self.list.extend(helpers_in_place_of_members(draft.cx, class).map(Item::Member));
            return;
        }
        let mut owner = draft.owner(class);
        let item = if owner.is_plain {
            Item::Struct(declare_struct(draft, &mut owner))
        } else {
            Item::Class(declare_class(draft, &mut owner))
        };
        self.unfinished.push((self.list.len(), owner));
        self.list.push(item);
    }

    /// Gives each unfinished class its second round, and then the helpers that yield to any member.
    fn finish_classes(&mut self, draft: &mut Draft<'_>) {
        for (position, mut owner) in std::mem::take(&mut self.unfinished) {
            bind_remaining_members(draft, &mut owner);
            owner.members.name_unary_operators();
            self.conversions.extend(bind_vocabulary(draft, &mut owner));
            bind_range(draft, &mut owner);
            if let Item::Class(Class { structure: Some(structure), .. }) = &self.list[position] {
                let hiding_stubs =
                    hiding_stubs(draft.cx, owner.record, structure, &owner.members.list);
                owner.members.list.extend(hiding_stubs.into_iter().map(Member::HidingStub));
            }
            self.finished.push((position, owner));
        }
    }

    /// Comes last, since it goes by all the classes that the module has.
    fn add_upcasts(&mut self, draft: &mut Draft<'_>, classes: &[RecordId]) {
        for (_, owner) in &mut self.finished {
            self.conversions.extend(bind_upcasts(draft, owner, classes));
        }
    }
}

fn incomplete(draft: &mut Draft<'_>, class: RecordId) -> Item {
    Item::Incomplete {
        origin: draft.cx.facts[class].declaration.name.clone(),
        name: draft.types.names.of(class),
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
