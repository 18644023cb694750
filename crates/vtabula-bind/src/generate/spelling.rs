//! How the support file writes a type.

use std::collections::BTreeSet;

use super::hierarchy::Hierarchy;
use crate::clang::{Access, Cursor, Kind, Type};
use crate::read::signature;

/// Clang's own names for `va_list`, and what to write after the portable one.
const VA_LISTS: [(&str, &str); 5] = [
    ("__va_list_tag *", ""),
    ("__va_list_tag[1]", ""),
    ("__va_list_tag (*)[1]", " *"),
    ("__va_list_tag (&)[1]", " &"),
    ("std::__va_list", ""),
];

/// Spells types so that code outside their classes may name them.
pub struct Speller<'u> {
    root: Cursor<'u>,
    /// Each protected type of the hierarchy's classes, and the class that it is a member of.
    protected: Vec<(String, String)>,
    /// Global structs that a function of the same name hides, such as `stat`.
    hidden: Vec<String>,
}

impl<'u> Speller<'u> {
    pub fn new(root: Cursor<'u>, hierarchy: &Hierarchy<'u>) -> Self {
        let mut protected = Vec::new();
        for class in &hierarchy.classes {
            for member in hierarchy.model.sources[class.id.0].definition.children() {
                if matches!(member.kind(), Kind::Class | Kind::Union | Kind::Enum)
                    && member.access() == Access::Protected
                    && !member.is_anonymous()
                    && member == member.canonical()
                {
                    protected.push((root.spell(member.ty().bare()), root.spell(class.ty)));
                }
            }
        }
        Self { root, protected, hidden: hidden_structs(root) }
    }

    /// The name and definition of each derived class through which a protected type is reached.
    pub fn openers(&self) -> impl Iterator<Item = (String, String)> {
        self.protected.iter().enumerate().map(|(index, (inner, outer))| {
            let name = format!("vtabula_opener{index}");
            let code = format!("struct {name} : {outer} {{ using Opened = {inner}; }};");
            (name, code)
        })
    }

    /// A function's parameter list and qualifiers: `(int) const`.
    pub fn parameters(&self, function: Cursor<'u>) -> String {
        let ty = function.ty();
        let mut all: Vec<_> = ty.parameters().into_iter().map(|one| self.spell(one)).collect();
        all.extend(ty.is_variadic().then(|| "...".to_owned()));
        let signature = signature(function);
        format!("({}){}", all.join(", "), signature.rsplit(')').next().unwrap_or_default())
    }

    /// The type of a pointer to `method`. GCC would lose a `&` qualifier through an alias.
    pub fn pointer_to(&self, method: Cursor<'u>, class: &str) -> String {
        let scope = if method.is_static() { String::new() } else { format!("{class}::") };
        let (result, parameters) = (self.spell(method.ty().result()), self.parameters(method));
        format!("vtabula_same<{result} ({scope}*){parameters}>")
    }

    pub fn spell(&self, ty: Type<'u>) -> String {
        let mut text = self.root.spell(ty.canonical()).replace("(anonymous namespace)::", "");
        for (private, end) in VA_LISTS {
            text = text.replace(private, &format!("__builtin_va_list{end}"));
        }
        for (index, (inner, _)) in self.protected.iter().enumerate() {
            text = replace_name(&text, inner, &format!("vtabula_opener{index}::Opened"));
        }
        for name in &self.hidden {
            text = replace_name(&text, name, &format!("struct {name}"));
        }
        if text.contains(['(', '[']) { format!("vtabula_same<{text}>") } else { text }
    }
}

fn hidden_structs(root: Cursor<'_>) -> Vec<String> {
    let (mut structs, mut functions) = (BTreeSet::new(), BTreeSet::new());
    let mut pending = root.children();
    while let Some(one) = pending.pop() {
        match one.kind() {
            Kind::Linkage => pending.extend(one.children()),
            Kind::Class => _ = structs.insert(one.name()),
            Kind::Function => _ = functions.insert(one.name()),
            _ => {}
        }
    }
    structs.intersection(&functions).cloned().collect()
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
