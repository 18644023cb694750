//! Takes demangled Rust and C++ names apart.

/// The places in `name` where `separator` stands outside every kind of bracket.
fn outer_matches<'n>(name: &'n str, separator: &'n str) -> impl Iterator<Item = usize> + 'n {
    let bytes = name.as_bytes();
    let mut depth = 0_usize;
    (0..bytes.len()).filter(move |&at| {
        let found = depth == 0 && bytes[at..].starts_with(separator.as_bytes());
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
        found
    })
}

/// The crate or outermost namespace of a type; `None` for a global class or a built-in type.
pub(super) fn namespace(type_name: &str) -> Option<&str> {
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

/// Whether a type belongs to a standard library, which its users cannot change.
pub(super) fn is_standard_cpp(name: &str) -> bool {
    matches!(namespace(name), Some("std" | "__gnu_cxx" | "__cxxabiv1"))
}

/// See [`is_standard_cpp`].
pub(super) fn is_standard_rust(name: &str) -> bool {
    matches!(namespace(name), Some("core" | "alloc" | "std"))
}

/// Whether no header can name a class: it is in an anonymous namespace or in a function.
pub(super) fn is_local_class(name: &str, mangled: &str) -> bool {
    name.contains("anonymous namespace") || name.starts_with('`') || mangled.starts_with(['Z', '*'])
}

/// The class that a constructor or destructor belongs to.
pub(super) fn constructed_class(function: &str) -> Option<&str> {
    fn bare(name: &str) -> Option<&str> {
        name.split(['<', '[']).next()
    }
    let head = &function[..outer_matches(function, "(").last()?];
    let (class, method) = head.split_at(outer_matches(head, "::").last()?);

    (bare(last_segment(class)) == bare(method.trim_start_matches([':', '~']))).then_some(class)
}

/// The trait in `<Type as Trait>::method`.
pub(super) fn implemented_trait(function: &str) -> Option<&str> {
    let inner =
        function[..outer_matches(function, "::").next()?].strip_prefix('<')?.strip_suffix('>')?;
    Some(&inner[outer_matches(inner, " as ").next()? + 4..])
}

/// A name without its template or generic arguments: `List<int>::Node` gives `List::Node`.
pub(super) fn without_arguments(name: &str) -> String {
    let starts = [0].into_iter().chain(outer_matches(name, "::"));
    let ends = outer_matches(name, "::").chain([name.len()]);
    starts.zip(ends).filter_map(|(start, end)| name[start..end].split('<').next()).collect()
}

/// A C++ function with `...` for its parameters, if it has any.
pub(super) fn without_parameters(function: &str) -> String {
    match outer_matches(function, "(").last().zip(function.rfind(')')) {
        Some((open, close)) if open + 1 < close => {
            format!("{}(...{}", &function[..open], &function[close..])
        }
        _ => function.to_owned(),
    }
}

/// The last segment of a path.
pub(super) fn last_segment(path: &str) -> &str {
    outer_matches(path, "::").last().map_or(path, |at| &path[at + 2..])
}

/// A few names in backquotes, and how many more there are.
pub(super) fn listed<'n>(names: impl IntoIterator<Item = &'n str>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<String> = names.by_ref().take(5).map(|name| format!("`{name}`")).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A number and its noun.
pub(super) fn counted(number: usize, noun: &str) -> String {
    match number {
        1 => format!("1 {noun}"),
        _ if noun.ends_with('s') => format!("{number} {noun}es"),
        _ => format!("{number} {noun}s"),
    }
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
    fn constructors_and_destructors() {
        for (name, expected) in [
            ("a::B::B(int, a::C const&)", Some("a::B")),
            ("a::B<void (*)(int)>::~B()", Some("a::B<void (*)(int)>")),
            ("B::B() [clone .cold]", Some("B")),
            ("B<a::C>::B<a::C>(void)", Some("B<a::C>")),
            ("(anonymous namespace)::B::B()", Some("(anonymous namespace)::B")),
            ("f(int)::Local::Local()", Some("f(int)::Local")),
            ("B::B()::{lambda()#1}::operator()() const", None),
            ("B::operator<(B const&)", None),
            ("a::B::init()", None),
            ("main", None),
        ] {
            assert_eq!(constructed_class(name), expected, "{name}");
        }
    }

    #[test]
    fn arguments() {
        assert_eq!(without_arguments("a::List<b::C<int>>::Node<char>"), "a::List::Node");
    }

    #[test]
    fn parameters() {
        assert_eq!(
            without_parameters("f(int)::A::g(void (*)(int)) const"),
            "f(int)::A::g(...) const"
        );
        assert_eq!(without_parameters("A::g()"), "A::g()");
    }

    #[test]
    fn traits() {
        assert_eq!(implemented_trait("<a::B<&'a u8> as c::D<e::F>>::g"), Some("c::D<e::F>"));
        assert_eq!(implemented_trait("c::D::g"), None);
    }
}
