//! Takes demangled Rust and C++ names apart. What is public here is so for the `vtabula` command alone.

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

/// Splits `<Type as Trait>::rest`.
pub(crate) fn split_qualified(name: &str) -> Option<(&str, &str, &str)> {
    let (of, rest) = split_top(name.strip_prefix('<')?, " as ")?;
    let (as_, rest) = split_top(rest, ">::")?;
    Some((of, as_, rest))
}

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

/// The plain name of a demangled Rust or C++ method: `speak`.
pub fn method_name(function: &str) -> Option<&str> {
    let is_cpp = outer_matches(function, "(").next().is_some() || function.contains("::operator");
    let method = if is_cpp { split_method(function)?.1 } else { last_segment(function) };
    let parameters = outer_matches(method, "(").last().filter(|_| !method.starts_with("operator"));
    let name = &method[..parameters.or_else(|| method.rfind('(')).unwrap_or(method.len())];
    // A closure or a shim is in the slot, and has no name of the trait's.
    Some(name).filter(|name| !name.is_empty() && !name.contains('{'))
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

/// See [`is_standard_cpp`].
pub(crate) fn is_standard_rust(name: &str) -> bool {
    matches!(namespace(name), Some("core" | "alloc" | "std"))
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

/// The trait in `<Type as Trait>::method`.
pub(crate) fn implemented_trait(function: &str) -> Option<&str> {
    split_qualified(function).map(|(_, interface, _)| interface)
}

/// The trait that has the methods of a `dyn` type, without its associated types: `Fn<(u8)>` for
/// `(dyn Fn<(u8), Output=u8> + Send)`.
pub(crate) fn principal_trait(type_name: &str) -> Option<String> {
    let inner =
        type_name.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(type_name);
    let traits = inner.strip_prefix("dyn ")?;
    let principal = split_top(traits, " + ").map_or(traits, |(first, _)| first);
    let Some((path, arguments)) = principal.strip_suffix('>').and_then(|it| it.split_once('<'))
    else {
        return Some(principal.to_owned());
    };
    let Some((before_value, _)) = split_top(arguments, "=") else {
        return Some(principal.to_owned());
    };
    Some(match outer_matches(before_value, ", ").last() {
        Some(end) => format!("{path}<{}>", &before_value[..end]),
        None => path.to_owned(),
    })
}

/// A name without its template or generic arguments: `List<int>::Node` gives `List::Node`.
pub fn without_arguments(name: &str) -> String {
    let starts = [0].into_iter().chain(outer_matches(name, "::"));
    let ends = outer_matches(name, "::").chain([name.len()]);
    starts.zip(ends).filter_map(|(start, end)| name[start..end].split('<').next()).collect()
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

/// Whether two Rust names can be of one type, where `_` stands for any and defaulted parameters may be left out.
pub(crate) fn unify(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a, b);
    let is_hole = |text: &str, before: u8| {
        let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b':';
        text.starts_with('_')
            && !is_word(before)
            && !text.as_bytes().get(1).is_some_and(|&b| is_word(b))
    };
    fn skip<'t>(text: &'t str, ends: &[u8]) -> &'t str {
        &text[top_level(text)
            .find(|&at| ends.contains(&text.as_bytes()[at]))
            .unwrap_or(text.len())..]
    }
    let mut before = b' ';
    loop {
        if before == b'&' && a.starts_with("mut ") != b.starts_with("mut ") {
            return false;
        }
        if is_hole(a, before) || is_hole(b, before) {
            (a, b, before) = (skip(a, b",;>)]"), skip(b, b",;>)]"), b'_');
        }
        match (a.chars().next(), b.chars().next()) {
            (None, None) => return true,
            (Some(x), Some(y)) if x == y => {
                (a, b, before) = (&a[x.len_utf8()..], &b[x.len_utf8()..], x as u8);
            }
            (Some(','), Some('>')) => a = skip(a, b">"),
            (Some('>'), Some(',')) => b = skip(b, b">"),
            _ => return false,
        }
    }
}

/// Whether two names of Rust traits can be of one trait with the same arguments. Symbols and debug
/// information spell closures, functions, `dyn` types and lifetimes differently.
pub(crate) fn may_be_one_trait(a: &str, b: &str) -> bool {
    let spelled_alike = |name: &str| {
        let is_plain =
            name.contains('<') && !["{", "'", "fn(", "dyn "].iter().any(|it| name.contains(it));
        is_plain.then(|| name.replace(",)", ")"))
    };
    without_arguments(a) == without_arguments(b)
        && spelled_alike(a).zip(spelled_alike(b)).is_none_or(|(a, b)| unify(&a, &b))
}

/// Whether a demangled C++ name is a function's, rather than a variable's.
pub(crate) fn has_parameters(name: &str) -> bool {
    name.contains("operator")
        || name.rfind(')').is_some_and(|end| !name[end..].contains([':', '>']))
}

/// The last segment of a path.
pub fn last_segment(path: &str) -> &str {
    outer_matches(path, "::").last().map_or(path, |at| &path[at + 2..])
}

/// The name, or whatever else, that all witnesses give.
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
    fn principal_traits() {
        for (name, expected) in [
            ("dyn a::Shape<u8>", Some("a::Shape<u8>")),
            ("(dyn a::Fn<(u8, u8), Output=b::C<u8>> + a::Send)", Some("a::Fn<(u8, u8)>")),
            ("dyn a::Iterator<Item=u8>", Some("a::Iterator")),
            ("ArcInner<dyn a::Shape>", None),
        ] {
            assert_eq!(principal_trait(name).as_deref(), expected, "{name}");
        }
    }

    #[test]
    fn traits_with_arguments() {
        assert!(may_be_one_trait("a::Fn<(u8)>", "a::Fn<(u8,)>"));
        assert!(may_be_one_trait("a::Visit<_>", "a::Visit<f32>"));
        assert!(may_be_one_trait("a::Fn", "a::Fn<()>"));
        assert!(!may_be_one_trait("a::Fn<(u8)>", "a::Fn<()>"));
        assert!(!may_be_one_trait("a::Visit<u8>", "a::Visit<f32>"));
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
