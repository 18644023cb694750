//! Cancels, forgets and panics at every step of a call. What is dropped, and in which order, must be
//! what it is in a direct call.

use std::cell::{Cell, RefCell};
use std::marker::PhantomPinned;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::{Pin, pin};
use std::sync::Mutex;
use std::task::{Context, Waker};

use vtabula::interface;

use crate::support::{block_on, pause};

/// Records events, and panics at the one with a given number.
#[derive(Default)]
struct Log {
    events: RefCell<Vec<String>>,
    panics_at: Cell<Option<usize>>,
}

impl Log {
    fn record(&self, event: String) {
        let number = self.events.borrow().len();
        self.events.borrow_mut().push(event);
        if self.panics_at.get() == Some(number) {
            resume_unwind(Box::new(()));
        }
    }
}

/// Records its drop, and whether it has moved since it was pinned.
#[repr(C)]
struct Tracked<'a, Padding> {
    name: &'static str,
    log: &'a Log,
    address: Cell<Option<usize>>,
    padding: Padding,
    pinned: PhantomPinned,
}

impl<'a, Padding> Tracked<'a, Padding> {
    fn new(name: &'static str, log: &'a Log, padding: Padding) -> Self {
        Self { name, log, address: Cell::new(None), padding, pinned: PhantomPinned }
    }

    fn touch(self: Pin<&Self>) {
        let address = std::ptr::from_ref(&*self).addr();
        let is_aligned = std::hint::black_box(address).is_multiple_of(align_of::<Self>());
        let has_moved = self.address.replace(Some(address)).is_some_and(|old| old != address);
        self.log.record(format!("touch {} {is_aligned} {has_moved}", self.name));
    }
}

impl<Padding> Drop for Tracked<'_, Padding> {
    fn drop(&mut self) {
        let has_moved =
            self.address.get().is_some_and(|old| old != std::ptr::from_ref(self).addr());
        self.log.record(format!("drop {} {has_moved}", self.name));
    }
}

#[interface(dyn = DynStep, forward(Box))]
trait Step {
    async fn run<'a>(&self, argument: Tracked<'a, ()>) -> usize;
}

/// Its future holds a `Padding`, and awaits the next step between two pauses.
struct Layer<Padding, Next>(Padding, Next);

impl<Padding: Copy, Next: Step> Step for Layer<Padding, Next> {
    async fn run<'a>(&self, argument: Tracked<'a, ()>) -> usize {
        let local = pin!(Tracked::new("local", argument.log, self.0));
        local.as_ref().touch();
        pause().await;
        local.as_ref().touch();
        let depth = self.1.run(Tracked::new("inner argument", argument.log, ())).await;
        pause().await;
        local.as_ref().touch();
        depth + 1
    }
}

struct End;

impl Step for End {
    async fn run<'a>(&self, argument: Tracked<'a, ()>) -> usize {
        argument.log.record("end".into());
        0
    }
}

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Aligned;

#[derive(Clone, Copy)]
#[repr(align(512))]
struct AlignedPastTheRoom;

fn erase(step: impl Step + 'static) -> Box<dyn DynStep> {
    Box::new(step)
}

/// Polls a call `polls` times at most, and drops it.
fn events(step: &impl Step, polls: usize, panics_at: Option<usize>) -> Vec<String> {
    let log = Log { panics_at: Cell::new(panics_at), ..Log::default() };
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let mut call = pin!(step.run(Tracked::new("argument", &log, ())));
        let mut context = Context::from_waker(Waker::noop());
        (0..polls).map(|_| call.as_mut().poll(&mut context)).find(|poll| poll.is_ready())
    }));
    let mut events = log.events.take();
    events.push(format!("{:?}", outcome.ok()));
    events
}

fn assert_same_events(direct: impl Step, erased: Box<dyn DynStep>) {
    let whole = events(&direct, usize::MAX, None);
    assert!(whole.iter().all(|event| !event.ends_with("true") && !event.contains("false ")));
    for polls in 0..8 {
        for panics_at in (0..whole.len()).map(Some).chain([None]) {
            let expected = events(&direct, polls, panics_at);
            assert_eq!(events(&erased, polls, panics_at), expected, "{polls} polls, {panics_at:?}");
        }
    }
}

#[test]
fn a_future_that_is_ready_at_once() {
    assert_same_events(End, erase(End));
}

#[test]
fn a_future_in_the_room() {
    assert_same_events(Layer((), End), erase(Layer((), End)));
    assert_same_events(Layer(Aligned, End), erase(Layer(Aligned, End)));
}

#[test]
fn a_future_in_a_box() {
    assert_same_events(Layer([0_u8; 1000], End), erase(Layer([0_u8; 1000], End)));
    assert_same_events(Layer(AlignedPastTheRoom, End), erase(Layer(AlignedPastTheRoom, End)));
}

#[test]
fn layers_of_calls() {
    let direct = Layer((), Layer(Aligned, Layer((), End)));
    assert_same_events(
        direct,
        erase(Layer((), erase(Layer(Aligned, erase(Layer((), erase(End))))))),
    );
}

#[test]
fn a_forgotten_call_drops_nothing() {
    let (log, step) = (Log::default(), erase(Layer((), End)));
    std::mem::forget(step.run(Tracked::new("argument", &log, ())));

    // The storage is never freed, as pinning demands, and a leak checker can still reach it.
    static FORGOTTEN: Mutex<usize> = Mutex::new(0);
    let mut call = Box::pin(step.run(Tracked::new("argument", &log, ())));
    assert!(call.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
    *FORGOTTEN.lock().unwrap() = std::ptr::from_ref(&*call).expose_provenance();
    std::mem::forget(call);
    drop(step);
    assert_eq!(log.events.take(), ["touch local true false"]);
}

#[test]
fn a_default_body_drops_its_arguments_as_an_async_fn_does() {
    struct Noisy(u8, &'static Mutex<Vec<u8>>);
    impl Drop for Noisy {
        fn drop(&mut self) {
            self.1.lock().unwrap().push(self.0);
        }
    }

    macro_rules! order_of_drops {
        ($(#[$attribute:meta])*) => {{
            $(#[$attribute])*
            trait Consume {
                async fn consume(&self, _: Noisy, (_, _b): (Noisy, Noisy), last: Noisy) {
                    pause().await;
                    let _local = Noisy(0, last.1);
                }
            }
            impl Consume for () {}
            static DROPS: Mutex<Vec<u8>> = Mutex::new(Vec::new());
            let noisy = |number| Noisy(number, &DROPS);
            let call = ().consume(noisy(1), (noisy(2), noisy(3)), noisy(4));
            drop(noisy(9));
            block_on(call);
            DROPS.lock().unwrap().clone()
        }};
    }
    assert_eq!(order_of_drops!(#[interface(dyn = DynConsume, send)]), order_of_drops!());
}
