use crate::support::*;
use std::any::Any;
use std::cell::Cell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::marker::PhantomPinned;
use std::rc::Rc;
use std::sync::Barrier;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread;
use vtabula::*;

/// Runs a seeded sequence of operations on pointers of one kind, and lists all that they reveal.
macro_rules! observe {
    ($pointer:ty, $new:expr, $seed:expr) => {{
        type Strong = $pointer;
        let drops = Rc::default();
        let mut strong: Vec<Strong> = vec![$new(Probe::new(&drops))];
        let mut weak = vec![];
        let mut seen = vec![];
        for step in 0..60 {
            let mut random = DefaultHasher::new();
            ($seed, step).hash(&mut random);
            match random.finish() % 7 {
                0 => strong.extend(strong.last().cloned()),
                1 => weak.extend(strong.last().map(Strong::downgrade)),
                2 => strong.extend(weak.last().and_then(|weak| weak.upgrade())),
                3 => weak.extend(weak.last().cloned()),
                4 => drop(strong.pop()),
                _ => drop(weak.pop()),
            }
            seen.push((
                strong.last().map(|last| (Strong::strong_count(last), Strong::weak_count(last))),
                strong.last_mut().map(|last| Strong::get_mut(last).is_some()),
                weak.last().map(|last| (last.strong_count(), last.weak_count())),
                drops.get(),
            ));
        }
        seen
    }};
}

#[test]
fn counts_and_get_mut_agree_with_std() {
    for seed in 0..if cfg!(miri) { 5 } else { 200 } {
        let expected = observe!(Rc<dyn Animal>, Rc::new, seed);
        with_each!(shared C<dyn Animal> {
            assert_eq!(observe!(C, C::new, seed), expected);
        });
    }
}

#[test]
fn make_mut_clones_only_what_is_shared() {
    with_each!(shared C<dyn Animal> {
        let mut first = C::new(rex());
        let address = C::as_ptr(&first);
        C::make_mut(&mut first).grow();
        assert_eq!(C::as_ptr(&first), address);

        let second = first.clone();
        C::make_mut(&mut first).grow();
        assert_eq!((first.legs(), second.legs()), (6, 5));

        let weak = C::downgrade(&first);
        C::make_mut(&mut first).grow();
        assert!(first.legs() == 7 && weak.upgrade().is_none());
    });
}

#[test]
fn only_the_last_strong_pointer_gives_up_the_value() {
    with_each!(shared C<dyn Animal> {
        let first = C::new(rex());
        let weak = C::downgrade(&first);
        drop(C::try_into_box(first.clone()).unwrap_err());
        assert_eq!(C::try_into_box(first).unwrap().legs(), 4);
        assert!(weak.upgrade().is_none());
    });
}

#[test]
fn a_value_points_to_itself() {
    struct Node(ThinRcWeak<dyn Any>);
    impl Drop for Node {
        fn drop(&mut self) {
            assert!(self.0.clone().upgrade().is_none());
        }
    }
    balanced(|| {
        let node = ThinRc::<dyn Any>::new_cyclic(|weak| {
            assert!(weak.upgrade().is_none());
            Node(weak.clone())
        });
        assert!(ThinRc::ptr_eq(&node.downcast_ref::<Node>().unwrap().0.upgrade().unwrap(), &node));
        assert_eq!((ThinRc::strong_count(&node), ThinRc::weak_count(&node)), (1, 1));
    });
}

#[test]
fn a_pinned_value_drops_where_it_was() {
    struct Anchored(Cell<*const Self>, PhantomPinned);
    impl Drop for Anchored {
        fn drop(&mut self) {
            assert_eq!(self.0.get(), &raw const *self);
        }
    }
    let new = || Anchored(Cell::new(std::ptr::null()), PhantomPinned);
    let anchor = |object: &dyn Any| {
        let anchored = object.downcast_ref::<Anchored>().unwrap();
        anchored.0.set(anchored);
    };
    anchor(&*ThinBox::<dyn Any>::pin(new()));
    anchor(&*ThinRc::<dyn Any>::pin(new()).clone());
    anchor(&*std::pin::pin!(Inline::<dyn Any, 8>::new(new())).as_ref().as_pin_ref());
    anchor(&*std::pin::pin!(Small::<dyn Any, 8>::new(new())).as_mut().as_pin_mut());
}

#[test]
fn threads_race_to_drop_upgrade_and_mutate() {
    struct Counted<'a>(Box<u32>, &'a AtomicU32);
    impl Drop for Counted<'_> {
        fn drop(&mut self) {
            self.1.fetch_add(1, Relaxed);
        }
    }
    let rounds = if cfg!(miri) { 5 } else { 200 };
    let (drops, start) = (AtomicU32::new(0), Barrier::new(3));
    for _ in 0..rounds {
        let mut counted = Counted(Box::new(0), &drops);
        let mut first = ThinArc::<dyn FnMut() + Send + Sync>::new(move || {
            let counted = &mut counted;
            *counted.0 += 1;
        });
        let (second, weak, start) = (first.clone(), ThinArc::downgrade(&first), &start);
        thread::scope(|scope| {
            scope.spawn(move || (start.wait(), drop(ThinArc::downgrade(&second)), drop(second)));
            scope.spawn(move || (start.wait(), drop(weak.upgrade()), drop(weak)));
            start.wait();
            if let Some(unique) = ThinArc::get_mut(&mut first) {
                unique();
            }
            drop(first);
        });
    }
    assert_eq!(drops.into_inner(), rounds);
}
