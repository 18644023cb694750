//! Rust names for C++ things.

use std::collections::HashSet;

use vtabula_abi::rules::names::{RESERVED_METHODS, snake_case, words};

use crate::read::facts::{Facts, Name, Record, Shape, Type, TypeId};
use crate::text::{identifier, stable_hash};

/// The name of a copy constructor.
pub const COPY: &str = "copy";
/// The name of a move constructor.
pub const MOVED: &str = "moved";

/// Template arguments that are nearly always the default.
const POLICIES: [&str; 6] =
    ["allocator", "char_traits", "default_delete", "less", "hash", "equal_to"];

/// The names that are taken in one Rust scope.
#[derive(Clone, Default)]
pub struct Scope(HashSet<String>);

impl Scope {
    /// A scope in which these names are taken.
    pub fn with(names: &[&str]) -> Self {
        Self(names.iter().copied().map(str::to_owned).collect())
    }

    /// A scope for the methods of a class, without those that the macro or the generator defines.
    pub fn of_methods() -> Self {
        Self::with(&[&RESERVED_METHODS[..], &[COPY, MOVED]].concat())
    }

    /// Whether `name` is free, along with the name that the macro derives by adding `suffix`.
    pub fn is_free(&self, name: &str, suffix: &str) -> bool {
        !self.0.contains(name) && !self.0.contains(&format!("{name}{suffix}"))
    }

    pub fn take(&mut self, name: &str, suffix: &str) {
        self.0.extend([name.to_owned(), format!("{name}{suffix}")]);
    }

    /// Takes the first free one of `candidates`, or else the last with a number.
    pub fn claim(&mut self, candidates: &[String], suffix: &str) -> String {
        let name = first_free(candidates, |name| self.is_free(name, suffix));
        self.take(&name, suffix);
        name
    }
}

/// The first of `candidates` that is free, or else the last with a number.
pub fn first_free(candidates: &[String], is_free: impl Fn(&str) -> bool) -> String {
    let last = &candidates[candidates.len() - 1];
    let gap = if last.starts_with(char::is_uppercase) { "" } else { "_" };
    let mut names =
        candidates.iter().cloned().chain((2..).map(|number| format!("{last}{gap}{number}")));
    names.find(|name| is_free(name)).expect("the numbers do not end")
}

pub fn snake(name: &str) -> String {
    identifier(&snake_case(name))
}

pub fn camel(name: &str) -> String {
    let capitalize = |word: String| word[..1].to_ascii_uppercase() + &word[1..];
    identifier(&words(name).into_iter().map(capitalize).collect::<String>())
}

/// The name of a type, cut at a word if it is very long. A hash then stands for the rest.
pub fn shortened(name: String) -> String {
    const LONGEST: usize = 80;
    const KEPT: usize = 40;
    if name.len() <= LONGEST {
        return name;
    }
    let end = name[..=KEPT].rfind(char::is_uppercase).filter(|&end| end > 0).unwrap_or(KEPT);
    format!("{}{:04X}", &name[..end], stable_hash(&name) as u16)
}

/// The name of the form of `function` that leaves out the default arguments.
pub fn with_defaults(function: &str) -> String {
    format!("{}_default", function.trim_end_matches('_'))
}

/// A type in words, without its namespace: `std::vector<const Dog*>` is `vector Dog ptr`.
pub fn type_words(facts: &Facts, ty: &Type) -> String {
    match &ty.shape {
        Shape::Pointer(to) | Shape::Array(to, _) => format!("{} ptr", type_words(facts, to)),
        Shape::Reference(to) | Shape::RvalueReference(to) => type_words(facts, to),
        Shape::Function(prototype) => {
            prototype.parameters.iter().fold("fn".to_owned(), |words, parameter| {
                format!("{words} {}", brief_words(facts, parameter))
            })
        }
        &Shape::Record(record) => declared_words(facts, record.into()),
        &Shape::Enum(enumeration) => declared_words(facts, enumeration.into()),
        // A typedef such as `size_t` reads the same on every target.
        _ => match ty.typedefs.first() {
            Some(name) => name.trim_end_matches("_t").to_owned(),
            None => ty.bare.replace("unsigned ", "u").replace("long long", "longlong"),
        },
    }
}

/// [`type_words`] for a class or enum.
pub fn declared_words(facts: &Facts, ty: TypeId) -> String {
    if facts[ty].is_anonymous {
        return "unnamed".to_owned();
    }
    let name = &facts[ty].name.own;
    let mut words = vec![name.strip_prefix("basic_").unwrap_or(name).to_owned()];
    if let TypeId::Record(record) = ty {
        for argument in &facts[record].template_arguments {
            let is_policy =
                argument.declared().is_some_and(|one| POLICIES.contains(&&*facts[one].name.own));
            let is_implied =
                matches!(argument.shape, Shape::Char { .. }) && name.starts_with("basic_");
            if !is_policy && !is_implied {
                words.push(type_words(facts, argument));
            }
        }
    }
    words.join(" ")
}

/// As [`type_words`], without saying that a class is passed by pointer.
pub fn brief_words(facts: &Facts, ty: &Type) -> String {
    match &ty.shape {
        Shape::Pointer(to) if matches!(to.shape, Shape::Record(_) | Shape::Function(_)) => {
            type_words(facts, to)
        }
        _ => type_words(facts, ty),
    }
}

/// As [`brief_words`], without a class's template arguments.
pub fn head_words(facts: &Facts, ty: &Type) -> String {
    match ty.record_behind().or(ty.record()).filter(|&class| facts[class].is_instance) {
        Some(class) => {
            let name = &facts[class].declaration.name.own;
            name.strip_prefix("basic_").unwrap_or(name).to_owned()
        }
        None => brief_words(facts, ty),
    }
}

/// As [`type_words`], with what tells `const T&`, `T&` and `T&&` apart.
pub fn exact_words(facts: &Facts, ty: &Type) -> String {
    let mark = match &ty.shape {
        Shape::Reference(to) | Shape::Pointer(to) if !to.is_const => "mut",
        Shape::RvalueReference(_) => "move",
        _ => "",
    };
    format!("{mark} {}", type_words(facts, ty))
}

/// The Rust names of a plain struct's fields.
pub fn field_names(record: &Record) -> Vec<String> {
    let mut scope = Scope::default();
    let name = |own: &str| if own.is_empty() { "unnamed".to_owned() } else { snake(own) };
    record.fields.iter().map(|field| scope.claim(&[name(&field.name.own)], "")).collect()
}

/// The names that the accessor of a class's data may have, best first.
pub fn accessor_candidates(member: &Name) -> [String; 2] {
    let start = if member.is_reserved() { "_" } else { "" };
    [snake(&member.own), snake(&format!("{} field", member.own))]
        .map(|name| format!("{start}{name}"))
}
