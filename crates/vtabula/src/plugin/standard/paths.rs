//! Paths. They cross in the system's encoding, because that of `OsStr` may change with the compiler.

use alloc::vec::Vec;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::plugin::buffer::Buffer;
use crate::plugin::description::{Access, Piece, Type};
use crate::plugin::pointer::{Pointee, PointerTo};
use crate::plugin::scope::Scope;
use crate::plugin::value::{Lift, Stable};

#[cfg(unix)]
fn encode(path: &Path) -> Vec<u8> {
    std::os::unix::ffi::OsStrExt::as_bytes(path.as_os_str()).to_vec()
}

#[cfg(unix)]
fn decode(bytes: Vec<u8>) -> OsString {
    std::os::unix::ffi::OsStringExt::from_vec(bytes)
}

#[cfg(windows)]
fn encode(path: &Path) -> Vec<u16> {
    std::os::windows::ffi::OsStrExt::encode_wide(path.as_os_str()).collect()
}

#[cfg(windows)]
fn decode(units: Vec<u16>) -> OsString {
    std::os::windows::ffi::OsStringExt::from_wide(&units)
}

// SAFETY: it has the form of a `Vec` of its code units.
unsafe impl Stable for PathBuf {
    type Abi = Buffer;
    const TYPE: Type = &[Piece::Text("PathBuf")];

    unsafe fn lower(self, _: Scope<'_>) -> Buffer {
        Buffer::owned(encode(&self))
    }

    unsafe fn lend(&self, _: Scope<'_>) -> Buffer {
        Buffer::owned(encode(self))
    }
}

// SAFETY: it borrows nothing.
unsafe impl Lift<'_> for PathBuf {
    unsafe fn lift(buffer: Buffer, scope: Scope<'_>) -> Self {
        // SAFETY: the contract is the same.
        decode(unsafe { Vec::lift(buffer, scope) }).into()
    }
}

/// The [`Pointee::Kind`] of `Path`.
pub enum Paths {}

// SAFETY: as the kind says.
unsafe impl Pointee for Path {
    type Kind = Paths;
}

// SAFETY: it has the form of a `PathBuf`.
unsafe impl Stable for PointerTo<Paths, &Path> {
    type Abi = Buffer;
    const TYPE: Type = &[Piece::Reference {
        is_exclusive: false,
        access: Access::Copy,
        target: &[Piece::Text("Path")],
    }];

    unsafe fn lower(self, _: Scope<'_>) -> Buffer {
        Buffer::owned(encode(self.0))
    }

    unsafe fn lend(&self, _: Scope<'_>) -> Buffer {
        Buffer::owned(encode(self.0))
    }
}

// SAFETY: as the bound says.
unsafe impl<'a: 'p, 'p> Lift<'a> for PointerTo<Paths, &'p Path> {
    unsafe fn lift(buffer: Buffer, scope: Scope<'a>) -> Self {
        // SAFETY: the contract is the same, and the scope keeps the copy for `'a`.
        Self::new(unsafe { scope.keep(PathBuf::lift(buffer, scope)).as_ref() }.as_path())
    }
}
