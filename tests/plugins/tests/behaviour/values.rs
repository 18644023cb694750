use plugin_api::objects::{Counter, Node};
use plugin_api::standard::{self, Library, Standard};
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
fn standard_types_cross() {
    let plugin = load("first");
    crate::assert_no_leak(&plugin, || {
        let library = call!(plugin, standard() -> Box<dyn Standard>, ());
        assert_eq!(standard::exercise(&*library), standard::exercise(&Library));
    });
}

#[test]
fn a_plugin_with_the_hosts_allocator_takes_buffers_as_they_are() {
    let append = load("second").function::<fn(String, &mut String) -> (usize, String)>("append");
    let (append, mut output) = (append.unwrap(), String::with_capacity(100));
    let (line, output_address) = (String::from("line"), output.as_ptr().addr());
    let line_address = line.as_ptr();
    let (address_in_plugin, line) = append.call((line, &mut output));
    assert_eq!((address_in_plugin, line.as_ptr()), (output_address, line_address));
    assert_eq!((&*output, output.capacity()), ("line", 100));

    append.call((line.repeat(100), &mut output));
    assert_eq!(output, line.repeat(101), "the plugin has grown the host's buffer");
}

#[test]
fn plugins_with_and_without_the_hosts_allocator_call_each_other() {
    let mut values = call!(load("second"), workbench() -> Box<dyn Values>, ());
    let seen = call!(load("first"), exercise(&mut dyn Values) -> Vec<String>, (&mut *values,));
    assert_eq!(seen, expected());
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

#[test]
fn a_functions_closures_take_objects_and_two_arguments() {
    let mut seen = Vec::new();
    let is_equal = call!(
        load("first"),
        each_node(
            &mut dyn FnMut(usize, &(dyn Node + 'static)),
            &dyn Fn(&str, &[u8]) -> bool,
        ) -> bool,
        (&mut |at, node| seen.push((at, node.name())), &|text, bytes| text.as_bytes() == bytes)
    );
    assert_eq!((is_equal, seen), (true, vec![(7, "visited".to_owned())]));
}

/// rustc would refuse a constant that recursed through this many definitions.
#[test]
fn a_long_chain_of_types_crosses() {
    macro_rules! chain {
        ($last:ident) => {
            #[derive(vtabula::Stable)]
            struct $last;
        };
        ($name:ident $next:ident $($rest:ident)*) => {
            #[derive(vtabula::Stable)]
            struct $name(Option<Box<$next>>);
            chain!($next $($rest)*);
        };
    }
    chain!(A B C D E F G H I J K L M N O P Q R S T U V W X Y Z Aa Ab Ac Ad Ae Af Ag Ah Ai Aj Ak Al Am An);

    #[vtabula::interface(stable)]
    trait Echo {
        fn echo(&self, value: A) -> A {
            value
        }
    }
    impl Echo for () {}
    let handle = Handle::from(Box::new(()) as Box<dyn Echo>);
    assert!(handle.echo(A(Some(Box::new(B(None))))).0.is_some_and(|next| next.0.is_none()));
}

#[test]
fn an_enum_with_padding_is_not_one_with_a_wider_discriminant() {
    macro_rules! counter_with {
        ($($repr:tt)*) => {{
            #[derive(vtabula::Stable)]
            #[repr($($repr)*)]
            enum Start { Zero, One }
            assert_eq!((size_of::<Start>(), align_of::<Start>()), (4, 4));
            let make = load("first").function::<fn(&Start) -> Box<dyn Counter + Send + Sync>>("counter");
            make.map(|make| make.call((&Start::One,)).add(1))
        }};
    }
    assert_eq!(counter_with!(u32).unwrap(), 2);
    assert!(counter_with!(u8, align(4)).unwrap_err().to_string().contains("enum `Start`"));
}

#[test]
fn unusual_spellings_cross() {
    #[derive(vtabula::Stable)]
    enum Part {
        Abi([u8; Self::LEN]),
    }
    impl Part {
        const LEN: usize = 2;
    }

    #[vtabula::interface(stable)]
    trait Split {
        fn split(&self, part: Part, visit: &dyn for<'a> Fn(&'a [u8], &'a [u8]) -> u8) -> u8 {
            let Part::Abi(bytes) = part;
            visit(&bytes[..1], &bytes[1..])
        }
    }
    impl Split for () {}
    let handle = Handle::from(Box::new(()) as Box<dyn Split>);
    assert_eq!(handle.split(Part::Abi([3, 4]), &|left, right| left.max(right)[0]), 4);
}
