#![allow(clippy::undocumented_unsafe_blocks)]

use cpp_tests::writer::{
    Complex, Filter, Index, Label, LabelImpl, OptionalInt, OptionalText, Queue, Spot, Spots, Text,
};
use cpp_tests::{old_abi, reader, writer};
use vtabula::cpp::{Init, Own, StdString, StdVector};

#[test]
fn a_string_is_one_type_in_every_module() {
    let text: Own<reader::StdString> = writer::words().get_cloned(0).unwrap();
    let same: &StdString = &text;
    assert_eq!(format!("{same} {same:?} {}", same == "one"), r#"one "one" true"#);
    assert_eq!(format!("{text:>5} {text:?}"), r#"  one "one""#);
    assert_eq!(reader::mean(StdVector::<f32>::from_slice(&[1.0, 2.0])), 1.5);
}

#[test]
fn a_string_holds_any_bytes() {
    let text = StdString::from_bytes(b"a\0\xff");
    let copy = Own::new(StdString::copy(&text));
    unsafe { text.push_bytes(&[b'x'; 40]) };
    assert_eq!((text.len(), copy.to_vec()), (43, b"a\0\xff".to_vec()));
    assert_eq!(copy.to_string_lossy(), "a\0\u{fffd}");
    unsafe { copy.op_assign(&text) };
    assert_eq!(*copy, *text);
    unsafe { text.clear() };
    assert!(text.is_empty() && Own::new(StdString::new()).iter().next().is_none());
}

#[test]
fn a_vector_holds_numbers_or_strings() {
    let marks = Own::new(StdVector::<i32>::new());
    assert!(marks.to_vec().is_empty() && marks.get(0).is_null());
    for mark in 0..100 {
        unsafe { marks.push(mark) };
    }
    assert!(marks.iter().eq(0..100));
    // The vector moves its elements under the loop, and then drops them.
    for mark in marks.iter().take(1000) {
        unsafe { marks.push(mark) };
    }
    assert!(marks.iter().eq((0..100).cycle().take(1100)));
    assert_eq!(marks.iter().inspect(|_| unsafe { marks.clear() }).count(), 1);

    let words = writer::words();
    unsafe { words.push(&*words.get(0)) };
    let expected = ["one", "a word that is too long for the buffer", "one"];
    assert_eq!(format!("{words:?}"), format!("{expected:?}"));
    assert_eq!(*words, *writer::Words::from_slice(&expected));
    assert_ne!(*words, *writer::Words::from_slice(&["one", "", "one"]));
}

#[test]
fn an_unusual_layout_has_the_same_helpers() {
    let pooled = writer::PooledText::from_bytes("a");
    unsafe { pooled.push_bytes(b"b") };
    assert_eq!(*pooled, *"ab");

    let words = old_abi::Words::from_slice(&["seven!!"]);
    assert_eq!(old_abi::first_length(&words), 7);
    let word = words.get_cloned(0).unwrap();
    std::thread::scope(|scope| scope.spawn(|| assert_eq!(*word, *"seven!!")).join().unwrap());
}

#[test]
fn a_vector_of_a_module_s_own_elements_has_helpers() {
    let spots = [Spot(1, 2), Spot(3, 4)];
    assert_eq!(Spots::from_slice(&spots).to_vec(), spots);
    let vector = Spots::from_slice(&spots);
    assert!(vector.iter().eq(&spots) && vector.backwards().eq([Spot(3, 4), Spot(1, 2)]));
    assert!(unsafe { Spots::from_slice(&[]).as_slice().is_empty() });
}

#[test]
fn optional_and_complex_reach_an_override() {
    struct Describer;

    #[vtabula::cpp]
    impl LabelImpl for Describer {
        fn find(&self, at: &OptionalInt, weight: &Complex) -> impl Init<OptionalText> {
            let text = format!("{} {}", at.get(), weight.imaginary());
            OptionalText::some(Text::from_bytes_in_place(text.as_bytes()))
        }
    }

    assert_eq!(*Own::new(Label::new()).call(), *"bel");
    let label = Label::subclass(Label::new(), Describer);
    assert_eq!(*label.call(), *"2 3");
    assert_eq!((label.to_string_lossy(), label.marks().to_vec()), ("label".into(), vec![1, 2]));
}

#[test]
fn a_closure_becomes_a_std_function() {
    let separator = String::from("-");
    let join =
        |first: &Text, second: &Text| Text::from_bytes(format!("{first}{separator}{second}"));
    assert_eq!(*Filter::from_fn_scoped(join, Filter::call), *"a-b");
}

#[test]
fn standard_containers_are_ranges() {
    let index = Own::new(Index::new());
    let entries = index.iter().map(|(key, value)| format!("{key}={value}"));
    assert_eq!(Vec::from_iter(entries), ["a=1", "b=2"]);
    assert_eq!(Own::new(Queue::new(1000)).iter().sum::<i16>(), 3000);
}
