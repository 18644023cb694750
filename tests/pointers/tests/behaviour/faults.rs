//! Faults that containers of this kind are known for. Those that do not build are in `tests/ui`.

use crate::support::*;
use std::any::Any;
use std::cell::Cell;
use std::fmt::Debug;
use std::hint::black_box;
use std::mem::{self, MaybeUninit};
use std::ptr;
use std::rc::Rc;
use vtabula::*;

#[test]
fn a_cell_in_inline_storage_is_never_stale() {
    // If `&C` were read-only to the optimizer, it could reuse the first load, or drop the call.
    #[inline(never)]
    fn bump<C: std::ops::Deref<Target = dyn Fn() -> u32>>(counter: &C) -> u32 {
        counter()
    }
    with_each!(container C<dyn Fn() -> u32> {
        let count = Cell::new(0);
        let counter = C::new(move || count.replace(count.get() + 1));
        assert_eq!([bump(&counter), bump(&counter), counter()], [0, 1, 2]);
    });
    with_each!(container C<dyn Any> {
        #[inline(never)]
        fn set(cell: &C) {
            cell.downcast_ref::<Cell<u8>>().unwrap().set(2);
        }
        let cell = C::new(Cell::new(1_u8));
        set(&cell);
        assert_eq!(cell.downcast_ref::<Cell<u8>>().unwrap().get(), 2);
    });
}

#[track_caller]
fn assert_aligned(object: &dyn Debug, align: usize) {
    assert_eq!(black_box(ptr::from_ref(object)).addr() % align, 0);
}

