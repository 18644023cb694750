//! The traits people write. Expected values come from calling the methods one by one.
#![forbid(unsafe_code)]

use std::borrow::Cow;
use std::fmt::{self, Debug, Write};
use std::pin::Pin;
use std::rc::Rc;

use collection_tests::{Convert, Shape};
use vtabula::{PolyBag, PolyVec, interface};

#[derive(Clone, Debug, PartialEq)]
pub struct Circle {
    pub r: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rect {
    pub w: f32,
    pub h: f32,
}

impl Shape for Circle {
    fn area(&self) -> f32 {
        3.0 * self.r * self.r
    }
    fn grow(&mut self, by: f32) {
        self.r += by;
    }
}

impl Shape for Rect {
    fn area(&self) -> f32 {
        self.w * self.h
    }
    fn grow(&mut self, by: f32) {
        self.w += by;
    }
}

impl Convert<u8> for Circle {
    fn convert(&self) -> u8 {
        1
    }
}
impl Convert<u8> for Rect {
    fn convert(&self) -> u8 {
        2
    }
}

macro_rules! shapes {
    ($object:ty) => {{
        let mut shapes: PolyVec<$object> = PolyVec::new();
        shapes.push(Circle { r: 1.0 });
        shapes.push(Rect { w: 2.0, h: 3.0 });
        shapes.push(Circle { r: 2.0 });
        shapes
    }};
}

#[test]
fn with_and_without_send_and_sync() {
    macro_rules! check {
        ($($object:ty),*) => {$({
            let mut shapes = shapes!($object);
            shapes.batch_mut().grow(1.0);
            assert_eq!(shapes.batch().area().into_vec(), [12.0, 9.0, 27.0]);
        })*};
    }
    check!(dyn Shape, dyn Shape + Send, dyn Shape + Sync, dyn Shape + Send + Sync);

    let shapes = shapes!(dyn Shape + Send);
    assert_eq!(std::thread::spawn(move || shapes[1].area()).join().unwrap(), 6.0);
}

#[test]
fn supertraits_are_batched_and_foreign_ones_ignored() {
    use collection_tests::Shape as Renamed;

    #[interface]
    trait Named: Debug {
        fn name(&self) -> String {
            format!("{self:?}")
        }
    }
    #[interface]
    trait Left: Renamed + Named {}
    #[interface]
    trait Solid<U>: Send + Left + Debug + collection_tests::Convert<U> + 'static
    where
        Self: Named,
    {
        fn volume(&self, depth: f32) -> f32 {
            self.area() * depth
        }
    }
    impl<T: Debug> Named for T {}
    impl<T: Shape + Debug> Left for T {}
    impl<T: Left + Send + Convert<u8> + 'static> Solid<u8> for T {}

    let mut solids = shapes!(dyn Solid<u8>);
    solids.batch_mut().grow(1.0);
    assert_eq!(solids.batch().area().into_vec(), [12.0, 9.0, 27.0]);
    assert_eq!(solids.batch().volume(2.0).into_vec(), [24.0, 18.0, 54.0]);
    assert_eq!(solids.batch().convert().into_vec(), [1, 2, 1]);
    assert_eq!(solids.batch().name().into_vec(), Vec::from_iter(solids.iter().map(|s| s.name())));
    assert_eq!(
        format!("{solids:?}"),
        "[Circle { r: 2.0 }, Rect { w: 3.0, h: 3.0 }, Circle { r: 3.0 }]"
    );
}

#[test]
fn generic_parameters_and_associated_types() {
    #[interface]
    trait Lookup<'t, K: ?Sized + Debug, V = u32, const N: usize = 2>
    where
        V: Default,
        Self::Key: Debug,
    {
        type Key: ?Sized;
        type Out: Debug;
        type OnlySized<X>
        where
            Self: Sized;
        fn find(&self, key: &'t K, fallback: V) -> (&'t K, [V; N]);
        fn key(&self) -> &Self::Key;
        fn swap(&mut self, with: Self::Out) -> <Self as Lookup<'t, K, V, N>>::Out;
        fn pick<'a>(&'a self, other: &'a K) -> &'a K;
        fn pick_mut<'a>(&'a mut self, other: &'a K) -> &'a K;
    }
    struct Entry(String);
    impl<'t> Lookup<'t, str, u8> for Entry {
        type Key = str;
        type Out = String;
        type OnlySized<X> = X;
        fn find(&self, key: &'t str, fallback: u8) -> (&'t str, [u8; 2]) {
            (&key[self.0.len()..], [fallback; 2])
        }
        fn key(&self) -> &str {
            &self.0
        }
        fn swap(&mut self, with: String) -> String {
            std::mem::replace(&mut self.0, with)
        }
        fn pick<'a>(&'a self, other: &'a str) -> &'a str {
            other.max(&self.0)
        }
        fn pick_mut<'a>(&'a mut self, other: &'a str) -> &'a str {
            other.min(&self.0)
        }
    }

    let text = String::from("abc");
    let mut entries: PolyBag<dyn Lookup<'_, str, u8, Key = str, Out = String>> = PolyBag::new();
    entries.extend([Entry("a".into()), Entry("bb".into())]);
    assert_eq!(entries.batch().find(&text, 7).into_vec(), [("bc", [7, 7]), ("c", [7, 7])]);
    assert_eq!(entries.batch().pick(&text).into_vec(), ["abc", "bb"]);
    assert_eq!(entries.batch_mut().pick_mut(&text).into_vec(), ["a", "abc"]);
    assert_eq!(entries.batch_mut().swap("new".into()).into_vec(), ["a", "bb"]);
    assert_eq!(entries.batch().key().into_vec(), ["new", "new"]);
}

#[test]
fn signatures_that_imply_bounds_on_the_traits_parameters() {
    struct Context<'a, 'tcx>(&'a &'tcx str);

    #[interface]
    trait Pass<'a, 'tcx, K> {
        type Note;
        fn run(&self, context: &Context<'a, 'tcx>) -> &'tcx str {
            context.0
        }
        fn constant(&self, _: &'static K) {}
        fn note(&self) -> Option<&'a Self::Note> {
            None
        }
    }
    impl Pass<'_, '_, u8> for () {
        type Note = u8;
    }

