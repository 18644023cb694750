//! Finds descriptions among a file's bytes, and parses them.

use std::ffi::CStr;
use std::fmt;

use crate::model::{Definition, Description, Kind, Line, Member, Reference};
use crate::search::occurrences;
use crate::{HEADING, MOST_DEFINITIONS, VERSION};

/// Why a description cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// It has a version that this release does not know.
    Version(u32),
    /// It is not as its version says.
    Damaged {
        /// The line's number, from 1.
        line: usize,
        /// What should be there.
        expected: &'static str,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Version(version) => write!(
                f,
                "its plugin description has version {version}, and this vtabula reads version {VERSION}"
            ),
            Self::Damaged { line, expected } => {
                write!(f, "its plugin description is damaged: expected {expected} in line {line}")
            }
        }
    }
}

impl std::error::Error for Error {}

/// The descriptions in a file of any format, sorted by target and name. There are none unless it is
/// a plugin. Those of other versions are an error only if it has none of this one.
pub fn find(file: &[u8]) -> Result<Vec<Description>, Error> {
    let (mut found, mut other_version) = (Vec::new(), None);
    for start in occurrences(file, HEADING) {
        let rest = &file[start..];
        // Every program that reads or writes descriptions holds the heading by itself, with no zero
        // byte before it or no version after it.
        if !file[..start].ends_with(b"\0") {
            continue;
        }
        let Some((version, _)) = split_version(rest) else { continue };
        if version != VERSION {
            other_version = Some(version);
            continue;
        }
        let text = CStr::from_bytes_until_nul(rest).ok().and_then(|text| text.to_str().ok());
        let text = text.ok_or(Error::Damaged { line: 1, expected: "UTF-8 up to a zero byte" })?;
        insert_in_order(&mut found, Description::parse(text)?);
    }
    match other_version {
        Some(version) if found.is_empty() => Err(Error::Version(version)),
        _ => Ok(found),
    }
}

/// Adds `new` unless it repeats the last of its name. This compiles faster than a sort.
fn insert_in_order(sorted: &mut Vec<Description>, new: Description) {
    let key = (&new.target, &new.function.name);
    let place = sorted.partition_point(|it| (&it.target, &it.function.name) <= key);
    if sorted[..place].last() != Some(&new) {
        sorted.insert(place, new);
    }
}

/// The version of the description that `bytes` start with, and where its target's name starts.
fn split_version(bytes: &[u8]) -> Option<(u32, usize)> {
    let rest = bytes.strip_prefix(HEADING.as_bytes())?;
    let (digits, rest) = rest.split_at(rest.iter().take_while(|it| it.is_ascii_digit()).count());
    let rest = rest.strip_prefix(b"\ntarget ")?;
    Some((str::from_utf8(digits).ok()?.parse().ok()?, bytes.len() - rest.len()))
}

impl Description {
    /// Parses one description, without the zero bytes around it.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let damaged = |line, expected| Error::Damaged { line, expected };
        let (version, target_start) =
            split_version(text.as_bytes()).ok_or(damaged(1, "a heading and a target"))?;
        if version != VERSION {
            return Err(Error::Version(version));
        }
        let lines: Vec<&str> = text[target_start..].split_terminator('\n').collect();
        if let Some(index) = lines.iter().position(|line| line.contains(char::is_control)) {
            return Err(damaged(index + 2, "no control characters"));
        }
        let [target, function, ref rest @ ..] = lines[..] else {
            return Err(damaged(3, "a function"));
        };
        let parser = Parser { definitions: rest.iter().filter(|it| !it.starts_with(' ')).count() };
        let function = parser.function(function).map_err(|expected| damaged(3, expected))?;
        let mut definitions = Vec::new();
        for (number, line) in (4..).zip(rest) {
            parser.add(line, &mut definitions).map_err(|expected| damaged(number, expected))?;
        }
        Ok(Self { target: target.to_owned(), function, definitions })
    }
}

/// What a line should have had.
type Expected = &'static str;

struct Parser {
    /// How many the description has.
    definitions: usize,
}

impl Parser {
    /// Adds a line that starts a definition or continues the last.
    fn add(&self, text: &str, definitions: &mut Vec<Definition>) -> Result<(), Expected> {
        let Some(text) = text.strip_prefix("  ") else {
            if definitions.len() == MOST_DEFINITIONS {
                return Err("no more definitions");
            }
            definitions.push(self.definition(text)?);
            return Ok(());
        };
        let definition = definitions.last_mut().ok_or("a definition")?;
        definition.members.push(match definition.kind {
            Kind::Interface => match text.strip_prefix("default ") {
                Some(text) => Member { has_default: true, ..self.function(text)? },
                None => self.function(text)?,
            },
            Kind::Struct | Kind::Enum => {
                Member { name: leading_name(text)?, line: self.line(text)?, has_default: false }
            }
        });
        Ok(())
    }

    fn definition(&self, text: &str) -> Result<Definition, Expected> {
        let (keyword, rest) = text.split_once(' ').ok_or("a definition")?;
        let mut kinds = [Kind::Interface, Kind::Struct, Kind::Enum].into_iter();
        let kind = kinds.find(|kind| kind.keyword() == keyword).ok_or("a definition")?;
        Ok(Definition {
            kind,
            name: leading_name(rest)?,
            heading: self.line(text)?,
            members: vec![],
        })
    }

    fn function(&self, text: &str) -> Result<Member, Expected> {
        let name = leading_name(text.strip_prefix("fn ").ok_or("a function")?)?;
        Ok(Member { name, line: self.line(text)?, has_default: false })
    }

    /// Takes each `#number` out of the text.
    fn line(&self, text: &str) -> Result<Line, Expected> {
        let mut parts = text.split('#');
        let first = parts.next().unwrap_or_default();
        let mut line = Line { text: first.to_owned(), references: Vec::new() };
        for part in parts {
            let (digits, rest) = part.split_at(part.bytes().take_while(u8::is_ascii_digit).count());
            let number = digits.parse().ok().filter(|it| (1..=self.definitions).contains(it));
            let number: usize = number.ok_or("the number of a definition after `#`")?;
            line.references.push(Reference { end: line.text.len(), definition: number - 1 });
            line.text.push_str(rest);
        }
        Ok(line)
    }
}

fn leading_name(text: &str) -> Result<String, Expected> {
    let name = text.split([' ', '(', ':']).next().filter(|name| !name.is_empty());
    name.map(str::to_owned).ok_or("a name")
}
