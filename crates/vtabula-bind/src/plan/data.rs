//! Data that no offset leads to: static members, constants, bit-fields, and the members of
//! anonymous unions.

use vtabula_abi::Access;

use super::checks::check_enumerators;
use super::draft::{Draft, Owner, Round, documentation};
use super::model::{Constant, Function, Member, Parameter, Receiver, ReceiverForm, Skip, Value};
use super::names::{accessor_candidates, snake};
use super::safety::{Position, Safety};
use super::spelling::CppType;
use super::support::{Call, Lvalue, Piece};
use super::types::fixed_integer;
use crate::read::facts::{
    Enum, Enumerator, Facts, Field, MemberKind, Name, Record, Shape, Type, TypeId,
};
use crate::text::identifier;

/// A data member.
#[derive(Clone, Copy)]
struct Variable<'a> {
    name: &'a Name,
    ty: &'a Type,
    is_static: bool,
    is_bit_field: bool,
}

/// Binds, or reports, the data of a class that its declaration does not show.
pub fn bind_data(draft: &mut Draft<'_>, owner: &mut Owner, round: Round) {
    let cx = draft.cx;
    let record = &cx.facts[owner.record];
    let is_skipped = cx.request.annotations.of_type(owner.record).skip;
    for variable in variables(draft, owner) {
        if !is_dealt_with_in(round, variable.name) {
            continue;
        }
        let outcome = if is_skipped {
            Err(Skip::Annotated)
        } else if variable.name.is_internal() {
            Err(Skip::Internal)
        } else {
            draft.attempt(|draft| bind_accessors(draft, owner, variable))
        };
        if let Err(reason) = outcome {
            owner.members.leave_out(variable.name, member_name(record, variable.name), reason);
        }
    }
    for member in record.members.iter().filter(|member| member.name.access != Access::Private) {
        let MemberKind::Type(TypeId::Enum(enumeration)) = member.kind else { continue };
        let enumeration = &cx.facts[enumeration];
        if !enumeration.declaration.is_anonymous {
            continue;
        }
        if round == Round::First && member.name.access == Access::Public {
            check_enumerators(draft, &owner.cpp, &enumeration.enumerators);
        }
        if is_skipped {
            let names = enumeration.enumerators.iter().map(|enumerator| &enumerator.name);
            for name in names.filter(|name| is_dealt_with_in(round, name)) {
                owner.members.leave_out(name, member_name(record, name), Skip::Annotated);
            }
        } else if round == Round::First {
            bind_enumerators(owner, enumeration);
        }
    }
}

/// Whether a member is bound in this round, or reported. The first reports those that no round binds.
fn is_dealt_with_in(round: Round, member: &Name) -> bool {
    member.access != Access::Private && Round::of(member).unwrap_or(Round::First) == round
}

/// Binds an unnamed enum as constants. Each keeps its C++ name, so even a reserved one
/// cannot take another member's.
fn bind_enumerators(owner: &mut Owner, enumeration: &Enum) {
    for Enumerator { name: origin, value } in &enumeration.enumerators {
        let name = owner.members.scope.claim(&[identifier(&origin.own)], "");
        let docs = documentation(origin, origin.qualified());
        let constant = Constant { origin: origin.clone(), docs, name, value: *value };
        owner.members.list.push(Member::Constant(constant, fixed_integer(&enumeration.integer)));
    }
}

/// `ns::Class::name`, also for a member of an anonymous union.
fn member_name(class: &Record, member: &Name) -> String {
    format!("{}::{}", class.declaration.name.qualified(), member.own)
}

/// The static data of a class, and the fields that its declaration does not lead to.
fn variables<'a>(draft: &mut Draft<'a>, owner: &Owner) -> Vec<Variable<'a>> {
    let cx = draft.cx;
    let record = &cx.facts[owner.record];
    let mut variables = Vec::new();
    for member in &record.members {
        if let MemberKind::Variable(ty) = &member.kind {
            variables.push(Variable {
                name: &member.name,
                ty,
                is_static: true,
                is_bit_field: false,
            });
        }
    }
    let spans = cx.hierarchy.get(owner.record).map_or(&[][..], |class| &class.storage.spans);
    for (index, field) in record.fields.iter().enumerate() {
        let is_declared = if owner.is_plain {
            field.name.access == Access::Public
        } else {
            spans.iter().any(|span| span.field == Some(index))
                && draft.types.stored(&field.ty).is_some()
        };
        if !is_declared {
            add_named_fields(cx.facts, field, &mut variables);
        }
    }
    variables
}

