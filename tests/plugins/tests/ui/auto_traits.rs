use vtabula::interface;
use vtabula::plugin::{Bag, Handle};

#[interface(stable)]
trait Local {}

fn send(_: impl Send) {}

fn objects(handle: Handle<dyn Local>, bag: Bag<dyn Local>) {
    send(handle);
    send(bag);
}

fn elements(bag: &mut Bag<dyn Local>) {
    send(bag.iter());
    send(bag.iter_mut());
}

mod renamed {
    use std::marker::Sync as Send;

    #[vtabula::interface(stable)]
    trait Parent: Send {}

    #[vtabula::interface(stable)]
    trait Runner {
        fn run(&self, work: &(dyn Fn() + Send));
    }
}

fn main() {}
