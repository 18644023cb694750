//! Numbers, as people read them.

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_set_apart() {
        let numbers = [0, 999, -999, 1000, -123_456, 1_234_567];
        assert_eq!(numbers.map(grouped), ["0", "999", "-999", "1,000", "-123,456", "1,234,567"]);
    }
}
