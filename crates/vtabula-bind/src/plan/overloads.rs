//! Rust names for functions, which Rust cannot overload.

use std::collections::HashMap;

use vtabula_abi::Access;

use super::names::{brief_words, exact_words, head_words, snake, type_words};
use crate::read::facts::{Facts, Function, FunctionId, FunctionKind, Parameter, Type};
use crate::text::{identifier, is_name_character};

/// Each operator's symbol, and what follows `op_` in its Rust name.
const OPERATORS: [(&str, &str); 39] = [
    ("==", "eq"),
    ("!=", "ne"),
    ("<", "lt"),
    ("<=", "le"),
    (">", "gt"),
    (">=", "ge"),
    ("<=>", "cmp"),
    ("+", "add"),
    ("-", "sub"),
    ("*", "mul"),
    ("/", "div"),
    ("%", "rem"),
    ("&", "and"),
    ("|", "or"),
    ("^", "xor"),
    ("~", "complement"),
    ("!", "not"),
    ("<<", "shl"),
    (">>", "shr"),
    ("=", "assign"),
    ("+=", "add_assign"),
    ("-=", "sub_assign"),
    ("*=", "mul_assign"),
    ("/=", "div_assign"),
    ("%=", "rem_assign"),
    ("&=", "and_assign"),
    ("|=", "or_assign"),
    ("^=", "xor_assign"),
    ("<<=", "shl_assign"),
    (">>=", "shr_assign"),
    ("++", "increment"),
    ("--", "decrement"),
    ("&&", "logical_and"),
    ("||", "logical_or"),
    ("()", "call"),
    ("[]", "index"),
    ("->", "arrow"),
    ("->*", "arrow_star"),
    (",", "comma"),
];

/// The operators that mean something else with one operand: the symbol, then its word with two
/// operands and with one.
const UNARY: [[&str; 3]; 4] = [
    ["operator*", "op_mul", "op_deref"],
    ["operator-", "op_sub", "op_neg"],
    ["operator+", "op_add", "op_pos"],
    ["operator&", "op_and", "op_address"],
];

/// The true name of a unary operator, given the `name` that it gets among the binary overloads.
pub fn unary_name(cpp_name: &str, operands: usize, name: &str) -> Option<String> {
    let [_, binary, unary] = UNARY.iter().find(|one| one[0] == cpp_name && operands == 1)?;
    name.strip_prefix(binary).map(|rest| format!("{unary}{rest}"))
}

/// The functions of one scope that bear on each other's names in Rust.
pub struct Overloads<'a> {
    facts: &'a Facts,
    by_name: HashMap<&'a str, Vec<&'a Function>>,
}

impl<'a> Overloads<'a> {
    pub fn of(facts: &'a Facts, functions: &[FunctionId]) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for one in functions.iter().map(|&id| &facts[id]) {
            let is_visible = one.is_virtual || one.name.access != Access::Private;
            if is_visible && !one.body.is_deleted && !matches!(one.kind, FunctionKind::Copier(_)) {
                by_name.entry(one.name.own.as_str()).or_default().push(one);
            }
        }
        Self { facts, by_name }
    }

    /// The names that `function` may have, best first. `rename` is the user's choice.
    ///
    /// Overloads are told apart by the types of their required parameters, in as little detail as will
    /// do, a pair that differs only in `const` by `_mut`, and one for an rvalue by `_move`. So a name
    /// does not depend on the order of declaration, or on what else is bound.
    pub fn candidates(&self, function: &Function, rename: Option<&str>) -> Vec<String> {
        let cpp_name = function.name.own.as_str();
        let (twins, others): (Vec<&Function>, Vec<&Function>) =
            (self.by_name.get(cpp_name).into_iter().flatten())
                .partition(|other| other.prototype.parameters == function.prototype.parameters);
        let (alike, unlike): (Vec<_>, Vec<_>) =
            twins.into_iter().partition(|twin| twin.takes_rvalue == function.takes_rvalue);
        let mut marks = Vec::new();
        if function.takes_rvalue && !unlike.is_empty() {
            marks.push("move");
        }
        if !function.is_const && alike.iter().any(|twin| twin.is_const) {
            marks.push("mut");
        }
        let end = marks.join(" ");
        let own = self.endings(function);
        let others: Vec<_> = others.into_iter().map(|other| self.endings(other)).collect();
        let is_distinct = |&level: &usize| others.iter().all(|other| other[level] != own[level]);
        let first = (0..own.len()).find(is_distinct).unwrap_or(own.len() - 1);
        let stem = stem(self.facts, function);
        let name = |middle: &String| {
            if middle.is_empty() && end.is_empty() {
                stem.clone()
            } else {
                snake(&format!("{stem} {middle} {end}"))
            }
        };
        let mut names: Vec<_> = own[first..].iter().map(name).collect();
        // Of `ok` and `OK`, each keeps its own spelling.
        if names[0] != cpp_name && self.by_name.contains_key(names[0].as_str()) {
            names = vec![identifier(cpp_name)];
        }
        // With its underscore, `_Get` cannot take the name of a base's `get`.
        if function.name.is_reserved()
            && !function.is_virtual
            && function.class.is_some()
            && !function.is_constructor()
        {
            names = names.iter().map(|name| format!("_{}", name.trim_start_matches('_'))).collect();
        }
        rename.map(str::to_owned).into_iter().chain(names).collect()
    }

    /// A function's parameters in words, in more and more detail.
    fn endings(&self, function: &Function) -> [String; 6] {
        let all = &function.parameters[..];
        let required = &all[..function.required_parameters()];
        let list = |parameters: &[Parameter], words: fn(&Facts, &Type) -> String| {
            parameters.iter().map(|one| words(self.facts, &one.ty)).collect::<Vec<_>>().join(" ")
        };
        [
            String::new(),
            list(&required[..required.len().min(1)], head_words),
            list(required, head_words),
            list(required, brief_words),
            list(all, brief_words),
            list(all, exact_words),
        ]
    }
}

/// A function's name in Rust if it has no overloads.
pub fn stem(facts: &Facts, function: &Function) -> String {
    let name = &function.name.own;
    if function.is_constructor() {
        return "new".to_owned();
    }
    let is_symbol = |rest: &&str| rest.starts_with(|c| !is_name_character(c));
    let Some(symbol) = name.strip_prefix("operator").filter(is_symbol) else {
        // `flush_` often stands beside `flush`.
        let stem = snake(name);
        return if name.ends_with('_') && !stem.ends_with('_') { stem + "_" } else { stem };
    };
    match OPERATORS.into_iter().find(|&(known, _)| known == symbol) {
        Some((_, word)) => format!("op_{word}"),
        None => snake(&format!("to {}", type_words(facts, &function.prototype.result))),
    }
}
