//! What a draft goes by.

use vtabula_abi::Abi;

use super::families::Families;
use super::hierarchy::Hierarchy;
use super::safety::Safety;
use super::select::select;
use super::spelling::{CppType, Speller};
use crate::Annotation;
use crate::read::facts::{Facts, FunctionId, RecordId};
use crate::read::request::Request;

/// All that stays the same from one draft to the next.
pub struct Context<'a> {
    pub facts: &'a Facts,
    pub request: &'a Request,
    /// The start of every symbol.
    pub prefix: String,
    pub hierarchy: Hierarchy<'a>,
    pub families: Families,
    pub speller: Speller<'a>,
}

impl<'a> Context<'a> {
    pub fn new(facts: &'a Facts, request: &'a Request, prefix: String) -> Self {
        let hierarchy = Hierarchy::of(facts, &select(facts, request));
        let families = Families::of(facts, &request.annotations, &hierarchy);
        let speller = Speller::new(facts);
        Self { facts, request, prefix, hierarchy, families, speller }
    }

    pub fn is_msvc(&self) -> bool {
        self.facts.target.abi() == Abi::Msvc
    }

    pub fn safety(&self) -> Safety<'_> {
        Safety {
            facts: self.facts,
            annotations: &self.request.annotations,
            classifier: &self.hierarchy.classifier,
        }
    }

    /// What the user has said of a function, or of its class.
    pub fn promise(&self, function: FunctionId) -> Annotation {
        self.request.annotations.of_function(self.facts, function)
    }

    /// A class as the support file writes it.
    pub fn cpp(&self, class: RecordId) -> CppType {
        self.speller.spell_bare(&self.facts[class].declaration.ty)
    }
}
