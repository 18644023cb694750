//! Near names for one that is not found.

use crate::Error;
use crate::text::printable;

const MOST_SUGGESTIONS: usize = 5;

/// The error for `wanted`, a `what` that is none of the qualified names in `known`.
pub fn not_found(what: &str, wanted: &str, known: impl Iterator<Item = String>) -> Error {
    let last_part = |name: &str| {
        let name = name.split(['(', '<']).next().unwrap_or(name);
        name.rsplit("::").next().unwrap_or(name).to_lowercase()
    };
    let wanted_part = last_part(wanted);
    let tolerance = wanted_part.len().div_ceil(3);
    let mut near: Vec<_> = known
        .map(|name| (distance(&last_part(&name), &wanted_part), name))
        .filter(|&(apart, _)| apart <= tolerance)
        .map(|(apart, name)| (apart, distance(&name, wanted), name))
        .collect();
    near.sort();
    near.dedup();
    let near = near.iter().take(MOST_SUGGESTIONS).map(|(.., name)| format!("`{name}`"));
    let near = near.collect::<Vec<_>>().join(", ");
    let hint = if near.is_empty() { near } else { format!("; did you mean {near}?") };
    Error::Request(printable(&format!("the headers declare no {what} `{wanted}`{hint}")))
}

/// The number of bytes to insert, delete or replace.
fn distance(from: &str, to: &str) -> usize {
    let mut row: Vec<usize> = (0..=to.len()).collect();
    for old in from.bytes() {
        let mut diagonal = row[0];
        row[0] += 1;
        for (at, new) in to.bytes().enumerate() {
            let best = (diagonal + usize::from(old != new)).min(row[at] + 1).min(row[at + 1] + 1);
            diagonal = std::mem::replace(&mut row[at + 1], best);
        }
    }
    row[to.len()]
}
