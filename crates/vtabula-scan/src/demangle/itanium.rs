//! What Itanium symbols tell beyond their text (Itanium C++ ABI, section 5.1.4).

use std::fmt;

use crate::model::{Adjustment, Thunk};

/// Substitutions let a short symbol spell a name of any length. Longer names stay mangled.
const LONGEST_NAME: usize = 1 << 16;

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > LONGEST_NAME { Err(fmt::Error) } else { Ok(()) }
    }
}

/// Demangles a symbol, or a type as RTTI names it.
pub(crate) fn demangle(symbol: &str) -> Option<String> {
    let mut text = Bounded(String::with_capacity(2 * symbol.len()));
    let parsed = cpp_demangle::Symbol::new(symbol).ok()?;
    parsed.structured_demangle(&mut text, &Default::default()).ok()?;
    Some(without_empty_packs(text.0))
}

/// The demangler writes a comma for an empty parameter pack: `Manager<Module, >`.
fn without_empty_packs(mut name: String) -> String {
    let is_empty_pack =
        |at: usize| matches!(name.as_bytes()[at..], [b',', b' ', b'>' | b')' | b',', ..]);
    if memchr::memchr_iter(b',', name.as_bytes()).any(is_empty_pack) {
        let parts = name.split(", ").filter(|part| !part.is_empty()).enumerate();
        let follows = |index, part: &str| index > 0 && !part.starts_with(['>', ')']);
        name =
            parts.flat_map(|(i, part)| [if follows(i, part) { ", " } else { "" }, part]).collect();
    }
    name
}

/// A symbol without the suffixes that compilers add to copies, such as `.localalias`.
pub(crate) fn without_suffix(symbol: &str) -> &str {
    symbol.split_once('.').map_or(symbol, |(name, _)| name)
}

/// The base and the complete class that a `_ZTC` symbol names.
pub(crate) fn construction(symbol: &str) -> Option<(String, String)> {
    let text = demangle(without_suffix(symbol))?;
    let (base, complete) = text.strip_prefix("construction vtable for ")?.split_once("-in-")?;
    Some((base.into(), complete.into()))
}

/// A thunk's adjustments, and the symbol of the function that it leads to.
pub(crate) fn thunk(symbol: &str) -> Option<(Thunk, String)> {
    let mut rest = symbol.strip_prefix("_ZT")?;
    let is_covariant = rest.starts_with('c');
    rest = &rest[usize::from(is_covariant)..];
    let this = call_offset(&mut rest)?;
    let result = if is_covariant { Some(call_offset(&mut rest)?) } else { None };
    Some((Thunk { this, result }, format!("_Z{rest}")))
}

fn call_offset(rest: &mut &str) -> Option<Adjustment> {
    let is_virtual = rest.starts_with('v');
    *rest = rest.strip_prefix(['h', 'v'])?;
    let fixed = number(rest)?;
    let virtual_offset = if is_virtual { Some(number(rest)?) } else { None };
    Some(Adjustment { fixed, virtual_offset })
}

fn number(rest: &mut &str) -> Option<i64> {
    let (digits, after) = rest.split_once('_')?;
    *rest = after;
    digits.replacen('n', "-", 1).parse().ok()
}
