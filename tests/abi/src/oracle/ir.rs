//! Reads the tables that only clang's IR shows.

use super::Facts;
use super::dumps::between;

pub(super) fn read(ir: &str, facts: &mut Facts) {
    for (symbol, value) in ir.lines().filter_map(|line| line.strip_prefix('@')?.split_once(" = ")) {
        let symbol = symbol.trim_matches('"');
        if let Some(class) = symbol.strip_prefix("_ZTT") {
            let class = class.trim_start_matches(|digit: char| digit.is_ascii_digit());
            let entries = value.split("ptr @").skip(1).enumerate().map(|(index, entry)| {
                let address = entry.split(')').next().unwrap_or(entry);
                format!("{index} | {}", address.replace(", i32", ""))
            });
            facts.about(class, "vtt").extend(entries);
        } else if let Some(name) = symbol.strip_prefix("??_8") {
            let entries = between(value, "] [", "]").map_or_else(|| zeros(value), integers);
            let entries =
                entries.iter().enumerate().map(|(at, entry)| format!("{name} {at} | {entry}"));
            facts.about(class_in(name), "vbtables").extend(entries);
        } else if let Some(name) = symbol.strip_prefix("??_R4") {
            let fields = integers(between(value, "{ ", "}").expect("a locator's fields"));
            let locator = format!("{name} at {}, vtordisp {}", fields[1], fields[2]);
            facts.about(class_in(name), "symbols").push(locator);
        } else if let Some(name) = between(value, "[ptr @\"??_R4", "\"") {
            let slots = value.split("ptr @").skip(2).enumerate();
            let slots = slots.map(|(index, slot)| format!("{name} {index} | {}", callee(slot)));
            facts.about(class_in(name), "symbols").extend(slots);
        }
    }
}

fn class_in(name: &str) -> &str {
    name.split('@').next().unwrap_or(name)
}

/// Reads `[2 x i32] zeroinitializer`.
fn zeros(value: &str) -> Vec<i32> {
    vec![0; between(value, "[", " x").and_then(|length| length.parse().ok()).expect("an array")]
}

/// The leading `i32` constants of a list.
fn integers(list: &str) -> Vec<i32> {
    list.split(", ").map_while(|item| item.strip_prefix("i32 ")?.parse().ok()).collect()
}

/// The function's name and class, from the start of its symbol or of its thunk's.
fn callee(symbol: &str) -> String {
    let mangled = symbol.strip_prefix("\"?").and_then(|symbol| symbol.split("@@").next());
    let name = mangled.or(symbol.split([',', ']']).next()).unwrap_or(symbol);
    match name.strip_prefix("?_G").or(name.strip_prefix("?_E")) {
        Some(class) => format!("~@{class}"),
        None => name.to_owned(),
    }
}
