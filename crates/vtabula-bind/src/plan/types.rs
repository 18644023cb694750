//! Maps C++ types to Rust's, and notes which must be declared.

use std::collections::{BTreeSet, HashMap};

use vtabula_abi::rules::Deletion;
use vtabula_abi::rules::calls::Convention;

use super::allocators::{AllocatorChoice, choose_allocator};
use super::classify::{
    ArgumentAbi, Standard, Vocabulary, is_aggregate, may_be_unknown_range, standard,
    undefined_target, vocabulary,
};
use super::containers::container;
use super::context::Context;
use super::model::{ByValue, Integer, Passing, Skip, Ty, Value};
use super::safety::Position;
use super::spelling::CppType;
use super::support::{Findings, Key};
use super::type_names::TypeNames;
use crate::annotation::Pointer;
use crate::read::Inquiries;
use crate::read::facts::{AllocationOperator, RecordId, Shape, Type, TypeId};

/// Typedefs for an integer as wide as a pointer.
const POINTER_WIDE: [&str; 7] =
    ["size_t", "__size_t", "uintptr_t", "ssize_t", "ptrdiff_t", "__ptrdiff_t", "intptr_t"];

/// Something that the module must declare.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Need {
    /// A name will do.
    Name(RecordId),
    Definition(TypeId),
    /// An existing type is passed or held by value, so its size must be right.
    SizeCheck(TypeId),
    VaList,
}

pub struct Types<'a> {
    /// In order of first use, with repeats. Truncating it forgets the needs of what was left out.
    pub needs: Vec<Need>,
    pub names: TypeNames<'a>,
    pub inquiries: Inquiries,
    /// The typedefs through which the headers have written each `std::function`.
    pub typedefs: HashMap<RecordId, BTreeSet<String>>,
    cx: &'a Context<'a>,
    findings: &'a Findings,
}

impl<'a> Types<'a> {
    pub fn new(cx: &'a Context<'a>, findings: &'a Findings) -> Self {
        Self {
            needs: Vec::new(),
            names: TypeNames::new(cx),
            inquiries: Inquiries::default(),
            typedefs: HashMap::new(),
            cx,
            findings,
        }
    }

    fn note_typedef(&mut self, ty: &Type) {
        if let Some((class, typedef)) = ty.record().zip(ty.typedefs.first())
            && let Some(Vocabulary::Function(_)) = vocabulary(self.cx.facts, class)
        {
            self.typedefs.entry(class).or_default().insert(typedef.clone());
        }
    }

    /// The name of a type, which the module will define.
    pub fn defined(&mut self, ty: impl Into<TypeId>) -> String {
        let ty = ty.into();
        self.needs.push(Need::Definition(ty));
        self.names.of(ty)
    }

    /// Whether a class has a size. If it is a template instance, it will on the next reading.
    fn is_complete(&mut self, class: RecordId) -> bool {
        let record = &self.cx.facts[class];
        if record.extent().is_none() && record.is_instance {
            self.instantiate(class);
        }
        record.extent().is_some()
    }

    /// Asks for an instance, and at once for what its helpers will need, which saves a reading.
    fn instantiate(&mut self, class: RecordId) {
        let facts = self.cx.facts;
        if !self.inquiries.instances.insert(facts[class].spelling().to_owned()) {
            return;
        }
        if may_be_unknown_range(facts, class) {
            self.inquiries.ranges.insert(facts[class].spelling().to_owned());
        }
        if self.has_helpers(class) {
            for held in facts[class].template_arguments.iter().filter_map(|one| one.record()) {
                if self.has_helpers(held) {
                    self.is_complete(held);
                }
            }
        }
    }

    /// Whether it is a class of the standard library that is defined wherever it is mentioned.
    fn has_helpers(&self, class: RecordId) -> bool {
        let facts = self.cx.facts;
        let record = &facts[class];
        let is_undefined =
            |held: RecordId| facts[held].extent().is_none() && !facts[held].is_instance;
        let is_class = |ty: &Type| self.cx.hierarchy.opaque_class(ty).is_some();
        let is_useful = match vocabulary(facts, class) {
            // Any other pair would become a plain struct, and a reference to it a pointer.
            Some(Vocabulary::Pair(both)) => both.into_iter().any(is_class),
            Some(_) => true,
            None => {
                let name = &record.declaration.name;
                name.is_in_std() && !name.is_reserved() && container(facts, class).is_some()
            }
        };
        standard(facts, class).is_some()
            || is_useful
                && !record
                    .template_arguments
                    .iter()
                    .filter_map(|one| one.record())
                    .any(is_undefined)
    }

