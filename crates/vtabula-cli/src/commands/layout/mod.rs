//! `vtabula layout`.

mod json;
mod object;
mod tables;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Context, bail};
use vtabula_abi::{Class, ClassId, Layout};
use vtabula_bind::Classes;

use crate::render::style::{DIM, HEADING, TYPE};
use crate::render::{self, Output, Text, count, vtable};
use crate::view::search;
use crate::{Status, progress};
use tables::Tables;

/// Draw the objects and vtables of a C++ header, for any target
#[derive(clap::Args)]
pub struct Args {
    /// A C++ header or source file, whatever its extension
    header: PathBuf,

    /// Lay out for this target instead of this machine; several are drawn side by side
    #[arg(short, long = "target", value_name = "TRIPLE", value_delimiter = ',')]
    targets: Vec<String>,

    /// Draw only this class, which may be from an included header, a typedef or a template instance
    #[arg(short, long = "class", value_name = "NAME")]
    classes: Vec<String>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Arguments for clang, such as -I, -D and -std
    #[arg(last = true)]
    clang_args: Vec<String>,
}

/// One class on one target.
#[derive(Clone, Copy)]
struct ClassLayout<'h> {
    header: &'h Classes,
    id: ClassId,
    layout: &'h Layout,
}

pub fn run(args: Args, out: &mut Output) -> anyhow::Result<Status> {
    let headers = args.read()?;
    let mut failures = 0;
    let mut targets: Vec<Vec<ClassLayout>> = Vec::new();
    for (header, chosen) in headers.iter().zip(args.choose(&headers)?) {
        let mut layouts = Vec::new();
        for id in chosen {
            match &header.layouts[id] {
                Ok(layout) => layouts.push(ClassLayout { header, id, layout }),
                Err(reason) => {
                    let (name, target) = (&header.classes[id].name, header.target);
                    render::error(format_args!("cannot lay out {name} for {target}: {reason}"));
                    failures += 1;
                }
            }
        }
        targets.push(layouts);
    }

    if args.json {
        out.json(&json::of(targets.iter().flatten()));
    } else if failures == 0 && targets.iter().all(Vec::is_empty) {
        render::note(format_args!(
            "{} itself defines no class. Use --class NAME for one from an included header, \
             a typedef or a template instance",
            args.header.display()
        ));
    } else {
        print(&headers, &targets, out);
    }
    if failures > 0 {
        bail!("{} could not be computed", count(failures, "layout"));
    }
    Ok(Status::Done)
}

impl Args {
    /// The header as each target sees it.
    fn read(&self) -> anyhow::Result<Vec<Classes>> {
        let read = |target| {
            vtabula_bind::read_named_classes(&self.header, target, &self.clang_args, &self.classes)
        };
        progress::during(format_args!("reading {}", self.header.display()), || {
            match &self.targets[..] {
                [] => Ok(vec![read(None)?]),
                [target] => Ok(vec![read(Some(target))?]),
                targets => (targets.iter())
                    .map(|target| read(Some(target)).with_context(|| format!("for {target}")))
                    .collect(),
            }
        })
    }

    /// The classes to draw for each target.
    fn choose(&self, headers: &[Classes]) -> anyhow::Result<Vec<Vec<ClassId>>> {
        if self.classes.is_empty() {
            return Ok(headers.iter().map(|header| header.own.clone()).collect());
        }
        let mut chosen = vec![Vec::new(); headers.len()];
        for (index, query) in self.classes.iter().enumerate() {
            let mut is_found = false;
            for (header, chosen) in headers.iter().zip(&mut chosen) {
                let ids = (0..header.classes.len()).map(ClassId);
                let search = || search::best(query, ids, |&id| [&*header.classes[id].name]);
                for id in header.named[index].map_or_else(search, |id| vec![id]) {
                    is_found = true;
                    if !chosen.contains(&id) {
                        chosen.push(id);
                    }
                }
            }
            if !is_found {
                let classes = headers.iter().flat_map(|header| &header.classes);
                let help = search::suggestions(query, classes.map(|class| &*class.name));
                bail!("{} defines no class `{query}`{help}", self.header.display());
            }
        }
        Ok(chosen)
    }
}

/// Draws class after class, with one column for each target.
fn print(headers: &[Classes], targets: &[Vec<ClassLayout>], out: &mut Output) {
    let by_name: Vec<HashMap<&str, ClassLayout>> = (targets.iter())
        .map(|classes| classes.iter().map(|&it| (&*it.class().name, it)).collect())
        .collect();
    let mut printed = HashSet::new();
    for name in targets.iter().flatten().map(|it| &*it.class().name) {
        if !printed.insert(name) {
            continue;
        }
        if printed.len() > 1 {
            out.blank();
        }
        let columns = headers.iter().zip(&by_name).map(|(header, classes)| {
            let target = (headers.len() > 1).then(|| Text::styled(HEADING, header.target));
            let absent = || vec![Text::styled(DIM, format_args!("no {name}"))];
            target
                .into_iter()
                .chain(classes.get(name).map_or_else(absent, ClassLayout::draw))
                .collect()
        });
        out.columns(&columns.collect::<Vec<_>>());
    }
}

impl<'h> ClassLayout<'h> {
    fn class(&self) -> &'h Class {
        &self.header.classes[self.id]
    }

    fn name_of(&self, class: ClassId) -> &'h str {
        &self.header.classes[class].name
    }

    fn draw(&self) -> Vec<Text> {
        let parts = object::parts(self);
        let mut facts =
            vec![count(self.layout.size, "byte"), format!("align {}", self.layout.align)];
        if self.layout.is_abstract {
            facts.push("abstract".to_owned());
        }
        if self.class().is_final {
            facts.push("final".to_owned());
        }
        let title =
            Text::styled(TYPE.bold(), &self.class().name).plain(format!("  {}", facts.join(", ")));

        let mut lines = object::draw(&parts, self).under(title);
        let tables = Tables::of(self);
        for table in tables.own.iter().chain(&tables.construction) {
            lines.extend(vtable::draw(table).under(vtable::title(table)));
        }
        lines.extend(tables.draw_vtt(self));
        lines.extend(tables::draw_vbtables(self));
        lines
    }
}
