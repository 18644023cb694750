//! Batch calls on slices of every kind of pointer.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use vtabula::{
    Batch, Inline, PolyVec, Small, ThinArc, ThinBox, ThinMut, ThinRc, ThinRef, interface,
};

use crate::elements::{Item, KINDS, boxed, live, with_type};
use crate::workers::{Mix, Worker, index_lists, pointers, states, workers};

type Object = dyn Worker<[u32; 1]>;

/// Compares the `&self` methods of `$ours` with those of new boxes, and with `mut` the others too.
macro_rules! compare {
    ($ours:expr, $len:ident, $mix:ident) => {
        let (ours, expected) = (&$ours, states(&workers::<[u32; 1]>($len, $mix)));
        assert_eq!(ours.batch().state().into_vec(), expected, "{}", stringify!($ours));
        assert!(ours.calls().state((0..$len).rev()).into_iter().eq(expected.into_iter().rev()));
    };
    (mut $ours:expr, $len:ident, $mix:ident) => {
        let (mut ours, mut boxes) = ($ours, workers($len, $mix));
        let expected = Vec::from_iter(boxes.iter_mut().map(|worker| worker.work([5])));
        assert_eq!(ours.batch_mut().work([5]).into_vec(), expected, "{}", stringify!($ours));
        for list in index_lists($len) {
            let expected = Vec::from_iter(list.iter().map(|&at| boxes[at].work([6])));
            assert_eq!(
                ours.calls_mut().work(list.iter().map(|&at| (at, [6]))).into_vec(),
                expected
            );
        }
        assert!(ours.iter().map(|worker| worker.state()).eq(states(&boxes)));
    };
}

#[test]
fn every_pointer_agrees_with_a_loop() {
    for (len, mix) in [(5, Mix::Shuffled), (100, Mix::Sorted), (1100, Mix::Shuffled)] {
        compare!(pointers!(|unit| Rc::new(unit) as Rc<Object>, len, mix), len, mix);
        compare!(pointers!(|unit| Arc::new(unit) as Arc<Object>, len, mix), len, mix);
        compare!(pointers!(ThinRc::<Object>::new, len, mix), len, mix);
        compare!(pointers!(ThinArc::<Object>::new, len, mix), len, mix);
        compare!(mut pointers!(ThinBox::<Object>::new, len, mix), len, mix);
        compare!(mut pointers!(Inline::<Object, 8>::new, len, mix), len, mix);
        compare!(mut pointers!(Small::<Object, 8>::new, len, mix), len, mix);

        let mut boxes = workers::<[u32; 1]>(len, mix);
        compare!(Vec::from_iter(boxes.iter().map(|worker| &**worker)), len, mix);
        compare!(mut Vec::from_iter(boxes.iter_mut().map(|worker| &mut **worker)), len, mix);
        let mut thin = pointers!(ThinBox::<Object>::new, len, mix);
        compare!(Vec::<ThinRef<Object>>::from_iter(thin.iter().map(ThinBox::as_thin)), len, mix);
        compare!(mut Vec::<ThinMut<Object>>::from_iter(thin.iter_mut().map(ThinBox::as_thin_mut)), len, mix);
    }
    assert_eq!(live(), 0);
}

#[test]
fn objects_of_awkward_layouts_in_boxes_and_in_small() {
    let kinds = Mix::Shuffled.kinds(300, KINDS);
    let make = || (0..).zip(&kinds).map(|(value, &kind)| boxed(kind, value));
    let (mut boxes, mut ours) = (Vec::from_iter(make()), Vec::from_iter(make()));
    // Some of these lie inside the pointer, and some on the heap.
    let mut small = Vec::<Small<dyn Item, 8>>::new();
    for (value, &kind) in (0..).zip(&kinds) {
        small.push(with_type!(kind, T => Small::new(T::from(value))));
    }
    boxes[10..290].iter_mut().for_each(|item| item.add(3));
    ours[10..290].batch_mut().add(3);
    small[10..290].batch_mut().add(3);
    let expected = Vec::from_iter(boxes.iter().map(|item| item.value()));
    assert_eq!(ours.batch().value().into_vec(), expected);
    assert_eq!(small.batch().value().into_vec(), expected);
}

#[interface(boxes)]
trait Text {
    fn text(&self) -> &str;
    fn count(&self) {}
}

impl Text for str {
    fn text(&self) -> &str {
        self
    }
}

impl<T: Text + ?Sized> Text for &T {
    fn text(&self) -> &str {
        (**self).text()
    }
}

struct Tally<'a>(&'a Cell<usize>);

