//! Memory that passes from one library to another, and plugins that allocate from their host.

use core::alloc::{GlobalAlloc, Layout};
use core::hint::black_box;
use core::ptr;
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::alloc::System;

/// Makes a plugin allocate from its host's global allocator, so that buffers cross without a copy.
///
/// A `String`, or a `Vec` of plain data, then changes hands in constant time, by value or behind a
/// `&mut`. Without this macro, the receiver copies it to its own allocator.
///
/// Write it once in the plugin's crate. It declares the crate's `#[global_allocator]`. The host needs
/// no change, and may have any allocator.
///
/// ```
/// vtabula::use_host_allocator!();
///
/// #[vtabula::export]
/// fn append_upper(line: &str, output: &mut String) {
///     output.push_str(&line.to_uppercase()); // what `output` already holds is not copied
/// }
/// # fn main() {
/// #     let mut output = String::new();
/// #     append_upper("a", &mut output);
/// #     assert_eq!(output, "A");
/// # }
/// ```
///
/// A plugin keeps to the system's allocator, and its buffers are copied, if it allocates while it is being
/// loaded, as a static constructor may, or if it is built with `-C prefer-dynamic`. A program that links
/// the crate statically gets the system's allocator too.
#[macro_export]
macro_rules! use_host_allocator {
    () => {
        const _: () = {
            use $crate::__private::plugin::{Connect, HostAllocator, connect};

            #[::core::prelude::v1::global_allocator]
            static ALLOCATOR: HostAllocator = HostAllocator;

            // SAFETY: `ALLOCATOR` is the global allocator, as `connect` requires.
            #[unsafe(export_name = $crate::__plugin_connect_symbol!())]
            static CONNECT: Connect = connect;
        };
    };
}

/// The symbol of a plugin's [`Connect`]. No exported function's symbol starts like it.
#[doc(hidden)]
#[macro_export]
macro_rules! __plugin_connect_symbol {
    () => {
        "vtabula_connect_allocator_1"
    };
}

/// Gives memory back to the allocator that it came from. It does nothing if `size` is 0.
pub(super) type Free = unsafe extern "C" fn(memory: *mut u8, size: usize, align: usize);

/// Offers a plugin the host's allocator.
pub type Connect = unsafe extern "C" fn(host: &'static Allocator);

/// A [`GlobalAlloc`] as other libraries call it.
#[repr(C)]
pub struct Allocator {
    allocate: unsafe extern "C" fn(size: usize, align: usize, is_zeroed: bool) -> *mut u8,
    reallocate: unsafe extern "C" fn(
        memory: *mut u8,
        size: usize,
        align: usize,
        new_size: usize,
    ) -> *mut u8,
    pub(super) free: Free,
}

/// The [`Allocator`] that calls the functions of `$source`, which are those of a `GlobalAlloc`.
macro_rules! allocator {
    ($($source:tt)*) => {{
        unsafe extern "C" fn allocate(size: usize, align: usize, is_zeroed: bool) -> *mut u8 {
            // SAFETY: the contract is that of `GlobalAlloc`.
            unsafe {
                let layout = Layout::from_size_align_unchecked(size, align);
                if is_zeroed { $($source)*alloc_zeroed(layout) } else { $($source)*alloc(layout) }
            }
        }

        unsafe extern "C" fn reallocate(
            memory: *mut u8,
            size: usize,
            align: usize,
            new_size: usize,
        ) -> *mut u8 {
            // SAFETY: the contract is that of `GlobalAlloc`.
            unsafe {
                $($source)*realloc(memory, Layout::from_size_align_unchecked(size, align), new_size)
            }
        }

        unsafe extern "C" fn free(memory: *mut u8, size: usize, align: usize) {
            if size != 0 {
                // SAFETY: the contract is that of `GlobalAlloc`.
                unsafe { $($source)*dealloc(memory, Layout::from_size_align_unchecked(size, align)) }
            }
        }

        Allocator { allocate, reallocate, free }
    }};
}

/// This library's global allocator, whichever that is.
pub(super) static GLOBAL: Allocator = allocator!(alloc::alloc::);

static SYSTEM: Allocator = allocator!(System.);

/// What [`HostAllocator`] allocates from.
///
/// Invariant: it is null until the first allocation or the end of [`connect`], whichever comes first, and
/// then points to the same `'static` allocator for good.
static SOURCE: AtomicPtr<Allocator> = AtomicPtr::new(ptr::null_mut());

/// What the first allocation makes the source. Invariant: it points to a `'static` allocator.
static OFFER: AtomicPtr<Allocator> = AtomicPtr::new(ptr::from_ref(&SYSTEM).cast_mut());

#[inline]
fn source() -> Option<&'static Allocator> {
    // SAFETY: by the invariant.
    unsafe { SOURCE.load(Acquire).as_ref() }
}

/// Sets the source unless there is one, and gives the one that holds from now on.
#[cold]
fn choose_source(offer: &'static Allocator) -> &'static Allocator {
    match SOURCE.compare_exchange(ptr::null_mut(), ptr::from_ref(offer).cast_mut(), AcqRel, Acquire)
    {
        Ok(_) => offer,
        // SAFETY: by the invariant.
        Err(earlier) => unsafe { &*earlier },
    }
}

/// Takes the host's allocator, unless something has been allocated already, or `std` would not use it.
///
/// # Safety
/// [`HostAllocator`] is the global allocator, and `host` works for as long as this library runs.
pub unsafe extern "C" fn connect(host: &'static Allocator) {
    OFFER.store(ptr::from_ref(host).cast_mut(), Release);
    // A `std` that is a shared library allocates from the system, whatever the global allocator is, and
    // this library frees such memory. So only an allocation in `std`'s own code may take the offer.
    // `to_uppercase` is neither generic nor inline, so it is compiled there.
    let probe = black_box(black_box("a").to_uppercase());
    choose_source(&SYSTEM);
    drop(probe);
}

/// The allocator that owns this library's memory: the host's if it is connected, or else its own.
/// Two libraries that get the same `free` from this can take over each other's memory.
#[inline]
pub(super) fn owner() -> &'static Allocator {
    match source() {
        Some(host) if !ptr::eq(host, &SYSTEM) => host,
        _ => &GLOBAL,
    }
}

/// The global allocator that [`use_host_allocator!`] declares.
pub struct HostAllocator;

impl HostAllocator {
    #[inline]
    fn source(&self) -> &'static Allocator {
        // SAFETY: by the invariant of `OFFER`.
        source().unwrap_or_else(|| choose_source(unsafe { &*OFFER.load(Acquire) }))
    }
}

// SAFETY: every call goes to the same source, which is a `GlobalAlloc`.
unsafe impl GlobalAlloc for HostAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the contract is the same.
        unsafe { (self.source().allocate)(layout.size(), layout.align(), false) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the contract is the same.
        unsafe { (self.source().allocate)(layout.size(), layout.align(), true) }
    }

    #[inline]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the contract is the same.
        unsafe { (self.source().reallocate)(memory, layout.size(), layout.align(), new_size) }
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the contract is the same.
        unsafe { (self.source().free)(memory, layout.size(), layout.align()) }
    }
}
