use plugin_api::values::{Values, Workbench, exercise};
use plugin_tests::{call, load};
use vtabula::plugin::Handle;

fn expected() -> Vec<String> {
    exercise(&mut Workbench::default())
}

#[test]
fn the_host_calls_a_plugins_box() {
    let mut values = call!(load("first"), workbench() -> Box<dyn Values>, ());
    assert_eq!(exercise(&mut *values), expected());
}

#[test]
fn the_host_calls_a_plugins_handle() {
    let mut values = call!(load("first"), workbench() -> Handle<dyn Values>, ());
    assert_eq!(exercise(&mut values), expected());
}

#[test]
fn a_plugin_calls_the_hosts_object() {
    let seen = call!(
        load("first"),
        exercise(&mut dyn Values) -> Vec<String>,
        (&mut Workbench::default(),)
    );
    assert_eq!(seen, expected());
}

#[test]
fn a_plugin_calls_another_through_the_host() {
    let mut values = call!(load("first"), workbench() -> Box<dyn Values>, ());
    let seen = call!(load("first"), exercise(&mut dyn Values) -> Vec<String>, (&mut *values,));
    assert_eq!(seen, expected());
}

#[test]
fn all_memory_goes_back() {
    let plugin = load("first");
    crate::assert_no_leak(&plugin, || {
        let mut values = call!(plugin, workbench() -> Box<dyn Values>, ());
        exercise(&mut *values);
        call!(plugin, exercise(&mut dyn Values) -> Vec<String>, (&mut *values,));
    });
}

#[test]
fn a_function_borrows_anew_at_each_call() {
    let join =
        load("first").function::<fn(&[&str], Option<&str>, &mut String, usize)>("join").unwrap();
    let mut output = String::new();
    for count in 1..3 {
        let word = count.to_string();
        join.call((&["a", &word], Some(&word), &mut output, count));
    }
    assert_eq!(output, "a11a22a22");
}

#[test]
fn a_function_takes_closures() {
    let (mut words, base) = (Vec::new(), 10);
    let score = call!(
        load("first"),
        each_word(&str, &mut dyn FnMut(&str), &dyn Fn(u32, u32) -> u32) -> u32,
        ("two words", &mut |word| words.push(word.to_owned()), &|a, b| a * base + b)
    );
    assert_eq!((score, words), (34, vec!["two".to_owned(), "words".to_owned()]));
}
