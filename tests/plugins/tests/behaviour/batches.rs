use std::sync::atomic::AtomicUsize;

use plugin_api::objects::Counter;
use plugin_api::voices::{self, KINDS, Voice, grown};
use plugin_tests::{call, load};
use vtabula::plugin::{Bag, Handle, Plugin};
use vtabula::{Batch, PolyVec};

/// A bag with voices from the host and these plugins, and the host's own boxes in the bag's order.
fn bag_and_boxes(plugins: &[Plugin], count: u32) -> (Bag<dyn Voice>, Vec<Box<dyn Voice>>) {
    let make =
        |plugin: &Plugin| plugin.function::<fn(u32, f32) -> Handle<dyn Voice>>("voice").unwrap();
    let makers: Vec<_> = plugins.iter().map(make).collect();
    let types = KINDS * (makers.len() as u32 + 1);
    let mut bag = Bag::new();
    for number in 0..count {
        let (kind, level) = (number % KINDS, number as f32);
        match makers.get((number % types / KINDS) as usize) {
            Some(maker) => bag.push(maker.call((kind, level))),
            None => bag.push(voices::make(kind, level)),
        }
    }
    let mut numbers = Vec::from_iter(0..count);
    numbers.sort_by_key(|number| number % types);
    (bag, numbers.into_iter().map(|number| voices::make(number % KINDS, number as f32)).collect())
}

fn each<R>(boxes: &[Box<dyn Voice>], method: impl Fn(&dyn Voice) -> R) -> Vec<R> {
    boxes.iter().map(|voice| method(&**voice)).collect()
}

#[test]
fn a_bag_gives_what_boxes_do() {
    let plugins = [load("first"), load("second")];
    for count in [0, 1, 13, 30, 13_000] {
        let (mut bag, mut boxes) = bag_and_boxes(&plugins, count);
        assert_eq!(bag.len(), boxes.len());
        bag.batch_mut().fade(0.5);
        boxes.iter_mut().for_each(|voice| voice.fade(0.5));
        let levels = each(&boxes, |voice| voice.level());
        assert_eq!(bag.batch().level().into_vec(), levels);
        assert_eq!(Vec::from_iter(bag.iter().map(|voice| voice.level())), levels);
        assert_eq!(bag.batch().level().sum::<f32>(), levels.iter().sum());
        assert_eq!(bag.batch().level().any(|level| level == 7.0), levels.contains(&7.0));
        assert_eq!(
            bag.batch().describe(-1.0).into_vec(),
            each(&boxes, |voice| voice.describe(-1.0))
        );
        assert_eq!(
            bag.batch().tagged("#".into()).into_vec(),
            each(&boxes, |it| it.tagged("#".into()))
        );
        assert_eq!(
            bag.batch().with(&|level: f32| -level).into_vec(),
            each(&boxes, |it| -it.level())
        );
        let themselves = bag.batch().itself().into_vec();
        assert_eq!(Vec::from_iter(themselves.iter().map(|voice| voice.level())), levels);

        let (mut output, mut expected) = ([0.0; 5], [0.0; 5]);
        let counters = [AtomicUsize::new(0), AtomicUsize::new(0)];
        bag.batch_mut().mix(&mut output[..], &counters[0] as &dyn Counter, Some(2));
        boxes.iter_mut().for_each(|voice| voice.mix(&mut expected, &counters[1], Some(2)));
        assert_eq!(output, expected);
    }
}

#[test]
fn removing_and_adding_keep_each_value_whole() {
    let plugins = [load("first")];
    crate::assert_no_leak(&plugins[0], || {
        let (mut bag, mut boxes) = bag_and_boxes(&plugins, 200);
        bag.retain(|voice| voice.level() % 3.0 != 0.0);
        boxes.retain(|voice| voice.level() % 3.0 != 0.0);
        bag.iter_mut().for_each(|voice| voice.fade(2.0));
        bag.push(voices::make(1, 0.0));
        let expected = boxes.iter().map(|voice| voice.level() * 2.0).chain([0.0]);
        assert_eq!(bag.batch().level().into_vec(), Vec::from_iter(expected));
    });
}

/// Values lie side by side only if they have left their boxes for an array.
#[test]
fn a_bag_takes_values_out_of_the_plugins_memory() {
    let plugin = load("first");
    let make = plugin.function::<fn(u32, f32) -> Box<dyn Voice>>("voice").unwrap();
    let before = call!(plugin, live_bytes() -> isize, ());
    let bag: Bag<dyn Voice> = (0..100).map(|_| make.call((0, 1.0))).collect();
    assert_eq!(call!(plugin, live_bytes() -> isize, ()), before);
    assert_eq!(bag.batch().level().sum::<f32>(), 100.0);
}

#[test]
fn a_batch_runs_the_default_where_a_plugin_lacks_the_method() {
    let make = load("first").function::<fn(u32, f32) -> Box<dyn grown::Voice>>("voice").unwrap();
    let bag: Bag<dyn grown::Voice> =
        [1.0, 2.0, 3.0].map(|it| make.call((0, it))).into_iter().collect();
    assert_eq!(bag.batch().doubled().into_vec(), [2.0, 4.0, 6.0]);
}

#[test]
fn slices_and_collections_take_a_plugins_boxes() {
    let make = load("first").function::<fn(u32, f32) -> Box<dyn Voice>>("voice").unwrap();
    let expected =
        Vec::from_iter((0..200).map(|number| voices::make(number % KINDS, 4.0).level() / 2.0));
    let mut boxes = Vec::from_iter((0..200).map(|number| make.call((number % KINDS, 4.0))));
    boxes.batch_mut().fade(0.5);
    assert_eq!(boxes.batch().level().into_vec(), expected);
    assert_eq!(PolyVec::from_boxes(boxes).batch().level().into_vec(), expected);
}
