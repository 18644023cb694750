//! Numbers and lists in the sentences of a report. The `vtabula` command words its own alike.

use std::fmt::Display;

/// A few names in backquotes, and how many more there are.
pub(super) fn listed<'n>(names: impl IntoIterator<Item = &'n str>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<String> = names.by_ref().take(5).map(|name| format!("`{name}`")).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {} more", shown.join(", "), grouped(more)),
    }
}

/// An integer with its thousands set apart: `-12,345`.
pub fn grouped(number: impl Display) -> String {
    let mut text = number.to_string();
    let first_digit = text.find(|c: char| c.is_ascii_digit()).unwrap_or(0);
    for at in (first_digit + 1..text.len().saturating_sub(2)).rev().step_by(3) {
        text.insert(at, ',');
    }
    text
}

/// A number and its noun: `1 class`, `2,000 classes`.
pub fn count(number: impl Display, noun: &str) -> String {
    let number = grouped(number);
    if number == "1" {
        format!("1 {noun}")
    } else if let Some(stem) = noun.strip_suffix("ty") {
        format!("{number} {stem}ties")
    } else if noun.ends_with('s') {
        format!("{number} {noun}es")
    } else {
        format!("{number} {noun}s")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nouns_agree_with_their_number() {
        let counted =
            [count(1, "class"), count(0, "class"), count(2, "opportunity"), count(1000, "slot")];
        assert_eq!(counted, ["1 class", "0 classes", "2 opportunities", "1,000 slots"]);
    }

    #[test]
    fn thousands_are_set_apart() {
        let numbers = [0, 999, -999, 1000, -123_456, 1_234_567];
        assert_eq!(numbers.map(grouped), ["0", "999", "-999", "1,000", "-123,456", "1,234,567"]);
    }
}
