//! What the library knows of a C++ class. `#[cpp]` implements these traits.

use core::alloc::Layout;
use core::cell::UnsafeCell;
use core::fmt;
use core::marker::{PhantomData, PhantomPinned};
use core::ptr;

use super::heap;

/// The only field of a class's Rust type. It has no size, so no Rust code can overwrite the object
/// or claim bytes that a base does not own; and it is interior-mutable, `!Unpin`, `!Send` and `!Sync`.
#[derive(Debug)]
#[repr(C)]
pub struct Opaque(UnsafeCell<[u8; 0]>, NotThreadSafeUnlessDeclaredSendOrSync);

/// rustc's error for a class that is not `Send` or `Sync` shows this name, which says what to do.
#[derive(Debug)]
#[repr(C)]
struct NotThreadSafeUnlessDeclaredSendOrSync(PhantomData<(*mut u8, PhantomPinned)>);

/// A C++ class. A reference to one points to an object or to a base within one.
///
/// `#[cpp]` implements this trait, and each other trait of this module that a class qualifies for.
///
/// ```
/// use vtabula::cpp::Class;
///
/// #[vtabula::cpp]
/// unsafe mod zoo {
///     #[cpp(name = "zoo::Dog")]
///     pub struct Dog {
///         age: i32,
///         is_good: bool,
///     }
/// }
///
/// assert_eq!((zoo::Dog::NAME, zoo::Dog::LAYOUT.size()), ("zoo::Dog", 8));
/// ```
///
/// # Safety
/// `Self` is zero-sized, Rust code cannot make a value of it, and the items describe the C++ class.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no C++ class with a known layout",
    note = "with `vtabula-bind`, a class that is only a name needs `.class(\"ns::Class\")`"
)]
pub unsafe trait Class: Sized + 'static {
    /// The qualified C++ name.
    const NAME: &'static str;

    /// Has the size and alignment of a complete object.
    #[doc(hidden)]
    type Storage;

    /// `sizeof` and `alignof`. Rust's `size_of` gives 0 for a class.
    const LAYOUT: Layout = Layout::new::<Self::Storage>();

    /// Whether C++ accepts `new` of the class.
    #[doc(hidden)]
    const ALLOWS_NEW: bool = true;

    /// Whether an argument of the class is sure to be passed by its address.
    #[doc(hidden)]
    const IS_PASSED_BY_ADDRESS: bool = true;

    /// How an owner's `Debug` shows the object, where Rust knows more of it than its address.
    #[doc(hidden)]
    const DEBUG: Option<fn(&Self, &mut fmt::Formatter<'_>) -> fmt::Result> = None;

    /// The pointer that C++ knows this object by.
    #[inline]
    fn as_ptr(&self) -> *mut Self {
        ptr::from_ref(self).cast_mut()
    }

    /// The `operator new` that C++ would pick for this class or one derived from it.
    #[doc(hidden)]
    #[inline]
    fn allocate(layout: Layout) -> *mut u8 {
        heap::operator_new(layout)
    }

    /// # Safety
    /// `memory` came from `allocate(layout)`, and holds no object.
    #[doc(hidden)]
    #[inline]
    unsafe fn deallocate(memory: *mut u8, layout: Layout) {
        // SAFETY: as the caller promises.
        unsafe { heap::operator_delete(memory, layout) }
    }
}

/// A class whose destructor can be called, though it may be protected.
///
/// # Safety
/// `destroy` runs the destructor of a complete object.
pub unsafe trait Destroy: Class {
    /// # Safety
    /// `object` was built as exactly this class, and is not used again.
    unsafe fn destroy(object: *mut Self);
}

/// A class of which Rust can build and destroy an object.
///
/// # Safety
/// The class is not abstract, and its destructor is public.
#[diagnostic::on_unimplemented(
    message = "Rust cannot hold an object of exactly the class `{Self}`",
    note = "the class is abstract, or its destructor is protected or has no `link_name` or `shim`",
    note = "with `vtabula-bind`, a class that is only a name needs `.class(\"ns::Class\")`"
)]
pub unsafe trait Concrete: Destroy {}

