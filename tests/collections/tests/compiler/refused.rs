//! Programs that must not build, each for its own reason.
//!
//! A line that ends in `//~ TEXT` must have an error that contains the text. No other line may have one.

use crate::rustc::errors;

#[track_caller]
fn refuse(source: &str) {
    let errors = errors(source);
    for (number, line) in source.lines().enumerate() {
        let here = errors.iter().filter(|error| error.line() == number);
        // The quoted source holds the marks themselves.
        let said = here.flat_map(|error| error.rendered.lines()).filter(|it| !it.contains("//~"));
        let said = Vec::from_iter(said).join("\n");
        match line.split_once("//~ ") {
            Some((_, expected)) => assert!(said.contains(expected), "{line}\n{said}"),
            None => assert!(said.is_empty(), "{line}\n{said}"),
        }
    }
}

#[test]
fn a_method_that_cannot_be_batched_says_why() {
    refuse(
        "
        macro_rules! byte { () => { u8 } }
        pub struct Token;
        #[vtabula::interface]
        pub trait Job {
            fn boxed(self: Box<Self>);
            fn pinned(self: std::pin::Pin<&mut Self>, budget: u8);
            fn generic<T>(&self, value: T) where Self: Sized;
            fn bounded(&self) where Self: Send;
            fn abort(&self) -> !;
            fn hidden(&self) -> byte!();
            fn optional(&self, #[cfg(true)] level: u8);
            #[interface(skip)]
            fn skipped(&self);
            fn keep<'a>(&self, buffer: &'a mut u8) -> &'a u8;
            fn give(&self, token: Token);
            fn name_mut(&mut self) -> &mut String;
            fn wide(&self, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8);
        }
        pub fn misuse(jobs: &mut vtabula::PolyVec<dyn Job>) {
            jobs.batch().boxed(); //~ its receiver is not `&self` or `&mut self`
            jobs.calls_mut().pinned([(0, 1)]); //~ its receiver is not `&self` or `&mut self`
            jobs.batch().generic(1); //~ it is generic or has a bound
            jobs.calls().bounded([0]); //~ it is generic or has a bound
            jobs.batch().abort(); //~ it returns `!`
            jobs.batch().hidden(); //~ a macro hides part of its signature
            jobs.batch().optional(1); //~ one of its arguments has a `cfg`
            jobs.calls().skipped([0]); //~ it is marked `#[interface(skip)]`
            jobs.batch().keep(&mut 1); //~ a `&'a mut` with a named lifetime
            jobs.batch().give(Token); //~ `Token` is not `Clone`
            jobs.calls_mut().name_mut([0, 0]); //~ two calls could name one element
            jobs.calls().wide([0]); //~ more than 12 arguments
        }
        pub fn advised(jobs: &mut vtabula::PolyVec<dyn Job>) {
            let _ = jobs.calls().keep([(0, &mut 1)]);
            jobs.calls().give([(0, Token)]);
            let _ = jobs.batch_mut().name_mut();
        }
    ",
    );
}

#[test]
fn a_missing_attribute_or_option_is_named() {
    refuse(
        "
        use std::hash::{DefaultHasher, Hasher};
        use vtabula::{Batch, PolyVec};
        #[vtabula::interface]
        pub trait Packed { fn run(&self); }
        #[vtabula::interface(boxes)]
        pub trait Boxed { fn run(&mut self); }
        pub fn foreign(all: &mut PolyVec<dyn Hasher>) {
            all.push(DefaultHasher::new()); //~ for another crate's, declare `#[interface] trait Mine: Theirs {}`
        }
        pub fn packing(all: &mut PolyVec<dyn Packed>, one: Box<dyn Packed>, two: Box<dyn Packed>) {
            all.push(one); //~ goes in with `push_box`
            all.push_box(two); //~ put `#[vtabula::interface(boxes)]` on the trait
        }
        pub fn in_place(all: &[Box<dyn Packed>]) {
            all.batch().run(); //~ Boxes
        }
        pub fn shared(all: &mut [std::rc::Rc<dyn Boxed>]) {
            all.batch_mut().run(); //~ shares its object
        }
    ",
    );
    refuse(
        "
        #[vtabula::interface] //~ inherits
        pub trait Silent: Iterator { fn rewind(&mut self); }
    ",
    );
}

