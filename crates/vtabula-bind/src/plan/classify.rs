//! What kind of thing a C++ class is to Rust.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use vtabula_abi::rules::{Constructor, OwnMembers, Triviality};
use vtabula_abi::{Abi, Access, Extent, Target};

use super::containers::container;
use super::parts::{direct_parts, may_point_into_itself};
use crate::read::facts::{
    Facts, Prototype, Record, RecordId, Shape, SpecialMember, Type, breadth_first,
};

/// Whether the class's copy constructor would copy something that forbids it.
pub fn holds_uncopyable(facts: &Facts, class: RecordId) -> bool {
    let copy = |class: RecordId| facts[class].special.copy_constructors.first().map(|one| one.body);
    let copied = breadth_first(class, |class| {
        let parts = if let Some(container) = container(facts, class) {
            container.arguments
        } else if facts[class].extent().is_none()
            || copy(class).is_some_and(|body| body.is_provided())
        {
            Vec::new()
        } else {
            direct_parts(facts, &facts[class].declaration.ty)
        };
        parts.into_iter().filter_map(|part| part.element().record())
    });
    copied.into_iter().any(|class| copy(class).is_some_and(|body| body.is_deleted))
}

/// A class of the standard library that gets helpers in place of its members, even if it is named.
#[derive(Clone, Copy, PartialEq)]
pub enum Standard<'a> {
    String,
    StringView,
    Vector(&'a Type),
    SharedPtr(&'a Type),
    /// With the default deleter, and not of an array.
    UniquePtr(RecordId),
}

pub fn standard(facts: &Facts, class: RecordId) -> Option<Standard<'_>> {
    let name_in_std = |class: RecordId| {
        let name = &facts[class].declaration.name;
        (name.scopes == ["std"]).then_some(name.own.as_str())
    };
    let arguments = &facts[class].template_arguments;
    let (first, last) = (arguments.first()?, arguments.last()?);
    match (name_in_std(class)?, &first.shape) {
        ("basic_string", Shape::Char { .. }) => Some(Standard::String),
        ("basic_string_view", Shape::Char { .. }) => Some(Standard::StringView),
        ("vector", _) => Some(Standard::Vector(first)),
        (_, Shape::Array(..)) => None,
        ("shared_ptr", _) => Some(Standard::SharedPtr(first)),
        ("unique_ptr", &Shape::Record(owned))
            if name_in_std(last.record()?)? == "default_delete" =>
        {
            Some(Standard::UniquePtr(owned))
        }
        _ => None,
    }
}

/// The class that a `unique_ptr` cannot delete, because the headers only declare it.
pub fn undefined_target(facts: &Facts, pointer: RecordId) -> Option<RecordId> {
    match standard(facts, pointer)? {
        Standard::UniquePtr(owned) if facts[owned].extent().is_none() => Some(owned),
        _ => None,
    }
}

/// A class of the standard library that gets helpers beside any members of its own.
#[derive(Clone, Copy)]
pub enum Vocabulary<'a> {
    Optional(&'a Type),
    Pair([&'a Type; 2]),
    /// Ordered or not, with one value for a key.
    Map {
        key: &'a Type,
        value: &'a Type,
    },
    Function(&'a Prototype),
}

pub fn vocabulary(facts: &Facts, class: RecordId) -> Option<Vocabulary<'_>> {
    let name = &facts[class].declaration.name;
    if name.scopes != ["std"] {
        return None;
    }
    match (name.own.as_str(), &facts[class].template_arguments[..]) {
        ("optional", [value]) => Some(Vocabulary::Optional(value)),
        ("pair", [first, second]) => Some(Vocabulary::Pair([first, second])),
        ("map" | "unordered_map", [key, value, ..]) => Some(Vocabulary::Map { key, value }),
        ("function", [signature]) => match &signature.shape {
            Shape::Function(prototype) => Some(Vocabulary::Function(prototype)),
            _ => None,
        },
        _ => None,
    }
}

/// Whether only clang can tell what a range-for finds in the class, if anything.
pub fn may_be_unknown_range(facts: &Facts, class: RecordId) -> bool {
    let shows_begin = |one: RecordId| {
        let record = &facts[one];
        record.declares_begin || record.is_beside_begin || record.has_unlisted_bases
    };
    standard(facts, class).is_none()
        && vocabulary(facts, class).is_none()
        && (facts[class].extent().is_none() || facts.ancestors(class).into_iter().any(shows_begin))
}

/// How the ABI passes a class by value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ArgumentAbi {
    /// As C passes a struct with the same fields.
    Trivial,
    /// By address.
    NonTrivial,
    /// `[[clang::trivial_abi]]` is involved, which compilers treat differently.
    Unknown,
    /// It depends on bases that this libclang cannot list. It is taken to be by address, which clang
    /// must confirm.
    Unlisted,
}

/// Answers that take a walk over a class's members, kept for reuse.
pub struct Classifier<'a> {
    facts: &'a Facts,
    /// Classes that are not to be plain, whatever they hold.
    structured: HashSet<RecordId>,
    plainness: RefCell<HashMap<RecordId, bool>>,
    argument_abis: RefCell<HashMap<RecordId, (ArgumentAbi, Triviality)>>,
}

