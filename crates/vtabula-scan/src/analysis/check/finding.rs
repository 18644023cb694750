//! What [`check`](super::check) reports.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fmt;

use serde::{Serialize, Serializer};

use crate::Model;
use crate::model::ClassId;

/// The findings for one file.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct CheckReport {
    /// Hazards, then notes, then opportunities; rule by rule; the greatest gain first.
    pub findings: Vec<Finding>,
    /// The opportunities for which the file shows no gain. They are not among `findings`.
    #[serde(serialize_with = "count")]
    pub without_gain: Vec<Finding>,
    /// What could not be told from this file, as sentences.
    pub limits: Vec<String>,
}

fn count<S: Serializer>(findings: &[Finding], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(findings.len() as u64)
}

impl CheckReport {
    /// Moves the opportunities without a gain among the findings.
    #[must_use]
    pub fn with_all(mut self) -> Self {
        self.findings.append(&mut self.without_gain);
        self.ranked()
    }

    /// Adds what the report for another architecture of the same file has and this one lacks.
    #[must_use]
    pub fn merged(mut self, other: Self) -> Self {
        let findings = self.findings.iter().chain(&self.without_gain);
        let known: HashSet<String> =
            findings.map(|finding| &finding.message).chain(&self.limits).cloned().collect();
        let is_new = |finding: &Finding| !known.contains(&finding.message);
        self.findings.extend(other.findings.into_iter().filter(is_new));
        self.without_gain.extend(other.without_gain.into_iter().filter(is_new));
        self.limits.extend(other.limits.into_iter().filter(|limit| !known.contains(limit)));
        self.ranked()
    }

    /// Puts the findings in order. Those of equal rank keep theirs.
    pub(super) fn ranked(mut self) -> Self {
        self.findings.sort_by_key(|finding| (finding.rule, Reverse(finding.gain)));
        self
    }

    /// How many findings have this severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

/// One thing that is wrong, or could be better.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule that found it.
    pub rule: Rule,
    /// How much the rule matters.
    pub severity: Severity,
    /// The class, trait or type concerned, where the file names it.
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    /// That class, if it is one. Classes in anonymous namespaces can share a name.
    #[serde(skip)]
    pub class: Option<ClassId>,
    /// What was found, in one sentence.
    pub message: String,
    /// The facts in the file that show it.
    pub evidence: Vec<String>,
    /// The C++ methods that it is about, if it is about some of a class's methods.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub methods: Vec<String>,
    /// What to do about it.
    pub fix: String,
    /// Ranks the findings of one rule, in the unit that [`Rule::gain_unit`] names.
    pub gain: u64,
}

impl Finding {
    pub(super) fn of_class(rule: Rule, model: &Model, class: ClassId, gain: usize) -> Self {
        Self { class: Some(class), ..Self::new(rule, Some(&model.class(class).name), gain) }
    }

    pub(super) fn new(rule: Rule, type_name: Option<&str>, gain: usize) -> Self {
        Self {
            rule,
            severity: rule.severity(),
            type_name: type_name.map(str::to_owned),
            class: None,
            message: String::new(),
            evidence: Vec::new(),
            methods: Vec::new(),
            fix: String::new(),
            gain: gain as u64,
        }
    }
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Undefined behaviour is one step away.
    Hazard,
    /// Worth a look; may well be intended.
    Note,
    /// The program could be faster or smaller.
    Opportunity,
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Hazard => "hazard",
            Self::Note => "note",
            Self::Opportunity => "opportunity",
        })
    }
}

/// A named check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// A polymorphic base has subclasses and a public, non-virtual destructor.
    MissingVirtualDestructor,
    /// A constructor or destructor reaches a pure virtual method.
    PureVirtualInConstructor,
    /// A polymorphic base has a non-virtual destructor, and the file does not tell if it is public.
    NonVirtualDestructor,
    /// A constructor or destructor calls a virtual method on `this`.
    VirtualCallInConstructor,
    /// A class has no subclass.
    CouldBeFinal,
    /// A class has subclasses, and none replaces one of its overrides.
    MethodCouldBeFinal,
    /// A trait or abstract class has one implementor.
    SingleImplementor,
    /// Every implementor has the same function in a slot.
    SharedSlot,
    /// An object is mostly vptrs and padding.
    VptrOverhead,
}

impl Rule {
    /// Every rule, in the order of a report.
    pub const ALL: &[Self] = &[
        Self::MissingVirtualDestructor,
        Self::PureVirtualInConstructor,
        Self::NonVirtualDestructor,
        Self::VirtualCallInConstructor,
        Self::CouldBeFinal,
        Self::MethodCouldBeFinal,
        Self::SingleImplementor,
        Self::SharedSlot,
        Self::VptrOverhead,
    ];

    /// The name in reports and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::MissingVirtualDestructor => "missing-virtual-destructor",
            Self::PureVirtualInConstructor => "pure-virtual-in-constructor",
            Self::NonVirtualDestructor => "non-virtual-destructor",
            Self::VirtualCallInConstructor => "virtual-call-in-constructor",
            Self::CouldBeFinal => "could-be-final",
            Self::MethodCouldBeFinal => "method-could-be-final",
            Self::SingleImplementor => "single-implementor",
            Self::SharedSlot => "shared-slot",
            Self::VptrOverhead => "vptr-overhead",
        }
    }

    /// How much its findings matter.
    pub fn severity(self) -> Severity {
        match self {
            Self::MissingVirtualDestructor | Self::PureVirtualInConstructor => Severity::Hazard,
            Self::NonVirtualDestructor | Self::VirtualCallInConstructor => Severity::Note,
            _ => Severity::Opportunity,
        }
    }

    /// What [`Finding::gain`] counts for this rule.
    pub fn gain_unit(self) -> &'static str {
        match self {
            Self::MissingVirtualDestructor
            | Self::NonVirtualDestructor
            | Self::PureVirtualInConstructor => "subclasses",
            Self::VirtualCallInConstructor => "subclasses whose override is passed over",
            Self::CouldBeFinal | Self::MethodCouldBeFinal => "indirect calls on `this`",
            Self::SingleImplementor => "methods",
            Self::SharedSlot => "table entries",
            Self::VptrOverhead => "bytes per object",
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
