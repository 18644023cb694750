//! What one function's symbol says about the type and the trait of a table that holds it.
//!
//! v0 symbols name both exactly. Legacy symbols are exact only for drop glue: a method's has the
//! `impl` header with its parameters, which become `_` here, and a provided method's has no type.

use crate::names::{split_qualified, split_top};

/// What rustc calls drop glue, before and since 1.97.
const DROP_GLUE: [&str; 2] = ["core::ptr::drop_in_place", "core::ptr::drop_glue"];
const PRIMITIVES: [&str; 17] = [
    "bool", "char", "str", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16",
    "u32", "u64", "u128", "usize",
];
const KEYWORDS: [&str; 12] =
    ["as", "const", "dyn", "extern", "false", "fn", "for", "mut", "true", "unsafe", "f16", "f128"];

#[derive(Default, Clone, Debug, PartialEq)]
pub(super) struct Evidence {
    pub of_type: Option<String>,
    pub of_trait: Option<String>,
    /// The function's own name in its trait.
    pub method: Option<String>,
    pub kind: FunctionKind,
}

#[derive(Default, Clone, Copy, Debug, PartialEq)]
pub(super) enum FunctionKind {
    DropGlue,
    /// A method of `of_trait`.
    Method,
    /// A provided method if `of_trait` is a trait, and otherwise any function.
    Provided,
    /// The body of a closure.
    Closure,
    #[default]
    Other,
}

impl Evidence {
    pub fn new(symbol: &str, name: &str) -> Self {
        let is_legacy = symbol.starts_with("_ZN");
        let exact = |text: &str| Some(tidy(text, false));
        let pattern = |text: &str| Some(tidy(text, is_legacy)).filter(|text| text != "_");
        if let Some(rest) = DROP_GLUE.iter().find_map(|path| name.strip_prefix(path)) {
            let argument =
                rest.trim_start_matches("::").strip_prefix('<').and_then(|r| r.strip_suffix('>'));
            let of_type = argument.filter(|_| !symbol.contains("::")).and_then(exact);
            return Self { of_type, kind: FunctionKind::DropGlue, ..Self::default() };
        }
        let name = name.trim_end_matches("{{vtable.shim}}").trim_end_matches("::{shim:vtable#0}");
        let Some((parent, method)) = name.rsplit_once("::") else { return Self::default() };
        if method.starts_with("{{closure") || method.starts_with("{closure") {
            return Self { of_type: pattern(name), kind: FunctionKind::Closure, ..Self::default() };
        }
        let implementation = || {
            let header = split_top(parent, "::<impl ")?.1.strip_suffix('>')?;
            split_top(header, " for ").map(|(interface, type_name)| (type_name, interface))
        };
        let qualified = split_qualified(name).filter(|&(.., rest)| rest == method);
        let method = Some(method.to_owned());
        match qualified
            .map(|(type_name, interface, _)| (type_name, interface))
            .or_else(implementation)
        {
            Some((type_name, interface)) => Self {
                of_type: pattern(type_name),
                of_trait: pattern(interface),
                method,
                kind: FunctionKind::Method,
            },
            None if is_legacy && !parent.contains(['<', '{']) => Self {
                of_type: None,
                of_trait: Some(parent.into()),
                method,
                kind: FunctionKind::Provided,
            },
            None => Self::default(),
        }
    }
}

/// Spells a type as v0 symbols do, as far as possible. If it `has_parameters`, those become `_`.
fn tidy(text: &str, has_parameters: bool) -> String {
    let text = text.replace(", ", ",").replace(',', ", ").replace(" .> ", " -> ");
    let text = text.replace(" + ", "+").replace('+', " + ");

    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | ':' | '{' | '}' | '\'' | '"');
    let (mut tidied, mut rest) = (String::new(), text.as_str());
    while let Some(start) = rest.find(is_word) {
        let (before, from_word) = rest.split_at(start);
        let (word, after) =
            from_word.split_at(from_word.find(|c| !is_word(c)).unwrap_or(from_word.len()));
        // Every other name is a path from a crate's root.
        let is_parameter = has_parameters
            && word.starts_with(char::is_alphabetic)
            && !word.contains("::")
            && !PRIMITIVES.contains(&word)
            && !KEYWORDS.contains(&word)
            && !after.starts_with(" =");
        // A constant argument has its type as a suffix, as in `3_usize`.
        let is_number = word.starts_with(|c: char| c.is_ascii_digit());
        let word = word.split_once('_').filter(|_| is_number).map_or(word, |(digits, _)| digits);
        tidied.extend([before, if is_parameter { "_" } else { word }]);
        rest = after;
    }
    tidied + rest
}
