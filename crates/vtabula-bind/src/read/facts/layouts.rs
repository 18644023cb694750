//! The layouts of the classes that are declared in full.

use std::collections::HashMap;
use std::fmt;

use vtabula_abi::{ClassId, Layout};

use super::{FunctionId, RecordId};
use crate::clang::LISTS_INSTANCES;

/// The layout engine's view of the chosen classes, and of all that they derive from or hold.
#[derive(Default)]
pub struct Layouts {
    /// The engine's input. A [`ClassId`] indexes this and the next two.
    pub classes: Vec<vtabula_abi::Class>,
    pub layouts: Vec<Result<Layout, LayoutFault>>,
    pub sources: Vec<LayoutSource>,
    pub ids: HashMap<RecordId, ClassId>,
}

/// The declarations behind one of the engine's classes.
pub struct LayoutSource {
    pub record: RecordId,
    /// One for each of the engine's methods, where the class's members were read.
    pub methods: Vec<Option<FunctionId>>,
}

/// Why a class has no layout.
#[derive(Clone, Debug)]
pub enum LayoutFault {
    Engine(vtabula_abi::Error),
    /// The engine and clang disagree on this class.
    Unexplained(String),
    /// It is, or derives from, this template instance, whose members libclang cannot list.
    UnlistedInstance(String),
}

impl fmt::Display for LayoutFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Engine(error) => error.fmt(f),
            Self::Unexplained(class) => write!(
                f,
                "clang lays out `{class}` by an attribute, pragma or flag that libclang does not show"
            ),
            Self::UnlistedInstance(class) => write!(
                f,
                "reading the members of the template instance `{class}` needs libclang {LISTS_INSTANCES} or newer"
            ),
        }
    }
}
