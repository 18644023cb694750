//! Whether Rust can call a virtual function straight through its slot.

use vtabula_abi::Primitive;
use vtabula_abi::rules::calls::{Callee, Signature, Struct, Value};

use super::classify::{ArgumentAbi, is_aggregate};
use super::context::Context;
use super::parts::direct_parts;
use crate::read::facts::{Prototype, Shape, Type, breadth_first};

/// If not, the function needs a bridge.
pub fn can_call_slot(cx: &Context<'_>, prototype: &Prototype) -> bool {
    let signature = Signature {
        callee: Callee::Method,
        convention: prototype.convention,
        parameters: prototype.parameters.iter().filter_map(|ty| value(cx, ty)).collect(),
        result: value(cx, &prototype.result),
    };
    signature.lower(cx.facts.target).is_ok()
}

/// `None` for `void`.
fn value(cx: &Context<'_>, ty: &Type) -> Option<Value> {
    let classifier = &cx.hierarchy.classifier;
    let size = ty.extent.map_or(0, |extent| extent.size);
    Some(match ty.shape {
        Shape::Void => return None,
        Shape::Record(class) if classifier.argument_abi(class) == ArgumentAbi::Trivial => {
            let parts = breadth_first(ty, |ty| direct_parts(cx.facts, ty));
            let is_float = |part: &&Type| {
                matches!(
                    part.shape,
                    Shape::Float | Shape::Double | Shape::Record(_) | Shape::Array(..)
                )
            };
            // The macro does not see the fields of an existing type.
            let is_existing = cx.request.annotations.of_type(class).existing.is_some();
            Value::Struct(Struct {
                extent: ty.extent.filter(|_| !is_existing),
                may_be_all_floats: is_existing || parts.iter().all(is_float),
                is_aggregate: Some(is_aggregate(cx.facts, class)),
            })
        }
        Shape::Record(class) => {
            Value::Class { size, has_trivial_copy: classifier.has_trivial_copy(class) }
        }
        Shape::Float => Value::Scalar(Primitive::Float),
        Shape::Double => Value::Scalar(Primitive::Double),
        _ if ty.pointee().is_some() => Value::Scalar(Primitive::Pointer),
        _ if size == 16 => Value::Scalar(Primitive::Int128),
        _ if size == 8 => Value::Scalar(Primitive::LongLong),
        _ => Value::Scalar(Primitive::Int),
    })
}