#[test]
fn values_are_aligned_even_without_a_size() {
    #[derive(Debug)]
    #[repr(align(64))]
    struct Line(#[allow(dead_code)] u8);

    with_each!(container C<dyn Debug> {
        // Each container follows a byte, as it would in a packed array if nothing aligned it.
        for (_, container) in &[(0_u8, C::new(Align64)), (0, C::new(Line(1))), (0, C::new(Align64))] {
            assert_aligned(&**container, 64);
        }
    });
    for (_, word) in &[(0_u8, Inline::<dyn Debug, 9>::new(1_usize)), (0, Inline::new(2_usize))] {
        assert_aligned(&**word, align_of::<usize>());
    }
}

#[test]
fn every_layout_survives_every_heap_container() {
    fn check<T: Copy + Debug + 'static>(value: T) {
        let (align, text) = (align_of::<T>(), format!("{value:?}"));
        balanced(|| {
            let boxed = ThinBox::<dyn Debug>::new(value);
            assert_aligned(&*boxed, align);
            let small = Small::<dyn Debug, 8>::from(ThinBox::into_box(boxed));
            assert_aligned(&*small, align);
            let shared = ThinArc::from(Small::into_box(small));
            assert_aligned(&*shared, align);
            assert_eq!(format!("{shared:?}"), text);
            // The weak pointer goes last, and has to know the layout without the value.
            let _weak = ThinArc::downgrade(&shared);
            drop(shared);
        });
    }
    macro_rules! alignments {
        ($($align:literal)*) => {$({
            #[derive(Clone, Copy, Debug)]
            #[repr(align($align))]
            struct Bytes<const N: usize>(#[allow(dead_code)] [u8; N]);
            check(Bytes([1; 0]));
            check(Bytes([2; 1]));
            check(Bytes([3; 37]));
        })*};
    }
    alignments!(1 2 4 8 16 32 4096);
}

#[test]
fn no_address_passes_for_a_sentinel() {
    // Zero-sized values in a `Box` have the lowest addresses: their alignments.
    let boxes: [Box<dyn Any>; 3] = [Box::new(()), Box::new([0_u16; 0]), Box::new(Align64)];
    let smalls = boxes.map(Small::<dyn Any, 8>::from);
    assert!(smalls[0].is::<()>() && smalls[1].is::<[u16; 0]>() && smalls[2].is::<Align64>());
    assert_eq!(smalls.each_ref().map(Small::is_inline), [true, true, false]);

    // Nor does any content of the bytes.
    for word in [0, 1, usize::MAX] {
        let small = Some(Small::<dyn Any, 8>::new(word));
        assert_eq!(black_box(small).unwrap().downcast::<usize>().unwrap(), word);
    }

    with_each!(shared C<dyn Any> {
        let (first, second) = (C::new(()), C::new(()));
        let weak = C::downgrade(&first);
        assert!(weak.upgrade().is_some() && !weak.ptr_eq(&ThinWeak::new()));
        assert!(!C::ptr_eq(&first, &second));
    });
}

fn probe(drops: &Rc<Cell<u32>>, set: impl FnOnce(&mut Probe) -> &mut bool) -> Probe {
    let mut probe = Probe::new(drops);
    *set(&mut probe) = true;
    probe
}

#[test]
fn a_panic_in_clone_drops_nothing_twice() {
    with_each!(owner C<dyn Animal> {
        let drops = Rc::default();
        let original = C::new(probe(&drops, |probe| &mut probe.fails_to_clone));
        assert_unwinds(|| original.clone());
        assert_unwinds(|| clone_box(&*original));
        assert_eq!((original.legs(), drops.get()), (1, 0));
        drop(original);
        assert_eq!(drops.get(), 1);
    });
    with_each!(shared C<dyn Animal> {
        let drops = Rc::default();
        let mut first = C::new(probe(&drops, |probe| &mut probe.fails_to_clone));
        let second = first.clone();
        assert_unwinds(|| C::make_mut(&mut first).legs());
        assert!(C::ptr_eq(&first, &second) && drops.get() == 0);
    });
}

#[test]
fn a_panic_in_an_array_of_clones_drops_those_made() {
    balanced(|| {
        let drops = Rc::default();
        let last = probe(&drops, |probe| &mut probe.fails_to_clone);
        let source = [Probe::new(&drops), Probe::new(&drops), last];
        let mut target = MaybeUninit::<[Probe; 3]>::uninit();
        let (from, to) = (source.as_ptr().cast(), target.as_mut_ptr().cast());
        // SAFETY: three probes, and room for three.
        assert_unwinds(|| unsafe { source[0].clone_array(from, 3, to) });
        assert_eq!(drops.get(), 2);
    });
}

#[test]
fn a_panic_in_drop_still_frees_the_memory() {
    with_each!(container C<dyn Animal> {
        let drops = Rc::default();
        let container = C::new(probe(&drops, |probe| &mut probe.fails_to_drop));
        assert_unwinds(|| drop(container));
        assert_eq!(drops.get(), 1);
    });
    with_each!(shared C<dyn Animal> {
        let strong = C::new(probe(&Rc::default(), |probe| &mut probe.fails_to_drop));
        let weak = C::downgrade(&strong);
        assert_unwinds(|| drop(strong));
        assert!(weak.upgrade().is_none());
    });
}

#[test]
fn a_panic_in_call_once_drops_the_closure_once() {
    with_each!(owner C<dyn CallOnce> {
        let drops = Rc::default();
        let probe = Probe::new(&drops);
        let task = C::new(move || {
            let _probe = probe;
            unwind()
        });
        assert_unwinds(|| task.call_once(()));
        assert_eq!(drops.get(), 1);
    });
}

#[test]
fn a_panic_in_new_cyclic_leaves_dead_weak_pointers() {
    with_each!(shared C<dyn Animal> {
        let mut escaped = ThinWeak::new();
        assert_unwinds(|| C::new_cyclic(|weak| -> Dog {
            escaped = weak.clone();
            unwind()
        }));
        assert!(escaped.upgrade().is_none());
    });
}

/// Takes two billion steps, which only an optimized build does in time. `tests/model.rs` checks
/// every path to the limit in any build.
#[test]
#[cfg_attr(any(debug_assertions, miri), ignore = "runs in the optimized check")]
fn a_count_stops_at_its_limit() {
    let first = ThinRc::<dyn Debug>::new(1);
    for _ in 1..i32::MAX {
        mem::forget(first.clone());
    }
    assert_unwinds(|| first.clone());
    assert_eq!(ThinRc::strong_count(&first), i32::MAX as usize);
}
