//! Identifiers, comments and literals, made from the text of a header.

use std::fmt::Display;
use std::hash::Hasher;

/// Sorted.
const KEYWORDS: [&str; 53] = [
    "Self", "_", "abstract", "as", "async", "await", "become", "box", "break", "const", "continue",
    "crate", "do", "dyn", "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if",
    "impl", "in", "let", "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub",
    "ref", "return", "self", "static", "struct", "super", "trait", "true", "try", "type", "typeof",
    "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

/// `name`, changed as little as makes it a Rust identifier.
pub fn identifier(name: &str) -> String {
    let letter = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
    let name: String = name.chars().map(letter).collect();
    if !name.starts_with(|c: char| !c.is_ascii_digit()) {
        identifier(&format!("_{name}"))
    } else if KEYWORDS.binary_search(&name.as_str()).is_ok() {
        format!("{name}_")
    } else {
        name
    }
}

/// `text` on one line, without the characters that steer a terminal or reorder source code.
pub fn printable(text: &str) -> String {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if steers(c) { ' ' } else { c }).collect()
}

/// The names for a message: each in backticks, with commas between.
pub fn quoted_list(names: impl IntoIterator<Item = impl Display>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

/// A C++ comment as lines of Markdown that render as the same plain text, and hold no doctest.
pub fn doc_lines(comment: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in comment.lines() {
        let line = line.trim().trim_end_matches("*/").trim_start_matches(['/', '*']);
        let line = printable(line.strip_prefix(['!', '<']).unwrap_or(line));
        let mut escaped = String::new();
        // Four spaces in a row could start a code block.
        for character in line.split_whitespace().collect::<Vec<_>>().join(" ").chars() {
            if matches!(character, '\\' | '`' | '~' | '<' | '[' | ']' | '#') {
                escaped.push('\\');
            }
            escaped.push(character);
        }
        if escaped.contains(char::is_alphanumeric) {
            lines.push(escaped);
        } else if lines.last().is_some_and(|last| !last.is_empty()) {
            lines.push(String::new());
        }
    }
    lines.pop_if(|last| last.is_empty());
    lines
}

/// A C++ string literal that holds `text`.
pub fn cpp_string(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | b'?' | ..b' ' | 0x7f.. => format!("\\{byte:03o}"),
        _ => char::from(byte).to_string(),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

/// Whether `character` can be part of a name in C++.
pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Clang's text for a type, without the part that C++ has no way to write.
pub fn without_anonymous_namespaces(clang_text: &str) -> String {
    clang_text.replace("(anonymous namespace)::", "")
}

/// A hash that is the same on every machine and with every version of Rust.
pub fn stable_hash(text: &str) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_bytes());
    hasher.finish()
}
