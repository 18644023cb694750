//! Runs the stages: read, plan, verify and emit.

use crate::plan::model::{Member, Unbound};
use crate::plan::{Context, Plan, plan, select};
use crate::read::{Headers, Inquiries, Reading, Source, read};
use crate::text::identifier;
use crate::verify::Verifier;
use crate::{Bindings, Builder, Error, Skipped, emit};

pub fn generate(builder: &Builder, source: &Source) -> Result<Bindings, Error> {
    let names = builder.classes.len() + builder.functions.len() + builder.constants.len();
    if identifier(&builder.module) != builder.module {
        return Err(Error::Request(format!("{:?} is no name for a Rust module", builder.module)));
    } else if builder.code.is_empty() && (builder.headers.is_empty() || names == 0) {
        return Err(Error::Request("name a header, and a class or function in it".to_owned()));
    }
    let headers = Headers::parse(source)?;
    let mut inquiries = Inquiries::default();
    // The headers are read again while the plan has new questions about them.
    loop {
        let Reading { facts, request } = read(&headers, builder, &inquiries, select)?;
        let cx = Context::new(&facts, &request, builder.symbol_prefix());
        let mut verifier = Verifier::new(&headers, &cx.prefix);
        let mut draft = plan(&cx, &builder.module, &verifier.findings)?;
        if inquiries.extend(&draft.inquiries) {
            continue;
        }
        // Even a good draft is planned again, with the manglings that compiling it has shown.
        while !verifier.accepts(&draft)? {
            draft = plan(&cx, &builder.module, &verifier.findings)?;
        }
        return Ok(bindings(&draft, source, headers, &cx.prefix));
    }
}

fn bindings(plan: &Plan, source: &Source, headers: Headers<'_>, prefix: &str) -> Bindings {
    let unbound = plan.module.members().filter_map(|member| match member {
        Member::Unbound(unbound) => Some(unbound),
        _ => None,
    });
    let (omitted, skipped): (Vec<_>, Vec<_>) = unbound.partition(|one| one.reason.loses_nothing());
    let report = |unbound: &Unbound| {
        let skipped = emit::report::skipped(unbound);
        Skipped { place: skipped.place.map(|place| headers.as_included(place)), ..skipped }
    };
    let origins = plan.module.origins().into_iter();
    let bound = origins
        .filter_map(|name| Some((name.qualified(), headers.as_included(name.place.clone()?))));
    Bindings {
        rust: emit::rust::print(&plan.module),
        support: emit::cpp::print(plan, &source.includes, prefix).text(),
        bound: bound.collect(),
        skipped: skipped.into_iter().map(report).collect(),
        omitted: omitted.into_iter().map(report).collect(),
        inputs: headers.inputs,
    }
}
