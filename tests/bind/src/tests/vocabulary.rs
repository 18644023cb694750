use std::cell::{Cell, RefCell};
use std::sync::Arc;

use vtabula::cpp::{Exception, Init, Own};

use crate::vocabulary::*;

fn text(text: &str) -> Own<StdString> {
    StdString::from_bytes(text)
}

#[test]
fn an_optional_comes_from_and_goes_to_an_option() {
    assert_eq!([Some(8), Some(7), None].map(|n| half(n).to_option()), [Some(4), None, None]);
    assert_eq!(half(half(Some(8))).to_option(), Some(2));
    let some = Own::new(OptionalString::some(text("abc")));
    assert_eq!((length(&some), length(&Own::new(OptionalString::none()))), (3, -1));
    assert_eq!(some.to_option().unwrap().to_string_lossy(), "abc");
}

#[test]
fn an_override_returns_an_option() {
    struct Countdown(Cell<u8>);

    #[vtabula::cpp]
    impl LinesImpl for Countdown {
        fn next(&self) -> impl Init<OptionalString> {
            self.0.set(self.0.get() - 1);
            (self.0.get() > 0).then(|| text(&self.0.get().to_string()))
        }
    }

    let lines = Lines::subclass(Lines::new(), Countdown(Cell::new(3)));
    assert_eq!(lines.join().to_string_lossy(), "2;1;");
}

#[test]
fn a_pair_is_built_and_taken_apart() {
    let (name, number) = flip(&Own::new(PairIntString::from_parts(3, text("x")))).to_tuple();
    assert_eq!((name.to_string_lossy().as_str(), number), ("x", 3));
}

#[test]
fn a_map_is_searched_changed_and_walked() {
    let ages = ages();
    assert_eq!((ages.get_cloned(&text("Al")), ages.get_cloned(&text("Cy"))), (Some(9), None));
    unsafe {
        assert_eq!((ages.insert(text("Cy"), 1), ages.insert(text("Bo"), 8)), (true, false));
        assert_eq!((ages.remove(&text("Al")), ages.remove(&text("Al"))), (true, false));
        let all: Vec<_> = ages.iter().map(|(name, &age)| (name.to_string_lossy(), age)).collect();
        assert_eq!(all, [("Bo".to_owned(), 8), ("Cy".to_owned(), 1)]);
    }
    let names = Own::new(UnorderedMapIntString::new());
    unsafe { names.insert(2, text("two")) };
    assert_eq!((names.len(), names.contains_key(2), names.get(3).is_null()), (1, true, true));
    assert_eq!(at(&names, 2).to_vec(), names.get_cloned(2).unwrap().to_vec());
}

#[test]
fn a_shared_pointer_converts_to_one_to_a_base() {
    let derived = make();
    assert_eq!(look(&derived.to_const_base()), 4);
    assert_eq!((take(derived.to_base_in_place()), derived.use_count()), (42, 1));
    assert_eq!(take(make()), 41);
}

#[test]
fn a_closure_is_called_and_dropped_after_its_last_copy() {
    let (bus, factor) = (Own::new(Bus::new()), Arc::new(3));
    let captured = Arc::clone(&factor);
    let function = Own::new(FunctionFnInt::from_fn(move |n| n * *captured));
    bus.on(&*function);
    drop(function);
    assert_eq!((bus.send(5), Arc::strong_count(&factor)), (15, 2));
    bus.on(adder(1));
    assert_eq!((bus.send(5), Arc::strong_count(&factor)), (6, 1));
    assert_eq!((adder(2).call(3), Own::new(FunctionFnInt::new()).is_empty()), (5, true));
}

#[test]
fn a_closure_takes_and_returns_classes() {
    let edit = FunctionFnString::from_fn(|old: &StdString| text(&(old.to_string_lossy() + "b")));
    assert_eq!(twice(&Own::new(edit)).to_string_lossy(), "abb");
}

#[test]
fn a_closure_borrows_for_a_scope() {
    let seen = RefCell::new(Vec::new());
    FunctionFnLong::from_fn_scoped(|n| seen.borrow_mut().push(n), each);
    assert_eq!(seen.into_inner(), [1, 2]);
}

#[test]
fn a_closure_throws_and_an_empty_function_does() {
    let failing = Own::new(FunctionFn::from_fn(|| Err(Exception::new("no"))));
    assert_eq!(attempt(&failing).to_string_lossy(), "no");
    assert!(Own::new(FunctionFn::new()).call().is_err());
}

#[test]
fn a_string_is_one_type_in_every_module() {
    let text: Own<crate::everyday::StdString> = text("abc");
    assert_eq!(length(&Own::new(OptionalString::some(text))), 3);
}
