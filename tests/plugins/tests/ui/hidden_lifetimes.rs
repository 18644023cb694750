//! Each of these would be described as a shorter or longer borrow than it is.

use vtabula::{Stable, export, interface};

type Forever = &'static str;

#[interface(stable)]
trait KeepsArgument {
    fn keep(&self, text: Forever);
}

#[interface(stable)]
trait KeepsResult {
    fn text(&self) -> Forever;
}

#[interface(stable)]
trait KeepsClosureArgument {
    fn visit<'a>(&self, visit: &dyn Fn(&'a str));
}

#[interface(stable)]
trait BoxesABorrow {
    fn view(&self) -> Box<dyn BoxesABorrow + '_>;
}

#[derive(Stable)]
struct Field(Forever);

#[derive(Stable)]
struct View<'a>(&'a str);

#[export]
fn returns_its_argument(text: &str) -> View {
    View(text)
}

#[export]
fn keeps_its_argument(_: Forever) {}

fn main() {}
