//! Takes demangled Rust and C++ names apart. What is public here is for the `vtabula` command and
//! `vtabula-profile` alone.

mod cpp;
mod rust;

pub use self::cpp::split_method;
pub(crate) use self::cpp::{
    class_of, comparable, constructed_class, has_parameters, is_local_class, is_member_of,
    is_standard_cpp, may_be_static, without_parameters,
};
pub use self::rust::is_standard_rust;
pub(crate) use self::rust::{
    implemented_trait, may_be_one_trait, principal_trait, split_qualified, unify,
};

/// The byte offsets in `name` that no bracket before them encloses.
pub(crate) fn top_level(name: &str) -> impl Iterator<Item = usize> {
    let bytes = name.as_bytes();
    let mut depth = 0_usize;
    (0..bytes.len()).filter(move |&at| {
        let is_outside = depth == 0;
        match bytes[at] {
            b'<' | b'(' | b'[' | b'{' | b'`' => depth += 1,
            b'>' if bytes[..at].ends_with(b"-") => {}
            b'>' | b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            // MSVC quotes `like this'; in Rust, the same mark starts a lifetime.
            b'\'' if bytes[..at].last().is_some_and(u8::is_ascii_alphanumeric) => {
                depth = depth.saturating_sub(1);
            }
            _ => {}
        }
        is_outside
    })
}

/// The places in `name` where `separator` stands outside every kind of bracket.
fn outer_matches(name: &str, separator: &str) -> impl Iterator<Item = usize> {
    top_level(name).filter(move |&at| name.as_bytes()[at..].starts_with(separator.as_bytes()))
}

/// Splits `name` at the first `separator` outside any brackets.
pub(crate) fn split_top<'n>(name: &'n str, separator: &str) -> Option<(&'n str, &'n str)> {
    let at = outer_matches(name, separator).next()?;
    Some((&name[..at], &name[at + separator.len()..]))
}

/// The plain name of a demangled Rust or C++ method: `speak`.
pub fn method_name(function: &str) -> Option<&str> {
    let is_cpp = outer_matches(function, "(").next().is_some() || function.contains("::operator");
    let method = if is_cpp { split_method(function)?.1 } else { last_segment(function) };
    let parameters = outer_matches(method, "(").last().filter(|_| !method.starts_with("operator"));
    let name = &method[..parameters.or_else(|| method.rfind('(')).unwrap_or(method.len())];
    // A closure or a shim is in the slot, and has no name of the trait's.
    Some(name).filter(|name| !name.is_empty() && !name.contains('{'))
}

/// The crate or outermost namespace of a type; `None` for a global class or a built-in type.
pub(crate) fn namespace(type_name: &str) -> Option<&str> {
    let mut path = type_name;
    while let Some(rest) = ["&", "*const ", "*mut ", "mut ", "dyn ", "[", "<"]
        .iter()
        .find_map(|prefix| path.strip_prefix(prefix))
    {
        path = rest;
    }
    let first = &path[..outer_matches(path, "::").next()?];
    if first.contains("anonymous namespace") && first.starts_with(['(', '`']) {
        return Some("(anonymous namespace)");
    }
    // A class that is local to a global function or nested in a global template has no namespace.
    first.chars().all(|c| c.is_alphanumeric() || c == '_').then_some(first)
}

/// A name without its template or generic arguments: `List<int>::Node` gives `List::Node`.
pub fn without_arguments(name: &str) -> String {
    let starts = [0].into_iter().chain(outer_matches(name, "::"));
    let ends = outer_matches(name, "::").chain([name.len()]);
    starts.zip(ends).filter_map(|(start, end)| name[start..end].split('<').next()).collect()
}

/// The last segment of a path.
pub fn last_segment(path: &str) -> &str {
    outer_matches(path, "::").last().map_or(path, |at| &path[at + 2..])
}

/// The one value that all of `values` are, if they agree.
pub(crate) fn agreed<T: PartialEq>(mut values: impl Iterator<Item = Option<T>>) -> Option<T> {
    let first = values.next()?;
    values.all(|value| value == first).then_some(first)?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn namespaces() {
        for (name, expected) in [
            ("zoo::Dog", Some("zoo")),
            ("Dog", None),
            ("Box<zoo::Dog>", None),
            ("Box<zoo::Dog>::Lid", None),
            ("&mut alloc::vec::Vec<u8>", Some("alloc")),
            ("<app::A as app::B>::f::{{closure}}", Some("app")),
            ("(anonymous namespace)::Cat", Some("(anonymous namespace)")),
            ("`anonymous namespace'::Cat", Some("(anonymous namespace)")),
            ("fn(app::A) -> app::B", None),
        ] {
            assert_eq!(namespace(name), expected, "{name}");
        }
    }

    #[test]
    fn plain_names_of_methods() {
        for (function, expected) in [
            ("zoo::Dog::speak(void (*)(int)) const", Some("speak")),
            ("Less<a::B>::operator()(int, int)", Some("operator()")),
            ("<fn(u8) as a::Shape<(u8, u8)>>::area", Some("area")),
            ("a::Shape::area", Some("area")),
            ("a::main::{{closure}}", None),
        ] {
            assert_eq!(method_name(function), expected, "{function}");
        }
    }

    #[test]
    fn arguments() {
        assert_eq!(without_arguments("a::List<b::C<int>>::Node<char>"), "a::List::Node");
    }
}
