//! The names that a user writes, in parts.

/// Each symbol that may follow `operator`, before any that it starts with.
const OPERATORS: [&str; 15] =
    ["()", "[]", "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">", "&&", "||"];

/// A name such as `ns::C::f<int>(double) const`.
#[derive(Debug, PartialEq)]
pub struct Path<'a> {
    /// `ns::C`
    pub scope: &'a str,
    /// `f`
    pub name: &'a str,
    /// `<int>`, or nothing.
    pub template_arguments: &'a str,
    /// `(double) const`, or nothing.
    pub signature: &'a str,
}

impl<'a> Path<'a> {
    pub fn of(text: &'a str) -> Self {
        let text = text.trim().trim_start_matches("::");
        let is_letter = |c: char| c.is_alphanumeric() || c == '_';
        let is_word = |&at: &usize| {
            !text[..at].ends_with(is_letter)
                && !text[at + "operator".len()..].starts_with(is_letter)
        };
        // The brackets in an operator's name close nothing, so the search starts after them.
        let (start, symbol_end) =
            match text.match_indices("operator").map(|(at, _)| at).find(is_word) {
                Some(start) => {
                    let rest = text[start + "operator".len()..].trim_start();
                    let symbol = OPERATORS.iter().find(|&symbol| rest.starts_with(symbol));
                    (start, text.len() - rest.len() + symbol.map_or(0, |symbol| symbol.len()))
                }
                None => {
                    let end =
                        outermost(text).find(|&(_, c)| c == '(').map_or(text.len(), |(at, _)| at);
                    let start = outermost(&text[..end])
                        .filter(|&(_, c)| c == ':')
                        .last()
                        .map_or(0, |(at, _)| at + 1);
                    (start, start)
                }
            };
        let find = |wanted| {
            outermost(&text[symbol_end..])
                .find(|&(_, c)| c == wanted)
                .map(|(at, _)| symbol_end + at)
        };
        let signature = find('(').unwrap_or(text.len());
        // A conversion's name is a type, with its template arguments.
        let is_conversion = symbol_end > start && text[symbol_end..].starts_with(is_letter);
        let arguments =
            find('<').filter(|&at| at < signature && !is_conversion).unwrap_or(signature);
        Self {
            scope: text[..start].trim_end_matches("::"),
            name: text[start..arguments].trim(),
            template_arguments: text[arguments..signature].trim(),
            signature: &text[signature..],
        }
    }

    pub fn has_signature(&self, signature: &str) -> bool {
        self.signature.replace(' ', "") == signature.replace(' ', "")
    }

    /// The types between the signature's parentheses.
    pub fn parameters(&self) -> Vec<&'a str> {
        let list =
            self.signature.get(1..self.signature.rfind(')').unwrap_or(0)).unwrap_or_default();
        let ends = outermost(list).filter(|&(_, c)| c == ',').map(|(at, _)| at).chain([list.len()]);
        let mut start = 0;
        let all = ends.map(|end| list[std::mem::replace(&mut start, end + 1)..end].trim());
        all.filter(|parameter| !parameter.is_empty()).collect()
    }

    /// What follows the signature's parentheses.
    pub fn qualifiers(&self) -> &'a str {
        self.signature.rsplit(')').next().unwrap_or_default()
    }

    pub fn is_const(&self) -> bool {
        self.qualifiers().contains("const")
    }

    /// Whether its name is that of its scope.
    pub fn is_constructor(&self) -> bool {
        !self.scope.is_empty() && Path::of(self.scope).name == self.name
    }
}

/// Whether `text` can follow the headers without spoiling what comes after it.
pub fn is_harmless(text: &str) -> bool {
    let count = |bracket| text.matches(bracket).count();
    text.chars().all(|c| c.is_alphanumeric() || " _:<>,*&-$()[]+=!/%^|~.".contains(c))
        && count('(') == count(')')
        && count('[') == count(']')
        && !text.contains("/*")
        && !text.contains("//")
}

/// Whether `name` may be that of a class or enum, such as `std::function<int(int)>`.
pub fn is_type_like(name: &str) -> bool {
    let is_in_a_name = |(_, c): (usize, char)| c.is_alphanumeric() || " _:<$".contains(c);
    !name.is_empty() && is_harmless(name) && outermost(name).all(is_in_a_name)
}

/// The characters outside all brackets, with the opening brackets themselves, and their positions.
fn outermost(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0usize;
    text.char_indices().filter(move |&(_, c)| {
        let is_outermost = depth == 0;
        match c {
            '<' | '(' | '[' => depth += 1,
            '>' | ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_outermost
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_splits_outside_its_brackets() {
        for parts in [
            ["", "f", "", ""],
            ["ns::C", "as", "<std::map<int, a::B>>", "(a::B) const"],
            ["std::function<int(a::B)>", "operator()", "", "(a::B)"],
            ["C", "operator[]", "<int>", "(int)"],
            ["ns", "operator<<", "", "(std::ostream &, int)"],
            ["C", "operator==", "<int>", ""],
            ["C", "operator std::vector<int>", "", "() const"],
            ["operators", "operator_of", "", ""],
        ] {
            let [scope, name, template_arguments, signature] = parts;
            let text = format!("{scope}::{name}{template_arguments}{signature}");
            assert_eq!(Path::of(&text), Path { scope, name, template_arguments, signature });
        }
        assert_eq!(
            Path::of("f(std::pair<int, int>, void (*)(int, int))").parameters(),
            ["std::pair<int, int>", "void (*)(int, int)"]
        );
    }
}
