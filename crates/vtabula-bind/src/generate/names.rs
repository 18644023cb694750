//! Rust names for C++ things.

use std::collections::HashSet;

use super::hierarchy::class_behind;
use crate::clang::{Cursor, Kind, Shape, Type};

const KEYWORDS: &str = "_ Self abstract as async await become box break const continue crate do dyn \
    else enum extern false final fn for gen if impl in let loop macro match mod move mut override \
    priv pub ref return self static struct super trait true try type typeof unsafe unsized use \
    virtual where while yield";

/// Template arguments that are nearly always the default.
const POLICIES: [&str; 6] =
    ["allocator", "char_traits", "default_delete", "less", "hash", "equal_to"];

/// The names that are taken in one Rust scope.
#[derive(Clone, Default)]
pub struct Scope(HashSet<String>);

impl Scope {
    /// A scope in which these names, separated by spaces, are taken.
    pub fn with(names: &str) -> Self {
        Self(names.split_whitespace().map(str::to_owned).collect())
    }

    /// Whether `name` is free, along with the name that the macro derives by adding `suffix`.
    pub fn is_free(&self, name: &str, suffix: &str) -> bool {
        !self.0.contains(name) && !self.0.contains(&format!("{name}{suffix}"))
    }

    pub fn take(&mut self, name: &str, suffix: &str) {
        self.0.extend([name.to_owned(), format!("{name}{suffix}")]);
    }

    /// Takes the first free one of `wishes`, or else the last with a number.
    pub fn claim(&mut self, wishes: &[String], suffix: &str) -> String {
        let name = first_free(wishes, |name| self.is_free(name, suffix));
        self.take(&name, suffix);
        name
    }
}

/// The first of `wishes` that is free, or else the last with a number.
pub fn first_free(wishes: &[String], is_free: impl Fn(&str) -> bool) -> String {
    let last = &wishes[wishes.len() - 1];
    let gap = if last.starts_with(char::is_uppercase) { "" } else { "_" };
    let mut names =
        wishes.iter().cloned().chain((2..).map(|number| format!("{last}{gap}{number}")));
    names.find(|name| is_free(name)).expect("the numbers do not end")
}

/// `name`, changed as little as makes it a Rust identifier.
pub fn identifier(name: &str) -> String {
    let letter = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
    let name: String = name.chars().map(letter).collect();
    if !name.starts_with(|c: char| !c.is_ascii_digit()) {
        identifier(&format!("_{name}"))
    } else if KEYWORDS.split_whitespace().any(|keyword| keyword == name) {
        format!("{name}_")
    } else {
        name
    }
}

/// The words of a name in any style: `XMLNode_id` has `XML`, `Node` and `id`.
fn words(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for part in name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty()) {
        let (bytes, mut start) = (part.as_bytes(), 0);
        for at in 1..bytes.len() {
            let is_before_lower = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            if bytes[at].is_ascii_uppercase()
                && (bytes[at - 1].is_ascii_lowercase() || is_before_lower)
            {
                words.push(&part[start..at]);
                start = at;
            }
        }
        words.push(&part[start..]);
    }
    words
}

pub fn snake(name: &str) -> String {
    identifier(&words(name).join("_").to_ascii_lowercase())
}

pub fn camel(name: &str) -> String {
    let capitalize = |word: &str| word[..1].to_ascii_uppercase() + &word[1..];
    identifier(&words(name).into_iter().map(capitalize).collect::<String>())
}

/// The names of the classes and namespaces around a declaration, outermost first.
pub fn scopes(declaration: Cursor<'_>) -> Vec<String> {
    let around = std::iter::successors(declaration.parent(), |scope| scope.parent());
    let written = around.filter(|scope| match scope.kind() {
        Kind::Namespace => !scope.is_inline_namespace() && !scope.is_anonymous(),
        kind => matches!(kind, Kind::Class | Kind::Union),
    });
    let mut names: Vec<_> = written.map(Cursor::name).collect();
    names.reverse();
    names
}

/// `ns::Class::name`, without template arguments.
pub fn qualified(declaration: Cursor<'_>) -> String {
    [scopes(declaration), vec![declaration.name()]].concat().join("::")
}

/// A type in words, without its namespace: `std::vector<const Dog*>` is `vector Dog ptr`.
pub fn type_words(ty: Type<'_>) -> String {
    match ty.shape() {
        Shape::Pointer(to) | Shape::Array(to, _) => format!("{} ptr", type_words(to)),
        Shape::Reference(to) | Shape::RvalueReference(to) => type_words(to),
        Shape::Function => ty.parameters().into_iter().fold("fn".to_owned(), |words, parameter| {
            format!("{words} {}", brief_words(parameter))
        }),
        Shape::Record | Shape::Enum => declared_words(ty.bare()),
        // A typedef such as `size_t` reads the same on every target.
        _ => match ty.typedef_names().first() {
            Some(name) => name.trim_end_matches("_t").to_owned(),
            None => ty.bare().spelling().replace("unsigned ", "u").replace("long long", "longlong"),
        },
    }
}

fn declared_words(ty: Type<'_>) -> String {
    let Some(declaration) = ty.declaration().filter(|one| !one.is_anonymous()) else {
        return "unnamed".to_owned();
    };
    let name = declaration.name();
    let mut words = vec![name.strip_prefix("basic_").unwrap_or(&name).to_owned()];
    for argument in ty.template_arguments() {
        let is_policy = argument.declaration().is_some_and(|one| POLICIES.contains(&&*one.name()));
        let is_implied = argument.shape() == Shape::Char && name.starts_with("basic_");
        if !is_policy && !is_implied {
            words.push(type_words(argument));
        }
    }
    words.join(" ")
}

/// Whether a name is reserved to the standard library's implementation.
pub fn is_reserved(name: &str) -> bool {
    name.strip_prefix('_')
        .is_some_and(|rest| rest.starts_with(|c: char| c == '_' || c.is_uppercase()))
}

/// As [`type_words`], without saying that a class is passed by pointer.
pub fn brief_words(ty: Type<'_>) -> String {
    match ty.shape() {
        Shape::Pointer(to) if matches!(to.shape(), Shape::Record | Shape::Function) => {
            type_words(to)
        }
        _ => type_words(ty),
    }
}

/// As [`brief_words`], without a class's template arguments.
pub fn head_words(ty: Type<'_>) -> String {
    let class = class_behind(ty).unwrap_or(ty.bare());
    match class.declaration().filter(|one| one.template().is_some()).map(Cursor::name) {
        Some(name) => name.strip_prefix("basic_").unwrap_or(&name).to_owned(),
        None => brief_words(ty),
    }
}
