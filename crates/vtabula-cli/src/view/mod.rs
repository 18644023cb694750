//! The scanner's model, rearranged for showing.

pub mod hierarchy;
pub mod methods;
pub mod search;

use clap::ValueEnum;
use vtabula_scan::model::{Language, Vtable};

/// The names that find a table: its types, and in Rust its traits.
pub fn names_of(table: &Vtable) -> impl Iterator<Item = &str> {
    let is_rust = table.language == Language::Rust;
    let pairs = table
        .identities()
        .map(move |(type_name, interface)| [type_name, interface.filter(|_| is_rust)]);
    pairs.flatten().flatten().map(|name| &**name)
}

// The option that narrows a command to one language.
#[derive(Clone, Copy, Default, clap::Args)]
pub struct LanguageFilter {
    /// Show only this language
    #[arg(short, long, alias = "lang", ignore_case = true)]
    language: Option<Choice>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Choice {
    Rust,
    #[value(name = "c++", alias = "cpp")]
    Cpp,
}

impl LanguageFilter {
    pub fn admits(self, language: Language) -> bool {
        matches!(
            (self.language, language),
            (None, _) | (Some(Choice::Rust), Language::Rust) | (Some(Choice::Cpp), Language::Cpp)
        )
    }

    /// What may be of either language passes only if none is chosen.
    pub fn admits_unsure(self, language: Option<Language>) -> bool {
        language.map_or(self.language.is_none(), |language| self.admits(language))
    }
}
