//! Rust names for functions, which Rust cannot overload.

use std::collections::HashMap;

use super::names::{brief_words, head_words, identifier, snake, type_words};
use crate::clang::{Access, Cursor, Kind, Shape, Type};

const OPERATORS: &str = "==:eq !=:ne <:lt <=:le >:gt >=:ge <=>:cmp +:add -:sub *:mul /:div %:rem \
    &:and |:or ^:xor ~:complement !:not <<:shl >>:shr =:assign +=:add_assign -=:sub_assign \
    *=:mul_assign /=:div_assign %=:rem_assign &=:and_assign |=:or_assign ^=:xor_assign \
    <<=:shl_assign >>=:shr_assign ++:increment --:decrement &&:logical_and ||:logical_or ():call \
    []:index ->:arrow ->*:arrow_star ,:comma";

/// The functions of one scope that bear on each other's names in Rust, by their name in C++.
pub struct Overloads<'u>(HashMap<String, Vec<Cursor<'u>>>);

impl<'u> Overloads<'u> {
    pub fn of(functions: &[Cursor<'u>]) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for &one in functions {
            let is_visible = one.is_virtual() || one.access() != Access::Private;
            if is_visible
                && !(one.is_deleted() || one.is_copy_constructor() || one.is_move_constructor())
            {
                by_name.entry(one.name()).or_default().push(one);
            }
        }
        Self(by_name)
    }

    /// The names that `function` may have, best first.
    ///
    /// Overloads are told apart by the types of their required parameters, in as little detail as will
    /// do, a pair that differs only in `const` by `_mut`, and one for an rvalue by `_move`. So a name
    /// does not depend on the order of declaration, or on what else is bound.
    pub fn wishes(&self, function: Cursor<'u>) -> Vec<String> {
        let parameters = function.ty().parameters();
        let (twins, others): (Vec<_>, Vec<_>) =
            (self.0.get(&function.name()).into_iter().flatten().copied())
                .partition(|other| other.ty().parameters() == parameters);
        let moves = |one: &Cursor<'u>| one.ty().reference_qualifier() == "&&";
        let (alike, unlike): (Vec<_>, Vec<_>) =
            twins.into_iter().partition(|twin| moves(twin) == moves(&function));
        let has_const_twin = !function.is_const() && alike.iter().any(|twin| twin.is_const());
        let marks = [(moves(&function) && !unlike.is_empty(), "move"), (has_const_twin, "mut")];
        let marks: Vec<_> = marks.iter().filter(|mark| mark.0).map(|mark| mark.1).collect();
        let end = marks.join(" ");
        let endings = |function: Cursor<'u>| {
            let all = function.parameters();
            let required =
                &all[..all.iter().position(|one| one.has_default()).unwrap_or(all.len())];
            let list = |parameters: &[Cursor<'u>], words: fn(Type<'u>) -> String| {
                parameters.iter().map(|one| words(one.ty())).collect::<Vec<_>>().join(" ")
            };
            [
                String::new(),
                list(&required[..required.len().min(1)], head_words),
                list(required, head_words),
                list(required, brief_words),
                list(&all, brief_words),
                list(&all, exact_words),
            ]
        };
        let own = endings(function);
        let others: Vec<_> = others.into_iter().map(endings).collect();
        let is_distinct = |&level: &usize| others.iter().all(|other| other[level] != own[level]);
        let first = (0..own.len()).find(is_distinct).unwrap_or(own.len() - 1);
        let stem = function_stem(function);
        let name = |middle: &String| match middle.is_empty() && end.is_empty() {
            true => stem.clone(),
            false => snake(&format!("{stem} {middle} {end}")),
        };
        let wishes: Vec<_> = own[first..].iter().map(name).collect();
        // Of `ok` and `OK`, each keeps its own spelling.
        let is_taken = wishes[0] != function.name() && self.0.contains_key(&wishes[0]);
        if is_taken { vec![identifier(&function.name())] } else { wishes }
    }
}

/// A function's name in Rust if it has no overloads.
fn function_stem(function: Cursor<'_>) -> String {
    let name = function.name();
    if function.kind() == Kind::Constructor {
        return "new".to_owned();
    }
    let is_symbol = |rest: &&str| rest.starts_with(|c: char| !c.is_alphanumeric() && c != '_');
    let Some(symbol) = name.strip_prefix("operator").filter(is_symbol) else {
        // `flush_` often stands beside `flush`.
        let stem = snake(&name);
        return if name.ends_with('_') && !stem.ends_with('_') { stem + "_" } else { stem };
    };
    let mut operators = OPERATORS.split_whitespace().filter_map(|pair| pair.split_once(':'));
    match operators.find(|&(known, _)| known == symbol) {
        Some((_, word)) => format!("op_{word}"),
        None => snake(&format!("to {}", type_words(function.ty().result()))),
    }
}

/// As [`type_words`], with what tells `const T&`, `T&` and `T&&` apart.
fn exact_words(ty: Type<'_>) -> String {
    let mark = match ty.shape() {
        Shape::Reference(to) | Shape::Pointer(to) if !to.is_const() => "mut",
        Shape::RvalueReference(_) => "move",
        _ => "",
    };
    format!("{mark} {}", type_words(ty))
}
