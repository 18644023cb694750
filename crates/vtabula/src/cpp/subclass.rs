//! A Rust value as the most derived part of a C++ object.
//!
//! The object is a complete object of the C++ class, followed by the value. So the class's own
//! constructor and destructor serve as they are, and virtual bases stay where they expect them. The
//! vptrs point to the subclass's tables exactly while the value is there.

use core::alloc::Layout;
use core::fmt;
use core::marker::PhantomData;
use core::mem::{self, MaybeUninit, offset_of};
use core::ops::Deref;

use super::abort::abort_on_unwind;
use super::blueprint::{Blueprint, Word};
use super::class::{Adjustment, Destroy};
use super::destructors::destructors;
use super::init::try_init;
use super::overrides::Guarded;
use super::own::delete_exactly;
use super::tables::{Patch, Tables};
use super::{Class, Concrete, Delete, Exception, Own, Polymorphic, Upcast};

/// A class that Rust can derive from.
///
/// # Safety
/// `BLUEPRINT` describes a complete object, and `View` is as opaque as the class.
pub unsafe trait Subclassable: Polymorphic {
    /// What a [`Super`] refers to. It has the base's version of each virtual method.
    type View;
    /// The tables of a complete object.
    const BLUEPRINT: Blueprint;

    /// Destroys what C++ constructors built.
    ///
    /// # Safety
    /// They all ran, and the object is not used again.
    unsafe fn destroy_parts(object: *mut u8);
}

/// A class whose trait `T` implements.
///
/// # Safety
/// `patch` sets slots only to functions of their signature, which expect a `Subclass<Self, T>`.
#[diagnostic::on_unimplemented(message = "`{T}` does not implement the trait `{Self}Impl`")]
pub unsafe trait ExtendedBy<T>: Subclassable {
    /// Puts the overrides in their slots.
    fn patch(patch: &mut Patch<'_>);
}

/// An object whose class derives from the C++ class `C` and holds the Rust value `T`.
///
/// `C::subclass` makes one. It derefs to `C`.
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
/// use vtabula::cpp::{Own, Subclass};
///
/// let square: Own<Subclass<Shape, Square>> = Shape::subclass(Square(3.0));
/// assert_eq!((square.area(), square.value().0), (9.0, 3.0));
///
/// let shape: Own<Shape> = square.upcast();
/// assert!(Subclass::<Shape, Square>::from_base(&*shape).is_some());
/// ```
#[repr(C)]
pub struct Subclass<C, T>(C, PhantomData<Invariant<T>>);

/// Has the auto traits of `T`, and no subtypes.
pub(super) type Invariant<T> = (T, fn(T) -> T);

/// The memory of a subclass object.
#[derive(Debug)]
#[repr(C)]
pub struct Storage<Base, T> {
    base: MaybeUninit<Base>,
    value: T,
}

impl<C: ExtendedBy<T>, T: 'static> Subclass<C, T> {
    /// The Rust value.
    #[inline(always)]
    pub fn value(&self) -> &T {
        // SAFETY: a `&Subclass` exists only while the value does.
        unsafe { &*value_ptr::<C, T>(self.as_ptr().cast()) }
    }

    /// The object's [`Super`]. An override that takes a raw `this` gets no such parameter, and calls this.
    #[inline(always)]
    pub fn base(this: &Self) -> Super<'_, C> {
        // SAFETY: the view is a live subclass under another type.
        unsafe { &*this.as_ptr().cast() }
    }

    /// Finds the subclass object that `base` is part of. Gives `None` if the object is of another class, or
    /// is being built or destroyed. It works without RTTI.
    pub fn from_base<Base: Polymorphic>(base: &Base) -> Option<&Self> {
        // SAFETY: `VPTR` leads to a vptr. Only objects of this very type point to its tables, and
        // only while they hold their value.
        unsafe {
            let vptr = Base::VPTR.apply(base.as_ptr().cast());
            let index = Tables::find::<C, T, Heap>()?
                .position(vptr.cast::<*const Word>().read_unaligned())?;
            Some(&*vptr.wrapping_sub(C::BLUEPRINT.tables[index].offset).cast())
        }
    }
}

