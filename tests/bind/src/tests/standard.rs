use vtabula::cpp::{Exception, Init, Own, Subclass, Super, UniquePtr};

use crate::standard::*;

struct Plus(i32);

#[vtabula::cpp]
impl TaskImpl for Plus {
    fn run(&self) -> i32 {
        self.0 + 1
    }
}

fn task(value: i32) -> Own<Task> {
    Task::subclass(Task::new(), Plus(value)).upcast()
}

struct Loud;

#[vtabula::cpp]
unsafe impl ServiceImpl for Loud {
    unsafe fn greet(
        &self,
        base: Super<'_, Service>,
        name: &StdString,
        mark: StdStringView,
    ) -> impl Init<StdString> {
        assert_eq!(unsafe { mark.as_bytes() }, b"!");
        StdString::from_bytes(unsafe { base.greet(name, mark) }.to_vec().to_ascii_uppercase())
    }

    fn next(&self, from: &Anchored) -> impl Init<Anchored> {
        Anchored::new(from.value() * 2)
    }

    fn wrap(&self, inner: UniquePtr<Task>) -> UniquePtr<Task> {
        task(inner.get().unwrap().run()).into()
    }

    fn risky(&self, value: i32) -> Result<i32, Exception> {
        match value {
            0 => Ok(0),
            1 => Err(Exception::new("from Rust")),
            code => Own::try_new(Strict::new(0))?.describe(code).map(|_| 0),
        }
    }
}

fn loud() -> Own<Subclass<Service, Loud>> {
    Service::subclass(Service::new(), Loud)
}

#[test]
fn classes_pass_by_value_into_cpp() {
    let service = Own::new(Service::new());
    let greeting = unsafe {
        service.greet(StdString::from_bytes_in_place(b"you"), StdStringView::from_bytes(b"?"))
    };
    assert_eq!(greeting.to_string_lossy(), "hello you?");
    unsafe { greeting.push_bytes(b"\0\xff") };
    assert_eq!((greeting.len(), &greeting.to_vec()[9..]), (12, &b"?\0\xff"[..]));
    assert_eq!(service.next(Anchored::new(1)).value(), 2);
    assert_eq!(service.wrap(task(1).into()).get().unwrap().run(), 2);
    assert_eq!(self_test(), Ok(()));
}

#[test]
fn classes_pass_by_value_through_overrides() {
    assert_eq!(loud().run_greet().to_string_lossy(), "HELLO A NAME TOO LONG TO BE STORED INLINE!");
    assert_eq!((loud().run_next(4), loud().run_wrap()), (8, 43));
}

#[test]
fn vectors_are_read_and_filled() {
    let numbers = Service::range(3);
    unsafe { numbers.push(10) };
    assert_eq!(Service::sum(&StdVectorInt::from_slice(&[5, 6])), 11);
    assert_eq!((unsafe { numbers.as_slice() }, Service::sum(&numbers)), (&[0, 1, 2, 10][..], 13));

    let words = Service::words();
    unsafe { words.push(StdString::from_bytes("three")) };
    assert_eq!(unsafe { &*words.get(2) }.to_vec(), b"three");
    assert!(words.get(3).is_null());

    assert_eq!(Service::flags().len(), 3);
    let tasks = Service::tasks();
    assert_eq!(unsafe { &*tasks.get(0) }.get().unwrap().run(), 42);
}

#[test]
fn a_shared_pointer_owns_a_rust_object() {
    let shared = Own::new(StdSharedPtrTask::from_own(task(4)));
    assert_eq!((Service::share(&*shared), shared.use_count()), (205, 1));
    assert_eq!(unsafe { &*shared.get() }.run(), 5);
}

#[test]
fn exceptions_become_errors() {
    let error = Own::try_new(Strict::new(-1)).unwrap_err();
    assert_eq!((error.type_name(), error.what()), ("std::invalid_argument", "negative"));

    let strict = Own::try_new(Strict::new(1)).unwrap();
    assert_eq!(strict.describe(0).unwrap().to_vec(), b"fine");
    let mut error = strict.describe(7).unwrap_err();
    assert_eq!(error.type_name(), "standard::Detailed");
    assert_eq!(unsafe { *error.downcast::<Fault>().unwrap().code() }, 7);

    assert_eq!((unsafe { *strict.pick(false).unwrap() }, strict.quiet()), (4, 1));
    let mut error = strict.pick(true).unwrap_err();
    assert!(error.type_name() == "int" && error.downcast::<Detailed>().is_none());
}

#[test]
fn an_override_throws() {
    let caught = |value| loud().run_risky(value).to_string_lossy();
    assert_eq!([caught(0), caught(1), caught(2)], ["0", "from Rust", "fault 2"]);
    assert_eq!(loud().risky(1).unwrap_err().what(), "from Rust");
}
