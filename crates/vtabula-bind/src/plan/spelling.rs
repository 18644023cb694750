//! What C++ types and functions are called in the support file.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::fmt;

use vtabula_abi::rules::calls::Convention;
use vtabula_abi::{Abi, Access};

use super::names::Scope;
use crate::read::facts::{Facts, Function, FunctionKind, Shape, Type, TypeId, breadth_first};
use crate::text::{identifier, is_name_character, without_anonymous_namespaces};

/// Clang's own names for `va_list`, and what to write after the portable one.
const VA_LISTS: [(&str, &str); 5] = [
    ("__va_list_tag *", ""),
    ("__va_list_tag[1]", ""),
    ("__va_list_tag (*)[1]", " *"),
    ("__va_list_tag (&)[1]", " &"),
    ("std::__va_list", ""),
];

/// A type's name, which may stand wherever a single identifier could.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CppType(String);

impl CppType {
    pub fn builtin(name: &'static str) -> Self {
        Self(name.to_owned())
    }

    /// A class that the support file defines.
    pub fn of_support_file(name: &str) -> Self {
        Self(name.to_owned())
    }

    pub fn va_list() -> Self {
        Self::builtin("__builtin_va_list")
    }

    pub fn pointer(&self) -> Self {
        Self(format!("{self}*"))
    }

    /// A pointer to a `const` class.
    pub fn const_pointer(&self) -> Self {
        Self(format!("const {self}*"))
    }

    /// A pointer to `const` elements of this type, which may be pointers themselves.
    pub fn const_elements(&self) -> Self {
        Self(format!("{self} const*"))
    }

    pub fn const_reference(&self) -> Self {
        Self(format!("const {self}&"))
    }

    pub fn reference(&self) -> Self {
        Self(format!("{self}&"))
    }

    pub fn rvalue_reference(&self) -> Self {
        Self(format!("{self}&&"))
    }
}

impl fmt::Display for CppType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// What it takes to declare a member function again, or to pick it from its overloads.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Declarator {
    pub name: String,
    /// For messages: `ns::Class::name(int) const`.
    pub full_name: String,
    pub is_static: bool,
    pub is_conversion: bool,
    pub result: CppType,
    pub parameters: Vec<CppType>,
    pub is_variadic: bool,
    /// Empty, or its calling convention and a space.
    pub convention: String,
    /// ` const &`
    pub qualifiers: String,
}

/// A name for a type that code outside its scope cannot simply write.
#[derive(Clone)]
pub struct Alias {
    pub name: String,
    /// The type, with `struct` or the like before it if something hides its name.
    pub target: String,
    pub access_path: AccessPath,
}

/// How an [`Alias`] gets past access control.
#[derive(Clone)]
pub enum AccessPath {
    Direct,
    /// Through a class derived from this one, of which the type is a protected member.
    DerivedClass(CppType),
    Instantiation,
}

/// Spells types so that they mean the same anywhere in the support file.
pub struct Speller<'a> {
    facts: &'a Facts,
    aliases: RefCell<Aliases>,
}

/// The aliases so far, each after those that it uses. They last from one draft to the next, so that
/// a piece keeps its wording.
#[derive(Default)]
struct Aliases {
    list: Vec<Alias>,
    names: HashMap<TypeId, String>,
    scope: Scope,
}

