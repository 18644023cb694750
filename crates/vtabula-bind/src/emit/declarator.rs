//! Prints a member function's type or declaration.

use crate::plan::spelling::{CppType, Declarator};

/// The declaration of an override, without its body.
pub fn override_head(function: &Declarator) -> String {
    let Declarator { name, result, convention, .. } = function;
    let start = if function.is_conversion {
        format!("{convention}{name}")
    } else {
        format!("{result} ({convention}{name})")
    };
    format!("{start}{} noexcept override", parameters(function))
}

/// The type of a pointer to a member function. GCC would lose a `&` qualifier through an alias.
pub fn pointer_to(function: &Declarator, class: &CppType) -> String {
    let Declarator { result, convention, .. } = function;
    let scope = if function.is_static { String::new() } else { format!("{class}::") };
    format!("vtabula_same<{result} ({convention}{scope}*){}>", parameters(function))
}

/// Its type as if it were a free function: `int(double)`.
pub fn function_type(function: &Declarator) -> String {
    let all: Vec<_> = function.parameters.iter().map(CppType::to_string).collect();
    format!("{}({})", function.result, all.join(", "))
}

/// A function's parameter list and qualifiers: `(int) const`.
fn parameters(function: &Declarator) -> String {
    let mut all: Vec<_> = function.parameters.iter().map(CppType::to_string).collect();
    if function.is_variadic {
        all.push("...".to_owned());
    }
    format!("({}){}", all.join(", "), function.qualifiers)
}
