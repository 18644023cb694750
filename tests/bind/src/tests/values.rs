use vtabula::cpp::{Init, Own, Super};

use crate::values::*;

struct Plain;

#[vtabula::cpp]
impl ShopImpl for Plain {
    fn flags(&self, flags: &Flags) -> i32 {
        unsafe { (flags.a() + flags.b()).cast_signed() }
    }
}

struct Generous;

#[vtabula::cpp]
unsafe impl ShopImpl for Generous {
    fn grow(&self, base: Super<Shop>, empty: &Empty, leaf: &Leaf) -> impl Init<Leaf> {
        base.grow(empty, base.grow(empty, leaf))
    }

    fn flags(&self, _: &Flags) -> i32 {
        0
    }

    fn packed(&self, _: i32, packed: &Packed) -> impl Init<Packed> {
        Own::new(packed)
    }

    fn aligned(&self, aligned: &Aligned) -> i32 {
        unsafe { *aligned.value() + 1 }
    }

    fn redeem(&self, ticket: &Ticket) -> impl Init<Ticket> {
        Ticket::new(unsafe { *ticket.id() } + 1)
    }
}

#[test]
fn overrides_take_and_give_any_class_by_value() {
    assert_eq!(Shop::subclass(Shop::new(), Plain).run(), 54_330_532);
    assert_eq!(Shop::subclass(Shop::new(), Generous).run(), 65_200_063);
}

#[test]
fn rust_calls_such_a_function() {
    let (shop, leaf) = (Shop::subclass(Shop::new(), Generous), Own::new(Leaf::new()));
    unsafe { *leaf.high() = 0.5 };
    let grown = shop.grow(Empty::new(), leaf);
    assert_eq!(unsafe { (*grown.low(), *grown.high()) }, (2, 2.0));
}
