//! Closures, ranges and bridges. Each way is made ready, and then sums twice each of `0..turns`.

use std::hint::black_box;

use declared::*;
use vtabula::cpp::{Class, Own};

#[vtabula::cpp]
unsafe mod declared {
    use vtabula::cpp::Own;

    #[cpp(size = 32, align = 8, sync)]
    pub struct Function;

    impl Function {
        #[cpp(closure = "function_from_fn")]
        pub safe fn from_fn(closure: fn(i64) -> i64) -> Self;
        #[cpp(constructor, shim = "function_lambda")]
        pub safe fn lambda(factor: i64) -> Self;
        #[cpp(shim = "function_drop")]
        fn drop(&mut self);
        #[cpp(shim = "measured_function_calls")]
        pub safe fn calls(&self, turns: i64) -> i64;
    }

    #[cpp(size = 24, align = 8)]
    pub struct List;

    impl List {
        #[cpp(constructor, shim = "list_new")]
        pub safe fn new(length: i64) -> Self;
        #[cpp(shim = "list_drop")]
        fn drop(&mut self);
        #[cpp(range = "list_iter")]
        pub safe fn iter(&self) -> impl Iterator<Item = &i64>;
        #[cpp(shim = "measured_cpp_walk")]
        pub safe fn cpp_walk(&self) -> i64;
        #[cpp(shim = "measured_cpp_walk_by_calls")]
        pub safe fn cpp_walk_by_calls(&self) -> i64;
    }

    #[cpp(size = 24, align = 8)]
    pub struct Array;

    impl Array {
        #[cpp(constructor, shim = "array_new")]
        pub safe fn new(length: i64) -> Self;
        #[cpp(shim = "array_drop")]
        fn drop(&mut self);
        #[cpp(range = "array_iter")]
        pub safe fn iter(&self) -> impl Iterator<Item = i64>;
        #[cpp(shim = "measured_cpp_visit")]
        pub safe fn cpp_visit(&self, visit: extern "C" fn(&mut i64, i64)) -> i64;
    }

    #[cpp(size = 16, align = 8)]
    pub struct Optional;

    pub struct Finder;

    impl Finder {
        #[cpp(virtual)]
        fn drop(&mut self);
        #[cpp(pure, const, bridge = "finder_find")]
        pub safe fn find(&self, hint: Optional) -> i64;
        #[cpp(shim = "measured_finder_calls")]
        pub safe fn calls(&self, turns: i64) -> i64;
    }

    #[cpp(shim = "new_finder")]
    pub safe fn new_finder(factor: i64) -> Own<Finder>;
}

struct Times(i64);

#[vtabula::cpp]
impl FinderImpl for Times {
    fn find(&self, hint: &Optional) -> i64 {
        // SAFETY: the callers pass a value, which libstdc++ keeps first.
        unsafe { hint.as_ptr().cast::<i64>().read() }.wrapping_mul(self.0)
    }
}

#[unsafe(no_mangle)]
#[inline(never)]
fn measured_rust_walk(list: &List) -> i64 {
    let mut sum = 0i64;
    for item in list {
        sum = sum.wrapping_add(*item);
    }
    sum
}

/// The body of a loop over an array. It is a call, so that neither compiler turns the loop into vector code.
type Visit = extern "C" fn(&mut i64, i64);

extern "C" fn add(sum: &mut i64, item: i64) {
    *sum = sum.wrapping_add(item);
}

#[unsafe(no_mangle)]
#[inline(never)]
fn measured_rust_visit(array: &Array, visit: Visit) -> i64 {
    let mut sum = 0;
    for item in array {
        visit(&mut sum, item);
    }
    sum
}

fn calls_elsewhere(function: &Function, turns: i64) -> i64 {
    std::thread::scope(|scope| scope.spawn(|| function.calls(turns)).join().unwrap())
}

/// Each job and its ways, of which the first is C++ alone.
pub const JOBS: [(&str, &[&str]); 4] = [
    ("closure", &["lambda", "from-fn", "from-fn-elsewhere", "from-fn-scoped", "scoped-elsewhere"]),
    ("range", &["cpp-for", "cpp-call-per-step", "rust-for"]),
    ("array", &["cpp-visit", "rust-visit"]),
    ("bridge", &["cpp-override", "rust-override"]),
];

pub fn prepare(way: &str, turns: i64) -> Box<dyn Fn()> {
    let factor = black_box(2i64);
    let times = move |value: i64| value.wrapping_mul(factor);
    let calls = |function: Own<Function>| -> Box<dyn Fn() -> i64> {
        Box::new(move || function.calls(turns))
    };
    let finds =
        |finder: Own<Finder>| -> Box<dyn Fn() -> i64> { Box::new(move || finder.calls(turns)) };
    let walks = |walk: fn(&List) -> i64| -> Box<dyn Fn() -> i64> {
        let list = Own::new(List::new(turns));
        Box::new(move || factor * walk(&list))
    };
    let visits = |walk: fn(&Array, Visit) -> i64| -> Box<dyn Fn() -> i64> {
        let array = Own::new(Array::new(turns));
        Box::new(move || factor * walk(&array, black_box(add)))
    };
    let sum = match way {
        "lambda" => calls(Own::new(Function::lambda(factor))),
        "from-fn" => calls(Own::new(Function::from_fn(times))),
        "from-fn-elsewhere" => {
            let function = Own::new(Function::from_fn(times));
            // This makes another thread than the measured one the closure's first caller.
            function.calls(1);
            Box::new(move || calls_elsewhere(&function, turns))
        }
        "from-fn-scoped" => Box::new(move || Function::from_fn_scoped(times, |it| it.calls(turns))),
        "scoped-elsewhere" => {
            Box::new(move || Function::from_fn_scoped(times, |it| calls_elsewhere(it, turns)))
        }
        "cpp-for" => walks(List::cpp_walk),
        "cpp-call-per-step" => walks(List::cpp_walk_by_calls),
        "rust-for" => walks(measured_rust_walk),
        "cpp-visit" => visits(Array::cpp_visit),
        "rust-visit" => visits(measured_rust_visit),
        "cpp-override" => finds(new_finder(factor)),
        "rust-override" => finds(Finder::subclass(Times(factor)).upcast()),
        _ => panic!("no way is named `{way}`"),
    };
    Box::new(move || assert_eq!(sum(), turns * (turns - 1)))
}
