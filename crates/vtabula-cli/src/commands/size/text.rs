//! The tables that `size` prints.

use vtabula_scan::analysis::size::{
    Breakdown, Changes, Cost, Explanation, Grouping, Growth, Kept, SizeReport,
};

use crate::render::{Output, Table, Text, bytes, count, grouped, style};

const UNNAMED: &str = "(unnamed)";
const SHARED: &str = "(shared by several)";

/// How much to show.
pub struct View<'g> {
    pub groupings: &'g [Grouping],
    /// Rows per table; 0 for all.
    pub top: usize,
}

/// The parts of a cost, with the words for each.
fn parts(cost: &Cost) -> [(&'static str, u64); 6] {
    [
        ("tables", cost.table_bytes),
        ("RTTI", cost.rtti_bytes),
        ("their relocations", cost.relocation_bytes),
        ("code that only tables keep alive", cost.code_bytes),
        ("that code's data and unwind tables", cost.data_bytes),
        ("total", cost.total_bytes),
    ]
}

fn number(value: u64) -> Text {
    grouped(value).into()
}

fn change(bytes: i64) -> Text {
    match bytes {
        1.. => Text::styled(style::CAUTION, format_args!("+{}", grouped(bytes))),
        0 => "0".into(),
        _ => Text::styled(style::GOOD, grouped(bytes)),
    }
}

fn name(name: Option<&str>) -> Text {
    name.map_or(Text::styled(style::DIM, UNNAMED), |name| Text::styled(style::TYPE, name))
}

impl View<'_> {
    /// Of the rows by type, by interface and by namespace, those that are chosen, with their column
    /// titles.
    fn chosen<T>(&self, rows: [T; 3]) -> impl Iterator<Item = (String, T)> {
        let all = [Grouping::Type, Grouping::Interface, Grouping::Namespace].into_iter().zip(rows);
        let chosen = all.filter(|(grouping, _)| self.groupings.contains(grouping));
        chosen.map(|(grouping, rows)| (grouping.name().to_uppercase(), rows))
    }

    /// The rows to show, and the rest.
    fn split<'r, T>(&self, rows: &'r [T]) -> (&'r [T], &'r [T]) {
        rows.split_at(if self.top == 0 { rows.len() } else { self.top.min(rows.len()) })
    }

    pub fn show_report(&self, out: &mut Output, report: &SizeReport) {
        let total = &report.total;
        let share = 100.0 * total.total_bytes as f64 / report.loaded_bytes.max(1) as f64;
        out.line(
            Text::styled(
                style::HEADING,
                format_args!("{}: {}", count(total.tables, "vtable"), bytes(total.total_bytes)),
            )
            .plain(format_args!(
                ", {share:.1}% of the {} that the file loads",
                bytes(report.loaded_bytes)
            )),
        );
        if total.total_bytes == 0 {
            return;
        }
        let mut summary = Table::new([">BYTES", ""]);
        for (words, bytes) in parts(total) {
            summary.row([number(bytes), words.into()]);
        }
        out.blank();
        out.table(&summary);
        for (title, breakdown) in
            self.chosen([&report.by_type, &report.by_interface, &report.by_namespace])
        {
            // One row without a name would repeat the summary.
            if matches!(&breakdown.groups[..], [only] if only.name.is_none()) {
                continue;
            }
            out.blank();
            out.table(&self.breakdown(&title, breakdown));
        }
        if !report.duplicates.is_empty() {
            let (shown, rest) = self.split(&report.duplicates);
            let mut table = Table::new([">WASTED", ">COPIES", "DUPLICATE TABLES"]);
            for duplicate in shown {
                let interface = duplicate.interface.as_deref().unwrap_or(UNNAMED);
                let names = name(duplicate.type_name.as_deref())
                    .plain(" as ")
                    .with(style::INTERFACE, interface);
                table.row([
                    number(duplicate.wasted_bytes),
                    number(duplicate.addresses.len() as u64),
                    names,
                ]);
            }
            if !rest.is_empty() {
                table.row([
                    number(rest.iter().map(|duplicate| duplicate.wasted_bytes).sum()),
                    "".into(),
                    more(rest.len()),
                ]);
            }
            out.blank();
            out.table(&table);
        }
    }

    fn breakdown(&self, title: &str, breakdown: &Breakdown) -> Table {
        let mut table = Table::new([
            ">TOTAL", ">TABLES", ">RTTI", ">RELOCS", ">CODE", ">DATA", ">SAVING", title,
        ]);
        let mut row = |cost: &Cost, saving: Text, name: Text| {
            let mut parts = parts(cost);
            parts.rotate_right(1);
            table.row(parts.into_iter().map(|(_, bytes)| number(bytes)).chain([saving, name]));
        };
        let (shown, rest) = self.split(&breakdown.groups);
        for group in shown {
            row(&group.cost, number(group.saving_bytes), name(group.name.as_deref()));
        }
        if !rest.is_empty() {
            row(&rest.iter().map(|group| group.cost).sum(), "".into(), more(rest.len()));
        }
        if breakdown.shared.total_bytes > 0 {
            row(&breakdown.shared, "".into(), Text::styled(style::DIM, SHARED));
        }
        table
    }

    pub fn show_explanations(&self, out: &mut Output, explanations: &[Explanation]) {
        let (shown, rest) = self.split(explanations);
        for (index, explanation) in shown.iter().enumerate() {
            if index > 0 {
                out.blank();
            }
            self.show_explanation(out, explanation);
        }
        if !rest.is_empty() {
            out.blank();
            out.line(more(rest.len()));
        }
    }

    fn show_explanation(&self, out: &mut Output, explanation: &Explanation) {
        let Explanation { grouping, group, methods, keeps, users, .. } = explanation;
        let kind = grouping.name();
        let (tables, saving) =
            (count(group.cost.tables, "vtable"), count(group.saving_bytes, "byte"));
        out.line(
            name(group.name.as_deref()).plain(format_args!(" ({kind}): {tables}, saving {saving}")),
        );

        if group.cost.tables > 1 && !methods.is_empty() {
            out.blank();
            out.table(&self.kept("METHOD, IN ALL THESE TABLES", methods));
        }
        let mut table = self.kept("KEPT ALIVE, WITH ALL THAT ONLY IT REACHES", keeps);
        let own = group.saving_bytes - keeps.iter().map(|kept| kept.bytes).sum::<u64>();
        table.row([number(own), Text::styled(style::DIM, "(the tables and their relocations)")]);
        out.blank();
        out.table(&table);

        let mut table = Table::new(["TABLES USED BY"]);
        let (shown, rest) = self.split(users);
        for user in shown {
            table.row([Text::from(user.as_str())]);
        }
        if !rest.is_empty() {
            table.row([more(rest.len())]);
        } else if users.is_empty() {
            table.row([Text::styled(style::DIM, "(nothing else in this file)")]);
        }
        out.blank();
        out.table(&table);
    }

    fn kept(&self, title: &str, rows: &[Kept]) -> Table {
        let mut table = Table::new([">BYTES", title]);
        let (shown, rest) = self.split(rows);
        for kept in shown {
            table.row([number(kept.bytes), kept.name.as_str().into()]);
        }
        if !rest.is_empty() {
            table.row([number(rest.iter().map(|kept| kept.bytes).sum()), more(rest.len())]);
        }
        table
    }

    pub fn show_growth(&self, out: &mut Output, growth: &Growth) {
        let mut summary = Table::new([">OLD", ">NEW", ">CHANGE", ""]);
        for ((words, old), (_, new)) in parts(&growth.old).into_iter().zip(parts(&growth.new)) {
            summary.row([
                number(old),
                number(new),
                change(new.wrapping_sub(old) as i64),
                words.into(),
            ]);
        }
        out.line(Text::styled(
            style::HEADING,
            format_args!(
                "{} before, {} after",
                count(growth.old.tables, "vtable"),
                grouped(growth.new.tables)
            ),
        ));
        out.blank();
        out.table(&summary);
        for (title, changes) in
            self.chosen([&growth.by_type, &growth.by_interface, &growth.by_namespace])
        {
            if !changes.groups.is_empty() || changes.shared_growth_bytes != 0 {
                out.blank();
                out.table(&self.changes(&title, changes));
            }
        }
    }

    fn changes(&self, title: &str, changes: &Changes) -> Table {
        let mut table = Table::new([">OLD", ">NEW", ">CHANGE", title]);
        let total = |cost: Option<Cost>| cost.map_or("-".into(), |cost| number(cost.total_bytes));
        let (shown, rest) = self.split(&changes.groups);
        for group in shown {
            table.row([
                total(group.old),
                total(group.new),
                change(group.growth_bytes),
                name(group.name.as_deref()),
            ]);
        }
        let mut remainder = |bytes, label| table.row(["".into(), "".into(), change(bytes), label]);
        if !rest.is_empty() {
            remainder(rest.iter().map(|group| group.growth_bytes).sum(), more(rest.len()));
        }
        if changes.shared_growth_bytes != 0 {
            remainder(changes.shared_growth_bytes, Text::styled(style::DIM, SHARED));
        }
        table
    }
}

fn more(rows: usize) -> Text {
    Text::styled(style::DIM, format_args!("({} more)", grouped(rows)))
}
