//! Reference counting.

use crate::shapes::{Shape, factory, triomphe_arc};
use bench_harness::Race;
use std::hint::black_box;
use std::rc::Rc;
use std::sync::Arc;
use std::thread;
use vtabula::{ThinArc, ThinRc};

const POINTERS: usize = 1000;

/// Clones an array of pointers to distinct objects, then drops the clones.
fn cloning<P: Clone>(make: fn(u64) -> P) -> impl FnMut() {
    let pointers: Vec<P> = (0..POINTERS as u64).map(make).collect();
    let mut clones = Vec::new();
    move || {
        clones.extend_from_slice(black_box(&pointers));
        black_box(&mut clones).clear();
    }
}

fn creating<P>(make: fn(u64) -> P) -> impl FnMut() {
    move || (0..POINTERS as u64).map(black_box(make)).for_each(drop)
}

const CONTENDED_CLONES: usize = 100_000;

/// Two threads clone and drop pointers to one object. The time depends on its address, so each run
/// takes another object.
fn contending<P: Clone + Sync>(make: fn() -> P) -> impl FnMut() {
    let pointers: Vec<P> = (0..POINTERS).map(|_| make()).collect();
    let mut random = fastrand::Rng::with_seed(1);
    move || {
        let pointer = &pointers[random.usize(..POINTERS)];
        let work = || {
            // On this thread's stack, where it cannot share a cache line with the count.
            let own = pointer.clone();
            (0..CONTENDED_CLONES).for_each(|_| drop(black_box(own.clone())));
        };
        thread::scope(|scope| {
            scope.spawn(work);
            work();
        });
    }
}

pub fn run() {
    macro_rules! race {
        ($title:literal, $work:ident) => {
            let mut race = Race::default();
            race.enter("ThinArc", $work(factory!(ThinArc<dyn Shape>, 1)))
                .enter("Arc", $work(factory!(Arc<dyn Shape>, 1, value => Arc::new(value))))
                .enter("triomphe", $work(factory!(triomphe::Arc<dyn Shape>, 1, value => triomphe_arc(value))))
                .enter("ThinRc", $work(factory!(ThinRc<dyn Shape>, 1)))
                .enter("Rc", $work(factory!(Rc<dyn Shape>, 1, value => Rc::new(value))));
            crate::report($title, POINTERS, &mut race, 101);
        };
    }
    race!("clone and drop a shared pointer", cloning);
    race!("create and drop a shared object", creating);

    type Object = dyn std::fmt::Debug + Send + Sync;
    let mut race = Race::default();
    race.enter("ThinArc", contending(|| ThinArc::<Object>::new(1)))
        .enter("Arc", contending(|| Arc::new(1) as Arc<Object>));
    crate::report("clone and drop, two threads on one object", CONTENDED_CLONES, &mut race, 101);
}
