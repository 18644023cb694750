//! A call keeps every input borrowed until it is dropped, as a direct one does.

use vtabula::interface;

#[interface(dyn = DynText)]
trait Text {
    async fn find(&self, word: &str) -> usize;
    async fn edit(&mut self);
    fn matches(&self, word: &str) -> impl Iterator<Item = usize>;
}

fn future_outlives_argument(text: &dyn DynText) {
    let call;
    {
        let word = String::new();
        call = text.find(&word);
    }
}

fn future_outlives_object(text: Box<dyn DynText>) {
    let call = text.find("");
    drop(text);
}

fn two_edits(text: &mut dyn DynText) {
    let first = text.edit();
    let second = text.edit();
}

fn iterator_outlives_argument(text: &dyn DynText) {
    let matches;
    {
        let word = String::new();
        matches = text.matches(&word);
    }
}

fn iterator_is_not_static(text: &dyn DynText) -> Box<dyn Iterator<Item = usize>> {
    Box::new(text.matches(""))
}

fn main() {}
