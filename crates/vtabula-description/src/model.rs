//! A description, taken apart.

use std::fmt;

/// One exported function, and every type that it reaches.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    /// What the library was compiled for.
    pub target: String,
    /// The function.
    pub function: Member,
    /// The structs, enums and interfaces, which [lines](Line) refer to by position.
    pub definitions: Vec<Definition>,
}

/// What a [`Definition`] defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A trait with `#[interface(stable)]`.
    Interface,
    /// A struct with `#[derive(Stable)]`.
    Struct,
    /// An enum with `#[derive(Stable)]`.
    Enum,
}

impl Kind {
    /// The word that starts its definition.
    pub const fn keyword(self) -> &'static str {
        match self {
            Self::Interface => "interface",
            Self::Struct => "struct",
            Self::Enum => "enum",
        }
    }
}

/// A type that a function reaches.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Definition {
    /// What it is.
    pub kind: Kind,
    /// Its name, with no path.
    pub name: String,
    /// Its first line, with an interface's supertraits or the layout of plain data.
    pub heading: Line,
    /// Its methods, fields or variants, in order.
    pub members: Vec<Member>,
}

/// A function, method, field or variant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// Its name.
    pub name: String,
    /// Its whole declaration.
    pub line: Line,
    /// Whether it is a method with a default body.
    pub has_default: bool,
}

/// A declaration in its one spelling, which is close to Rust's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub(crate) text: String,
    pub(crate) references: Vec<Reference>,
}

/// A mention of a definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reference {
    /// Where its name ends in the line's text.
    pub end: usize,
    pub definition: usize,
}

impl Line {
    /// The positions of the definitions that it mentions.
    pub fn references(&self) -> impl Iterator<Item = usize> {
        self.references.iter().map(|reference| reference.definition)
    }

    /// Whether both declare the same, if the definitions that they mention do.
    pub(crate) fn has_shape_of(&self, other: &Self) -> bool {
        let end = |reference: &Reference| reference.end;
        self.text == other.text
            && self.references.iter().map(end).eq(other.references.iter().map(end))
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}
