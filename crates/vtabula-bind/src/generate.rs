//! Runs the stages: read, plan, verify and emit.

use std::collections::BTreeSet;

use crate::plan::model::Member;
use crate::plan::support::Findings;
use crate::plan::{Context, plan, select};
use crate::read::{Reading, Source, read};
use crate::text::identifier;
use crate::verify::verify;
use crate::{Bindings, Builder, Error, emit};

pub fn generate(builder: &Builder, source: &Source) -> Result<Bindings, Error> {
    let names = builder.classes.len() + builder.functions.len() + builder.constants.len();
    if identifier(&builder.module) != builder.module {
        return Err(Error::Request(format!("{:?} is no name for a Rust module", builder.module)));
    } else if builder.code.is_empty() && (builder.headers.is_empty() || names == 0) {
        return Err(Error::Request("name a header, and a class or function in it".to_owned()));
    }
    let mut instances = BTreeSet::new();
    // The headers are read again while a needed template instance is not instantiated.
    loop {
        let Reading { facts, request, inputs } = read(source, builder, &instances, select)?;
        let cx = Context::new(&facts, &request, builder.symbol_prefix());
        let mut findings = Findings::default();
        let mut draft = plan(&cx, &builder.module, &findings)?;
        if !draft.uninstantiated.is_subset(&instances) {
            instances.append(&mut draft.uninstantiated);
            continue;
        }
        // Even a good draft is planned again, with the manglings that compiling it has shown.
        let mut is_good = false;
        while !is_good {
            is_good = verify(&draft, source, &cx.prefix, &mut findings)?;
            draft = plan(&cx, &builder.module, &findings)?;
        }
        let unbound = draft.module.members().filter_map(|member| match member {
            Member::Unbound(unbound) => Some(unbound),
            _ => None,
        });
        let (omitted, skipped): (Vec<_>, Vec<_>) =
            unbound.partition(|one| one.reason.is_harmless());
        let origins = draft.module.origins().into_iter();
        return Ok(Bindings {
            rust: emit::rust::print(&draft.module),
            support: emit::cpp::print(&draft, &source.includes, &cx.prefix).text(),
            bound: origins
                .filter_map(|name| Some((name.qualified(), name.place.clone()?)))
                .collect(),
            skipped: skipped.into_iter().map(emit::report::skipped).collect(),
            omitted: omitted.into_iter().map(emit::report::skipped).collect(),
            inputs,
        });
    }
}
