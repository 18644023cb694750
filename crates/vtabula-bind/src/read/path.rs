//! The names that a user writes, in parts.

use crate::text::is_name_character;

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
        // The brackets in an operator's name close nothing, so the search starts after them.
        let (start, symbol_end) = find_operator(text).unwrap_or_else(|| {
            let start = start_of_last_name(text);
            (start, start)
        });
        let find = |wanted| Some(symbol_end + find_outermost(&text[symbol_end..], wanted)?);
        let signature = find('(').unwrap_or(text.len());
        // A conversion's name is a type, with its template arguments.
        let is_conversion = symbol_end > start && text[symbol_end..].starts_with(is_name_character);
        let arguments =
            find('<').filter(|&at| at < signature && !is_conversion).unwrap_or(signature);
        Self {
            scope: text[..start].trim_end_matches("::"),
            name: text[start..arguments].trim(),
            template_arguments: text[arguments..signature].trim(),
            signature: &text[signature..],
        }
    }

    /// `ns::C::f`
    pub fn qualified(&self) -> String {
        if self.scope.is_empty() {
            self.name.to_owned()
        } else {
            format!("{}::{}", self.scope, self.name)
        }
    }

    /// Whether it has template arguments or a signature, as the name of a template's instance must.
    pub fn has_arguments(&self) -> bool {
        !self.template_arguments.is_empty() || !self.signature.is_empty()
    }

    pub fn has_signature(&self, signature: &str) -> bool {
        self.signature.replace(' ', "") == signature.replace(' ', "")
    }

    /// The types between the signature's parentheses.
    pub fn parameters(&self) -> Vec<&'a str> {
        let list =
            self.signature.get(1..self.signature.rfind(')').unwrap_or(0)).unwrap_or_default();
        let ends = outermost(list).filter(|&(_, c)| c == ',').map(|(at, _)| at).chain([list.len()]);
        let mut parameters = Vec::new();
        let mut start = 0;
        for end in ends {
            parameters.push(list[start..end].trim());
            start = end + 1;
        }
        parameters.retain(|parameter| !parameter.is_empty());
        parameters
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

/// Where the word `operator` starts, and where a symbol with brackets after it ends.
fn find_operator(text: &str) -> Option<(usize, usize)> {
    const WORD: &str = "operator";
    let (start, _) = text.match_indices(WORD).find(|&(at, _)| {
        !text[..at].ends_with(is_name_character)
            && !text[at + WORD.len()..].starts_with(is_name_character)
    })?;
    let rest = text[start + WORD.len()..].trim_start();
    let symbol = OPERATORS.iter().find(|&symbol| rest.starts_with(symbol));
    Some((start, text.len() - rest.len() + symbol.map_or(0, |symbol| symbol.len())))
}

/// Where the `f` of `ns::C<a::B>::f(a::B)` starts.
fn start_of_last_name(text: &str) -> usize {
    let end = find_outermost(text, '(').unwrap_or(text.len());
    let last_colon = outermost(&text[..end]).filter(|&(_, c)| c == ':').last();
    last_colon.map_or(0, |(at, _)| at + 1)
}

fn find_outermost(text: &str, wanted: char) -> Option<usize> {
    outermost(text).find(|&(_, c)| c == wanted).map(|(at, _)| at)
}

/// Whether `text` can follow the headers without spoiling what comes after it.
pub fn can_be_probed(text: &str) -> bool {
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
    !name.is_empty() && can_be_probed(name) && outermost(name).all(is_in_a_name)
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