impl<'a> Speller<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        Self { facts, aliases: RefCell::default() }
    }

    /// The aliases that the types so far were spelt with.
    pub fn aliases(&self) -> Vec<Alias> {
        self.aliases.borrow().list.clone()
    }

    /// A member function's name in an expression. Clang's name for a conversion lacks the scope and
    /// the template arguments of its type.
    pub fn callee(&self, function: &Function) -> String {
        if function.kind == FunctionKind::Conversion {
            format!("operator {}", self.spell(&function.prototype.result))
        } else {
            function.name.own.clone()
        }
    }

    pub fn declarator(&self, function: &Function) -> Declarator {
        Declarator {
            name: self.callee(function),
            full_name: function.full_name(),
            is_static: function.kind == FunctionKind::Static,
            is_conversion: function.kind == FunctionKind::Conversion,
            result: self.spell(&function.prototype.result),
            parameters: function.prototype.parameters.iter().map(|one| self.spell(one)).collect(),
            is_variadic: function.prototype.is_variadic,
            convention: self.convention(function.prototype.convention),
            qualifiers: function.qualifiers.clone(),
        }
    }

    fn convention(&self, convention: Convention) -> String {
        match (convention_name(convention), self.facts.target.abi()) {
            (None, _) => String::new(),
            (Some(name), Abi::Msvc) => format!("__{name} "),
            (Some(name), Abi::Itanium) => format!("__attribute__(({name})) "),
        }
    }

    pub fn spell(&self, ty: &Type) -> CppType {
        as_one_word(self.rewrite(&ty.canonical, &self.mentions(ty)))
    }

    /// Without the outermost `const` and `volatile`.
    pub fn spell_bare(&self, ty: &Type) -> CppType {
        as_one_word(self.rewrite(&ty.bare, &self.mentions(ty)))
    }

    /// The classes and enums whose names a type is written with, from the outside in.
    fn mentions(&self, ty: &Type) -> Vec<TypeId> {
        let facts = self.facts;
        let all = breadth_first(ty, |ty| {
            let mut inner: Vec<&Type> = match &ty.shape {
                Shape::Function(prototype) => prototype
                    .parameters
                    .iter()
                    .chain([&prototype.result])
                    .map(AsRef::as_ref)
                    .collect(),
                Shape::Record(record) => {
                    facts[*record].template_arguments.iter().map(AsRef::as_ref).collect()
                }
                Shape::Array(element, _) => vec![element],
                _ => ty.pointee().into_iter().collect(),
            };
            let outer = ty.declared().and_then(|declared| facts[declared].outer);
            inner.extend(outer.map(|outer| &*facts[outer].declaration.ty));
            inner
        });
        all.into_iter().filter_map(Type::declared).collect()
    }

    /// Clang's text for a type, with an alias for each of `mentions` that needs one. The others are
    /// named from the global namespace, so that no member or parameter hides them.
    fn rewrite(&self, clang_text: &str, mentions: &[TypeId]) -> String {
        let facts = self.facts;
        let needs_alias = |&ty: &TypeId| {
            let is_within_reach =
                facts[ty].outer.is_none() || facts[ty].name.access == Access::Public;
            !facts[ty].is_anonymous && (facts[ty].is_hidden || !is_within_reach)
        };
        let mut aliased: Vec<_> = mentions.iter().copied().filter(needs_alias).collect();
        // The name of one may be part of another's.
        aliased.sort_by_key(|&ty| Reverse(facts[ty].ty.bare.len()));
        let mut text = without_anonymous_namespaces(clang_text);
        for ty in aliased {
            text = replace_name(
                &text,
                &without_anonymous_namespaces(&facts[ty].ty.bare),
                &self.alias(ty),
            );
        }
        let outermost = |&ty: &TypeId| facts[ty].name.scopes.first().unwrap_or(&facts[ty].name.own);
        let roots: BTreeSet<_> =
            mentions.iter().filter(|&&ty| !facts[ty].is_anonymous).map(outermost).collect();
        // In `A B::*`, a `::` before `B` would join the two.
        if !text.contains("::*") {
            for root in roots.into_iter().filter(|root| *root != "std" && !root.starts_with("__")) {
                text = replace_name(&text, root, &format!("::{root}"));
            }
        }
        for (private, end) in VA_LISTS {
            text = text.replace(private, &format!("__builtin_va_list{end}"));
        }
        text
    }

    fn alias(&self, ty: TypeId) -> String {
        if let Some(known) = self.aliases.borrow().names.get(&ty) {
            return known.clone();
        }
        let declaration = &self.facts[ty];
        let keyword = match ty {
            TypeId::Enum(_) => "enum ",
            TypeId::Record(record) if self.facts[record].is_union => "union ",
            TypeId::Record(_) => "struct ",
        };
        let keyword = if declaration.is_hidden { keyword } else { "" };
        let target = self.rewrite(&declaration.ty.bare, &self.mentions(&declaration.ty)[1..]);
        let access_path =
            match (declaration.outer.map(|outer| &self.facts[outer]), declaration.name.access) {
                (None, _) | (_, Access::Public) => AccessPath::Direct,
                (Some(outer), Access::Protected) if !outer.is_final && !outer.is_union => {
                    AccessPath::DerivedClass(self.spell_bare(&outer.declaration.ty))
                }
                _ => AccessPath::Instantiation,
            };
        let mut aliases = self.aliases.borrow_mut();
        let name = aliases
            .scope
            .claim(&[identifier(&format!("vtabula_type_{}", declaration.name.own))], "");
        aliases.names.insert(ty, name.clone());
        aliases.list.push(Alias {
            name: name.clone(),
            target: format!("{keyword}{target}"),
            access_path,
        });
        name
    }
}

/// What C++ calls a convention that is not the default, if Rust has it too.
pub fn convention_name(convention: Convention) -> Option<&'static str> {
    match convention {
        Convention::Cdecl => Some("cdecl"),
        Convention::Stdcall => Some("stdcall"),
        Convention::Fastcall => Some("fastcall"),
        Convention::Thiscall => Some("thiscall"),
        Convention::Default | Convention::Other => None,
    }
}

/// The name of a function or array type cannot stand before a declarator as it is.
fn as_one_word(text: String) -> CppType {
    CppType(if text.contains(['(', '[']) { format!("vtabula_same<{text}>") } else { text })
}

/// Replaces `name` where it is no part of a longer name.
fn replace_name(text: &str, name: &str, with: &str) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for (start, _) in text.match_indices(name) {
        let (before, after) = (&text[..start], &text[start + name.len()..]);
        if !before.ends_with(|c| is_name_character(c) || c == ':')
            && !after.starts_with(is_name_character)
        {
            result.extend([&text[done..start], with]);
            done = start + name.len();
        }
    }
    result + &text[done..]
}