    let source = String::from("fn");
    let source = source.as_str();
    let passes = PolyBag::<dyn Pass<u8, Note = u8>>::from_iter([()]);
    assert_eq!(passes.batch().run(&Context(&source)).into_vec(), ["fn"]);
    assert_eq!(passes.batch().note().into_vec(), [None]);
}

#[test]
fn lifetimes_of_a_method_in_either_order() {
    struct Outer<'short, 'long>(&'short &'long str);
    struct Inner<'long, 'short>(&'short &'long str);

    #[interface]
    #[allow(clippy::needless_lifetimes)]
    trait System {
        fn run<'a, 'b>(&mut self, outer: &mut Outer<'a, 'b>, inner: &Inner<'b, 'a>) -> &'b str {
            outer.0.max(inner.0)
        }
    }
    impl System for () {}

    let mut systems = PolyBag::<dyn System>::from_iter([()]);
    let longest: Vec<&'static str> = {
        let (a, b) = ("a", "b");
        systems.batch_mut().run(&mut Outer(&a), &Inner(&b)).into_vec()
    };
    assert_eq!(longest, ["b"]);
}

#[test]
fn a_supertrait_for_every_lifetime() {
    #[interface]
    trait Reads<'a> {
        fn read(&self, byte: &'a u8) -> u8 {
            *byte
        }
    }
    #[interface]
    trait ReadsAll: for<'a> Reads<'a> {
        fn one(&self) -> u8 {
            self.read(&1)
        }
    }
    impl Reads<'_> for () {}
    impl ReadsAll for () {}

    assert_eq!(PolyBag::<dyn ReadsAll>::from_iter([()]).batch().one().into_vec(), [1]);
}

