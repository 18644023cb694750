//! `&mut dyn Write` and `&mut dyn Read`. The receiver gets a proxy that lasts for the call.

use core::ptr::NonNull;
use std::io::{self, Read, Write};

use crate::plugin::call::{Call, Entry, call, entry};
use crate::plugin::description::{Access, Piece, Type};
use crate::plugin::pointer::{Pointee, PointerTo};
use crate::plugin::scope::Scope;
use crate::plugin::value::{Lift, Stable};

/// The form of a `&mut dyn Write`, and the receiver's proxy for it.
///
/// Invariant: the entries are those methods of `this`, which is borrowed exclusively.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Writer {
    this: NonNull<u8>,
    write: Entry,
    flush: Entry,
}

impl Writer {
    /// # Safety
    /// `this` stays borrowed exclusively while the result is used.
    unsafe fn new<W: Write>(this: NonNull<W>) -> Self {
        // SAFETY: each body has the types of its entry, and takes its receiver and arguments once.
        unsafe {
            let write = entry::<W, (&[u8],), io::Result<usize>, _>(|call: Call<'_, '_, W>| {
                let (bytes,) = call.arguments::<(&[u8],)>();
                let result = call.exclusive().write(bytes);
                call.finish(result);
            });
            let flush = entry::<W, (), io::Result<()>, _>(|call: Call<'_, '_, W>| {
                let result = call.exclusive().flush();
                call.finish(result);
            });
            Self { this: this.cast(), write, flush }
        }
    }
}

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // SAFETY: by the invariant.
        unsafe { call(self.write, self.this, (bytes,), Scope::Static) }
    }

    fn flush(&mut self) -> io::Result<()> {
        // SAFETY: by the invariant.
        unsafe { call(self.flush, self.this, (), Scope::Static) }
    }
}

/// The form of a `&mut dyn Read`, and the receiver's proxy for it.
///
/// Invariant: the entry is that method of `this`, which is borrowed exclusively.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Reader {
    this: NonNull<u8>,
    read: Entry,
}

impl Reader {
    /// # Safety
    /// `this` stays borrowed exclusively while the result is used.
    unsafe fn new<R: Read>(this: NonNull<R>) -> Self {
        // SAFETY: the body has the types of its entry, and takes its receiver and arguments once.
        let read = unsafe {
            entry::<R, (&mut [u8],), io::Result<usize>, _>(|call: Call<'_, '_, R>| {
                let (buffer,) = call.arguments::<(&mut [u8],)>();
                let result = call.exclusive().read(buffer);
                call.finish(result);
            })
        };
        Self { this: this.cast(), read }
    }
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // SAFETY: by the invariant.
        unsafe { call(self.read, self.this, (buffer,), Scope::Static) }
    }
}

// SAFETY: users see a proxy only as a `dyn` type, which has `Send` only if the sender's has.
unsafe impl Send for Writer {}
// SAFETY: as for `Writer`.
unsafe impl Send for Reader {}

/// The [`Pointee::Kind`] of `dyn Write` and `dyn Read`.
pub enum Streams {}

macro_rules! streams {
    ($($Proxy:ident for [$($bounds:tt)*]: $spelling:literal,)*) => {$(
        // SAFETY: as the kind says.
        unsafe impl Pointee for dyn $($bounds)* + '_ {
            type Kind = Streams;
        }

        // SAFETY: both sides have the same proxy. `Access::Copy` allows it only where there is a
        // call's scope, and not behind a `&`.
        unsafe impl Stable for PointerTo<Streams, &mut (dyn $($bounds)* + '_)> {
            type Abi = $Proxy;
            const TYPE: Type = &[Piece::Reference {
                is_exclusive: true,
                access: Access::Copy,
                target: &[Piece::Text($spelling)],
            }];

            unsafe fn lower(self, scope: Scope<'_>) -> $Proxy {
                // SAFETY: the scope keeps the reference until the call ends.
                unsafe { $Proxy::new(scope.keep(self.0)) }
            }

            unsafe fn lend(&self, _: Scope<'_>) -> $Proxy {
                unreachable!("no `&mut` is behind a `&`")
            }
        }

        // SAFETY: as the bound says.
        unsafe impl<'a: 'p, 'p> Lift<'a> for PointerTo<Streams, &'p mut (dyn $($bounds)* + '_)> {
            unsafe fn lift(proxy: $Proxy, scope: Scope<'a>) -> Self {
                // SAFETY: the stream is lent for `'a`, and the scope keeps the proxy as long.
                Self::new(unsafe { scope.keep(proxy).as_mut() })
            }
        }
    )*};
}

streams! {
    Writer for [Write]: "dyn io::Write",
    Writer for [Write + Send]: "dyn io::Write + Send",
    Reader for [Read]: "dyn io::Read",
    Reader for [Read + Send]: "dyn io::Read + Send",
}
