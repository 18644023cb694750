//! Writes the `#[cpp]` module and its support file.
//!
//! Three steps repeat until nothing changes. The headers are read again while a needed template
//! instance is not instantiated. Both files are drafted. Clang compiles the support file, and what it
//! rejects is reported and left out of the next draft, so C++'s rules of access, overloading and
//! copying are never guessed at.

mod allocation;
mod checks;
mod class;
mod classify;
mod data;
mod families;
mod function;
mod hiding;
mod hierarchy;
mod lifetime;
mod lookup;
mod members;
mod module;
mod names;
mod overloads;
mod parts;
mod spelling;
mod standard;
mod storage;
mod suggest;
mod support;
mod types;
mod values;

use std::collections::BTreeSet;

use families::Families;
use hierarchy::Hierarchy;
use lookup::Named;
use module::Generator;
use support::Findings;

use crate::clang::{Access, Cursor};
use crate::read::{declarations, is_named_class};
use crate::source::{Source, target_of};
use crate::{Bindings, Builder, Error, Place};

pub fn generate(request: &Builder) -> Result<Bindings, Error> {
    if names::identifier(&request.module) != request.module {
        return Err(Error::Request(format!("{:?} is no name for a Rust module", request.module)));
    } else if request.headers.is_empty() || request.classes.len() + request.functions.len() == 0 {
        return Err(Error::Request("name a header, and a class or function in it".to_owned()));
    }
    let source = Source::new(&request.headers, request.target.as_deref(), &request.flags)?;
    let mut instances = BTreeSet::new();
    let mut findings = Findings::default();
    loop {
        let unit = source.parse_headers(&lookup::probes(request, &instances))?;
        let named = Named::find(request, unit.root())?;
        let hierarchy = Hierarchy::select(&named, unit.root(), target_of(&unit)?);
        let families = Families::of(&hierarchy, &named);
        let draft = |findings: &Findings| {
            Generator::new(
                unit.root(),
                request.symbol_prefix(),
                &named,
                &hierarchy,
                &families,
                findings,
            )
            .write(&request.module, &source.includes)
        };
        let mut output = draft(&findings)?;
        if !output.uninstantiated.is_subset(&instances) {
            instances.append(&mut output.uninstantiated);
            continue;
        }
        loop {
            let is_good = output.support.check(&source, &mut findings)?;
            output = draft(&findings)?;
            if is_good {
                let mut inputs: Vec<_> =
                    unit.includes().into_iter().map(|(file, _)| file.into()).collect();
                inputs.sort();
                inputs.dedup();
                inputs.retain(|file: &std::path::PathBuf| file.exists());
                let (rust, support, skipped) = (output.rust, output.support.text, output.skipped);
                return Ok(Bindings { rust, support, skipped, inputs });
            }
        }
    }
}

pub fn polymorphic_classes(request: &Builder) -> Result<Vec<(String, Place)>, Error> {
    let source = Source::new(&request.headers, request.target.as_deref(), &request.flags)?;
    let unit = source.parse_headers("")?;
    let is_public = |class: Cursor<'_>| {
        let mut nesting = std::iter::successors(Some(class), |inner| inner.parent());
        nesting.all(|one| one.access() == Access::Public)
    };
    let classes = declarations(unit.root()).into_iter().filter(|&one| is_named_class(one));
    let classes = classes.filter(|&class| is_public(class) && classify::is_polymorphic(class.ty()));
    Ok(classes.filter_map(|class| Some((class.spell(class.ty().bare()), class.place()?))).collect())
}
