//! Has clang compile a draft of the support file, and notes the pieces that it rejects. So C++'s
//! rules of access, overloading and copying are never guessed at.

use std::collections::HashSet;

use crate::Error;
use crate::emit::cpp;
use crate::emit::listing::{Excerpt, Listing};
use crate::plan::Plan;
use crate::plan::support::{Findings, Key, Piece};
use crate::read::{CompileError, Compiled, Headers};

/// Compiles one draft after another.
pub struct Verifier<'a> {
    headers: &'a Headers<'a>,
    prefix: &'a str,
    pub findings: Findings,
    /// The pieces that are known to compile.
    proven: HashSet<PieceVersion>,
    has_compiled: bool,
}

/// A piece, with its text unless the key says all. That of a check holds its number, which may change.
type PieceVersion = (Key, Option<String>);

fn piece_version(excerpt: &Excerpt) -> Option<PieceVersion> {
    let key = excerpt.key.clone()?;
    let text = (!matches!(key, Key::Check(_))).then(|| excerpt.text.clone());
    Some((key, text))
}

impl<'a> Verifier<'a> {
    pub fn new(headers: &'a Headers<'a>, prefix: &'a str) -> Self {
        Self {
            headers,
            prefix,
            findings: Findings::default(),
            proven: HashSet::new(),
            has_compiled: false,
        }
    }

    /// Tells whether the plan is known to be good. If not, compiles it and adds to the findings.
    pub fn accepts(&mut self, plan: &Plan) -> Result<bool, Error> {
        let mut listing = cpp::draft_head();
        listing.0.extend(cpp::print(plan, "", self.prefix).0);
        listing.0.extend(cpp::questions(plan, self.prefix).0);
        let versions: Vec<_> = listing.0.iter().filter_map(piece_version).collect();
        if self.has_compiled && versions.iter().all(|one| self.proven.contains(one)) {
            return Ok(true);
        }
        self.has_compiled = true;
        let compiled = self.headers.compile(&(listing.text() + &cpp::mangling_probes(plan)))?;
        self.note_manglings(plan, &compiled);

        let keys = keys_by_line(&listing);
        let mut errors = compiled.errors;
        // A class that cannot be named has no mangling, which is no fault.
        errors.retain(|error| error.lines.first().is_none_or(|&line| line < keys.len()));
        self.reject(&errors, &keys, &listing)?;
        if errors.iter().all(|error| hides_no_other(error, &keys, plan)) {
            let accepted =
                versions.into_iter().filter(|(key, _)| !self.findings.rejected.contains_key(key));
            self.proven.extend(accepted);
        }
        Ok(false)
    }

    fn note_manglings(&mut self, plan: &Plan, compiled: &Compiled) {
        for &(class, _) in &plan.support.manglings {
            let probe = cpp::mangling_probe(class);
            if let Some((_, mangled)) = compiled
                .symbols
                .get(&probe)
                .and_then(|symbol| symbol.split_once(&format!("{probe}P")))
            {
                self.findings.manglings.insert(class, mangled.to_owned());
            }
        }
    }

    /// Notes the piece of each error. If there are errors, at least one piece is new among them.
    fn reject(
        &mut self,
        errors: &[CompileError],
        keys: &[Option<&Key>],
        listing: &Listing,
    ) -> Result<(), Error> {
        let known = self.findings.rejected.len();
        for error in errors {
            if let Some(key) = error.lines.iter().find_map(|&line| *keys.get(line)?) {
                self.reject_piece(key, error);
            }
        }
        if !errors.is_empty() && self.findings.rejected.len() == known {
            let Some((key, error)) = first_faulty(listing, self.headers)? else {
                let reports: Vec<_> = errors.iter().map(|error| error.report.as_str()).collect();
                return Err(Error::Diagnostics(reports.join("\n")));
            };
            self.reject_piece(key, &error);
        }
        Ok(())
    }

    fn reject_piece(&mut self, key: &Key, error: &CompileError) {
        let message = error.message.replace(&format!("{}_", self.prefix), "");
        self.findings.rejected.entry(key.clone()).or_insert(message);
    }
}

/// Whether an error lies in a piece that no other uses. Clang reports one within a template only for
/// its first use, and none for a use of what it has rejected.
fn hides_no_other(error: &CompileError, keys: &[Option<&Key>], plan: &Plan) -> bool {
    let is_shim = |key: &Key| {
        let mut pieces = plan.support.pieces.iter();
        pieces.any(|(own, piece)| own.as_ref() == Some(key) && matches!(piece, Piece::Shim { .. }))
    };
    let key = error.lines.first().filter(|_| error.is_in_text).and_then(|&line| keys[line]);
    key.is_some_and(|key| matches!(key, Key::Question(_) | Key::Check(_)) || is_shim(key))
}

fn keys_by_line(listing: &Listing) -> Vec<Option<&Key>> {
    listing
        .0
        .iter()
        .flat_map(|excerpt| excerpt.text.lines().map(|_| excerpt.key.as_ref()))
        .collect()
}

/// Finds by halving the first piece that does not compile, and its error. Clang does not say which
/// one it is when an implicit member fails to instantiate a template.
fn first_faulty<'a>(
    listing: &'a Listing,
    headers: &Headers<'_>,
) -> Result<Option<(&'a Key, CompileError)>, Error> {
    let keyed =
        listing.0.iter().enumerate().filter_map(|(at, excerpt)| Some((at, excerpt.key.as_ref()?)));
    let keyed: Vec<_> = keyed.collect();
    // Compiles the first `count` pieces, and what must always be there.
    let error_within = |count: usize| -> Result<Option<CompileError>, Error> {
        let end = keyed.get(count).map_or(usize::MAX, |&(at, _)| at);
        let kept =
            listing.0.iter().enumerate().filter(|(at, excerpt)| *at < end || excerpt.key.is_none());
        let text: String = kept.map(|(_, Excerpt { text, .. })| text.as_str()).collect();
        Ok(headers.compile(&text)?.errors.into_iter().next())
    };
    let (mut low, mut high, mut found) = (0, keyed.len() + 1, None);
    while low < high {
        let middle = low.midpoint(high);
        match error_within(middle)? {
            Some(error) => {
                high = middle;
                found = Some(error);
            }
            None => low = middle + 1,
        }
    }
    // `high` pieces are the fewest that fail, so the last of them is at fault.
    let last = keyed[..high.min(keyed.len())].last();
    Ok(last.map(|&(_, key)| key).zip(found))
}
