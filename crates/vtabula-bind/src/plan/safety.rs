//! Every rule that decides what safe Rust may do.
//!
//! A header states neither lifetimes nor threading, so a call is safe only where the user has
//! vouched for it. A promise for a whole class leaves out the functions whose declarations show a
//! risk.

mod copying;

use vtabula_abi::rules::{Contents, holds_pointer};

use super::classify::{Classifier, Standard, Vocabulary, standard, vocabulary};
use super::containers::{Holding, has_constant_key, holding};
use super::model::{Function, MissingAnnotation, MissingFact, Ty};
use super::parts::{direct_parts, template_arguments};
use crate::Annotation;
use crate::read::facts::{self, Copier, Evaluated, Facts, RecordId, Shape, Type, breadth_first};
use crate::read::request::Annotations;

/// Where a value stands in a signature.
#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Parameter,
    /// A parameter of an override, whose target C++ may change while Rust borrows it.
    ChangingParameter,
    /// A result that can borrow from `self`.
    BorrowingResult,
    Result,
}

impl Position {
    pub fn of_parameters(function: &facts::Function, promise: &Annotation) -> Self {
        let is_steady = promise.steady || promise.has_steady_class;
        if function.is_virtual && !is_steady { Self::ChangingParameter } else { Self::Parameter }
    }

    pub fn of_result(function: &facts::Function, promise: &Annotation) -> Self {
        if function.is_method() && !promise.deletes_this {
            Self::BorrowingResult
        } else {
            Self::Result
        }
    }

    /// Whether Rust's rules for `&T` hold here. C++ may write through an alias, which only an
    /// opaque class allows for.
    pub fn allows_reference(self, to: &Type, is_opaque_class: bool) -> bool {
        match self {
            Self::Parameter => is_opaque_class || to.is_const,
            Self::ChangingParameter | Self::BorrowingResult => is_opaque_class,
            Self::Result => false,
        }
    }
}

/// The rules, with what they go by.
#[derive(Clone, Copy)]
pub struct Safety<'a> {
    pub facts: &'a Facts,
    pub annotations: &'a Annotations,
    pub classifier: &'a Classifier<'a>,
}

/// A function whose safety is in question.
pub struct BoundFunction<'a> {
    /// The class that gets the function, which for an inherited constructor does not declare it.
    pub class: Option<RecordId>,
    /// The declaration that introduced it, which for an override is a base's.
    pub source: &'a facts::Function,
    pub function: &'a Function,
    pub promise: &'a Annotation,
    /// A parameter is a pointer that `steady` would make a reference.
    pub lacks_steady: bool,
}

impl<'a> Safety<'a> {
    pub fn is_safe(self, bound: &BoundFunction<'_>) -> bool {
        let BoundFunction { promise, lacks_steady, .. } = bound;
        // What was vouched for a reference does not hold for the pointer in its place.
        !promise.deletes_this
            && !lacks_steady
            && (promise.safe || promise.has_safe_class && !self.shows_risk(bound))
    }

    /// What a function lacks that is not safe, though the user has vouched for it or its class.
    pub fn missing_annotation(self, bound: &BoundFunction<'_>) -> Option<MissingAnnotation> {
        let BoundFunction { promise, source, .. } = bound;
        let is_vouched = promise.safe || promise.has_safe_class;
        if !is_vouched || promise.deletes_this || self.is_safe(bound) {
            return None;
        }
        let fact = if bound.lacks_steady {
            MissingFact::Steady
        } else if let Some(position) = self.first_raw_output(bound) {
            MissingFact::Exclusive(position)
        } else {
            MissingFact::Safe
        };
        Some(MissingAnnotation { function: source.name_to_annotate(self.facts), fact })
    }

    /// The position of the first `T&` that is a `*mut T` in Rust, and could be a `&mut T`.
    fn first_raw_output(self, bound: &BoundFunction<'_>) -> Option<usize> {
        let mut parameters =
            bound.function.parameters.iter().zip(&bound.source.prototype.parameters);
        parameters.position(|(parameter, ty)| match (&parameter.value.rust, &ty.shape) {
            (Ty::Pointer { to: rust, .. }, Shape::Reference(to)) => {
                **rust != Ty::CVoid && self.classifier.can_borrow_mutably(to)
            }
            _ => false,
        })
    }

