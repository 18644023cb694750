//! What MSVC symbols tell beyond their text.

use msvc_demangler::{DemangleFlags, FuncClass, Operator, Type};

use crate::model::{Adjustment, Thunk};

/// The compiler replaces longer symbols with a hash.
const LONGEST_SYMBOL: usize = 4096;
/// The demangler recurses without a limit, so longer symbols than this get a stack of their own.
const LONGEST_ON_ANY_STACK: usize = 160;
const STACK_PER_BYTE: usize = 16 << 10;
/// The demangler copies what a back reference refers to, and those copies can multiply.
const MOST_COPIES: u64 = 1 << 14;

/// Runs `work`, which demangles `symbol`, unless that could exhaust the stack or the memory.
pub(crate) fn guarded<T: Send>(symbol: &str, work: impl FnOnce() -> Option<T> + Send) -> Option<T> {
    if symbol.len() > LONGEST_SYMBOL || most_copies(symbol) > MOST_COPIES {
        return None;
    }
    if symbol.len() <= LONGEST_ON_ANY_STACK {
        return work();
    }
    let thread = std::thread::Builder::new().stack_size(symbol.len() * STACK_PER_BYTE);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).ok()?.join().ok()?)
}

/// An estimate of how often one part can be copied. Back references are digits, and multiply from
/// one template or function type to the next; a single one in each is the common `std::`.
fn most_copies(symbol: &str) -> u64 {
    let references = |level: &str| {
        let follows_code = |pair: &&[u8]| pair[1].is_ascii_digit() && !pair[0].is_ascii_lowercase();
        let codes = level
            .split('@')
            .filter(|part| !part.starts_with("<lambda") && !part.starts_with("?A0x"));
        codes
            .map(|part| {
                let leading = part.starts_with(|c: char| c.is_ascii_digit());
                part.as_bytes().windows(2).filter(follows_code).count() + usize::from(leading)
            })
            .sum::<usize>() as u64
    };
    let levels = symbol.split("@@").flat_map(|level| level.split("@Z"));
    levels.fold(1, |copies, level| copies.saturating_mul(references(level).max(1)))
}

fn flags() -> DemangleFlags {
    DemangleFlags::NO_ACCESS_SPECIFIERS
        | DemangleFlags::NO_FUNCTION_RETURNS
        | DemangleFlags::NO_MEMBER_TYPE
        | DemangleFlags::NO_MS_KEYWORDS
        | DemangleFlags::NO_CLASS_TYPE
        | DemangleFlags::SPACE_AFTER_COMMA
        | DemangleFlags::HUG_TYPE
}

pub(crate) fn demangle(symbol: &str) -> Option<String> {
    let text = guarded(symbol, || msvc_demangler::demangle(symbol, flags()).ok())?;
    // The other ABI's spelling, so that one name finds a method in both.
    let text = text.trim().replace("(void)", "()").replace(")const", ") const");
    Some(text.replace("`anonymous namespace'", "(anonymous namespace)"))
}

/// Whether this is a vftable's symbol. `??_S` is a DLL's own copy of one that it imports.
pub(crate) fn is_vftable(symbol: &str) -> bool {
    symbol.starts_with("??_7") || symbol.starts_with("??_S")
}

/// The class of a vftable's symbol, and the base that the table is for if the class has several.
pub(crate) fn vftable(symbol: &str) -> Option<(String, Option<String>)> {
    let text = demangle(&format!("??_7{}", symbol.get(4..)?))?;
    let (class, rest) = text.trim_start_matches("const ").rsplit_once("::`vftable'")?;
    let base = rest.strip_prefix("{for `").and_then(|base| base.strip_suffix("'}"));
    Some((class.into(), base.map(Into::into)))
}

/// The class that a type descriptor's name, such as `.?AUDog@@`, stands for.
pub(crate) fn class(descriptor_name: &str) -> Option<String> {
    Some(vftable(&format!("??_7{}6B@", descriptor_name.get(4..)?))?.0)
}

/// Whether this is the symbol of a virtual function.
pub(crate) fn is_virtual(symbol: &str) -> bool {
    let kind = guarded(symbol, || match msvc_demangler::parse(symbol).ok()?.symbol_type {
        Type::MemberFunction(kind, ..) => Some(kind),
        _ => None,
    });
    kind.is_some_and(|kind| kind.contains(FuncClass::VIRTUAL))
}

/// Whether this is the scalar or the vector deleting destructor.
pub(crate) fn is_deleting_destructor(symbol: &str) -> bool {
    symbol.starts_with("??_G") || symbol.starts_with("??_E")
}

/// A thunk's adjustment, and the symbol of the function that it leads to.
///
/// The demangler drops the adjustment, which follows the qualified name. That name ends at the
/// first `@` up to which the symbol parses as the name of a variable.
pub(crate) fn thunk(symbol: &str) -> Option<(Thunk, String)> {
    symbol.match_indices('@').find_map(|(at, _)| {
        let (name, mut rest) = symbol.split_at(at + 1);
        let this = adjustment(&mut rest)?;
        let variable = format!("{name}3HA");
        let is_name = guarded(&variable, || {
            let parsed = msvc_demangler::parse(&variable).ok()?;
            let is_vcall = parsed.symbol.name == msvc_demangler::Name::Operator(Operator::VCall);
            Some(matches!(parsed.symbol_type, Type::Var(..)) && !is_vcall)
        });
        is_name?.then(|| (Thunk { this, result: None }, format!("{name}U{rest}")))
    })
}

fn adjustment(rest: &mut &str) -> Option<Adjustment> {
    let (code, numbers) = match rest.as_bytes() {
        [b'G' | b'H' | b'O' | b'P' | b'W' | b'X', ..] => (1, 1),
        [b'$', b'0'..=b'5', ..] => (2, 2),
        [b'$', b'R', b'0'..=b'5', ..] => (3, 4),
        _ => return None,
    };
    *rest = &rest[code..];
    let numbers: Vec<i32> = (0..numbers).map(|_| number(rest)).collect::<Option<_>>()?;
    Some(match numbers[..] {
        [_, _, vtordisp, fixed] => {
            Adjustment { fixed: fixed.into(), virtual_offset: Some(vtordisp.into()) }
        }
        [vtordisp, fixed] => {
            Adjustment { fixed: -i64::from(fixed), virtual_offset: Some(vtordisp.into()) }
        }
        _ => Adjustment { fixed: -i64::from(numbers[0]), virtual_offset: None },
    })
}

/// A digit stands for itself plus one; other numbers are hexadecimal in `A` to `P`, up to an `@`.
fn number(rest: &mut &str) -> Option<i32> {
    let sign = if rest.starts_with('?') { -1 } else { 1 };
    let text = rest.trim_start_matches('?');
    let (value, after) = match text.as_bytes().first()? {
        digit @ b'0'..=b'9' => (u32::from(digit - b'0') + 1, &text[1..]),
        _ => {
            let (letters, after) = text.split_once('@')?;
            let add_letter = |value: u32, letter: u8| {
                (b'A'..=b'P').contains(&letter).then(|| value << 4 | u32::from(letter - b'A'))
            };
            (letters.bytes().try_fold(0, add_letter)?, after)
        }
    };
    *rest = after;
    Some((value as i32).wrapping_mul(sign))
}
