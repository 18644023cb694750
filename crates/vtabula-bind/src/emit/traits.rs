//! Prints the implementations of traits.

use vtabula_abi::rules::names::IN_PLACE_SUFFIX;

use crate::plan::model::{
    Conversion, Convertible, Element, Operand, OperandForm, Operator, OperatorImpl, OperatorKind,
    Ty,
};

pub fn conversion(conversion: &Conversion) -> String {
    let class = &conversion.class;
    let build = |init: &str| format!("::vtabula::cpp::TryInit::build({init}, place)");
    let (generics, from, body) = match &conversion.from {
        Convertible::Option(Element { ty, is_class }) => {
            let (some, none) =
                (build(&format!("{class}::some(value)")), build(&format!("{class}::none()")));
            let body = format!("match self {{ Some(value) => {some}, None => {none} }}");
            if *is_class {
                (
                    format!("<__Value: ::vtabula::cpp::Init<{ty}>>"),
                    "Option<__Value>".to_owned(),
                    body,
                )
            } else {
                (String::new(), format!("Option<{ty}>"), body)
            }
        }
        Convertible::Own { class, method } => (
            String::new(),
            format!("Own<{class}>"),
            build(&format!("self.{method}{IN_PLACE_SUFFIX}()")),
        ),
    };
    format!(
        "// SAFETY: it passes the work on to an `Init` of the same class.
unsafe impl{generics} ::vtabula::cpp::TryInit<{class}> for {from} {{
    #[inline]
    unsafe fn build(self, place: *mut {class}) -> ::core::result::Result<(), ::vtabula::cpp::Exception> {{
        // SAFETY: the same contract.
        unsafe {{ {body} }}
    }}
}}

impl{generics} ::vtabula::cpp::Init<{class}> for {from} {{}}"
    )
}

pub fn operator(implementation: &OperatorImpl) -> String {
    let OperatorImpl { operator: Operator { kind, operands, output }, path } = implementation;
    let (left, right) = (&operands[0], operands.get(1));
    let argument = right.map(|right| format!("<{}>", owned(right))).unwrap_or_default();
    let parameter = right.map(|right| format!(", other: {}", owned(right))).unwrap_or_default();
    let passed = right.map(|right| format!(", {}", lent(right, "other"))).unwrap_or_default();
    let compare = |[one, other]: [&str; 2]| {
        format!("{path}({}, {})", copied(left, one), copied(&operands[1], other))
    };
    let (head, items) = match *kind {
        OperatorKind::Equal => {
            let other = &operands[1].ty;
            let method = format!("fn eq(&self, other: &{other}) -> bool");
            (
                format!("cmp::PartialEq<{other}> for {}", left.ty),
                method_text(&method, &compare(["self", "other"])),
            )
        }
        OperatorKind::Less => {
            let method = "fn partial_cmp(&self, other: &Self) -> Option<::core::cmp::Ordering>";
            let body = format!(
                "use ::core::cmp::Ordering::{{Equal, Greater, Less}};\n        \
                 if {} {{ Some(Less) }} else if {} {{ Some(Greater) }} else {{ (self == other).then_some(Equal) }}",
                compare(["self", "other"]),
                compare(["other", "self"])
            );
            (format!("cmp::PartialOrd for {}", left.ty), method_text(method, &body))
        }
        OperatorKind::Index => {
            let target = match output {
                Ty::Reference(target) | Ty::StaticReference(target) => target,
                _ => output,
            };
            let method = format!("fn index(&self{parameter}) -> &{target}");
            let method = method_text(&method, &format!("{path}(self{passed})"));
            (
                format!("ops::Index{argument} for {}", left.ty),
                format!("    type Output = {target};\n\n{method}"),
            )
        }
        OperatorKind::Assigning(name) => {
            let method = format!("fn {}_assign(&mut self{parameter})", name.to_lowercase());
            let body = format!("_ = {path}(self{passed});");
            (format!("ops::{name}Assign{argument} for {}", left.ty), method_text(&method, &body))
        }
        OperatorKind::Arithmetic(name) => {
            let receiver = if left.form == OperandForm::Exclusive { "mut self" } else { "self" };
            let method = format!("fn {}({receiver}{parameter}) -> {output}", name.to_lowercase());
            let method = method_text(&method, &format!("{path}({}{passed})", lent(left, "self")));
            (
                format!("ops::{name}{argument} for {}", owned(left)),
                format!("    type Output = {output};\n\n{method}"),
            )
        }
    };
    format!("impl ::core::{head} {{\n{items}\n}}")
}

fn method_text(head: &str, body: &str) -> String {
    format!("    #[inline]\n    {head} {{\n        {body}\n    }}")
}

/// An operand's type in a trait that takes it by value. A class is still borrowed.
fn owned(operand: &Operand) -> String {
    let start = if operand.form == OperandForm::Object { "&" } else { "" };
    format!("{start}{}", operand.ty)
}

/// The argument for an operand that the variable `name` holds as [`owned`] says.
fn lent(operand: &Operand, name: &str) -> String {
    match operand.form {
        OperandForm::Value | OperandForm::Object => name.to_owned(),
        OperandForm::Shared => format!("&{name}"),
        OperandForm::Exclusive => format!("&mut {name}"),
    }
}

/// The argument for an operand that the variable `name` borrows.
fn copied(operand: &Operand, name: &str) -> String {
    if operand.form == OperandForm::Value { format!("*{name}") } else { name.to_owned() }
}
