//! Binds functions: methods, constructors and free functions.

use std::rc::Rc;

use vtabula_abi::Access;
use vtabula_abi::rules::calls::Convention;

use super::calls::can_call_slot;
use super::draft::{Draft, Members, Owner};
use super::families::Family;
use super::lifetime::derived_class;
use super::model::{Docs, Function, Member, Passing, Role, Skip, Ty, Value, Virtual};
use super::names::{field_names, with_defaults};
use super::overloads::Overloads;
use super::signature::{self, FunctionToBind};
use super::support::{Call, Piece};
use crate::Annotation;
use crate::annotation::RESULT;
use crate::read::facts::{self, FunctionId, FunctionKind, Shape, Type};
use crate::read::request::FreeFunction;

/// Declares a virtual function, as a placeholder if it cannot be bound.
pub fn bind_virtual(draft: &mut Draft<'_>, owner: &mut Owner, method: FunctionId, family: &Family) {
    let cx = draft.cx;
    let source = &cx.facts[method];
    let role = Virtual {
        overrides: !source.overridden.is_empty(),
        is_pure: source.is_pure,
        is_final: source.is_final,
        is_const: source.is_const,
        cpp_name: cx.is_msvc().then(|| source.name.own.clone()),
        convention: source.prototype.convention,
        bridge: None,
    };
    let subject = FunctionToBind {
        name: &family.name,
        source,
        first: &cx.facts[family.first],
        promise: &family.promise,
    };
    let outcome = draft.attempt(|draft| {
        check_wanted(source, family.promise.skip)?;
        let mut function = signature::map(draft, Some(owner), subject)?;
        let needs_shim = |value: &Value| value.passing == Passing::InPlace { needs_shim: true };
        let passes_only_through_shim = needs_shim(&function.result)
            || function.parameters.iter().any(|one| needs_shim(&one.value));
        let needs_bridge = passes_only_through_shim || !can_call_slot(cx, &source.prototype);
        let bridge = if passes_only_through_shim {
            Some(add_bridge(draft, owner, source, &function)?)
        } else if needs_bridge {
            // Without a bridge, a shim can still call it.
            add_bridge(draft, owner, source, &function).ok()
        } else {
            None
        };
        // Without a shim, the macro calls the slot from within the exception table's `try`.
        let wants_shim = (function.throws || needs_bridge) && source.name.access == Access::Public;
        function.role = Role::Virtual(Virtual { bridge, ..role.clone() });
        function.is_public = source.name.access != Access::Private;
        let call = method_call(draft, source);
        if !wants_shim
            || owner.members.add_shim(&mut draft.support, &function, call.clone()).is_err()
        {
            owner.members.list.push(Member::Function(function.clone()));
        }
        function.role = Role::Dispatching;
        bind_defaults(draft, &mut owner.members, source, function, call);
        Ok(())
    });
    if let Err(reason) = outcome {
        owner.members.leave_out(&source.name, source.full_name(), reason);
        let result = source
            .prototype
            .result
            .record_behind()
            .filter(|&class| cx.hierarchy.get(class).is_some());
        let result = result.map(|class| draft.types.names.of(class));
        owner.members.list.push(Member::Placeholder { name: family.name.clone(), role, result });
    }
}

/// Adds the bridge of a virtual function, and gives its symbol.
fn add_bridge(
    draft: &mut Draft<'_>,
    owner: &Owner,
    source: &facts::Function,
    function: &Function,
) -> Result<String, Skip> {
    // Libclang does not tell which convention it is.
    if source.prototype.convention == Convention::Other || function.takes_va_list() {
        return Err(Skip::NeedsShim);
    }
    let symbol = owner.members.internal_symbol(&format!("bridge_{}", function.name));
    let piece =
        Piece::Bridge { symbol: symbol.clone(), function: draft.cx.speller.declarator(source) };
    draft.support.define(&symbol, piece)?;
    Ok(symbol)
}

/// Binds a member function that is not virtual, or reports why not.
pub fn bind_direct(
    draft: &mut Draft<'_>,
    owner: &mut Owner,
    method: FunctionId,
    overloads: &Overloads<'_>,
) {
    let cx = draft.cx;
    let (source, promise) = (&cx.facts[method], cx.promise(method));
    let outcome = draft.attempt(|draft| {
        check_wanted(source, promise.skip)?;
        let name = owner.members.claim(&overloads.candidates(source, promise.rename.as_deref()));
        let subject = FunctionToBind::new(&name, source, &promise);
        let function = signature::map(draft, Some(owner), subject)?;
        let has_type_of_field = !function.throws
            && !function.result.rust.is_wrapped()
            && promise.facts_about(RESULT).is_empty();
        let is_simple = owner.is_plain && has_type_of_field;
        if let Some(field) = source.returned_field.filter(|_| is_simple) {
            let field = field_names(&cx.facts[owner.record]).swap_remove(field);
            owner.members.list.push(Member::Getter { function, field });
            return Ok(());
        }
        let call = member_call(draft, owner, source, &name)?;
        add_with_defaults(draft, &mut owner.members, source, function, call)
    });
    if let Err(reason) = outcome {
        owner.members.leave_out(&source.name, source.full_name(), reason);
    }
}

