//! Which of a callgrind profile's files is the one that the user named.

use vtabula_scan::analysis::calls::Code;

use crate::join::{self, ProfiledFile};
use crate::read::ObjectId;
use crate::read::callgrind::Object;
use crate::{Error, Program, Result};

/// With this many branches all in place, a file of another name is taken for a copy.
const BRANCHES_TO_IDENTIFY: usize = 8;
/// In bytes, on x86.
const LONGEST_INSTRUCTION: u64 = 15;

/// Callgrind records no build ID, so the code itself must agree with the profile.
pub fn identify(
    program: Program<'_, '_>,
    code: &Code<'_, '_>,
    objects: &[Object],
    files: &[ProfiledFile<'_>],
) -> Result<ObjectId> {
    let mut refusal = None;
    for file in files {
        let agreement = Agreement::of(code, &objects[file.id.0], file.id);
        let has_same_name = file.is_named_like(program.path);
        if agreement.holds() && (has_same_name || agreement.checked >= BRANCHES_TO_IDENTIFY) {
            return Ok(file.id);
        }
        if has_same_name {
            let (checked, wrong) =
                (agreement.checked, agreement.wrong_indirect + agreement.wrong_direct);
            let evidence = format!("the file lacks {wrong} of the {checked} branches that ran");
            refusal.get_or_insert(Error::OtherBuild { file: join::file_name(program), evidence });
        }
    }
    Err(refusal.unwrap_or_else(|| join::other_program(program, files)))
}

/// How many of an object's indirect branches and calls are, or are not, in the file.
struct Agreement {
    checked: usize,
    wrong_indirect: usize,
    wrong_direct: usize,
}

impl Agreement {
    fn of(code: &Code<'_, '_>, object: &Object, id: ObjectId) -> Self {
        let mut agreement = Self { checked: 0, wrong_indirect: 0, wrong_direct: 0 };
        for (&address, _) in object.branches.iter().filter(|(_, events)| events.indirect > 0) {
            agreement.checked += 1;
            agreement.wrong_indirect += usize::from(code.branch_at(address).is_none());
        }
        for (&address, destinations) in &object.calls {
            // A call through the PLT is recorded with the function at its end, and has its jump
            // counted.
            let is_indirect = object.branches.get(&address).is_some_and(|it| it.indirect > 0);
            let mut own = destinations.keys().filter(|to| to.object == id).peekable();
            if is_indirect || own.peek().is_none() {
                continue;
            }
            let agrees = match code.branch_at(address).and_then(|branch| branch.target) {
                Some(target) => own.any(|to| to.address == target),
                // Running on into the next function counts as a call.
                None => own.any(|to| to.address.0.wrapping_sub(address.0) <= LONGEST_INSTRUCTION),
            };
            agreement.checked += 1;
            agreement.wrong_direct += usize::from(!agrees);
        }
        agreement
    }

    /// One misplaced indirect branch may be the hot site. Among direct calls, callgrind makes up a
    /// few.
    fn holds(&self) -> bool {
        self.wrong_indirect == 0 && self.wrong_direct * 100 <= self.checked
    }
}