/// Adds a field, or those of an anonymous struct or union.
fn add_named_fields<'a>(facts: &'a Facts, field: &'a Field, variables: &mut Vec<Variable<'a>>) {
    if !field.name.own.is_empty() {
        let is_bit_field = field.bit_width.is_some();
        variables.push(Variable {
            name: &field.name,
            ty: &field.ty,
            is_static: false,
            is_bit_field,
        });
    } else if field.name.access != Access::Private
        && let Some(anonymous) = field.ty.record()
    {
        for inner in &facts[anonymous].fields {
            add_named_fields(facts, inner, variables);
        }
    }
}

/// Whether a variable of this type is a constant scalar.
pub fn is_read_by_value(ty: &Type) -> bool {
    ty.is_const && !matches!(ty.shape, Shape::Record(_) | Shape::Array(..))
}

/// The result of a function that gives the address of a variable or field of this type.
pub fn address_of(draft: &mut Draft<'_>, ty: &Type) -> Result<Value, Skip> {
    let target = match &ty.shape {
        Shape::Array(to, None) | Shape::Reference(to) => to,
        _ => ty,
    };
    let stored = draft.types.stored(target).ok_or_else(|| Skip::NoRustType(ty.written.clone()))?;
    let address = stored.pointer(ty.is_const || target.is_const);
    Ok(Value::direct(address, CppType::builtin("const volatile void*")))
}

/// A constant or a bit-field gives its value, and anything else its address.
fn bind_accessors(
    draft: &mut Draft<'_>,
    owner: &mut Owner,
    variable: Variable<'_>,
) -> Result<(), Skip> {
    let Variable { name, ty, is_static, is_bit_field } = variable;
    if owner.is_plain && !is_static {
        return Err(Skip::ProtectedInPlainStruct);
    }
    let rust_name = owner.members.claim(&accessor_candidates(name));
    let docs = documentation(name, member_name(&draft.cx.facts[owner.record], name));
    let mut function = Function { origin: Some(name.clone()), ..Function::new(rust_name, docs) };
    function.is_safe = Safety::is_accessor_safe(is_bit_field);
    let mut class = owner.cpp.clone();
    if name.access == Access::Protected {
        if draft.cx.facts[owner.record].is_final {
            return Err(Skip::ProtectedInFinalClass);
        }
        let accessor = owner.members.internal_symbol(&format!("key_{}", function.name));
        draft.support.define(
            &accessor,
            Piece::ProtectedData { name: accessor.clone(), class, member: name.own.clone() },
        )?;
        class = CppType::of_support_file(&accessor);
    }
    let lvalue = if is_static {
        Lvalue::Static { class, name: name.own.clone() }
    } else {
        function.receiver = Some(Receiver { form: ReceiverForm::Shared, cpp: class.pointer() });
        Lvalue::Field(name.own.clone())
    };
    if !(is_bit_field || is_static && is_read_by_value(ty)) {
        function.result = address_of(draft, ty)?;
        return owner.members.add_shim(&mut draft.support, &function, Call::AddressOf(lvalue));
    }
    function.result = draft.types.value(ty, Position::Result, &[])?;
    owner.members.add_shim(&mut draft.support, &function, Call::Read(lvalue.clone()))?;
    if is_bit_field && !ty.is_const {
        function.name = owner.members.claim(&[snake(&format!("set {}", function.name))]);
        function.origin = None;
        let value = std::mem::replace(&mut function.result, Value::void());
        function.parameters = vec![Parameter { name: "value".to_owned(), value }];
        _ = owner.members.add_shim(&mut draft.support, &function, Call::Write(lvalue));
    }
    Ok(())
}
