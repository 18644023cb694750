//! Objects on the stack: a caller's own, and the temporaries for arguments passed by value.

use core::cell::UnsafeCell;
use core::fmt;
use core::marker::{PhantomData, PhantomPinned};
use core::mem::MaybeUninit;
use core::pin::Pin;

use super::init::infallible;
use super::{Class, Concrete, Exception, Init, TryInit};

/// Room for one object without the heap. It destroys the object when it is dropped.
///
/// ```
/// # #[vtabula::cpp]
/// # unsafe mod zoo {
/// #     pub struct Dog { #[cpp(safe)] pub age: i32 }
/// #     impl Dog {
/// #         #[cpp(constructor, shim = "local_dog_new")]
/// #         pub safe fn new(age: i32) -> Self;
/// #     }
/// # }
/// # use zoo::Dog;
/// # #[unsafe(export_name = "local_dog_new")]
/// # extern "C" fn construct(place: &mut std::mem::MaybeUninit<i32>, age: i32) { place.write(age); }
/// use std::pin::pin;
/// use vtabula::cpp::Local;
///
/// let room = pin!(Local::new());
/// let dog: &Dog = room.build(Dog::new(3)); // Dog dog(3);
/// assert_eq!(dog.age().get(), 3);
/// ```
pub struct Local<T: Concrete> {
    storage: UnsafeCell<MaybeUninit<T::Storage>>,
    is_built: bool,
    /// Brings the class's `Send` and `Sync`. Its `!Unpin` would not do, as its crate can undo that.
    class: PhantomData<(T, PhantomPinned)>,
}

impl<T: Concrete> Local<T> {
    /// Room with no object in it.
    #[inline]
    pub const fn new() -> Self {
        Self {
            storage: UnsafeCell::new(MaybeUninit::uninit()),
            is_built: false,
            class: PhantomData,
        }
    }

    /// Builds the object, after destroying any earlier one.
    #[inline]
    pub fn build(self: Pin<&mut Self>, init: impl Init<T>) -> &T {
        infallible(self.try_build(init))
    }

    /// As [`build`](Self::build), for a constructor that may throw.
    ///
    /// # Errors
    /// What C++ threw.
    #[inline]
    pub fn try_build(self: Pin<&mut Self>, init: impl TryInit<T>) -> Result<&T, Exception> {
        // SAFETY: nothing is moved. The pin keeps the object in its place until `drop` destroys it.
        unsafe {
            let local = self.get_unchecked_mut();
            local.clear();
            init.build(local.place())?;
            local.is_built = true;
            Ok(&*local.place())
        }
    }

    fn place(&self) -> *mut T {
        self.storage.get().cast()
    }

    #[inline]
    fn clear(&mut self) {
        if core::mem::take(&mut self.is_built) {
            // SAFETY: `try_build` built it, and the borrow that it gave out has ended.
            unsafe { T::destroy(self.place()) }
        }
    }
}

/// Builds the temporary for an argument. The pointer is the storage's own, so C++ may write through it.
#[inline]
pub fn build_argument<T: Concrete>(mut local: Pin<&mut Local<T>>, init: impl Init<T>) -> *mut T {
    local.as_mut().build(init);
    local.place()
}

/// The bytes of an argument that MSVC passes in registers.
///
/// # Safety
/// `object` is alive.
#[inline]
pub unsafe fn bytes_of<T: Class>(object: *mut T) -> T::Storage {
    // SAFETY: the storage has the object's size and alignment, and any bytes are valid for it.
    unsafe { object.cast::<T::Storage>().read() }
}

/// Leaves the object to a callee that destroys its arguments, as under MSVC.
///
/// # Safety
/// The object is destroyed before the `Local` goes.
#[inline]
pub unsafe fn give_away<T: Concrete>(local: Pin<&mut Local<T>>) {
    // SAFETY: nothing is moved.
    unsafe { local.get_unchecked_mut().is_built = false }
}

impl<T: Concrete> Default for Local<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Concrete> fmt::Debug for Local<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let object = self.is_built.then(|| self.place());
        write!(f, "Local<{}>({object:?})", T::NAME)
    }
}

impl<T: Concrete> Drop for Local<T> {
    #[inline]
    fn drop(&mut self) {
        self.clear();
    }
}
