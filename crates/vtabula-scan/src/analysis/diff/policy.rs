//! What the user knows of the library, and the files do not say.

use wildmatch::WildMatchPattern;

/// No character but `*` is special: C++ names are full of punctuation.
type Pattern = WildMatchPattern<'*', '\0'>;

/// Which types count, and how. Each setting takes a qualified name, in which `*` matches anything.
#[derive(Debug, Clone, Default)]
pub struct Policy {
    ignored: Vec<Pattern>,
    public: Vec<Pattern>,
    sealed: Vec<Pattern>,
}

impl Policy {
    /// Leaves out types that no caller uses.
    pub fn ignore(&mut self, pattern: &str) {
        self.ignored.push(Pattern::new(pattern));
    }

    /// Says that callers use these classes, though the library does not export them.
    pub fn assume_public(&mut self, pattern: &str) {
        self.public.push(Pattern::new(pattern));
    }

    /// Says that no caller derives from these classes.
    pub fn assume_final(&mut self, pattern: &str) {
        self.sealed.push(Pattern::new(pattern));
    }

    /// The patterns of [`assume_public`](Self::assume_public) that fit no class of `surfaces`.
    pub fn unmatched(&self, surfaces: &[super::Surface]) -> Vec<String> {
        let classes = || surfaces.iter().flat_map(|surface| &surface.classes);
        let unmatched = |pattern: &&Pattern| !classes().any(|class| pattern.matches(&class.name));
        self.public.iter().filter(unmatched).map(Pattern::to_string).collect()
    }

    pub(super) fn ignores(&self, name: &str) -> bool {
        self.ignored.iter().any(|pattern| pattern.matches(name))
    }

    pub(super) fn is_public(&self, name: &str) -> bool {
        self.public.iter().any(|pattern| pattern.matches(name))
    }

    pub(super) fn is_final(&self, name: &str) -> bool {
        self.sealed.iter().any(|pattern| pattern.matches(name))
    }
}
