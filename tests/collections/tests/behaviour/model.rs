//! Seeded random operations, each beside the same on a `Vec<Box<dyn Item>>`.

use std::any::Any;

use fastrand::Rng;
use vtabula::{PolyBag, PolySlotMap, PolyVec, for_each};

use crate::elements::{Aligned, Byte, Counted, Item, KINDS, boxed, live, state, with_type};

type Model = Vec<Box<dyn Item>>;

const SEEDS: u64 = if cfg!(miri) { 1 } else { 60 };
const STEPS: usize = if cfg!(miri) { 60 } else { 200 };

fn states<'a>(items: impl IntoIterator<Item = &'a dyn Item>) -> Vec<(usize, u32)> {
    items.into_iter().map(state).collect()
}

fn model_states(model: &Model) -> Vec<(usize, u32)> {
    states(model.iter().map(|item| &**item))
}

fn sorted<T: Ord>(mut values: Vec<T>) -> Vec<T> {
    values.sort();
    values
}

/// One random operation of those that both collections have.
macro_rules! common_step {
    ($collection:ident, $ours:ident, $model:ident, $random:ident) => {
        let (kind, value) = ($random.usize(..KINDS), $random.u32(..));
        match $random.u8(..32) {
            0..10 => with_type!(kind, T => {
                $ours.push(T::from(value));
                $model.push(Box::new(T::from(value)));
            }),
            10..12 => with_type!(kind, T => {
                $ours.extend((0..value % 9).map(T::from));
                $model.extend((0..value % 9).map(|value| T::from(value).boxed()));
            }),
            12 => with_type!(kind, T => $ours.reserve::<T>(value as usize % 40)),
            13 => {
                let keep = |item: &dyn Item| (item.value() ^ value) % 4 != 0 && item.kind() != kind;
                $ours.retain(keep);
                $model.retain(|item| keep(&**item));
            }
            14 => {
                let keep = |item: &mut dyn Item| (item.add(1), item.value() % 7 != 0).1;
                $ours.retain_mut(keep);
                $model.retain_mut(|item| keep(&mut **item));
            }
            15 if value % 8 == 0 => {
                $ours.clear();
                $model.clear();
            }
            15 | 16 => $ours.shrink_to_fit(),
            17 => $ours = $ours.clone(),
            18 => {
                $ours.batch().touch();
                $model.iter().for_each(|item| item.touch());
            }
            19 => with_type!(kind, T => {
                $ours.run_mut::<T>().iter_mut().for_each(|item| item.add(value));
                $model.iter_mut().filter(|item| item.kind() == kind).for_each(|item| item.add(value));
            }),
            20 => {
                let marks: Vec<bool> = $ours.batch().value().into_iter().map(|own| (own ^ value) % 5 > 0).collect();
                $ours.retain_marked(&marks);
                $model.retain(|item| (item.value() ^ value) % 5 > 0);
            }
            21 => {
                // Its types come in another order, and its runs are not in the order of positions.
                let mut other = PolyVec::<dyn Item>::new();
                for value in 0..value % 12 {
                    with_type!($random.usize(..KINDS), T => other.insert($random.usize(..=other.len()), T::from(value)));
                }
                let mut other = $collection::from(other);
                $model.extend(other.iter().map(|item| item.boxed()));
                $ours.append(&mut other);
                assert_eq!((other.len(), other.iter().count()), (0, 0));
            }
            22 | 23 => {
                $ours.push_box(boxed(kind, value));
                $model.push(boxed(kind, value));
            }
            24 => $ours = $collection::from_boxes(std::mem::take(&mut $ours)),
            25 => {
                $ours.retain_batch(|all| all.add_and_test(value % 9 + 2));
                $model.retain_mut(|item| item.add_and_test(value % 9 + 2));
            }
            26 => {
                let is_moved = |item: &dyn Item| (item.value() ^ value) % 4 == 0;
                let mut target = PolyVec::from_boxes([boxed(kind, value)]);
                let mut expected = vec![boxed(kind, value)];
                $ours.move_if(&mut target, |item| is_moved(item));
                expected.extend($model.extract_if(.., |item| is_moved(&**item)));
                assert_eq!(states(&target), model_states(&expected));
            }
            _ => {
                match value % 3 {
                    0 => $ours.batch_mut().add(value),
                    1 => $ours.iter_mut().for_each(|item| item.add(value)),
                    // Naming a type twice visits it once.
                    _ => for_each!(&mut $ours, [Byte, Aligned, Byte], |item| item.add(value)),
                }
                $model.iter_mut().for_each(|item| item.add(value));
            }
        }
    };
}

