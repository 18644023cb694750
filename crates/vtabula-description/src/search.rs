//! Searches a file's bytes.

use std::io::BufRead;

/// Where `needle` starts in `file`. It is fastest if the first byte is a rare one.
///
/// `std` finds that byte with code that is optimized in a debug build too. The crate memchr is not,
/// and would add a twentieth to a clean build.
pub fn occurrences<'a>(file: &'a [u8], needle: &'a str) -> impl Iterator<Item = usize> + 'a {
    let (needle, mut rest) = (needle.as_bytes(), file);
    std::iter::from_fn(move || {
        while rest.skip_until(*needle.first()?).ok()? > 0 {
            let start = file.len() - rest.len() - 1;
            if file[start..].starts_with(needle) {
                return Some(start);
            }
        }
        None
    })
}
