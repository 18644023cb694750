//! A function that a plugin exports, on both sides.

use alloc::sync::Arc;
use core::any::TypeId;
use core::fmt;
use core::marker::PhantomData;
use core::ptr::NonNull;
use core::slice;

use super::call::{Entry, call};
use super::description::{Piece, Type};
use super::load::Loaded;
use super::object::{LIBRARY, Library};
use super::scope::Scope;
use super::tuples::Arguments;
use super::value::{Lift, Stable, Static};

/// The symbol of an exported function. Its number is the version of the format.
#[doc(hidden)]
#[macro_export]
macro_rules! __plugin_symbol {
    ($name:literal) => {
        ::core::concat!("vtabula_1_", $name)
    };
}

/// What the symbol of an exported function points to.
#[repr(C)]
pub struct Export {
    description: *const u8,
    description_len: usize,
    pub(super) library: *const Library,
    pub(super) entry: Entry,
}

// SAFETY: it points to statics that can be shared.
unsafe impl Sync for Export {}

impl Export {
    /// # Safety
    /// The text describes `entry`, which has no receiver.
    pub const unsafe fn new(description: &'static [u8], entry: Entry) -> Self {
        Self {
            description: description.as_ptr(),
            description_len: description.len(),
            library: &raw const LIBRARY,
            entry,
        }
    }

    pub(super) fn description(&self) -> &[u8] {
        // SAFETY: `new` took both fields from a slice in the same library as `self`.
        unsafe { slice::from_raw_parts(self.description, self.description_len) }
    }
}

/// The type of a function that takes the tuple `A`, and whose arguments and result can all cross.
///
/// # Safety
/// Only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the type of a function that a plugin can export",
    note = "write it as `fn(A, B) -> R`, with up to 12 arguments, and call it with a tuple",
    note = "each type has to cross, and a closure that takes an object spells it `&(dyn Trait + 'static)`"
)]
pub unsafe trait Signature<A> {
    /// What the function returns.
    type Result;

    #[doc(hidden)]
    const __TYPE: Type;

    /// # Safety
    /// `entry` is described by `__TYPE`.
    #[doc(hidden)]
    unsafe fn __call(entry: Entry, arguments: A) -> Self::Result;
}

macro_rules! signatures {
    () => { signatures!(@one); };
    ($First:ident $($Rest:ident)*) => {
        signatures!(@one $First $($Rest)*);
        signatures!($($Rest)*);
    };
    (@one $($A:ident)*) => {
        // SAFETY: this is how `#[export]` describes a function.
        unsafe impl<F: FnOnce($($A),*) -> R, $($A: Stable,)* R: Lift<'static> + 'static>
            Signature<($($A,)*)> for F
        {
            type Result = R;

            const __TYPE: Type = &[
                Piece::Text("("),
                Piece::List(<($($A,)*)>::TYPES),
                Piece::Text(")"),
                Piece::Result(Static::<R>::TYPE),
            ];

            #[inline(always)]
            unsafe fn __call(entry: Entry, arguments: ($($A,)*)) -> R {
                // SAFETY: the contract is the same, and there is no receiver.
                unsafe { call(entry, NonNull::dangling(), arguments, Scope::Static) }
            }
        }
    };
}

signatures!(A B C D E G H I J K L M);

/// A function's name, which also finds the arguments of its type `F`.
///
/// No impl can take apart every `for<'a> fn(&'a dyn Trait + 'a)`, but inference can, given a type
/// parameter to put the arguments in. `impl Trait` makes one that the caller need not write, and
/// [`Inferred`] is the one place where the language lets it stand inside another `impl Trait`.
#[diagnostic::on_unimplemented(
    message = "`{F}` is not the type of a function that a plugin can export",
    note = "write it as `fn(A, B) -> R`, with up to 12 arguments that can all cross, and give the name as a string",
    note = "each type has to cross, and a closure that takes an object spells it `&(dyn Trait + 'static)`"
)]
pub trait Name<F, A: ?Sized>: AsRef<str> {
    const TYPE: Type;
    fn arguments() -> TypeId;
}

/// See [`Name`].
pub trait Inferred {
    type Arguments;
}

impl<F: Signature<A>, A, N: AsRef<str>> Name<F, dyn Inferred<Arguments = A>> for N {
    const TYPE: Type = F::__TYPE;

    fn arguments() -> TypeId {
        typeid::of::<A>()
    }
}

/// A plugin's function, which has been found to have the type `F`.
///
/// [`Plugin::function`](super::Plugin::function) gives one, and [`call`](Self::call) calls it.
pub struct Function<F> {
    /// Invariant: it is described as `F` is, for the arguments with this id.
    entry: Entry,
    arguments: TypeId,
    plugin: Arc<Loaded>,
    invariant: PhantomData<fn(F) -> F>,
}

impl<F> Function<F> {
    /// # Safety
    /// The invariant holds, and the entry is the plugin's.
    pub(super) unsafe fn new(entry: Entry, arguments: TypeId, plugin: Arc<Loaded>) -> Self {
        Self { entry, arguments, plugin, invariant: PhantomData }
    }

    /// Calls the function with a tuple of its arguments: `()`, `(a,)`, `(a, b)` and so on.
    ///
    /// # Panics
    /// If the function does, with its message as a `String`.
    #[inline]
    pub fn call<A>(&self, arguments: A) -> F::Result
    where
        F: Signature<A>,
    {
        // Only a type that no value has can be called in two ways, as `&dyn Both` can be where
        // `trait Both: Fn(u8) + Fn(String)`.
        assert!(
            self.arguments == typeid::of::<A>(),
            "the function was checked for other arguments"
        );
        // SAFETY: by the invariant.
        unsafe { F::__call(self.entry, arguments) }
    }
}

impl<F> Clone for Function<F> {
    fn clone(&self) -> Self {
        Self { plugin: Arc::clone(&self.plugin), ..*self }
    }
}

impl<F> fmt::Debug for Function<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Function<{}>", core::any::type_name::<F>())
    }
}
