//! C++ in excerpts, so that an error can be traced to its piece.

use crate::plan::support::Key;

/// Whole lines of C++, with the key of the piece that they belong to.
pub struct Excerpt {
    pub key: Option<Key>,
    pub text: String,
}

#[derive(Default)]
pub struct Listing(pub Vec<Excerpt>);

impl Listing {
    pub fn line(&mut self, key: Option<Key>, code: &str) {
        self.0.push(Excerpt { key, text: format!("{code}\n") });
    }

    pub fn paragraph(&mut self, key: Option<Key>, code: &str) {
        self.line(key, &format!("\n{code}"));
    }

    pub fn text(&self) -> String {
        self.0.iter().map(|excerpt| excerpt.text.as_str()).collect()
    }
}
