//! The functions of a module that are written in Rust.

use crate::plan::model::{Element, Helper, Ty};

pub const SELF_TEST: &str = r#"/// Checks again what the support file checks as the program starts: how virtual bases are found.
///
/// # Errors
/// With the first base on which its compiler disagrees.
pub fn self_test() -> ::core::result::Result<(), &'static ::core::ffi::CStr> {
    let fault = first_layout_fault();
    // SAFETY: the support file returns null or a string literal.
    if fault.is_null() { Ok(()) } else { Err(unsafe { ::core::ffi::CStr::from_ptr(fault) }) }
}"#;

const STRING_VIEW: &str = r#"/// A view of `bytes`, which does not keep them alive.
pub fn from_bytes(bytes: &[u8]) -> Self {
    // SAFETY: the constructor only stores its arguments.
    unsafe { Self::from_raw_parts(bytes.as_ptr().cast(), bytes.len()) }
}"#;

const AS_BYTES: &str = r#"/// The contents.
///
/// # Safety
/// They must be alive, and stay unchanged, while the slice is in use.
pub unsafe fn as_bytes(&self) -> &[u8] {
    match self.len() {
        0 => &[],
        // SAFETY: the caller's promise.
        length => unsafe { ::core::slice::from_raw_parts(self.data().cast(), length) },
    }
}"#;

// The macro writes the bodies of the next five. `@` is the type of an element.

const AS_SLICE: &str = "/// The contents.
///
/// # Safety
/// They must be alive, and stay unchanged, while the slice is in use.
#[cpp(helper)]
pub fn as_slice(&self) -> &[@];";

const FROM_SLICE: &str = "/// A copy of `elements`.
#[cpp(helper)]
pub safe fn from_slice(elements: &[@]) -> Own<Self>;";

/// As [`FROM_SLICE`], for elements that C++ will follow.
const FROM_POINTERS: &str = "/// A copy of `elements`.
///
/// # Safety
/// Each pointer in them is valid for what C++ does with it, while the vector or a copy is in use.
#[cpp(helper)]
pub fn from_slice(elements: &[@]) -> Own<Self>;";

const TO_VEC: &str = "/// A copy of the elements.
#[cpp(helper)]
pub safe fn to_vec(&self) -> Vec<@>;";

const GET_CLONED: &str = "/// A copy of the element at `index`.
#[cpp(helper)]
pub safe fn get_cloned(&self, index: usize) -> Option<Own<@>>;";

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
        Helper::StringViewFromBytes => STRING_VIEW.to_owned(),
        Helper::AsBytes => AS_BYTES.to_owned(),
        Helper::AsSlice(element) => of(AS_SLICE, element),
        Helper::ToVec(element) => of(TO_VEC, element),
        Helper::FromSlice { element, is_safe: true } => of(FROM_SLICE, element),
        Helper::FromSlice { element, is_safe: false } => of(FROM_POINTERS, element),
        Helper::GetCloned(element) => of(GET_CLONED, element),
        Helper::ToOption(element) => {
            cloning("A copy of the value", "to_option(&self)", "self.get()", element)
        }
        Helper::GetClonedByKey(key, element) => {
            let head = format!("get_cloned(&self, key: {key})");
            cloning("A copy of the value for `key`", &head, "self.get(key)", element)
        }
        Helper::ToTuple(both) => to_tuple(both),
        Helper::FormatVaList => FORMAT.to_owned(),
    }
}

/// A method that gives a copy of the element at `pointer`, unless that is null.
fn cloning(summary: &str, head: &str, pointer: &str, element: &Element) -> String {
    let copy =
        if element.is_class { format!("map({})", owning(element)) } else { "copied()".to_owned() };
    format!(
        "/// {summary}.
pub fn {head} -> Option<{}>{}{{
    // SAFETY: the pointer is null or to an element, which is borrowed only until it is copied.
    unsafe {{ {pointer}.as_ref() }}.{copy}
}}",
        copy_of(element),
        bounds(std::slice::from_ref(element))
    )
}

fn to_tuple(both: &[Element; 2]) -> String {
    let copy = |element: &Element, field: &str| {
        if element.is_class {
            format!("{}(&*self.{field}())", owning(element))
        } else {
            format!("*self.{field}()")
        }
    };
    format!(
        "/// A copy of each field.
pub fn to_tuple(&self) -> ({}, {}){}{{
    // SAFETY: the fields are borrowed only until they are copied.
    unsafe {{ ({}, {}) }}
}}",
        copy_of(&both[0]),
        copy_of(&both[1]),
        bounds(both),
        copy(&both[0], "first"),
        copy(&both[1], "second")
    )
}

fn copy_of(element: &Element) -> String {
    if element.is_class { format!("Own<{}>", element.ty) } else { element.ty.to_string() }
}

fn owning(class: &Element) -> String {
    format!("Own::<{}>::new", class.ty)
}

/// What stands between a result and the body. A bound fails where C++ turns out to have no copy.
fn bounds(elements: &[Element]) -> String {
    let classes = elements.iter().filter(|element| element.is_class);
    let bounds: String = classes
        .map(|Element { ty, .. }| format!("    for<'a> &'a {ty}: ::vtabula::cpp::Init<{ty}>,\n"))
        .collect();
    if bounds.is_empty() { " ".to_owned() } else { format!("\nwhere\n{bounds}") }
}
