//! Prints doc comments and `doc` attributes.

use super::lines::{Lines, lines, paragraphs};
use crate::plan::model::{Docs, Function, MissingAnnotation, MissingFact, Role};
use crate::read::facts::Name;
use crate::text::{doc_lines, printable};

const CHANGING: &str = "It is not `const` in C++, and nothing uses a pointer into it afterwards.";

pub fn docs(docs: &Docs) -> Lines {
    doc_comments(match docs {
        Docs::None => Vec::new(),
        Docs::Hidden => return lines("#[doc(hidden)]"),
        Docs::Comment(comment) => doc_lines(comment),
        Docs::Declaration { comment, cpp } => paragraphs([doc_lines(comment), vec![cpp_line(cpp)]]),
        Docs::Text(text) => lines(text),
        Docs::Changing(text) => lines(&format!("{text}\n\n# Safety\n{CHANGING}")),
        Docs::WithDefaults { function, is_member } => {
            let scope = if *is_member { "Self::" } else { "" };
            vec![format!("As [`{function}`]({scope}{function}), with the default arguments.")]
        }
    })
}

pub fn cpp_line(cpp: &str) -> String {
    format!("C++: {}", code(cpp))
}

fn code(cpp: &str) -> String {
    format!("`{}`", printable(cpp).replace('`', "'"))
}

pub fn doc_comments(markdown: Lines) -> Lines {
    markdown.iter().map(|line| format!("/// {line}").trim_end().to_owned()).collect()
}

pub fn function_docs(function: &Function) -> Lines {
    let safety = match &function.missing_annotation {
        Some(missing) => lines(&format!("\n# Safety\n{}", advice(missing))),
        None => Vec::new(),
    };
    // The name of a constructor or destructor is that of its class.
    let is_named = matches!(function.role, Role::Ordinary | Role::Virtual(_));
    let origin = function.origin.as_ref().filter(|_| is_named);
    let alias = origin.map(|origin| alias(origin, &function.name)).unwrap_or_default();
    [docs(&function.docs), doc_comments(safety), alias].concat()
}

fn advice(missing: &MissingAnnotation) -> String {
    let name = code(&missing.function);
    match missing.fact {
        MissingFact::Steady => format!(
            "C++ may change what it lends to an override. If it does not, annotate {name} `steady()`."
        ),
        MissingFact::Exclusive(position) => format!(
            "It takes a raw pointer. To pass a `&mut`, annotate {name} `exclusive(\"{position}\")`."
        ),
        MissingFact::Safe => format!(
            "The class's `safe()` does not cover it. If no call can go wrong, annotate {name} `safe()`."
        ),
    }
}

/// Lets an editor find the item `name` by its name in C++.
pub fn alias(origin: &Name, name: &str) -> Lines {
    let own = &origin.own;
    let is_allowed =
        |c: char| c == ' ' || !(c.is_whitespace() || c.is_control() || "\"'".contains(c));
    if own.is_empty() || own == name || own.starts_with('(') || !own.chars().all(is_allowed) {
        return Vec::new();
    }
    vec![format!("#[doc(alias = {own:?})]")]
}