    /// The path of the Rust type that stands for `ty`, if the user has named one.
    pub fn existing(&self, ty: impl Into<TypeId>) -> Option<String> {
        match ty.into() {
            TypeId::Record(class) if self.cx.hierarchy.get(class).is_some() => None,
            ty => self.cx.request.annotations.of_type(ty).existing,
        }
    }

    /// The type of something in memory: a field, or what a pointer leads to.
    pub fn stored(&mut self, ty: &Type) -> Option<Ty> {
        if let Some(path) = ty.declared().and_then(|declared| self.existing(declared)) {
            return Some(Ty::Existing(path));
        }
        self.note_typedef(ty);
        let facts = self.cx.facts;
        Some(match &ty.shape {
            Shape::Bool => Ty::Bool,
            Shape::Char { .. } => Ty::CChar,
            &Shape::Integer { signed }
                if ty.typedefs.iter().any(|name| POINTER_WIDE.contains(&name.as_str())) =>
            {
                Ty::Integer(Integer { is_signed: signed, bits: None })
            }
            Shape::Integer { .. } => Ty::Integer(fixed_integer(ty)),
            Shape::Float => Ty::F32,
            Shape::Double => Ty::F64,
            Shape::Pointer(to) | Shape::Reference(to) | Shape::RvalueReference(to) => {
                self.pointer(to)
            }
            Shape::Array(of, length) => Ty::Array(Box::new(self.stored(of)?), (*length)?),
            &Shape::Enum(enumeration) if facts[enumeration].declaration.is_anonymous => {
                self.stored(&facts[enumeration].integer)?
            }
            &Shape::Enum(enumeration) => Ty::Declared(self.defined(enumeration)),
            &Shape::Record(class) => self.stored_class(class),
            Shape::Void | Shape::Function(_) | Shape::Other => return None,
        })
    }

    fn stored_class(&mut self, class: RecordId) -> Ty {
        // A reserved name, such as that behind `FILE`, marks a type whose fields are not for use.
        let is_internal = self.cx.facts[class].declaration.name.is_reserved();
        if let Some(Standard::UniquePtr(owned)) = standard(self.cx.facts, class)
            && self.can_own(owned)
        {
            return Ty::UniquePtr(self.defined(owned));
        }
        let needs_definition = self.has_helpers(class) && self.is_complete(class)
            || !is_internal && self.cx.hierarchy.is_plain(class);
        if needs_definition {
            return Ty::Declared(self.defined(class));
        }
        self.needs.push(Need::Name(class));
        Ty::Declared(self.names.of(class))
    }

    /// As [`stored`](Self::stored), where Rust relies on the size, so that a name will not do.
    pub fn sized(&mut self, ty: &Type) -> Option<Ty> {
        match ty.element().declared() {
            Some(element) if self.existing(element).is_some() => {
                self.needs.push(Need::SizeCheck(element))
            }
            Some(element @ TypeId::Record(_)) => {
                self.defined(element);
            }
            _ => {}
        }
        self.stored(ty)
    }

    /// A raw pointer. Where Rust has no type for the target, it is `c_void`.
    fn pointer(&mut self, to: &Type) -> Ty {
        match self.function_pointer(to) {
            Some(function) => Ty::Option(Box::new(function)),
            None => self.stored(to).unwrap_or(Ty::CVoid).pointer(to.is_const),
        }
    }

    fn function_pointer(&mut self, to: &Type) -> Option<Ty> {
        let Shape::Function(prototype) = &to.shape else { return None };
        if prototype.is_variadic || prototype.convention != Convention::Default {
            return None;
        }
        let mut as_in_c = |ty: &Type| match self.value(ty, Position::Result, &[]).ok()? {
            Value { passing: Passing::InPlace { .. }, .. } => None,
            value => Some(value.rust).filter(|rust| !rust.is_wrapped()),
        };
        let parameters =
            prototype.parameters.iter().map(|ty| as_in_c(ty)).collect::<Option<_>>()?;
        Some(Ty::Function { parameters, result: Box::new(as_in_c(&prototype.result)?) })
    }

    /// Whether `delete` on a pointer to `class` is right whatever it points to.
    pub fn can_own(&mut self, class: RecordId) -> bool {
        let Context { facts, hierarchy, .. } = self.cx;
        let structured = hierarchy.get(class);
        let may_hide_virtuals = standard(facts, class).is_none()
            && facts.ancestors(class).into_iter().any(|one| facts[one].has_unlisted_bases);
        let deletion = Deletion {
            is_polymorphic: facts.is_polymorphic(class) || may_hide_virtuals,
            is_final: structured.is_some() && facts[class].is_final,
            is_abstract: facts[class].is_abstract,
            has_virtual_destructor: structured.is_some_and(|it| it.layout.has_virtual_destructor),
            can_destroy: self.is_complete(class) && self.is_destructible(class),
            forbids_delete: matches!(
                choose_allocator(facts, self.findings, class, AllocationOperator::Delete),
                AllocatorChoice::Forbidden
            ),
        };
        deletion.can_be_owned()
            && !hierarchy.is_plain(class)
            && self.existing(class).is_none()
            && !matches!(standard(facts, class), Some(Standard::UniquePtr(_)))
    }