/// A class that can be [owned](super::Own), because `delete` on a pointer to it is right.
///
/// # Safety
/// `delete` destroys and frees any object that safe code can own as `Self`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be owned: it has no public virtual destructor",
    label = "`delete` through `{Self}` would skip the destructor of a derived class",
    note = "declare `#[cpp(virtual)] fn drop(&mut self);` if C++ has one, or mark the class `final`",
    note = "a `no_delete` class can be owned only through a virtual destructor",
    note = "with `vtabula-bind`, a class that is only a name needs `.class(\"ns::Class\")`"
)]
pub unsafe trait Delete: Class {
    /// C++'s `delete`.
    ///
    /// # Safety
    /// `object` came from `new`, and is not used again.
    unsafe fn delete(object: *mut Self);
}

/// A class through which an object of a derived class can be owned.
///
/// # Safety
/// [`Delete::delete`] calls a virtual destructor.
#[diagnostic::on_unimplemented(
    message = "an object cannot be owned through its base `{Self}`, which has no public virtual destructor",
    label = "`delete` through `{Self}` would skip the destructor of the derived class",
    note = "keep owning the derived class, and lend the base by reference"
)]
pub unsafe trait VirtualDestructor: Delete {}

/// A class that declares or inherits a virtual method.
///
/// # Safety
/// Only `#[cpp]` may implement it, because a hidden item locates the vtable pointer.
#[diagnostic::on_unimplemented(message = "`{Self}` is no class with virtual methods")]
pub unsafe trait Polymorphic: Class {
    #[doc(hidden)]
    const VPTR: Adjustment;
}

/// A class that is `Base`, or has it as a public and unambiguous base.
///
/// # Safety
/// Only `#[cpp]` may implement it, because a hidden item locates the base.
#[diagnostic::on_unimplemented(message = "`{Base}` is not a public, unambiguous base of `{Self}`")]
pub unsafe trait Upcast<Base: Class>: Class {
    #[doc(hidden)]
    const TO_BASE: Adjustment;
}

/// Converts a reference to a class into one to its base, wherever that lies in the object.
///
/// ```
/// # #[vtabula::cpp]
/// # unsafe mod io {
/// #     pub struct Reader;
/// #     impl Reader { #[cpp(pure)] pub safe fn read(&self) -> i32; }
/// #     pub struct Writer;
/// #     impl Writer { #[cpp(pure)] pub safe fn room(&self) -> i32; }
/// #     #[cpp(join)]
/// #     pub struct Stream { #[cpp(base)] pub reader: Reader, #[cpp(base)] pub writer: Writer }
/// # }
/// # use io::{Reader, Stream, Writer};
/// # struct Pipe;
/// # #[vtabula::cpp]
/// # impl io::StreamImpl for Pipe {
/// #     fn read(&self) -> i32 { 1 }
/// #     fn room(&self) -> i32 { 64 }
/// # }
/// let stream = Stream::subclass(Pipe);
/// assert_eq!(vtabula::cpp::upcast::<Writer>(&*stream).room(), 64);
/// ```
#[inline]
pub fn upcast<Base: Class>(object: &impl Upcast<Base>) -> &Base {
    fn adjustment<Base: Class, Derived: Upcast<Base>>(_: &Derived) -> Adjustment {
        Derived::TO_BASE
    }
    // SAFETY: `Upcast` promises that this leads to the base, which lives as long as the object.
    unsafe { &*adjustment(object).apply(object.as_ptr().cast()).cast() }
}

/// The pointer adjustment from an object to one of its bases or vptrs.
#[derive(Clone, Copy, Debug)]
pub struct Adjustment {
    /// First go to a virtual base: where the pointer to a table of offsets is, and where in that
    /// table the offset is.
    pub virtual_base: Option<(isize, isize)>,
    /// Then add this.
    pub offset: usize,
}

impl Adjustment {
    /// # Safety
    /// `object` is alive, and of the class that this adjustment was computed for.
    #[inline(always)]
    pub unsafe fn apply(self, mut object: *mut u8) -> *mut u8 {
        #[cfg(target_env = "msvc")]
        type Entry = i32;
        #[cfg(not(target_env = "msvc"))]
        type Entry = isize;

        if let Some((pointer, entry)) = self.virtual_base {
            object = object.wrapping_offset(pointer);
            // SAFETY: the class has a pointer to a table there, with an offset at `entry`.
            let offset =
                unsafe { object.cast::<*const Entry>().read_unaligned().byte_offset(entry).read() };
            object = object.wrapping_offset(offset as _);
        }
        object.wrapping_add(self.offset)
    }
}
