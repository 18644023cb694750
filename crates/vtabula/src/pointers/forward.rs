//! The standard traits that a container passes on to its value, as `Box` does.
//!
//! Each macro takes the generic parameters other than `D`, in brackets, and the container's type.

/// Traits that need `&D`.
macro_rules! forward_shared {
    ([$($generics:tt)*] $container:ty) => {
        const _: () = {
            use core::{borrow::Borrow, cmp::Ordering, error::Error, fmt, hash};

            impl<D: ?Sized, $($generics)*> AsRef<D> for $container {
                fn as_ref(&self) -> &D { self }
            }
            impl<D: ?Sized, $($generics)*> Borrow<D> for $container {
                fn borrow(&self) -> &D { self }
            }
            impl<D: ?Sized + fmt::Debug, $($generics)*> fmt::Debug for $container {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result { D::fmt(self, f) }
            }
            impl<D: ?Sized + fmt::Display, $($generics)*> fmt::Display for $container {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result { D::fmt(self, f) }
            }
            impl<D: ?Sized, $($generics)*> fmt::Pointer for $container {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    fmt::Pointer::fmt(&core::ptr::from_ref::<D>(self).cast::<()>(), f)
                }
            }
            impl<D: ?Sized + Error, $($generics)*> Error for $container {
                fn source(&self) -> Option<&(dyn Error + 'static)> { D::source(self) }
            }
            impl<D: ?Sized + PartialEq, $($generics)*> PartialEq for $container {
                fn eq(&self, other: &Self) -> bool { D::eq(self, other) }
            }
            impl<D: ?Sized + Eq, $($generics)*> Eq for $container {}
            impl<D: ?Sized + PartialOrd, $($generics)*> PartialOrd for $container {
                fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                    D::partial_cmp(self, other)
                }
            }
            impl<D: ?Sized + Ord, $($generics)*> Ord for $container {
                fn cmp(&self, other: &Self) -> Ordering { D::cmp(self, other) }
            }
            impl<D: ?Sized + hash::Hash, $($generics)*> hash::Hash for $container {
                fn hash<H: hash::Hasher>(&self, state: &mut H) { D::hash(self, state) }
            }
        };
    };
}

