//! The text of `list`.

use vtabula_scan::model::{Language, Vtable};

use super::{Listing, is_unnamed};
use crate::render::style::{DIM, HEADING, INTERFACE, TYPE};
use crate::render::vtable::UNKNOWN;
use crate::render::{self, Output, Table, Text, count, describe, grouped};

impl Listing<'_> {
    pub(super) fn print(&self, out: &mut Output) {
        let description = format!("  {}", describe::file(self.model));
        out.line(Text::styled(HEADING, self.path.display()).with(DIM, description));
        if !self.tables.is_empty() {
            out.table(&self.table());
        }
        out.line(self.summary());
    }

    fn table(&self) -> Table {
        let title_if = |title, used: fn(&Vtable) -> bool| {
            if self.tables.iter().any(|table| used(table)) { title } else { "" }
        };
        let mut rows = Table::new([
            title_if("MEMBER", |table| table.member.is_some()),
            ">ADDRESS",
            "LANG",
            ">SLOTS",
            title_if(">SIZE", |table| table.size.is_some()),
            title_if(">ALIGN", |table| table.align.is_some()),
            "TYPE",
            title_if("INTERFACE", |table| {
                table.interface.is_some() || table.language == Language::Rust
            }),
        ]);
        let number = |number: Option<u64>| number.map(grouped).unwrap_or_default().into();
        for table in &self.tables {
            let (type_name, interface) = table.identities().next().unwrap_or_default();
            let interface = match (interface, table.language) {
                (Some(base), _) if table.construction => {
                    Text::styled(INTERFACE, base).with(DIM, " (construction)")
                }
                (Some(interface), _) => Text::styled(INTERFACE, interface),
                (None, Language::Rust) => Text::styled(DIM, UNKNOWN),
                (None, _) => Text::default(),
            };
            rows.row([
                table.member.as_deref().unwrap_or_default().into(),
                Text::styled(DIM, format_args!("{:#x}", table.address)),
                table.language.name().into(),
                grouped(table.slots.len()).into(),
                number(table.size),
                number(table.align),
                type_name.map_or(Text::styled(DIM, UNKNOWN), |name| Text::styled(TYPE, name)),
                match table.merged.len() {
                    0 => interface,
                    all => interface.with(DIM, format_args!(" (merged with {} more)", all - 1)),
                },
            ]);
        }
        rows
    }

    /// `3 of 40 vtables (2 Rust, 1 C++), 17 slots, 136 B`
    fn summary(&self) -> Text {
        let (shown, all) = (self.tables.len(), self.model.vtables.len());
        let mut summary = Text::styled(HEADING, render::shown_of(shown, all, "vtable"));
        let rust = self.tables.iter().filter(|table| table.language == Language::Rust).count();
        if rust > 0 && rust < shown {
            summary =
                summary.plain(format!(" ({} Rust, {} C++)", grouped(rust), grouped(shown - rust)));
        }
        if shown > 0 {
            let slots: usize = self.tables.iter().map(|table| table.slots.len()).sum();
            let bytes = render::bytes(self.tables.iter().map(|table| table.bytes).sum());
            summary = summary.plain(format!(", {}, {bytes}", count(slots, "slot")));
        }
        match self.tables.iter().filter(|table| is_unnamed(table)).count() {
            0 => summary,
            unnamed => {
                summary.plain(format!("; the file does not name the type of {}", grouped(unnamed)))
            }
        }
    }
}
