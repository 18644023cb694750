//! Which functions never return. Unrelated code may follow a call to one.

use rustc_hash::FxHashSet;

use super::outline::Transfer;
use super::program::Program;
use crate::model::Address;

/// Parts of the names that runtimes have for such functions.
const NO_RETURN: [&str; 12] = [
    "__throw_",
    "__cxa_throw",
    "__cxa_rethrow",
    "__cxa_bad_",
    "__cxa_call_",
    "_call_terminate",
    "_ZSt9terminatev",
    "_Unwind_Resume",
    "__stack_chk_fail",
    "__assert_",
    "_CxxThrowException",
    "__glibcxx_assert_fail",
];

/// The lengths of a call on AArch64, of a direct one on x86, and of one through the GOT.
const CALL_LENGTHS: [u64; 3] = [4, 5, 6];

pub(crate) fn never_returns(symbol: &str) -> bool {
    matches!(symbol, "abort" | "exit") || NO_RETURN.iter().any(|part| symbol.contains(part))
}

/// The addresses that calls which never return go to, as far as a function ends in such a call.
pub(super) fn no_return_targets(program: &Program<'_, '_>) -> FxHashSet<Address> {
    let (mut called_last, mut instructions) = (FxHashSet::default(), Vec::new());
    for function in program.image.functions() {
        called_last.extend(CALL_LENGTHS.into_iter().filter_map(|length| {
            let start = function.end.checked_sub(length)?;
            program.outline(start..start + 1, &mut instructions);
            let last = instructions.first()?;
            let Transfer::Call(target) = last.transfer else { return None };
            (last.next == function.end).then_some(target)
        }));
    }
    // Any call may be the last one, if the compiler was told that what follows is unreachable.
    called_last.retain(|&target| {
        let callee = program.callee(target);
        let Some(function) = program.image.function_at(callee).filter(|it| it.start == callee)
        else {
            return program.names_at(callee).any(never_returns);
        };
        program.outline(function.clone(), &mut instructions);
        instructions.iter().all(|instruction| match instruction.transfer {
            Transfer::Jump(to) => function.contains(&to),
            transfer => !matches!(transfer, Transfer::Return | Transfer::IndirectJump),
        })
    });
    called_last
}