/// Traits that need `&mut D`. `Future` is not among them: it depends on where the value lives.
macro_rules! forward_unique {
    ([$($generics:tt)*] $container:ty) => {
        const _: () = {
            use core::{borrow::BorrowMut, fmt, hash::Hasher, iter::FusedIterator};

            impl<D: ?Sized, $($generics)*> AsMut<D> for $container {
                fn as_mut(&mut self) -> &mut D { self }
            }
            impl<D: ?Sized, $($generics)*> BorrowMut<D> for $container {
                fn borrow_mut(&mut self) -> &mut D { self }
            }
            impl<D: ?Sized + Iterator, $($generics)*> Iterator for $container {
                type Item = D::Item;
                forward_methods! {
                    fn next() -> Option<D::Item>;
                    fn nth(n: usize) -> Option<D::Item>;
                }
                fn size_hint(&self) -> (usize, Option<usize>) { D::size_hint(self) }
            }
            impl<D: ?Sized + DoubleEndedIterator, $($generics)*> DoubleEndedIterator for $container {
                forward_methods! {
                    fn next_back() -> Option<D::Item>;
                    fn nth_back(n: usize) -> Option<D::Item>;
                }
            }
            impl<D: ?Sized + ExactSizeIterator, $($generics)*> ExactSizeIterator for $container {
                fn len(&self) -> usize { D::len(self) }
            }
            impl<D: ?Sized + FusedIterator, $($generics)*> FusedIterator for $container {}
            impl<D: ?Sized + fmt::Write, $($generics)*> fmt::Write for $container {
                forward_methods! {
                    fn write_str(text: &str) -> fmt::Result;
                    fn write_char(character: char) -> fmt::Result;
                    fn write_fmt(arguments: fmt::Arguments<'_>) -> fmt::Result;
                }
            }
            impl<D: ?Sized + Hasher, $($generics)*> Hasher for $container {
                fn finish(&self) -> u64 { D::finish(self) }
                forward_methods! {
                    fn write(bytes: &[u8]) -> ();
                    fn write_u8(n: u8) -> ();
                    fn write_u16(n: u16) -> ();
                    fn write_u32(n: u32) -> ();
                    fn write_u64(n: u64) -> ();
                    fn write_u128(n: u128) -> ();
                    fn write_usize(n: usize) -> ();
                    fn write_i8(n: i8) -> ();
                    fn write_i16(n: i16) -> ();
                    fn write_i32(n: i32) -> ();
                    fn write_i64(n: i64) -> ();
                    fn write_i128(n: i128) -> ();
                    fn write_isize(n: isize) -> ();
                }
            }
        };

        #[cfg(feature = "std")]
        const _: () = {
            use std::io::{BufRead, IoSlice, IoSliceMut, Read, Result, Seek, SeekFrom, Write};
            use std::{fmt, string::String, vec::Vec};

            impl<D: ?Sized + Read, $($generics)*> Read for $container {
                forward_methods! {
                    fn read(buffer: &mut [u8]) -> Result<usize>;
                    fn read_vectored(buffers: &mut [IoSliceMut<'_>]) -> Result<usize>;
                    fn read_exact(buffer: &mut [u8]) -> Result<()>;
                    fn read_to_end(buffer: &mut Vec<u8>) -> Result<usize>;
                    fn read_to_string(buffer: &mut String) -> Result<usize>;
                }
            }
            impl<D: ?Sized + BufRead, $($generics)*> BufRead for $container {
                forward_methods! {
                    fn fill_buf() -> Result<&[u8]>;
                    fn consume(amount: usize) -> ();
                    fn read_until(byte: u8, buffer: &mut Vec<u8>) -> Result<usize>;
                    fn skip_until(byte: u8) -> Result<usize>;
                    fn read_line(buffer: &mut String) -> Result<usize>;
                }
            }
            impl<D: ?Sized + Write, $($generics)*> Write for $container {
                forward_methods! {
                    fn write(buffer: &[u8]) -> Result<usize>;
                    fn write_vectored(buffers: &[IoSlice<'_>]) -> Result<usize>;
                    fn write_all(buffer: &[u8]) -> Result<()>;
                    fn write_fmt(arguments: fmt::Arguments<'_>) -> Result<()>;
                    fn flush() -> Result<()>;
                }
            }
            impl<D: ?Sized + Seek, $($generics)*> Seek for $container {
                forward_methods! {
                    fn seek(position: SeekFrom) -> Result<u64>;
                    fn seek_relative(offset: i64) -> Result<()>;
                    fn rewind() -> Result<()>;
                    fn stream_position() -> Result<u64>;
                }
            }
        };
    };
}

/// Methods that take `&mut self`.
macro_rules! forward_methods {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[inline]
        fn $name(&mut self, $($argument: $type),*) -> $result {
            D::$name(self, $($argument),*)
        }
    )*};
}

/// For a container that may hold the value within itself: pinning the container pins the value.
macro_rules! forward_pinning {
    ([$($generics:tt)*] $container:ty) => {
        const _: () = {
            use core::pin::Pin;
            use core::task::{Context, Poll};

            impl<D: ?Sized + Unpin, $($generics)*> Unpin for $container {}

            impl<D: ?Sized, $($generics)*> $container {
                /// The value of a pinned container, pinned.
                #[inline]
                pub fn as_pin_ref(self: Pin<&Self>) -> Pin<&D> {
                    // SAFETY: as in `as_pin_mut`.
                    unsafe { self.map_unchecked(|this| &**this) }
                }

                /// The value of a pinned container, pinned.
                #[inline]
                pub fn as_pin_mut(self: Pin<&mut Self>) -> Pin<&mut D> {
                    // SAFETY: the container is `Unpin` only if the value is, moves the value only
                    // when moved or consumed itself, and drops it in place.
                    unsafe { self.map_unchecked_mut(|this| &mut **this) }
                }
            }

            impl<D: ?Sized + Future, $($generics)*> Future for $container {
                type Output = D::Output;

                #[inline]
                fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<D::Output> {
                    self.as_pin_mut().poll(context)
                }
            }

            forward_stream!([$($generics)*] $container, where [], Self::as_pin_mut);
        };
    };
}

/// `Stream`, for a container whose pinned value `$pin` gives, if `D` has the bounds in brackets.
macro_rules! forward_stream {
    ([$($generics:tt)*] $container:ty, where [$($bounds:tt)*], $pin:expr) => {
        #[cfg(feature = "futures-core")]
        const _: () = {
            use core::pin::Pin;
            use core::task::{Context, Poll};
            use futures_core::{FusedStream, Stream};

            impl<D: ?Sized + Stream + $($bounds)*, $($generics)*> Stream for $container {
                type Item = D::Item;

                #[inline]
                fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<D::Item>> {
                    D::poll_next($pin(self), context)
                }

                fn size_hint(&self) -> (usize, Option<usize>) { D::size_hint(self) }
            }

            impl<D: ?Sized + FusedStream + $($bounds)*, $($generics)*> FusedStream for $container {
                fn is_terminated(&self) -> bool { D::is_terminated(self) }
            }
        };
    };
}
