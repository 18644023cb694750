//! Ways in which safe code could make a batch call transmute, or send what is not `Send`.
#![allow(unused_associated_type_bounds)]

use vtabula::{PolyBag, interface};

type __Result = [usize; 3];

#[interface]
trait Captured {
    fn get(&mut self) -> __Result;
}

macro_rules! captured {
    () => { __Result };
}

#[interface]
trait Hidden {
    fn get(&mut self) -> captured!();
}

fn through_a_type_macro(bag: &mut PolyBag<dyn Hidden>) -> Vec<String> {
    bag.batch_mut().get()
}

#[interface]
trait Base {
    type Out;
    fn get(&self) -> Self::Out;
}
trait Fixed: Base<Out = u8> {}
#[interface(inherits(Base::Out))]
trait Sub: Base + Fixed {
    type Out
    where
        Self: Sized;
}
impl Base for u8 {
    type Out = u8;
    fn get(&self) -> u8 {
        8
    }
}
impl Fixed for u8 {}
impl Sub for u8 {
    type Out = String;
}

fn with_another_type_for_a_supertrait(bag: &mut PolyBag<dyn Sub<Out = String>>) {
    bag.push(1u8);
}

fn by_moving_part_of_a_view(bag: &mut PolyBag<dyn Hidden>) {
    fn movable<T>(_: &mut T) {}
    movable(&mut bag.batch_mut().0);
}

fn by_sending_the_runs(bag: &mut PolyBag<dyn Hidden + Sync>) -> impl Send {
    vtabula::__private::Runs::__runs(bag).next()
}

fn main() {}
