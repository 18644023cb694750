//! What two files leave open about all their classes.

use crate::analysis::diff::{Diff, Policy, Surface};
use crate::analysis::words::listed;

pub(super) fn add(
    before: &Surface,
    after: &Surface,
    policy: &Policy,
    unknown_returns: bool,
    diff: &mut Diff,
) {
    let has_cpp = before.exports.has_cpp || before.classes.iter().any(|class| !class.imported);
    let lacking = match (before.described, after.described) {
        (true, true) => None,
        (true, false) => Some("the new file has"),
        (false, true) => Some("the old file has"),
        (false, false) => Some("the files have"),
    };
    if unknown_returns {
        let cause = match lacking {
            Some(lacking) => format!("{lacking} no debug information"),
            None => "the debug information leaves out some classes".to_owned(),
        };
        diff.limit(format!("return types: the symbols do not give them all, and {cause}"));
    }
    if let Some(lacking) = lacking.filter(|_| has_cpp) {
        diff.limit(format!(
            "interfaces that the library only calls: it holds no table for them, and {lacking} no \
             debug information"
        ));
    }
    let opaque: Vec<&str> =
        before.opaque.iter().map(|name| &**name).filter(|name| !policy.ignores(name)).collect();
    if !opaque.is_empty() {
        diff.limit(format!(
            "classes that exported functions take or return, but the debug information does not \
             describe: {}",
            listed(opaque)
        ));
    }
    if before.incomplete || after.incomplete {
        diff.limit("whatever is in the parts of the files that could not be read".to_owned());
    }
}
