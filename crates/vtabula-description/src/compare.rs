//! Whether a host and a plugin agree on a function.

use std::collections::VecDeque;
use std::fmt;

use crate::model::{Definition, Description, Kind, Line, Member};

/// One of the two that are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The program that calls the function.
    Host,
    /// The library that exports it.
    Plugin,
}

/// How two descriptions differ.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comparison {
    /// The host may call the function only if there are none.
    pub mismatches: Vec<Mismatch>,
    /// The differences that do no harm.
    pub growth: Vec<Growth>,
}

/// A method with a default body at the end of an interface, which only one side has.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Growth {
    /// The side that has it.
    pub side: Side,
    /// The interface's name.
    pub interface: String,
    /// The method's declaration.
    pub method: String,
}

/// A declaration that differs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Mismatch {
    /// What differs, as in ``method `Filter::apply` ``.
    pub subject: String,
    /// For a struct, an enum or a whole interface: the function or method that reaches it.
    pub reached_from: Option<String>,
    /// The host's declaration, if it has one there.
    pub host: Option<String>,
    /// The plugin's declaration, if it has one there.
    pub plugin: Option<String>,
    /// What the declarations do not show, such as the rule of growth that the change breaks.
    pub advice: Option<&'static str>,
}

impl Mismatch {
    /// Says what differs, with these names for the host and the plugin.
    pub fn explain(&self, host: &str, plugin: &str) -> String {
        let has = |line: &Option<String>| match line {
            Some(line) => format!("has `{line}`"),
            None => "lacks it".to_owned(),
        };
        let place = match &self.reached_from {
            Some(from) => format!("{}, which {from} uses,", self.subject),
            None => self.subject.clone(),
        };
        let hint = self.advice.map(|advice| format!("; {advice}")).unwrap_or_default();
        format!("{place} differs: {host} {}, {plugin} {}{hint}", has(&self.host), has(&self.plugin))
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.explain("the host", "the plugin"))
    }
}

/// Compares the targets, the functions, and each pair of definitions that they reach.
pub fn compare(host: &Description, plugin: &Description) -> Comparison {
    let seen = vec![vec![false; plugin.definitions.len()]; host.definitions.len()];
    let mut walk = Walk { comparison: Comparison::default(), seen, waiting: VecDeque::new() };
    if host.target != plugin.target {
        walk.mismatch("the target", None, Some(&host.target), Some(&plugin.target));
    }
    let function = format!("function `{}`", host.function.name);
    walk.lines(&function, None, &host.function.line, &plugin.function.line);
    while let Some(Pair { positions: (in_host, in_plugin), reached_from }) =
        walk.waiting.pop_front()
    {
        walk.definitions(&host.definitions[in_host], &plugin.definitions[in_plugin], &reached_from);
    }
    walk.comparison
}

/// Two definitions that stand in the same place.
struct Pair {
    positions: (usize, usize),
    reached_from: String,
}

struct Walk {
    comparison: Comparison,
    /// By the position of the host's definition, then of the plugin's.
    seen: Vec<Vec<bool>>,
    waiting: VecDeque<Pair>,
}

impl Walk {
    fn mismatch<T: ToString>(
        &mut self,
        subject: &str,
        reached_from: Option<&str>,
        host: Option<&T>,
        plugin: Option<&T>,
    ) -> &mut Mismatch {
        self.comparison.mismatches.push(Mismatch {
            subject: subject.to_owned(),
            reached_from: reached_from.map(str::to_owned),
            host: host.map(T::to_string),
            plugin: plugin.map(T::to_string),
            advice: None,
        });
        self.comparison.mismatches.last_mut().expect("one was just pushed")
    }

    /// Compares two lines, and queues the definitions that they mention.
    fn lines(&mut self, subject: &str, reached_from: Option<&str>, host: &Line, plugin: &Line) {
        if !host.has_shape_of(plugin) {
            let mismatch = self.mismatch(subject, reached_from, Some(host), Some(plugin));
            if host.text == plugin.text {
                mismatch.advice =
                    Some("one side has a type of its own with the name of a standard one");
            }
            return;
        }
        for positions in host.references().zip(plugin.references()) {
            let seen = &mut self.seen[positions.0][positions.1];
            if !*seen {
                *seen = true;
                let reached_from = reached_from.unwrap_or(subject).to_owned();
                self.waiting.push_back(Pair { positions, reached_from });
            }
        }
    }

    fn definitions(&mut self, host: &Definition, plugin: &Definition, reached_from: &str) {
        let subject = format!("{} `{}`", host.kind.keyword(), host.name);
        match (host.kind, plugin.kind) {
            (Kind::Interface, Kind::Interface) => self.methods(host, plugin),
            (Kind::Struct, Kind::Struct) | (Kind::Enum, Kind::Enum) => {
                for members in side_by_side(host, plugin) {
                    if let (Some(host), Some(plugin)) = members {
                        self.lines(&subject, Some(reached_from), &host.line, &plugin.line);
                    } else {
                        self.mismatch(
                            &subject,
                            Some(reached_from),
                            line(members.0),
                            line(members.1),
                        );
                    }
                }
            }
            _ => {}
        }
        // A changed field says more than the changed size that follows from it, so this comes last.
        self.lines(&subject, Some(reached_from), &host.heading, &plugin.heading);
    }

    fn methods(&mut self, host: &Definition, plugin: &Definition) {
        let has = |interface: &Definition, method: &Member| {
            interface.members.iter().any(|other| other.name == method.name)
        };
        for (in_host, in_plugin) in side_by_side(host, plugin) {
            let Some(method) = in_host.or(in_plugin) else { continue };
            let subject = format!("method `{}::{}`", host.name, method.name);
            match (in_host, in_plugin) {
                (Some(ours), Some(theirs))
                    if ours.name != theirs.name && (has(plugin, ours) || has(host, theirs)) =>
                {
                    self.mismatch(&subject, None, line(in_host), line(in_plugin)).advice =
                        Some("methods must keep their places, so add new ones at the end");
                    // Each later one would differ for the same reason.
                    return;
                }
                (Some(ours), Some(theirs)) => self.lines(&subject, None, &ours.line, &theirs.line),
                _ if method.has_default => self.comparison.growth.push(Growth {
                    side: if in_host.is_some() { Side::Host } else { Side::Plugin },
                    interface: host.name.clone(),
                    method: method.line.to_string(),
                }),
                _ => {
                    self.mismatch(&subject, None, line(in_host), line(in_plugin)).advice =
                        Some("an added method needs a default body");
                }
            }
        }
    }
}

/// The members at each position that either has.
fn side_by_side<'a>(
    host: &'a Definition,
    plugin: &'a Definition,
) -> impl Iterator<Item = (Option<&'a Member>, Option<&'a Member>)> {
    let len = host.members.len().max(plugin.members.len());
    (0..len).map(|position| (host.members.get(position), plugin.members.get(position)))
}

fn line(member: Option<&Member>) -> Option<&Line> {
    member.map(|member| &member.line)
}
