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

/// One draft.
pub struct Support<'a> {
    findings: &'a Findings,
    pieces: Vec<(Option<String>, String)>,
    keys: HashSet<String>,
    standard_headers: BTreeSet<&'static str>,
    /// Declarations whose symbols show how a class is mangled.
    probes: Vec<String>,
}

/// A finished draft.
pub struct Draft {
    pub text: String,
    /// The first line of each piece, rising, and its key.
    starts: Vec<(u32, Option<String>)>,
    probes: Vec<String>,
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

    /// Adds code that must compile.
    pub fn push(&mut self, code: String) {
        self.pieces.push((None, code));
    }

    /// How the class `cpp` is mangled. It is known once a draft that asked has been checked.
    pub fn mangled(&mut self, key: &str, cpp: &str) -> Option<String> {
        self.probes.push(format!("void {key}_mangled({cpp}*);"));
        self.findings.manglings.get(key).cloned()
    }

    /// Adds the exception table `symbol`, whose `cast` knows `classes`, each by name and as C++.
    pub fn add_exceptions(&mut self, symbol: &str, classes: &[(String, String)]) {
        self.standard_headers.extend(["cstring", "exception", "stdexcept", "typeinfo"]);
        self.pieces.insert(0, (None, include_str!("exceptions.cpp").trim_end().to_owned()));
        self.push("inline const void* cast(void* handle, const char* name) {".to_owned());
        for (name, cpp) in classes {
            let name = crate::text::cpp_string(name);
            let code =
                format!("  if (!std::strcmp(name, {name})) return caught_as<{cpp}>(handle);");
            _ = self.add(&format!("catch {cpp}"), code);
        }
        self.push("  return nullptr;\n}".to_owned());
        self.push(format!(
            "extern \"C\" const Exceptions {symbol} = {{attempt, create, rethrow, release, cast}};"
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
        Draft { text, starts, probes: self.probes }
    }
}

impl Draft {
    /// Compiles the draft and adds to `findings`. Tells whether the draft is good as it is.
    pub fn check(&self, source: &Source, findings: &mut Findings) -> Result<bool, Error> {
        let text = format!("{}{}\n", self.text, self.probes.join("\n"));
        let first_probe = self.text.lines().count() as u32 + 1;
        let unit = source.parse(&text, &["-ferror-limit=0", "-ftemplate-backtrace-limit=0"])?;
        for probe in unit.root().children().into_iter().filter(|one| one.kind() == Kind::Function) {
            let name = probe.name();
            if let Some(key) = name.strip_suffix("_mangled")
                && let Some((_, class)) = probe.symbol().split_once(&format!("{name}P"))
            {
                findings.manglings.insert(key.to_owned(), class.to_owned());
            }
        }
        let mut errors = unit.errors();
        errors.retain(|error| main_line(error).is_none_or(|line| line < first_probe));
        let known = findings.rejected.len();
        for error in &errors {
            // An error within a template has a note at the line that used it.
            let mut lines = [error].into_iter().chain(&error.notes).filter_map(main_line);
            if let Some(key) = lines.find_map(|line| self.key_at(line)) {
                findings.rejected.entry(key.to_owned()).or_insert_with(|| error.message.clone());
            }
        }
        if !errors.is_empty() && findings.rejected.len() == known {
            return Err(report(&errors, &unit));
        }
        Ok(errors.is_empty())
    }

    fn key_at(&self, line: u32) -> Option<&str> {
        let after = self.starts.partition_point(|&(start, _)| start <= line);
        self.starts[..after].last()?.1.as_deref()
    }
}
