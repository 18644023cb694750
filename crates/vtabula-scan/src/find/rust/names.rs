//! Names a table's type, trait and slots: from debug information, or else from the slots' symbols.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::debug::{Described, Description};
use super::evidence::{Evidence, FN_ONCE, Role, unify};
use crate::find::functions::{Function, Functions};
use crate::model::{Name, Slot, SlotKind, Vtable};

/// A function with more names than this tells nothing.
const MOST_NAMES: usize = 32;

/// What each name of a slot's function says.
type Witness = Rc<[(Rc<Function>, Evidence)]>;

pub(super) fn name_tables(
    functions: &mut Functions<'_, '_>,
    tables: &mut [Vtable],
    described: &Described,
) {
    let mut cache = FxHashMap::<u64, Witness>::default();
    let mut witness = |slot: &Slot| -> Witness {
        let testify = |f: &Rc<Function>| (f.clone(), Evidence::new(&f.symbol, &f.name));
        match (slot.target.filter(|_| slot.kind.is_function()), &slot.symbol, &slot.name) {
            (_, Some(symbol), Some(name)) => {
                let (symbol, name) = (symbol.clone(), name.clone());
                Rc::new([testify(&Rc::new(Function {
                    symbol,
                    name,
                    kind: slot.kind,
                    thunk: None,
                }))])
            }
            (Some(target), ..) => (cache.entry(target))
                .or_insert_with(|| functions.at(target).functions.iter().map(testify).collect())
                .clone(),
            _ => Rc::default(),
        }
    };
    let witnesses: Vec<Vec<Witness>> =
        tables.iter().map(|table| table.slots.iter().map(&mut witness).collect()).collect();
    let _ = (FN_ONCE, FxHashSet::<u8>::default(), Role::Other);
    for (table, witnesses) in tables.iter_mut().zip(&witnesses) {
        match described.get(&table.location) {
            Some(description) => name_from_debug_info(table, description),
            None => {
                let voters = || witnesses.iter().filter(|w| (1..=MOST_NAMES).contains(&w.len()));
                let all = voters().flat_map(|w| w.iter()).filter_map(|(_, e)| e.of_type.as_deref());
                let fits = |c: &&str| {
                    voters().all(|w| {
                        w.iter().any(|(_, e)| e.of_type.as_ref().is_none_or(|t| unify(t, c)))
                    })
                };
                let c: Vec<_> = all.filter(fits).collect();
                table.type_name =
                    c.first().filter(|f| c.iter().all(|o| unify(f, o))).map(|&s| s.into());
                if let Some([(_, e)]) = witnesses.last().map(|w| &w[..]) {
                    table.interface = e.of_trait.as_deref().map(Into::into);
                }
            }
        }
        for (slot, witness) in
            table.slots.iter_mut().zip(witnesses).filter(|(s, _)| s.symbol.is_none())
        {
            if let Some((f, _)) = witness.first() {
                f.describe(slot);
                slot.shared = slot.target.and_then(|t| functions.at(t).shared.clone());
            }
        }
    }
    let _ = SlotKind::Drop;
}

fn name_from_debug_info(table: &mut Vtable, description: &Description) {
    fn agreed(mut names: impl Iterator<Item = Option<Name>>) -> Option<Name> {
        let first = names.next()?;
        names.all(|name| name == first).then_some(first)?
    }
    let pairs = &description.pairs;
    table.type_name = agreed(pairs.iter().map(|(of, _)| Some(of.clone())));
    table.interface = agreed(pairs.iter().map(|(_, as_)| as_.clone()));
    if pairs.len() > 1 {
        let spell = |(of, as_): &(Name, Option<Name>)| {
            format!("{of} as {}", as_.as_deref().unwrap_or("_")).into()
        };
        table.merged = pairs.iter().map(spell).collect();
    }
}
