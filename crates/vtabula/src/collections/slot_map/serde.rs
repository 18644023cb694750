//! A `PolySlotMap` is stored as a pair: its table of keys, as the slotmap crate writes one, and its
//! keys and elements. So live keys stay live, and stale ones stale.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ptr::NonNull;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use slotmap::{Key, SlotMap};

use super::{Entry, PolySlotMap};
use crate::collections::destination::unbox_into;
use crate::collections::element::Element;
use crate::fat::Metadata;
use crate::{Boxes, PolyBag};

/// The run of an entry that has been read, and whose element has not.
const UNFILLED: u32 = u32::MAX;

/// Where an element lies is not stored, only that there is one.
impl<D: ?Sized> Serialize for Entry<D> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bool(true)
    }
}

impl<'de, D: ?Sized> Deserialize<'de> for Entry<D> {
    fn deserialize<De: Deserializer<'de>>(deserializer: De) -> Result<Self, De::Error> {
        bool::deserialize(deserializer)?;
        // SAFETY: no map is returned with an unfilled entry, so nothing uses this word.
        let metadata = unsafe { Metadata::from_word(NonNull::dangling()) };
        Ok(Self { run: UNFILLED, index: 0, metadata })
    }
}

impl<D: ?Sized + Serialize, K: Key + Serialize> Serialize for PolySlotMap<D, K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.entries, Vec::from_iter(self)).serialize(serializer)
    }
}

impl<'de, D: ?Sized + Boxes + 'static, K: Key + Deserialize<'de>> Deserialize<'de>
    for PolySlotMap<D, K>
where
    Box<D>: Deserialize<'de>,
{
    fn deserialize<De: Deserializer<'de>>(deserializer: De) -> Result<Self, De::Error> {
        let (entries, elements): (SlotMap<_, _>, Vec<(K, Box<D>)>) =
            Deserialize::deserialize(deserializer)?;
        if elements.len() != entries.len() {
            return Err(De::Error::invalid_length(elements.len(), &"an element for each live key"));
        }
        let mut map = Self { bag: PolyBag::new(), entries, keys: Vec::new() };
        for (key, boxed) in elements {
            if map.entries.get(key).is_none_or(|entry| entry.run != UNFILLED) {
                return Err(De::Error::custom(format_args!(
                    "the key {key:?} is stale or repeated"
                )));
            }
            let run = map.bag.run_of(&Element::of(&*boxed).ty, &[]);
            map.entries[key] = map.next_entry(run);
            map.keys[run].push(key);
            unbox_into(&mut map.bag, boxed);
        }
        Ok(map)
    }
}