    /// An implicit destructor may be deleted, or need a type that is only declared.
    fn is_destructible(&self, class: RecordId) -> bool {
        self.cx.facts[class].special.destructor.is_none_or(|one| one.is_usable())
            && undefined_target(self.cx.facts, class).is_none()
            && !self.findings.rejected.contains_key(&Key::Destructor(class))
    }

    /// A parameter as declared, whose type decays to `adjusted`.
    pub fn parameter(
        &mut self,
        written: &Type,
        adjusted: &Type,
        position: Position,
        pointer: &[Pointer],
    ) -> Result<Value, Skip> {
        let is_va_list = written.typedefs.iter().any(|name| name == "__builtin_va_list");
        let is_exclusive = pointer.contains(&Pointer::Exclusive);
        if is_va_list || self.cx.speller.spell(adjusted) == CppType::va_list() {
            if is_exclusive {
                return Err(Skip::CannotBeExclusive(written.written.clone()));
            }
            self.needs.push(Need::VaList);
            return Ok(Value::direct(Ty::VaList, CppType::va_list()));
        }
        // C++ will use the whole array, though it passes only the address of the first element.
        if is_exclusive && matches!(written.shape, Shape::Array(..)) {
            let array = self.mutable_reference(written, written, pointer)?;
            return Ok(Value::direct(array, self.cx.speller.spell_bare(adjusted)));
        }
        self.value(if written == adjusted { written } else { adjusted }, position, pointer)
    }

    /// A parameter or result. `pointer` is what the user has said of it.
    pub fn value(
        &mut self,
        ty: &Type,
        position: Position,
        pointer: &[Pointer],
    ) -> Result<Value, Skip> {
        self.note_typedef(ty);
        let rust = match &ty.shape {
            Shape::Void => return Ok(Value::void()),
            _ if pointer.contains(&Pointer::Exclusive) => {
                let to = ty.pointee().ok_or_else(|| Skip::CannotBeExclusive(ty.written.clone()))?;
                Some(self.mutable_reference(ty, to, pointer)?)
            }
            _ if pointer.contains(&Pointer::Static) => Some(self.static_reference(ty, pointer)?),
            &Shape::Record(class) => {
                return self
                    .class_value(class)
                    .map_err(|why| Skip::ByValue(ty.written.clone(), why));
            }
            &Shape::Enum(enumeration) if self.existing(enumeration).is_some() => {
                self.needs.push(Need::SizeCheck(enumeration.into()));
                let integer = fixed_integer(&self.cx.facts[enumeration].integer);
                self.existing(enumeration).map(|path| Ty::ExistingEnum(path, integer))
            }
            Shape::Pointer(to) if !pointer.is_empty() => {
                Some(self.described_pointer(to, position, pointer)?)
            }
            Shape::Reference(to) | Shape::RvalueReference(to) => {
                self.reference(to, position).or_else(|| self.stored(ty))
            }
            _ => self.stored(ty),
        };
        let rust = rust.ok_or_else(|| Skip::NoRustType(ty.written.clone()))?;
        let passing = match ty.shape {
            Shape::RvalueReference(_) => Passing::RvalueReference,
            _ => Passing::Direct,
        };
        Ok(Value { rust, cpp: self.cx.speller.spell_bare(ty), passing })
    }

    /// `&T`, if Rust's rules for it hold.
    pub fn reference(&mut self, to: &Type, position: Position) -> Option<Ty> {
        let target = self.stored(to)?;
        let is_opaque_class =
            matches!(target, Ty::Declared(_)) && self.cx.hierarchy.opaque_class(to).is_some();
        position.allows_reference(to, is_opaque_class).then(|| Ty::Reference(Box::new(target)))
    }

    /// A `&mut` to `to`, for a parameter of type `ty` that is annotated `exclusive`.
    fn mutable_reference(&mut self, ty: &Type, to: &Type, pointer: &[Pointer]) -> Result<Ty, Skip> {
        let unfit = || Skip::CannotBeExclusive(ty.written.clone());
        // Only its fields show whether a template instance is a plain struct.
        if to.element().record().is_some_and(|class| !self.is_complete(class)) {
            return Err(unfit());
        }
        let is_contradicted =
            pointer.contains(&Pointer::Nullable) || pointer.contains(&Pointer::Owned);
        if is_contradicted || !self.cx.hierarchy.classifier.can_borrow_mutably(to) {
            return Err(unfit());
        }
        Ok(Ty::MutableReference(Box::new(self.sized(to).ok_or_else(unfit)?)))
    }