    /// A promise for a class does not cover its iterators, since it may cover a method that
    /// invalidates them. One for a base holds unless a class between has a `begin` of its own.
    pub fn is_iteration_safe(self, class: RecordId) -> bool {
        let is_vouched = |class: RecordId| self.annotations.of_type(class).safe_iter;
        let mut ancestors = self.facts.ancestors(class).into_iter();
        ancestors
            .find(|&one| is_vouched(one) || self.facts[one].declares_begin)
            .is_some_and(is_vouched)
    }

    /// Whether safe Rust may move any value of the type into an optional or a pair.
    pub fn is_safe_to_store(self, element: &'a Type) -> bool {
        match element.record().filter(|&class| !self.classifier.is_plain(class)) {
            Some(class) if self.annotations.of_type(class).existing.is_none() => {
                self.is_safe_to_build(class, Copier::Move)
            }
            _ => self.is_safe_to_fill_vector(element),
        }
    }

    /// Whether looking a key up in the map runs only the standard library's code, or vouched code.
    pub fn is_lookup_safe(self, map: RecordId, key: &Type) -> bool {
        // For a pointer, an enum or a class, the library may have written `std::less` or `std::hash`.
        let is_built_in = |ty: &Type| match ty.shape {
            Shape::Record(class) => {
                standard(self.facts, class) == Some(Standard::String)
                    && self.has_standard_policies(class)
            }
            Shape::Pointer(_) | Shape::Enum(_) => false,
            _ => true,
        };
        let policies =
            self.facts[map].template_arguments[2..].iter().filter_map(|one| one.record());
        let mut compared = policies.flat_map(|policy| template_arguments(self.facts, policy));
        let is_entry = |ty: &Type| has_constant_key(self.facts, ty);
        self.annotations.of_type(map).safe
            || is_built_in(key)
                && self.has_standard_policies(map)
                && compared.all(|ty| is_built_in(ty) || is_entry(ty))
    }

    /// Whether safe Rust may have a string, vector or map make its own allocator and comparison.
    /// One of the library's may need an argument, such as an arena.
    pub fn trusts_policies(self, class: RecordId) -> bool {
        self.annotations.of_type(class).safe || self.has_standard_policies(class)
    }

    /// Whether its allocator, comparison, hash and character traits are the standard library's.
    fn has_standard_policies(self, class: RecordId) -> bool {
        // The adaptor and `std::function` pass the work on to other code.
        let is_standard = |policy: RecordId| {
            let name = &self.facts[policy].declaration.name;
            name.is_in_std() && !matches!(&*name.own, "scoped_allocator_adaptor" | "function")
        };
        let is_map = matches!(vocabulary(self.facts, class), Some(Vocabulary::Map { .. }));
        let policies = &self.facts[class].template_arguments[if is_map { 2 } else { 1 }..];
        policies.iter().all(|policy| policy.record().is_some_and(is_standard))
    }

    /// A default constructor takes nothing, so any promise covers it.
    pub fn is_default_constructor_safe(self, class: RecordId) -> bool {
        let promise = self.annotations.of_constructors(class);
        promise.safe || promise.has_safe_class
    }

    /// A move that throws is an ordinary constructor, which anyone could call on a borrowed object.
    /// Otherwise the macro lets only an `Own` be moved from.
    pub fn is_copier_safe(self, class: RecordId, copier: Copier, throws: bool) -> bool {
        (copier == Copier::Copy || !throws) && self.is_safe_to_build(class, copier)
    }

    /// An address is harmless, and a constant never changes. Reading a bit-field could race.
    pub fn is_accessor_safe(is_bit_field: bool) -> bool {
        !is_bit_field
    }

    /// A variable is reached as static data is. A macro may run any code, even if clang has its value.
    pub fn is_constant_safe(is_variable: bool, value: Option<&Evaluated>) -> bool {
        is_variable || matches!(value, Some(Evaluated::StringLiteral))
    }

    /// C++ will follow the pointers in a vector, so safe Rust may not put any there.
    pub fn is_safe_to_fill_vector(self, element: &'a Type) -> bool {
        !self.points_to(element, |_| true)
    }

