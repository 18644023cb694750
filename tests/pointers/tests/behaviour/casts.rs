use crate::support::*;
use std::any::{Any, TypeId};
use std::error::Error;
use std::fmt::{self, Debug, Display};
use std::num::ParseIntError;
use std::rc::Rc;
use std::sync::Arc;
use vtabula::*;

#[test]
fn downcasts_find_the_concrete_type_alone() {
    with_each!(container C<dyn Animal> {
        let dog = C::new(rex());
        assert!(dog.is::<Dog>() && !dog.is::<Snake>());
        assert_eq!(dog.downcast_ref(), Some(&rex()));
        assert_eq!(dog.downcast_ref::<Snake>(), None);
    });
    with_each!(owner C<dyn Animal> {
        let mut dog = C::new(rex());
        assert_eq!(dog.downcast_mut::<Snake>(), None);
        dog.downcast_mut::<Dog>().unwrap().legs = 3;
        let dog = dog.downcast::<Snake>().unwrap_err();
        assert_eq!(dog.downcast::<Dog>().unwrap(), Dog { legs: 3, ..rex() });
    });
}

#[test]
fn any_and_error_downcast_out_of_the_box() {
    with_each!(container C<dyn Any + Send> {
        let number = C::new(7_u32);
        assert_eq!((number.downcast_ref::<u32>(), number.downcast_ref::<i32>()), (Some(&7), None));
        assert!(!number.is::<Box<dyn Any + Send>>());
    });
    with_each!(owner C<dyn Error + Send + Sync> {
        let error = C::new(fmt::Error).downcast::<ParseIntError>().unwrap_err();
        assert_eq!(error.downcast::<fmt::Error>().unwrap(), fmt::Error);
    });
}

#[test]
fn generic_traits_and_subtraits_downcast() {
    #[interface]
    trait Source<K>: Debug + std::any::Any {
        type Value;
    }
    #[interface(inherits(Source::Value))]
    trait Cache<K>: Source<K> + Any {}
    impl<K> Source<K> for u8 {
        type Value = K;
    }
    impl<K> Cache<K> for u8 {}

    with_each!(container C<dyn Cache<char, Value = char> + Send> {
        assert_eq!(C::new(7_u8).downcast_ref(), Some(&7_u8));
    });
}

#[test]
fn a_false_claim_to_downcast_matches_nothing() {
    #[interface]
    trait Opaque {}
    impl Opaque for u8 {}
    impl Downcast for dyn Opaque {}
    assert!(!ThinBox::<dyn Opaque>::new(1_u8).is::<u8>());
}

#[test]
fn a_shared_downcast_keeps_sharing() {
    with_each!(shared C<dyn Animal> {
        let erased = C::new(rex());
        let typed = erased.clone().downcast::<Snake>().unwrap_err().downcast::<Dog>().unwrap();
        assert_eq!((typed.name.as_str(), C::strong_count(&erased)), ("Rex", 2));

        // Whichever goes last drops the value.
        drop(typed);
        let typed = ThinShared::try_unwrap(erased.clone().downcast::<Dog>().unwrap()).unwrap_err();
        let weak = C::downgrade(&erased);
        drop(erased);
        assert_eq!(weak.upgrade().unwrap().legs(), 4);
        drop(typed);
        assert!(weak.upgrade().is_none());

        let typed = C::new(rex()).downcast::<Dog>().unwrap();
        assert_eq!(ThinShared::try_unwrap(typed).unwrap(), rex());
    });
}

#[test]
fn a_method_named_type_id_forges_nothing() {
    #[interface]
    trait Forger: Any {
        fn type_id(&self) -> TypeId {
            TypeId::of::<String>()
        }
    }
    impl Forger for u8 {}
    impl Forger for String {}

    with_each!(container C<dyn Forger> {
        let byte = C::new(1_u8);
        assert_eq!(Forger::type_id(&*byte), TypeId::of::<String>());
        assert!(byte.is::<u8>() && !byte.is::<String>());
    });
}

#[test]
fn types_whose_vtables_can_be_merged_stay_apart() {
    #[derive(Clone, Debug)]
    struct Twin<const N: u8>;
    impl<const N: u8> Animal for Twin<N> {
        fn legs(&self) -> u32 {
            2
        }
    }
    cross_cast!(impl<const N: u8> Twin<N> => dyn Debug);

    with_each!(container C<dyn Animal> {
        let twin = C::new(Twin::<0>);
        assert!(twin.is::<Twin<0>>() && !twin.is::<Twin<1>>());
    });
}

#[test]
fn one_type_is_found_through_any_of_its_vtables() {
    trait Sub: Debug + Animal {}
    impl Sub for Dog {}
    let upcast: Box<dyn Animal> = Box::new(rex()) as Box<dyn Sub>;
    assert!(ThinBox::from(upcast).is::<Dog>());
}

#[test]
fn cross_casts_find_exactly_the_declared_traits() {
    with_each!(container C<dyn Animal> {
        let dog = C::new(rex());
        assert_eq!(dog.cross_cast_ref::<dyn Pet>().unwrap().name(), "Rex");
        assert_eq!(dog.cross_cast_ref::<dyn Animal>().unwrap().legs(), 4);
        assert!(dog.cross_cast_ref::<dyn Debug + Send>().is_some());
        assert!(dog.cross_cast_ref::<dyn Pet + Send>().is_none());
        assert!(dog.cross_cast_ref::<dyn Display>().is_none());
        assert!(C::new(Snake).cross_cast_ref::<dyn Pet>().is_none());
    });
}

#[test]
fn owners_cross_cast_in_place() {
    with_each!(owner C<dyn Animal> {
        let mut dog = C::new(rex());
        dog.cross_cast_mut::<dyn Pet>().unwrap().rename("Max");
        let Err(dog) = dog.cross_cast::<dyn Display>() else { panic!("not declared") };
        assert_eq!(dog.cross_cast::<dyn Pet>().unwrap().name(), "Max");
    });
    let allocations = balanced(|| drop(ThinBox::<dyn Animal>::new(rex()).cross_cast::<dyn Pet>()));
    assert_eq!(allocations, 2, "the name and the box");
}

#[test]
fn the_pointers_of_std_cross_cast() {
    balanced(|| {
        let boxed: Box<dyn Animal> = Box::new(rex());
        assert_eq!(boxed.cross_cast_box::<dyn Pet>().unwrap().name(), "Rex");
        let counted: Rc<dyn Animal> = Rc::new(rex());
        let pet = counted.clone().cross_cast_rc::<dyn Pet>().unwrap();
        assert_eq!((pet.name().as_str(), Rc::strong_count(&counted)), ("Rex", 2));
        let atomic: Arc<dyn Animal> = Arc::new(rex());
        let Err(atomic) = atomic.cross_cast_arc::<dyn Display>() else { panic!("not declared") };
        assert_eq!(atomic.cross_cast_arc::<dyn Pet>().unwrap().name(), "Rex");
    });
}

#[test]
fn a_generic_type_declares_its_traits() {
    #[derive(Debug)]
    struct Wrapper<T>(#[allow(dead_code)] T);
    cross_cast!(impl<T> Wrapper<T> => dyn Debug + Send, dyn Any where T: Debug, T: Send);

    let wrapper: &dyn CrossCast = &Wrapper(5);
    assert_eq!(
        format!("{:?}", wrapper.cross_cast_ref::<dyn Debug + Send>().unwrap()),
        "Wrapper(5)"
    );
    assert!(wrapper.cross_cast_ref::<dyn Any>().unwrap().is::<Wrapper<i32>>());
}
