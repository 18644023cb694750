//! A suspended future borrows from itself, so a reference made to it before its destructor runs would
//! end those borrows. Only Miri sees that; any run checks the destructor and the memory.

use crate::support::*;
use std::cell::Cell;
use std::future::pending;
use std::pin::{Pin, pin};
use std::task::{Context, Waker};
use vtabula::*;

type Task = dyn Future<Output = ()>;

thread_local! {
    static LAST_COUNT: Cell<u32> = const { Cell::new(0) };
}

struct Guard<'a> {
    count: &'a mut u32,
    unwinds: bool,
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        *self.count += 1;
        LAST_COUNT.set(*self.count);
        if self.unwinds {
            unwind();
        }
    }
}

async fn guarded(unwinds: bool) {
    let mut count = 0;
    let guard = Guard { count: &mut count, unwinds };
    *guard.count += 1;
    pending::<()>().await;
}

fn suspend(task: Pin<&mut Task>) {
    assert!(task.poll(&mut Context::from_waker(Waker::noop())).is_pending());
}

/// `suspend_and_drop` stores `guarded` of its argument.
#[track_caller]
fn assert_cancels(suspend_and_drop: impl Fn(bool)) {
    balanced(|| suspend_and_drop(false));
    assert_eq!(LAST_COUNT.take(), 2);
    balanced(|| assert_unwinds(|| suspend_and_drop(true)));
    assert_eq!(LAST_COUNT.take(), 2);
}

#[test]
fn owners_drop_a_suspended_future() {
    assert_cancels(|unwinds| suspend(Box::pin(guarded(unwinds)).as_mut()));
    assert_cancels(|unwinds| suspend(ThinBox::<Task>::pin(guarded(unwinds)).as_mut()));
    assert_cancels(|unwinds| suspend(pin!(Inline::<Task, 64>::new(guarded(unwinds))).as_pin_mut()));
    assert_cancels(|unwinds| suspend(pin!(Small::<Task, 64>::new(guarded(unwinds))).as_pin_mut()));
    assert_cancels(|unwinds| suspend(pin!(Small::<Task, 0>::new(guarded(unwinds))).as_pin_mut()));
}

#[test]
fn shared_pointers_drop_a_suspended_future() {
    with_each!(shared C<Task> {
        for weak_outlives in [false, true] {
            assert_cancels(|unwinds| {
                let mut task = C::new(guarded(unwinds));
                // SAFETY: the future is dropped where it is.
                suspend(unsafe { Pin::new_unchecked(C::get_mut(&mut task).unwrap()) });
                let weak = weak_outlives.then(|| C::downgrade(&task));
                drop(task);
                assert!(weak.is_none_or(|weak| weak.upgrade().is_none()));
            });
        }
    });
}
