//! What `list`, `show` and `diff` say of a plugin. They read its descriptions, and never load it.

mod diff;

use std::collections::HashSet;
use std::path::Path;

use anyhow::Context;
use serde::Serialize;
use vtabula_description::{Definition, Description, Kind};
use vtabula_scan::Model;
use vtabula_scan::image::ImageKind;
use vtabula_scan::model::Language;

use crate::mapping;
use crate::render::style::{DIM, HEADING, INTERFACE, TYPE};
use crate::render::{self, Output, Text, count};

pub use diff::diff;

fn descriptions(path: &Path) -> anyhow::Result<Vec<Description>> {
    mapping::read(path, |binary| Ok(vtabula_description::find(binary.data())?))
        .with_context(|| path.display().to_string())
}

/// A plugin's functions, and the types that they reach.
#[derive(Serialize)]
pub struct Plugin {
    /// A universal file has several.
    targets: Vec<String>,
    functions: Vec<Function>,
    types: Vec<Type>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
struct Function {
    name: String,
    declaration: String,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
struct Type {
    #[serde(serialize_with = "keyword")]
    kind: Kind,
    name: String,
    declaration: String,
    members: Vec<Member>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
struct Member {
    name: String,
    declaration: String,
    has_default: bool,
}

fn keyword<S: serde::Serializer>(kind: &Kind, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(kind.keyword())
}

/// The first of each set of equal items.
fn distinct<T: Clone + Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}

impl Type {
    fn new(definition: &Definition) -> Self {
        let members = definition.members.iter().map(|member| Member {
            name: member.name.clone(),
            declaration: member.line.to_string(),
            has_default: member.has_default,
        });
        Self {
            kind: definition.kind,
            name: definition.name.clone(),
            declaration: definition.heading.to_string(),
            members: members.collect(),
        }
    }

    fn title(&self) -> Text {
        Text::styled(if self.kind == Kind::Interface { INTERFACE } else { TYPE }, &self.declaration)
    }

    /// The title, then each member. A method's number is its place in the table.
    fn lines(&self) -> Vec<Text> {
        let width = self.members.len().saturating_sub(1).to_string().len();
        let members = self.members.iter().enumerate().map(|(slot, member)| {
            let is_method = self.kind == Kind::Interface;
            let number = if is_method { format!("  {slot:>width$}") } else { String::new() };
            let default = if member.has_default { "  has a default body" } else { "" };
            Text::styled(DIM, number)
                .plain(format_args!("  {}", member.declaration))
                .with(DIM, default)
        });
        [self.title()].into_iter().chain(members).collect()
    }
}

impl Plugin {
    /// `None` unless the file at `path`, which has this model, is a plugin.
    pub fn read(path: &Path, model: &Model) -> Option<Self> {
        // The search reads the whole file, so large libraries of C++ alone are spared it.
        let mut languages = model.vtables.iter().map(|table| table.language);
        let is_cpp = !model.vtables.is_empty() && languages.all(|it| it == Language::Cpp);
        if model.kind != ImageKind::Library || is_cpp {
            return None;
        }
        let descriptions = descriptions(path)
            .inspect_err(|error| render::warning(format_args!("{error:#}")))
            .ok()?;
        let functions = descriptions.iter().map(|Description { function, .. }| Function {
            name: function.name.clone(),
            declaration: function.line.to_string(),
        });
        let mut types = distinct(descriptions.iter().flat_map(|it| &it.definitions).map(Type::new));
        types.sort_by_key(|ty| (ty.kind != Kind::Interface, ty.name.clone()));
        let targets = distinct(descriptions.iter().map(|description| description.target.clone()));
        (!descriptions.is_empty()).then(|| Self { targets, functions: distinct(functions), types })
    }

    /// Prints the functions and interfaces whose names contain `text`, in any case.
    pub fn list(&self, text: Option<&str>, out: &mut Output) {
        let text = text.unwrap_or_default().to_lowercase();
        let is_wanted = |name: &str| name.to_lowercase().contains(&text);
        out.blank();
        out.line(
            Text::styled(HEADING, "Plugin")
                .with(DIM, format_args!("  {}", self.targets.join("; "))),
        );
        for function in self.functions.iter().filter(|function| is_wanted(&function.name)) {
            out.line(format!("  {}", function.declaration));
        }
        for ty in self.types.iter().filter(|ty| ty.kind == Kind::Interface && is_wanted(&ty.name)) {
            let methods = format!("  {}", count(ty.members.len(), "method"));
            out.line(Text::from("  ").append(&ty.title()).with(DIM, methods));
        }
    }

    /// A block of lines for each function and type with this name. Descriptions have no paths.
    pub fn show(&self, name: &str) -> Vec<Vec<Text>> {
        let name = name.rsplit("::").next().unwrap_or(name);
        let functions = self.functions.iter().filter(|function| function.name == name);
        let functions =
            functions.map(|function| vec![Text::styled(HEADING, &function.declaration)]);
        functions.chain(self.types.iter().filter(|ty| ty.name == name).map(Type::lines)).collect()
    }
}
