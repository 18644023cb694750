#![deny(unused_must_use)]

use collection_tests::Shape;

fn main() {
    vtabula::PolyBag::<dyn Shape>::new().batch().area();
}
