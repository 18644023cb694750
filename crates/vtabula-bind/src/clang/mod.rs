//! A safe view of libclang. All of the crate's `unsafe` code is in this module.
//!
//! Every call rests on one invariant: a [`Cursor`] or [`Type`] borrows the [`Unit`] that it came
//! from, so the tree it points into is alive. libclang answers a question that does not apply to a
//! node with a null or invalid value.
#![allow(unsafe_code)]

/// Calls a libclang function whose arguments are nodes of a live unit, or plain numbers.
macro_rules! call {
    ($name:ident($($argument:expr),*)) => {{
        // SAFETY: the module's invariant.
        unsafe { ($crate::clang::load::api().$name)($($argument),*) }
    }};
}

/// As `call!`, for a function that an older libclang lacks.
macro_rules! call_if_present {
    ($name:ident($($argument:expr),*)) => {
        // SAFETY: the module's invariant.
        $crate::clang::load::api().$name.map(|function| unsafe { function($($argument),*) })
    };
}

mod constants;
mod cursor;
mod ffi;
mod load;
mod ty;
mod unit;

use std::ffi::{CStr, c_int};

pub use cursor::{Cursor, Evaluated, Kind};
use ffi::{CXCursor, CXSourceLocation, CXString, Handle};
pub use load::{INSTALLING, LISTS_INSTANCES};
pub use ty::{RefQualifier, Shape, Type};
pub use unit::{Diagnostic, Purpose, Unit};

use crate::Place;

/// Whether the loaded libclang lists the bases and methods of a template instance.
fn lists_instances() -> bool {
    load::api().visitCXXMethods.is_some()
}

/// Copies a string and frees it.
fn text(string: CXString) -> String {
    let start = call!(getCString(string));
    // SAFETY: a `CXString` holds null or a terminated string until it is disposed of.
    let bytes = (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) });
    let copy = bytes.unwrap_or_default().to_string_lossy().into_owned();
    call!(disposeString(string));
    copy
}

fn place(location: CXSourceLocation) -> Option<Place> {
    let (mut file, mut line, mut column) = (std::ptr::null_mut(), 0, 0);
    call!(getExpansionLocation(location, &mut file, &mut line, &mut column, std::ptr::null_mut()));
    (!file.is_null()).then(|| Place { file: file_name(file), line, column })
}

fn file_name(file: Handle) -> String {
    let name = text(call!(getFileName(file)));
    name.strip_prefix("./").map_or_else(|| name.clone(), str::to_owned)
}

/// Gathers the cursors that `visit` passes to [`push`].
fn collect<'u, T>(visit: impl FnOnce(Handle) -> T) -> Vec<Cursor<'u>> {
    let mut found: Vec<CXCursor> = Vec::new();
    visit((&raw mut found).cast());
    found.into_iter().map(Cursor::new).collect()
}

extern "C" fn push(cursor: CXCursor, found: Handle) -> c_int {
    const CONTINUE: c_int = 1;
    // SAFETY: `found` is the vector in `collect`, which nothing else uses during the visit.
    unsafe { &mut *found.cast::<Vec<CXCursor>>() }.push(cursor);
    CONTINUE
}

/// Options for printing declarations and types.
struct Policy(Handle);

impl Policy {
    const SUPPRESS_INITIALIZERS: c_int = 6;
    const ANONYMOUS_TAG_LOCATIONS: c_int = 8;
    const TERSE_OUTPUT: c_int = 17;

    fn of(cursor: CXCursor) -> Self {
        Self(call!(getCursorPrintingPolicy(cursor))).with(Self::ANONYMOUS_TAG_LOCATIONS, false)
    }

    fn with(self, property: c_int, value: bool) -> Self {
        call!(PrintingPolicy_setProperty(self.0, property, value.into()));
        self
    }
}

impl Drop for Policy {
    fn drop(&mut self) {
        call!(PrintingPolicy_dispose(self.0));
    }
}
