//! Binds the macros and variables that the user has named.

use super::data::{address_of, is_read_by_value};
use super::draft::{Draft, Members, documentation};
use super::model::{Function, Literal, Member, Number, Skip, Ty};
use super::names::snake;
use super::safety::{Position, Safety};
use super::support::{Call, Check, Lvalue};
use crate::read::facts::{Evaluated, Shape};
use crate::read::request::Constant;
use crate::text::identifier;

pub fn bind_constant(draft: &mut Draft<'_>, module: &mut Members, constant: &Constant) {
    let outcome = draft.attempt(|draft| match as_const(draft, module, constant) {
        Some(literal) => {
            module.list.push(Member::Literal(literal));
            Ok(())
        }
        None => bind_accessor(draft, module, constant),
    });
    if let Err(reason) = outcome {
        module.leave_out_named(&constant.name, constant.expression.clone(), reason);
    }
}

/// A number whose value is known is a Rust `const`. The compiler of the support file confirms it.
fn as_const(draft: &mut Draft<'_>, module: &mut Members, constant: &Constant) -> Option<Literal> {
    let Constant { name, expression, ty, value, .. } = constant;
    let value = match (value.as_ref()?, &ty.shape) {
        (Evaluated::Float(number), Shape::Float | Shape::Double) if number.is_finite() => {
            Number::Float(number.to_bits())
        }
        (&Evaluated::Integer(number), _) if ty.extent?.size <= 8 && ty.pointee().is_none() => {
            Number::Integer(number)
        }
        _ => return None,
    };
    let rust = draft.types.stored(ty).filter(|rust| !matches!(rust, Ty::Existing(_)))?;
    let check = Check::Value { expression: expression.clone(), value };
    draft.support.check(check).then(|| Literal {
        origin: name.clone(),
        docs: documentation(name, expression),
        name: module.scope.claim(&[const_name(&name.own)], ""),
        ty: rust,
        value,
    })
}

/// As in C++, but never without a capital: Rust would take a parameter of the same name for a pattern.
fn const_name(cpp: &str) -> String {
    if cpp.contains(char::is_uppercase) { identifier(cpp) } else { identifier(&cpp.to_uppercase()) }
}

/// Anything else is a function: that of a variable as for a class's static data.
fn bind_accessor(
    draft: &mut Draft<'_>,
    module: &mut Members,
    constant: &Constant,
) -> Result<(), Skip> {
    let Constant { name, expression, ty, is_variable, value } = constant;
    let mut function =
        Function::new(module.claim(&[snake(&name.own)]), documentation(name, expression));
    function.origin = Some(name.clone());
    function.is_safe = Safety::is_constant_safe(*is_variable, value.as_ref());
    let lvalue = Lvalue::Global(expression.clone());
    if *is_variable && !is_read_by_value(ty) {
        function.result = address_of(draft, ty)?;
        module.add_shim(&mut draft.support, &function, Call::AddressOf(lvalue))
    } else {
        function.result = draft.types.value(ty, Position::Result, &[])?;
        module.add_shim(&mut draft.support, &function, Call::Read(lvalue))
    }
}
