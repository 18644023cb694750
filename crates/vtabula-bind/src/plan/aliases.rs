//! Second names for the instances whose own names say too little to tell them apart.

use std::collections::BTreeMap;

use super::classify::{Standard, Vocabulary, standard, vocabulary};
use super::draft::Draft;
use super::model::Item;
use super::names::{brief_words, camel, declared_words, shortened, type_words};
use crate::read::facts::{Facts, RecordId};

/// The aliases of `classes`. They take only names that no type has, and that fit one class alone.
pub fn aliases(draft: &mut Draft<'_>, classes: &[RecordId]) -> Vec<Item> {
    let mut meanings: BTreeMap<String, Vec<RecordId>> = BTreeMap::new();
    for &class in classes {
        let typedefs = draft.types.typedefs.get(&class).into_iter().flatten().cloned();
        for words in typedefs.chain(description(draft.cx.facts, class)) {
            meanings.entry(shortened(camel(&words))).or_default().push(class);
        }
    }
    let mut aliases = Vec::new();
    for (name, mut classes) in meanings {
        classes.dedup();
        if let [class] = classes[..]
            && draft.types.names.take_for_alias(&name)
        {
            aliases.push(Item::Alias { name, target: draft.types.names.of(class) });
        }
    }
    aliases
}

/// The class in words, with what its own name leaves out: a function's result, or a `const`.
fn description(facts: &Facts, class: RecordId) -> Option<String> {
    if let Some(Vocabulary::Function(prototype)) = vocabulary(facts, class) {
        let result = brief_words(facts, &prototype.result);
        return Some(format!("{} to {result}", declared_words(facts, class.into())));
    }
    match standard(facts, class)? {
        Standard::SharedPtr(target) if target.is_const => {
            Some(format!("std shared ptr const {}", type_words(facts, target)))
        }
        _ => None,
    }
}
