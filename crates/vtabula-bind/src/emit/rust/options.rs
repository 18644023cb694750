//! Prints the options of a `#[cpp(..)]` attribute.

use vtabula_abi::Extent;
use vtabula_abi::rules::calls::Convention;

use super::lines::Lines;
use crate::plan::model::{Role, Virtual};
use crate::plan::spelling::convention_name;
use crate::read::facts::Copier;

pub fn role_options(role: &Role) -> Options {
    let options = Options::default();
    match *role {
        Role::Ordinary => options,
        Role::Virtual(ref role) => virtual_options(role),
        Role::Dispatching => options.flag("dispatches", true),
        Role::Closure(ref symbol) => options.text("closure", Some(symbol)),
        Role::Range(ref symbol) => options.text("range", Some(symbol)),
        Role::Constructor { is_implicit } => {
            options.flag("constructor", true).flag("implicit", is_implicit)
        }
        Role::Copier { copier, is_implicit } => options
            .flag("copy", copier == Copier::Copy)
            .flag("move", copier == Copier::Move)
            .flag("implicit", is_implicit),
        Role::Destructor { is_virtual, is_pure, is_protected, is_implicit } => options
            .flag("virtual", is_virtual)
            .flag("pure", is_pure)
            .flag("protected", is_protected)
            .flag("implicit", is_implicit),
    }
}

pub fn virtual_options(role: &Virtual) -> Options {
    let other = (role.convention == Convention::Other).then_some("other");
    Options::default()
        .flag("virtual", !role.overrides && !role.is_pure)
        .flag("override", role.overrides)
        .flag("pure", role.is_pure)
        .flag("final", role.is_final)
        .flag("const", role.is_const)
        .text("name", role.cpp_name.as_deref())
        .text("convention", convention_name(role.convention).or(other))
        .text("bridge", role.bridge.as_deref())
}

/// The contents of a `#[cpp(..)]`.
#[derive(Default)]
pub struct Options(Vec<String>);

impl Options {
    pub fn flag(mut self, name: &str, is_set: bool) -> Self {
        if is_set {
            self.0.push(name.to_owned());
        }
        self
    }

    pub fn text(mut self, name: &str, value: Option<&str>) -> Self {
        self.0.extend(value.map(|value| format!("{name} = {value:?}")));
        self
    }

    pub fn number(mut self, name: &str, value: Option<u64>) -> Self {
        self.0.extend(value.map(|value| format!("{name} = {value}")));
        self
    }

    pub fn extent(self, extent: Extent) -> Self {
        self.number("size", Some(extent.size)).number("align", Some(extent.align))
    }

    pub fn list(&self) -> String {
        self.0.join(", ")
    }

    pub fn attribute(&self) -> Lines {
        if self.0.is_empty() { Vec::new() } else { vec![format!("#[cpp({})]", self.list())] }
    }
}
