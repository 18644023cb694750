//! Ways in which safe code could make a batch call transmute, or send what is not `Send`. Each has
//! one error of its own.
#![allow(unused_associated_type_bounds)]

use vtabula::{PolyBag, interface};

// The views have a type parameter of this name.
type __Result = [usize; 3];

#[interface]
trait ByNamingAParameter {
    fn get(&mut self) -> __Result;
}

#[interface]
trait Base {
    type Out;
    fn get(&self) -> Self::Out;
}
trait Fixed: Base<Out = u8> {}

// In `dyn ByShadowingAType<Out = String>`, the views would take `String` for the result of `get`.
#[interface(inherits(Base::Out))]
trait ByShadowingAType: Base + Fixed {
    type Out
    where
        Self: Sized;
}

#[interface]
trait Plain {}

fn by_moving_part_of_a_view(bag: &mut PolyBag<dyn Plain>) {
    fn movable<T>(_: &mut T) {}
    movable(&mut bag.batch_mut().0);
}

fn by_sending_the_runs(bag: &mut PolyBag<dyn Plain + Sync>) -> impl Send {
    vtabula::__private::Runs::__runs(bag).next()
}

fn main() {}
