//! The least host, to time its build.

use with_vtabula::Shape;

fn main() {
    let path = std::env::args().nth(1).expect("the plugin's path");
    println!("{}", with_vtabula::load(path.as_ref()).call((0, 1.0)).area());
}
