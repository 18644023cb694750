use cpp_tests::everyday::{
    Aligned, Both, BothImpl, Empty, Floats, Maybe, Odd, OddImpl, Packed, call_odd,
};
use cpp_tests::values::Anchor;
use vtabula::cpp::{Exception, Init, Own, Super, UniquePtr};

use crate::conventions::assert_anchors_are_gone;

fn called_by_cpp(odd: &Odd) -> [i32; 6] {
    let mut results = [0; 6];
    call_odd(odd, &mut results);
    results
}

/// The calls that `call_odd` makes.
fn called_by_rust(odd: &Odd) -> [i32; 6] {
    let floats = odd.floats(Floats(1.0, 2.0), &3.0);
    let more = Own::new(Anchor::new(60)).into();
    let other = 0;
    let mut error = odd.checked(Maybe::new(9), &other).unwrap_err();
    [
        odd.maybe(Empty::new(), Maybe::new(40), -2).get(),
        (floats.0 * 10.0 + floats.1) as i32,
        odd.shapes(Packed(1, 20), Aligned(300)).0,
        odd.anchor(Anchor::new(5), more, Maybe::new(0)).get(),
        std::ptr::eq(odd.checked(Maybe::new(0), &other).unwrap(), &other).into(),
        error.downcast::<cpp_tests::values::Failure>().unwrap().code().get(),
    ]
}

/// Adds to what the base gives.
struct Plus(i32);

macro_rules! overrides {
    ($class:ident, $implementation:ident) => {
        #[vtabula::cpp]
        unsafe impl $implementation for Plus {
            fn maybe(
                &self,
                base: Super<$class>,
                _: &Empty,
                given: &Maybe,
                more: i8,
            ) -> impl Init<Maybe> {
                Maybe::new(base.maybe(Empty::new(), Maybe::new(given.get()), more).get() + self.0)
            }

            fn floats(&self, base: Super<$class>, given: Floats, more: &f32) -> Floats {
                let floats = base.floats(given, more);
                Floats(floats.0, floats.1 + self.0 as f32)
            }

            fn shapes(&self, base: Super<$class>, packed: Packed, aligned: Aligned) -> Aligned {
                Aligned(base.shapes(packed, aligned).0 + self.0)
            }

            fn anchor(
                &self,
                base: Super<$class>,
                given: &Anchor,
                more: UniquePtr<Anchor>,
                _: &Maybe,
            ) -> impl Init<Anchor> {
                Anchor::new(base.anchor(given, more, Maybe::new(0)).get() + self.0)
            }

            fn checked<'a>(
                &self,
                base: Super<$class>,
                given: &Maybe,
                other: &'a i32,
            ) -> Result<&'a i32, Exception> {
                base.checked(Maybe::new(given.get() * 2), other)
            }
        }
    };
}

overrides!(Odd, OddImpl);
overrides!(Both, BothImpl);

#[test]
fn rust_calls_as_cpp_does() {
    let (odd, both) = (Own::new(Odd::new()), Own::new(Both::new()));
    assert_eq!(called_by_cpp(&odd), [38, 51, 321, 65, 1, 9]);
    assert_eq!(called_by_rust(&odd), called_by_cpp(&odd));
    assert_eq!(called_by_rust(both.odd()), called_by_cpp(both.odd()));
    assert_eq!(both.maybe(Empty::new(), Maybe::new(4), 0).get(), 8);
    assert_anchors_are_gone();
}

#[test]
fn overrides_take_and_give_any_value() {
    let odd = Odd::subclass(Odd::new(), Plus(1000));
    assert_eq!(called_by_cpp(&odd), [1038, 1051, 1321, 1065, 1, 18]);
    assert_eq!(called_by_rust(&odd), called_by_cpp(&odd));
    let both = Both::subclass(Both::new(), Plus(2000));
    assert_eq!(called_by_cpp(both.odd()), [2080, 2051, 2321, 2065, 1, 18]);
    assert_eq!(both.maybe(Empty::new(), Maybe::new(4), 0).get(), 2008);
    assert_anchors_are_gone();
}

#[test]
fn one_bridge_serves_each_subclass() {
    struct Zero;

    #[vtabula::cpp]
    impl OddImpl for Zero {
        fn shapes(&self, _: Packed, _: Aligned) -> Aligned {
            Aligned(0)
        }
    }

    let (plus, zero) = (Odd::subclass(Odd::new(), Plus(1)), Odd::subclass(Odd::new(), Zero));
    assert_eq!(called_by_cpp(&zero), [38, 51, 0, 65, 1, 9]);
    assert_eq!(called_by_cpp(&plus)[2], 322);
}