/// Binds a free function, or reports why not.
pub fn bind_free(draft: &mut Draft<'_>, module: &mut Members, free: &FreeFunction) {
    let cx = draft.cx;
    let (source, promise) = (&cx.facts[free.function], cx.promise(free.function));
    let outcome = draft.attempt(|draft| {
        check_wanted(source, promise.skip)?;
        let name = module.claim(
            &Overloads::of(cx.facts, &free.overloads).candidates(source, promise.rename.as_deref()),
        );
        let subject = FunctionToBind::new(&name, source, &promise);
        let function = signature::map(draft, None, subject)?;
        let call = if free.is_hidden_friend {
            Call::Friend { name: source.name.own.clone(), takes_receiver: false }
        } else {
            Call::Free(source.name.qualified())
        };
        add_with_defaults(draft, module, source, function, call)
    });
    if let Err(reason) = outcome {
        module.leave_out_named(&source.name, source.full_name(), reason);
    }
}

/// Binds a friend as a function of the class: as a method if it borrows an object of the class first.
pub fn bind_friend(
    draft: &mut Draft<'_>,
    owner: &mut Owner,
    friend: FunctionId,
    overloads: &Overloads<'_>,
) {
    let cx = draft.cx;
    let source = &cx.facts[friend];
    // What is vouched for a class does not cover its friends.
    let Annotation { throws, skip, .. } = cx.request.annotations.of_type(owner.record);
    let promise =
        Annotation { throws, skip, ..Annotation::default() }.with(Some(&cx.promise(friend)));
    let outcome = draft.attempt(|draft| {
        check_wanted(source, promise.skip)?;
        let parameters = &source.prototype.parameters;
        let takes_object = |ty: &Rc<Type>| ty.record_behind().or(ty.record()) == Some(owner.record);
        if !parameters.iter().any(takes_object) {
            return Err(Skip::UnrelatedFriend);
        }
        let name = owner.members.claim(&overloads.candidates(source, promise.rename.as_deref()));
        let mut function =
            signature::map(draft, None, FunctionToBind::new(&name, source, &promise))?;
        let takes_receiver = matches!(parameters[0].shape, Shape::Reference(_))
            && parameters[0].record_behind() == Some(owner.record)
            && matches!(function.parameters[0].value.rust, Ty::Reference(_));
        if takes_receiver {
            function.parameters.remove(0);
            function.receiver =
                parameters[0].pointee().map(|object| owner.receiver(object.is_const));
        }
        let call = Call::Friend { name: source.name.own.clone(), takes_receiver };
        owner.members.add_shim(&mut draft.support, &function, call)
    });
    if let Err(reason) = outcome {
        owner.members.leave_out(&source.name, source.full_name(), reason);
    }
}

pub fn check_wanted(source: &facts::Function, is_skipped: bool) -> Result<(), Skip> {
    if source.body.is_deleted {
        Err(Skip::Deleted)
    } else if is_skipped {
        Err(Skip::Annotated)
    } else {
        Ok(())
    }
}

fn method_call(draft: &Draft<'_>, source: &facts::Function) -> Call {
    Call::Method { name: draft.cx.speller.callee(source), takes_rvalue: source.takes_rvalue }
}

/// How the shim for the function `rust_name` reaches a member.
fn member_call(
    draft: &mut Draft<'_>,
    owner: &Owner,
    source: &facts::Function,
    rust_name: &str,
) -> Result<Call, Skip> {
    let is_static = source.kind == FunctionKind::Static;
    match source.name.access {
        Access::Protected if draft.cx.facts[owner.record].is_final => {
            Err(Skip::ProtectedInFinalClass)
        }
        Access::Public if source.is_constructor() => owner.built.clone().map(Call::Construct),
        _ if source.is_constructor() => derived_class(draft, owner).map(Call::Construct),
        Access::Public if is_static => {
            Ok(Call::Static { class: owner.cpp.clone(), name: source.name.own.clone() })
        }
        Access::Public => Ok(method_call(draft, source)),
        // A derived class may take the address of a protected member, and anyone may use it.
        _ => {
            let accessor = owner.members.internal_symbol(&format!("key_{rust_name}"));
            let function = draft.cx.speller.declarator(source);
            let piece = Piece::ProtectedFunction {
                name: accessor.clone(),
                class: owner.cpp.clone(),
                function,
            };
            draft.support.define(&accessor, piece)?;
            Ok(Call::Protected { accessor, is_static })
        }
    }
}

/// Adds `function` with a shim, and then its form with the default arguments.
pub fn add_with_defaults(
    draft: &mut Draft<'_>,
    members: &mut Members,
    source: &facts::Function,
    function: Function,
    call: Call,
) -> Result<(), Skip> {
    members.add_shim(&mut draft.support, &function, call.clone())?;
    bind_defaults(draft, members, source, function, call);
    Ok(())
}

/// Adds `NAME_default`, which leaves out every parameter that has a default argument.
fn bind_defaults(
    draft: &mut Draft<'_>,
    members: &mut Members,
    source: &facts::Function,
    mut function: Function,
    call: Call,
) {
    let required = source.required_parameters();
    let is_callable = source.name.access == Access::Public || source.is_constructor();
    if required == source.parameters.len() || !is_callable {
        return;
    }
    function.origin = None;
    function.operator = None;
    function.parameters.truncate(required);
    function.docs =
        Docs::WithDefaults { function: function.name.clone(), is_member: source.class.is_some() };
    function.name = members.claim(&[with_defaults(&function.name)]);
    // With fewer arguments the call may be ambiguous, and the full form is still there.
    _ = members.add_shim(&mut draft.support, &function, call);
}