    /// `&'static T`, for a result that is annotated `returns_static`.
    fn static_reference(&mut self, ty: &Type, pointer: &[Pointer]) -> Result<Ty, Skip> {
        let unfit = || Skip::CannotBeStatic(ty.written.clone());
        let to = ty.pointee().ok_or_else(unfit)?;
        // A pointer to a number may lead to an array, which a reference does not cover.
        let is_one_object = ty.is_reference() || to.record().is_some();
        // A class has no size in Rust, so every index would lead to the first element.
        let is_array_of_classes = matches!(to.shape, Shape::Array(..))
            && self.cx.hierarchy.opaque_class(to.element()).is_some();
        if !is_one_object || is_array_of_classes || pointer.contains(&Pointer::Owned) {
            return Err(unfit());
        }
        // The promise gives it the rules of a parameter: a `const` value does not change.
        let Some(Ty::Reference(target)) = self.reference(to, Position::Parameter) else {
            return Err(unfit());
        };
        let reference = Ty::StaticReference(target);
        if ty.is_reference() || pointer.contains(&Pointer::NonNull) {
            Ok(reference)
        } else {
            Ok(Ty::Option(Box::new(reference)))
        }
    }

    /// A pointer of which the user has said something.
    pub fn described_pointer(
        &mut self,
        to: &Type,
        position: Position,
        pointer: &[Pointer],
    ) -> Result<Ty, Skip> {
        let is_owned = pointer.contains(&Pointer::Owned);
        let checked = match &to.shape {
            Shape::Pointer(inner) if is_owned => {
                return Ok(self
                    .described_pointer(inner, position, &[Pointer::Owned])?
                    .pointer(false));
            }
            &Shape::Record(class) if is_owned && self.can_own(class) => {
                Some(Ty::Own(self.defined(class)))
            }
            _ if is_owned => return Err(Skip::CannotBeOwned(to.bare.clone())),
            Shape::Function(_) => self.function_pointer(to),
            Shape::Record(_) => self.reference(to, position),
            // It may lead to an array, which a reference to the first element does not cover.
            _ => None,
        };
        let non_null =
            checked.unwrap_or_else(|| Ty::NonNull(Box::new(self.stored(to).unwrap_or(Ty::CVoid))));
        Ok(if pointer.contains(&Pointer::NonNull) {
            non_null
        } else {
            Ty::Option(Box::new(non_null))
        })
    }

    fn class_value(&mut self, class: RecordId) -> Result<Value, ByValue> {
        if !self.is_complete(class) {
            return Err(ByValue::OnlyDeclared);
        }
        let Context { facts, hierarchy, .. } = self.cx;
        let cpp = self.cx.cpp(class);
        let argument_abi = hierarchy.classifier.argument_abi(class);
        let passing = Passing::InPlace {
            needs_shim: matches!(argument_abi, ArgumentAbi::Trivial | ArgumentAbi::Unknown),
        };
        match (self.existing(class), standard(facts, class)) {
            (Some(path), _) if argument_abi == ArgumentAbi::Trivial => {
                self.needs.push(Need::SizeCheck(class.into()));
                let marked = if !self.cx.is_msvc() {
                    Ty::Plain(path)
                } else if is_aggregate(facts, class) {
                    Ty::Aggregate(path)
                } else {
                    Ty::NonAggregate(path)
                };
                Ok(Value::direct(marked, cpp))
            }
            (Some(_), _) => Err(ByValue::Existing),
            (_, Some(Standard::UniquePtr(_))) => {
                Ok(Value { rust: self.stored_class(class), cpp, passing })
            }
            _ if hierarchy.is_plain(class) => {
                Ok(Value::direct(Ty::Declared(self.defined(class)), cpp))
            }
            _ if !self.is_destructible(class) => Err(ByValue::Indestructible),
            _ if facts[class].is_abstract => Err(ByValue::Abstract),
            _ => Ok(Value { rust: Ty::Declared(self.defined(class)), cpp, passing }),
        }
    }
}

/// The Rust type of the same size and sign.
pub fn fixed_integer(ty: &Type) -> Integer {
    let is_signed =
        matches!(ty.shape, Shape::Integer { signed: true } | Shape::Char { signed: true });
    Integer { is_signed, bits: ty.extent.map(|extent| extent.size * 8) }
}