impl<'a> Classifier<'a> {
    pub fn new(facts: &'a Facts, structured: HashSet<RecordId>) -> Self {
        Self { facts, structured, plainness: RefCell::default(), argument_abis: RefCell::default() }
    }

    /// Whether Rust mirrors the class with a `#[repr(C)]` struct, and copies it freely.
    pub fn is_plain(&self, class: RecordId) -> bool {
        use Shape::{Bool, Char, Double, Enum, Float, Integer, Pointer, Record};
        if let Some(&known) = self.plainness.borrow().get(&class) {
            return known;
        }
        let is_plain_part = |part: &Type| match part.shape {
            Bool | Char { .. } | Integer { .. } | Float | Double | Pointer(_) | Enum(_) => true,
            Record(record) => self.is_plain(record),
            _ => false,
        };
        let is_plain = !self.structured.contains(&class)
            && self.is_mirrorable(class)
            && self.facts[class].fields.iter().all(|field| is_plain_part(field.ty.element()));
        self.plainness.borrow_mut().insert(class, is_plain);
        is_plain
    }

    /// Whether Rust may have a `&mut` to the type. Through one, safe code could move a class, or
    /// overwrite its vptr.
    pub fn can_borrow_mutably(&self, ty: &Type) -> bool {
        let element = ty.element();
        !ty.is_const
            && !element.is_const
            && element.record().is_none_or(|class| self.is_plain(class))
    }

    pub fn argument_abi(&self, class: RecordId) -> ArgumentAbi {
        self.abi_and_triviality(class).0
    }

    /// Whether its copy constructor copies its bytes, if libclang shows that.
    pub fn has_trivial_copy(&self, class: RecordId) -> Option<bool> {
        let has_trivial_copy = self.abi_and_triviality(class).1.has_trivial_copy;
        let is_unlisted =
            |ty: &&Type| ty.record().is_some_and(|part| self.facts[part].has_unlisted_bases);
        let parts =
            || breadth_first(&*self.facts[class].declaration.ty, |ty| direct_parts(self.facts, ty));
        (!has_trivial_copy || !parts().iter().any(is_unlisted)).then_some(has_trivial_copy)
    }

    fn abi_and_triviality(&self, class: RecordId) -> (ArgumentAbi, Triviality) {
        if let Some(&known) = self.argument_abis.borrow().get(&class) {
            return known;
        }
        let record = &self.facts[class];
        let fields = record.fields.iter().filter_map(|field| field.ty.element().record());
        let parts = record.bases.iter().map(|base| base.record).chain(fields);
        let parts: Vec<_> = parts.map(|part| self.abi_and_triviality(part)).collect();
        let own = own_members(record).triviality();
        let triviality = parts.iter().fold(own, |so_far, &(_, part)| so_far.with_part(part));
        let has_part = |argument_abi| parts.iter().any(|&(part, _)| part == argument_abi);
        let argument_abi = if record.has_trivial_abi
            || own.is_trivial_for_calls && has_part(ArgumentAbi::Unknown)
        {
            ArgumentAbi::Unknown
        } else if !triviality.is_trivial_for_calls {
            ArgumentAbi::NonTrivial
        } else if record.has_unlisted_bases || has_part(ArgumentAbi::Unlisted) {
            ArgumentAbi::Unlisted
        } else {
            ArgumentAbi::Trivial
        };
        self.argument_abis.borrow_mut().insert(class, (argument_abi, triviality));
        (argument_abi, triviality)
    }

