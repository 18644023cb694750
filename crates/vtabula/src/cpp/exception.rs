//! C++ exceptions as values. Rust can neither catch nor throw one, so a table of C++ functions does.

use alloc::boxed::Box;
use alloc::ffi::CString;
use alloc::string::String;
use core::ffi::{CStr, c_char, c_void};
use core::marker::PhantomData;
use core::ops::Deref;
use core::ptr::NonNull;
use core::{fmt, ptr};

use super::Class;
use super::abort::{abort_on_unwind, fail};
use super::thrown::{Claim, Thrown};

/// `vtabula_exception` of the support code.
#[derive(Debug)]
#[repr(C)]
pub struct Caught {
    handle: *mut c_void,
    type_name: *const c_char,
    what: *const c_char,
}

/// `vtabula_exceptions` of the support code.
#[derive(Debug)]
#[repr(C)]
pub struct Exceptions {
    attempt: unsafe extern "C-unwind" fn(*mut Caught, Body, *mut c_void),
    create: unsafe extern "C-unwind" fn(*mut Caught, *const c_char),
    pub(super) rethrow: unsafe extern "C-unwind" fn(*mut c_void) -> !,
    pub(super) release: unsafe extern "C" fn(*mut c_void),
    pub(super) cast: unsafe extern "C" fn(*mut c_void, *const c_char) -> *const c_void,
}

type Body = unsafe extern "C-unwind" fn(*mut c_void);

struct Details {
    type_name: String,
    what: String,
    thrown: Option<Thrown>,
}

/// An exception that C++ threw, or one for an override to throw.
///
/// An override that returns a caught one throws the same object again.
///
/// It is `Send + Sync`, but the thrown object stays with the thread that caught it, unless its type is
/// a standard exception or a class declared `send`. Other threads have only its name and text. If the
/// exception outlives that thread, the object is destroyed when the thread ends.
///
/// ```
/// use vtabula::cpp::Exception;
///
/// // As the result of an override, this throws.
/// fn positive(count: i32) -> Result<i32, Exception> {
///     if count > 0 { Ok(count) } else { Err(Exception::new("no items")) }
/// }
///
/// assert_eq!(positive(0).unwrap_err().to_string(), "std::runtime_error: no items");
/// ```
pub struct Exception(Box<Details>);

impl Exception {
    /// An exception that reaches C++ as a `std::runtime_error`.
    pub fn new(what: impl Into<String>) -> Self {
        let type_name = "std::runtime_error".into();
        Self(Box::new(Details { type_name, what: what.into(), thrown: None }))
    }

    /// The name of the thrown type. Empty if it is not known.
    pub fn type_name(&self) -> &str {
        &self.0.type_name
    }

    /// What `what()` gave. Empty if the type is no `std::exception`.
    pub fn what(&self) -> &str {
        &self.0.what
    }

    /// The thrown object, if it is a `T`, the support code knows that class, and this thread may have it.
    ///
    /// The borrow is exclusive because an `Exception` is `Sync` and a `T` need not be.
    pub fn downcast<T: Class>(&mut self) -> Option<Downcast<'_, T>> {
        let name = CString::new(T::NAME).ok()?;
        let (object, claim) = self.0.thrown.as_ref()?.cast(&name)?;
        Some(Downcast { object: object.cast(), _claim: claim, exception: PhantomData })
    }

    /// Calls `read` on the thrown object, where [`downcast`](Self::downcast) finds it.
    pub fn inspect<T: Class, R>(&mut self, read: impl FnOnce(&T) -> R) -> Option<R> {
        self.downcast().map(|object| read(&object))
    }
}

/// A thrown object, as [`Exception::downcast`] lends it. It derefs to `T`.
///
/// It is no plain reference, because that could outlast the thread that has to destroy the object.
pub struct Downcast<'a, T> {
    object: NonNull<T>,
    /// Its `drop` does not need the exception. So the borrow ends at the last use, as a reference's does.
    _claim: Option<Claim>,
    exception: PhantomData<&'a T>,
}

