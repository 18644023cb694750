//! The global `operator new` and `operator delete`, so that either language can free an object.

use core::alloc::{GlobalAlloc, Layout};
use core::mem::transmute;
use std::alloc::System;

/// `__STDCPP_DEFAULT_NEW_ALIGNMENT__`. Above it, C++ calls the operators that take an alignment.
///
/// On 32-bit Linux this is clang's 8, where GCC has 16. Asking for the alignment is safe with both.
const DEFAULT_ALIGN: usize = 2 * size_of::<usize>();

macro_rules! operators {
    ($(#[cfg($target:meta)] $new:literal $delete:literal $aligned_new:literal $aligned_delete:literal)*) => {$(
        /// The addresses of the operators, which are null in a program without a C++ runtime.
        #[cfg($target)]
        mod operator {
            use crate::cpp::symbols::runtime_symbol;

            #[inline]
            pub fn new() -> *const () { runtime_symbol!($new) }
            #[inline]
            pub fn delete() -> *const () { runtime_symbol!($delete) }
            #[inline]
            pub fn aligned_new() -> *const () { runtime_symbol!($aligned_new) }
            #[inline]
            pub fn aligned_delete() -> *const () { runtime_symbol!($aligned_delete) }
        }
    )*};
}

operators! {
    #[cfg(all(not(target_env = "msvc"), target_pointer_width = "64"))]
    "_Znwm" "_ZdlPv" "_ZnwmSt11align_val_t" "_ZdlPvSt11align_val_t"
    #[cfg(all(not(target_env = "msvc"), not(target_pointer_width = "64")))]
    "_Znwj" "_ZdlPv" "_ZnwjSt11align_val_t" "_ZdlPvSt11align_val_t"
    #[cfg(all(target_env = "msvc", target_pointer_width = "64"))]
    "??2@YAPEAX_K@Z" "??3@YAXPEAX@Z"
    "??2@YAPEAX_KW4align_val_t@std@@@Z" "??3@YAXPEAXW4align_val_t@std@@@Z"
    #[cfg(all(target_env = "msvc", not(target_pointer_width = "64")))]
    "??2@YAPAXI@Z" "??3@YAXPAX@Z"
    "??2@YAPAXIW4align_val_t@std@@@Z" "??3@YAXPAXW4align_val_t@std@@@Z"
}

/// Falls back on `malloc`, as the default `operator new` itself does.
#[inline(always)]
pub(super) fn operator_new(layout: Layout) -> *mut u8 {
    type Plain = Option<unsafe extern "C-unwind" fn(usize) -> *mut u8>;
    type Aligned = Option<unsafe extern "C-unwind" fn(usize, usize) -> *mut u8>;
    // SAFETY: these are the operators' signatures, and no class has the size 0.
    unsafe {
        let memory = if layout.align() <= DEFAULT_ALIGN {
            transmute::<*const (), Plain>(operator::new()).map(|new| new(layout.size()))
        } else {
            let new = transmute::<*const (), Aligned>(operator::aligned_new());
            new.map(|new| new(layout.size(), layout.align()))
        };
        memory.unwrap_or_else(|| System.alloc(layout))
    }
}

/// # Safety
/// `memory` came from the global `operator new`, for a class of that alignment.
#[inline(always)]
pub(super) unsafe fn operator_delete(memory: *mut u8, layout: Layout) {
    type Plain = Option<unsafe extern "C" fn(*mut u8)>;
    type Aligned = Option<unsafe extern "C" fn(*mut u8, usize)>;
    // SAFETY: these are the operators' signatures. Without them, `malloc` gave the memory.
    unsafe {
        let freed = if layout.align() <= DEFAULT_ALIGN {
            transmute::<*const (), Plain>(operator::delete()).map(|delete| delete(memory))
        } else {
            let delete = transmute::<*const (), Aligned>(operator::aligned_delete());
            delete.map(|delete| delete(memory, layout.align()))
        };
        freed.unwrap_or_else(|| System.dealloc(memory, layout));
    }
}
