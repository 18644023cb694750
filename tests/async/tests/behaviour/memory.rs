//! When a call allocates.

use std::hint::black_box;

use vtabula::interface;

use crate::support::{block_on, pause};

#[interface(dyn = DynJob)]
trait Job {
    async fn run(&self) -> usize;

    #[interface(room = 2048)]
    async fn run_in_more_room(&self) -> usize {
        self.run().await
    }

    fn steps(&self) -> impl Iterator<Item = usize> {
        0..3
    }
}

struct Holding<const BYTES: usize>;

impl<const BYTES: usize> Job for Holding<BYTES> {
    async fn run(&self) -> usize {
        let bytes = [1_u8; BYTES];
        pause().await;
        pause().await;
        black_box(&bytes).len()
    }
}

struct Sum(Vec<Box<dyn DynJob>>);

impl Job for Sum {
    async fn run(&self) -> usize {
        let mut sum = 0;
        for job in &self.0 {
            sum += job.run().await;
        }
        sum
    }
}

/// How many allocations `work` makes. It must free them all.
fn allocations(work: impl FnOnce()) -> u64 {
    let counts = allocation_counter::measure(work);
    assert_eq!(counts.count_current, 0);
    counts.count_total
}

#[test]
fn a_result_that_fits_needs_none() {
    let job: &dyn DynJob = black_box(&Holding::<32>);
    assert_eq!(allocations(|| assert_eq!(block_on(job.run()), 32)), 0);
    assert_eq!(allocations(|| assert_eq!(job.steps().sum::<usize>(), 3)), 0);
}

#[test]
fn a_future_that_does_not_fit_is_boxed_once() {
    let job: &dyn DynJob = black_box(&Holding::<1000>);
    assert_eq!(allocations(|| assert_eq!(block_on(job.run()), 1000)), 1);
    assert_eq!(allocations(|| drop(job.run())), 0);
    assert_eq!(allocations(|| assert_eq!(block_on(job.run_in_more_room()), 1000)), 0);
}

#[test]
fn a_written_future_allocates_only_if_it_does_not_fit() {
    #[interface(dyn = DynWritten)]
    trait Written {
        #[interface(room = 37)]
        fn small(&self, bytes: [u8; 29]) -> impl Future<Output = [u8; 29]> {
            std::future::ready(bytes)
        }

        fn spilled(&self) -> impl Future<Output = usize> {
            Holding::<1000>.run()
        }

        #[interface(room = 2048)]
        fn large(&self) -> impl Future<Output = usize> {
            Holding::<1000>.run()
        }
    }
    impl Written for () {}

    let written: &dyn DynWritten = black_box(&());
    let bytes = std::array::from_fn(|index| index as u8);
    assert_eq!(allocations(|| assert_eq!(block_on(written.small(bytes)), bytes)), 0);
    assert_eq!(allocations(|| assert_eq!(block_on(written.spilled()), 1000)), 1);
    assert_eq!(allocations(|| drop(written.spilled())), 1);
    assert_eq!(allocations(|| assert_eq!(block_on(written.large()), 1000)), 0);
}

#[test]
fn the_trait_sets_the_room_of_its_methods() {
    #[interface(dyn = DynRoomy, room = 4 * 1024)]
    trait Roomy {
        async fn run(&self) -> usize {
            Holding::<4000>.run().await
        }
    }
    impl Roomy for () {}

    let job: &dyn DynRoomy = black_box(&());
    assert_eq!(allocations(|| assert_eq!(block_on(job.run()), 4000)), 0);
}

#[test]
fn recursion_boxes_each_caller_and_no_leaf() {
    fn tree(depth: u32) -> Box<dyn DynJob> {
        if depth == 0 {
            Box::new(Holding::<1>)
        } else {
            Box::new(Sum(vec![tree(depth - 1), tree(depth - 1)]))
        }
    }
    let tree = tree(6);
    assert_eq!(allocations(|| assert_eq!(block_on(tree.run()), 64)), 63);
}
