//! Whether a host and a plugin agree on a function.

use std::collections::{HashSet, VecDeque};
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
    /// Whether it is a method that a default body would have let one side lack.
    pub lacks_default: bool,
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
        let hint = if self.lacks_default { "; an added method needs a default body" } else { "" };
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
    let mut walk = Walk::default();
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

#[derive(Default)]
struct Walk {
    comparison: Comparison,
    seen: HashSet<(usize, usize)>,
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
            lacks_default: false,
        });
        self.comparison.mismatches.last_mut().expect("one was just pushed")
    }

    /// Compares two lines, and queues the definitions that they mention.
    fn lines(&mut self, subject: &str, reached_from: Option<&str>, host: &Line, plugin: &Line) {
        if !host.has_shape_of(plugin) {
            self.mismatch(subject, reached_from, Some(host), Some(plugin));
            return;
        }
        for positions in host.references().zip(plugin.references()) {
            if self.seen.insert(positions) {
                let reached_from = reached_from.unwrap_or(subject).to_owned();
                self.waiting.push_back(Pair { positions, reached_from });
            }
        }
    }

    fn definitions(&mut self, host: &Definition, plugin: &Definition, reached_from: &str) {
        let subject = format!("{} `{}`", host.kind.keyword(), host.name);
        if host.kind == plugin.kind {
            for position in 0..host.members.len().max(plugin.members.len()) {
                let members = (host.members.get(position), plugin.members.get(position));
                match (host.kind, members) {
                    (Kind::Interface, _) => self.methods(&host.name, members),
                    (_, (Some(host), Some(plugin))) => {
                        self.lines(&subject, Some(reached_from), &host.line, &plugin.line);
                    }
                    (_, (host, plugin)) => {
                        self.mismatch(&subject, Some(reached_from), line(host), line(plugin));
                    }
                }
            }
        }
        // A changed field says more than the changed size that follows from it, so this comes last.
        self.lines(&subject, Some(reached_from), &host.heading, &plugin.heading);
    }

    /// Compares the methods at one position.
    fn methods(&mut self, interface: &str, (host, plugin): (Option<&Member>, Option<&Member>)) {
        let Some(method) = host.or(plugin) else { return };
        let subject = format!("method `{interface}::{}`", method.name);
        if let (Some(host), Some(plugin)) = (host, plugin) {
            self.lines(&subject, None, &host.line, &plugin.line);
        } else if method.has_default {
            self.comparison.growth.push(Growth {
                side: if host.is_some() { Side::Host } else { Side::Plugin },
                interface: interface.to_owned(),
                method: method.line.to_string(),
            });
        } else {
            self.mismatch(&subject, None, line(host), line(plugin)).lacks_default = true;
        }
    }
}

fn line(member: Option<&Member>) -> Option<&Line> {
    member.map(|member| &member.line)
}
