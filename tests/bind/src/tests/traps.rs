use vtabula::cpp::Own;

use crate::traps::*;

#[test]
fn a_struct_that_points_into_itself_is_built_in_place() {
    unsafe {
        assert!(Own::new(Ring::new()).empty());
        assert!(Own::new(Small::new()).is_inline());
        assert!(Own::new(List::new()).empty());
    }
}

#[test]
fn a_plain_struct_can_be_caught() {
    let mut error = Fussy::raise().unwrap_err();
    assert_eq!(unsafe { *error.downcast::<Code>().unwrap().value() }, 7);
}

#[test]
fn a_copy_that_throws_is_an_error() {
    let original = Own::try_new(Fussy::new(true)).unwrap();
    let copy = Own::try_new(Fussy::copy(&original)).unwrap();
    assert_eq!(Own::try_new(Fussy::copy(&copy)).unwrap_err().what(), "no copy");
    assert!(Fussy::take(original).unwrap());
}

#[test]
fn a_hidden_method_is_called_on_the_base() {
    let _: fn(&Derived, std::convert::Infallible) = Derived::id;
    assert_eq!(Own::new(Derived::new()).as_base().id(), 1);
}

#[test]
fn a_dollar_in_a_name_stays() {
    let dollar = unsafe { Own::new(Dollar::new()) };
    assert_eq!(unsafe { (dollar.a_b(), dollar.ab()) }, (1, 2));
}

#[test]
fn elements_are_copied_out_safely() {
    let nested = Lists::nested();
    assert_eq!(nested.get_cloned(1).unwrap().to_vec(), [2, 3]);
    assert!(nested.get_cloned(2).is_none() && Lists::uncopyable().is_empty());
    assert_eq!(crate::standard::Service::words().get_cloned(1).unwrap().to_string_lossy(), "two");
}
