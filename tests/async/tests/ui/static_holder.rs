//! A result may borrow, so its holder's impl must not count on `'static`.

use vtabula::{Small, interface};

#[interface]
trait Text {
    fn keep(self) -> Box<dyn Text>
    where
        Self: Sized;
}

impl Text for Small<dyn Text, 64, u64> {
    fn keep(self) -> Box<dyn Text> {
        Box::new(self)
    }
}

#[interface(dyn = DynSource)]
trait Source {
    fn view(&self) -> impl Text;
}

fn main() {}
