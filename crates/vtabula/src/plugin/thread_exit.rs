//! Whether a library has left code to run when a thread ends.
//!
//! A plugin's `std` gives `pthread_key_create` a destructor on the first use of `thread::current()`, a
//! channel or `thread::spawn`, and never takes it back. `dlclose` ignores that, so a thread that ends
//! afterwards would jump to unmapped code. It does wait for the destructors of `thread_local!`.

/// Whether the library that holds `address` has, or may have, the destructor of a pthread key.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(super) fn may_have_destructor(address: *const ()) -> bool {
    let library = glibc::library_of(address);
    glibc::destructors().is_none_or(|mut all| all.any(|it| glibc::library_of(it) == library))
}

/// Windows stops calling a library that it has unloaded. Other systems do not show their keys.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(super) fn may_have_destructor(_: *const ()) -> bool {
    !cfg!(windows)
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc {
    use core::ffi::c_int;
    use core::mem::offset_of;
    use core::sync::atomic::Ordering::Relaxed;
    use core::sync::atomic::{AtomicPtr, AtomicUsize};
    use core::{ptr, slice};

    use libloading::os::unix::Library;

    /// `struct pthread_key_struct`.
    #[repr(C)]
    struct Key {
        /// It is odd while the key exists.
        sequence: AtomicUsize,
        destructor: AtomicPtr<()>,
    }

    /// How glibc tells debuggers the layout of a variable or a field.
    #[repr(C)]
    #[derive(PartialEq)]
    struct Descriptor {
        bits: u32,
        count: u32,
        offset: u32,
    }

    /// The destructors of all keys. `None` before glibc 2.34, and if its table is not as `Key` says.
    pub fn destructors() -> Option<impl Iterator<Item = *const ()>> {
        let program = Library::this();
        let word =
            |offset: usize| Descriptor { bits: usize::BITS, count: 1, offset: offset as u32 };
        // SAFETY: glibc's descriptors have this type, and they vouch for its table. It stays loaded.
        let keys = unsafe {
            let descriptor = |name: &str| program.get::<*const Descriptor>(name).ok()?.as_ref();
            let table = descriptor("_thread_db___pthread_keys")?;
            let is_known = table.bits as usize == 8 * size_of::<Key>()
                && *descriptor("_thread_db_pthread_key_struct_seq")?
                    == word(offset_of!(Key, sequence))
                && *descriptor("_thread_db_pthread_key_struct_destr")?
                    == word(offset_of!(Key, destructor));
            let first = *program.get::<*const Key>("__pthread_keys").ok()?;
            is_known.then(|| slice::from_raw_parts(first, table.count as usize))?
        };
        let in_use = keys.iter().filter(|key| key.sequence.load(Relaxed) % 2 == 1);
        Some(in_use.map(|key| key.destructor.load(Relaxed).cast_const()))
    }

    /// Where the library that holds `address` starts.
    pub fn library_of(address: *const ()) -> Option<*const ()> {
        unsafe extern "C" {
            /// `Dl_info` is four pointers, of which `dli_fbase` is the second.
            fn dladdr(address: *const (), info: *mut [*const (); 4]) -> c_int;
        }
        let mut info = [ptr::null(); 4];
        // SAFETY: it takes any address, and `info` is writable.
        let is_found = unsafe { dladdr(address, &raw mut info) } != 0;
        is_found.then_some(info[1])
    }
}
