//! Within one type, a `PolyVec` calls its elements by position, as a loop over boxes does.

use fastrand::Rng;
use vtabula::{PolyBag, PolyVec, for_each};

use crate::elements::{Item, Owning, Padded, boxed, state};

type Items = PolyVec<dyn Item>;
type Edit = fn(&mut Items, &mut Rng);

fn any_item(random: &mut Rng) -> Box<dyn Item> {
    boxed(random.usize(2..7), random.u32(..))
}

fn any_index(items: &Items, random: &mut Rng) -> usize {
    random.usize(..items.len())
}

/// The edits that take constant time.
const DISTURBING: [Edit; 2] = [
    |items, random| items.swap(any_index(items, random), any_index(items, random)),
    |items, random| drop(items.swap_remove(any_index(items, random))),
];

const RESTORING: [Edit; 9] = [
    |items, random| items.insert(any_index(items, random), Owning::from(random.u32(..))),
    |items, random| items.insert_box(any_index(items, random), any_item(random)),
    |items, random| drop(items.remove(any_index(items, random))),
    |items, random| items.retain(|_| random.u8(..9) > 0),
    |items, _| items.retain(|_| true),
    |items, _| items.retain_batch(|all| all.add_and_test(9)),
    |items, _| items.reverse(),
    |items, _| items.sort_by_key(|item| item.value() % 7),
    |items, _| items.sort_by(|a, b| b.value().cmp(&a.value())),
];

const KEEPING: [Edit; 12] = [
    |items, random| items.push_box(any_item(random)),
    |items, random| drop(items.replace(any_index(items, random), Padded::from(random.u32(..)))),
    |items, random| drop(items.replace_box(any_index(items, random), any_item(random))),
    |items, _| drop(items.pop()),
    |items, _| items.truncate(items.len() - 2),
    |items, _| drop(items.drain(2..5)),
    |items, random| items.move_to(any_index(items, random), &mut PolyBag::new()),
    |items, random| items.move_if(&mut PolyBag::new(), |_| random.u8(..9) == 0),
    |items, _| *items = items.split_off(3),
    |items, random| {
        let mut tail = items.split_off(any_index(items, random));
        tail.append(items);
        *items = tail;
    },
    |items, _| *items = items.clone(),
    |items, _| items.shrink_to_fit(),
];

#[track_caller]
fn assert_called_by_position(items: &Items) {
    let (mut batched, mut visited) = (Vec::new(), Vec::new());
    items.batch().log(&mut batched);
    for_each!(items, [Owning], |item| item.log(&mut visited));
    let mut looped = Vec::from_iter(items.iter().map(state));
    // The sort is stable.
    for states in [&mut batched, &mut visited, &mut looped] {
        states.sort_by_key(|&(kind, _)| kind);
    }
    assert_eq!((&batched, &visited), (&looped, &looped));
}

#[test]
fn only_constant_time_edits_disturb_the_order_and_not_for_long() {
    let mut random = Rng::with_seed(0);
    for (first, restore) in RESTORING.iter().enumerate() {
        for (second, edit) in KEEPING.iter().chain(&RESTORING).enumerate() {
            println!("edits {first} and {second}");
            for disturbances in [0, 1, 6] {
                let mut items = Items::from_boxes((0..40).map(|_| any_item(&mut random)));
                for _ in 0..disturbances {
                    DISTURBING[random.usize(..2)](&mut items, &mut random);
                }
                restore(&mut items, &mut random);
                assert_called_by_position(&items);
                edit(&mut items, &mut random);
                assert_called_by_position(&items);
            }
        }
    }
}
