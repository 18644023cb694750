//! Programs that build without `#[interface]`, and so must build with it, with no warning.

use std::process::Command;

use crate::rustc::{Scratch, succeed};

/// Builds and runs the program, once with `boxes` and once without.
#[track_caller]
fn run(program: &str) {
    for attribute in ["#[vtabula::interface]", "#[vtabula::interface(boxes)]"] {
        let (scratch, source) = (Scratch::new(), program.replace("#[interface]", attribute));
        succeed(scratch.command("rustc", "program", &source).arg("-Dwarnings"));
        succeed(&mut Command::new(scratch.path().join("program")));
    }
}

#[test]
fn only_a_cfg_that_applies_removes_a_method() {
    run(r#"
        #[interface]
        trait Probe {
            #[cfg_attr(false, doc(cfg(false)))]
            fn documented(&self) -> u8 { 1 }
            #[cfg_attr(true, cfg(false))]
            fn removed(&self) -> Missing;
            #[cfg_attr(false, cfg(false))]
            fn kept(&self) -> u8 { 2 }
            #[cfg_attr(true, inline, cfg_attr(true, cfg(false)))]
            fn twice(&self) -> u8 { 0 }
            #[cfg_attr(true, cfg_attr(false, cfg(false)))]
            fn twice(&self) -> u8 { 3 }
        }
        impl Probe for () {}
        fn main() {
            let all = vtabula::PolyVec::<dyn Probe>::from_iter([()]);
            assert_eq!(all.batch().documented().into_vec(), [1]);
            assert_eq!(all.batch().kept().into_vec(), [2]);
            assert_eq!(all.batch().twice().into_vec(), [3]);
        }
    "#);
}

#[test]
fn lint_levels_mean_what_they_do_without_the_attribute() {
    run(r#"
        //! A program.
        #![forbid(deprecated, unsafe_code, unused, missing_docs, missing_debug_implementations)]
        #![forbid(unreachable_pub, unused_qualifications, unused_lifetimes, trivial_casts)]
        #![forbid(elided_lifetimes_in_paths, explicit_outlives_requirements, unnameable_types)]
        #![deny(single_use_lifetimes, nonstandard_style)]

        /// A trait.
        #[interface]
        pub trait Scan {
            /// A method.
            #[expect(single_use_lifetimes)]
            fn width<'a>(&self, text: &'a str) -> usize { text.len() }
            /// A method.
            #[allow(non_snake_case)]
            fn Shout(&mut self, Loudly: bool) -> bool { Loudly }
            /// A method.
            #[deprecated]
            fn old(&self) {}
        }
        impl Scan for () {}

        /// A trait.
        #[interface]
        #[expect(non_camel_case_types)]
        pub trait lower_case<t> {
            /// A method.
            fn take(&self, value: t);
        }

        fn main() {
            let all = vtabula::PolyBag::<dyn Scan>::from_iter([()]);
            assert_eq!(all.batch().width("ab").into_vec(), [2]);
        }
    "#);
}

#[test]
fn a_function_constant_or_variant_may_have_the_name_of_a_trait() {
    run(r#"
        #![allow(non_snake_case, non_upper_case_globals)]
        #[interface]
        pub trait Parser { fn parse(&self, Parser: u8) -> u8 { Parser } }
        pub fn Parser() -> u8 { 1 }

        #[interface]
        pub trait Limit: Parser {}
        pub const Limit: u8 = 2;

        #[derive(PartialEq, Debug)]
        pub enum Role { Reader }
        #[interface]
        pub trait Reader {}
        use Role::*;

        impl Parser for () {}
        impl Limit for () {}
        fn main() {
            let all = vtabula::PolyVec::<dyn Limit>::from_iter([()]);
            assert_eq!(all.batch().parse(Parser() + Limit).into_vec(), [3]);
            assert_eq!(Reader, Role::Reader);
        }
    "#);
}

#[test]
fn inherited_types_that_the_trait_mentions_need_no_option() {
    run(r#"
        pub trait Fallible { type Error; }
        pub trait Clocked { type Tick; }

        #[interface]
        pub trait Lamp: Fallible { fn toggle(&mut self) -> Result<(), Self::Error>; }
        #[interface]
        pub trait Dimmer: Lamp + Send { fn last(&self) -> Option<<Self as Fallible>::Error> { None } }
        #[interface]
        pub trait Timer: Fallible + Clocked { fn now(&self) -> Result<Self::Tick, Self::Error>; }
        #[interface]
        pub trait Counter where Self: Fallible { fn fail(&self, _: &mut Vec<Self::Error>) {} }

        impl Fallible for u8 { type Error = char; }
        impl Clocked for u8 { type Tick = u8; }
        impl Lamp for u8 { fn toggle(&mut self) -> Result<(), char> { Err('x') } }
        impl Dimmer for u8 {}
        impl Timer for u8 { fn now(&self) -> Result<u8, char> { Ok(*self) } }

        fn main() {
            let mut dimmers = vtabula::PolyVec::<dyn Dimmer<Error = char>>::from_iter([0u8]);
            assert_eq!(dimmers.batch_mut().toggle().into_vec(), [Err('x')]);
            assert_eq!(dimmers.batch().last().into_vec(), [None]);
            let timers = vtabula::PolyVec::<dyn Timer<Error = char, Tick = u8>>::from_iter([7u8]);
            assert_eq!(timers.calls().now([0]).into_vec(), [Ok(7)]);
        }
    "#);
}

#[test]
fn implementors_need_not_state_the_bounds_that_signatures_imply() {
    run(r#"
        pub struct Session<'a, 'tree: 'a>(&'a &'tree str);
        #[interface]
        pub trait Pass<'a, 'tree, Node> {
            fn enter(&self, session: &Session<'a, 'tree>, _: &'tree Node) -> usize { session.0.len() }
        }
        impl<'a, 'tree, Node> Pass<'a, 'tree, Node> for () {}

        #[interface]
        pub trait Lend<'a> { type Loan; fn lend(&'a self) -> Self::Loan; }
        impl<'a, T: Copy> Lend<'a> for Option<T> { type Loan = Self; fn lend(&'a self) -> Self { *self } }

        #[interface]
        pub trait Both<'a, 'tree, Node>: Pass<'a, 'tree, Node> + Lend<'a, Loan = Option<u8>> {}
        impl<'a, 'tree, Node> Pass<'a, 'tree, Node> for Option<u8> {}
        impl<'a, 'tree, Node> Both<'a, 'tree, Node> for Option<u8> {}

        fn main() {
            let (text, node) = (&*String::from("abc"), 0);
            let all = vtabula::PolyVec::<dyn Pass<u8>>::from_iter([()]);
            assert_eq!(all.batch().enter(&Session(&text), &node).into_vec(), [3]);
        }
    "#);
}

#[test]
fn another_crates_trait_comes_in_as_the_error_advises() {
    run(r#"
        use std::hash::{DefaultHasher, Hasher};
        #[interface]
        trait Mine: Hasher { fn digest(&self) -> u64 { self.finish() } }
        impl<T: Hasher> Mine for T {}
        fn main() {
            let all = vtabula::PolyVec::<dyn Mine>::from_iter([DefaultHasher::new()]);
            assert_eq!(all.batch().digest().into_vec(), [DefaultHasher::new().finish()]);
        }
    "#);
}

#[test]
fn each_doctest_runs_once() {
    let source = "
        /// ```
        /// assert!(true);
        /// ```
        #[interface]
        pub trait Documented {
            /// ```
            /// assert!(true);
            /// ```
            fn batched(&self);
            #[cfg_attr(true, doc = \"```\\nassert!(true);\\n```\")]
            fn refused(self: Box<Self>);
        }";
    let count = |attribute| {
        let (scratch, source) = (Scratch::new(), source.replace("#[interface]", attribute));
        let mut rustdoc = scratch.command("rustdoc", "documented", &source);
        let list = succeed(rustdoc.args(["--test", "--test-args=--list"]));
        list.lines().filter(|line| line.ends_with(": test")).count()
    };
    assert_eq!(["", "#[vtabula::interface]", "#[vtabula::interface(boxes)]"].map(count), [3; 3]);
}
