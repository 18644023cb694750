//! What C++ types and functions are called in the support file.

use std::fmt;

use vtabula_abi::Access;

use crate::read::facts::{Facts, Function, FunctionKind, MemberKind, RecordId, Type};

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
    pub fn helper(name: &str) -> Self {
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
    /// ` const &`
    pub qualifiers: String,
}

/// Spells types so that code outside their classes may name them.
pub struct Speller {
    /// Each protected type of the hierarchy's classes, and the class that it is a member of.
    pub protected: Vec<(String, String)>,
    /// Global structs that a function of the same name hides, such as `stat`.
    hidden: Vec<String>,
}

impl Speller {
    pub fn new(facts: &Facts, hierarchy: impl Iterator<Item = RecordId>) -> Self {
        let mut protected = Vec::new();
        for class in hierarchy {
            for member in &facts[class].members {
                if let MemberKind::Type(inner) = member.kind
                    && member.name.access == Access::Protected
                    && !facts[inner].is_anonymous
                {
                    let pair = (facts[inner].ty.bare.clone(), facts[class].spelling().to_owned());
                    if !protected.contains(&pair) {
                        protected.push(pair);
                    }
                }
            }
        }
        let hidden = facts.records.iter().map(|record| &record.declaration);
        let hidden = hidden.filter(|one| one.is_hidden && one.name.scopes.is_empty());
        Self { protected, hidden: hidden.map(|one| one.name.own.clone()).collect() }
    }

    pub fn declarator(&self, function: &Function) -> Declarator {
        Declarator {
            name: function.name.own.clone(),
            full_name: function.full_name(),
            is_static: function.kind == FunctionKind::Static,
            is_conversion: function.kind == FunctionKind::Conversion,
            result: self.spell(&function.prototype.result),
            parameters: function.prototype.parameters.iter().map(|one| self.spell(one)).collect(),
            is_variadic: function.prototype.is_variadic,
            qualifiers: function.qualifiers.clone(),
        }
    }

    pub fn spell(&self, ty: &Type) -> CppType {
        self.rewrite(&ty.canonical)
    }

    /// Without the outermost `const` and `volatile`.
    pub fn spell_bare(&self, ty: &Type) -> CppType {
        self.rewrite(&ty.bare)
    }

    fn rewrite(&self, clangs: &str) -> CppType {
        let mut text = clangs.replace("(anonymous namespace)::", "");
        for (private, end) in VA_LISTS {
            text = text.replace(private, &format!("__builtin_va_list{end}"));
        }
        for (index, (inner, _)) in self.protected.iter().enumerate() {
            text = replace_name(&text, inner, &format!("vtabula_opener{index}::Opened"));
        }
        for name in &self.hidden {
            text = replace_name(&text, name, &format!("struct {name}"));
        }
        CppType(if text.contains(['(', '[']) { format!("vtabula_same<{text}>") } else { text })
    }
}

/// Replaces `name` where it is no part of a longer name.
fn replace_name(text: &str, name: &str, with: &str) -> String {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let (mut result, mut done) = (String::new(), 0);
    for (start, _) in text.match_indices(name) {
        let (before, after) = (&text[..start], &text[start + name.len()..]);
        if !before.ends_with(|c| is_letter(c) || c == ':') && !after.starts_with(is_letter) {
            result.extend([&text[done..start], with]);
            done = start + name.len();
        }
    }
    result + &text[done..]
}