impl Text for Tally<'_> {
    fn text(&self) -> &str {
        "tally"
    }
    fn count(&self) {
        self.0.set(self.0.get() + 1);
    }
}

#[test]
fn implementors_may_borrow_or_be_unsized() {
    let (owned, count) = (String::from("borrowed"), Cell::new(0));
    let make = |at: usize| -> Box<dyn Text + '_> {
        match at % 3 {
            0 => Box::new(Tally(&count)),
            1 => Box::new(&owned[at % 8..]),
            _ => Box::new(&"text" as &dyn Text),
        }
    };
    let texts = Vec::from_iter((0..300).map(make));
    assert!(texts.batch().text().into_iter().eq(texts.iter().map(|each| each.text())));
    texts.batch().count();
    assert_eq!(count.get(), 100);
}

#[test]
fn the_receiver_may_have_a_lifetime_of_the_trait() {
    #[interface(boxes)]
    trait Lend<'a> {
        fn lend(&'a self) -> &'a str;
    }
    impl<'a, T: AsRef<str>> Lend<'a> for T {
        fn lend(&'a self) -> &'a str {
            self.as_ref()
        }
    }
    let (owned, literal) = (String::from("owned"), "literal");
    let lenders = [&owned as &dyn Lend, &literal].repeat(50);
    assert_eq!(lenders.batch().lend().into_vec(), ["owned", "literal"].repeat(50));
}

#[test]
fn one_object_may_stand_in_a_slice_many_times() {
    let count = Cell::new(0);
    let shared: [Rc<dyn Text>; 2] = [Rc::new(Tally(&count)), Rc::new("text")];
    let array: [_; 200] = std::array::from_fn(|at| Rc::clone(&shared[at % 2]));
    array.batch().count();
    assert_eq!(count.get(), 100);
}

#[test]
fn upcast_objects_and_supertraits_reach_the_right_loops() {
    #[interface(boxes)]
    trait Sized2d {
        fn width(&self) -> usize;
    }
    #[interface(boxes)]
    trait Label: Sized2d + Text {
        fn height(&self) -> usize;
    }
    struct Line<const N: usize>;
    impl<const N: usize> Sized2d for Line<N> {
        fn width(&self) -> usize {
            N
        }
    }
    impl<const N: usize> Text for Line<N> {
        fn text(&self) -> &str {
            &"abc"[N..]
        }
    }
    impl<const N: usize> Label for Line<N> {
        fn height(&self) -> usize {
            10 * N
        }
    }

    let make =
        |kind| if kind == 0 { Box::new(Line::<1>) as Box<dyn Label> } else { Box::new(Line::<2>) };
    let labels = Vec::from_iter(Mix::Shuffled.kinds(200, 2).into_iter().map(make));
    let widths = Vec::from_iter(labels.iter().map(|label| label.width()));
    let texts = Vec::from_iter(labels.iter().map(|label| label.text().to_owned()));
    assert_eq!(labels.batch().width().into_vec(), widths);
    assert_eq!(labels.batch().text().into_vec(), texts);
    assert!(labels.batch().height().into_iter().eq(labels.iter().map(|label| label.height())));

    let upcast = Vec::from_iter(labels.iter().map(|label| &**label as &dyn Sized2d));
    assert_eq!(upcast.batch().width().into_vec(), widths);
    let upcast = Vec::from_iter(labels.into_iter().map(|label| label as Box<dyn Text>));
    assert_eq!(upcast.batch().text().into_vec(), texts);
    assert_eq!(PolyVec::from_boxes(upcast).batch().text().into_vec(), texts);
}

#[test]
fn calls_are_sorted_only_where_their_types_change_often() {
    let changes = |kinds: &[usize]| kinds.windows(2).filter(|pair| pair[0] != pair[1]).count();
    for mix in Mix::ALL {
        let kinds = mix.kinds(8 * 1024, 4);
        let items = Vec::from_iter(kinds.iter().map(|&kind| boxed(kind, 0)));
        let mut log = Vec::new();
        items.batch().log(&mut log);
        let called = Vec::from_iter(log.iter().map(|state| state.0));
        match mix {
            Mix::OneType | Mix::Sorted | Mix::Skewed => assert_eq!(called, kinds, "{mix:?}"),
            Mix::Shuffled | Mix::Changing => assert!(changes(&called) < changes(&kinds) / 10),
        }
    }
}

#[test]
fn a_slice_of_other_pointers_keeps_its_own_batch_method() {
    trait Joined {
        fn batch(&self) -> String;
    }
    impl Joined for [&str] {
        fn batch(&self) -> String {
            self.concat()
        }
    }
    assert_eq!(["a", "b"].batch(), "ab");
}
