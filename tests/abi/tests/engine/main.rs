//! Tests of the layout engine, from outside it.

mod clang;
mod coverage;
mod dispatch;
mod errors;
mod gcc;
mod limits;
mod miscompiled;
mod targets;

use std::sync::OnceLock;

use abi_tests::generate::{Hierarchy, Options, generate};
use vtabula_abi::Target;

const HIERARCHIES_PER_TARGET: u64 = 120;
/// The seed of a class with empty subobjects beyond its size, on i686 Linux.
const EMPTY_PAST_THE_END: u64 = 7499;

/// The hierarchies that CI checks on a target. All but the last seed are its own.
fn sample(target: Target) -> &'static [Hierarchy] {
    static SAMPLES: [OnceLock<Vec<Hierarchy>>; 8] = [const { OnceLock::new() }; 8];
    let index = Target::ALL.iter().position(|&known| known == target).unwrap();
    SAMPLES[index].get_or_init(|| {
        let (first, options) =
            (index as u64 * HIERARCHIES_PER_TARGET, Options::everything(&[target]));
        let seeds = (first..first + HIERARCHIES_PER_TARGET).chain([EMPTY_PAST_THE_END]);
        seeds.map(|seed| generate(seed, &options)).collect()
    })
}
