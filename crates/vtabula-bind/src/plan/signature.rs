//! Maps a function's parameters and result.

use super::classify::ArgumentAbi;
use super::draft::{Draft, Owner, documentation};
use super::model::{Function, Parameter, Receiver, ReceiverForm, Role, Skip};
use super::names::{Scope, snake};
use super::operators::operator;
use super::safety::{BoundFunction, Position};
use super::support::Question;
use crate::Annotation;
use crate::annotation::RESULT;
use crate::read::facts::{self, Type};

/// A function to bind, with what has been settled about it.
#[derive(Clone, Copy)]
pub struct FunctionToBind<'a> {
    pub name: &'a str,
    pub source: &'a facts::Function,
    /// The declaration that it overrides, whose spelling of types it keeps. Else `source` again.
    pub first: &'a facts::Function,
    pub promise: &'a Annotation,
}

impl<'a> FunctionToBind<'a> {
    /// A function that overrides none.
    pub fn new(name: &'a str, source: &'a facts::Function, promise: &'a Annotation) -> Self {
        Self { name, source, first: source, promise }
    }
}

/// The function in Rust, without a shim. `owner` is `None` for a free function.
pub fn map(
    draft: &mut Draft<'_>,
    owner: Option<&Owner>,
    subject: FunctionToBind<'_>,
) -> Result<Function, Skip> {
    let FunctionToBind { name, source, first, promise } = subject;
    let prototype = &source.prototype;
    if prototype.is_variadic {
        return Err(Skip::Variadic);
    }
    let mut function = Function::new(name, documentation(&source.name, source.full_name()));
    function.origin = Some(source.name.clone());
    function.throws = promise.throws && !source.is_noexcept;

    let position = Position::of_parameters(source, promise);
    let mut lacks_steady = false;
    let mut names = Scope::with(&["this"]);
    for (index, adjusted) in prototype.parameters.iter().enumerate() {
        let (own, inherited) = (&source.parameters[index], &first.parameters[index]);
        let written = [&own.name, &inherited.name]
            .into_iter()
            .find(|name| name.contains(char::is_alphabetic));
        let name = names.claim(&[written.map_or(format!("arg{index}"), |name| snake(name))], "");
        let pointer = promise.facts_about(&index.to_string());
        let value = draft.types.parameter(&inherited.ty, adjusted, position, &pointer)?;
        if position == Position::ChangingParameter && adjusted.pointee().is_some() {
            let steady =
                draft.types.parameter(&inherited.ty, adjusted, Position::Parameter, &pointer)?;
            lacks_steady |= value.rust != steady.rust;
        }
        function.parameters.push(Parameter { name, value });
    }

    if let Some(owner) = owner.filter(|_| source.is_constructor()) {
        function = owner.constructor(function, Role::Constructor { is_implicit: false });
    } else {
        let receiver =
            owner.filter(|_| source.is_method()).map(|owner| owner.receiver(source.is_const));
        function.receiver = match receiver {
            Some(receiver) if promise.deletes_this => {
                Some(Receiver { form: ReceiverForm::Raw, ..receiver })
            }
            receiver => receiver,
        };
        let is_covariant = prototype.result != first.prototype.result;
        let result = if is_covariant { &prototype.result } else { &first.prototype.result };
        let position = Position::of_result(source, promise);
        function.result = draft.types.value(result, position, &promise.facts_about(RESULT))?;
    }
    for value in prototype.parameters.iter().chain([&prototype.result]) {
        confirm_argument_abi(draft, value, source.is_virtual)?;
    }
    let class = owner.map(|owner| owner.record);
    let bound = BoundFunction { class, source: first, function: &function, promise, lacks_steady };
    let is_safe = draft.cx.safety().is_safe(&bound);
    function.missing_annotation = draft.cx.safety().missing_annotation(&bound);
    function.is_safe = is_safe;
    function.operator = operator(draft, class, source, &function);
    Ok(function)
}

/// Has clang confirm how a value is passed, where Rust relies on that.
fn confirm_argument_abi(draft: &mut Draft<'_>, ty: &Type, is_virtual: bool) -> Result<(), Skip> {
    let Some(class) = ty.record() else { return Ok(()) };
    let abi = draft.cx.hierarchy.classifier.argument_abi(class);
    let is_relied_on = match abi {
        ArgumentAbi::Unlisted => true,
        ArgumentAbi::Trivial => !draft.cx.is_msvc(),
        ArgumentAbi::NonTrivial => is_virtual && !draft.cx.is_msvc(),
        ArgumentAbi::Unknown => false,
    };
    if !is_relied_on {
        return Ok(());
    }
    let claim = Question::PassesInRegisters(draft.cx.cpp(class), abi == ArgumentAbi::Trivial);
    if draft.support.confirm(claim) {
        Ok(())
    } else if abi == ArgumentAbi::Unlisted {
        Err(Skip::UnlistedPassing(ty.bare.clone()))
    } else {
        Err(Skip::UnknownPassing(ty.bare.clone()))
    }
}
