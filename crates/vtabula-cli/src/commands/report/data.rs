//! What the page's scripts read. `page/data.js` gives the same shapes.

use std::collections::HashMap;

use serde::Serialize;
use vtabula_profile::Run;
use vtabula_scan::Model;
use vtabula_scan::analysis::check::{CheckReport, Finding};
use vtabula_scan::analysis::size::{self, Cost, SizeReport};
use vtabula_scan::model::{ClassId, Language, Origin, Vtable, VtableId};

use super::Analysis;
use super::calls::Calls;
use crate::render::{count, describe, vtable};
use crate::view::hierarchy::{self, Edge, Hierarchy, Kind};

#[derive(Serialize)]
pub struct Report<'a> {
    file: String,
    summary: String,
    problems: &'a [String],
    strings: Vec<String>,
    nodes: Vec<Node>,
    by_name: Vec<usize>,
    tables: Vec<Table>,
    size: Size<'a>,
    check: Check<'a>,
    calls: Calls,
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
    /// Of the type.
    size: Option<u64>,
    align: Option<u64>,
    sections: Vec<Vec<Row>>,
}

/// The offset, then as indices into the strings: pointer, kind, content, origin, the base that it
/// is inherited from, remarks, source.
#[derive(Serialize)]
struct Row(Option<u64>, usize, usize, usize, usize, usize, usize, usize);

#[derive(Serialize)]
struct Size<'a> {
    loaded_bytes: u64,
    total: Cost,
    by_type: Breakdown<'a>,
    by_interface: Breakdown<'a>,
    by_namespace: Breakdown<'a>,
    limits: &'a [String],
}

#[derive(Serialize)]
struct Breakdown<'a> {
    groups: Vec<Group<'a>>,
    shared: Cost,
}

#[derive(Serialize)]
struct Group<'a> {
    name: &'a str,
    language: &'static str,
    vtables: &'a [VtableId],
    #[serde(flatten)]
    cost: Cost,
    saving_bytes: u64,
}

#[derive(Serialize)]
struct Check<'a> {
    findings: Vec<LocatedFinding<'a>>,
    limits: &'a [String],
}

#[derive(Serialize)]
struct LocatedFinding<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    /// The node that it is about.
    node: Option<usize>,
}

impl<'a> Report<'a> {
    pub fn new(file: String, analysis: &'a Analysis, run: Option<&Run>) -> Self {
        let Analysis { model, size, check } = analysis;
        let hierarchy = Hierarchy::of(model);
        let mut strings = Strings::default();
        strings.index("");
        let tables = model.vtables.iter().map(|vtable| table(vtable, &mut strings)).collect();
        Self {
            file,
            summary: format!(
                "{} · {}",
                describe::file(model),
                count(model.vtables.len(), "vtable")
            ),
            nodes: nodes(&hierarchy, model),
            by_name: hierarchy.by_name(),
            problems: &model.problems,
            strings: strings.into_list(),
            tables,
            size: Size::of(size),
            check: Check::of(check, &hierarchy),
            calls: Calls::of(run),
        }
    }
}

impl<'a> Size<'a> {
    fn of(report: &'a SizeReport) -> Self {
        let group = |group: &'a size::Group| Group {
            name: group.label(),
            language: group.language.name(),
            vtables: &group.vtables,
            cost: group.cost,
            saving_bytes: group.saving_bytes,
        };
        let breakdown = |breakdown: &'a size::Breakdown| Breakdown {
            groups: breakdown.groups.iter().map(group).collect(),
            shared: breakdown.shared,
        };
        Self {
            loaded_bytes: report.loaded_bytes,
            total: report.total,
            by_type: breakdown(&report.by_type),
            by_interface: breakdown(&report.by_interface),
            by_namespace: breakdown(&report.by_namespace),
            limits: &report.limits,
        }
    }
}

impl<'a> Check<'a> {
    fn of(report: &'a CheckReport, hierarchy: &Hierarchy) -> Self {
        let nodes = || hierarchy.nodes.iter().zip(0..);
        let classes: HashMap<ClassId, usize> =
            nodes().filter_map(|(node, index)| Some((node.class?, index))).collect();
        let rust: HashMap<&str, usize> = nodes()
            .filter(|(node, _)| node.language() == Language::Rust)
            .filter_map(|(node, index)| Some((node.name.as_deref()?, index)))
            .collect();
        let findings = report.findings.iter().map(|finding| {
            let node = match finding.class {
                Some(class) => classes.get(&class),
                None => finding.type_name.as_deref().and_then(|name| rust.get(name)),
            };
            LocatedFinding { finding, node: node.copied() }
        });
        Self { findings: findings.collect(), limits: &report.limits }
    }
}

fn nodes(hierarchy: &Hierarchy, model: &Model) -> Vec<Node> {
    let edges = |edges: &[Edge]| edges.iter().map(|edge| (edge.node, edge.is_virtual)).collect();
    let nodes = hierarchy.nodes.iter().map(|node| {
        let mut tables = node.vtables.clone();
        if node.kind == Kind::Trait {
            let is_for_trait = |&&index: &&VtableId| {
                model.vtables[index]
                    .identities()
                    .any(|(_, interface)| interface == node.name.as_ref())
            };
            let implementors = node.children.iter().map(|edge| &hierarchy.nodes[edge.node]);
            tables.extend(implementors.flat_map(|it| &it.vtables).filter(is_for_trait));
            tables.sort_unstable();
            tables.dedup();
        }
        tables.sort_by_key(|&index| model.vtables[index].construction);
        Node {
            name: name(node, hierarchy),
            kind: node.kind,
            tables,
            parents: edges(&node.parents),
            children: edges(&node.children),
        }
    });
    nodes.collect()
}

/// In a list there is no tree to show which trait the unnamed types have in common.
fn name(node: &hierarchy::Node, hierarchy: &Hierarchy) -> String {
    let interface = node.parents.first().and_then(|edge| hierarchy.nodes[edge.node].name.as_ref());
    match (&node.name, interface) {
        (None, Some(interface)) => format!("(unknown types as {interface})"),
        _ => node.label().to_owned(),
    }
}

fn table(table: &Vtable, strings: &mut Strings) -> Table {
    let mut row = |row: &vtable::Row| {
        let pointer = row.point.map(|point| vtable::pointer(table, point)).unwrap_or_default();
        let pointer = strings.index(&pointer);
        let Some(slot) = row.slot else {
            return Row(None, pointer, 0, strings.index(vtable::NO_FUNCTIONS), 0, 0, 0, 0);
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
            strings.index(slot.kind.name()),
            strings.index(vtable::content(slot).as_str()),
            strings.index(origin),
            strings.index(slot.inherited_from.as_deref().unwrap_or_default()),
            strings.index(vtable::remarks(slot, row.base, None).as_str()),
            strings.index(&vtable::source(slot.source.as_deref()).unwrap_or_default()),
        )
    };
    let sections = vtable::sections(table);
    Table {
        title: vtable::title(table).as_str().to_owned(),
        place: vtable::place(table),
        size: table.size,
        align: table.align,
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
        for (text, index) in self.0 {
            list[index] = text;
        }
        list
    }
}
