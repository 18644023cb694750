use crate::support::*;
use std::cell::Cell;
use std::collections::hash_map::DefaultHasher;
use std::fmt::{Debug, Display};
use std::hash::Hasher;
use std::rc::Rc;
use std::sync::Mutex;
use vtabula::*;

#[test]
fn calls_reach_the_value() {
    with_each!(container C<dyn Animal> {
        assert_eq!([C::new(rex()), C::new(Snake)].map(|animal| animal.legs()), [4, 0]);
    });
    with_each!(owner C<dyn Animal> {
        let mut dog = C::new(rex());
        dog.grow();
        assert_eq!(dog.legs(), 5);
    });
}

#[test]
fn the_value_drops_once_however_the_container_moves() {
    with_each!(container C<dyn Animal> {
        let drops = Rc::default();
        let moved = Box::new(Some(C::new(Probe::new(&drops))));
        assert_eq!((moved.as_deref().unwrap().legs(), drops.get()), (1, 0));
        drop(moved);
        assert_eq!(drops.get(), 1);
    });
}

#[test]
fn a_clone_is_independent() {
    with_each!(owner C<dyn Animal> {
        let original = C::new(rex());
        let mut clone = original.clone();
        clone.grow();
        assert_eq!((original.legs(), clone.legs()), (4, 5));
    });
    balanced(|| {
        assert_eq!(clone_box::<dyn Animal>(&rex()).legs(), 4);
        assert_eq!(clone_box::<dyn Animal>(&Snake).legs(), 0);
    });
}

#[test]
fn collections_clone_cast_and_hold_standard_traits() {
    balanced(|| {
        let mut animals = PolyVec::<dyn Animal>::new();
        animals.push(Snake);
        animals.push(rex());
        let mut clone = animals.clone();
        clone[1].cross_cast_mut::<dyn Pet>().unwrap().rename("Max");
        let name = |animal: &dyn Animal| animal.cross_cast_ref::<dyn Pet>().unwrap().name();
        assert_eq!([name(&animals[1]), name(&clone[1])], ["Rex", "Max"]);

        let mut measures = PolyVec::<dyn Fn(&str) -> usize + Send>::new();
        measures.push(str::len);
        measures.push(|text: &str| text.lines().count());
        assert_eq!([measures[0]("a\nb"), measures[1]("a\nb")], [3, 2]);
    });
}

#[test]
fn converts_from_and_to_box() {
    fn boxes() -> [Box<dyn Animal>; 2] {
        [Box::new(rex()), Box::new(Snake)]
    }
    balanced(|| {
        let legs = |animals: [Box<dyn Animal>; 2]| animals.map(|animal| animal.legs());
        assert_eq!(legs(boxes().map(ThinBox::from).map(ThinBox::into_box)), [4, 0]);
        assert_eq!(legs(boxes().map(Small::<_, 0>::from).map(Small::into_box)), [4, 0]);
        assert_eq!(legs(boxes().map(Small::<_, 64>::from).map(Small::into_box)), [4, 0]);
        assert_eq!(Inline::<dyn Animal, 64>::into_box(Inline::new(rex())).legs(), 4);
    });
    with_each!(shared C<dyn Animal> {
        assert_eq!(boxes().map(|boxed| C::try_into_box(C::from(boxed)).unwrap().legs()), [4, 0]);
        assert_eq!(C::from(ThinBox::new(rex())).legs(), 4);
    });
}

#[test]
fn holds_a_foreign_trait() {
    let mut expected = DefaultHasher::new();
    expected.write_u32(7);
    with_each!(owner C<dyn Hasher> {
        let mut hasher = C::from(coerce!(DefaultHasher::new() => dyn Hasher));
        hasher.write_u32(7);
        assert_eq!(hasher.finish(), expected.finish());
    });
}

#[test]
fn holds_a_struct_that_ends_in_a_trait_object() {
    with_each!(container C<Mutex<dyn Animal>> {
        let dog: C = coerce!(Mutex::new(rex()) => Mutex<dyn Animal>).into();
        dog.lock().unwrap().grow();
        assert_eq!(dog.lock().unwrap().legs(), 5);
    });
}

#[test]
fn an_unused_coercion_drops_its_value() {
    let drops = Rc::default();
    drop(coerce!(Probe::new(&drops) => dyn Debug));
    assert_eq!(drops.get(), 1);
}

#[test]
fn holds_values_that_borrow() {
    let (text, calls) = (String::from("local"), Cell::new(0));
    let count = || calls.set(calls.get() + 1);
    ThinBox::<dyn Fn()>::new(count)();
    ThinRc::<dyn Fn()>::new(count)();
    Inline::<dyn Fn(), 8>::new(count)();
    Small::<dyn Fn(), 0>::from(coerce!(count => dyn Fn()))();
    assert_eq!(calls.get(), 4);

    // As with `Box`, a longer lifetime passes for a shorter one.
    let lasting: Inline<dyn Display + 'static, 16> = Inline::new("static");
    assert_eq!([lasting, Inline::new(&text)].map(|item| item.to_string()), ["static", "local"]);
}

#[test]
fn thin_borrows_reach_the_value() {
    let mut dog = ThinBox::<dyn Animal>::new(rex());
    let mut unique = ThinBox::as_thin_mut(&mut dog);
    ThinMut::reborrow(&mut unique).grow();
    unique.downcast_mut::<Dog>().unwrap().legs += 10;
    assert_eq!(ThinRef::from(unique).legs(), 15);

    let shared = ThinArc::<dyn Animal>::new(Snake);
    let borrows = [ThinBox::as_thin(&dog), ThinArc::as_thin(&shared)];
    assert_eq!(borrows.map(ThinRef::into_ref).map(Animal::legs), [15, 0]);
    assert_eq!(ThinArc::strong_count(&shared), 1);
}
