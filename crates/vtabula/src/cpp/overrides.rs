//! How `#[cpp]` on an `impl` tells the class which methods it overrides.

use core::marker::PhantomData;

/// Whether a method of the subclass `T` goes into the vtable. One type cannot borrow another's promise.
#[derive(Debug)]
pub struct Override<T>(State, PhantomData<fn(T) -> T>);

#[derive(Clone, Copy, Debug)]
enum State {
    Inherited,
    Safe,
    /// In an `unsafe impl` of the trait with this identity.
    Vouched(u64),
}

/// A method that any code may override.
#[derive(Debug)]
pub struct Harmless;

/// A method whose override hands C++ a pointer.
#[derive(Debug)]
pub struct HandsOutPointers;

/// Implemented by [`Harmless`] alone.
#[diagnostic::on_unimplemented(
    message = "this override hands C++ a pointer, so it needs an `unsafe impl`",
    label = "Rust cannot check that the pointer is valid for as long as C++ uses it",
    note = "a pointer that passes ownership needs none if it is declared `Own<T>`; with `vtabula-bind`, annotate it `owned(..)`"
)]
pub trait SafeToOverride {}

impl SafeToOverride for Harmless {}

/// What C++ may call and drop on any thread.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not `Send + Sync`, and C++ may use it from any thread",
    note = "if C++ uses the object only on the thread that made it, declare its class `single_thread`, or each of its bases with virtual methods",
    note = "with `vtabula-bind`, that is `.annotate(\"ns::Class\", |it| it.single_thread())`"
)]
pub trait SendAndSyncUnlessSingleThread: Send + Sync {}

#[diagnostic::do_not_recommend]
impl<T: Send + Sync> SendAndSyncUnlessSingleThread for T {}

/// The view behind a `Super` that overrides may use from any thread on which C++ calls them.
///
/// # Safety
/// The class is `sync` or `single_thread`, or has no C++ parts.
#[diagnostic::on_unimplemented(
    message = "this override takes a `Super` of a class that is not `Sync`, so it needs an `unsafe impl`",
    label = "if C++ calls it from several threads at once, `safe` functions could race on the base",
    note = "or declare the class `sync` or `single_thread`; with `vtabula-bind`, annotate it `sync()` or `single_thread()`"
)]
pub unsafe trait SafeToReachBase {}

/// A `Super` as a slot hands it to an override of `T`. No `impl` can use it without opening it, nor
/// pass it to another type's.
#[derive(Debug)]
pub struct Guarded<Super, T>(pub(super) Super, pub(super) PhantomData<fn(T) -> T>);

impl<'a, View, T> Guarded<&'a View, T> {
    /// Opens it in a plain `impl`.
    #[inline(always)]
    pub fn open(self) -> &'a View
    where
        View: SafeToReachBase,
    {
        self.0
    }

    /// Opens it in an `unsafe impl`.
    ///
    /// # Safety
    /// What the override does with the base races with no other thread.
    #[inline(always)]
    pub unsafe fn open_vouched(self) -> &'a View {
        self.0
    }
}

/// Lets a type subclass a class that has a pure virtual method which Rust cannot override. The process
/// aborts if C++ calls that method. Without this trait, such a subclass is a compile error.
///
/// ```
/// #[vtabula::cpp]
/// unsafe mod io {
///     pub struct Source;
///
///     impl Source {
///         #[cpp(pure, skip)]
///         fn peek(&self);
///         #[cpp(pure)]
///         pub safe fn read(&self) -> i32;
///     }
/// }
///
/// struct Zeroes;
///
/// impl vtabula::cpp::AbortOnUnbound for Zeroes {}
///
/// #[vtabula::cpp]
/// impl io::SourceImpl for Zeroes {
///     fn read(&self) -> i32 {
///         0
///     }
/// }
///
/// assert_eq!(io::Source::subclass(Zeroes).read(), 0);
/// ```
pub trait AbortOnUnbound {}

impl<T> Override<T> {
    /// The slot keeps the base's function.
    pub const INHERITED: Self = Self(State::Inherited, PhantomData);

    /// An override in a plain `impl`.
    pub const fn safe<Method: SafeToOverride>(_: &Method) -> Self {
        Self(State::Safe, PhantomData)
    }

    /// An override in an `unsafe impl`.
    ///
    /// # Safety
    /// The pointers that it hands C++ are what C++ expects.
    pub const unsafe fn vouched(trait_identity: u64) -> Self {
        Self(State::Vouched(trait_identity), PhantomData)
    }

    /// Whether the slot gets the override.
    ///
    /// # Panics
    /// If the override lacks a promise that it needs. That stops the build, as this runs in a constant.
    pub const fn applies(self, trait_identity: u64, hands_out_pointers: bool) -> bool {
        let is_vouched = match self.0 {
            State::Inherited => return false,
            State::Safe => false,
            State::Vouched(vouched) => vouched == trait_identity,
        };
        assert!(
            is_vouched || !hands_out_pointers,
            "this override hands C++ a pointer, so it needs an `unsafe impl`"
        );
        true
    }
}

/// The parameter of a base version that does not exist, because the method is pure.
#[derive(Debug)]
pub enum PureMethodHasNoBaseVersion {}

/// The parameter that keeps a virtual call from passing for the base's version.
#[derive(Debug)]
pub enum VirtualCallNeedsThis {}

/// The body of a trait method that has no meaning apart from the C++ object. A call of one stops the
/// build, except under `-C link-dead-code`.
#[cold]
#[track_caller]
pub fn needs_object<R>(method: &str) -> R {
    panic!("`{method}` needs the C++ object: call it on the `Subclass`, not on the Rust value")
}
