//! Bindings that version 0.1.0 printed, and that a user checked in.

use vtabula::cpp::Own;

use crate::shop::{self, Item, ItemImpl, Pooled, Price, Size, SoldOut};

struct Tea;

#[vtabula::cpp]
impl ItemImpl for Tea {
    fn price(&self, size: Size) -> Price {
        Price { cents: size.0 * 10, tax: 0.5 }
    }
}

#[test]
fn a_subclass_is_called_from_both_sides() {
    let tea = Item::subclass(Item::new(), Tea);
    assert_eq!(tea.price(Size::Small).tax, 0.5);
    assert_eq!(tea.label_default().to_string_lossy(), "plain70");
    assert_eq!(unsafe { *tea.as_named().id() }, 3);
    assert_eq!(tea.take(2).unwrap(), 2);
    assert!(tea.take(3).unwrap_err().downcast::<SoldOut>().is_some());
    assert_eq!(shop::self_test(), Ok(()));
}

#[test]
fn values_and_allocators_work() {
    assert_eq!(unsafe { shop::counts() }.to_vec(), [1, 2, 3]);
    assert_eq!(unsafe { shop::make() }.0.unwrap().name().to_string_lossy(), "plain");
    let pooled = Own::new(unsafe { Pooled::new() });
    assert_eq!(unsafe { *Pooled::live() }, 1);
    drop(pooled);
    assert_eq!(unsafe { *Pooled::live() }, 0);
}
