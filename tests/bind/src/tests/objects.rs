use std::ffi::c_char;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use vtabula::cpp::{Own, Subclass, Super, upcast};

use crate::objects::*;

#[test]
fn protected_and_private_members_serve_a_subclass() {
    struct ByFive;
    #[vtabula::cpp]
    impl CounterImpl for ByFive {
        unsafe fn amount(&self) -> i32 {
            5
        }
    }
    unsafe {
        let counter = Counter::subclass(Counter::new(b'm' as c_char), ByFive);
        assert_eq!((counter.step(), counter.step(), *counter.total()), (5, 10, 10));
        assert_eq!((counter.doubled(), Counter::limit(), *counter.mark() as u8), (20, 99, b'm'));
    }
}

#[test]
fn fields_are_where_cpp_put_them() {
    unsafe {
        let tail = Own::new(Tail::new());
        assert_eq!((*tail.mark() as u8, *tail.extra() as u8), (b't', b'e'));
        assert_eq!(tail.extra(), tail.mark().add(1));
        *tail.extra() = 7;
        assert_eq!(tail.read_extra(), 7);

        let holder = Own::new(Holder::new());
        assert_eq!((*holder.after() as u8, *holder.wide()), (b'a', 9));
        assert_eq!(holder.as_ptr() as usize % 32, 0);
    }
}

#[test]
fn cpp_reenters_an_object_from_its_own_threads() {
    struct Countdown(AtomicI64);
    #[vtabula::cpp]
    unsafe impl ListenerImpl for Countdown {
        unsafe fn hear(&self, base: Super<'_, Listener>, value: i32) -> i32 {
            self.0.fetch_add(1, Ordering::Relaxed);
            if value == 0 { 0 } else { value + unsafe { tell(base.this(), value - 1) } }
        }
    }
    unsafe {
        let listener = Listener::subclass(Listener::new(), Countdown(0.into()));
        assert_eq!(tell(&listener, 4), 10);
        assert_eq!(tell_from_threads(&listener, 4, 1000), 4000);
        assert_eq!(listener.value().0.load(Ordering::Relaxed), 5 + 8000);
    }
}

#[test]
fn a_class_allocator_serves_both_languages() {
    struct Shark;
    #[vtabula::cpp]
    impl FishImpl for Shark {
        unsafe fn fins(&self) -> i32 {
            8
        }
    }
    unsafe {
        let (shark, fish) = (Fish::subclass(Fish::new(), Shark), Own::new(Fish::new()));
        let mut made = None;
        assert!(make_fish(&mut made));
        assert_eq!(*Pooled::live(), 3);
        assert_eq!((fins_then_delete(shark.upcast()), fins_then_delete(fish)), (8, 2));
        drop(made);
        assert_eq!(*Pooled::live(), 0);
    }
}

#[test]
fn a_covariant_result_is_adjusted() {
    struct Same;
    #[vtabula::cpp]
    unsafe impl SquareImpl for Same {
        unsafe fn self_(&self, base: Super<'_, Square>) -> *mut Square {
            unsafe {
                *base.this().as_shape().sides() += 1;
                base.self_()
            }
        }
    }
    unsafe {
        let square = Square::subclass(Square::new(), Same);
        assert_eq!(sides_of_self(square.as_shape()), 5);
        assert_eq!(square.self_(), square.base_ptr());
    }
}

#[test]
fn a_virtual_base_is_shared() {
    struct Cut;
    #[vtabula::cpp]
    impl DiamondImpl for Cut {
        unsafe fn side(&self) -> i32 {
            3
        }
    }
    unsafe {
        let diamond = Diamond::subclass(Diamond::new(), Cut);
        assert_eq!(probe(diamond.as_right()), 2350);
        assert_eq!((*diamond.left(), *diamond.as_right().right()), (6, 7));
        assert_eq!(*upcast::<Root>(&*diamond).shared(), 50);
    }
    assert_eq!(self_test(), Ok(()));
}

#[test]
fn a_base_may_be_a_template_instance() {
    struct Tens;
    #[vtabula::cpp]
    impl NumbersImpl for Tens {
        unsafe fn next(&self) -> i64 {
            10
        }
    }
    unsafe {
        let numbers = Numbers::subclass(Numbers::new(), Tens);
        assert_eq!((numbers.twice(5), numbers.twice_default()), (25, 21));
    }
}

#[test]
fn a_method_may_delete_its_object() {
    struct Token(#[allow(dead_code)] Arc<()>);
    #[vtabula::cpp]
    impl CountedImpl for Token {}
    let alive = Arc::new(());
    unsafe {
        let counted: Own<Subclass<_, _>> = Counted::subclass(Counted::new(), Token(alive.clone()));
        Counted::release(counted.upcast::<Counted>().into_raw());
    }
    assert_eq!(Arc::strong_count(&alive), 1);
}
