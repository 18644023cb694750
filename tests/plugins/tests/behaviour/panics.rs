//! These need a host and plugins that unwind.

use std::io::{self, Write};

use plugin_api::objects::{Failure, Node, Tree};
use plugin_api::standard::Standard;
use plugin_api::voices::Voice;
use plugin_tests::{call, load};
use vtabula::plugin::{Bag, Handle};

use crate::{assert_no_leak, panic_message, tree};

#[test]
fn a_panic_resumes_with_its_message() {
    let fail = load("first").function::<fn(Failure)>("fail").unwrap();
    assert_eq!(panic_message(|| fail.call((Failure::Literal,))), "a literal");
    assert_eq!(panic_message(|| fail.call((Failure::Formatted,))), "Formatted text");
    for failure in [Failure::Number, Failure::PayloadThatPanics] {
        assert_eq!(panic_message(|| fail.call((failure,))), "a panic whose payload is not text");
    }
}

#[test]
fn arguments_are_written_back_and_dropped() {
    let plugin = load("first");
    assert_no_leak(&plugin, || {
        let (node, mut log) = (tree(&plugin, "node"), vec!["before".to_owned()]);
        let message =
            panic_message(|| node.fail(Failure::Literal, &mut log, tree(&plugin, "owned")));
        assert_eq!((&*message, log.join(" ")), ("a literal", "before owned".to_owned()));
        assert_eq!(node.name(), "node");
    });
}

#[test]
fn a_panic_passes_through_each_library_in_turn() {
    let (first, second) = (load("first"), load("second"));
    let fail = first.function::<fn(Failure)>("fail").unwrap();
    let caught = tree(&second, "catcher").catch(&|| fail.call((Failure::Formatted,)));
    assert_eq!(caught.as_deref(), Some("Formatted text"));
    assert!(!std::thread::panicking());
}

#[test]
fn a_panic_in_drop_resumes_and_frees_the_object() {
    let plugin = load("first");
    assert_no_leak(&plugin, || {
        assert_eq!(panic_message(|| drop(tree(&plugin, "fragile"))), "it broke");
        let mut parent = tree(&plugin, "parent");
        parent.adopt(Box::new(Tree::new("fragile")));
        assert_eq!(panic_message(|| drop(parent)), "it broke");

        let names = ["a", "fragile", "b"];
        let bag: Bag<dyn Node> = names.into_iter().map(|name| tree(&plugin, name)).collect();
        assert_eq!(panic_message(|| drop(bag)), "it broke");

        let mut bag: Bag<dyn Node> = names.into_iter().map(|name| tree(&plugin, name)).collect();
        assert_eq!(panic_message(|| bag.retain(|node| node.name() == "b")), "it broke");
        bag.push(tree(&plugin, "c"));
        assert_eq!(bag.batch().name().into_vec(), ["b", "c"]);
    });
    // SAFETY: nothing of it is left.
    unsafe { plugin.unload() }.unwrap();
}

#[test]
fn a_panic_in_a_batch_drops_the_earlier_results() {
    let plugin = load("first");
    assert_no_leak(&plugin, || {
        let make = |level: u8| call!(plugin, voice(u32, f32) -> Box<dyn Voice>, (3, level.into()));
        let bag: Bag<dyn Voice> = (0..9).map(make).collect();
        assert_eq!(panic_message(|| bag.batch().describe(5.0).into_vec()), "level 5");
        assert_eq!(bag.batch().level().sum::<f32>(), 36.0);
    });
}

#[test]
fn an_error_that_panics_or_is_its_own_source_still_crosses() {
    #[derive(Debug)]
    enum Odd {
        Panics,
        Cyclic,
    }
    impl std::fmt::Display for Odd {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            assert!(matches!(self, Self::Cyclic), "no text");
            f.write_str("again")
        }
    }
    impl std::error::Error for Odd {
        fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
            Some(self)
        }
    }

    let library = call!(load("first"), standard() -> Box<dyn Standard>, ());
    assert_eq!(library.show(Box::new(Odd::Cyclic)), "again");
    let message = library.show(Box::new(Odd::Panics));
    assert_eq!(message, "an error that panicked when it was printed: no text");
}

#[test]
fn a_panic_in_a_lent_writer_returns_to_its_owner() {
    struct Broken;
    impl Write for Broken {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            panic!("no room for {} bytes", bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let write = load("first").function::<fn(&mut dyn Write, &str) -> io::Result<()>>("write_line");
    let (write, mut output) = (write.unwrap(), Vec::new());
    assert_eq!(panic_message(|| write.call((&mut Broken, "one"))), "no room for 3 bytes");
    write.call((&mut output, "two")).unwrap();
    assert_eq!(output, b"two\n");
}

/// To unwind would leave the caller with a value that the callee has freed.
#[test]
fn a_value_that_is_too_large_to_write_back_ends_the_process() {
    /// It has no bytes, but its form has one.
    #[derive(vtabula::Stable)]
    struct Marker;

    #[vtabula::interface(stable)]
    trait Flood {
        fn flood(&self, value: &mut (String, Box<[Marker]>)) {
            value.1 = Box::new([const { Marker }; usize::MAX]);
        }
    }
    impl Flood for () {}

    if std::env::var_os("FLOOD").is_some() {
        let handle = Handle::from(Box::new(()) as Box<dyn Flood>);
        let mut value = std::mem::ManuallyDrop::new(("text".to_owned(), Box::default()));
        panic_message(|| handle.flood(&mut value));
        return;
    }
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    child
        .args(["too_large_to_write_back", "--nocapture"])
        .env("FLOOD", "1")
        .env("RUST_BACKTRACE", "0");
    let output = child.output().unwrap();
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("capacity overflow"));
}
