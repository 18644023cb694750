#![deny(unused_must_use)]

use collection_tests::Shape;

#[vtabula::interface]
trait Check {
    fn check(&mut self) -> Result<(), String>;
}

fn main() {
    vtabula::PolyBag::<dyn Check>::new().batch_mut().check();
    vtabula::PolyBag::<dyn Shape>::new().batch().area();
}
