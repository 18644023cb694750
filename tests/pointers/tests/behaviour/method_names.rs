//! A call on a container reaches the trait's method, as it does on a `Box`.

use std::any::Any;
use vtabula::*;

/// Has every name that some container gives to a method of its own.
#[interface]
trait Namesake {
    fn is(&self) -> u8 {
        1
    }
    fn downcast_ref(&self) -> u8 {
        2
    }
    fn downcast_mut(&self) -> u8 {
        3
    }
    fn downcast(&self) -> u8 {
        4
    }
    fn cross_cast(&self) -> u8 {
        5
    }
    fn call_once(&self) -> u8 {
        6
    }
    fn as_pin_ref(&self) -> u8 {
        7
    }
    fn as_pin_mut(&self) -> u8 {
        8
    }
}

impl Namesake for u8 {}

/// The pointer is mutable and given by value, so that methods with any receiver could take the call.
macro_rules! answers {
    ($pointer:expr) => {{
        #[allow(unused_mut)]
        let mut pointer = $pointer;
        [
            pointer.is(),
            pointer.downcast_ref(),
            pointer.downcast_mut(),
            pointer.downcast(),
            pointer.cross_cast(),
            pointer.call_once(),
            pointer.as_pin_ref(),
            pointer.as_pin_mut(),
        ]
    }};
}

#[test]
fn containers_hide_no_method_of_a_trait_that_did_not_opt_in() {
    let expected = answers!(Box::new(0_u8) as Box<dyn Namesake>);
    with_each!(container C<dyn Namesake> {
        assert_eq!(answers!(C::new(0_u8)), expected);
    });
    let mut owner = ThinBox::<dyn Namesake>::new(0_u8);
    assert_eq!(answers!(ThinBox::as_thin(&owner)), expected);
    assert_eq!(answers!(ThinBox::as_thin_mut(&mut owner)), expected);
}

#[test]
fn downcast_rs_works_through_every_container() {
    #[interface]
    trait Node: downcast_rs::Downcast {}
    downcast_rs::impl_downcast!(Node);
    impl Node for u8 {}
    impl Node for char {}

    with_each!(container C<dyn Node> {
        let byte = C::new(7_u8);
        assert!(byte.is::<u8>() && !byte.is::<char>());
        assert_eq!(byte.downcast_ref(), Some(&7_u8));
    });
    with_each!(owner C<dyn Node> {
        assert_eq!(C::new('a').downcast_mut(), Some(&mut 'a'));
    });
}

#[test]
fn opting_in_to_one_cast_leaves_the_other_names_alone() {
    #[interface]
    trait Typed: Any + Namesake {}
    impl Typed for u8 {}

    with_each!(container C<dyn Typed> {
        let byte = C::new(0_u8);
        assert!(byte.is::<u8>());
        assert_eq!([(*byte).is(), byte.cross_cast(), byte.call_once()], [1, 5, 6]);
    });
}

#[test]
fn a_subtrait_of_call_once_is_called_once() {
    #[interface]
    trait Job: CallOnce<(u8,), u8> {}
    impl<F: FnOnce(u8) -> u8> Job for F {}

    with_each!(owner C<dyn Job> {
        assert_eq!(C::new(|n: u8| n + 1).call_once((1,)), 2);
    });
}