impl<T> Deref for Downcast<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the exception is borrowed, and the claim keeps this thread's end from destroying it.
        unsafe { self.object.as_ref() }
    }
}

impl<T: Class> fmt::Debug for Downcast<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Downcast<{}>({:p})", T::NAME, self.object)
    }
}

impl fmt::Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.type_name(), self.what()) {
            ("", "") => f.write_str("a C++ exception"),
            (text, "") | ("", text) => f.write_str(text),
            (type_name, what) => write!(f, "{type_name}: {what}"),
        }
    }
}

impl fmt::Debug for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Exception")
            .field("type_name", &self.type_name())
            .field("what", &self.what())
            .finish()
    }
}

impl core::error::Error for Exception {}

impl Exceptions {
    /// Calls a shim that catches for itself.
    ///
    /// # Safety
    /// `call` leaves its argument alone, or fills it in as this table's functions do.
    #[inline(always)]
    pub unsafe fn check(&'static self, call: impl FnOnce(*mut Caught)) -> Result<(), Exception> {
        let mut caught =
            Caught { handle: ptr::null_mut(), type_name: ptr::null(), what: ptr::null() };
        call(&raw mut caught);
        // SAFETY: as the caller promises.
        if caught.handle.is_null() { Ok(()) } else { Err(unsafe { self.take(&caught) }) }
    }

    /// # Safety
    /// A function of this table has just filled `caught` in.
    #[cold]
    unsafe fn take(&'static self, caught: &Caught) -> Exception {
        let text = |text: *const c_char| {
            // SAFETY: it is null or a C string, which the handle keeps alive.
            let text = if text.is_null() { c"" } else { unsafe { CStr::from_ptr(text) } };
            text.to_string_lossy().into_owned()
        };
        let (type_name, what) = (text(caught.type_name), text(caught.what));
        // SAFETY: this table's function has just caught it.
        let thrown = Some(unsafe { Thrown::new(caught.handle, self, &type_name) });
        Exception(Box::new(Details { type_name, what, thrown }))
    }

    /// Runs `body` in a C++ `try` block.
    #[inline]
    pub fn attempt<R, F: FnOnce() -> R>(&'static self, body: F) -> Result<R, Exception> {
        unsafe extern "C-unwind" fn run<R, F: FnOnce() -> R>(state: *mut c_void) {
            // SAFETY: `attempt` passes its `state`, which nothing else uses meanwhile.
            let (body, result) = unsafe { &mut *state.cast::<(Option<F>, Option<R>)>() };
            *result = body.take().map(|body| body());
        }
        let mut state = (Some(body), None::<R>);
        // SAFETY: this table's function fills the record in, and calls `run` once with `state`.
        unsafe {
            self.check(|caught| (self.attempt)(caught, run::<R, F>, (&raw mut state).cast()))?
        };
        Ok(state.1.expect("the body returned, as nothing was caught"))
    }

    /// Runs an override that may throw. A panic aborts, and an `Err` is thrown.
    #[inline(always)]
    pub fn throwing<R>(&'static self, body: impl FnOnce() -> Result<R, Exception>) -> R {
        abort_on_unwind(body).unwrap_or_else(|exception| self.throw(exception))
    }

    #[cold]
    fn throw(&'static self, mut exception: Exception) -> ! {
        let thrown = match exception.0.thrown.take() {
            Some(thrown) if thrown.is_usable() => thrown,
            _ => self.runtime_error(exception.what()),
        };
        drop(exception);
        // SAFETY: it is usable here, or was made here.
        unsafe { thrown.rethrow() }
    }

    /// Makes a `std::runtime_error`, without throwing it.
    fn runtime_error(&'static self, what: &str) -> Thrown {
        let what = CString::new(what.replace('\0', "\\0")).expect("each NUL was replaced");
        // SAFETY: this table's function fills the record in.
        let created = unsafe { self.check(|caught| (self.create)(caught, what.as_ptr())) };
        match created.err().and_then(|exception| exception.0.thrown) {
            Some(thrown) => thrown,
            None => fail("the `create` of a module's exception table made no exception"),
        }
    }
}
