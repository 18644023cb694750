//! Builds the corpus in a folder, and prints one line for each pair of libraries, for scoring.

use std::path::{PathBuf, absolute};

fn main() -> std::io::Result<()> {
    let folder =
        absolute(PathBuf::from(std::env::args_os().nth(1).expect("usage: build-corpus FOLDER")))?;
    let cases = diff_tests::cases();
    for pair in diff_tests::build(&cases, &folder) {
        let (toolchain, detail) = (pair.toolchain.name(), pair.detail.name());
        let truth = if pair.breaks { "break" } else { "compatible" };
        let (old, new) = (pair.old.display(), pair.new.display());
        println!("{}\t{toolchain}\t{detail}\t{truth}\t{old}\t{new}", pair.case.name);
    }
    Ok(())
}
