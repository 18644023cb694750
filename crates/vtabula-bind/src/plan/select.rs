//! Picks the classes that are declared with their bases, fields and virtual functions.

use std::collections::HashSet;

use vtabula_abi::Access;

use super::classify::{Classifier, Standard, standard};
use crate::annotation::{Pointer, RESULT};
use crate::read::facts::{Facts, FunctionId, RecordId};
use crate::read::request::Request;

/// The classes whose structure Rust must know, bases first: those named, their bases, covariant
/// results, and polymorphic classes that Rust may come to own.
pub fn select(facts: &Facts, request: &Request) -> Vec<RecordId> {
    let classifier = Classifier::new(facts, HashSet::new());
    let is_structured = |&class: &RecordId| {
        // A plain struct does not show its bases, which matters unless they are internal.
        let mut bases = facts[class].bases.iter().map(|base| &facts[base.record].declaration.name);
        let can_be_plain = classifier.is_plain(class) && bases.all(|base| base.is_reserved());
        !facts[class].is_union
            && standard(facts, class).is_none()
            // `downcast` gives only classes.
            && (request.exceptions.contains(&class) || !can_be_plain)
    };
    let mut wanted: Vec<_> = request.records().filter(is_structured).collect();
    wanted
        .extend(request.functions.iter().flat_map(|free| needed_by(facts, request, free.function)));
    wanted.extend(request.instances.iter().flat_map(|one| needed_by(facts, request, one.function)));

    let (mut order, mut done) = (Vec::new(), HashSet::new());
    let mut next = 0;
    while let Some(&class) = wanted.get(next) {
        next += 1;
        if request.annotations.of_type(class).existing.is_some() || facts[class].extent().is_none()
        {
            continue;
        }
        let mut stack = vec![class];
        while let Some(&class) = stack.last() {
            if let Some(base) = facts[class].bases.iter().find(|base| !done.contains(&base.record))
            {
                stack.push(base.record);
                continue;
            }
            stack.pop();
            if done.insert(class) {
                order.push(class);
                let methods = facts[class].methods.iter().copied();
                let visible = methods.filter(|&one| {
                    facts[one].is_virtual || facts[one].name.access != Access::Private
                });
                wanted.extend(visible.flat_map(|method| needed_by(facts, request, method)));
            }
        }
    }
    order
}

/// Where an override's result differs from that of what it overrides, the classes of both.
pub fn covariant_results(facts: &Facts, method: FunctionId) -> Vec<RecordId> {
    let result = |method: FunctionId| facts[method].prototype.result.record_behind();
    let mut classes = Vec::new();
    for &overridden in &facts[method].overridden {
        if result(method) != result(overridden) {
            classes.extend(result(method));
            classes.extend(result(overridden));
        }
    }
    classes
}

/// The classes whose structure a function's signature depends on.
fn needed_by(facts: &Facts, request: &Request, function: FunctionId) -> Vec<RecordId> {
    let mut needed = covariant_results(facts, function);
    let promise = request.annotations.of_function(facts, function);
    if promise.skip {
        return needed;
    }
    let prototype = &facts[function].prototype;
    let parameters = prototype.parameters.iter().enumerate();
    let parameters = parameters.map(|(index, ty)| (index.to_string(), ty));
    for (position, ty) in parameters.chain([(RESULT.to_owned(), &prototype.result)]) {
        let innermost = std::iter::successors(Some(&**ty), |ty| ty.pointee()).last();
        let Some(class) = innermost.and_then(|ty| ty.record()) else { continue };
        let owned = match standard(facts, class) {
            Some(Standard::UniquePtr(owned)) => owned,
            _ if promise.facts_about(&position).contains(&Pointer::Owned) => class,
            _ => continue,
        };
        if facts.is_polymorphic(owned) {
            needed.push(owned);
        }
    }
    needed
}
