//! What strings and vectors have in common.

use crate::cpp::{Concrete, Delete, Init, Own};

/// `vtabula_1::container_functions`.
#[derive(Debug)]
#[repr(C)]
pub struct Functions {
    pub(super) create: unsafe extern "C-unwind" fn(*mut (), start: *const (), end: *const ()),
    pub(super) copy: unsafe extern "C-unwind" fn(*mut (), other: *mut ()),
    pub(super) move_from: unsafe extern "C-unwind" fn(*mut (), other: *mut ()),
    pub(super) destroy: unsafe extern "C-unwind" fn(*mut ()),
    pub(super) assign: unsafe extern "C-unwind" fn(*mut (), other: *mut ()),
    pub(super) clear: unsafe extern "C-unwind" fn(*mut ()),
    pub(super) append: unsafe extern "C-unwind" fn(*mut (), start: *const (), count: usize),
    pub(super) size: unsafe extern "C-unwind" fn(*mut ()) -> usize,
    pub(super) data: unsafe extern "C-unwind" fn(*mut ()) -> *mut (),
    pub(super) get: unsafe extern "C-unwind" fn(*mut (), index: usize) -> *mut (),
}

/// Stands for the characters of a string, where a vector has its element.
#[derive(Debug)]
pub enum Characters {}

/// A standard library that has a string, or a vector of `T`.
///
/// # Safety
/// The items describe that container.
pub unsafe trait Provides<T>: 'static {
    /// Has the container's size and alignment.
    type Storage;
    /// The table that `VTABULA_STRING` or `VTABULA_VECTOR` defines.
    const FUNCTIONS: *const Functions;
}

/// The items that a string and a vector share. `$held` says which of `L`'s containers it is.
macro_rules! container {
    ([$($generics:tt)*] $container:ty, $held:ty, $name:literal) => {
        const _: () = {
            use core::fmt;

            use $crate::cpp::private::{
                Adjustment, CopyConstruct, Destroy, MoveConstruct, delete_exactly, init,
            };
            use $crate::cpp::standard::container::Functions;
            use $crate::cpp::{Class, Concrete, Delete, Init, Upcast};

            impl<$($generics)*> $container {
                #[inline(always)]
                fn functions() -> &'static Functions {
                    // SAFETY: `Provides` promises that it is a table, which never changes.
                    unsafe { &*<L as Provides<$held>>::FUNCTIONS }
                }

                #[inline(always)]
                fn address(&self) -> *mut () {
                    self.as_ptr().cast()
                }

                /// # Safety
                /// The two are null, or bound elements that stay readable until it is built.
                #[inline(always)]
                unsafe fn create<E>(start: *const E, end: *const E) -> impl Init<Self> {
                    let create = Self::functions().create;
                    // SAFETY: as the caller promises.
                    unsafe { init(move |place: *mut Self| create(place.cast(), start.cast(), end.cast())) }
                }

                /// An empty one.
                #[inline]
                #[allow(clippy::new_ret_no_self)]
                pub fn new() -> impl Init<Self> {
                    // SAFETY: they are null.
                    unsafe { Self::create::<()>(core::ptr::null(), core::ptr::null()) }
                }

                /// The copy constructor.
                #[inline]
                pub fn copy(other: &Self) -> impl Init<Self> {
                    other
                }

                /// The number of elements.
                #[inline]
                pub fn len(&self) -> usize {
                    // SAFETY: the container is alive.
                    unsafe { (Self::functions().size)(self.address()) }
                }

                /// Whether it has no elements.
                #[inline]
                pub fn is_empty(&self) -> bool {
                    self.len() == 0
                }

                /// Removes all elements.
                ///
                /// # Safety
                /// It is not `const` in C++, and nothing uses a pointer into it afterwards.
                #[inline]
                pub unsafe fn clear(&self) {
                    // SAFETY: as the caller promises.
                    unsafe { (Self::functions().clear)(self.address()) }
                }

                /// Replaces the contents with a copy of `other`'s.
                ///
                /// # Safety
                /// As for [`clear`](Self::clear).
                #[inline]
                pub unsafe fn op_assign(&self, other: &Self) {
                    // SAFETY: as the caller promises.
                    unsafe { (Self::functions().assign)(self.address(), other.address()) }
                }
            }

            // SAFETY: it has no size, and `Provides` gives the storage.
            #[diagnostic::do_not_recommend]
            unsafe impl<$($generics)*> Class for $container {
                const NAME: &'static str = $name;
                const DEBUG: Option<fn(&Self, &mut fmt::Formatter<'_>) -> fmt::Result> =
                    Some(<Self as fmt::Debug>::fmt);
                type Storage = <L as Provides<$held>>::Storage;
            }

            // SAFETY: it runs the destructor.
            unsafe impl<$($generics)*> Destroy for $container {
                #[inline]
                unsafe fn destroy(object: *mut Self) {
                    // SAFETY: the same contract.
                    unsafe { (Self::functions().destroy)(object.cast()) }
                }
            }

            // SAFETY: the standard's containers are concrete.
            #[diagnostic::do_not_recommend]
            unsafe impl<$($generics)*> Concrete for $container {}

            // SAFETY: it has no virtual methods, so it is owned only as itself.
            #[diagnostic::do_not_recommend]
            unsafe impl<$($generics)*> Delete for $container {
                #[inline]
                unsafe fn delete(object: *mut Self) {
                    // SAFETY: the same contract.
                    unsafe { delete_exactly(object) }
                }
            }

            // SAFETY: it runs the copy constructor.
            unsafe impl<$($generics)*> CopyConstruct for $container {
                #[inline]
                unsafe fn copy_to(&self, place: *mut Self) {
                    // SAFETY: the same contract.
                    unsafe { (Self::functions().copy)(place.cast(), self.address()) }
                }
            }

            // SAFETY: it runs the move constructor.
            unsafe impl<$($generics)*> MoveConstruct for $container {
                #[inline]
                unsafe fn move_to(&self, place: *mut Self) {
                    // SAFETY: the same contract.
                    unsafe { (Self::functions().move_from)(place.cast(), self.address()) }
                }
            }

            // SAFETY: an object is where it is.
            #[diagnostic::do_not_recommend]
            unsafe impl<$($generics)*> Upcast<Self> for $container {
                const TO_BASE: Adjustment = Adjustment { virtual_base: None, offset: 0 };
            }

            // SAFETY: `L` is `Send` if it is a shared library, whose containers own only memory from
            // `operator new`, or where a declaration vouches for it.
            unsafe impl<$($generics)*> Send for $container where L: Send {}

            // SAFETY: `L` is `Sync` only where a declaration vouches that the container is.
            unsafe impl<$($generics)*> Sync for $container where L: Sync {}
        };
    };
}

pub(super) use container;

/// The contents of a container, whose `data` may be null if it is empty.
///
/// # Safety
/// `data` leads to that many elements, which stay alive and unchanged for `'a`.
#[inline]
pub unsafe fn contents<'a, T>(data: *const T, length: usize) -> &'a [T] {
    // SAFETY: as the caller promises.
    if length == 0 { &[] } else { unsafe { core::slice::from_raw_parts(data, length) } }
}

/// A copy of an element, unless the pointer is null.
///
/// # Safety
/// It is null, or points to a live `T`.
#[inline]
pub unsafe fn cloned<T: Concrete + Delete>(element: *const T) -> Option<Own<T>>
where
    for<'a> &'a T: Init<T>,
{
    // SAFETY: as the caller promises.
    unsafe { element.as_ref() }.map(Own::<T>::new)
}
