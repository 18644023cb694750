//! An element's type, as a collection knows it at run time.

use alloc::alloc::Layout;
use core::any::TypeId;
use core::ptr::{self, NonNull};

use crate::batch::{Kind, Library};
use crate::fat::{self, Metadata};
use crate::{Boxes, Holds};

/// What elements must have in common to share a run.
///
/// A `TypeId` is not enough. A type keeps it when its library is rebuilt and loaded again, and the
/// old and the new elements must each keep their own code, as they do in boxes.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Identity {
    pub type_id: TypeId,
    pub layout: Layout,
    pub library: Library,
}

impl Identity {
    #[inline(always)]
    pub fn of<T: 'static>() -> Self {
        Self { type_id: TypeId::of::<T>(), layout: Layout::new::<T>(), library: Library::CURRENT }
    }
}

/// Invariant: all fields are those of one `'static` type. `metadata` and `kind` point into the library
/// that made them, which may be unloaded once no element of the type is left.
pub(super) struct ElementType<D: ?Sized> {
    pub metadata: Metadata<D>,
    pub kind: NonNull<Kind>,
    pub identity: Identity,
}

impl<D: ?Sized> ElementType<D> {
    /// # Panics
    /// If `T` is a box of the trait's objects. As such, all boxes would share one run.
    #[track_caller]
    pub fn of<T: 'static>() -> Self
    where
        D: Holds<T>,
    {
        let (type_id, kind) = (TypeId::of::<T>(), Kind::of::<D, T>());
        assert!(
            !D::is_own_box(type_id),
            "a `{}` cannot be added as a value: use `push_box`, `insert_box` or `from_boxes`, \
             with `#[interface(boxes)]` on the trait",
            core::any::type_name::<T>()
        );
        let object =
            NonNull::new(D::coerce(ptr::dangling_mut())).expect("a coercion keeps the address");
        let identity = Identity { type_id, layout: Layout::new::<T>(), library: kind.library };
        Self { metadata: fat::split(object).1, kind: kind.into(), identity }
    }

    /// Whether it is `T`, from any library.
    #[inline(always)]
    pub fn is<T: 'static>(&self) -> bool {
        self.identity.type_id == TypeId::of::<T>() && self.identity.layout == Layout::new::<T>()
    }
}

impl<D: ?Sized> Clone for ElementType<D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: ?Sized> Copy for ElementType<D> {}

/// A value that a collection can move into one of its runs.
pub struct Element<D: ?Sized> {
    pub(super) address: NonNull<u8>,
    pub(super) ty: ElementType<D>,
}

impl<D: ?Sized> Element<D> {
    /// The value behind a reference. The bound `'static` makes its `TypeId` exact.
    #[inline]
    pub(super) fn of(object: &D) -> Self
    where
        D: Boxes + 'static,
    {
        let (kind, layout) = (D::__kind(object), Layout::for_value(object));
        let (address, metadata) = fat::split(NonNull::from(object));
        let identity = Identity { type_id: (kind.type_id)(), layout, library: kind.library };
        Self { address, ty: ElementType { metadata, kind: kind.into(), identity } }
    }

    #[inline(always)]
    pub(super) fn object(&self) -> NonNull<D> {
        // SAFETY: the vtable is that of the value's type.
        unsafe { fat::join(self.address, self.ty.metadata) }
    }
}