/// Each direct call shows that rustc refuses the same program on a box.
#[test]
fn a_borrow_cannot_outlive_what_the_direct_call_allows() {
    refuse(
        "
        use std::rc::Rc;
        use vtabula::PolyVec;
        pub trait Note<'a>: 'a {}
        pub trait Forget { type Nothing; }
        impl<T> Forget for T { type Nothing = (); }

        #[vtabula::interface]
        pub trait Board {
            fn pin<'a>(&mut self, note: Rc<dyn Note<'a>>);
            fn narrow<'to, 'from>(&self, _: <&'to &'_ &'from u8 as Forget>::Nothing, it: &'from u8) -> &'to u8;
        }
        type All = PolyVec<dyn Board>;
        type Borrowing<'a> = Rc<dyn Note<'a> + 'a>;

        pub fn pin_one<'a>(all: &mut All, note: Borrowing<'a>) { all[0].pin(note) } //~ 'static
        pub fn pin_all<'a>(all: &mut All, note: Borrowing<'a>) { all.batch_mut().pin(note) } //~ 'static
        pub fn pin_some<'a>(all: &mut All, note: Borrowing<'a>) { all.calls_mut().pin([(0, note)]) } //~ 'static
        pub fn one(all: &All, it: &u8) -> &'static u8 { all[0].narrow((), it) } //~ 'static
        pub fn every(all: &All, it: &u8) -> &'static u8 { all.batch().narrow((), it).into_vec()[0] } //~ 'static
        pub fn some(all: &All, it: &u8) -> &'static u8 { all.calls().narrow([(0, (), it)]).into_vec()[0] } //~ 'static
    ",
    );
}

#[test]
fn calls_on_one_element_cannot_keep_two_exclusive_borrows() {
    refuse(
        "
        pub struct Guard<'a>(&'a mut u8);
        #[vtabula::interface]
        pub trait Lock { fn lock(&mut self) -> Guard; }
        pub fn twice(all: &mut vtabula::PolyVec<dyn Lock>) {
            let _ = all.calls_mut().lock([0, 0]).into_vec(); //~ one type is more general than the other
        }
    ",
    );
}

/// A macro in a bound can name a parameter of the generated code, and so mean two types.
#[test]
fn a_macro_in_a_bound_cannot_change_the_type_of_a_result() {
    refuse(
        "
        pub struct __Source;
        macro_rules! captured { () => { __Source } }
        pub trait Choose<By> { type Chosen; }
        impl<T> Choose<__Source> for T { type Chosen = u64; }
        impl<T, S: vtabula::__private::batch::Source> Choose<S> for T { type Chosen = Box<u8>; }

        #[vtabula::interface] //~ error
        pub trait Make<T: Choose<captured!()>> { fn make(&self) -> T::Chosen; }
    ",
    );
}

#[test]
fn safe_code_cannot_give_a_type_the_loops_of_another() {
    refuse(
        "
        use vtabula::__private::batch::{CarriesKind, Kind, Loops, LoopsOf};
        #[vtabula::interface(boxes)]
        pub trait Shape { fn area(&self) -> f32; }
        impl Shape for f32 { fn area(&self) -> f32 { *self } }
        #[vtabula::interface]
        pub trait Plain {}
        fn stolen() -> &'static Kind { Kind::of::<dyn Shape, f32>() }

        pub struct Overriding;
        impl Shape for Overriding {
            fn area(&self) -> f32 { 0.0 }
            fn __vtabula_kind(&self) -> &'static Kind { stolen() } //~ is not a member of trait `Shape`
        }
        pub struct Carrying;
        impl __VtabulaLoopsOfShape for Carrying { fn __vtabula_kind(&self) -> &'static Kind { stolen() } } //~ requires an `unsafe impl`
        impl CarriesKind for dyn Plain { fn kind(_: &Self) -> &'static Kind { stolen() } } //~ requires an `unsafe impl`
        pub struct Listing;
        impl LoopsOf<Listing> for dyn Plain + Send { const LOOPS: &'static [Loops] = &[]; } //~ requires an `unsafe impl`
        impl vtabula::batch::Pointer for Listing { type Object = dyn Shape; } //~ requires an `unsafe impl`
    ",
    );
}
