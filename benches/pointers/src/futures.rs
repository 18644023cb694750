//! Awaiting an async method through `dyn`, with its future in each container.

use bench_harness::Race;
use smallbox::{SmallBox, smallbox, space::S4};
use std::hint::black_box;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};
use vtabula::{Inline, Small};

const CALLS: usize = 1024;

type Lookup<'a> = dyn Future<Output = u64> + 'a;

pub fn run() {
    let mut race = Race::default();
    macro_rules! enter {
        ($name:literal, $container:ty, $future:ident => $wrap:expr) => {{
            trait Store {
                fn get(&self, key: usize) -> $container;
            }

            impl Store for Vec<u64> {
                fn get(&self, key: usize) -> $container {
                    let $future = async move { self[key] };
                    $wrap
                }
            }

            let values = vec![1_u64; CALLS];
            race.enter($name, move || {
                let store: &dyn Store = black_box(&values as _);
                let task = pin!(async {
                    let mut total = 0;
                    for key in 0..CALLS {
                        total += store.get(key).await;
                    }
                    total
                });
                let total = task.poll(&mut Context::from_waker(Waker::noop()));
                assert_eq!(total, Poll::Ready(CALLS as u64));
            });
        }};
    }
    enter!("Inline", Inline<Lookup<'_>, 32>, future => Inline::new(future));
    enter!("Small", Small<Lookup<'_>, 32>, future => Small::new(future));
    enter!("smallbox", SmallBox<Lookup<'_>, S4>, future => smallbox!(future));
    enter!("Box", Pin<Box<Lookup<'_>>>, future => Box::pin(future));
    crate::report("call and await an async method", CALLS, &mut race, 101);
}