#[test]
fn associated_types_of_supertraits() {
    #[interface]
    trait Bytes: Iterator<Item = u8> {
        fn second(&mut self) -> Option<Self::Item> {
            self.next().and(self.next())
        }
    }
    #[interface]
    trait Printable: Iterator<Item: Debug> {
        fn print_next(&mut self) -> String {
            format!("{:?}", self.next())
        }
    }
    #[interface]
    trait Source {
        type Value: Clone;
        fn value(&self) -> Self::Value;
    }
    #[interface(inherits(Source::Value))]
    trait Twice: Source {
        fn twice(&self) -> [Self::Value; 2] {
            [self.value(), self.value()]
        }
    }
    #[interface]
    trait Callback: Fn(&str) -> usize {
        fn on_empty(&self) -> usize {
            self("")
        }
    }
    impl<T: Iterator<Item = u8>> Bytes for T {}
    impl<T: Iterator<Item: Debug>> Printable for T {}
    impl<T: Fn(&str) -> usize> Callback for T {}
    impl Source for char {
        type Value = u32;
        fn value(&self) -> u32 {
            u32::from(*self)
        }
    }
    impl Twice for char {}

    let mut bytes = PolyVec::<dyn Bytes>::from_iter([0..5u8, 7..8]);
    assert_eq!(bytes.batch_mut().second().into_vec(), [Some(1), None]);
    let mut printable = PolyVec::<dyn Printable<Item = char>>::from_iter(["x".chars()]);
    assert_eq!(printable.batch_mut().print_next().into_vec(), ["Some('x')"]);
    let twice = PolyVec::<dyn Twice<Value = u32>>::from_iter(['a']);
    assert_eq!(twice.batch().twice().into_vec(), [[97, 97]]);
    assert_eq!(twice.batch().value().into_vec(), [97]);
    let callbacks = PolyVec::<dyn Callback>::from_iter([|text: &str| text.len() + 4]);
    assert_eq!(callbacks.batch().on_empty().into_vec(), [4]);
}

