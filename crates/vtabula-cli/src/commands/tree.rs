//! `vtabula tree`.

use std::path::PathBuf;

use anyhow::bail;
use serde::Serialize;
use vtabula_scan::Options;
use vtabula_scan::model::Language;

use crate::Status;
use crate::input::Input;
use crate::render::style::{DIM, HEADING, INTERFACE, TYPE};
use crate::render::{Output, Text, count};
use crate::view::hierarchy::{Edge, Hierarchy, Kind, Node};
use crate::view::{LanguageFilter, search};

/// Print class hierarchies, and the implementors of each trait
#[derive(clap::Args)]
pub struct Args {
    /// An executable, shared library, object file or archive
    file: PathBuf,

    /// Show only this class, type or trait, with what is above and below it
    name: Option<String>,

    #[command(flatten)]
    language: LanguageFilter,

    /// Print a Graphviz graph
    #[arg(long, conflicts_with = "json")]
    dot: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args, out: &mut Output) -> anyhow::Result<Status> {
    let hierarchy =
        args.input.analyse_one(&args.file, Options::default(), |_, model| Hierarchy::of(&model))?;
    args.input.ensure_debug_files_used()?;
    let nodes = &hierarchy.nodes;
    let mut chosen: Vec<usize> =
        (0..nodes.len()).filter(|&index| args.language.admits(nodes[index].language())).collect();
    if let Some(name) = &args.name {
        let found = search::best(name, chosen.clone(), |&index| nodes[index].name.as_deref());
        if found.is_empty() {
            let names = chosen.iter().filter_map(|&index| nodes[index].name.as_deref());
            let help = search::suggestions(name, names);
            bail!("{} has no class, type or trait `{name}`{help}", args.file.display());
        }
        chosen = found;
    }

    let tree = Tree { is_shown: hierarchy.relatives(&chosen), hierarchy: &hierarchy };
    if args.json {
        out.json(&tree.json());
    } else if args.dot {
        tree.print_dot(out);
    } else {
        tree.print(out);
    }
    Ok(Status::Done)
}

/// A part of a hierarchy.
struct Tree<'h> {
    hierarchy: &'h Hierarchy,
    is_shown: Vec<bool>,
}

impl<'h> Tree<'h> {
    fn nodes(&self) -> impl Iterator<Item = (usize, &'h Node)> {
        let shown = self.hierarchy.by_name().into_iter().filter(|&index| self.is_shown[index]);
        shown.map(|index| (index, &self.hierarchy.nodes[index]))
    }

    fn edges(&self, edges: &'h [Edge]) -> impl DoubleEndedIterator<Item = Edge> {
        edges.iter().copied().filter(|edge| self.is_shown[edge.node])
    }

    fn print(&self, out: &mut Output) {
        let mut is_printed = vec![false; self.is_shown.len()];
        for (root, _) in self.nodes().filter(|(_, node)| self.edges(&node.parents).next().is_none())
        {
            // Each entry: the edge to follow, the branch to draw before it, the trunk to draw below.
            let edge = Edge { node: root, is_virtual: false, is_public: true };
            let mut pending = vec![(edge, String::new(), String::new())];
            while let Some((edge, branch, trunk)) = pending.pop() {
                let node = &self.hierarchy.nodes[edge.node];
                let mut children = self.edges(&node.children).rev().peekable();
                // Stacked diamonds would otherwise double the output at each level.
                let is_repeat = std::mem::replace(&mut is_printed[edge.node], true)
                    && children.peek().is_some();
                out.line(Text::styled(DIM, branch).append(&label(node, edge, is_repeat)));
                for (from_last, child) in children.enumerate().filter(|_| !is_repeat) {
                    let (branch, below) =
                        if from_last == 0 { ("└─ ", "   ") } else { ("├─ ", "│  ") };
                    pending.push((child, format!("{trunk}{branch}"), format!("{trunk}{below}")));
                }
            }
        }
        out.line(Text::styled(HEADING, self.summary()));
    }