/// Checks everything that can be read against `$model`, which is in the collection's order.
macro_rules! check_reads {
    ($ours:ident, $model:ident, $random:ident) => {
        assert_eq!(($ours.len(), $ours.is_empty()), ($model.len(), $model.is_empty()));
        assert_eq!($ours.iter().len(), $model.len());
        assert_eq!(live(), 2 * $model.len() as isize);
        assert_eq!(states(&$ours), model_states(&$model));

        let values: Vec<u32> = $model.iter().map(|item| item.value()).collect();
        let mut collected = vec![7; 3];
        $ours.batch().value().collect_into_vec(&mut collected);
        assert_eq!(collected, values);
        assert_eq!(sorted($ours.batch().value().unordered().collect()), sorted(values.clone()));
        let mix = |hash: u32, value: u32| hash.rotate_left(5) ^ value;
        assert_eq!($ours.batch().value().fold(1, mix), values.iter().copied().fold(1, mix));
        let kinds = $model.iter().map(|item| item.kind());
        assert_eq!($ours.batch().kind().sum::<usize>(), kinds.sum::<usize>());
        let mut visited = Vec::new();
        $ours.batch().value().for_each(|value| visited.push(value));
        assert_eq!(std::mem::take(&mut visited), values);
        for_each!(&$ours, [Aligned], |item| visited.push(item.value()));
        assert_eq!(sorted(visited), sorted(values.clone()));

        let kind = $random.usize(..KINDS);
        let run = with_type!(kind, T => states($ours.run::<T>().iter().map(|item| item as _)));
        let of_kind = model_states(&$model).into_iter().filter(|state| state.0 == kind);
        assert_eq!(sorted(run), sorted(of_kind.collect()));

        if $random.u8(..16) == 0 {
            assert_eq!(format!("{:?}", $ours), format!("{:?}", $model));
            let described = $model.iter().map(|item| item.describe(Counted::new()));
            assert_eq!($ours.batch().describe(Counted::new()).into_vec(), Vec::from_iter(described));
            let last = |mut all: Vec<u32>, large: [u32; 1500]| (all.push(large[1499]), all).1;
            assert_eq!($ours.batch().large().fold(Vec::new(), last), values);
            assert!($ours.batch().aligned().into_iter().map(|result| result.0).eq(values.clone()));
            assert_eq!($ours.batch().aligned().fold(1, |hash, r| mix(hash, r.0)), values.into_iter().fold(1, mix));
        }
    };
}

#[test]
fn poly_bag_agrees_with_boxes_grouped_by_type() {
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        let (mut ours, mut model) = (PolyBag::<dyn Item>::default(), Model::new());
        for _ in 0..STEPS {
            common_step!(PolyBag, ours, model, random);
            // The sort is stable, so this also checks the order within each type.
            let kinds: Vec<usize> = ours.iter().map(|item| item.kind()).collect();
            model.sort_by_cached_key(|item| kinds.iter().position(|&kind| kind == item.kind()));
            check_reads!(ours, model, random);
        }
        assert_eq!(model_states(&ours.into_iter().collect()), model_states(&model));
    }
    assert_eq!(live(), 0);
}

