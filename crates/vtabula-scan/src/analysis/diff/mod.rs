//! Whether code that was built against one version of a library calls the right functions in
//! another.
//!
//! Each version is reduced to a [`Surface`], what callers can depend on, and [`diff`] compares
//! the two. What the files do not show is reported as [`Verdict::CannotTell`].

mod change;
mod compare;
mod exports;
mod policy;
mod rust;
mod surface;

pub use change::{Change, Diff, Kind, SlotChange, Totals, Verdict};
pub use policy::Policy;
pub use surface::Surface;

/// Why two files cannot be versions of one library.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Mismatch {
    /// They are in different file formats.
    #[error("they are in different file formats")]
    Format,
    /// The new one lacks an architecture that the old one has.
    #[error("they are for different processors")]
    Architecture,
    /// One is linked, and the other is object files, which export everything.
    #[error("one is linked and the other is not")]
    Kind,
    /// What could be read of one of them has no class, and some of it could not be read.
    #[error("too little of one of them could be read")]
    Unreadable,
}

/// Compares two files, given as one surface for each of their architectures.
///
/// ```no_run
/// use vtabula_scan::analysis::diff::{Policy, Surface, Verdict, diff};
/// use vtabula_scan::{Binary, Options, scan};
///
/// fn surfaces(path: &str) -> vtabula_scan::Result<Vec<Surface>> {
///     let binary = Binary::open(path)?;
///     let images = binary.images()?;
///     Ok(images.iter().map(|image| Surface::of(image, &scan(image, Options::default()))).collect())
/// }
///
/// let mut policy = Policy::default();
/// policy.ignore("zoo::detail::*");
/// let diff = diff(&surfaces("old/libzoo.so")?, &surfaces("new/libzoo.so")?, &policy)?;
/// for change in diff.changes.iter().filter(|change| change.verdict == Verdict::Break) {
///     println!("{}: {}", change.type_name, change.message);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the files are not for the same platform.
pub fn diff(old: &[Surface], new: &[Surface], policy: &Policy) -> Result<Diff, Mismatch> {
    let mut diff = Diff::default();
    for before in old {
        let after = new.iter().find(|after| after.architecture == before.architecture);
        let after = after.ok_or(Mismatch::Architecture)?;
        if before.format != after.format {
            return Err(Mismatch::Format);
        }
        if before.is_linked != after.is_linked {
            return Err(Mismatch::Kind);
        }
        if before.is_unreadable() || after.is_unreadable() {
            return Err(Mismatch::Unreadable);
        }
        let first = diff.changes.len();
        compare::classes(before, after, policy, &mut diff);
        diff.changes.extend(rust::compare(&before.rust, &after.rust, policy));
        for change in &mut diff.changes[first..] {
            change.architecture = (old.len() > 1).then_some(before.architecture);
        }
        diff.old += before.totals;
        diff.new += after.totals;
    }
    diff.conclude();
    Ok(diff)
}
