//! The names of C++ classes and functions.

use super::{last_segment, namespace, outer_matches, split_top};

/// Splits a demangled C++ method into its class and the rest: `("zoo::Dog", "speak() const")`.
pub fn split_method(name: &str) -> Option<(&str, &str)> {
    let mut depth = 0_usize;
    let parameters = name.bytes().rposition(|byte| {
        match byte {
            b')' => depth += 1,
            b'(' => depth = depth.saturating_sub(1),
            _ => {}
        }
        byte == b'(' && depth == 0
    });
    let path = &name[..parameters.unwrap_or(name.len())];
    // A conversion operator's name can hold `::` itself.
    let at = path.rfind("::operator ").or_else(|| path.rfind("::"))?;
    Some((&name[..at], &name[at + 2..]))
}

/// The class of a demangled method, as RTTI names it.
pub(crate) fn class_of(method: &str) -> Option<&str> {
    split_method(method).map(|(class, _)| abbreviated(class))
}

/// Whether a demangled C++ method may be a static one whose first argument points to an object.
/// Itanium's symbols do not tell those from the others.
pub(crate) fn may_be_static(method: &str) -> bool {
    let Some(open) = outer_matches(method, "(").last() else { return true };
    let Some((parameters, qualifiers)) = method[open + 1..].rsplit_once(')') else { return true };
    let first = split_top(parameters, ",").map_or(parameters, |(first, _)| first);
    // Any other may be a pointer, or leave the first register to the parameter after it.
    let is_integer = first.split(' ').all(|word| {
        matches!(word, "" | "bool" | "char" | "short" | "int" | "long" | "signed" | "unsigned")
    });
    qualifiers.is_empty() && !is_integer && constructed_class(method).is_none()
}

/// Whether a demangled method is one of `class` itself, or of a class nested in it.
pub(crate) fn is_member_of(method: &str, class: &str) -> bool {
    method.strip_prefix(class).is_some_and(|rest| rest.starts_with("::"))
}

/// A class as RTTI names it. The ABI abbreviates three streams, except in their destructors.
fn abbreviated(class: &str) -> &str {
    match class.strip_suffix("<char, std::char_traits<char> >") {
        Some("std::basic_istream") => "std::istream",
        Some("std::basic_ostream") => "std::ostream",
        Some("std::basic_iostream") => "std::iostream",
        _ => class,
    }
}

/// A class's name without what demanglers and debug information spell differently.
pub(crate) fn comparable(class: &str) -> String {
    abbreviated(class).replace("class ", "").replace("struct ", "").replace(' ', "")
}

/// Whether a class belongs to a standard library or a compiler's runtime, which its users cannot
/// change.
pub(crate) fn is_standard_cpp(name: &str) -> bool {
    const NAMESPACES: [&str; 6] =
        ["std", "stdext", "__gnu_cxx", "__cxxabiv1", "Concurrency", "ATL"];
    // Microsoft's runtime has these outside any namespace.
    matches!(name, "type_info" | "DNameNode")
        || name.starts_with("Microsoft::WRL::")
        || namespace(name).is_some_and(|namespace| NAMESPACES.contains(&namespace))
}

/// Whether no header can name a class: it is in an anonymous namespace or in a function.
pub(crate) fn is_local_class(name: &str, mangled: &str) -> bool {
    name.contains("anonymous namespace") || name.starts_with('`') || mangled.starts_with(['Z', '*'])
}

/// The class that a constructor or destructor belongs to.
pub(crate) fn constructed_class(function: &str) -> Option<&str> {
    fn bare(name: &str) -> Option<&str> {
        name.split(['<', '[']).next()
    }
    let head = &function[..outer_matches(function, "(").last()?];
    let (class, method) = head.split_at(outer_matches(head, "::").last()?);

    (bare(last_segment(class)) == bare(method.trim_start_matches([':', '~']))).then_some(class)
}

/// A C++ function with `...` for its parameters, if it has any.
pub(crate) fn without_parameters(function: &str) -> String {
    match outer_matches(function, "(").last().zip(function.rfind(')')) {
        Some((open, close)) if open + 1 < close => {
            format!("{}(...{}", &function[..open], &function[close..])
        }
        _ => function.to_owned(),
    }
}

/// Whether a demangled C++ name is a function's, rather than a variable's.
pub(crate) fn has_parameters(name: &str) -> bool {
    name.contains("operator")
        || name.rfind(')').is_some_and(|end| !name[end..].contains([':', '>']))
}

#[cfg(test)]
mod tests {
    use super::*;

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
    fn functions_and_variables() {
        assert!(has_parameters("A<void (int)>::f(int) const"));
        assert!(!has_parameters("A<void (int)>::value"));
        assert!(!has_parameters("value<void (int)>"));
    }

    #[test]
    fn static_methods() {
        for method in
            ["A::f(B*)", "A::f(B<int, int> const&, int)", "A::f(Large, B&)", "A::f(float, B*)"]
        {
            assert!(may_be_static(method), "{method}");
        }
        for method in ["A::f()", "A::f(int, B*)", "A::f(B*) const", "A::A(B*)"] {
            assert!(!may_be_static(method), "{method}");
        }
    }

    #[test]
    fn parameters() {
        assert_eq!(
            without_parameters("f(int)::A::g(void (*)(int)) const"),
            "f(int)::A::g(...) const"
        );
        assert_eq!(without_parameters("A::g()"), "A::g()");
    }
}
