//! A subclass object on the stack, whose value may borrow.

use core::fmt;
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ops::Deref;

use super::Exception;
use super::abort::fail;
use super::blueprint::Word;
use super::subclass::{ExtendedBy, Invariant, Ownership, Storage, construct, destroy, value_ptr};

/// An object whose class derives from the C++ class `C`, and that lives for one scope. So its Rust value
/// `T` may borrow.
///
/// `C::subclass_scoped` makes one, and lends it to a closure. It derefs to `C`.
///
/// ```
/// # #[vtabula::cpp]
/// # unsafe mod tree {
/// #     pub struct Visitor;
/// #     impl Visitor {
/// #         #[cpp(pure)]
/// #         pub safe fn wants(&self, id: i32) -> bool;
/// #     }
/// # }
/// struct Among<'a>(&'a [i32]);
///
/// #[vtabula::cpp]
/// impl tree::VisitorImpl for Among<'_> {
///     fn wants(&self, id: i32) -> bool {
///         self.0.contains(&id)
///     }
/// }
///
/// let ids = vec![3, 7];
/// assert!(tree::Visitor::subclass_scoped(Among(&ids), |visitor| visitor.wants(7)));
/// ```
#[repr(C)]
pub struct ScopedSubclass<C, T>(C, PhantomData<Invariant<T>>);

impl<C: ExtendedBy<T>, T> ScopedSubclass<C, T> {
    /// The Rust value.
    #[inline(always)]
    pub fn value(&self) -> &T {
        // SAFETY: a `&ScopedSubclass` exists only while the value does.
        unsafe { &*value_ptr::<C, T>(self.0.as_ptr().cast()) }
    }
}

impl<C, T> Deref for ScopedSubclass<C, T> {
    type Target = C;

    #[inline(always)]
    fn deref(&self) -> &C {
        &self.0
    }
}

impl<C: ExtendedBy<T>, T: fmt::Debug> fmt::Debug for ScopedSubclass<C, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ScopedSubclass").field(self.value()).finish()
    }
}

/// The scope owns the object. Its tables are apart from those of a `Subclass<C, T>`, or else
/// `Subclass::from_base` would give a `T` that borrows as one that is `'static`.
struct Scope;

impl<C, T> Ownership<C, T> for Scope {
    fn destructors() -> impl IntoIterator<Item = Word> {
        extern "C" fn refuse() -> ! {
            fail("C++ deleted an object that it was only lent for a scope")
        }
        [refuse as Word; if cfg!(target_env = "msvc") { 1 } else { 2 }]
    }
}

/// Runs `scope` with an object, of which `build_parts` builds the C++ parts.
///
/// # Safety
/// As for [`subclass`](super::subclass::subclass).
#[inline(always)]
pub unsafe fn subclass_scoped<C: ExtendedBy<T>, T, R>(
    value: T,
    build_parts: impl FnOnce(*mut u8) -> Result<(), Exception>,
    scope: impl FnOnce(&ScopedSubclass<C, T>) -> R,
) -> Result<R, Exception> {
    let mut storage = MaybeUninit::<Storage<C::Storage, T>>::uninit();
    let object = storage.as_mut_ptr().cast::<u8>();
    // SAFETY: the storage fits, and outlives the guard. The scope gets only a reference, which cannot
    // leave it, so the object is destroyed before any borrow of `T` ends, even on unwinding.
    unsafe {
        construct::<C, T, Scope>(object, value, build_parts)?;
        let _owner = scopeguard::guard((), |()| destroy::<C, T>(object));
        Ok(scope(&*object.cast()))
    }
}
