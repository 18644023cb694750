//! A call is `Send` only where every implementor's future must be.

use std::rc::Rc;
use vtabula::interface;

#[interface(dyn = DynLocal)]
trait Local: Send + Sync {
    async fn run(&self);
    fn steps(&self) -> impl Iterator<Item = u8>;
}

#[interface(dyn = DynShared, send)]
trait Shared<T> {
    async fn run(&self, argument: T);
}

impl Shared<()> for () {
    async fn run(&self, (): ()) {
        let counted = Rc::new(());
        std::future::ready(()).await;
        drop(counted);
    }
}

fn assert_send(_: impl Send) {}

fn local(object: &dyn DynLocal) {
    assert_send(object.run());
    assert_send(object.steps());
}

fn argument(object: &dyn DynShared<Rc<()>>) {
    object.run(Rc::new(()));
}

fn main() {}
