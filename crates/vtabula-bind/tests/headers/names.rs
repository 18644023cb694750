//! The names in a request: what they find, and what the user is told of one that finds nothing.

use vtabula_bind::Builder;

use crate::scratch;

const HEADER: &str = "namespace geo {
  struct Random { static void seed(int); template <class T> T next(); private: void step(); };
  template <class T = int> struct Index { typename T::Key key; void clear(); };
  template <class T = int> struct Heap {
    Heap(const char*);
    virtual void push(const T&);
    void pop(T&), fill(T*);
    template <class U> void scan(U*);
  };
  struct Point;
  void place(int count, Point* target, Point*);
}";

fn builder(test: &str) -> Builder {
    Builder::new("ffi").header(scratch(&format!("names-{test}.h"), HEADER))
}

#[test]
fn naming_a_member_function_binds_its_class() {
    let members =
        builder("member").function("geo::Random::seed").function("geo::Heap<long>::pop(long&)");
    let rust = members.generate().unwrap().rust;
    assert!(rust.contains("pub fn seed(arg0: i32)"), "{rust}");
    assert!(rust.contains("pub fn pop(&self, arg0: *mut i64)"), "{rust}");
}

#[test]
fn each_wrong_name_is_explained_in_one_error() {
    let request = builder("mistakes")
        .class("geo::Heap")
        .class("geo::Heap<geo::Pont>")
        .class("geo::Index<int>")
        .function("geo::Random::sead")
        .function("geo::Random::step")
        .function("geo::Heap<int>::scan")
        .function("geo::Index::clear")
        .annotate("geo::Heap::push", |it| it.safe())
        .annotate("geo::Random::next", |it| it.safe())
        .annotate("geo::place", |it| it.non_null("to"));
    let message = request.generate().unwrap_err().to_string();
    let expected = [
        "`geo::Heap` is a template: give its arguments",
        "`geo::Heap<geo::Pont>` cannot be instantiated",
        "clang: no member named 'Pont' in namespace 'geo'",
        "`geo::Index<int>` cannot be instantiated",
        "clang: type 'int' cannot be used prior to '::'",
        "the headers declare no method `geo::Random::sead`; did you mean `geo::Random::seed(int)`",
        "`geo::Random::step` is private",
        "`geo::Heap<int>::scan` picks no one instance of the template",
        "`geo::Index` is a template: give its arguments",
        "`geo::Random::next` matches no named instance of the template",
        "`geo::place` has no pointer `to`; it has `2`, `target`",
    ];
    assert_eq!(message.lines().count(), expected.len(), "{message}");
    for (line, start) in message.lines().zip(expected) {
        assert!(line.starts_with(start), "{message}");
    }
}

#[test]
fn the_annotations_that_the_docs_advise_make_a_template_instance_safe() {
    let mut heap = builder("advice")
        .function("geo::Heap<long>::scan<char>(char *)")
        .function("geo::Heap<long>::scan(short *)")
        .annotate("geo::Heap<long>", |it| it.safe());
    let rust = heap.generate().unwrap().rust;
    for (_, advice) in rust.lines().filter_map(|line| line.split_once(", annotate `")) {
        let (name, fact) = advice.split_once("` `").unwrap();
        heap = heap.annotate(name, |it| match fact {
            "safe()`." => it.safe(),
            "steady()`." => it.steady(),
            "exclusive(\"0\")`." => it.exclusive("0"),
            other => panic!("unexpected advice: {other}"),
        });
    }
    let advised = heap.generate().unwrap().rust;
    for name in ["new", "push", "pop", "fill", "scan_char_char_ptr", "scan_short_ptr"] {
        assert!(rust.contains(&format!("pub fn {name}(")), "{rust}");
        assert!(advised.contains(&format!("pub safe fn {name}(")), "{advised}");
    }
}
