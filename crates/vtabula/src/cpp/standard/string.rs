//! `std::string`.

use alloc::string::String;
use alloc::vec::Vec;
use core::ffi::c_char;
use core::fmt;
use core::marker::PhantomData;

use super::container::{Characters, Provides, container, contents};
use crate::cpp::class::Opaque;
use crate::cpp::{Init, Own};

/// `std::string` of the standard library `L`. It holds bytes, which need not be UTF-8.
///
/// What changes it or borrows from it is `unsafe`, because a `&` may stand for a string that is `const`
/// in C++, or that C++ changes.
#[repr(C)]
pub struct StdStringOf<L>(Opaque, PhantomData<L>);

container!([L: Provides<Characters>] StdStringOf<L>, Characters, "std::basic_string<char>");

impl<L: Provides<Characters>> StdStringOf<L> {
    /// A copy of `bytes`.
    pub fn from_bytes(bytes: impl AsRef<[u8]>) -> Own<Self> {
        Own::new(Self::from_bytes_in_place(bytes.as_ref()))
    }

    /// A copy of `bytes`, to be built in place.
    #[inline]
    pub fn from_bytes_in_place(bytes: &[u8]) -> impl Init<Self> {
        // SAFETY: the bytes are borrowed until they are copied.
        unsafe { Self::from_raw_parts(bytes.as_ptr().cast(), bytes.len()) }
    }

    /// A copy of the `length` bytes at `data`.
    ///
    /// # Safety
    /// They stay readable until the string is built.
    #[inline]
    pub unsafe fn from_raw_parts(data: *const c_char, length: usize) -> impl Init<Self> {
        // SAFETY: as the caller promises.
        unsafe { Self::create(data, data.wrapping_add(length)) }
    }

    /// The first byte. A NUL follows the last.
    #[inline]
    pub fn data(&self) -> *const c_char {
        // SAFETY: the string is alive.
        unsafe { (Self::functions().data)(self.address()).cast() }
    }

    /// The contents.
    ///
    /// # Safety
    /// They stay unchanged while the slice is in use.
    #[inline]
    pub unsafe fn as_bytes(&self) -> &[u8] {
        // SAFETY: as the caller promises.
        unsafe { contents(self.data().cast(), self.len()) }
    }

    /// A copy of the contents.
    pub fn to_vec(&self) -> Vec<u8> {
        // SAFETY: nothing changes the string during the copy.
        unsafe { self.as_bytes() }.to_vec()
    }

    /// A copy of the contents, with invalid UTF-8 replaced.
    pub fn to_string_lossy(&self) -> String {
        // SAFETY: nothing changes the string during the copy.
        String::from_utf8_lossy(unsafe { self.as_bytes() }).into_owned()
    }

    /// The bytes that it holds now.
    pub fn iter(&self) -> impl Iterator<Item = u8> + use<L> {
        self.to_vec().into_iter()
    }

    /// Appends `bytes`.
    ///
    /// # Safety
    /// As for [`clear`](Self::clear).
    #[inline]
    pub unsafe fn push_bytes(&self, bytes: &[u8]) {
        // SAFETY: as the caller promises. The bytes are borrowed until they are copied.
        unsafe { self.append(bytes.as_ptr().cast(), bytes.len()) }
    }

    /// Appends the `length` bytes at `data`.
    ///
    /// # Safety
    /// As for [`clear`](Self::clear), and the bytes are readable.
    #[inline]
    pub unsafe fn append(&self, data: *const c_char, length: usize) {
        // SAFETY: as the caller promises.
        unsafe { (Self::functions().append)(self.address(), data.cast(), length) }
    }
}

impl<L: Provides<Characters>> PartialEq<[u8]> for StdStringOf<L> {
    fn eq(&self, other: &[u8]) -> bool {
        // SAFETY: nothing changes the string during the comparison.
        unsafe { self.as_bytes() == other }
    }
}

impl<L: Provides<Characters>> PartialEq<str> for StdStringOf<L> {
    fn eq(&self, other: &str) -> bool {
        self == other.as_bytes()
    }
}

impl<L: Provides<Characters>> PartialEq for StdStringOf<L> {
    fn eq(&self, other: &Self) -> bool {
        // SAFETY: nothing changes the string during the comparison.
        self == unsafe { other.as_bytes() }
    }
}

impl<L: Provides<Characters>> Eq for StdStringOf<L> {}

/// Replaces invalid UTF-8.
impl<L: Provides<Characters>> fmt::Display for StdStringOf<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.to_string_lossy())
    }
}

impl<L: Provides<Characters>> fmt::Debug for StdStringOf<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_string_lossy(), f)
    }
}
