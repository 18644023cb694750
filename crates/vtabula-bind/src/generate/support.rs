//! The support file. It is built from pieces, so that clang can compile a draft and the pieces that
//! it rejects can be left out of the next.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::Error;
use crate::clang::Kind;
use crate::source::{Source, main_line, report};

const WARNINGS: &str = r#"#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
#endif
#ifdef __clang__
#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
#endif"#;

/// What compiling the drafts has shown.
#[derive(Default)]
pub struct Findings {
    /// The key of each rejected piece, and clang's error.
    rejected: HashMap<String, String>,
    /// Itanium manglings of classes, by key.
    manglings: HashMap<String, String>,
}

impl Findings {
    pub fn is_rejected(&self, key: &str) -> bool {
        self.rejected.contains_key(key)
    }
}

/// One draft.
pub struct Support<'a> {
    findings: &'a Findings,
    pieces: Vec<(Option<String>, String)>,
    keys: HashSet<String>,
    standard_headers: BTreeSet<&'static str>,
    /// Declarations whose symbols show how a class is mangled.
    probes: Vec<String>,
    /// Assertions that only clang can compile, one line each.
    questions: BTreeSet<String>,
}

/// A finished draft.
pub struct Draft {
    pub text: String,
    /// The first line of each piece, rising, and its key.
    starts: Vec<(u32, Option<String>)>,
    /// What follows the text when clang checks it. The questions come first, as pieces.
    appendix: String,
    first_probe: u32,
}

impl<'a> Support<'a> {
    pub fn new(findings: &'a Findings) -> Self {
        let standard_headers = ["cstddef", "cstdio", "cstdlib", "new"].into();
        Self {
            findings,
            pieces: Vec::new(),
            keys: HashSet::new(),
            standard_headers,
            probes: Vec::new(),
            questions: BTreeSet::new(),
        }
    }

    /// Adds a piece unless it is there, or gives the reason why an earlier draft's was rejected.
    pub fn add(&mut self, key: &str, code: String) -> Result<(), String> {
        if let Some(error) = self.findings.rejected.get(key) {
            return Err(error.clone());
        }
        if self.keys.insert(key.to_owned()) {
            self.pieces.push((Some(key.to_owned()), code));
        }
        Ok(())
    }

    /// As [`add`](Self::add), for an assertion that is checked and then left out of the file.
    pub fn confirm(&mut self, assertion: String) -> Result<(), String> {
        if let Some(error) = self.findings.rejected.get(&assertion) {
            return Err(error.clone());
        }
        self.questions.insert(assertion);
        Ok(())
    }

    /// Adds code that must compile.
    pub fn push(&mut self, code: String) {
        self.pieces.push((None, code));
    }

    /// How the class `cpp` is mangled. It is known once a draft that asked has been checked.
    pub fn mangled(&mut self, key: &str, cpp: &str) -> Option<String> {
        self.probes.push(format!("void {key}_0mangled({cpp}*);"));
        self.findings.manglings.get(key).cloned()
    }

    /// Adds the exception table `symbol`, whose `cast` knows `classes`, each by name and as C++.
    pub fn add_exceptions(&mut self, symbol: &str, classes: &[(String, String)]) {
        self.standard_headers.extend(["cstring", "exception", "stdexcept", "typeinfo"]);
        self.pieces.insert(0, (None, include_str!("exceptions.cpp").trim_end().to_owned()));
        self.push("inline const void* vtabula_cast(void* handle, const char* name) {".to_owned());
        for (name, cpp) in classes {
            let name = crate::text::cpp_string(name);
            let code = format!(
                "  if (!std::strcmp(name, {name}))\n    \
                 if (const void* object = vtabula_caught_as<{cpp}>(handle)) return object;"
            );
            _ = self.add(&format!("catch {cpp} as {name}"), code);
        }
        self.push("  return nullptr;\n}".to_owned());
        self.push(format!(
            "extern \"C\" const vtabula_exceptions {symbol} = {{\n  vtabula_attempt, vtabula_create, \
             vtabula_rethrow, vtabula_release, vtabula_cast}};"
        ));
    }

