//! Maps and sets. The receiver builds its own from a buffer of the entries' forms.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::Pair;
use crate::plugin::buffer::Buffer;
use crate::plugin::description::{Piece, Type};
use crate::plugin::scope::Scope;
use crate::plugin::value::{Lift, Stable};

/// A key that `std` hashes and compares. A user's `Hash` or `Ord` could panic halfway through a
/// conversion, or differ between the two sides.
#[diagnostic::on_unimplemented(
    message = "a map or set with the key `{Self}` cannot cross to or from a plugin",
    note = "a key is an integer, `bool`, `char`, `&str`, `String` or `PathBuf`; for any other, pass a `Vec` of the entries"
)]
pub trait Key: Stable + Ord + core::hash::Hash {}

macro_rules! keys {
    ($($ty:ty),*) => { $(impl Key for $ty {})* };
}

keys!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
keys!(bool, char, &str, String, PathBuf);

macro_rules! maps {
    ($($Map:ident)*) => {$(
        // SAFETY: the buffer holds the form of each key and its value.
        unsafe impl<K: Key, V: Stable> Stable for $Map<K, V> {
            type Abi = Buffer;
            const TYPE: Type = &[
                Piece::Text(concat!(stringify!($Map), "<")),
                Piece::List(&[K::TYPE, V::TYPE]),
                Piece::Text(">"),
            ];

            unsafe fn lower(self, scope: Scope<'_>) -> Buffer {
                // SAFETY: the contract is the same.
                let lower = |(key, value)| unsafe { Pair(K::lower(key, scope), V::lower(value, scope)) };
                Buffer::owned(self.into_iter().map(lower).collect())
            }

            unsafe fn lend(&self, scope: Scope<'_>) -> Buffer {
                // SAFETY: the contract is the same.
                let lend = |(key, value)| unsafe { Pair(K::lend(key, scope), V::lend(value, scope)) };
                Buffer::owned(self.iter().map(lend).collect())
            }
        }

        // SAFETY: it borrows what its keys and values do.
        unsafe impl<'a, K: Key + Lift<'a>, V: Lift<'a>> Lift<'a> for $Map<K, V> {
            unsafe fn lift(buffer: Buffer, scope: Scope<'a>) -> Self {
                // SAFETY: the buffer holds such pairs, and each is lifted once.
                unsafe {
                    let lift = |&Pair(key, value): &_| (K::lift(key, scope), V::lift(value, scope));
                    buffer.consume(|forms| forms.iter().map(lift).collect())
                }
            }
        }
    )*};
}

maps!(HashMap BTreeMap);

macro_rules! sets {
    ($($Set:ident)*) => {$(
        // SAFETY: the buffer holds the form of each key.
        unsafe impl<K: Key> Stable for $Set<K> {
            type Abi = Buffer;
            const TYPE: Type =
                &[Piece::Text(concat!(stringify!($Set), "<")), Piece::Type(K::TYPE), Piece::Text(">")];

            unsafe fn lower(self, scope: Scope<'_>) -> Buffer {
                // SAFETY: the contract is the same.
                Buffer::owned(self.into_iter().map(|key| unsafe { K::lower(key, scope) }).collect())
            }

            unsafe fn lend(&self, scope: Scope<'_>) -> Buffer {
                // SAFETY: the contract is the same.
                Buffer::owned(self.iter().map(|key| unsafe { K::lend(key, scope) }).collect())
            }
        }

        // SAFETY: it borrows what its keys do.
        unsafe impl<'a, K: Key + Lift<'a>> Lift<'a> for $Set<K> {
            unsafe fn lift(buffer: Buffer, scope: Scope<'a>) -> Self {
                // SAFETY: the buffer holds forms, and each is lifted once.
                unsafe { buffer.consume(|forms| forms.iter().map(|&key| K::lift(key, scope)).collect()) }
            }
        }
    )*};
}

sets!(HashSet BTreeSet);
