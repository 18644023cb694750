//! A class's own `operator new` and `operator delete`.

use super::Generator;
use super::classify::ancestors;
use super::members::Owner;
use crate::clang::{Cursor, Type};
use crate::text::cpp_string;

/// One of the two operators.
struct Operator {
    word: &'static str,
    /// The shim up to its last two parameters. `$` is its symbol.
    head: &'static str,
    first_argument: &'static str,
}

const NEW: Operator = Operator { word: "new", head: "void* $(", first_argument: "size" };
const DELETE: Operator =
    Operator { word: "delete", head: "void $(void* object, ", first_argument: "object" };

impl Operator {
    /// The overloads in the nearest class that has any.
    fn declared<'u>(&self, class: Type<'u>) -> Vec<Cursor<'u>> {
        let name = format!("operator {}", self.word);
        let own = |class: Type<'u>| -> Vec<_> {
            class.methods().into_iter().filter(|one| one.name() == name).collect()
        };
        ancestors(class).into_iter().map(own).find(|all| !all.is_empty()).unwrap_or_default()
    }

    /// The arguments for one overload, unless it is a placement form.
    fn arguments(&self, overload: Cursor<'_>) -> Option<String> {
        let argument = |ty: &Type<'_>| match ty.spelling().as_str() {
            "std::align_val_t" => Some("std::align_val_t(align)"),
            name if name.starts_with("unsigned") && self.word == "delete" => Some("size"),
            _ => None,
        };
        let rest: Vec<_> =
            overload.ty().parameters().iter().skip(1).map(argument).collect::<Option<_>>()?;
        Some([vec![self.first_argument], rest].concat().join(", "))
    }

    fn shim(&self, symbol: &str, body: &str) -> String {
        let head = self.head.replace('$', symbol);
        format!(
            "extern \"C\" {head}std::size_t size, std::size_t align) noexcept {{\n  {body};\n}}"
        )
    }
}

impl<'u> Generator<'_, 'u> {
    /// The class options that make Rust allocate and free as `new` and `delete` would.
    pub fn allocation(&mut self, owner: &Owner<'u>, class: Type<'u>) -> Vec<String> {
        // Memory that the global `operator delete` frees may come from the global `operator new`.
        let has_own_delete = !DELETE.declared(class).is_empty();
        if !has_own_delete && NEW.declared(class).is_empty() {
            return Vec::new();
        }
        let mut options = Vec::new();
        for operator in [NEW, DELETE] {
            let (word, symbol) = (operator.word, owner.helper(operator.word));
            let declared = operator.declared(class);
            if self.add_class_operator(owner, class, &operator, &declared).is_none() {
                let body = if declared.is_empty() || !has_own_delete {
                    let aligned = ", std::align_val_t(align)";
                    let align = if self.is_overaligned(class) { aligned } else { "" };
                    format!("return ::operator {word}({}{align})", operator.first_argument)
                } else {
                    let message = format!("C++ does not allow `{word}` of a {}", class.spelling());
                    format!("vtabula_stop({})", cpp_string(&message))
                };
                self.support.push(operator.shim(&symbol, &body));
            }
            options.push(format!("{word} = {symbol:?}"));
        }
        options
    }

    fn is_overaligned(&self, class: Type<'u>) -> bool {
        class.align() > Some(2 * self.hierarchy.model.target.pointer_size())
    }

    /// Adds the shim for one of `overloads`, if C++ would pick one and it can be reached.
    fn add_class_operator(
        &mut self,
        owner: &Owner<'u>,
        class: Type<'u>,
        operator: &Operator,
        overloads: &[Cursor<'u>],
    ) -> Option<()> {
        let forms = overloads.iter().filter_map(|&overload| operator.arguments(overload));
        // C++ prefers the form that takes an alignment only for an over-aligned class.
        let arguments = forms.min_by_key(|arguments| {
            (arguments.contains("align") != self.is_overaligned(class), arguments.len())
        })?;
        let (cpp, name) = (&owner.cpp, format!("operator {}", operator.word));
        let symbol = owner.helper(operator.word);
        let shim = |scope| operator.shim(&symbol, &format!("return {scope}::{name}({arguments})"));
        // A derived class can make a protected one public.
        let key = format!("{symbol}_key");
        let opened = format!("struct {key} : {cpp} {{ using {cpp}::{name}; }};\n{}", shim(&key));
        self.support.add(&symbol, shim(cpp)).or_else(|_| self.support.add(&key, opened)).ok()
    }
}
