//! Shares the decoding of a large image among the processor's cores.

use std::thread;

use super::program::CodeRun;

/// Less code than this is not worth a thread.
const BYTES_PER_THREAD: u64 = 4 << 20;

/// Cuts `runs` into parts with about as much code each, and gives what `work` makes of them, in
/// order.
pub(crate) fn in_parallel<T: Send>(
    runs: &[CodeRun],
    work: impl Fn(&[CodeRun]) -> T + Sync,
) -> Vec<T> {
    let cores = thread::available_parallelism().map_or(1, usize::from) as u64;
    let bytes: u64 = runs.iter().map(bytes_of).sum();
    let work = &work;
    let mut parts = parts(runs, bytes.div_ceil(cores).max(BYTES_PER_THREAD));
    let first = parts.next().unwrap_or_default();
    thread::scope(|scope| {
        let others: Vec<_> = parts.map(|part| scope.spawn(move || work(part))).collect();
        let others = others
            .into_iter()
            .map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        [work(first)].into_iter().chain(others).collect()
    })
}

fn bytes_of(run: &CodeRun) -> u64 {
    run.range.end - run.range.start
}

/// Each part but the last has at least `bytes` of code.
fn parts(runs: &[CodeRun], bytes: u64) -> impl Iterator<Item = &[CodeRun]> {
    let mut rest = runs;
    std::iter::from_fn(move || {
        let mut sum = 0;
        let last = rest.iter().position(|run| {
            sum += bytes_of(run);
            sum >= bytes
        });
        rest.split_off(..last.map_or(rest.len(), |last| last + 1)).filter(|part| !part.is_empty())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Address;

    #[test]
    fn every_run_is_in_one_part() {
        let runs =
            [0..3, 3..4, 4..9, 9..10].map(|it| CodeRun::gap(Address(it.start)..Address(it.end)));
        assert_eq!(parts(&runs, 4).collect::<Vec<_>>(), [&runs[..2], &runs[2..3], &runs[3..]]);
    }
}
