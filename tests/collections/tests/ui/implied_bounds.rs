//! A loop may assume the bounds that a signature implies, so its caller has to prove them.

#[vtabula::interface]
trait Shorten {
    fn by_argument<'a, 'b>(&self, _: Option<&'a &'b ()>, text: &'b str) -> &'a str;
    fn by_result<'a, 'b>(&mut self, text: &'b str) -> (&'a str, Option<&'a &'b ()>);
}

fn by_argument(all: &vtabula::PolyVec<dyn Shorten>, text: &str) -> &'static str {
    all.batch().by_argument(None, text).into_vec()[0]
}

fn by_result(all: &mut vtabula::PolyVec<dyn Shorten>, text: &str) -> &'static str {
    all.batch_mut().by_result(text).into_vec()[0].0
}

fn main() {}
