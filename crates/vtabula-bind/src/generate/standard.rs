//! Helpers for the standard library's types. Each goes through a shim, so none depends on how
//! libstdc++ or libc++ lays a type out.

use super::Generator;
use super::classify::{Standard, standard};
use super::function::{Call, Function, block, paragraphs};
use super::members::Owner;
use super::parts::pointees;
use super::types::{Need, Role, Value};
use crate::annotation::Pointer;
use crate::clang::{Shape, Type};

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

const VA_LIST: &str = r#"/// The arguments of a variadic C function. Every supported target passes them as one address.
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

fn lines(text: &str) -> Vec<String> {
    text.lines().map(str::to_owned).collect()
}

fn size() -> Value {
    Value::direct("usize", "std::size_t")
}

fn characters() -> Value {
    Value::direct("*const c_char", "const char*")
}

/// A safe function with one line of documentation.
fn helper(name: &str, doc: &str, parameters: &[(&str, Value)], result: Value) -> Function {
    let parameters = parameters.iter().map(|(name, value)| ((*name).to_owned(), value.clone()));
    Function {
        docs: vec![doc.to_owned()],
        is_safe: true,
        parameters: parameters.collect(),
        result,
        ..Function::new(name)
    }
}

fn unchecked(function: Function) -> Function {
    Function { is_safe: false, ..function }
}

/// A `&` may stand for a `const` container, or for one that C++ is walking.
fn changing(mut function: Function) -> Function {
    let contract = "It is not `const` in C++, and nothing uses a pointer into it afterwards.";
    function.docs.extend(["", "# Safety", contract].map(String::from));
    unchecked(function)
}

