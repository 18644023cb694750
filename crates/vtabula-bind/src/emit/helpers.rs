//! The functions of a module that are written in Rust.

use crate::plan::model::{Helper, Ty};

pub const SELF_TEST: &str = r#"/// Checks again what the support file checks as the program starts: how virtual bases are found.
///
/// # Errors
/// With the first base on which its compiler disagrees.
pub fn self_test() -> ::core::result::Result<(), &'static ::core::ffi::CStr> {
    let fault = first_layout_fault();
    // SAFETY: the support file returns null or a string literal.
    if fault.is_null() { Ok(()) } else { Err(unsafe { ::core::ffi::CStr::from_ptr(fault) }) }
}"#;

const STRING: &str = r#"/// A copy of `bytes`.
pub fn from_bytes(bytes: impl AsRef<[u8]>) -> Own<Self> {
    Own::new(Self::from_bytes_in_place(bytes.as_ref()))
}

/// A copy of `bytes`, to be built in place.
pub fn from_bytes_in_place(bytes: &[u8]) -> impl ::vtabula::cpp::Init<Self> + '_ {
    // SAFETY: the bytes are borrowed until they are copied.
    unsafe { Self::from_raw_parts(bytes.as_ptr().cast(), bytes.len()) }
}

/// Appends `bytes`.
///
/// # Safety
/// The string is not `const` in C++, and nothing uses a pointer into it afterwards.
pub unsafe fn push_bytes(&self, bytes: &[u8]) {
    // SAFETY: the caller's promise. The bytes are borrowed until they are copied.
    unsafe { self.append(bytes.as_ptr().cast(), bytes.len()) }
}

/// A copy of the contents.
pub fn to_vec(&self) -> Vec<u8> {
    // SAFETY: nothing changes the string during the copy.
    unsafe { self.as_bytes() }.to_vec()
}

/// A copy of the contents, with invalid UTF-8 replaced.
pub fn to_string_lossy(&self) -> String {
    String::from_utf8_lossy(&self.to_vec()).into_owned()
}"#;

const STRING_VIEW: &str = r#"/// A view of `bytes`, which does not keep them alive.
pub fn from_bytes(bytes: &[u8]) -> Self {
    // SAFETY: the constructor only stores its arguments.
    unsafe { Self::from_raw_parts(bytes.as_ptr().cast(), bytes.len()) }
}"#;

/// `$` is the name, and `@` the type of an element.
const AS_SLICE: &str = r#"/// The contents.
///
/// # Safety
/// They must be alive, and stay unchanged, while the slice is in use.
pub unsafe fn $(&self) -> &[@] {
    match self.len() {
        0 => &[],
        // SAFETY: the caller's promise.
        length => unsafe { ::core::slice::from_raw_parts(self.data() as *const @, length) },
    }
}"#;

/// `@` is the type of an element.
const FROM_SLICE: &str = r#"/// A copy of `elements`.
pub fn from_slice(elements: &[@]) -> Own<Self> {
    let range = elements.as_ptr_range();
    // SAFETY: the elements are borrowed until they are copied.
    Own::new(unsafe { Self::from_range(range.start, range.end) })
}"#;

/// As [`FROM_SLICE`], for elements that C++ will follow.
const FROM_POINTERS: &str = r#"/// A copy of `elements`.
///
/// # Safety
/// Each pointer in them is valid for what C++ does with it, while the vector or a copy is in use.
pub unsafe fn from_slice(elements: &[@]) -> Own<Self> {
    let range = elements.as_ptr_range();
    // SAFETY: the caller's promise. The elements are borrowed until they are copied.
    Own::new(unsafe { Self::from_range(range.start, range.end) })
}"#;

/// `@` is the type of an element.
const TO_VEC: &str = r#"/// A copy of the elements.
pub fn to_vec(&self) -> Vec<@> {
    // SAFETY: nothing changes the vector during the copy.
    unsafe { self.as_slice() }.to_vec()
}"#;

/// `@` is the class of an element. The bound fails where C++ turns out to have no copy for it.
const GET_CLONED: &str = r#"/// A copy of the element at `index`.
pub fn get_cloned(&self, index: usize) -> Option<Own<@>>
where
    for<'a> &'a @: ::vtabula::cpp::Init<@>,
{
    // SAFETY: the pointer is null or to an element, which is borrowed only until it is copied.
    unsafe { self.get(index).as_ref() }.map(Own::<@>::new)
}"#;

pub const VA_LIST: &str = r#"/// The arguments of a variadic C function. Every supported target passes them as one address.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct VaList {
    address: *mut c_void,
}"#;

const FORMAT: &str = r#"/// Formats the arguments as `printf` would.
///
/// # Safety
/// `format` is a C string that fits the arguments, and the call that passed them has not returned.
pub unsafe fn format(self, format: *const c_char) -> String {
    // SAFETY: the caller's promise. The buffer has room for the text and its terminator.
    unsafe {
        let length = Self::print(::core::ptr::null_mut(), 0, format, self);
        let mut text = ::std::vec![0u8; usize::try_from(length).unwrap_or(0) + 1];
        Self::print(text.as_mut_ptr().cast(), text.len(), format, self);
        text.pop();
        String::from_utf8_lossy(&text).into_owned()
    }
}"#;

pub fn text(helper: &Helper) -> String {
    let of = |text: &str, element: &Ty| text.replace('@', &element.to_string());
    match helper {
        Helper::StringConversions => STRING.to_owned(),
        Helper::StringViewFromBytes => STRING_VIEW.to_owned(),
        Helper::AsBytes => AS_SLICE.replace('$', "as_bytes").replace('@', "u8"),
        Helper::AsSlice(element) => of(&AS_SLICE.replace('$', "as_slice"), element),
        Helper::ToVec(element) => of(TO_VEC, element),
        Helper::FromSlice { element, is_safe: true } => of(FROM_SLICE, element),
        Helper::FromSlice { element, is_safe: false } => of(FROM_POINTERS, element),
        Helper::GetCloned(element) => of(GET_CLONED, element),
        Helper::FormatVaList => FORMAT.to_owned(),
    }
}
