//! Finds what a `type_info` needs from the rest of the program, or stands in for it.
//!
//! A `type_info` is a polymorphic object whose vtable is in the C++ runtime. A program that only
//! implements interfaces may have no runtime, and a plugin's host may hide its own.

use alloc::vec;
use core::ffi::{CStr, c_char, c_int};
use core::ptr;

use super::{HEADER_WORDS, Kind, Subobject, TypeInfo, name_of};
use crate::cpp::abort::fail;
use crate::cpp::blueprint::Word;
use crate::cpp::rtti::search;

/// The libraries in which a system keeps the C++ runtime's RTTI classes.
const RUNTIMES: &[&CStr] = if cfg!(target_os = "android") {
    &[c"libc++_shared.so"]
} else if cfg!(target_os = "freebsd") {
    &[c"libcxxrt.so.1", c"libstdc++.so.6"]
} else {
    &[c"libstdc++.so.6", c"libc++abi.so.1"]
};

const RTLD_LAZY: c_int = 1;
const RTLD_NOLOAD: c_int = if cfg!(target_os = "freebsd") {
    0x2000
} else if cfg!(target_vendor = "apple") {
    0x10
} else {
    4
};

/// `Dl_info`, whose first pointer is the name of the file.
type AddressInfo = [*const (); 4];

unsafe extern "C" {
    fn dlopen(file: *const c_char, mode: c_int) -> *mut ();
    fn dlsym(library: *mut (), name: *const c_char) -> *const ();
    fn dladdr(address: *const (), info: *mut AddressInfo) -> c_int;
}

/// The `type_info` that the program or one of its libraries exports as `symbol`, or null.
///
/// Apple's linker refuses a weak reference to a symbol that no library defines, so there it is looked up.
pub fn exported_type_info(symbol: &CStr) -> *const () {
    let mut info = [ptr::null(); 4];
    // SAFETY: each name is a C string, and a null one opens the program itself. No code is loaded.
    unsafe {
        let type_info = dlsym(dlopen(ptr::null(), RTLD_LAZY), symbol.as_ptr());
        if !type_info.is_null() && dladdr(type_info, &raw mut info) != 0 {
            // The handle is never closed, so the library outlives the tables that point into it.
            dlopen(info[0].cast(), RTLD_LAZY | RTLD_NOLOAD);
        }
        type_info
    }
}

/// The vptr for a `type_info` of that kind.
pub(super) fn vptr_for(kind: Kind) -> Word {
    let mut vtable = kind.linked_vtable();
    if vtable.is_null() {
        vtable = loaded_vtable(kind).unwrap_or_else(|| stand_in_vtable(kind));
    }
    vtable.wrapping_add(HEADER_WORDS).cast()
}

/// The start of the vtable in a runtime that came with a library loaded later.
fn loaded_vtable(kind: Kind) -> Option<*const Word> {
    let symbol = [b"_ZTV", kind.name().to_bytes_with_nul()].concat();
    RUNTIMES.iter().find_map(|file| {
        // SAFETY: both take C strings. No code is loaded, and the runtime is never closed.
        let vtable = unsafe {
            let library = dlopen(file.as_ptr(), RTLD_LAZY | RTLD_NOLOAD);
            if library.is_null() { ptr::null() } else { dlsym(library, symbol.as_ptr().cast()) }
        };
        (!vtable.is_null()).then_some(vtable.cast())
    })
}

/// A vtable that tells this module the kind, and serves libstdc++'s `dynamic_cast`.
fn stand_in_vtable(kind: Kind) -> *const Word {
    /// More than any runtime has.
    const SLOTS: usize = 14;
    /// The casts of libc++abi and libcxxrt call earlier slots, so they never take this for theirs.
    const DO_DYNCAST_SLOT: usize = 7;

    extern "C" fn missing() -> ! {
        fail("C++ used the RTTI of a Rust subclass that was made with no C++ runtime in reach")
    }
    let own_type = vec![ptr::null(), kind.name().as_ptr().cast::<()>()].leak();
    let mut vtable = vec![ptr::null(), own_type.as_ptr().cast()];
    vtable.resize(HEADER_WORDS + SLOTS, missing as Word);
    vtable[HEADER_WORDS + DO_DYNCAST_SLOT] = do_dyncast as Word;
    vtable.leak().as_ptr()
}

/// The start of libstdc++'s `__class_type_info::__dyncast_result`.
#[repr(C)]
struct DyncastResult {
    target: *mut u8,
    whole_to_target: c_int,
    whole_to_source: c_int,
    target_to_source: c_int,
}

/// libstdc++'s `__class_type_info::__do_dyncast`. It returns whether the search was ambiguous, which
/// `__dynamic_cast` ignores.
///
/// # Safety
/// `source` and `target` describe classes, a live `source` with a vptr is at `source_address`, and
/// `result` is writable.
unsafe extern "C" fn do_dyncast(
    _this: *const TypeInfo,
    _offset_hint: isize,
    _access_path: c_int,
    target: *const TypeInfo,
    _object: *mut u8,
    source: *const TypeInfo,
    source_address: *mut u8,
    result: *mut DyncastResult,
) -> bool {
    /// `__contained_public`. With it, `__dynamic_cast` accepts the target and checks no further.
    const CONTAINED_PUBLIC: c_int = 6;

    // SAFETY: as the caller promises.
    unsafe {
        if let Some(whole) = Subobject::whole(source_address)
            && let Some(found) = search(whole, name_of(source), source_address, name_of(target))
        {
            (*result).target = found;
            (*result).target_to_source = CONTAINED_PUBLIC;
        }
    }
    false
}
