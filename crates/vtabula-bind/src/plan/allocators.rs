//! Which `operator new` and `operator delete` serve a class.

use super::support::{Findings, Key};
use crate::read::facts::{AllocationOperator, Allocator, AllocatorExtra, Facts, RecordId};

pub enum AllocatorChoice<'a> {
    Global,
    /// The class's overload with these parameters. A protected one is reached through a derived class.
    Own {
        extras: &'a [AllocatorExtra],
        is_protected: bool,
    },
    Forbidden,
}

/// What Rust calls where C++ would write `new` or `delete`.
pub fn choose_allocator<'a>(
    facts: &'a Facts,
    findings: &Findings,
    class: RecordId,
    operator: AllocationOperator,
) -> AllocatorChoice<'a> {
    let declared = overloads(facts, class, operator);
    let is_overaligned =
        facts[class].extent().is_some_and(|extent| extent.align > 2 * facts.target.pointer_size());
    // C++ prefers the form that takes an alignment only for an over-aligned class.
    let is_misfit =
        |extras: &[AllocatorExtra]| extras.contains(&AllocatorExtra::Alignment) != is_overaligned;
    let forms = declared.iter().filter_map(|one| one.extras.as_deref());
    let best = forms.min_by_key(|extras| (is_misfit(extras), extras.len()));
    let is_accepted = |is_protected| {
        !findings.rejected.contains_key(&Key::Allocator { class, operator, is_protected })
    };
    match best {
        Some(extras) if is_accepted(false) => AllocatorChoice::Own { extras, is_protected: false },
        Some(extras) if is_accepted(true) => AllocatorChoice::Own { extras, is_protected: true },
        // Memory that the global `operator delete` frees may come from the global `operator new`.
        _ if declared.is_empty()
            || overloads(facts, class, AllocationOperator::Delete).is_empty() =>
        {
            AllocatorChoice::Global
        }
        _ => AllocatorChoice::Forbidden,
    }
}

/// Whether the runtime can allocate the class without asking the support file. On 32-bit x86 Linux
/// it cannot tell whether an alignment of 16 takes the aligned form: GCC and clang differ.
pub fn is_allocated_as_usual(facts: &Facts, class: RecordId) -> bool {
    let is_disputed = facts.target == vtabula_abi::Target::I686_LINUX
        && facts[class].extent().is_some_and(|it| it.align == 16);
    !is_disputed && facts.ancestors(class).into_iter().all(|one| facts[one].allocators.is_empty())
}

/// The overloads in the nearest class that has any.
fn overloads(facts: &Facts, class: RecordId, operator: AllocationOperator) -> Vec<&Allocator> {
    let own = |class: RecordId| -> Vec<_> {
        facts[class].allocators.iter().filter(|one| one.operator == operator).collect()
    };
    facts.ancestors(class).into_iter().map(own).find(|all| !all.is_empty()).unwrap_or_default()
}
