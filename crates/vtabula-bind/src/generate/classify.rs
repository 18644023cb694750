//! What kind of thing a C++ class is to Rust.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use super::names::qualified;
use super::parts::{copiers, may_point_into_itself};
use crate::clang::{Access, Kind, Shape, Type};
use crate::read::special::is_provided;

/// The class, then each of its direct and indirect bases once, nearest first.
pub fn ancestors(class: Type<'_>) -> Vec<Type<'_>> {
    let mut all = vec![class.bare()];
    let mut seen = HashSet::new();
    let mut next = 0;
    while let Some(&class) = all.get(next) {
        let bases = class.bases().into_iter().map(|base| base.ty().bare());
        all.extend(bases.filter(|&base| seen.insert(base)));
        next += 1;
    }
    all
}

pub fn is_polymorphic(class: Type<'_>) -> bool {
    ancestors(class).into_iter().flat_map(Type::methods).any(|method| method.is_virtual())
}

/// Whether the class's copy constructor would copy something that forbids it. A container declares
/// one whatever its elements are, so C++ finds out only on use, and does not say at which.
pub fn holds_uncopyable(class: Type<'_>) -> bool {
    let mut pending = vec![class.bare()];
    let mut seen = HashSet::new();
    while let Some(class) = pending.pop() {
        if class.shape() != Shape::Record || !seen.insert(class) {
            continue;
        }
        let copier = class.methods().into_iter().find(|one| one.is_copy_constructor());
        let arguments = class.template_arguments();
        let is_allocator =
            |ty: &Type<'_>| ty.declaration().is_some_and(|it| it.name() == "allocator");
        if copier.is_some_and(|copier| copier.is_deleted()) {
            return true;
        } else if arguments.iter().any(is_allocator) {
            pending.extend(arguments.into_iter().map(Type::bare));
        } else if !copier.is_some_and(is_provided) {
            let parts = class.bases().into_iter().chain(class.fields());
            pending.extend(parts.map(|part| part.ty().elements().0.bare()));
        }
    }
    false
}

/// A class of the standard library that has helpers of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Standard<'u> {
    String,
    StringView,
    Vector(Type<'u>),
    SharedPtr(Type<'u>),
    /// With the default deleter, and not of an array.
    UniquePtr(Type<'u>),
}

pub fn standard(class: Type<'_>) -> Option<Standard<'_>> {
    let name = |ty: Type<'_>| ty.bare().declaration().map(qualified).unwrap_or_default();
    let arguments = class.bare().template_arguments();
    let (&first, &last) = (arguments.first()?, arguments.last()?);
    match (name(class).as_str(), first.shape()) {
        ("std::basic_string", Shape::Char) => Some(Standard::String),
        ("std::basic_string_view", Shape::Char) => Some(Standard::StringView),
        ("std::vector", _) => Some(Standard::Vector(first)),
        (_, Shape::Array(..)) => None,
        ("std::shared_ptr", _) => Some(Standard::SharedPtr(first)),
        ("std::unique_ptr", Shape::Record) if name(last) == "std::default_delete" => {
            Some(Standard::UniquePtr(first.bare()))
        }
        _ => None,
    }
}

/// How the ABI passes a class by value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Convention {
    /// As C passes a struct with the same fields.
    Trivial,
    /// By address.
    NonTrivial,
    /// `[[clang::trivial_abi]]` is involved, which compilers treat differently.
    Unknown,
}

/// Answers that take a walk over a class's members, kept for reuse.
pub struct Classifier<'u> {
    is_msvc: bool,
    /// Classes that are not to be plain, whatever they hold.
    structured: HashSet<Type<'u>>,
    plainness: RefCell<HashMap<Type<'u>, bool>>,
    conventions: RefCell<HashMap<Type<'u>, Convention>>,
}

impl<'u> Classifier<'u> {
    pub fn new(is_msvc: bool, structured: HashSet<Type<'u>>) -> Self {
        Self { is_msvc, structured, plainness: RefCell::default(), conventions: RefCell::default() }
    }

    /// Whether Rust mirrors the class with a `#[repr(C)]` struct, and copies it freely.
    pub fn is_plain(&self, class: Type<'u>) -> bool {
        use Shape::{Bool, Char, Double, Enum, Float, Integer, Pointer};
        let class = class.bare();
        if let Some(&known) = self.plainness.borrow().get(&class) {
            return known;
        }
        let is_plain_part = |part: Type<'u>| match part.shape() {
            Bool | Char | Integer { .. } | Float | Double | Pointer(_) | Enum => true,
            shape => shape == Shape::Record && self.is_plain(part),
        };
        let is_plain = !self.structured.contains(&class)
            && self.is_mirrorable(class)
            && class.fields().into_iter().all(|field| is_plain_part(field.ty().elements().0));
        self.plainness.borrow_mut().insert(class, is_plain);
        is_plain
    }

    pub fn convention(&self, class: Type<'u>) -> Convention {
        let class = class.bare();
        if let Some(&known) = self.conventions.borrow().get(&class) {
            return known;
        }
        let parts =
            class.bases().into_iter().chain(class.fields()).map(|part| part.ty().elements().0);
        let parts = parts.filter(|part| part.shape() == Shape::Record);
        let worst_part = parts.map(|part| self.convention(part)).max();
        let is_marked = class.declaration().is_some_and(|one| one.head().contains("trivial_abi"));
        let convention = match worst_part.unwrap_or(Convention::Trivial) {
            _ if is_marked => Convention::Unknown,
            _ if has_own_special_members(class) => Convention::NonTrivial,
            of_parts => of_parts,
        };
        self.conventions.borrow_mut().insert(class, convention);
        convention
    }

    /// Whether a `#[repr(C)]` struct with the same fields is the same thing, if its fields are.
    fn is_mirrorable(&self, class: Type<'u>) -> bool {
        let (fields, methods) = (class.fields(), class.methods());
        let has_constructor =
            methods.iter().any(|&one| one.kind() == Kind::Constructor && is_provided(one));
        // MSVC returns only a C-like struct as C does.
        let is_c_like = class.is_pod()
            && !has_constructor
            && fields.iter().all(|field| field.access() == Access::Public);
        !fields.is_empty()
            && ancestors(class).into_iter().skip(1).all(|base| base.fields().is_empty())
            && (class.bases().is_empty() || !self.is_msvc)
            && !fields.iter().any(|field| field.is_mutable())
            && (is_c_like || !self.is_msvc)
            && has_c_layout(class)
            && self.convention(class) == Convention::Trivial
            // Rust copies and moves a plain struct freely.
            && allows_copying(class)
            && !may_point_into_itself(class)
    }
}

/// Whether the class's own declarations leave it a public copy constructor.
fn allows_copying(class: Type<'_>) -> bool {
    let copiers = copiers(class);
    let mut copies = copiers.iter().filter(|one| one.is_copy_constructor());
    copiers.is_empty() || copies.any(|one| one.access() == Access::Public && !one.is_deleted())
}

/// Whether the class's own declarations make it non-trivial for calls (Itanium ABI, 1.1).
fn has_own_special_members(class: Type<'_>) -> bool {
    let methods = class.methods();
    let copiers = copiers(class);
    let cannot_be_copied = match copiers.is_empty() {
        true => methods.iter().any(|method| method.is_move_assignment()),
        false => copiers.iter().all(|copier| copier.is_deleted()),
    };
    cannot_be_copied
        || copiers.into_iter().any(is_provided)
        || methods
            .iter()
            .any(|&one| one.is_virtual() || (one.kind() == Kind::Destructor && is_provided(one)))
        || class.bases().iter().any(|base| base.is_virtual_base())
}

/// Whether each field is whole bytes, and is where its natural alignment puts it.
fn has_c_layout(class: Type<'_>) -> bool {
    let is_union = class.declaration().is_some_and(|one| one.kind() == Kind::Union);
    let (mut end, mut most_aligned) = (0u64, 1);
    for field in class.fields() {
        let ty = field.ty().canonical();
        let (Some(size @ 1..), Some(align), None) = (ty.size(), ty.align(), field.bit_width())
        else {
            return false;
        };
        let offset = if is_union { 0 } else { end.next_multiple_of(align) };
        if field.bit_offset() != Some(offset * 8) {
            return false;
        }
        (end, most_aligned) = (end.max(offset + size), most_aligned.max(align));
    }
    class.align() == Some(most_aligned) && class.size() == Some(end.next_multiple_of(most_aligned))
}
