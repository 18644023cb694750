//! Finding the slots that hold a method, by a name that a person typed.

use std::collections::HashSet;

use vtabula_scan::Model;
use vtabula_scan::analysis::methods::slots_of_method;
use vtabula_scan::model::{ClassId, FileAddress, Language, Slot};
use vtabula_scan::names::{method_name, split_method};

use super::search;

/// Some slots of some models, by identity.
#[derive(Default)]
pub struct Matched(HashSet<*const Slot>);

impl Matched {
    pub fn find(models: &[Model], query: &str) -> Self {
        let found = models.iter().flat_map(|model| find_slots(model, query));
        Self(found.map(std::ptr::from_ref).collect())
    }

    pub fn contains(&self, slot: &Slot) -> bool {
        self.0.contains(&std::ptr::from_ref(slot))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// The lines to add to an error when `query` is no method; empty if none is near.
pub fn suggestions(models: &[Model], query: &str) -> String {
    let names: HashSet<&str> =
        models.iter().flat_map(functions).filter_map(|slot| slot.name.as_deref()).collect();
    let short = names.into_iter().filter_map(|name| spellings(name).into_iter().nth(1));
    search::suggestions(query, Vec::from_iter(short).iter().map(String::as_str))
}

fn functions(model: &Model) -> impl Iterator<Item = &Slot> + Clone {
    model.vtables.iter().flat_map(|table| &table.slots).filter(|slot| slot.kind.is_function())
}

/// The slots that hold the function with this name, symbol or address.
fn find_slots<'m>(model: &'m Model, query: &str) -> Vec<&'m Slot> {
    let functions = functions(model);
    if let Some(FileAddress(address)) = FileAddress::parse(query) {
        let addresses = [address, address.wrapping_add(model.image_base)];
        return functions
            .filter(|slot| slot.target.is_some_and(|it| addresses.contains(&it.0)))
            .collect();
    }
    let symbols = [query, query.strip_prefix('_').unwrap_or(query)];
    let has_symbol = |slot: &&Slot| slot.symbol.as_deref().is_some_and(|it| symbols.contains(&it));
    let by_symbol: Vec<&Slot> = functions.clone().filter(has_symbol).collect();
    if !by_symbol.is_empty() {
        return by_symbol;
    }
    let by_name = slots_holding_named(model, query);
    if by_name.is_empty() { slots_of_owner(model, query) } else { by_name }
}

fn slots_holding_named<'m>(model: &'m Model, query: &str) -> Vec<&'m Slot> {
    let names: HashSet<&str> = functions(model).filter_map(|slot| slot.name.as_deref()).collect();
    let names: Vec<_> = names.into_iter().map(|name| (name, spellings(name))).collect();
    let best = search::best(query, &names, |(_, spelt)| spelt.iter().map(String::as_str));
    let best: HashSet<&str> = best.into_iter().map(|&(name, _)| name).collect();
    functions(model)
        .filter(|slot| slot.name.as_deref().is_some_and(|name| best.contains(name)))
        .collect()
}

/// The slots for `Owner::method` where no function has that name: the method is pure or inherited,
/// or it is `destructor` or `drop`, as `calls` names those.
fn slots_of_owner<'m>(model: &'m Model, query: &str) -> Vec<&'m Slot> {
    let Some((owner, method)) = split_method(query) else { return Vec::new() };
    let classes = search::best(owner, model.classes(), |&(_, class)| [&*class.name]);
    let classes: Vec<ClassId> = classes.into_iter().map(|(id, _)| id).collect();
    let mut slots = slots_of_method(model, &classes, method);
    if matches!(method, "drop" | "destructor") {
        let rust = model.vtables.iter().filter(|table| table.language == Language::Rust);
        let tables = search::best(owner, rust, |&table| super::names_of(table));
        let all = tables.into_iter().flat_map(|table| &table.slots);
        slots.extend(all.filter(|slot| slot.kind.is_destructor()));
    }
    slots
}

/// The ways to name a method: in full, and without parameters after its class, type or trait.
fn spellings(name: &str) -> Vec<String> {
    let Some(method) = method_name(name) else { return vec![name.to_owned()] };
    let owners = match rust_owners(name) {
        Some(owners) => owners.to_vec(),
        None => Vec::from_iter(split_method(name).map(|(class, _)| class)),
    };
    let short = owners.into_iter().map(|owner| format!("{owner}::{method}"));
    [name.to_owned()].into_iter().chain(short).collect()
}

/// The type and the trait of `<Type as Trait>::method`.
fn rust_owners(name: &str) -> Option<[&str; 2]> {
    let (owners, _method) = name.strip_prefix('<')?.rsplit_once(">::")?;
    owners.rsplit_once(" as ").map(Into::into)
}
