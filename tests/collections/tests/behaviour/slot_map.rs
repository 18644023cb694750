//! Seeded random operations on a `PolySlotMap`, each beside the same on a slotmap of boxes.

use std::any::Any;
use std::fmt::Debug;

use fastrand::Rng;
use slotmap::{DefaultKey, SlotMap};
use vtabula::{PolySlotMap, PolyVec, for_each};

use crate::elements::{Byte, Item, KINDS, boxed, live, panic_message, state, with_type};

slotmap::new_key_type!(
    struct OurKey;
);

/// The two maps may reuse slots in different orders, so each has keys of its own.
#[derive(Default)]
struct Twins {
    ours: PolySlotMap<dyn Item, OurKey>,
    model: SlotMap<DefaultKey, Box<dyn Item>>,
    /// Every pair of keys so far, stale ones too.
    keys: Vec<(OurKey, DefaultKey)>,
}

impl Twins {
    fn step(&mut self, random: &mut Rng) {
        let Self { ours, model, keys } = self;
        let (kind, value) = (random.usize(..KINDS), random.u32(..));
        let mut any_keys =
            || random.choice(keys.iter().rev().take(60)).copied().unwrap_or_default();
        let ((key, twin), (other_key, other_twin)) = (any_keys(), any_keys());
        match random.u8(..24) {
            0..6 => {
                let key = with_type!(kind, T => ours.insert(T::from(value)));
                keys.push((key, model.insert(boxed(kind, value))));
            }
            6..11 => {
                keys.push((ours.insert_box(boxed(kind, value)), model.insert(boxed(kind, value))))
            }
            11..14 => {
                let removed = ours.remove(key).map(|item| state(&*item));
                assert_eq!(removed, model.remove(twin).map(|item| state(&*item)));
            }
            14 => {
                let mut target = PolyVec::new();
                let moved = ours.move_to(key, &mut target).map(|index| state(&target[index]));
                assert_eq!(moved, model.remove(twin).map(|item| state(&*item)));
            }
            15 => {
                ours.retain(|_, item| item.add_and_test(9));
                model.retain(|_, item| item.add_and_test(9));
            }
            16 => {
                ours.retain_batch(|all| all.add_and_test(7));
                model.retain(|_, item| item.add_and_test(7));
            }
            17 => {
                let mut target = PolyVec::new();
                ours.move_if(&mut target, |item| item.kind() == kind);
                assert_eq!(target.len(), model.values().filter(|item| item.kind() == kind).count());
                model.retain(|_, item| item.kind() != kind);
            }
            18 if value % 8 == 0 => {
                ours.clear();
                model.clear();
            }
            18 if value % 8 == 1 => {
                for (key, item) in ours.drain() {
                    let (_, twin) = keys.iter().find(|(ours, _)| *ours == key).unwrap();
                    assert_eq!(state(&*item), state(&*model.remove(*twin).unwrap()));
                }
            }
            18 => with_type!(kind, T => ours.reserve::<T>(value as usize % 40)),
            19 => *ours = ours.clone(),
            20 => assert_eq!(
                ours.get_disjoint_mut([key, other_key]).map(|[a, b]| a.add(b.value())),
                model.get_disjoint_mut([twin, other_twin]).map(|[a, b]| a.add(b.value()))
            ),
            21 => with_type!(kind, T => {
                let expected = model.get_mut(twin).and_then(|item| (&mut **item as &mut dyn Any).downcast_mut::<T>());
                assert_eq!(ours.downcast_ref::<T>(key).map(T::value), expected.as_deref().map(T::value));
                ours.downcast_mut::<T>(key).into_iter().chain(expected).for_each(|item| item.add(3));
            }),
            22 => {
                let added = ours.get_mut(key).map(|item| item.add(value));
                assert_eq!(added, model.get_mut(twin).map(|item| item.add(value)));
            }
            _ => {
                match value % 3 {
                    0 => ours.batch_mut().add(value),
                    1 => ours.iter_mut().for_each(|(_, item)| item.add(value)),
                    _ => for_each!(ours, [Byte], |item| item.add(value)),
                }
                model.values_mut().for_each(|item| item.add(value));
            }
        }
    }

    fn check(&self) {
        let Self { ours, model, keys } = self;
        assert_eq!((ours.len(), live()), (model.len(), 2 * model.len() as isize));
        for &(key, twin) in keys {
            assert_eq!(ours.contains_key(key), model.contains_key(twin));
            assert_eq!(ours.get(key).map(state), model.get(twin).map(|item| state(&**item)));
        }
        let by_key = Vec::from_iter(ours.keys().map(|key| (key, ours[key].value())));
        assert_eq!(by_key.len(), model.len());
        assert_eq!(Vec::from_iter(ours.iter().map(|(key, item)| (key, item.value()))), by_key);
        assert_eq!(ours.batch().value().with_keys().into_vec(), by_key);
        let mut called = Vec::new();
        ours.batch().log(&mut called);
        assert_eq!(called, Vec::from_iter(ours.values().map(state)));
    }
}

#[test]
fn agrees_with_a_slotmap_of_boxes() {
    for seed in 0..30 {
        let (mut random, mut twins) = (Rng::with_seed(seed), Twins::default());
        for _ in 0..200 {
            twins.step(&mut random);
            twins.check();
        }
    }
    assert_eq!(live(), 0);
}

#[test]
fn an_element_may_be_made_from_its_own_key() {
    let mut map = PolySlotMap::<dyn Debug>::new();
    let first = map.insert_with_key(|key| key);
    assert_eq!(
        panic_message(|| _ = map.insert_with_key(|_| -> DefaultKey { panic!("no value") })),
        "no value"
    );
    let second = map.insert_with_key(|key| key);
    assert_eq!(map.run::<DefaultKey>(), [first, second]);
    assert_eq!(Vec::from_iter(map.keys()), [first, second]);
    map.remove(first);
    assert_eq!(map.downcast_ref(second), Some(&second));
    let left = Vec::from_iter(map.into_iter().map(|(key, value)| (key, format!("{value:?}"))));
    assert_eq!(left, [(second, format!("{second:?}"))]);
}
