//! Strings, and vectors of numbers or strings. Their helpers are compiled into `vtabula`, where the
//! usual ones are one type for every module.

use vtabula_abi::support::{self, shared_symbol};

use super::checks::check_layout;
use super::classify::{Standard, standard};
use super::draft::Draft;
use super::model::{RuntimeContainer, Ty};
use super::support::Piece;
use crate::read::facts::{RecordId, Type};
use crate::read::request::Library;

/// How the class is declared, if it is one of these.
pub fn runtime_container(draft: &mut Draft<'_>, class: RecordId) -> Option<RuntimeContainer> {
    let facts = draft.cx.facts;
    let element = match standard(facts, class)? {
        Standard::String => None,
        Standard::Vector(element) if element.is_number() || is_string(draft, element) => {
            Some(draft.types.stored(element)?)
        }
        _ => return None,
    };
    // Most of those helpers are safe, and make an allocator.
    if !draft.cx.safety().trusts_policies(class) {
        return None;
    }
    let owner = draft.owner(class);
    check_layout(draft, &owner);
    let symbol =
        common_symbol(draft, class).unwrap_or_else(|| owner.members.internal_symbol("functions"));
    let piece =
        Piece::Container { symbol: symbol.clone(), class: owner.cpp, is_string: element.is_none() };
    draft.support.define(&symbol, piece).ok()?;
    Some(RuntimeContainer { symbol, element })
}

fn is_string(draft: &Draft<'_>, ty: &Type) -> bool {
    ty.record().is_some_and(|class| {
        standard(draft.cx.facts, class) == Some(Standard::String)
            && ty.extent.is_some()
            && draft.cx.safety().trusts_policies(class)
            && draft.types.existing(class).is_none()
    })
}

/// The symbol that other modules have for the class too, unless it is an unusual instance.
fn common_symbol(draft: &mut Draft<'_>, class: RecordId) -> Option<String> {
    let cx = draft.cx;
    let (facts, record) = (cx.facts, &cx.facts[class]);
    let library = match cx.request.features.library {
        Library::Libstdcxx => support::Library::Libstdcxx,
        Library::Libcxx => support::Library::Libcxx,
        Library::Other => cx.is_msvc().then_some(support::Library::Msvc)?,
    };
    let is_default = |policy: RecordId| {
        matches!(
            &*facts[policy].declaration.name.qualified(),
            "std::allocator" | "std::char_traits"
        )
    };
    if !record.template_arguments[1..].iter().all(|policy| policy.record().is_some_and(is_default))
    {
        return None;
    }
    let element = match standard(facts, class)? {
        Standard::Vector(element) => Some(match element.record() {
            Some(string) => common_symbol(draft, string).map(|_| "string".to_owned())?,
            None => draft.types.stored(element).as_ref().map(Ty::to_string)?,
        }),
        _ => None,
    };
    shared_symbol(library, element.as_deref(), record.extent()?.size, facts.target)
}
