use vtabula::cpp::Own;

use crate::Pair;
use crate::conventions::{Api, ApiImpl, Counted, Handle, Point, Span, self_test};

struct Inheriting;

#[vtabula::cpp]
impl ApiImpl for Inheriting {
    unsafe fn other(&self, a: i32, b: i32) -> i32 {
        a - b
    }
}

struct Overriding;

#[vtabula::cpp]
impl ApiImpl for Overriding {
    unsafe fn take(&self, handle: &Handle) -> i32 {
        unsafe { *handle.fd() * 2 }
    }

    unsafe fn color(&self) -> crate::Color {
        crate::Color(1)
    }

    unsafe fn other(&self, a: i32, b: i32) -> i32 {
        a + b
    }
}

#[test]
fn rust_calls_what_cpp_implements() {
    unsafe {
        let api = Api::subclass(Api::new(), Inheriting);
        assert_eq!(api.take(Handle::new(42)), 42);
        assert_eq!(api.count(Counted::copy(&Own::new(Counted::new()))), 1);
        assert_eq!(api.color().0, 7);
        assert_eq!(api.swap(Point { x: 1.0, y: 2.0 }).x, 2.0);
        assert_eq!(api.span(Span::new(9)), 9);
        assert_eq!((api.built(), Api::make()), (Pair(1, 2), Pair(3, 4)));
        assert_eq!((api.unusual(5, 3), api.other(5, 1), api.id()), (2, 4, 5));
    }
    assert_eq!(self_test(), Ok(()));
}

#[test]
fn cpp_calls_what_rust_overrides() {
    assert_eq!(unsafe { Api::subclass(Api::new(), Overriding).run() }, 4416);
}

#[test]
#[cfg(all(unix, target_arch = "x86_64"))]
fn an_undeclared_exception_unwinds_through_a_shim() {
    struct Witness;
    impl Drop for Witness {
        fn drop(&mut self) {
            eprintln!("unwound");
        }
    }
    if std::env::var_os("THROW").is_some() {
        let _witness = Witness;
        unsafe { Api::fail() };
    }
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    let output =
        child.args(["an_undeclared_exception", "--nocapture"]).env("THROW", "1").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("unwound"));
}
