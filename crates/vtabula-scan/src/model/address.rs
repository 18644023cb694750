//! The two kinds of address.

use std::fmt;
use std::ops::{Add, AddAssign, Sub};

use serde::Serialize;

/// An address in an [`Image`](crate::Image). Adding bytes to one gives another, and the difference
/// of two is a number of bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Address(pub u64);

/// Defines the methods of `u64` that move an address by a number of bytes.
macro_rules! moves {
    ($($name:ident($bytes:ty)),*) => {$(
        pub(crate) fn $name(self, bytes: $bytes) -> Self {
            Self(self.0.$name(bytes))
        }
    )*};
}

impl Address {
    pub(crate) const NULL: Self = Self(0);
    pub(crate) const MAX: Self = Self(u64::MAX);

    moves!(wrapping_add(u64), wrapping_sub(u64), wrapping_add_signed(i64));
    moves!(saturating_add(u64), saturating_sub(u64), next_multiple_of(u64));

    pub(crate) fn checked_add(self, bytes: u64) -> Option<Self> {
        self.0.checked_add(bytes).map(Self)
    }

    pub(crate) fn checked_sub(self, bytes: u64) -> Option<Self> {
        self.0.checked_sub(bytes).map(Self)
    }

    /// Without the bits that `mask` lacks.
    pub(crate) fn masked(self, mask: u64) -> Self {
        Self(self.0 & mask)
    }

    /// This address, and every `step`-th after it.
    pub(crate) fn onwards(self, step: u64) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), move |address| address.checked_add(step))
    }

    pub(crate) fn is_multiple_of(self, bytes: u64) -> bool {
        self.0.is_multiple_of(bytes)
    }

    /// The bytes from `origin` to here, which wrap around if this comes first.
    pub(crate) fn wrapping_distance(self, origin: Self) -> u64 {
        self.0.wrapping_sub(origin.0)
    }

    /// The bytes from `origin` to here; `None` if this comes first.
    pub(crate) fn bytes_past(self, origin: Self) -> Option<u64> {
        self.0.checked_sub(origin.0)
    }
}

impl Add<u64> for Address {
    type Output = Self;

    fn add(self, bytes: u64) -> Self {
        Self(self.0 + bytes)
    }
}

impl AddAssign<u64> for Address {
    fn add_assign(&mut self, bytes: u64) {
        self.0 += bytes;
    }
}

impl Sub<u64> for Address {
    type Output = Self;

    fn sub(self, bytes: u64) -> Self {
        Self(self.0 - bytes)
    }
}

impl Sub for Address {
    type Output = u64;

    fn sub(self, origin: Self) -> u64 {
        self.0 - origin.0
    }
}

impl fmt::LowerHex for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// An address as the file's own symbols give it, which is the one to show. In an object file or an
/// archive, that is not where the [`Image`](crate::Image) has the same byte.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct FileAddress(pub u64);

impl FileAddress {
    /// The address that `text` is, if it is one: `0x3db8`.
    pub fn parse(text: &str) -> Option<Self> {
        u64::from_str_radix(text.strip_prefix("0x")?, 16).ok().map(Self)
    }

    /// The image's address for this one. Only in a linked file are the two the same.
    #[doc(hidden)]
    pub fn in_linked_image(self) -> Address {
        Address(self.0)
    }

    pub(crate) fn offset_by(self, bytes: u64) -> Self {
        Self(self.0.wrapping_add(bytes))
    }
}

impl fmt::LowerHex for FileAddress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
