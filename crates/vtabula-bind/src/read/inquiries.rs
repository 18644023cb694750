//! What a plan has found it must know, and the next reading therefore asks clang.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use super::describe::Reader;
use crate::clang::{Kind, Shape};

/// As a range-for does, it takes a member before a function that the argument leads to.
const ITEM: &str = "\
template <class R> auto vtabula_begin(R& range, int) -> decltype((void)range.end(), range.begin());
template <class R> auto vtabula_begin(R& range, long) -> decltype((void)end(range), begin(range));
template <class R> using vtabula_item =
  decltype(*vtabula_value<decltype(vtabula_begin(vtabula_value<R&>(), 0))&>());
";

/// Classes, each by its full name.
#[derive(Default)]
pub struct Inquiries {
    /// Template instances that nothing has instantiated.
    pub instances: BTreeSet<String>,
    /// Those that may be ranges.
    pub ranges: BTreeSet<String>,
}

impl Inquiries {
    /// Adds `more`, and tells whether any of it was new.
    pub fn extend(&mut self, more: &Self) -> bool {
        let count = |all: &Self| all.instances.len() + all.ranges.len();
        let before = count(self);
        self.instances.extend(more.instances.iter().cloned());
        self.ranges.extend(more.ranges.iter().cloned());
        count(self) > before
    }

    /// The C++ that asks. It follows the probes of expressions, whose helpers it uses.
    pub(super) fn probes(&self) -> String {
        let mut text = ITEM.to_owned();
        for instance in &self.instances {
            _ = writeln!(text, "static_assert(sizeof({instance}) > 0, \"\");");
        }
        for (index, class) in self.ranges.iter().enumerate() {
            let range = format!("vtabula_range_{index}");
            _ = writeln!(text, "using {range} = {class};");
            _ = writeln!(text, "using {range}_const = vtabula_item<const {range}>;");
            _ = writeln!(text, "using {range}_mutable = vtabula_item<{range}>;");
        }
        text
    }

    /// Gives `reader` what clang has found out about the ranges.
    pub(super) fn read_ranges(&self, reader: &mut Reader<'_>) {
        if self.ranges.is_empty() {
            return;
        }
        let aliases = reader.root.children().into_iter().filter(|one| one.kind() == Kind::Typedef);
        let aliases = aliases.filter(|alias| !alias.is_invalid());
        let aliases: HashMap<_, _> = aliases.map(|alias| (alias.name(), alias)).collect();
        for index in 0..self.ranges.len() {
            let probed = |end: &str| {
                Some(aliases.get(&format!("vtabula_range_{index}{end}"))?.aliased().canonical())
            };
            let constant = probed("_const").map(|item| (item, true));
            if let Some(class) = probed("").filter(|class| class.shape() == Shape::Record)
                && let Some((item, is_const)) =
                    constant.or_else(|| Some((probed("_mutable")?, false)))
            {
                reader.add_range(class, item, is_const);
            }
        }
    }
}