    fn shows_risk(self, bound: &BoundFunction<'_>) -> bool {
        let parameters = || bound.source.prototype.parameters.iter();
        let receiver = bound.class.filter(|_| bound.source.is_method());
        let passed = parameters().map(|ty| ty.pointee().unwrap_or(ty).element());
        let mut inputs = passed.filter_map(Type::record).chain(receiver);
        // A shim moves each class that is passed by value.
        let is_moved_wrongly = |class: RecordId| {
            standard(self.facts, class).is_none() && self.may_copy_wrongly(class, Copier::Move)
        };
        let function = bound.function;
        function.parameters.iter().any(|parameter| is_unchecked_address(&parameter.value.rust))
            || borrows(&function.result.rust)
            || inputs.any(|class| self.hides_pointer(class))
            || parameters().filter_map(|one| one.record()).any(is_moved_wrongly)
            || self.may_keep_argument(bound)
    }

    /// Whether it is a struct that Rust copies freely though it holds a pointer.
    fn hides_pointer(self, class: RecordId) -> bool {
        let facts = self.facts;
        holds_pointer(&*facts[class].declaration.ty, |ty| match ty.element().shape {
            Shape::Pointer(_) => Contents::Pointer,
            Shape::Record(part)
                if self.classifier.is_plain(part)
                    || standard(facts, part) == Some(Standard::StringView) =>
            {
                Contents::Parts(facts[part].fields.iter().map(|field| &*field.ty).collect())
            }
            _ => Contents::Inert,
        })
    }

    /// Whether the function borrows an argument, and its object or result has a place for the address.
    fn may_keep_argument(self, bound: &BoundFunction<'_>) -> bool {
        let BoundFunction { source, function, .. } = bound;
        let parameters = function.parameters.iter().zip(&source.prototype.parameters);
        let borrowed = parameters.filter(|(parameter, _)| borrows(&parameter.value.rust));
        let built =
            if source.is_constructor() { bound.class } else { source.prototype.result.record() };
        let object = source.class.filter(|_| source.is_method());
        borrowed.filter_map(|(_, ty)| ty.pointee()).any(|lent| {
            built.is_some_and(|built| self.points_to(&self.facts[built].declaration.ty, |_| true))
                || object.is_some_and(|object| self.can_keep(object, lent))
        })
    }

    /// Whether the class has a place for the address of a `lent`, or of its contents.
    fn can_keep(self, class: RecordId, lent: &Type) -> bool {
        let mut fitting = vec![lent];
        if let Some(lent) = lent.record() {
            fitting.extend(
                self.facts.ancestors(lent).into_iter().map(|one| &*self.facts[one].declaration.ty),
            );
            fitting.extend(template_arguments(self.facts, lent));
        }
        let fits = |to: &Type| matches!(to.shape, Shape::Void) || fitting.contains(&to);
        self.points_to(&self.facts[class].declaration.ty, fits)
    }

    /// Whether a pointer or reference in a value, or in its containers, may lead to a type that `fits`.
    fn points_to(self, ty: &'a Type, fits: impl Fn(&Type) -> bool) -> bool {
        let facts = self.facts;
        // The standard library's own pointers lead to what it holds. Another's may lead anywhere.
        let held = |class: RecordId| match holding(facts, class) {
            Holding::Container(container) => {
                (container.arguments, facts[class].declaration.name.is_in_std())
            }
            Holding::Owner(arguments) => (arguments, true),
            Holding::Fields => (Vec::new(), false),
        };
        let parts = breadth_first(ty, |ty| match ty.record().map(held).unwrap_or_default() {
            (contents, true) => contents,
            (contents, false) => [contents, direct_parts(facts, ty)].concat(),
        });
        let is_unknown = |class: RecordId| facts[class].has_unlisted_bases && !held(class).1;
        parts
            .into_iter()
            .any(|part| part.pointee().is_some_and(&fits) || part.record().is_some_and(is_unknown))
    }
}

/// Whether the type holds an address that Rust does not check.
fn is_unchecked_address(ty: &Ty) -> bool {
    ty.any(|ty| {
        matches!(ty, Ty::VaList | Ty::Pointer { .. } | Ty::NonNull(_) | Ty::Function { .. })
    })
}

fn borrows(ty: &Ty) -> bool {
    ty.any(|ty| matches!(ty, Ty::Reference(_) | Ty::MutableReference(_) | Ty::StaticReference(_)))
}

#[cfg(test)]
mod tests;
