//! Has clang compile a draft of the support file, and notes the pieces that it rejects. So C++'s
//! rules of access, overloading and copying are never guessed at.

use crate::Error;
use crate::emit::cpp;
use crate::emit::listing::{Excerpt, Listing};
use crate::plan::Plan;
use crate::plan::support::{Findings, Key};
use crate::read::{Complaint, Headers};

/// Compiles the plan's support file and adds to `findings`. Tells whether it is good as it is.
pub fn verify(
    plan: &Plan,
    headers: &Headers<'_>,
    prefix: &str,
    findings: &mut Findings,
) -> Result<bool, Error> {
    let mut listing = cpp::draft_head();
    listing.0.extend(cpp::print(plan, "", prefix).0);
    listing.0.extend(cpp::questions(plan, prefix).0);
    let compiled = headers.compile(&(listing.text() + &cpp::mangling_probes(plan)))?;
    for &(class, _) in &plan.support.manglings {
        let probe = cpp::mangling_probe(class);
        if let Some((_, mangled)) =
            compiled.symbols.get(&probe).and_then(|symbol| symbol.split_once(&format!("{probe}P")))
        {
            findings.manglings.insert(class, mangled.to_owned());
        }
    }

    let keys = keys_by_line(&listing);
    let mut errors = compiled.errors;
    // A class that cannot be named has no mangling, which is no fault.
    errors.retain(|error| error.lines.first().is_none_or(|&line| line < keys.len()));
    let known = findings.rejected.len();
    let mut reject = |key: &Key, error: &Complaint| {
        let message = error.message.replace(&format!("{prefix}_"), "");
        findings.rejected.entry(key.clone()).or_insert(message);
        findings.rejected.len() > known
    };
    let mut has_learnt = false;
    for error in &errors {
        if let Some(key) = error.lines.iter().find_map(|&line| *keys.get(line)?) {
            has_learnt = reject(key, error);
        }
    }
    if !errors.is_empty() && !has_learnt {
        let Some((key, error)) = first_faulty(&listing, headers)? else {
            let reports: Vec<_> = errors.iter().map(|error| error.report.as_str()).collect();
            return Err(Error::Diagnostics(reports.join("\n")));
        };
        reject(key, &error);
    }
    Ok(errors.is_empty())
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
) -> Result<Option<(&'a Key, Complaint)>, Error> {
    let keyed =
        listing.0.iter().enumerate().filter_map(|(at, excerpt)| Some((at, excerpt.key.as_ref()?)));
    let keyed: Vec<_> = keyed.collect();
    // Compiles the first `count` pieces, and what must always be there.
    let error_within = |count: usize| -> Result<Option<Complaint>, Error> {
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
            Some(error) => (high, found) = (middle, Some(error)),
            None => low = middle + 1,
        }
    }
    Ok(found.and_then(|error| Some((keyed.get(high.checked_sub(1)?)?.1, error))))
}
