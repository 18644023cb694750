use crate::support::*;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::{rc, sync};
use vtabula::*;

const WORD: usize = size_of::<usize>();

#[track_caller]
fn assert_size<T>(size: usize) {
    assert_eq!((size_of::<T>(), size_of::<Option<T>>()), (size, size));
}

#[test]
fn thin_pointers_and_their_options_are_one_word() {
    assert_size::<ThinBox<dyn Animal>>(WORD);
    assert_size::<ThinRc<dyn Animal>>(WORD);
    assert_size::<ThinArc<dyn Animal>>(WORD);
    assert_size::<ThinRcWeak<dyn Animal>>(WORD);
    assert_size::<ThinArcWeak<dyn Animal>>(WORD);
    assert_size::<ThinRef<dyn Animal>>(WORD);
    assert_size::<ThinMut<dyn Animal>>(WORD);
}

#[test]
fn inline_storage_is_its_bytes_and_one_word() {
    assert_size::<Inline<dyn Animal, 0>>(WORD);
    assert_size::<Inline<dyn Animal, 16>>(16 + WORD);
    assert_size::<Inline<dyn Animal, { 64 - WORD }, Align64>>(64);
    assert_eq!(size_of::<Small<dyn Animal, WORD>>(), 2 * WORD);
    assert_eq!(size_of::<Small<dyn Animal, 24>>(), 24 + WORD);
    assert_eq!(align_of::<Inline<dyn Animal, 3>>(), WORD);
    assert_eq!(align_of::<Inline<dyn Animal, 3, u8>>(), WORD);
    assert_eq!(align_of::<Small<dyn Animal, 3, Align32>>(), 32);
}

#[test]
fn thin_pointers_allocate_once_and_inline_values_never() {
    assert_eq!(balanced(|| drop(ThinBox::<dyn Debug>::new(1))), 1);
    assert_eq!(balanced(|| drop(ThinRc::<dyn Debug>::new(1).clone())), 1);
    assert_eq!(balanced(|| drop(ThinArc::downgrade(&ThinArc::<dyn Debug>::new(1)))), 1);
    assert_eq!(balanced(|| drop(ThinArcWeak::<dyn Debug>::new().clone())), 0);
    assert_eq!(balanced(|| drop(Inline::<dyn Animal, 0>::new(Snake).clone())), 0);
    assert_eq!(balanced(|| drop(Small::<dyn Debug, 16>::new([0_u8; 16]))), 0);
    assert_eq!(balanced(|| drop(Small::<dyn Debug, 16>::new([0_u8; 17]))), 1);
    assert_eq!(balanced(|| drop(Small::<dyn Debug, 64>::new(Align64))), 1);
}

#[test]
fn try_new_gives_back_what_does_not_fit() {
    assert!(Inline::<dyn Debug, 4>::try_new([1_u8; 4]).is_ok());
    assert_eq!(Inline::<dyn Debug, 4>::try_new([1_u8; 5]).unwrap_err(), [1; 5]);
    assert!(Inline::<dyn Debug, 64>::try_new(Align16).is_err());
    assert!(Inline::<dyn Debug, 64, Align16>::try_new(Align16).is_ok());
}

/// Whether a type has an auto trait: the inherent constant wins where its bound holds.
macro_rules! has {
    ($type:ty: $trait:path) => {{
        struct Test<T>(T);
        #[allow(dead_code)]
        trait Otherwise {
            const HAS: bool = false;
        }
        impl<T> Otherwise for Test<T> {}
        #[allow(dead_code)]
        impl<T: $trait> Test<T> {
            const HAS: bool = true;
        }
        <Test<$type>>::HAS
    }};
}

#[test]
fn auto_traits_are_those_of_the_counterpart_in_std() {
    macro_rules! auto_traits {
        ($type:ty) => {
            [
                has!($type: Send),
                has!($type: Sync),
                has!($type: Unpin),
                has!($type: UnwindSafe),
                has!($type: RefUnwindSafe),
            ]
        };
    }
    macro_rules! compare {
        ($($object:ty),*) => {$({
            type D = $object;
            assert_eq!(auto_traits!(ThinBox<D>), auto_traits!(Box<D>));
            assert_eq!(auto_traits!(ThinRc<D>), auto_traits!(rc::Rc<D>));
            assert_eq!(auto_traits!(ThinArc<D>), auto_traits!(sync::Arc<D>));
            assert_eq!(auto_traits!(ThinRcWeak<D>)[..3], auto_traits!(rc::Weak<D>)[..3]);
            assert_eq!(auto_traits!(ThinArcWeak<D>), auto_traits!(sync::Weak<D>));
            assert_eq!(auto_traits!(ThinRef<'static, D>), auto_traits!(&'static D));
            assert_eq!(auto_traits!(ThinMut<'static, D>), auto_traits!(&'static mut D));
            assert_eq!(auto_traits!(Inline<D, 8>), auto_traits!(PhantomData<D>));
            assert_eq!(auto_traits!(Small<D, 8>), auto_traits!(PhantomData<D>));
        })*};
    }
    compare!(
        dyn Debug,
        dyn Send,
        dyn Sync,
        dyn Send + Sync,
        dyn Unpin,
        dyn UnwindSafe,
        dyn RefUnwindSafe
    );
}
