use vtabula::{PolyVec, interface};

#[interface]
trait Word {
    fn text(&self) -> &str;
    fn edit(&mut self) -> &mut String;
    fn remember(&mut self, text: &'static str);
    fn longer<'a>(&'a self, other: &'a str) -> &'a str;
    unsafe fn unchecked(&self);
}

fn mutate_through_shared(words: &mut PolyVec<dyn Word>) {
    words.batch().edit();
}

fn results_outlive_elements(words: &mut PolyVec<dyn Word>) -> usize {
    let texts = words.batch().text().into_vec();
    words.clear();
    texts.len()
}

fn two_mutable_results(words: &mut PolyVec<dyn Word>) -> usize {
    let view = words.batch_mut();
    let (first, second) = (view.edit(), view.edit());
    first.count() + second.count()
}

fn short_argument(words: &mut PolyVec<dyn Word>, text: &str) {
    words.batch_mut().remember(text);
}

fn results_outlive_argument(words: &PolyVec<dyn Word>) -> Vec<&str> {
    let other = String::new();
    words.batch().longer(&other).into_vec()
}

fn borrowed_element(words: &mut PolyVec<dyn std::any::Any>, text: &str) {
    words.push(text);
}

fn no_unsafe_block(words: &PolyVec<dyn Word>) {
    words.batch().unchecked();
}

fn main() {}
