//! A `PolyBag` or `PolyVec` is stored as a sequence, just as a `Vec` of boxes is.

use alloc::boxed::Box;
use core::fmt;
use core::marker::PhantomData;

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{PolyBag, PolyVec};
use crate::Boxes;

/// Hands each item of a sequence to a closure, so that only one box exists at a time.
struct ForEach<T, F>(F, PhantomData<fn(T)>);

impl<T, F: FnMut(T)> ForEach<T, F> {
    fn new(take: F) -> Self {
        Self(take, PhantomData)
    }
}

impl<'de, T: Deserialize<'de>, F: FnMut(T)> Visitor<'de> for ForEach<T, F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a sequence")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            (self.0)(item);
        }
        Ok(())
    }
}

macro_rules! as_sequence {
    ($collection:ident) => {
        impl<D: ?Sized + Serialize> Serialize for $collection<D> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_seq(self)
            }
        }

        impl<'de, D: ?Sized + Boxes + 'static> Deserialize<'de> for $collection<D>
        where
            Box<D>: Deserialize<'de>,
        {
            fn deserialize<De: Deserializer<'de>>(deserializer: De) -> Result<Self, De::Error> {
                let mut collection = Self::new();
                deserializer.deserialize_seq(ForEach::new(|boxed| collection.push_box(boxed)))?;
                Ok(collection)
            }
        }
    };
}

as_sequence!(PolyBag);
as_sequence!(PolyVec);
