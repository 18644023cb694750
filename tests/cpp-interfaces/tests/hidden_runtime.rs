//! A C++ runtime that is out of reach when a subclass is made, as in a host that links it statically.
//! This test loads libstdc++, so it cannot share a process with those that need it absent.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use cpp_interface_tests::Gain;
use cpp_interface_tests::host::{Filter, Object, Plugin, Versioned};
use vtabula::__private::cpp::exported_type_info;

/// A `std::type_info` of which only the name is read.
#[repr(C)]
struct TypeInfo(*const c_void, *const c_char);

type DynamicCast = unsafe extern "C" fn(*mut c_void, &TypeInfo, &TypeInfo, isize) -> *mut c_void;

#[test]
fn libstdcxx_casts_an_object_that_was_made_without_it() {
    let plugin = Plugin::subclass(Gain(1.0));
    assert!(exported_type_info(c"_ZTISt9exception").is_null());

    // SAFETY: these are libstdc++'s symbols, and that is the type of its function.
    let (dynamic_cast, exception) = unsafe {
        let library = libc::dlopen(c"libstdc++.so.6".as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL);
        assert!(!library.is_null());
        let function = libc::dlsym(library, c"__dynamic_cast".as_ptr());
        let exception = libc::dlsym(library, c"_ZTISt9exception".as_ptr());
        (std::mem::transmute::<*mut c_void, DynamicCast>(function), exception)
    };
    assert_eq!(exported_type_info(c"_ZTISt9exception"), exception.cast());

    let type_info = |name: &CStr| TypeInfo(ptr::null(), name.as_ptr());
    let (object, source) = (plugin.base_ptr::<Object>().cast(), type_info(c"N4host6ObjectE"));
    // SAFETY: `object` is a live `host::Object`, and -1 gives no hint of the offset.
    let cast = |target| unsafe { dynamic_cast(object, &source, &type_info(target), -1) };
    assert_eq!(cast(c"N4host6FilterE"), plugin.base_ptr::<Filter>().cast());
    assert_eq!(cast(c"N4host9VersionedE"), plugin.base_ptr::<Versioned>().cast());
    assert!(cast(c"N4host6EditorE").is_null());
}
