//! Declarations of the C++ fixtures. The tests use them from another crate.
#![allow(missing_docs)]

use std::cell::RefCell;
use std::ffi::{CStr, c_char};
use std::sync::Mutex;
use std::thread::{self, ThreadId};

mod declarations {
    pub mod everyday;
    #[cfg(has_standard)]
    pub mod standard;
    pub mod values;
    pub mod zoo;
}

pub use declarations::everyday::everyday;
#[cfg(has_standard)]
pub use declarations::standard::{old_abi, reader, writer};
pub use declarations::values::values;
pub use declarations::zoo::{kennel, zoo};

thread_local! {
    static EVENTS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

#[unsafe(export_name = "note")]
unsafe extern "C" fn note_from_cpp(event: *const c_char) {
    // SAFETY: the fixtures pass string literals.
    note(unsafe { CStr::from_ptr(event) }.to_str().unwrap());
}

/// The code of each thrown `Failure` that has been destroyed, and the thread that did so.
static RELEASES: Mutex<Vec<(i32, ThreadId)>> = Mutex::new(Vec::new());

#[unsafe(no_mangle)]
extern "C" fn released(code: i32) {
    RELEASES.lock().unwrap().push((code, thread::current().id()));
}

/// The thread of each destruction of a thrown `Failure` with that code.
pub fn releases(code: i32) -> Vec<ThreadId> {
    let releases = RELEASES.lock().unwrap();
    releases.iter().filter(|release| release.0 == code).map(|release| release.1).collect()
}

/// Adds to this thread's log of events.
pub fn note(event: &str) {
    EVENTS.with_borrow_mut(|events| events.push(event.to_owned()));
}

/// Takes the log.
pub fn events() -> Vec<String> {
    EVENTS.take()
}