impl<C: ExtendedBy<T>, T: fmt::Debug + 'static> fmt::Debug for Subclass<C, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Subclass").field(self.value()).finish()
    }
}

#[inline(always)]
pub(super) fn value_ptr<C: Class, T>(object: *mut u8) -> *mut T {
    object.wrapping_add(offset_of!(Storage<C::Storage, T>, value)).cast()
}

/// Who destroys the objects of a subclass. Each kind of owner has its own tables.
pub(super) trait Ownership<C, T> {
    /// What goes into the destructor's slots.
    fn destructors() -> impl IntoIterator<Item = Word>;
}

/// The object is on the heap, and either language may delete it.
struct Heap;

impl<C: ExtendedBy<T>, T: 'static> Ownership<C, T> for Heap {
    fn destructors() -> impl IntoIterator<Item = Word> {
        destructors::<C, T>()
    }
}

/// Leaves a whole object, or fails and leaves none.
///
/// # Safety
/// `object` fits a `Storage`, and `build_parts` is as for [`subclass`].
#[inline(always)]
pub(super) unsafe fn construct<C: ExtendedBy<T>, T, O: Ownership<C, T>>(
    object: *mut u8,
    value: T,
    build_parts: impl FnOnce(*mut u8) -> Result<(), Exception>,
) -> Result<(), Exception> {
    // SAFETY: as the caller promises. The value is there before any vptr leads to it.
    unsafe {
        C::BLUEPRINT.prepare(object, C::LAYOUT.size());
        build_parts(object)?;
        value_ptr::<C, T>(object).write(value);
        Tables::find_or_build::<C, T, O>(object).install(C::BLUEPRINT, object);
    }
    Ok(())
}

/// Undoes [`construct`], step by step.
///
/// # Safety
/// The object is whole, and is not used again.
#[inline(always)]
pub(super) unsafe fn destroy<C: ExtendedBy<T>, T>(object: *mut u8) {
    // SAFETY: as the caller promises. No vptr leads to the value while `drop` has it exclusively.
    abort_on_unwind(|| unsafe {
        C::BLUEPRINT.uninstall(object);
        value_ptr::<C, T>(object).drop_in_place();
        C::destroy_parts(object);
    });
}

/// Makes an object, of which `build_parts` builds the C++ parts.
///
/// # Safety
/// `build_parts` runs every constructor that `C::BLUEPRINT` counts on, or fails and leaves nothing.
#[inline(always)]
pub unsafe fn subclass<C: ExtendedBy<T>, T: 'static>(
    value: T,
    build_parts: impl FnOnce(*mut u8) -> Result<(), Exception>,
) -> Result<Own<Subclass<C, T>>, Exception> {
    // SAFETY: the place fits a `Storage`, and `construct` leaves a whole object or none.
    Own::try_new(unsafe {
        try_init(|place: *mut Subclass<C, T>| {
            construct::<C, T, Heap>(place.cast(), value, build_parts)
        })
    })
}

/// Destroys an object in place when dropped, such as a part when a later one's constructor fails.
#[derive(Debug)]
pub struct Part<P: Destroy>(*mut P);

impl<P: Destroy> Part<P> {
    /// Builds it, and keeps its last `SHARED` bytes as they were. Another part may lie in that
    /// padding, which the constructor of a complete object is free to overwrite.
    ///
    /// # Safety
    /// As for [`TryInit::build`](super::TryInit::build), and those bytes are padding.
    #[inline(always)]
    pub unsafe fn build<const SHARED: usize>(
        place: *mut u8,
        init: impl super::TryInit<P>,
    ) -> Result<Self, Exception> {
        let shared =
            place.wrapping_add(P::LAYOUT.size() - SHARED).cast::<MaybeUninit<[u8; SHARED]>>();
        // SAFETY: the same contract, and `shared` is within the place.
        unsafe {
            let _restore = scopeguard::guard(shared.read(), |bytes| shared.write(bytes));
            init.build(place.cast())?;
        }
        Ok(Self(place.cast()))
    }

