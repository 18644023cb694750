//! Times calls of an async method through `dyn`, and prints Markdown tables. An argument picks the rows
//! whose names contain it.

mod contenders;
mod server;

use std::hint::black_box;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use bench_harness::{Race, Times};
use tokio::runtime::Runtime;

use contenders::{Contender, Leaf, Spawnable, async_trait, dynify, dynosaur, impl_future, vtabula};

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The calls that one task makes, one after the other.
const CALLS: u64 = 1000;
const ROUNDS: usize = 41;

#[inline(never)]
fn run_task(stack: &impl Contender) -> u64 {
    let mut task = pin!(async {
        let mut sum = 0_u64;
        for request in 0..CALLS {
            sum = sum.wrapping_add(stack.call(request).await);
        }
        sum
    });
    let mut context = Context::from_waker(Waker::noop());
    loop {
        // An executor does not see into its tasks.
        let task: std::pin::Pin<&mut dyn Future<Output = u64>> = black_box(task.as_mut());
        if let Poll::Ready(sum) = task.poll(&mut context) {
            return sum;
        }
    }
}

fn enter_calls<C: Contender>(race: &mut Race, layers: usize, leaf: Leaf) {
    let stack = C::new(layers, leaf);
    assert_eq!(run_task(&stack), run_task(&async_trait::Stack::new(layers, leaf)));
    race.enter(C::NAME, move || {
        black_box(run_task(black_box(&stack)));
    });
}

fn enter_server<'a, C: Spawnable>(race: &mut Race<'a>, runtime: &'a Runtime, pipeline: usize) {
    const LAYERS: usize = 3;
    let (stack, oracle) =
        (Arc::new(C::new(LAYERS, Leaf::Ready)), async_trait::Stack::new(LAYERS, Leaf::Ready));
    let expected =
        runtime.block_on(server::run(Arc::new(oracle), pipeline)).expect("loopback works");
    race.enter(C::NAME, move || {
        assert_eq!(runtime.block_on(server::run(stack.clone(), pipeline)).ok(), Some(expected));
    });
}

fn print_row(name: &str, count: usize, times: &Times) {
    let cells = times.0.iter().map(|(_, seconds)| format!("{:.1}", seconds * 1e9 / count as f64));
    let boxing_peers = [async_trait::Stack::NAME, dynosaur::Stack::NAME];
    let speedups = boxing_peers.map(|peer| times.speedup(vtabula::Stack::NAME, peer));
    let cells = cells.collect::<Vec<_>>().join(" | ");
    println!("| {name} | {cells} | {:.2} |", speedups[0].min(speedups[1]));
}

fn future_size<C: Contender>() -> String {
    format!("{} {}", C::NAME, size_of_val(&C::new(0, Leaf::Ready).call(0)))
}

fn main() {
    let filter = std::env::args().nth(1).unwrap_or_default();
    // Allocators are quicker in a process that has never had a second thread, and few servers are one.
    let runtime = Runtime::new().expect("tokio starts");

    println!(
        "| ns per call | vtabula | with `impl Future` | async-trait | dynosaur | dynify | Times as fast |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let cases = [
        ("Ready at once", 0, Leaf::Ready),
        ("Suspends once", 0, Leaf::SuspendsOnce),
        ("Suspends once, with 1 KiB", 0, Leaf::Large),
        ("1 layer, ready", 1, Leaf::Ready),
        ("4 layers, ready", 4, Leaf::Ready),
        ("16 layers, ready", 16, Leaf::Ready),
        ("1 layer, suspends once", 1, Leaf::SuspendsOnce),
        ("4 layers, suspends once", 4, Leaf::SuspendsOnce),
        ("16 layers, suspends once", 16, Leaf::SuspendsOnce),
    ];
    for (name, layers, leaf) in cases.into_iter().filter(|case| case.0.contains(&filter)) {
        let mut race = Race::default();
        enter_calls::<vtabula::Stack>(&mut race, layers, leaf);
        enter_calls::<impl_future::Stack>(&mut race, layers, leaf);
        enter_calls::<async_trait::Stack>(&mut race, layers, leaf);
        enter_calls::<dynosaur::Stack>(&mut race, layers, leaf);
        enter_calls::<dynify::Stack>(&mut race, layers, leaf);
        print_row(name, CALLS as usize, &race.run(ROUNDS));
    }

    println!("\n| ns per request | vtabula | async-trait | dynosaur | Times as fast |");
    println!("|---|--:|--:|--:|--:|");
    let pipelines = [("1 at a time", 1), ("256 at a time", 256)];
    for (name, pipeline) in pipelines.into_iter().filter(|case| case.0.contains(&filter)) {
        let mut race = Race::default();
        enter_server::<vtabula::Stack>(&mut race, &runtime, pipeline);
        enter_server::<async_trait::Stack>(&mut race, &runtime, pipeline);
        enter_server::<dynosaur::Stack>(&mut race, &runtime, pipeline);
        print_row(name, server::requests(pipeline), &race.run(ROUNDS));
    }

    let sizes = [
        future_size::<vtabula::Stack>(),
        future_size::<async_trait::Stack>(),
        future_size::<dynosaur::Stack>(),
        future_size::<dynify::Stack>(),
    ];
    println!("\nBytes in the caller's future: {}", sizes.join(", "));
}