    fn summary(&self) -> String {
        let named = |wanted: fn(&Node) -> bool| {
            self.nodes().filter(|(_, node)| node.name.is_some() && wanted(node)).count()
        };
        let counts = [
            (named(|node| node.language() == Language::Cpp), "class"),
            (named(|node| node.kind == Kind::Trait), "trait"),
            (named(|node| node.kind == Kind::Type), "implementor"),
        ];
        let parts: Vec<String> =
            counts.iter().filter(|(n, _)| *n > 0).map(|(n, noun)| count(n, noun)).collect();
        if parts.is_empty() { "no named class or trait".to_owned() } else { parts.join(", ") }
    }

    fn print_dot(&self, out: &mut Output) {
        out.line("digraph vtabula {");
        out.line("  rankdir=LR;");
        out.line(r#"  node [shape=box, fontname="Helvetica"];"#);
        out.line("  edge [dir=back, arrowtail=empty];");
        for (index, node) in self.nodes() {
            let label = Text::from(node.label());
            let label =
                label.as_str().replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
            let style = match node.kind {
                Kind::Trait | Kind::AbstractClass => ", style=rounded",
                Kind::ImportedClass => ", style=dotted",
                Kind::Class | Kind::Type => "",
            };
            out.line(format!(r#"  n{index} [label="{label}"{style}];"#));
            for edge in self.edges(&node.parents) {
                let style = if edge.is_virtual { " [style=dashed]" } else { "" };
                out.line(format!("  n{} -> n{index}{style};", edge.node));
            }
        }
        out.line("}");
    }

    fn json(&self) -> Json<'h> {
        let types = self.nodes().map(|(id, node)| TypeJson {
            id,
            name: node.name.as_deref(),
            language: node.language(),
            kind: node.kind,
            vtables: node.vtables.len(),
            bases: (self.edges(&node.parents))
                .map(|edge| BaseJson {
                    id: edge.node,
                    name: self.hierarchy.nodes[edge.node].name.as_deref(),
                    r#virtual: edge.is_virtual,
                    public: edge.is_public,
                })
                .collect(),
        });
        Json { types: types.collect() }
    }
}

fn label(node: &Node, edge: Edge, is_repeat: bool) -> Text {
    let style = match node.kind {
        _ if node.name.is_none() => DIM,
        Kind::Class | Kind::Type => TYPE,
        Kind::AbstractClass | Kind::ImportedClass | Kind::Trait => INTERFACE,
    };
    let tables = count(node.vtables.len(), "table");
    let remarks = [
        (node.kind == Kind::Trait && node.name.is_some(), "trait"),
        (node.kind == Kind::AbstractClass, "abstract"),
        (node.kind == Kind::ImportedClass, "in another binary"),
        (node.kind == Kind::Type && node.name.is_none(), &tables),
        (edge.is_virtual, "virtual inheritance"),
        (!edge.is_public, "non-public inheritance"),
        (is_repeat, "subclasses above"),
    ];
    let remarks: Vec<&str> = remarks.iter().filter(|(holds, _)| *holds).map(|r| r.1).collect();
    let name = Text::styled(style, node.label());
    if remarks.is_empty() { name } else { name.with(DIM, format_args!("  {}", remarks.join(", "))) }
}

#[derive(Serialize)]
struct Json<'h> {
    types: Vec<TypeJson<'h>>,
}

#[derive(Serialize)]
struct TypeJson<'h> {
    id: usize,
    name: Option<&'h str>,
    language: Language,
    kind: Kind,
    vtables: usize,
    /// A class's direct bases, or a Rust type's traits.
    bases: Vec<BaseJson<'h>>,
}

#[derive(Serialize)]
struct BaseJson<'h> {
    id: usize,
    name: Option<&'h str>,
    r#virtual: bool,
    public: bool,
}
