//! The names of Rust types, traits and methods.

use super::{namespace, outer_matches, split_top, top_level, without_arguments};

/// Splits `<Type as Trait>::rest`.
pub(crate) fn split_qualified(name: &str) -> Option<(&str, &str, &str)> {
    let (type_name, rest) = split_top(name.strip_prefix('<')?, " as ")?;
    let (interface, rest) = split_top(rest, ">::")?;
    Some((type_name, interface, rest))
}

/// Whether a type or trait belongs to the standard library.
pub fn is_standard_rust(name: &str) -> bool {
    matches!(namespace(name), Some("core" | "alloc" | "std"))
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

/// Whether two Rust names can be of one type, where `_` stands for any and defaulted parameters may
/// be left out.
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
            a = skip(a, b",;>)]");
            b = skip(b, b",;>)]");
            before = b'_';
        }
        match (a.chars().next(), b.chars().next()) {
            (None, None) => return true,
            (Some(x), Some(y)) if x == y => {
                a = &a[x.len_utf8()..];
                b = &b[x.len_utf8()..];
                before = x as u8;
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

#[cfg(test)]
mod tests {
    use super::*;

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
    fn traits() {
        assert_eq!(implemented_trait("<a::B<&'a u8> as c::D<e::F>>::g"), Some("c::D<e::F>"));
        assert_eq!(implemented_trait("c::D::g"), None);
    }
}
