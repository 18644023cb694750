//! Bounds that a signature implies inside a projection, which the caller's `K` then drops.

use vtabula::{PolyVec, interface};

trait Family {
    type Of<'s, T>;
}
impl Family for () {
    type Of<'s, T> = &'s str;
}
trait Label<'a> {}
#[derive(Clone)]
struct Hidden<'s>(&'s ());

#[interface]
trait Pick<K: Family> {
    fn of_receiver<'b>(&self, text: &'b str) -> K::Of<'_, &&'b ()>;
    fn of_dyn<'a, 'b>(&self, text: K::Of<'b, &'a &'b ()>, _: Option<(&dyn Label<'a>, &dyn Label<'b>)>) -> &'a str;
    fn hidden(&self, text: K::Of<'_, Hidden>, _: <K::Of<'_, ()> as Wrap<Hidden>>::Out) {}
}

trait Wrap<T> {
    type Out;
}
impl<S, T> Wrap<T> for S {
    type Out = Option<T>;
}

fn of_receiver<'a>(all: &'a PolyVec<dyn Pick<()>>, text: &str) -> &'a str {
    all.batch().of_receiver(text).into_vec()[0]
}

fn of_dyn(all: &PolyVec<dyn Pick<()>>, text: &str) -> &'static str {
    all.batch().of_dyn(text, None).into_vec()[0]
}

fn hidden(all: &PolyVec<dyn Pick<()>>) {
    all.batch().hidden("", None);
}

type Lasting<'a, K> = <K as Family>::Of<'a, &'static &'a ()>;

#[interface]
trait Keep<K: Family> {
    fn hidden(&self, text: Lasting<K>) -> &'static str;
    fn written(&self, text: Lasting<'_, K>) -> &'static str;
}

fn through_an_alias(all: &PolyVec<dyn Keep<()>>, text: &str) -> &'static str {
    all.batch().hidden(text).into_vec()[0]
}

fn through_an_alias_with_its_lifetime(all: &PolyVec<dyn Keep<()>>, text: &str) -> &'static str {
    all.batch().written(text).into_vec()[0]
}

/// Two calls on one element could each keep its `&mut`.
#[interface]
trait Lend<K: Family> {
    fn lend<'b>(&mut self, out: &mut Vec<&'b mut String>) -> K::Of<'static, &'b Hidden>;
}

fn main() {}
