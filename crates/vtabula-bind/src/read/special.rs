//! Sorts a class's functions into kinds, and describes its special members and allocation functions.

use vtabula_abi::Access;

use super::facts::{
    AllocationOperator, Allocator, AllocatorExtra, Body, Copier, FunctionKind, SpecialMember,
    SpecialMembers,
};
use crate::clang::{Cursor, Kind, Shape, Type};

pub fn body(function: Cursor<'_>) -> Body {
    Body { is_defaulted: function.is_defaulted(), is_deleted: function.is_deleted() }
}

fn is_allocator_name(name: &str) -> bool {
    ["operator new", "operator delete"].contains(&name.trim_end_matches("[]"))
}

pub fn function_kind(function: Cursor<'_>) -> FunctionKind {
    match function.kind() {
        Kind::Function => FunctionKind::Free,
        Kind::Destructor => FunctionKind::Destructor,
        Kind::Constructor if function.is_copy_constructor() => FunctionKind::Copier(Copier::Copy),
        Kind::Constructor if function.is_move_constructor() => FunctionKind::Copier(Copier::Move),
        Kind::Constructor => FunctionKind::Constructor,
        _ if function.is_static() && is_allocator_name(&function.name()) => FunctionKind::Allocator,
        _ if function.is_static() => FunctionKind::Static,
        _ if function.is_conversion() => FunctionKind::Conversion,
        _ if function.is_copy_assignment() || function.is_move_assignment() => {
            FunctionKind::Assignment
        }
        _ => FunctionKind::Method,
    }
}

/// `members` are those in the class's source.
pub fn special_members(methods: &[Cursor<'_>], members: &[Cursor<'_>]) -> SpecialMembers {
    let mut special = SpecialMembers::default();
    for &method in methods {
        let describe = || SpecialMember { access: method.access(), body: body(method) };
        match function_kind(method) {
            FunctionKind::Copier(Copier::Copy) => special.copy_constructors.push(describe()),
            FunctionKind::Copier(Copier::Move) => special.move_constructors.push(describe()),
            FunctionKind::Destructor => {
                special.destructor = Some(describe());
                special.has_pure_destructor = method.is_pure();
            }
            FunctionKind::Assignment if method.is_move_assignment() => {
                special.has_move_assignment = true
            }
            FunctionKind::Assignment => {
                special.has_provided_copy_assignment |=
                    body(method).is_provided() && method.access() != Access::Private
            }
            _ => {}
        }
        special.has_provided_constructor |=
            method.kind() == Kind::Constructor && body(method).is_provided();
    }
    let copy_assignment = methods.iter().find(|one| one.is_copy_assignment());
    special.forbids_copy_assignment = match copy_assignment {
        Some(declared) => declared.is_deleted() || declared.access() == Access::Private,
        None => {
            special.has_move_assignment
                || special.move_constructors.iter().any(|one| one.body.is_provided())
        }
    };
    special.has_constructor_template = members.iter().any(|one| one.is_constructor_template());
    special.runs_code_when_built = members.iter().any(|&member| match member.kind() {
        Kind::Constructor => body(member).is_provided(),
        Kind::Field => member.has_initializer(),
        _ => member.is_constructor_template(),
    });
    special
}

pub fn allocator(method: Cursor<'_>) -> Option<Allocator> {
    if !method.is_static() {
        return None;
    }
    let operator = match method.name().as_str() {
        "operator new" => AllocationOperator::New,
        "operator delete" => AllocationOperator::Delete,
        _ => return None,
    };
    let extra = |ty: &Type<'_>| match ty.shape() {
        Shape::Enum if ty.spelling() == "std::align_val_t" => Some(AllocatorExtra::Alignment),
        Shape::Integer { signed: false } if operator == AllocationOperator::Delete => {
            Some(AllocatorExtra::Size)
        }
        _ => None,
    };
    Some(Allocator {
        operator,
        extras: method.ty().parameters().iter().skip(1).map(extra).collect(),
    })
}