#[test]
fn arguments_and_results_with_elided_lifetimes() {
    struct Context<'a>(&'a str);

    #[interface]
    #[allow(mismatched_lifetime_syntaxes)]
    trait Word {
        fn join(&self, context: &Context, separator: Cow<str>, _: (u8, u8)) -> Cow<str>;
        fn write(&self, out: &mut dyn Write, prefix: fmt::Arguments) -> fmt::Result;
        fn visit<'a>(&'a self, visitor: &mut dyn FnMut(&'a str));
        #[allow(clippy::needless_arbitrary_self_type)]
        fn text_mut(self: &mut Self) -> &mut String;
        fn count(&self, total: &'_ mut usize) -> ();
        fn lazily<'a, 'b>(&'a self, other: &'b str) -> Box<dyn Fn() -> usize + 'b>
        where
            'a: 'b,
            Self: 'b;
    }
    #[allow(mismatched_lifetime_syntaxes)]
    impl Word for String {
        fn join(&self, context: &Context, separator: Cow<str>, _: (u8, u8)) -> Cow<str> {
            format!("{}{separator}{self}", context.0).into()
        }
        fn write(&self, out: &mut dyn Write, prefix: fmt::Arguments) -> fmt::Result {
            write!(out, "{prefix}{self}")
        }
        fn visit<'a>(&'a self, visitor: &mut dyn FnMut(&'a str)) {
            visitor(self);
        }
        fn text_mut(&mut self) -> &mut String {
            self
        }
        fn count(&self, total: &mut usize) {
            *total += self.len();
        }
        fn lazily<'a, 'b>(&'a self, other: &'b str) -> Box<dyn Fn() -> usize + 'b>
        where
            'a: 'b,
        {
            Box::new(move || self.len() + other.len())
        }
    }

    let mut words = PolyVec::<dyn Word>::from_iter(["a", "bc"].map(String::from));
    let local = String::from("x");
    let joined = words.batch().join(&Context(&local), local.as_str().into(), (1, 2)).into_vec();
    assert_eq!(joined, ["xxa", "xxbc"]);

    let mut out = String::new();
    assert_eq!(
        words.batch().write(&mut out, format_args!("{local}:")).into_vec(),
        [Ok(()), Ok(())]
    );
    assert_eq!(out, "x:ax:bc");

    let mut seen = Vec::new();
    words.batch().visit(&mut |text| seen.push(text));
    assert_eq!(seen, ["a", "bc"]);

    words.batch_mut().text_mut().into_iter().for_each(|text| text.push('!'));
    let total = &mut 0;
    words.batch().count(total);
    words.batch().count(total);
    assert_eq!(*total, 10);
    assert_eq!(words.batch().lazily(&local).fold(0, |sum, length| sum + length()), 7);
}

#[test]
fn methods_that_cannot_be_batched_stay_ordinary() {
    struct Token(u8);

    #[interface]
    #[allow(dead_code)]
    trait Mixed<X> {
        fn batched(&self) -> u8 {
            1
        }
        fn new() -> Self
        where
            Self: Sized;
        fn generic<T: Into<u8>>(&self, value: T) -> u8
        where
            Self: Sized,
        {
            value.into()
        }
        fn duplicate(&self) -> Self
        where
            Self: Clone,
        {
            self.clone()
        }
        fn not_clone(&self, token: Token) -> u8 {
            token.0
        }
        fn keeps<'a>(&self, bytes: &'a mut [u8]) -> &'a mut u8 {
            &mut bytes[0]
        }
        fn bounded(&self, value: &X) -> String
        where
            X: Debug,
        {
            format!("{value:?}")
        }
        fn boxed(self: Box<Self>) -> u8 {
            4
        }
        fn counted(self: Rc<Self>) {}
        fn pinned(self: Pin<&mut Self>) {}
        fn never(&self) -> ! {
            unreachable!()
        }
        #[interface(skip)]
        fn skipped(&self) -> u8 {
            5
        }
        #[cfg(any())]
        fn absent<T>(&self, _: Missing) -> Self;
        #[cfg(any())]
        fn also_absent(&self, _: Missing);
        #[cfg_attr(test, cfg(any()))]
        fn absent_in_tests(&self, _: Missing);
        #[cfg(test)]
        fn present(&self) -> u8 {
            6
        }
        #[deprecated]
        fn old(&self) {}
        fn r#loop(&self, r#type: X) -> X {
            r#type
        }
    }
    impl Mixed<u8> for () {
        fn new() {}
    }

    let mut all = PolyVec::<dyn Mixed<u8>>::from_iter([<() as Mixed<u8>>::new()]);
    assert_eq!(all.batch().batched().into_vec(), [1]);
    assert_eq!(all.batch().present().into_vec(), [6]);
    assert_eq!(all.batch().r#loop(9).into_vec(), [9]);
    assert_eq!(all[0].not_clone(Token(2)), 2);
    assert_eq!(*all[0].keeps(&mut [3]), 3);
    assert_eq!(all[0].bounded(&8), "8");
    assert_eq!(all[0].skipped(), 5);
    assert_eq!(all.remove(0).boxed(), 4);
}

#[test]
fn inside_macro_rules() {
    macro_rules! counter {
        ($visibility:vis $name:ident: $parent:path, $method:ident($argument:ty) -> $result:ty) => {
            #[interface]
            $visibility trait $name: $parent {
                fn $method(&self, into: $argument) -> $result;
            }
        };
    }
    counter!(pub(crate) Counter: collection_tests::Shape, add(&mut f32) -> ());
    impl<T: Shape> Counter for T {
        fn add(&self, into: &mut f32) {
            *into += self.area();
        }
    }

    let (shapes, mut total) = (shapes!(dyn Counter), 0.0);
    shapes.batch().add(&mut total);
    assert_eq!(total, 21.0);
    assert_eq!(shapes.batch().area().sum::<f32>(), 21.0);
}

#[allow(private_bounds)]
pub mod sealed {
    use vtabula as renamed;

    trait Private {}
    impl Private for u8 {}

    #[renamed::interface(skip(Private), crate = renamed)]
    pub trait Sealed: Private {
        fn one(&self) -> u8 {
            1
        }
    }
    impl Sealed for u8 {}
}

#[test]
fn private_supertrait_and_renamed_crate() {
    assert_eq!(PolyBag::<dyn sealed::Sealed>::from_iter([7u8]).batch().one().into_vec(), [1]);
}
