//! Maps C++ types to Rust's, and notes which must be declared.

use std::collections::{BTreeSet, HashMap};

use vtabula_abi::rules::Deletion;
use vtabula_abi::rules::calls::Convention;
use vtabula_abi::rules::names::TRAIT_SUFFIX;

use super::classify::{
    Passage, Standard, Vocabulary, is_aggregate, may_be_unknown_range, standard, undefined_target,
    vocabulary,
};
use super::containers::container;
use super::context::Context;
use super::model::{ByValue, Integer, Passing, Skip, Ty, Value};
use super::names::{Scope, camel, declared_words, shortened};
use super::operators::{Choice, choose};
use super::safety::Position;
use super::spelling::CppType;
use super::support::{Findings, Key};
use crate::annotation::Pointer;
use crate::read::Inquiries;
use crate::read::facts::{Operator, RecordId, Shape, Type, TypeId};

/// Names that the module's code relies on.
const RESERVED: [&str; 28] = [
    "Own",
    "UniquePtr",
    "Plain",
    "ByValue",
    "NonNull",
    "Result",
    "Option",
    "Some",
    "None",
    "Ok",
    "Err",
    "String",
    "Vec",
    "Box",
    "VaList",
    "AsRef",
    "Sized",
    "Send",
    "Sync",
    "Copy",
    "Clone",
    "Drop",
    "Default",
    "Into",
    "From",
    "Fn",
    "FnMut",
    "FnOnce",
];
/// The other types and traits of Rust's prelude, which a glob import of the module would hide.
const PRELUDE: [&str; 21] = [
    "AsMut",
    "AsyncFn",
    "AsyncFnMut",
    "AsyncFnOnce",
    "DoubleEndedIterator",
    "Eq",
    "ExactSizeIterator",
    "Extend",
    "FromIterator",
    "Future",
    "IntoFuture",
    "IntoIterator",
    "Iterator",
    "Ord",
    "PartialEq",
    "PartialOrd",
    "ToOwned",
    "ToString",
    "TryFrom",
    "TryInto",
    "Unpin",
];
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
    pub inquiries: Inquiries,
    /// The typedefs through which the headers have written each `std::function`.
    pub typedefs: HashMap<RecordId, BTreeSet<String>>,
    cx: &'a Context<'a>,
    findings: &'a Findings,
    names: HashMap<TypeId, String>,
    scope: Scope,
}

impl<'a> Types<'a> {
    pub fn new(cx: &'a Context<'a>, findings: &'a Findings) -> Self {
        let (needs, inquiries, typedefs, names) = Default::default();
        Self { needs, inquiries, typedefs, cx, findings, names, scope: Scope::with(&RESERVED) }
    }

    /// The Rust name of a class or enum.
    pub fn name(&mut self, ty: impl Into<TypeId>) -> String {
        let ty = ty.into();
        if !self.names.contains_key(&ty) {
            let own =
                self.candidates(ty).into_iter().filter(|name| !PRELUDE.contains(&name.as_str()));
            let rename = self.cx.request.annotations.of_type(ty).rename;
            let candidates: Vec<_> = rename.into_iter().chain(own.map(shortened)).collect();
            let name = self.scope.claim(&candidates, TRAIT_SUFFIX);
            self.names.insert(ty, name);
        }
        self.names[&ty].clone()
    }

    /// Takes a name for an alias, and tells whether it was free.
    pub fn take_name(&mut self, name: &str) -> bool {
        let is_free = self.scope.is_free(name, "") && !PRELUDE.contains(&name);
        self.scope.take(name, "");
        is_free
    }

    fn note_typedef(&mut self, ty: &Type) {
        if let Some((class, typedef)) = ty.record().zip(ty.typedefs.first())
            && let Some(Vocabulary::Function(_)) = vocabulary(self.cx.facts, class)
        {
            self.typedefs.entry(class).or_default().insert(typedef.clone());
        }
    }

    /// What a class is called within the name of a method, where it can hide nothing of the prelude.
    pub fn name_within_method(&mut self, class: RecordId) -> String {
        let ([short, ..], name) = (self.candidates(class.into()), self.name(class));
        let is_renamed = self.cx.request.annotations.of_type(class).rename.is_some();
        if PRELUDE.contains(&short.as_str()) && !is_renamed { short } else { name }
    }

    /// The names that follow from a type's name in C++, best first.
    fn candidates(&self, ty: TypeId) -> [String; 3] {
        let Context { facts, request, .. } = *self.cx;
        let (is_instance, is_standard) = match ty {
            TypeId::Record(record) => {
                (facts[record].is_instance, standard(facts, record).is_some())
            }
            TypeId::Enum(_) => (false, false),
        };
        // An instance that was asked for through a typedef takes that name.
        let alias =
            request.name_of(ty).filter(|name| is_instance && !is_standard && !name.contains('<'));
        let own = alias
            .and_then(|name| name.rsplit("::").next())
            .map_or_else(|| declared_words(facts, ty), str::to_owned);
        let outer = std::iter::successors(facts[ty].outer, |&outer| facts[outer].declaration.outer);
        let short = outer.fold(own.clone(), |name, outer| {
            format!("{} {name}", declared_words(facts, outer.into()))
        });
        let long = format!("{} {own}", facts[ty].name.scopes.join(" "));
        let short = if is_standard { &long } else { &short };
        [camel(short), camel(&long), camel(&format!("Cpp {long}"))]
    }

