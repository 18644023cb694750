//! Control Flow Guard, with which Windows checks the target of each indirect call.

use crate::Image;
use crate::image::GuardFunction;
use crate::model::Address;

const POINTERS: [(&str, GuardFunction); 4] = [
    ("guard_check_icall_fptr", GuardFunction::Check),
    ("guard_xfg_check_icall_fptr", GuardFunction::Check),
    ("guard_dispatch_icall_fptr", GuardFunction::Dispatch),
    ("guard_xfg_dispatch_icall_fptr", GuardFunction::Dispatch),
];

/// The guard that a symbol is the pointer to.
pub(super) fn named(symbol: &str) -> Option<GuardFunction> {
    let name = symbol.strip_prefix("__")?.trim_start_matches('_');
    POINTERS.iter().find(|(known, _)| *known == name).map(|&(_, guard)| guard)
}

/// The guard whose pointer the function at `address` does nothing but jump through.
pub(super) fn behind_thunk(
    image: &Image<'_>,
    pointers: &[(Address, GuardFunction)],
    address: Address,
) -> Option<GuardFunction> {
    let pointer = image.jump_slot(image.jump_target(address).unwrap_or(address))?;
    at(pointers, pointer)
}

/// The guard whose pointer is at `address`.
pub(super) fn at(pointers: &[(Address, GuardFunction)], address: Address) -> Option<GuardFunction> {
    pointers.iter().find(|&&(place, _)| place == address).map(|&(_, guard)| guard)
}
