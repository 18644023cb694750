//! Indices, each with a type of its own.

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