    /// The name of a type, which the module will define.
    pub fn defined(&mut self, ty: impl Into<TypeId>) -> String {
        let ty = ty.into();
        self.needs.push(Need::Definition(ty));
        self.name(ty)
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
        let is_class =
            |ty: &Type| ty.record().is_some_and(|held| !self.cx.hierarchy.is_plain(held));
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
            &Shape::Enum(list) if facts[list].declaration.is_anonymous => {
                self.stored(&facts[list].integer)?
            }
            &Shape::Enum(list) => Ty::Declared(self.defined(list)),
            &Shape::Record(class) => self.stored_class(class),
            Shape::Void | Shape::Function(_) | Shape::Other => return None,
        })
    }

    fn stored_class(&mut self, class: RecordId) -> Ty {
        // A reserved name, such as that behind `FILE`, marks a type whose fields are not for use.
        let is_internal = self.cx.facts[class].declaration.name.is_reserved();
        match standard(self.cx.facts, class) {
            Some(Standard::UniquePtr(owned)) if self.can_own(owned) => {
                Ty::UniquePtr(self.defined(owned))
            }
            _ if self.has_helpers(class) && self.is_complete(class) => {
                Ty::Declared(self.defined(class))
            }
            _ if !is_internal && self.cx.hierarchy.is_plain(class) => {
                Ty::Declared(self.defined(class))
            }
            _ => {
                self.needs.push(Need::Name(class));
                Ty::Declared(self.name(class))
            }
        }
    }

    /// As [`stored`](Self::stored), where Rust relies on the size, so that a name will not do.
    pub fn sized(&mut self, ty: &Type) -> Option<Ty> {
        match ty.element().declared() {
            Some(element) if self.existing(element).is_some() => {
                self.needs.push(Need::SizeCheck(element))
            }
            Some(element @ TypeId::Record(_)) => _ = self.defined(element),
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
                choose(facts, self.findings, class, Operator::Delete),
                Choice::Forbidden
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
        if is_va_list || self.cx.speller.spell(adjusted) == CppType::va_list() {
            self.needs.push(Need::VaList);
            return Ok(Value::direct(Ty::VaList, CppType::va_list()));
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
                Some(self.mutable_reference(ty, pointer)?)
            }
            _ if pointer.contains(&Pointer::Static) => Some(self.static_reference(ty, pointer)?),
            &Shape::Record(class) => {
                return self
                    .class_value(class)
                    .map_err(|why| Skip::ByValue(ty.written.clone(), why));
            }
            &Shape::Enum(list) if self.existing(list).is_some() => {
                self.needs.push(Need::SizeCheck(list.into()));
                let integer = fixed_integer(&self.cx.facts[list].integer);
                self.existing(list).map(|path| Ty::ExistingEnum(path, integer))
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
        let is_opaque_class = matches!(target, Ty::Declared(_))
            && to.record().is_some_and(|class| !self.cx.hierarchy.is_plain(class));
        position.allows_reference(to, is_opaque_class).then(|| Ty::Reference(Box::new(target)))
    }

    /// `&mut T`, for a pointer or reference that is annotated `exclusive`.
    fn mutable_reference(&mut self, ty: &Type, pointer: &[Pointer]) -> Result<Ty, Skip> {
        let unfit = || Skip::CannotBeExclusive(ty.written.clone());
        let to = ty.pointee().ok_or_else(unfit)?;
        // Through a `&mut`, safe code could move a class, or overwrite its vptr.
        let is_class = self.cx.hierarchy.opaque_class(to.element()).is_some();
        let is_contradicted =
            pointer.contains(&Pointer::Nullable) || pointer.contains(&Pointer::Owned);
        if to.is_const || to.element().is_const || is_class || is_contradicted {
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
        if !is_one_object || pointer.contains(&Pointer::Owned) {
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
        let passage = hierarchy.classifier.passage(class);
        let passing =
            Passing::InPlace { needs_shim: matches!(passage, Passage::Trivial | Passage::Unknown) };
        match (self.existing(class), standard(facts, class)) {
            (Some(path), _) if passage == Passage::Trivial => {
                self.needs.push(Need::SizeCheck(class.into()));
                let marked = match self.cx.is_msvc().then(|| is_aggregate(facts, class)) {
                    None => Ty::Plain(path),
                    Some(true) => Ty::Aggregate(path),
                    Some(false) => Ty::NonAggregate(path),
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
