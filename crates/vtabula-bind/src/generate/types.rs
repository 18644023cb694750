//! Maps C++ types to Rust's, and notes which must be declared.

use std::collections::{BTreeSet, HashMap};

use super::classify::{Convention, Standard, is_polymorphic, standard};
use super::hierarchy::{Hierarchy, class_behind};
use super::lookup::Named;
use super::names::{Scope, camel, identifier, is_reserved, scopes, type_words};
use super::spelling::Speller;
use super::support::Findings;
use crate::annotation::Pointer;
use crate::clang::{Access, Cursor, Kind, Shape, Type};

/// Names that the module's code relies on.
const RESERVED: &str = "Own UniquePtr Plain ByValue NonNull Result Option Some None Ok Err String \
    Vec Box VaList AsRef Sized Send Sync Copy Clone Drop Default Into From Fn FnMut FnOnce";
/// The macro gives a class `C` a trait with this ending.
const TRAIT: &str = "Impl";

/// A parameter or result on both sides of a shim.
#[derive(Clone)]
pub struct Value {
    pub rust: String,
    pub cpp: String,
    pub passing: Passing,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Void,
    /// As in C.
    Direct,
    /// A class, which shims take by address. The macro can do without a shim only if the ABI passes
    /// it by address too.
    InPlace {
        needs_shim: bool,
    },
}

impl Value {
    pub fn direct(rust: impl Into<String>, cpp: impl Into<String>) -> Self {
        Self { rust: rust.into(), cpp: cpp.into(), passing: Passing::Direct }
    }

    pub fn void() -> Self {
        Self { rust: "()".to_owned(), cpp: "void".to_owned(), passing: Passing::Void }
    }
}

/// Where a value stands in a signature.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Parameter,
    /// A parameter of an override, whose target C++ may change while Rust borrows it.
    ChangingParameter,
    /// A result that can borrow from `self`.
    BorrowingResult,
    Result,
}

