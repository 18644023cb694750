//! Binds the instances of function templates that the user has named.

use std::rc::Rc;

use super::draft::{Draft, Members, Owner, documentation};
use super::functions::{add_with_defaults, check_wanted};
use super::model::{Function, Passing, Skip};
use super::names::{head_words, snake};
use super::overloads::stem;
use super::signature::{self, FunctionToBind};
use super::support::Call;
use crate::read::facts::{Facts, FunctionKind, Shape};
use crate::read::request::Instance;

pub fn bind_free_instance(draft: &mut Draft<'_>, module: &mut Members, instance: &Instance) {
    let source = &draft.cx.facts[instance.function];
    let outcome = draft.attempt(|draft| {
        let function = declare(draft, None, &claim(draft, module, instance), instance)?;
        let call = Call::Free(with_arguments(&source.name.qualified(), instance));
        add_with_defaults(draft, module, source, function, call)
    });
    report(draft.cx.facts, module, instance, outcome);
}

pub fn bind_member_instance(draft: &mut Draft<'_>, owner: &mut Owner, instance: &Instance) {
    let source = &draft.cx.facts[instance.function];
    let outcome = draft.attempt(|draft| {
        let rust_name = claim(draft, &mut owner.members, instance);
        let function = declare(draft, Some(owner), &rust_name, instance)?;
        let name = with_arguments(&source.name.own, instance);
        let call = match source.kind {
            FunctionKind::Constructor => Call::Construct(owner.built.clone()?),
            FunctionKind::Static => Call::Static { class: owner.cpp.clone(), name },
            _ => Call::Method { name, takes_rvalue: source.takes_rvalue },
        };
        add_with_defaults(draft, &mut owner.members, source, function, call)
    });
    report(draft.cx.facts, &mut owner.members, instance, outcome);
}

/// The space keeps `operator<` apart from the bracket.
fn with_arguments(name: &str, instance: &Instance) -> String {
    format!("{name} {}", instance.template_arguments).trim_end().to_owned()
}

/// Takes a name that has all that the user wrote, so that no other instance bears on it.
fn claim(draft: &Draft<'_>, members: &mut Members, instance: &Instance) -> String {
    let (facts, source) = (draft.cx.facts, &draft.cx.facts[instance.function]);
    let mut words = vec![stem(facts, source)];
    let arguments = instance.template_arguments.replace('*', " ptr");
    let qualified = arguments.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
    words.extend(
        qualified
            .filter_map(|name| name.rsplit(':').next())
            .filter(|&word| word != "const")
            .map(str::to_owned),
    );
    let given = source.parameters.iter().take(instance.are_references.len());
    words.extend(given.map(|one| head_words(facts, &one.ty)));
    if instance.is_named_const {
        words.push("const".to_owned());
    }
    let rename = draft.cx.promise(instance.function).rename;
    members.claim(&rename.into_iter().chain([snake(&words.join(" "))]).collect::<Vec<_>>())
}

fn declare(
    draft: &mut Draft<'_>,
    owner: Option<&Owner>,
    name: &str,
    instance: &Instance,
) -> Result<Function, Skip> {
    let promise = draft.cx.promise(instance.function);
    let mut source = draft.cx.facts[instance.function].clone();
    check_wanted(&source, promise.skip)?;
    // A forwarding reference takes what the user wrote, which is a value.
    let mut forwarded = Vec::new();
    for (index, &is_reference) in instance.are_references.iter().enumerate() {
        if let Some(parameter) =
            source.prototype.parameters.get_mut(index).filter(|_| !is_reference)
            && let Shape::RvalueReference(value) = &parameter.shape
        {
            *parameter = Rc::clone(value);
            source.parameters[index].ty = Rc::clone(parameter);
            forwarded.push(index);
        }
    }
    let subject = FunctionToBind::new(name, &source, &promise);
    let mut function = signature::map(draft, owner, subject)?;
    for index in forwarded {
        let value = &mut function.parameters[index].value;
        if value.passing == Passing::Direct {
            value.passing = Passing::RvalueReference;
        }
    }
    if let Some(missing) = &mut function.missing_annotation {
        missing.function = instance.name.clone();
    }
    Ok(Function {
        docs: documentation(&source.name, full_name(draft.cx.facts, instance)),
        ..function
    })
}

fn report(facts: &Facts, members: &mut Members, instance: &Instance, outcome: Result<(), Skip>) {
    if let Err(reason) = outcome {
        members.leave_out_named(&facts[instance.function].name, full_name(facts, instance), reason);
    }
}

/// `ns::Class::name<int>(double) const`
fn full_name(facts: &Facts, instance: &Instance) -> String {
    let source = &facts[instance.function];
    format!("{}{}{}", source.name.qualified(), instance.template_arguments, source.signature)
}
