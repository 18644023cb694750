//! One line of styled text that is safe to print.

use std::fmt::{self, Display, Write};
use std::ops::Range;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::style::PLAIN;

/// Whether a terminal would act on `c` instead of showing it: a control character, a line
/// separator or a change of writing direction.
pub fn is_control(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line of styled text. Control characters are escaped on the way in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text {
    plain: String,
    styles: Vec<(Range<usize>, Style)>,
}

impl Text {
    pub fn styled(style: Style, content: impl Display) -> Self {
        Self::default().with(style, content)
    }

    /// Appends `content` in `style`.
    #[must_use]
    pub fn with(mut self, style: Style, content: impl Display) -> Self {
        let start = self.plain.len();
        // Writing to a string cannot fail.
        let _ = write!(Escaping(&mut self.plain), "{content}");
        if !style.is_plain() && self.plain.len() > start {
            self.styles.push((start..self.plain.len(), style));
        }
        self
    }

    /// Appends `content` without a style.
    #[must_use]
    pub fn plain(self, content: impl Display) -> Self {
        self.with(PLAIN, content)
    }

    #[must_use]
    pub fn append(mut self, other: &Self) -> Self {
        let shift = self.plain.len();
        self.plain.push_str(&other.plain);
        let shifted =
            |(at, style): &(Range<usize>, Style)| (at.start + shift..at.end + shift, *style);
        self.styles.extend(other.styles.iter().map(shifted));
        self
    }

    /// The text without its styles.
    pub fn as_str(&self) -> &str {
        &self.plain
    }

    /// How many columns of a terminal the text takes.
    pub fn width(&self) -> usize {
        if self.plain.is_ascii() { self.plain.len() } else { self.plain.width() }
    }

    /// The text with its styles as escape sequences.
    pub(super) fn colored(&self) -> impl Display {
        Colored(self)
    }
}

impl From<&str> for Text {
    fn from(content: &str) -> Self {
        Self::styled(PLAIN, content)
    }
}

impl From<&String> for Text {
    fn from(content: &String) -> Self {
        Self::styled(PLAIN, content)
    }
}

impl From<String> for Text {
    fn from(content: String) -> Self {
        Self::styled(PLAIN, content)
    }
}

struct Escaping<'a>(&'a mut String);

impl Write for Escaping<'_> {
    fn write_str(&mut self, content: &str) -> fmt::Result {
        if content.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            return self.0.write_str(content);
        }
        for c in content.chars() {
            if is_control(c) { self.0.extend(c.escape_default()) } else { self.0.push(c) }
        }
        Ok(())
    }
}

struct Colored<'a>(&'a Text);

impl Display for Colored<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Text { plain, styles } = self.0;
        let mut done = 0;
        for (at, style) in styles {
            write!(f, "{}{style}{}{style:#}", &plain[done..at.start], &plain[at.clone()])?;
            done = at.end;
        }
        f.write_str(&plain[done..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::style::GOOD;

    #[test]
    fn control_characters_are_escaped() {
        let text = Text::from("a\x1b[2J\n\u{9b}\u{202e}\x7fé");
        assert_eq!(text.as_str(), r"a\u{1b}[2J\n\u{9b}\u{202e}\u{7f}é");
    }

    #[test]
    fn styles_survive_appending() {
        let text = Text::from("a").append(&Text::styled(GOOD, "b").plain("c"));
        assert_eq!(text.colored().to_string(), "a\x1b[32mb\x1b[0mc");
    }
}
