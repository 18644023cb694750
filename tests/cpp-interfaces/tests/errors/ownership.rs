#[vtabula::cpp]
unsafe mod classes {
    pub struct Careless;

    impl Careless {
        #[cpp(pure)]
        pub safe fn work(&self);
    }
}

use classes::{Careless, CarelessImpl};
use vtabula::cpp::Own;

struct Worker;

#[vtabula::cpp]
impl CarelessImpl for Worker {
    fn work(&self) {}
}

fn takes_over(_: Own<Careless>) {}

fn main() {
    Careless::subclass(Worker).upcast::<Careless>();
}
