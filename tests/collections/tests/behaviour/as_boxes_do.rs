//! Places where a collection could easily differ from a `Vec` of boxes, and must not.

use std::panic::{RefUnwindSafe, UnwindSafe};

use vtabula::{Batch, PolyBag, PolySlotMap, PolyVec, Small, ThinBox, for_each, interface};

use crate::elements::panic_message;

#[interface(boxes)]
trait Framed {
    fn len(&self) -> usize;
    fn clear(&mut self);
}

/// The type has inherent methods of the same names, which do something else.
impl Framed for String {
    fn len(&self) -> usize {
        String::len(self) + 4
    }
    fn clear(&mut self) {
        self.truncate(1);
    }
}

impl Framed for u8 {
    fn len(&self) -> usize {
        1
    }
    fn clear(&mut self) {}
}

impl<T: Framed + ?Sized> Framed for Box<T> {
    fn len(&self) -> usize {
        T::len(self)
    }
    fn clear(&mut self) {
        T::clear(self);
    }
}

fn frames() -> Vec<Box<dyn Framed>> {
    vec![Box::new(String::from("abc")), Box::new(0u8)]
}

#[test]
fn naming_a_type_in_for_each_does_not_change_which_method_runs() {
    let (mut ours, mut boxes) = (PolyVec::from_boxes(frames()), frames());
    for_each!(&mut ours, [String], |frame| frame.clear());
    boxes.iter_mut().for_each(|frame| frame.clear());
    let mut lengths = Vec::new();
    for_each!(&ours, [String], |frame| lengths.push(frame.len()));
    assert_eq!(lengths, Vec::from_iter(boxes.iter().map(|frame| frame.len())));
}

#[test]
fn for_each_takes_any_expression_that_is_a_reference() {
    fn total(shared: &PolyBag<dyn Framed>, exclusive: &mut PolyVec<dyn Framed>) -> usize {
        let mut total = 0;
        for_each!(shared, [u8], |frame| total += frame.len());
        for_each!(&shared, [], |frame| total += frame.len());
        for_each!(exclusive, [String], |frame| frame.clear());
        for_each!(&mut *exclusive, [u8, String], |frame| frame.clear());
        for_each!(exclusive.as_bag(), [u8], |frame| total += frame.len());
        total
    }
    assert_eq!(
        total(&PolyBag::from_boxes(frames()), &mut PolyVec::from_boxes(frames())),
        8 + 8 + 6
    );
}

#[test]
fn a_box_is_packed_or_refused_and_never_stored_as_a_value() {
    let (mut vec, mut map) = (PolyVec::from_boxes(frames()), PolySlotMap::<dyn Framed>::new());
    assert_eq!((vec.downcast_ref::<u8>(1), vec.run::<String>().len()), (Some(&0), 1));

    let frame = || frames().remove(1);
    let messages = [
        panic_message(|| vec.push(frame())),
        panic_message(|| vec.push(Box::new(0u8) as Box<dyn Framed + Send + Sync>)),
        panic_message(|| vec.insert(0, frame())),
        panic_message(|| drop(vec.replace(0, frame()))),
        panic_message(|| vec.extend(frames())),
        panic_message(|| drop(PolyBag::<dyn Framed>::from_iter(frames()))),
        panic_message(|| _ = map.insert(frame())),
    ];
    assert!(messages.iter().all(|message| message.contains("`push_box`")), "{messages:#?}");
    assert_eq!((vec.batch().len().into_vec(), map.len()), (vec![7, 1], 0));
}

#[test]
fn a_dyn_type_may_have_any_auto_traits() {
    macro_rules! check {
        ($($object:ty;)*) => {$(
            let boxes: Vec<Box<$object>> = vec![Box::new(0u8)];
            assert_eq!(boxes.batch().len().into_vec(), [1]);
            let mut vec = PolyVec::from_boxes(boxes);
            vec.push(String::new());
            assert_eq!(vec.batch().len().into_vec(), [1, 4]);
            assert_eq!(Small::<$object, 8>::new(0u8).len() + ThinBox::<$object>::new(0u8).len(), 2);
        )*};
    }
    check! {
        dyn Framed + Unpin;
        dyn UnwindSafe + Framed + Send;
        dyn Framed + Send + Sync + RefUnwindSafe;
        dyn Framed + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe;
    }
}
