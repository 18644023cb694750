//! Declarations of the C++ fixtures. The tests use them from another crate.
#![allow(missing_docs)]

use std::cell::RefCell;
use std::ffi::{CStr, c_char};

mod declarations {
    pub mod values;
    pub mod zoo;
}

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

/// Adds to this thread's log of events.
pub fn note(event: &str) {
    EVENTS.with_borrow_mut(|events| events.push(event.to_owned()));
}

/// Takes the log.
pub fn events() -> Vec<String> {
    EVENTS.take()
}
