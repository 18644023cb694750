//! Owning pointers.
//!
//! An owner's pointer always comes from the allocation's own. One made from a `&T` would lose its
//! right to the object as soon as the borrow ended.

use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};
use core::ops::Deref;
use core::ptr::NonNull;
use core::{fmt, ptr};

use super::class::Destroy;
use super::init::infallible;
use super::{
    Class, Concrete, Delete, Exception, Init, Rtti, TryInit, Upcast, VirtualDestructor,
    dynamic_cast,
};

/// Owns a C++ object on the heap, and `delete`s it when dropped. In a declaration it stands for a
/// `T*` that passes ownership.
///
/// ```
/// # #[vtabula::cpp]
/// # unsafe mod zoo {
/// #     pub struct Dog { #[cpp(safe)] pub age: i32 }
/// #     impl Dog {
/// #         #[cpp(constructor, shim = "own_dog_new")]
/// #         pub safe fn new(age: i32) -> Self;
/// #     }
/// # }
/// # use zoo::Dog;
/// # #[unsafe(export_name = "own_dog_new")]
/// # extern "C" fn construct(place: &mut std::mem::MaybeUninit<i32>, age: i32) { place.write(age); }
/// use vtabula::cpp::Own;
///
/// let dog = Own::new(Dog::new(3)); // new Dog(3)
/// assert_eq!(dog.age().get(), 3);
/// drop(dog); // delete dog
/// ```
#[repr(transparent)]
pub struct Own<T: Delete>(NonNull<T>, PhantomData<T>);

// SAFETY: it is the object's only owner, as a `Box` is.
unsafe impl<T: Delete + Send> Send for Own<T> {}
// SAFETY: it gives out only `&T`.
unsafe impl<T: Delete + Sync> Sync for Own<T> {}
impl<T: Delete> Unpin for Own<T> {}

/// Memory from `T`'s `operator new` that holds no object, and is freed when dropped.
struct Vacant<T: Class>(*mut T);

impl<T: Class> Drop for Vacant<T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the type's invariant.
        unsafe { T::deallocate(self.0.cast(), T::LAYOUT) }
    }
}

/// `delete` without virtual dispatch.
///
/// # Safety
/// `object` came from `new T`, and is not used again.
#[inline]
pub unsafe fn delete_exactly<T: Destroy>(object: *mut T) {
    let _memory = Vacant(object);
    // SAFETY: as the caller promises.
    unsafe { T::destroy(object) }
}

impl<T: Concrete + Delete> Own<T> {
    /// Each public function names it, so that the error points to the user's call.
    const NEW_IS_ALLOWED: () =
        assert!(T::ALLOWS_NEW, "C++ forbids `new` of this class: build it in a `Local`");

    /// C++'s `new`: builds the object in memory from the class's `operator new`. For a class that
    /// forbids `new`, a call does not build.
    #[inline]
    pub fn new(init: impl Init<T>) -> Self {
        () = Self::NEW_IS_ALLOWED;
        infallible(Self::try_new(init))
    }

    /// As [`new`](Self::new), for a constructor that may throw.
    ///
    /// # Errors
    /// What C++ threw.
    #[inline]
    pub fn try_new(init: impl TryInit<T>) -> Result<Self, Exception> {
        () = Self::NEW_IS_ALLOWED;
        let Some(object) = NonNull::new(T::allocate(T::LAYOUT).cast::<T>()) else {
            alloc::alloc::handle_alloc_error(T::LAYOUT)
        };
        let memory = Vacant(object.as_ptr());
        // SAFETY: the memory fits a `T`, and stays until `delete`.
        unsafe { init.build(object.as_ptr())? };
        mem::forget(memory);
        Ok(Self(object, PhantomData))
    }
}

impl<T: Delete> Own<T> {
    /// Takes over an object.
    ///
    /// # Safety
    /// `object` is not null, `delete object` would be right in C++, and nobody else will do it.
    #[inline]
    pub unsafe fn from_raw(object: *mut T) -> Self {
        // SAFETY: as the caller promises.
        Self(unsafe { NonNull::new_unchecked(object) }, PhantomData)
    }

