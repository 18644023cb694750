//! Near names for one that is not found.

use std::collections::BTreeSet;

use crate::Error;
use crate::text::{printable, quoted_list};

const MOST_SUGGESTIONS: usize = 5;

/// The least similarity, from 0 to 1, of a name worth suggesting.
const NEAR: f64 = 0.6;

/// The few of the `known` names that are most like `wanted`, the nearest first. Names are compared by
/// their `last_part`, in any case. The `vtabula` command suggests its names with this too.
pub fn near_names<'a>(
    wanted: &str,
    known: impl IntoIterator<Item = &'a str>,
    last_part: impl Fn(&str) -> String,
) -> Vec<&'a str> {
    let wanted_part = last_part(wanted).to_lowercase();
    let mut near = Vec::new();
    for name in BTreeSet::from_iter(known) {
        let part = last_part(name).to_lowercase();
        let similarity = strsim::normalized_damerau_levenshtein(&wanted_part, &part);
        if similarity >= NEAR || part.contains(&wanted_part) {
            near.push((similarity, strsim::levenshtein(wanted, name), name));
        }
    }
    near.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    near.into_iter().take(MOST_SUGGESTIONS).map(|(.., name)| name).collect()
}

/// The error for `wanted`, a `what` that is none of the qualified names in `known`.
pub fn not_found(what: &str, wanted: &str, known: impl Iterator<Item = String>) -> Error {
    Error::Request(describe_missing(what, wanted, known))
}

/// The same for a class. One of the standard library is more likely left out than misspelled.
pub fn class_not_found(wanted: &str, known: impl Iterator<Item = String>) -> Error {
    let mut message = describe_missing("class", wanted, known);
    if wanted.starts_with("std::") {
        message += "\nIf they do not include its standard header, add that, as in `header(\"functional\")`.";
    }
    Error::Request(message)
}

fn describe_missing(what: &str, wanted: &str, known: impl Iterator<Item = String>) -> String {
    let last_part = |name: &str| {
        let name = name.split(['(', '<']).next().unwrap_or(name);
        name.rsplit("::").next().unwrap_or(name).to_owned()
    };
    let known: Vec<String> = known.collect();
    let near = near_names(wanted, known.iter().map(String::as_str), last_part);
    let near = quoted_list(near);
    let hint = if near.is_empty() { near } else { format!("; did you mean {near}?") };
    printable(&format!("the headers declare no {what} `{wanted}`{hint}"))
}