/// Something that the module must declare.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Need<'u> {
    /// A name will do.
    Name(Type<'u>),
    Definition(Type<'u>),
    /// An existing type is passed or held by value, so its size must be right.
    SizeCheck(Type<'u>),
    VaList,
}

pub struct Types<'a, 'u> {
    /// In order of first use, with repeats. Truncating it forgets the needs of what was left out.
    pub needs: Vec<Need<'u>>,
    /// Template instances that are needed but that nothing has instantiated.
    pub uninstantiated: BTreeSet<String>,
    pub speller: Speller<'u>,
    root: Cursor<'u>,
    findings: &'a Findings,
    named: &'a Named<'u>,
    hierarchy: &'a Hierarchy<'u>,
    names: HashMap<Type<'u>, String>,
    scope: Scope,
}

impl<'a, 'u> Types<'a, 'u> {
    pub fn new(
        root: Cursor<'u>,
        named: &'a Named<'u>,
        hierarchy: &'a Hierarchy<'u>,
        findings: &'a Findings,
    ) -> Self {
        let (needs, uninstantiated, names) = Default::default();
        let (speller, scope) = (Speller::new(root, hierarchy), Scope::with(RESERVED));
        Self { needs, uninstantiated, speller, root, findings, named, hierarchy, names, scope }
    }

    /// The type as the support file writes it.
    pub fn cpp(&self, ty: Type<'u>) -> String {
        self.speller.spell(ty)
    }

    /// The Rust name of a class or enum.
    pub fn name(&mut self, ty: Type<'u>) -> String {
        let ty = ty.bare();
        if !self.names.contains_key(&ty) {
            let name = self.scope.claim(&self.wishes(ty), TRAIT);
            self.names.insert(ty, name);
        }
        self.names[&ty].clone()
    }

    fn wishes(&self, ty: Type<'u>) -> Vec<String> {
        let declaration = ty.declaration().expect("a class or enum has a declaration");
        let alias = self.named.request_for(ty).filter(|name| !name.contains('<'));
        let alias = alias.filter(|_| declaration.template().is_some() && standard(ty).is_none());
        let own = alias
            .and_then(|name| name.rsplit("::").next())
            .map_or_else(|| type_words(ty), str::to_owned);
        let outer = std::iter::successors(declaration.parent(), |outer| outer.parent());
        let outer = outer.take_while(|outer| matches!(outer.kind(), Kind::Class | Kind::Union));
        let short =
            outer.fold(own.clone(), |name, outer| format!("{} {name}", type_words(outer.ty())));
        let long = format!("{} {own}", scopes(declaration).join(" "));
        let short = if standard(ty).is_some() { long.clone() } else { short };
        let rename = self.named.type_facts(ty).rename;
        rename
            .into_iter()
            .chain([camel(&short), camel(&long), camel(&format!("Cpp {long}"))])
            .collect()
    }

    fn need(&mut self, ty: Type<'u>, need: fn(Type<'u>) -> Need<'u>) -> String {
        self.needs.push(need(ty.bare()));
        self.name(ty)
    }

    /// Whether a class has a size. If it is a template instance, it will on the next reading.
    fn is_complete(&mut self, class: Type<'u>) -> bool {
        let is_complete = class.size().is_some();
        if !is_complete && class.declaration().and_then(Cursor::template).is_some() {
            self.uninstantiated.insert(self.root.spell(class.bare()));
        }
        is_complete
    }

    /// The type of something in memory: a field, or what a pointer leads to.
    pub fn stored(&mut self, ty: Type<'u>) -> Option<String> {
        let name = match ty.shape() {
            Shape::Record | Shape::Enum if self.existing(ty).is_some() => return self.existing(ty),
            Shape::Bool => "bool",
            Shape::Char => "c_char",
            Shape::Integer { signed } => return Some(integer(ty, signed)),
            Shape::Float => "f32",
            Shape::Double => "f64",
            Shape::Pointer(to) | Shape::Reference(to) | Shape::RvalueReference(to) => {
                return Some(self.pointer(to));
            }
            Shape::Array(of, length) => {
                return Some(format!("[{}; {}]", self.stored(of)?, length?));
            }
            Shape::Enum if ty.bare().declaration()?.is_anonymous() => {
                return self.stored(ty.bare().declaration()?.enum_integer());
            }
            Shape::Enum => return Some(self.need(ty, Need::Definition)),
            Shape::Record => return Some(self.stored_class(ty.bare())),
            Shape::Void | Shape::Function | Shape::Other => return None,
        };
        Some(name.to_owned())
    }

    fn stored_class(&mut self, class: Type<'u>) -> String {
        // A reserved name, such as that behind `FILE`, marks a type whose fields are not for use.
        let is_internal = class.declaration().is_some_and(|one| is_reserved(&one.name()));
        match standard(class) {
            Some(Standard::UniquePtr(owned)) if self.can_own(owned) => {
                format!("UniquePtr<{}>", self.need(owned, Need::Definition))
            }
            Some(_) if self.is_complete(class) => self.need(class, Need::Definition),
            _ if !is_internal && self.hierarchy.is_plain(class) => {
                self.need(class, Need::Definition)
            }
            _ => self.need(class, Need::Name),
        }
    }

    /// The type of a plain struct's field, which must be defined in full.
    pub fn plain_field(&mut self, ty: Type<'u>) -> Option<String> {
        let element = ty.elements().0.bare();
        if self.existing(element).is_some() {
            self.needs.push(Need::SizeCheck(element));
        } else if element.shape() == Shape::Record {
            self.need(element, Need::Definition);
        }
        self.stored(ty)
    }

    pub fn existing(&self, ty: Type<'u>) -> Option<String> {
        self.named.type_facts(ty).existing.filter(|_| self.hierarchy.position(ty).is_none())
    }

    /// A raw pointer. Where Rust has no type for the target, it is `c_void`.
    fn pointer(&mut self, to: Type<'u>) -> String {
        if let Some(function) = self.function_pointer(to) {
            return format!("Option<{function}>");
        }
        let target = self.stored(to).unwrap_or_else(|| "c_void".to_owned());
        format!("*{} {target}", if to.is_const() { "const" } else { "mut" })
    }

    fn function_pointer(&mut self, function: Type<'u>) -> Option<String> {
        if function.shape() != Shape::Function
            || function.is_variadic()
            || !function.has_usual_convention()
        {
            return None;
        }
        let mut direct = |ty| {
            let value = self.value(ty, Role::Result, &[]).ok();
            value.filter(|value| {
                !matches!(value.passing, Passing::InPlace { .. })
                    && !value.rust.starts_with("Plain<")
            })
        };
        let parameters = function.parameters().into_iter().map(|ty| Some(direct(ty)?.rust));
        let parameters = parameters.collect::<Option<Vec<_>>>()?.join(", ");
        let result = direct(function.result())?;
        let result = if result.passing == Passing::Void {
            String::new()
        } else {
            format!(" -> {}", result.rust)
        };
        Some(format!("unsafe extern \"C\" fn({parameters}){result}"))
    }

    /// Whether `delete` on a pointer to `class` is right whatever it points to.
    pub fn can_own(&mut self, class: Type<'u>) -> bool {
        let destroys_all = match self.hierarchy.get(class) {
            Some(declared) => {
                let is_final = self.hierarchy.model.classes[declared.id].is_final;
                declared.layout.has_virtual_destructor
                    || !declared.layout.is_polymorphic
                    || is_final
            }
            None => self.is_complete(class) && !is_polymorphic(class),
        };
        class.shape() == Shape::Record
            && destroys_all
            && self.is_destructible(class)
            && !self.hierarchy.is_plain(class)
            && self.existing(class).is_none()
            && !matches!(standard(class), Some(Standard::UniquePtr(_)))
    }

    /// An implicit destructor may be deleted, or need a type that is only declared.
    fn is_destructible(&self, class: Type<'u>) -> bool {
        destructor(class).is_none_or(|one| one.access() == Access::Public && !one.is_deleted())
            && !self.findings.is_rejected(&destructor_key(&self.cpp(class)))
    }

    /// Whether `ty` is, or leads to, a struct that Rust copies freely though it holds a pointer.
    pub fn hides_pointer(&self, ty: Type<'u>) -> bool {
        let class = class_behind(ty).unwrap_or(ty.bare());
        let holds_pointer = |field: Cursor<'u>| {
            let element = field.ty().elements().0;
            matches!(element.shape(), Shape::Pointer(_)) || self.hides_pointer(element)
        };
        class.shape() == Shape::Record
            && (self.hierarchy.is_plain(class) || standard(class) == Some(Standard::StringView))
            && class.fields().into_iter().any(holds_pointer)
    }

    /// A parameter as declared, whose type decays to `adjusted`.
    pub fn parameter(
        &mut self,
        written: Type<'u>,
        adjusted: Type<'u>,
        role: Role,
        facts: &[Pointer],
    ) -> Result<Value, String> {
        let is_va_list = written.typedef_names().iter().any(|name| name == "__builtin_va_list");
        if is_va_list || self.cpp(adjusted) == "__builtin_va_list" {
            self.needs.push(Need::VaList);
            return Ok(Value::direct("VaList", "__builtin_va_list"));
        }
        let ty = if written.bare() == adjusted.bare() { written } else { adjusted };
        self.value(ty, role, facts)
    }

    /// A parameter or result, or why Rust cannot pass it.
    pub fn value(&mut self, ty: Type<'u>, role: Role, facts: &[Pointer]) -> Result<Value, String> {
        let spelt = self.root.spell(ty);
        let rust = match ty.shape() {
            Shape::Void => return Ok(Value::void()),
            Shape::Record => {
                return self.class_value(ty.bare()).map_err(|why| format!("`{spelt}` {why}"));
            }
            Shape::Enum if self.existing(ty).is_some() => {
                self.needs.push(Need::SizeCheck(ty.bare()));
                self.existing(ty).map(|path| format!("Plain<{path}>"))
            }
            Shape::Pointer(to) if !facts.is_empty() => {
                Some(self.described_pointer(to, role, facts)?)
            }
            Shape::Reference(to) | Shape::RvalueReference(to) => {
                self.reference(to, role).or_else(|| self.stored(ty))
            }
            _ => self.stored(ty),
        };
        let rust = rust.ok_or_else(|| format!("Rust has no type for `{spelt}`"))?;
        Ok(Value::direct(rust, self.cpp(ty.bare())))
    }

    /// `&T`, if Rust's rules for it hold: C++ may write through an alias, unless `T` is a class.
    fn reference(&mut self, to: Type<'u>, role: Role) -> Option<String> {
        let target = self.stored(to)?;
        let is_class = to.shape() == Shape::Record
            && !self.hierarchy.is_plain(to)
            && self.existing(to).is_none()
            && !target.starts_with("UniquePtr<");
        match role {
            Role::Parameter if is_class || to.is_const() => Some(format!("&{target}")),
            Role::ChangingParameter | Role::BorrowingResult if is_class => {
                Some(format!("&{target}"))
            }
            _ => None,
        }
    }

    pub fn described_pointer(
        &mut self,
        to: Type<'u>,
        role: Role,
        facts: &[Pointer],
    ) -> Result<String, String> {
        let is_owned = facts.contains(&Pointer::Owned);
        let pointer = match to.shape() {
            Shape::Pointer(inner) if is_owned => {
                return Ok(format!(
                    "*mut {}",
                    self.described_pointer(inner, role, &[Pointer::Owned])?
                ));
            }
            _ if is_owned && self.can_own(to.bare()) => {
                Some(format!("Own<{}>", self.need(to, Need::Definition)))
            }
            _ if is_owned => {
                let name = self.root.spell(to.bare());
                return Err(format!(
                    "`{name}` cannot be owned: it is no class that Rust can `delete`"
                ));
            }
            Shape::Function => self.function_pointer(to),
            Shape::Record => self.reference(to, role),
            // It may lead to an array, which a reference to the first element does not cover.
            _ => None,
        };
        let pointer = pointer.unwrap_or_else(|| {
            format!("NonNull<{}>", self.stored(to).unwrap_or_else(|| "c_void".to_owned()))
        });
        Ok(if facts.contains(&Pointer::NonNull) { pointer } else { format!("Option<{pointer}>") })
    }

    fn class_value(&mut self, class: Type<'u>) -> Result<Value, &'static str> {
        if !self.is_complete(class) {
            return Err("is passed by value, and is only declared");
        }
        let cpp = self.cpp(class);
        let convention = self.hierarchy.classifier.convention(class);
        let passing = Passing::InPlace { needs_shim: convention != Convention::NonTrivial };
        match (self.existing(class), standard(class)) {
            (Some(path), _) if convention == Convention::Trivial => {
                self.needs.push(Need::SizeCheck(class));
                Ok(Value::direct(format!("Plain<{path}>"), cpp))
            }
            (Some(_), _) => Err("is an existing type that Rust cannot build in place"),
            (_, Some(Standard::UniquePtr(_))) => {
                Ok(Value { rust: self.stored_class(class), cpp, passing })
            }
            _ if self.hierarchy.is_plain(class) => {
                Ok(Value::direct(self.need(class, Need::Definition), cpp))
            }
            _ if !self.is_destructible(class) => Err("is passed by value, and cannot be destroyed"),
            _ if class.declaration().is_some_and(Cursor::is_abstract) => Err("is abstract"),
            _ => Ok(Value { rust: self.need(class, Need::Definition), cpp, passing }),
        }
    }
}

/// The declared destructor. An implicit one is declared only once something needs it.
pub fn destructor(class: Type<'_>) -> Option<Cursor<'_>> {
    class.methods().into_iter().find(|method| method.kind() == Kind::Destructor)
}

/// The key of the piece of the support file that destroys the class `cpp`.
pub fn destructor_key(cpp: &str) -> String {
    format!("~{cpp}")
}

/// The Rust type of the same size and sign.
pub fn fixed_integer(ty: Type<'_>, signed: bool) -> String {
    format!("{}{}", if signed { 'i' } else { 'u' }, ty.size().unwrap_or(0) * 8)
}

fn integer(ty: Type<'_>, signed: bool) -> String {
    let sizes =
        ["size_t", "__size_t", "uintptr_t", "ssize_t", "ptrdiff_t", "__ptrdiff_t", "intptr_t"];
    let is_size = ty.typedef_names().iter().any(|name| sizes.contains(&name.as_str()));
    match (is_size, signed) {
        (true, true) => "isize".to_owned(),
        (true, false) => "usize".to_owned(),
        (false, _) => fixed_integer(ty, signed),
    }
}

/// An enumerator's name: as in C++, where Rust allows.
pub fn constant_name(enumerator: Cursor<'_>) -> String {
    identifier(&enumerator.name())
}
