use std::rc::Rc;

use vtabula::{PolyBag, interface};

#[interface]
trait Shape {}
impl Shape for Rc<u8> {}

trait Plain {}

fn main() {
    PolyBag::<dyn Shape>::new().push(1u8);
    PolyBag::<dyn Shape + Send>::new().push(Rc::new(1u8));
    PolyBag::<dyn Shape>::new().push(Box::new(Rc::new(1u8)) as Box<dyn Shape>);
    PolyBag::<dyn Plain>::new().batch();

    let not_send = PolyBag::<dyn Shape>::new();
    std::thread::spawn(move || drop(not_send));
}