impl<'u> Generator<'_, 'u> {
    /// Adds a method, and tells whether C++ accepts it for this instance of the template.
    fn method(&mut self, owner: &mut Owner<'u>, mut function: Function, expression: &str) -> bool {
        function.receiver = Some(owner.receiver(owner.is_plain));
        self.add_shim(owner, &function, &Call::Evaluate(expression.to_owned())).is_ok()
    }

    fn constructor(&mut self, owner: &mut Owner<'u>, mut function: Function) -> bool {
        owner.constructs(&mut function);
        owner
            .built
            .clone()
            .and_then(|built| self.add_shim(owner, &function, &Call::Construct(built)))
            .is_ok()
    }

    pub fn bind_helpers(&mut self, owner: &mut Owner<'u>, class: Type<'u>) {
        let Some(kind) = standard(class) else { return };
        self.constructor(owner, helper("new", "An empty one.", &[], Value::void()));
        if !matches!(kind, Standard::SharedPtr(_) | Standard::UniquePtr(_)) {
            self.method(
                owner,
                helper("len", "The number of elements.", &[], size()),
                "self->size()",
            );
            let is_empty = helper(
                "is_empty",
                "Whether it has no elements.",
                &[],
                Value::direct("bool", "bool"),
            );
            self.method(owner, is_empty, "self->empty()");
        }
        if matches!(kind, Standard::String | Standard::Vector(_)) {
            self.method(
                owner,
                changing(helper("clear", "Removes all elements.", &[], Value::void())),
                "self->clear()",
            );
        }
        match kind {
            Standard::String | Standard::StringView => self.text_helpers(owner, kind),
            Standard::Vector(element) => self.vector_helpers(owner, element),
            Standard::SharedPtr(target) | Standard::UniquePtr(target) => {
                self.pointer_helpers(owner, target, kind)
            }
        }
    }

    fn text_helpers(&mut self, owner: &mut Owner<'u>, kind: Standard<'u>) {
        let range = [("data", characters()), ("length", size())];
        let from_parts =
            helper("from_raw_parts", "The `length` bytes at `data`.", &range, Value::void());
        let is_buildable = self.constructor(owner, unchecked(from_parts));
        self.method(owner, helper("data", "The first byte.", &[], characters()), "self->data()");
        owner.items.push(lines(&AS_SLICE.replace('$', "as_bytes").replace('@', "u8")));
        if kind == Standard::String {
            let append =
                helper("append", "Appends the `length` bytes at `data`.", &range, Value::void());
            self.method(owner, changing(append), "self->append(@)");
            owner.items.extend(is_buildable.then(|| lines(STRING)));
        } else if owner.is_plain {
            owner.items.push(lines(STRING_VIEW));
        }
    }

    fn vector_helpers(&mut self, owner: &mut Owner<'u>, element: Type<'u>) {
        if let Ok(value) = self.types.value(element, Role::Result, &[]) {
            let push = helper("push", "Appends an element.", &[("element", value)], Value::void());
            self.method(owner, changing(push), "self->push_back(@)");
        }
        let Some(stored) = self.types.stored(element) else { return };
        let pointer =
            Value::direct(format!("*mut {stored}"), format!("{}*", self.types.cpp(element)));
        let has_data = self.method(
            owner,
            helper("data", "The first element.", &[], pointer.clone()),
            "self->data()",
        );
        let doc = "The element at `index`, or null. It moves when the vector changes.";
        let get = helper("get", doc, &[("index", size())], pointer);
        let has_get = self.method(owner, get, "a0 < self->size() ? self->data() + a0 : nullptr");
        if has_get
            && element.shape() == Shape::Record
            && self.types.can_own(element.bare())
            && self.is_safe_to_build(element, true)
        {
            self.types.needs.push(Need::Definition(element.bare()));
            owner.items.push(lines(&GET_CLONED.replace('@', &stored)));
        }
        if has_data && (element.shape() != Shape::Record || self.hierarchy.is_plain(element)) {
            owner.items.push(lines(&AS_SLICE.replace('$', "as_slice").replace('@', &stored)));
            if self.types.existing(element).is_none() {
                owner.items.push(lines(&TO_VEC.replace('@', &stored)));
            }
            let bound = format!("{} const*", self.types.cpp(element));
            let bound = Value::direct(format!("*const {stored}"), bound);
            let range = [("start", bound.clone()), ("end", bound)];
            let from_range = helper("from_range", "A copy of a range.", &range, Value::void());
            if self.constructor(owner, unchecked(from_range)) {
                let is_pointing = !pointees(element).is_empty();
                let text = if is_pointing { FROM_POINTERS } else { FROM_SLICE };
                owner.items.push(lines(&text.replace('@', &stored)));
            }
        }
    }

    fn pointer_helpers(&mut self, owner: &mut Owner<'u>, target: Type<'u>, kind: Standard<'u>) {
        let stored = self.types.stored(target).unwrap_or_else(|| "c_void".to_owned());
        let pointer = Value::direct(format!("*mut {stored}"), "const void*");
        self.method(owner, helper("get", "The object, or null.", &[], pointer), "self->get()");
        if matches!(kind, Standard::SharedPtr(_)) {
            let count = helper("use_count", "The number of owners.", &[], size());
            self.method(owner, count, "self->use_count()");
            if let Ok(own) = self.types.described_pointer(
                target,
                Role::Parameter,
                &[Pointer::Owned, Pointer::NonNull],
            ) {
                let own = Value::direct(own, format!("{}*", self.types.cpp(target)));
                self.constructor(
                    owner,
                    helper("from_own", "Shares `object`.", &[("object", own)], Value::void()),
                );
            }
        }
    }

    /// Declares `VaList`, which can be formatted or passed on.
    pub fn declare_va_list(&mut self) -> Vec<String> {
        let mut owner = self.module_owner();
        owner.symbol += "_6VaList";
        let parameters = [
            ("buffer", Value::direct("*mut c_char", "char*")),
            ("size", size()),
            ("format", characters()),
            ("list", Value::direct("VaList", "__builtin_va_list")),
        ];
        let print = helper(
            "print",
            "`vsnprintf`, on a copy of the list.",
            &parameters,
            Value::direct("i32", "int"),
        );
        let call = "[&] { __builtin_va_list copy; __builtin_va_copy(copy, a3); \
                    int length = std::vsnprintf(a0, a1, a2, copy); __builtin_va_end(copy); return length; }()";
        if self.add_shim(&mut owner, &unchecked(print), &Call::Evaluate(call.to_owned())).is_ok() {
            owner.items.push(lines(FORMAT));
        }
        paragraphs(vec![lines(VA_LIST), block("impl VaList", paragraphs(owner.items))])
    }
}