    /// Gives the object up, for C++ to `delete`.
    #[inline]
    #[must_use = "the object leaks unless it is deleted"]
    pub fn into_raw(self) -> *mut T {
        ManuallyDrop::new(self).0.as_ptr()
    }

    /// The object's address. It stays owned.
    #[inline]
    pub fn as_ptr(&self) -> *mut T {
        self.0.as_ptr()
    }

    /// The address of a base of the object, or of the object itself. It stays owned.
    #[inline]
    pub fn base_ptr<Base: Class>(&self) -> *mut Base
    where
        T: Upcast<Base>,
    {
        // SAFETY: `Upcast` promises that this leads to the base, and the object is alive.
        unsafe { T::TO_BASE.apply(self.as_ptr().cast()).cast() }
    }

    /// Owns the object through a base, which must have a virtual destructor.
    #[inline]
    pub fn upcast<Base: VirtualDestructor>(self) -> Own<Base>
    where
        T: Upcast<Base>,
    {
        // SAFETY: the virtual destructor deletes the whole object, which `self` gives up.
        unsafe { Own::from_raw(ManuallyDrop::new(self).base_ptr()) }
    }

    /// Owns the object as another of its classes, by the rules of `dynamic_cast`.
    ///
    /// # Errors
    /// Gives `self` back where `dynamic_cast` gives null.
    pub fn dynamic_cast<Target: Rtti + VirtualDestructor>(self) -> Result<Own<Target>, Self>
    where
        T: Rtti,
    {
        let Some(target) = dynamic_cast::<Target>(&*self).map(Class::as_ptr) else {
            return Err(self);
        };
        // SAFETY: as in `upcast`. The target is within the object.
        Ok(unsafe { Own::from_raw(self.into_raw().with_addr(target.addr()).cast()) })
    }
}

impl<T: Delete> Deref for Own<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the object lives until `drop`.
        unsafe { self.0.as_ref() }
    }
}

impl<T: Delete> Drop for Own<T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this is its only owner.
        unsafe { T::delete(self.0.as_ptr()) }
    }
}

impl<T: Delete> fmt::Debug for Own<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match T::DEBUG {
            Some(show) => show(self, f),
            None => write!(f, "Own<{}>({:p})", T::NAME, self.0),
        }
    }
}

impl<T: Delete + fmt::Display> fmt::Display for Own<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

/// `std::unique_ptr<T>` with the default deleter: an [`Own`], or null.
///
/// ```
/// # #[vtabula::cpp]
/// # unsafe mod shapes {
/// #     pub struct Shape;
/// #     impl Shape {
/// #         #[cpp(virtual)]
/// #         fn drop(&mut self);
/// #         #[cpp(pure)]
/// #         pub safe fn area(&self) -> f64;
/// #     }
/// # }
/// # use shapes::Shape;
/// # struct Square(f64);
/// # #[vtabula::cpp]
/// # impl shapes::ShapeImpl for Square {
/// #     fn area(&self) -> f64 { self.0 * self.0 }
/// # }
/// use vtabula::cpp::UniquePtr;
///
/// let shape = UniquePtr::from(Shape::subclass(Square(2.0)).upcast::<Shape>());
/// assert_eq!(shape.get().map(Shape::area), Some(4.0));
/// assert!(UniquePtr::<Shape>::default().get().is_none());
/// ```
#[repr(transparent)]
pub struct UniquePtr<T: Delete>(pub Option<Own<T>>);

impl<T: Delete> UniquePtr<T> {
    /// The object, unless the pointer is null.
    #[inline]
    pub fn get(&self) -> Option<&T> {
        self.0.as_deref()
    }

    /// The object's address, or null. It stays owned.
    #[inline]
    pub fn as_ptr(&self) -> *mut T {
        self.0.as_ref().map_or(ptr::null_mut(), Own::as_ptr)
    }
}

impl<T: Delete> Default for UniquePtr<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Delete> From<Own<T>> for UniquePtr<T> {
    #[inline]
    fn from(object: Own<T>) -> Self {
        Self(Some(object))
    }
}

impl<T: Delete> fmt::Debug for UniquePtr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "UniquePtr<{}>({:p})", T::NAME, self.as_ptr())
    }
}
