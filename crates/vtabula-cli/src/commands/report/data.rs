//! What the page's scripts read. `page/data.js` gives the same shapes.

use std::collections::HashMap;

use serde::Serialize;
use vtabula_scan::Model;
use vtabula_scan::analysis::check::CheckReport;
use vtabula_scan::analysis::size::SizeReport;
use vtabula_scan::model::{Origin, Vtable, VtableId};

use crate::render::{count, describe, vtable};
use crate::view::hierarchy::{Edge, Hierarchy, Kind};

#[derive(Serialize)]
pub struct Report {
    file: String,
    summary: String,
    problems: Vec<String>,
    strings: Vec<String>,
    nodes: Vec<Node>,
    by_name: Vec<usize>,
    tables: Vec<Table>,
    size: SizeReport,
    check: CheckReport,
}

#[derive(Serialize)]
struct Node {
    name: String,
    kind: Kind,
    tables: Vec<VtableId>,
    parents: Vec<(usize, bool)>,
    children: Vec<(usize, bool)>,
}

#[derive(Serialize)]
struct Table {
    title: String,
    place: String,
    sections: Vec<Vec<Row>>,
}

/// The offset, then as indices into the strings: pointer, kind, content, origin, remarks, source.
#[derive(Serialize)]
struct Row(Option<u64>, usize, usize, usize, usize, usize, usize);

impl Report {
    pub fn new(file: String, model: Model, size: SizeReport, check: CheckReport) -> Self {
        let hierarchy = Hierarchy::of(&model);
        let mut strings = Strings::default();
        strings.index("");
        let tables = model.vtables.iter().map(|vtable| table(vtable, &mut strings)).collect();
        Self {
            file,
            summary: format!(
                "{} · {}",
                describe::file(&model),
                count(model.vtables.len(), "vtable")
            ),
            nodes: nodes(&hierarchy, &model),
            by_name: hierarchy.by_name(),
            problems: model.problems,
            strings: strings.into_list(),
            tables,
            size,
            check,
        }
    }
}

fn nodes(hierarchy: &Hierarchy, model: &Model) -> Vec<Node> {
    let edges = |edges: &[Edge]| edges.iter().map(|edge| (edge.node, edge.is_virtual)).collect();
    let nodes = hierarchy.nodes.iter().map(|node| {
        let mut tables = node.vtables.clone();
        if node.kind == Kind::Trait {
            let implemented =
                node.children.iter().flat_map(|edge| &hierarchy.nodes[edge.node].vtables);
            tables
                .extend(implemented.filter(|&&index| model.vtables[index].interface == node.name));
        }
        tables.sort_by_key(|&index| model.vtables[index].construction);
        Node {
            name: node.label().to_owned(),
            kind: node.kind,
            tables,
            parents: edges(&node.parents),
            children: edges(&node.children),
        }
    });
    nodes.collect()
}

fn table(table: &Vtable, strings: &mut Strings) -> Table {
    let mut row = |row: &vtable::Row| {
        let pointer = row.point.map(|point| vtable::pointer(table, point)).unwrap_or_default();
        let pointer = strings.index(&pointer);
        let Some(slot) = row.slot else {
            return Row(None, pointer, strings.index(vtable::NO_FUNCTIONS), 0, 0, 0, 0);
        };
        let origin = match slot.origin {
            Some(Origin::New) => "new",
            Some(Origin::Override) => "override",
            Some(Origin::Inherited) => "inherited",
            Some(Origin::Unknown) => "unknown",
            None => "",
        };
        Row(
            Some(slot.offset),
            pointer,
            strings.index(vtable::kind(slot.kind)),
            strings.index(vtable::content(slot).as_str()),
            strings.index(origin),
            strings.index(vtable::remarks(slot, row.base, None).as_str()),
            strings.index(&vtable::source(slot.source.as_deref()).unwrap_or_default()),
        )
    };
    let sections = vtable::sections(table);
    Table {
        title: vtable::title(table).as_str().to_owned(),
        place: vtable::place(table),
        sections: sections.iter().map(|rows| rows.iter().map(&mut row).collect()).collect(),
    }
}

/// Texts by number: an inherited function's name is in many tables, and in the page once.
#[derive(Default)]
struct Strings(HashMap<String, usize>);

impl Strings {
    fn index(&mut self, text: &str) -> usize {
        self.0.get(text).copied().unwrap_or_else(|| {
            let index = self.0.len();
            self.0.insert(text.to_owned(), index);
            index
        })
    }

    fn into_list(self) -> Vec<String> {
        let mut list = vec![String::new(); self.0.len()];
        self.0.into_iter().for_each(|(text, index)| list[index] = text);
        list
    }
}
