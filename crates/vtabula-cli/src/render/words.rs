//! Numbers and sentences, as people read them.

use std::fmt::Display;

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
    let ending = match () {
        () if number == "1" => "",
        () if noun.ends_with('s') => "es",
        () => "s",
    };
    format!("{number} {noun}{ending}")
}

/// A size at a glance: `512 B`, `1.5 KiB`.
pub fn bytes(size: u64) -> String {
    match size {
        ..1024 => format!("{size} B"),
        1024..0x10_0000 => format!("{:.1} KiB", size as f64 / 1024.0),
        _ => format!("{:.1} MiB", size as f64 / (1024.0 * 1024.0)),
    }
}

/// A share from 0 to 1, with no more digits than an estimate has: `56%`, `2.4%`, `<0.1%`.
pub fn percent(share: f64) -> String {
    match 100.0 * share {
        0.0 => "0%".to_owned(),
        ..0.1 => "<0.1%".to_owned(),
        percent @ ..9.95 => format!("{percent:.1}%"),
        percent => format!("{percent:.0}%"),
    }
}

/// Breaks sentences into lines of at most `columns` characters, at spaces outside backquotes.
pub fn wrapped(text: &str, columns: usize) -> Vec<String> {
    let mut is_in_code = false;
    let words = text.split(|c| {
        is_in_code ^= c == '`';
        c == ' ' && !is_in_code
    });
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < columns => {
                line.extend([" ", word]);
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_not_broken() {
        assert_eq!(wrapped("call `<A as B>::f` on it", 8), ["call", "`<A as B>::f`", "on it"]);
    }

    #[test]
    fn thousands_are_set_apart() {
        let numbers = [0, 999, -999, 1000, -123_456, 1_234_567];
        assert_eq!(numbers.map(grouped), ["0", "999", "-999", "1,000", "-123,456", "1,234,567"]);
    }
}
