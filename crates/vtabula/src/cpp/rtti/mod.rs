//! Run-time type information: reading it for `dynamic_cast` and `typeid`, and making it for Rust
//! subclasses. Classes are compared by name, so a cast needs no symbol.

use core::ffi::{CStr, c_char, c_int};
use core::hash::{Hash, Hasher};
use core::{fmt, ptr};

use super::Polymorphic;

#[cfg_attr(target_env = "msvc", path = "msvc/mod.rs")]
#[cfg_attr(not(target_env = "msvc"), path = "itanium/mod.rs")]
pub(super) mod abi;
mod search;

use abi::Subobject;
use search::search;

/// A class as RTTI describes it.
#[derive(Debug)]
pub struct ClassInfo {
    /// The mangled name. On MSVC it lacks the `.?AV` or `.?AU` that tells a class from a struct.
    pub name: &'static CStr,
    /// Itanium: the compiler's own `type_info`, or null.
    pub type_info: fn() -> *const (),
    /// The direct bases.
    pub bases: &'static [BaseInfo],
    /// Where each virtual base is in a complete object.
    pub virtual_bases: &'static [(&'static CStr, usize)],
}

/// A direct base.
#[derive(Debug)]
pub struct BaseInfo {
    /// Its class.
    pub class: &'static ClassInfo,
    /// Where it is; for a virtual base, where its offset is in the vtable.
    pub offset: isize,
    /// It is virtual.
    pub is_virtual: bool,
    /// It is public.
    pub is_public: bool,
}

/// A class or plain struct that can be a base.
pub trait Described {
    /// Its name and bases.
    const INFO: &'static ClassInfo;
}

/// A class for which [`dynamic_cast`] and [`typeid()`] work.
///
/// # Safety
/// Its objects have RTTI, which knows the class by its declared name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no run-time type information",
    note = "it needs a virtual method, must not be `no_rtti`, and needs an `rtti_name` if its name has template arguments"
)]
pub unsafe trait Rtti: Polymorphic + Described {}

fn vptr<T: Polymorphic>(object: &T) -> *mut u8 {
    // SAFETY: `Polymorphic` promises that this fits the class.
    unsafe { T::VPTR.apply(object.as_ptr().cast()) }
}

/// The address of the most derived object: `dynamic_cast<void*>`.
pub fn complete_object(object: &impl Rtti) -> *mut core::ffi::c_void {
    // SAFETY: it is the vptr of a live object with RTTI.
    unsafe { abi::complete_object(vptr(object)).cast() }
}

/// The dynamic type of an object.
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
/// use vtabula::cpp::typeid;
///
/// let stream = Stream::subclass(Pipe);
/// assert_eq!(typeid(stream.reader()), typeid(stream.writer()));
/// assert!(!typeid(stream.reader()).is::<Reader>());
/// ```
///
/// # Panics
/// If its class was compiled without RTTI. MSVC's tables do not show that, so there the declaration
/// vouches that every derived class has RTTI too.
pub fn typeid(object: &impl Rtti) -> TypeInfo<'_> {
    // SAFETY: it is the vptr of a live object with RTTI, which outlasts the borrow.
    let whole = unsafe { Subobject::whole(vptr(object)) };
    TypeInfo(whole.expect("the object's class was compiled without RTTI").name())
}

/// Casts down or across, by the C++ standard's rules: `None` if the object has no `Target`, or none
/// that is public and unambiguous.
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
/// let reader: &Reader = stream.reader();
/// assert_eq!(vtabula::cpp::dynamic_cast::<Writer>(reader).unwrap().room(), 64);
/// ```
pub fn dynamic_cast<Target: Rtti>(object: &impl Rtti) -> Option<&Target> {
    fn name<T: Rtti>(_: &T) -> &'static CStr {
        T::INFO.name
    }
    // SAFETY: it is the vptr of a live object with RTTI.
    let whole = unsafe { Subobject::whole(vptr(object))? };
    let found = search(whole, name(object), object.as_ptr().cast(), Target::INFO.name)?;
    // SAFETY: RTTI says that a `Target` is there, within the same object.
    Some(unsafe { &*found.cast() })
}

/// The dynamic type of an object, as [`typeid()`] gives it. It compares as `std::type_info` does.
#[derive(Clone, Copy, Eq)]
pub struct TypeInfo<'a>(&'a CStr);

/// GCC puts this before the name of a class that is local to its file, where names may repeat.
const LOCAL_MARK: &[u8] = b"*";

impl PartialEq for TypeInfo<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0) || self.0 == other.0 && !self.0.to_bytes().starts_with(LOCAL_MARK)
    }
}

impl Hash for TypeInfo<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<'a> TypeInfo<'a> {
    /// The mangled name: `name()` on Itanium, `raw_name()` on MSVC.
    pub fn name(self) -> &'a CStr {
        &self.0[usize::from(self.0.to_bytes().starts_with(LOCAL_MARK))..]
    }

    /// Whether the type is exactly `T`.
    pub fn is<T: Rtti>(self) -> bool {
        abi::is_name_of(self.0, T::INFO.name)
    }
}

impl fmt::Debug for TypeInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name().fmt(f)
    }
}

/// Compares without first measuring `name`, as most differ at once.
///
/// # Safety
/// `name` is a C string.
#[inline]
unsafe fn is_same_text(name: *const c_char, expected: &CStr) -> bool {
    unsafe extern "C" {
        fn strcmp(first: *const c_char, second: *const c_char) -> c_int;
    }
    // SAFETY: both are C strings.
    unsafe { *name == *expected.as_ptr() && strcmp(name, expected.as_ptr()) == 0 }
}

/// Text that no other subclass in the process has, whichever library or version it comes from.
fn unique_tag() -> alloc::string::String {
    use core::sync::atomic::{AtomicUsize, Ordering};
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    alloc::format!("{:p}_{}", &COUNT, COUNT.fetch_add(1, Ordering::Relaxed))
}
