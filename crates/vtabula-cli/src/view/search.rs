//! Finding a type by a name that a person typed.

use vtabula_bind::near_names;
use vtabula_scan::names::{last_segment, without_arguments};

/// The items that `query` names best: in full; else with outer scopes left off; else with generic
/// arguments left off too. An item can have several `names`.
pub fn best<'a, T, Names: IntoIterator<Item = &'a str>>(
    query: &str,
    items: impl IntoIterator<Item = T>,
    names: impl Fn(&T) -> Names,
) -> Vec<T> {
    let query = without_spaces(query.trim_start_matches("dyn ").trim_start_matches("::"));
    let fit = |item: &T| names(item).into_iter().filter_map(|name| fit(&query, name)).min();
    let fitting: Vec<(Fit, T)> =
        items.into_iter().filter_map(|item| Some((fit(&item)?, item))).collect();
    let best = fitting.iter().map(|&(fit, _)| fit).min();
    fitting.into_iter().filter(|&(fit, _)| Some(fit) == best).map(|(_, item)| item).collect()
}

/// The lines to add to an error when `query` is none of `names`; empty if none is near.
pub fn suggestions<'a>(query: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let near = near_names(query, names, |name| last_segment(&without_arguments(name)).to_owned());
    let lines: String =
        near.iter().map(|name| format!("\n  {}", name.replace('\n', "\\n"))).collect();
    if lines.is_empty() { lines } else { format!("\ndid you mean:{lines}") }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Whole,
    WithoutScopes,
    WithoutArguments,
}

fn fit(query: &str, name: &str) -> Option<Fit> {
    let name = without_spaces(name);
    let ends = |name: &str| {
        name.strip_suffix(query).is_some_and(|scope| scope.is_empty() || scope.ends_with("::"))
    };
    if name == query {
        Some(Fit::Whole)
    } else if ends(&name) {
        Some(Fit::WithoutScopes)
    } else {
        ends(&without_arguments(&name)).then_some(Fit::WithoutArguments)
    }
}

/// Demanglers and people space `A<B, C<D> >` differently.
fn without_spaces(name: &str) -> String {
    name.replace(' ', "")
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 5] =
        ["Dog", "zoo::Dog", "zoo::HotDog", "zoo::Cage<zoo::Cat, int>", "a::Cat"];

    #[test]
    fn the_closest_kind_of_match_wins() {
        let find = |query| best(query, NAMES, |&name| [name]);
        assert_eq!(find("Dog"), ["Dog"]);
        assert_eq!(find("HotDog"), ["zoo::HotDog"]);
        assert_eq!(find("Cat"), ["a::Cat"]);
        assert_eq!(find("Cage"), ["zoo::Cage<zoo::Cat, int>"]);
        assert_eq!(find("Cage<zoo::Cat,int>"), ["zoo::Cage<zoo::Cat, int>"]);
        assert!(find("og").is_empty());
    }

    #[test]
    fn only_near_names_are_suggested() {
        assert_eq!(suggestions("dgo", NAMES), "\ndid you mean:\n  Dog\n  zoo::Dog");
        assert_eq!(suggestions("Elephant", NAMES), "");
    }
}
