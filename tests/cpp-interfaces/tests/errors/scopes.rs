use std::cell::Cell;

use vtabula::cpp::Own;

#[vtabula::cpp]
unsafe mod classes {
    pub struct Visitor;

    impl Visitor {
        #[cpp(pure)]
        pub safe fn see(&self, id: i32) -> bool;
    }

    #[cpp(size = 32, align = 8)]
    pub struct Filter;

    impl Filter {
        #[cpp(closure = "filter_from_fn")]
        pub safe fn from_fn(closure: fn(&i32) -> bool) -> Self;
        #[cpp(shim = "filter_drop")]
        fn drop(&mut self);
        #[cpp(range = "filter_iter")]
        pub safe fn iter(&self) -> impl Iterator<Item = &i32>;
    }
}

use classes::{Filter, Visitor};

struct Among<'a>(&'a [i32]);

#[vtabula::cpp]
impl classes::VisitorImpl for Among<'_> {
    fn see(&self, id: i32) -> bool {
        self.0.contains(&id)
    }
}

fn a_borrowing_value_on_the_heap(ids: &[i32]) {
    Visitor::subclass(Among(ids));
}

fn an_object_leaves_its_scope() -> &'static Visitor {
    Visitor::subclass_scoped(Among(&[]), |visitor| &**visitor)
}

fn a_borrowing_closure_on_the_heap(ids: &[i32]) {
    Own::new(Filter::from_fn(move |id| ids.contains(id)));
}

fn a_function_leaves_its_scope() -> &'static Filter {
    Filter::from_fn_scoped(|_| true, |filter| filter)
}

fn an_argument_leaves_its_call(kept: &std::sync::Mutex<Vec<&'static i32>>) {
    Filter::from_fn_scoped(|id| kept.lock().map(|mut ids| ids.push(id)).is_ok(), |_| ());
}

fn an_item_outlives_its_range(filter: Own<Filter>) -> i32 {
    let first = filter.iter().next();
    drop(filter);
    *first.unwrap()
}

fn a_closure_that_is_not_sync(seen: &Cell<bool>) {
    Filter::from_fn_scoped(|_| seen.replace(true), |_| ());
}

fn main() {}