    /// Whether a `#[repr(C)]` struct with the same fields is the same thing, if its fields are.
    fn is_mirrorable(&self, class: RecordId) -> bool {
        let (facts, record) = (self.facts, &self.facts[class]);
        // MSVC returns only a C-like struct as C does.
        let is_c_like = record.is_pod && is_written_as_in_c(record);
        let special = &record.special;
        let allows_copying = special.copiers().next().is_none()
            || special.copy_constructors.iter().any(SpecialMember::is_usable);
        !record.fields.is_empty()
            && facts.ancestors(class)[1..].iter().all(|&base| facts[base].fields.is_empty())
            && !record.fields.iter().any(|field| field.is_mutable)
            && (is_c_like || facts.target.abi() != Abi::Msvc)
            && has_c_layout(record)
            && self.argument_abi(class) == ArgumentAbi::Trivial
            // Rust copies and moves a plain struct freely.
            && allows_copying
            && !may_point_into_itself(facts, class)
    }
}

/// Whether MSVC takes the struct for one of C's when a function returns it.
pub fn is_aggregate(facts: &Facts, class: RecordId) -> bool {
    let record = &facts[class];
    let parts = breadth_first(&*record.declaration.ty, |ty| direct_parts(facts, ty));
    let records = || parts.iter().filter_map(|part| part.record()).map(|part| &facts[part]);
    let fields = || records().flat_map(|part| &part.fields);
    let is_assigned_as_bytes = !fields().any(|field| field.ty.is_unassignable())
        && !records().any(|part| {
            part.special.has_provided_copy_assignment || part.special.forbids_copy_assignment
        });
    let fits_a_register = |ty: &Type| ty.extent.is_none_or(|it| matches!(it.size, 1 | 2 | 4 | 8));
    is_written_as_in_c(record)
        && !record.special.has_constructor_template
        && is_assigned_as_bytes
        && (facts.target != Target::I686_MSVC || fields().all(|field| fits_a_register(&field.ty)))
}

fn is_written_as_in_c(record: &Record) -> bool {
    !record.special.has_provided_constructor
        && !record.special.has_provided_copy_assignment
        && record.bases.is_empty()
        && record.fields.iter().all(|field| field.name.access == Access::Public)
}

fn own_members(record: &Record) -> OwnMembers {
    let how = |one: &SpecialMember| {
        if one.body.is_deleted {
            Constructor::Deleted
        } else if one.body.is_defaulted {
            Constructor::Defaulted
        } else {
            Constructor::Provided
        }
    };
    let greatest = |all: &[SpecialMember]| all.iter().map(how).max().unwrap_or_default();
    OwnMembers {
        is_dynamic: record.has_virtual_function || record.bases.iter().any(|base| base.is_virtual),
        copy_constructor: greatest(&record.special.copy_constructors),
        move_constructor: greatest(&record.special.move_constructors),
        has_move_assignment: record.special.has_move_assignment,
        has_provided_destructor: record.special.has_provided_destructor(),
    }
}

/// Whether each field is whole bytes, and is where its natural alignment puts it.
fn has_c_layout(record: &Record) -> bool {
    let (mut end, mut most_aligned) = (0u64, 1);
    for field in &record.fields {
        let (Some(Extent { size, .. }), Some(align)) = (field.ty.extent, field.natural_align)
        else {
            return false;
        };
        if size == 0 || field.bit_width.is_some() {
            return false;
        }
        let offset = if record.is_union { 0 } else { end.next_multiple_of(align) };
        if field.bit_offset != Some(offset * 8) {
            return false;
        }
        end = end.max(offset + size);
        most_aligned = most_aligned.max(align);
    }
    record.extent()
        == Some(Extent { size: end.next_multiple_of(most_aligned), align: most_aligned })
}
