//! Each case says what the same program says in C++ alone.

use textbook::sizes::{self, Fifty, One, TwoBases};
use vtabula::cpp::{Class, Subclass};

#[test]
fn animals_speak() {
    assert_eq!(textbook::animals_speak(), ["...", "Woof", "Meow"]);
}

#[test]
fn shapes_in_a_vector() {
    assert_eq!(textbook::shapes_in_a_vector(), ["the area is 9.14", "the rectangle is dropped"]);
}

#[test]
fn a_vptr_and_an_int_take_two_words_whatever_the_methods() {
    let two_words = [2 * size_of::<usize>(); 2];
    assert_eq!([sizes::size_of_one(), sizes::size_of_fifty()], two_words);
    assert_eq!([One::LAYOUT.size(), Fifty::LAYOUT.size()], two_words);
    assert_eq!(Subclass::<textbook::office::Report, textbook::Sales>::LAYOUT.size(), two_words[0]);
}

#[test]
fn two_bases_cost_two_vptrs() {
    assert_eq!([sizes::size_of_two_bases(), TwoBases::LAYOUT.size()], [2 * size_of::<usize>(); 2]);
}

#[test]
fn a_call_in_a_constructor_or_destructor_reaches_the_base() {
    assert_eq!(textbook::call_in_a_constructor(), ["...", "Meow", "..."]);
}

#[test]
fn a_class_without_a_virtual_destructor_is_lent() {
    assert_eq!(textbook::missing_virtual_destructor(), ["working", "the worker is dropped"]);
}

#[test]
fn a_final_class() {
    assert_eq!(textbook::final_class(), ["Woof"]);
}

#[test]
fn the_non_virtual_interface() {
    assert_eq!(textbook::non_virtual_interface(), ["Report", "12 sold", "no refunds", "(end)"]);
}
