//! Reads clang's record and vtable dumps.

use super::Facts;

/// The text between the first `open` and the next `close`.
pub(super) fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}

pub(super) fn read_records(dump: &str, facts: &mut Facts) {
    for record in dump.split("*** Dumping AST Record Layout\n").skip(1) {
        let mut lines = record.lines().filter_map(|line| line.split_once(" | "));
        let title = lines.next().expect("a record has a title").1;
        let class = title.split(' ').nth(1).expect("a title has a name");
        let lines_of_class = facts.about(class, "record");
        lines_of_class.push(format!("empty={}", title.ends_with("(empty)")));
        let (mut fields, mut within_field) = (0, None);
        for (offset, indented) in lines {
            let (offset, text) = (offset.trim(), indented.trim().trim_end_matches(" (empty)"));
            let depth = (indented.len() - indented.trim_start().len()) / 2;
            if offset.is_empty() {
                let measures = text.trim_matches(['[', ']', ',']).split(", ");
                lines_of_class.extend(measures.map(str::to_owned));
            } else if within_field.is_some_and(|outer| depth > outer) {
                continue;
            } else if text.ends_with(')') {
                within_field = None;
                lines_of_class.push(format!("{offset}: {}", text.trim_start_matches("struct ")));
            } else {
                within_field = Some(depth);
                if depth == 1 {
                    lines_of_class.push(format!("field {fields} at bit {}", bit_offset(offset)));
                    fields += 1;
                }
            }
        }
    }
}

/// Reads `8`, `8:3-5` or `8:-`.
fn bit_offset(text: &str) -> u64 {
    let mut numbers = text.split([':', '-']).map(|number| number.parse().unwrap_or(0));
    numbers.next().unwrap_or(0) * 8 + numbers.next().unwrap_or(0)
}

pub(super) fn read_tables(dump: &str, facts: &mut Facts) {
    let mut lines = dump.lines().peekable();
    while let Some(title) = lines.next() {
        let body: Vec<&str> =
            std::iter::from_fn(|| lines.next_if(|line| line.starts_with(' '))).collect();
        let Some(class) = title.rsplit('\'').nth(1) else { continue };
        let mut replace = |topic: &str, lines| *facts.about(class, topic) = lines;
        if title.starts_with("Vtable for ") {
            replace("vtable", entries(&body));
        } else if title.starts_with("Construction vtable for ") {
            let base = between(title, "(", ")").expect("a base and its offset");
            replace(&format!("construction vtable {base}"), entries(&body));
        } else if title.starts_with("Virtual base offset offsets for ") {
            replace("vbase offsets", body.iter().map(|line| line.trim().to_owned()).collect());
        } else if title.starts_with("VTable indices for ") {
            replace("calls", entries(&body));
        } else if title.starts_with("VFTable indices for ") {
            replace("calls", locations(&body));
        } else if title.starts_with("VFTable for ") {
            // The title does not say where the vfptr is. The IR ties each table to its offset.
            let introducer = between(title, "'", "'").expect("a class");
            let entries = entries(&body).into_iter().map(|entry| format!("{introducer} {entry}"));
            facts.about(class, "vftables").extend(entries);
        }
    }
}

/// One line for each entry, with its adjustments, and one for each address point.
fn entries(body: &[&str]) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    let mut address_points = Vec::new();
    for line in body.iter().map(|line| line.trim()) {
        if let Some((index, entry)) = line.split_once(" | ") {
            entries.push(format!("{index} | {}", without_result(entry)));
        } else if let Some(base) = between(line, "-- (", ")") {
            address_points.push(format!("{} is the address point of {base}", entries.len()));
        } else {
            let adjustment = adjustment(line);
            let entry = entries.last_mut().expect("an adjustment follows an entry");
            // The dump also lists adjustments for slots that lead to no thunk.
            let leads_nowhere = entry.contains("[pure]") || entry.contains("[deleted]");
            if !leads_nowhere && adjustment != "[return adjustment: 0 non-virtual]" {
                *entry += &format!(" {adjustment}");
            }
        }
    }
    entries.extend(address_points);
    entries
}

/// Drops the remarks on which function and type an adjustment is for.
fn adjustment(line: &str) -> String {
    let line = line.split(" method: ").next().unwrap_or(line);
    match between(line, " (to type ", "):") {
        Some(ty) => line.replace(&format!(" (to type {ty})"), ""),
        None => line.to_owned(),
    }
}

/// Turns `[unused] B *A::f()` into `[unused] A::f()`.
fn without_result(entry: &str) -> String {
    let Some(scope) = entry.rfind("::") else { return entry.to_owned() };
    let start = entry[..scope].rfind([' ', '*']).map_or(0, |at| at + 1);
    let unused = if entry.starts_with("[unused]") { "[unused] " } else { "" };
    format!("{unused}{}", &entry[start..])
}

fn locations(body: &[&str]) -> Vec<String> {
    let mut way = "vfptr at offset 0";
    let located = body.iter().filter_map(|line| {
        way = between(line, "accessible via ", " --").unwrap_or(way);
        let (slot, function) = line.trim().split_once(" | ")?;
        Some(format!("{way}: {slot} | {}", without_result(function)))
    });
    located.collect()
}
