//! Rust's traits for the C++ operators that are safe to call.

use std::collections::HashSet;

use super::classify::standard;
use super::draft::Draft;
use super::model::{
    Class, Function, Integer, Item, Member, Operand, OperandForm, Operator, OperatorImpl,
    OperatorKind, Passing, ReceiverForm, Struct, Ty, Value,
};
use crate::read::facts::{self, RecordId, Type, TypeId};

const BINARY: [(&str, &str); 10] = [
    ("+", "Add"),
    ("-", "Sub"),
    ("*", "Mul"),
    ("/", "Div"),
    ("%", "Rem"),
    ("&", "BitAnd"),
    ("|", "BitOr"),
    ("^", "BitXor"),
    ("<<", "Shl"),
    (">>", "Shr"),
];

fn kind(symbol: &str, operands: usize) -> Option<OperatorKind> {
    let binary = |symbol| BINARY.iter().find(|known| known.0 == symbol).map(|known| known.1);
    match (symbol, operands) {
        ("-", 1) => Some(OperatorKind::Arithmetic("Neg")),
        ("~" | "!", 1) => Some(OperatorKind::Arithmetic("Not")),
        ("==", 2) => Some(OperatorKind::Equal),
        ("<", 2) => Some(OperatorKind::Less),
        ("[]", 2) => Some(OperatorKind::Index),
        (_, 2) => match symbol.strip_suffix('=') {
            Some(symbol) => binary(symbol).map(OperatorKind::Assigning),
            None => binary(symbol).map(OperatorKind::Arithmetic),
        },
        _ => None,
    }
}

/// What `function`, which binds `source` in `class`, can implement.
pub fn operator(
    draft: &mut Draft<'_>,
    class: Option<RecordId>,
    source: &facts::Function,
    function: &Function,
) -> Option<Operator> {
    let kind = kind(source.name.own.strip_prefix("operator")?, function.operand_count())?;
    if !function.is_safe || function.throws || source.takes_rvalue {
        return None;
    }
    let (facts, hierarchy) = (draft.cx.facts, &draft.cx.hierarchy);
    let (mut operands, mut types) = (Vec::new(), Vec::new());
    if let Some((receiver, class)) = function.receiver.as_ref().zip(class) {
        let form = match receiver.form {
            ReceiverForm::Shared if hierarchy.is_plain(class) => OperandForm::Shared,
            ReceiverForm::Shared => OperandForm::Object,
            ReceiverForm::Exclusive => OperandForm::Exclusive,
            ReceiverForm::Raw => return None,
        };
        operands.push(Operand { ty: Ty::Declared(draft.types.names.of(class)), form });
        types.push(Some(class.into()));
    }
    for (parameter, ty) in function.parameters.iter().zip(&source.prototype.parameters) {
        operands.push(operand(draft, &parameter.value, ty)?);
        types.push(ty.pointee().unwrap_or(ty).declared());
    }
    // Rust allows the trait only for a type of this module, which a string may not be. An enum
    // has its comparisons already.
    let is_comparison = matches!(kind, OperatorKind::Equal | OperatorKind::Less);
    let is_own = |(ty, operand): (&Option<TypeId>, &Operand)| match (ty, &operand.ty) {
        (Some(TypeId::Record(class)), Ty::Declared(_)) => standard(facts, *class).is_none(),
        (Some(TypeId::Enum(_)), Ty::Declared(_)) => !is_comparison,
        _ => false,
    };
    let output = match source.prototype.result.record() {
        Some(class)
            if matches!(function.result.rust, Ty::Declared(_)) && !hierarchy.is_plain(class) =>
        {
            draft.types.can_own(class).then(|| Ty::Own(draft.types.names.of(class)))?
        }
        _ => function.result.rust.unwrapped(),
    };
    let operator = Operator { kind, operands, output };
    let has_own_operand = types.iter().zip(&operator.operands).any(is_own);
    if has_own_operand && fits_its_trait(&operator) { Some(operator) } else { None }
}

fn operand(draft: &Draft<'_>, value: &Value, ty: &Type) -> Option<Operand> {
    let is_class = ty.record_behind().is_some_and(|class| !draft.cx.hierarchy.is_plain(class));
    if value.passing != Passing::Direct {
        return None;
    }
    match &value.rust {
        Ty::Reference(to) => {
            let form = if is_class { OperandForm::Object } else { OperandForm::Shared };
            Some(Operand { ty: (**to).clone(), form })
        }
        _ if ty.pointee().is_some() => None,
        by_value => Some(Operand { ty: by_value.unwrapped(), form: OperandForm::Value }),
    }
}

fn fits_its_trait(operator: &Operator) -> bool {
    let Operator { kind, operands, output } = operator;
    let is_existing = |operand: &Operand| matches!(operand.ty, Ty::Existing(_));
    // A comparison borrows its operands, and an existing type may not be `Copy`.
    let compares = *output == Ty::Bool
        && operands.iter().all(|one| one.form != OperandForm::Exclusive && !is_existing(one));
    match kind {
        OperatorKind::Equal => compares,
        OperatorKind::Less => compares && operands[0].ty == operands[1].ty,
        OperatorKind::Index => {
            matches!(output, Ty::Reference(_) | Ty::StaticReference(_))
                && operands[0].form != OperandForm::Exclusive
        }
        OperatorKind::Assigning(_) => operands[0].form == OperandForm::Exclusive,
        OperatorKind::Arithmetic(_) => !output.any(|ty| matches!(ty, Ty::Reference(_))),
    }
}

/// One implementation of each trait for each list of operands: the first in `items`.
pub fn implementations(items: &[Item]) -> Vec<OperatorImpl> {
    let (mut all, mut seen) = (Vec::new(), HashSet::new());
    for item in items {
        let (scope, members) = match item {
            Item::Class(Class { name, members, .. })
            | Item::Struct(Struct { name, members, .. }) => (name.as_str(), &members[..]),
            Item::Member(member) => ("self", std::slice::from_ref(member)),
            _ => continue,
        };
        for function in members.iter().filter_map(Member::function).filter(|one| one.is_public) {
            if let Some(operator) = &function.operator
                && seen.insert(key(operator.kind, &operator.operands))
            {
                let path = format!("{scope}::{}", function.name);
                all.push(OperatorImpl { operator: operator.clone(), path });
            }
        }
    }
    // `PartialOrd` builds on `PartialEq`.
    all.retain(|OperatorImpl { operator, .. }| {
        operator.kind != OperatorKind::Less
            || seen.contains(&key(OperatorKind::Equal, &operator.operands))
    });
    all
}

/// Equal for two implementations that could conflict. `c_char` is one of the two bytes.
fn key(kind: OperatorKind, operands: &[Operand]) -> (OperatorKind, Vec<Ty>) {
    let ty = |operand: &Operand| match operand.ty {
        Ty::Integer(Integer { bits: Some(8), .. }) => Ty::CChar,
        _ => operand.ty.clone(),
    };
    (kind, operands.iter().map(ty).collect())
}