    /// Takes on an argument that the callee must destroy, as under MSVC.
    ///
    /// # Safety
    /// Nobody else will destroy it.
    #[inline(always)]
    pub unsafe fn adopt(object: *mut P) -> Self {
        Self(object)
    }

    /// Leaves it to the object's destructor.
    #[inline(always)]
    pub fn keep(self) {
        mem::forget(self);
    }
}

impl<P: Destroy> Drop for Part<P> {
    fn drop(&mut self) {
        // SAFETY: it is built, and nobody else will destroy it.
        unsafe { P::destroy(self.0) }
    }
}

// SAFETY: it has no size, as `C` has none, and `Storage` is what `subclass` fills in.
unsafe impl<C: ExtendedBy<T>, T: 'static> Class for Subclass<C, T> {
    const NAME: &'static str = "vtabula::cpp::Subclass";
    type Storage = Storage<C::Storage, T>;

    #[inline(always)]
    fn allocate(layout: Layout) -> *mut u8 {
        let memory = C::allocate(layout);
        // A class's own `operator new` may know nothing of what a Rust value needs.
        if const { align_of::<T>() > C::LAYOUT.align() } && !memory.cast::<T>().is_aligned() {
            // SAFETY: it was just allocated so.
            unsafe { C::deallocate(memory, layout) };
            panic!("`{}::operator new` cannot align to {} bytes", C::NAME, layout.align());
        }
        memory
    }

    #[inline(always)]
    unsafe fn deallocate(memory: *mut u8, layout: Layout) {
        // SAFETY: the same contract.
        unsafe { C::deallocate(memory, layout) }
    }
}

// SAFETY: it undoes `subclass`.
unsafe impl<C: ExtendedBy<T>, T: 'static> Destroy for Subclass<C, T> {
    #[inline(always)]
    unsafe fn destroy(object: *mut Self) {
        // SAFETY: the same contract.
        unsafe { destroy::<C, T>(object.cast()) }
    }
}

// SAFETY: its trait leaves no method pure.
unsafe impl<C: ExtendedBy<T>, T: 'static> Concrete for Subclass<C, T> {}

// SAFETY: nothing derives from it, so an owner knows its exact class.
unsafe impl<C: ExtendedBy<T>, T: 'static> Delete for Subclass<C, T> {
    #[inline(always)]
    unsafe fn delete(object: *mut Self) {
        // SAFETY: the same contract.
        unsafe { delete_exactly(object) }
    }
}

// SAFETY: it starts with a `C`.
unsafe impl<C: ExtendedBy<T> + Upcast<Base>, T: 'static, Base: Class> Upcast<Base>
    for Subclass<C, T>
{
    const TO_BASE: Adjustment = C::TO_BASE;
}

impl<C, T> Deref for Subclass<C, T> {
    type Target = C;

    #[inline(always)]
    fn deref(&self) -> &C {
        &self.0
    }
}

/// The C++ side of the object, as an override sees it. Take it as the parameter after `&self`, and
/// it lasts as long as that borrow.
///
/// A virtual method called on it is the base's version, as `Base::method()` is in C++. Its method
/// `this` gives the `&C`, on which virtual calls reach the overrides. It derefs to `C` for the rest.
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
/// use vtabula::cpp::Super;
///
/// struct Pipe;
///
/// #[vtabula::cpp]
/// impl io::StreamImpl for Pipe {
///     fn read(&self, base: Super<Stream>) -> i32 {
///         base.this().writer().room() / 2
///     }
///
///     fn room(&self) -> i32 {
///         64
///     }
/// }
///
/// assert_eq!(Stream::subclass(Pipe).read(), 32);
/// ```
pub type Super<'a, C> = &'a <C as Subclassable>::View;

/// What an override is called with.
///
/// # Safety
/// `object` is a `Subclass<C, T>` or a `ScopedSubclass<C, T>` that lives for `'a`.
#[inline(always)]
pub unsafe fn receiver<'a, C: ExtendedBy<T>, T>(
    object: *mut u8,
) -> (&'a T, Guarded<Super<'a, C>, T>) {
    // SAFETY: as the caller promises.
    unsafe { (&*value_ptr::<C, T>(object), Guarded(&*object.cast(), PhantomData)) }
}