fn positional_step(ours: &mut PolyVec<dyn Item>, model: &mut Model, random: &mut Rng) {
    let (len, kind, value) = (model.len(), random.usize(..KINDS), random.u32(..));
    let (index, other) = (random.usize(..=len), random.usize(..=len));
    let seen = |item: Box<dyn Item>| state(&*item);
    match random.u8(..19) {
        0 | 1 => with_type!(kind, T => {
            ours.insert(index, T::from(value));
            model.insert(index, Box::new(T::from(value)));
        }),
        2 => assert_eq!(ours.pop().map(seen), model.pop().map(seen)),
        3 if index < len => assert_eq!(seen(ours.remove(index)), seen(model.remove(index))),
        4 if index < len => {
            assert_eq!(seen(ours.swap_remove(index)), seen(model.swap_remove(index)))
        }
        5 => {
            ours.truncate(index + other);
            model.truncate(index + other);
        }
        6 => {
            ours.sort_by(|a, b| (b.value() % 5).cmp(&(a.value() % 5)));
            model.sort_by_key(|item| std::cmp::Reverse(item.value() % 5));
        }
        7 if index.max(other) < len => {
            ours.swap(index, other);
            model.swap(index, other);
        }
        8 => {
            ours.reverse();
            model.reverse();
        }
        9 if index < len => {
            ours[index].add(value);
            ours.get_mut(index).unwrap().add(1);
            model[index].add(value.wrapping_add(1));
        }
        10 => {
            let pair = ours.get_disjoint_mut([index, other]).map(|[a, b]| a.add(b.value()));
            assert_eq!(pair, model.get_disjoint_mut([index, other]).map(|[a, b]| a.add(b.value())));
        }
        11 => {
            ours.insert_box(index, boxed(kind, value));
            model.insert(index, boxed(kind, value));
        }
        12 if index < len => {
            let old = with_type!(kind, T => ours.replace(index, T::from(value)));
            assert_eq!(seen(old), seen(std::mem::replace(&mut model[index], boxed(kind, value))));
        }
        13 if index < len => {
            let old = ours.replace_box(index, boxed(kind, value));
            assert_eq!(seen(old), seen(std::mem::replace(&mut model[index], boxed(kind, value))));
        }
        14 => {
            // What is not taken from the iterator is removed all the same.
            let (range, taken) = (index..len.min(index + 6), random.usize(..8));
            let drained = Vec::from_iter(ours.drain(range.clone()).take(taken).map(seen));
            assert_eq!(drained, Vec::from_iter(model.drain(range).take(taken).map(seen)));
        }
        15 => {
            let (mut tail, mut model_tail) = (ours.split_off(index), model.split_off(index));
            assert_eq!(states(&tail), model_states(&model_tail));
            tail.append(ours);
            model_tail.append(model);
            (*ours, *model) = (tail, model_tail);
        }
        16 if index < len => {
            let mut map = PolySlotMap::<dyn Item>::new();
            let key = ours.move_to(index, &mut map);
            assert_eq!(state(&map[key]), state(&*model[index]));
            assert_eq!(map.move_to(key, ours), Some(len - 1));
            model[index..].rotate_left(1);
        }
        _ => with_type!(kind, T => {
            let expected = model.get_mut(index).and_then(|item| (&mut **item as &mut dyn Any).downcast_mut::<T>());
            assert_eq!(ours.downcast_ref::<T>(index).map(T::value), expected.as_deref().map(T::value));
            ours.downcast_mut::<T>(index).into_iter().chain(expected).for_each(|item| item.add(3));
        }),
    }
}

/// Takes elements from both ends and skips some.
fn zigzag<'a>(mut items: impl DoubleEndedIterator<Item = &'a dyn Item>, seed: u64) -> Vec<String> {
    let mut random = Rng::with_seed(seed);
    let mut step = || {
        let item = if random.bool() { items.next_back() } else { items.nth(random.usize(..3)) };
        format!("{:?} {:?}", item.map(state), items.size_hint())
    };
    (0..12).map(|_| step()).collect()
}

#[test]
fn poly_vec_agrees_with_boxes() {
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        let (mut ours, mut model) = (PolyVec::<dyn Item>::default(), Model::new());
        for step in 0..STEPS as u64 {
            if random.u8(..3) == 0 {
                positional_step(&mut ours, &mut model, &mut random);
            } else {
                common_step!(PolyVec, ours, model, random);
            }
            check_reads!(ours, model, random);
            assert_eq!(states((0..ours.len()).map(|index| &ours[index])), model_states(&model));
            assert!(ours.get(model.len()).is_none());
            assert_eq!(ours.first().map(state), model.first().map(|item| state(&**item)));
            assert_eq!(ours.last().map(state), model.last().map(|item| state(&**item)));
            assert_eq!(zigzag(ours.iter(), step), zigzag(model.iter().map(|item| &**item), step));
        }
        assert_eq!(model_states(&ours.into_iter().collect()), model_states(&model));
    }
    assert_eq!(live(), 0);
}

/// Such a `PolyVec` need not put its results in order, until an edit mixes its types.
#[test]
fn poly_vec_that_is_filled_type_by_type_agrees_with_boxes() {
    for seed in 0..10 * SEEDS {
        let mut random = Rng::with_seed(seed);
        let items = || (0..6).map(|at| boxed(at / 2, at as u32));
        let (mut ours, mut model) = (PolyVec::from_boxes(items()), Model::from_iter(items()));
        for _ in 0..3 {
            if random.bool() {
                positional_step(&mut ours, &mut model, &mut random);
            } else {
                common_step!(PolyVec, ours, model, random);
            }
            check_reads!(ours, model, random);
        }
    }
}
