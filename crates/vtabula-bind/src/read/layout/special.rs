//! What a class's constructors, destructor and assignments say about it.

use vtabula_abi::{Special, SpecialMembers};

use crate::clang::{Cursor, Kind, Type};
use crate::read::syntax::is_implicit;

/// How `class` comes by each special member. `written` are the members in its source.
pub fn members(class: Type<'_>, written: &[Cursor<'_>]) -> SpecialMembers {
    let mut special = SpecialMembers::default();
    for method in class.methods() {
        let slot = match method.kind() {
            Kind::Destructor => &mut special.destructor,
            Kind::Constructor if method.is_copy_constructor() || method.is_move_constructor() => {
                &mut special.copy_constructor
            }
            Kind::Constructor if method.parameters().is_empty() => &mut special.default_constructor,
            Kind::Constructor => &mut special.other_constructors,
            _ if method.is_copy_assignment() || method.is_move_assignment() => {
                &mut special.assignment
            }
            _ => continue,
        };
        let how = if is_implicit(method) {
            Special::Implicit
        } else if method.is_defaulted() || method.is_deleted() {
            Special::Defaulted
        } else {
            Special::Provided
        };
        *slot = how.max(*slot);
    }
    if written.iter().any(|member| member.is_constructor_template()) {
        special.other_constructors = Special::Provided;
    }
    special.has_member_initializers =
        written.iter().any(|member| member.kind() == Kind::Field && member.has_initializer());
    special
}
