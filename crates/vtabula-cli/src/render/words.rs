//! Numbers and sentences, as people read them.

use super::{count, grouped};

/// A size at a glance: `512 B`, `1.5 KiB`.
pub fn bytes(size: u64) -> String {
    match size {
        ..1024 => format!("{size} B"),
        1024..0x10_0000 => format!("{:.1} KiB", size as f64 / 1024.0),
        _ => format!("{:.1} MiB", size as f64 / (1024.0 * 1024.0)),
    }
}

/// `3 of 40 vtables`, or `40 vtables` if all are shown.
pub fn shown_of(shown: usize, all: usize, noun: &str) -> String {
    let total = count(all, noun);
    if shown < all { format!("{} of {total}", grouped(shown)) } else { total }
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
}