    /// `head` is all that comes before the standard headers, and `guard` what follows them.
    pub fn finish(self, head: &str, guard: &str, namespace: &str) -> Draft {
        let includes: String =
            self.standard_headers.iter().map(|name| format!("#include <{name}>\n")).collect();
        let abi = match self.standard_headers.contains("exception") {
            true => "#ifndef _MSC_VER\n#include <cxxabi.h>\n#endif\n",
            false => "",
        };
        let prelude = include_str!("prelude.cpp");
        let mut text = format!(
            "{head}\n{includes}{abi}\n{guard}{WARNINGS}\n\nnamespace {namespace} {{\n\n{prelude}"
        );
        let mut starts = Vec::new();
        let mut line = text.lines().count() as u32 + 1;
        for (key, code) in self.pieces {
            let gap = if code.starts_with(' ') { "" } else { "\n" };
            let code = format!("{gap}{code}\n");
            starts.push((line, key));
            line += code.lines().count() as u32;
            text += &code;
        }
        starts.push((line, None));
        text += &format!("\n}}  // namespace {namespace}\n");

        let mut appendix = format!("namespace {namespace} {{\n");
        line = text.lines().count() as u32 + 2;
        for question in self.questions {
            appendix += &format!("{question}\n");
            starts.push((line, Some(question)));
            line += 1;
        }
        appendix += &format!("}}\nusing namespace {namespace};\n{}\n", self.probes.join("\n"));
        Draft { text, starts, appendix, first_probe: line }
    }
}

impl Draft {
    /// Compiles the draft and adds to `findings`. Tells whether the draft is good as it is.
    pub fn check(&self, source: &Source, findings: &mut Findings) -> Result<bool, Error> {
        let text = format!("{}{}", self.text, self.appendix);
        let unit = source.parse(&text, &["-ferror-limit=0", "-ftemplate-backtrace-limit=0"])?;
        for probe in unit.root().children().into_iter().filter(|one| one.kind() == Kind::Function) {
            let name = probe.name();
            if let Some(key) = name.strip_suffix("_0mangled")
                && let Some((_, class)) = probe.symbol().split_once(&format!("{name}P"))
            {
                findings.manglings.insert(key.to_owned(), class.to_owned());
            }
        }
        let mut errors = unit.errors();
        errors.retain(|error| main_line(error).is_none_or(|line| line < self.first_probe));
        let known = findings.rejected.len();
        for error in &errors {
            // An error within a template has a note at the line that used it.
            let mut lines = [error].into_iter().chain(&error.notes).filter_map(main_line);
            if let Some(key) = lines.find_map(|line| self.key_at(line)) {
                findings.rejected.entry(key.to_owned()).or_insert_with(|| error.message.clone());
            }
        }
        if !errors.is_empty() && findings.rejected.len() == known {
            let (key, error) = self.first_faulty(source)?.ok_or_else(|| report(&errors, &unit))?;
            findings.rejected.insert(key.to_owned(), error);
        }
        Ok(errors.is_empty())
    }

    /// Finds by halving the first piece that does not compile, and its error. Clang does not say
    /// which one it is when an implicit member fails to instantiate a template.
    fn first_faulty(&self, source: &Source) -> Result<Option<(&str, String)>, Error> {
        let pieces: Vec<_> =
            self.starts.iter().filter_map(|(line, key)| Some((*line, key.as_deref()?))).collect();
        // Compiles the first `count` pieces, and what must always be there.
        let error_within = |count: usize| -> Result<Option<String>, Error> {
            let end = pieces.get(count).map_or(u32::MAX, |&(line, _)| line);
            let lines = (1..).zip(self.text.lines());
            let kept = lines.filter(|&(line, _)| line < end || self.key_at(line).is_none());
            let text = kept.map(|(_, text)| text).collect::<Vec<_>>().join("\n");
            Ok(source.parse(&text, &[])?.errors().into_iter().next().map(|error| error.message))
        };
        let (mut low, mut high, mut found) = (0, pieces.len() + 1, None);
        while low < high {
            let middle = low.midpoint(high);
            match error_within(middle)? {
                Some(error) => (high, found) = (middle, Some(error)),
                None => low = middle + 1,
            }
        }
        Ok(found.and_then(|error| Some((pieces.get(high.checked_sub(1)?)?.1, error))))
    }

    fn key_at(&self, line: u32) -> Option<&str> {
        let after = self.starts.partition_point(|&(start, _)| start <= line);
        self.starts[..after].last()?.1.as_deref()
    }
}
