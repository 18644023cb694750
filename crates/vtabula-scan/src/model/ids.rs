//! Indices and addresses, each with a type of its own.

use std::fmt;
use std::ops::{Index, IndexMut};

use serde::Serialize;

/// Defines an index, which a vector or slice that runs parallel to its list takes as well.
macro_rules! id {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
        $visibility struct $name(pub usize);

        id!(@index $name [T]);
        id!(@index $name Vec<T>);
    };
    (@index $name:ident $list:ty) => {
        impl<T> Index<$name> for $list {
            type Output = T;

            fn index(&self, id: $name) -> &T {
                &self[id.0]
            }
        }

        impl<T> IndexMut<$name> for $list {
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.0]
            }
        }
    };
}

id! {
    /// An index into [`Model::classes`](super::Model::classes).
    pub ClassId
}

id! {
    /// An index into [`Model::vtables`](super::Model::vtables).
    pub VtableId
}

id! {
    /// An index into [`Model::vtts`](super::Model::vtts).
    pub VttId
}

id! {
    /// An index into the virtual functions that `diff` tells apart.
    pub(crate) MethodId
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

    pub(crate) fn offset_by(self, bytes: u64) -> Self {
        Self(self.0.wrapping_add(bytes))
    }
}

impl fmt::LowerHex for FileAddress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
