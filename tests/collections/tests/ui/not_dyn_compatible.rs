use vtabula::interface;

#[interface]
trait Everything: Sized + Clone + Eq {
    const SIDES: u8;
    type Item<'a>;
    fn new() -> u8;
    fn generic<T>(&self, value: T);
    fn compare(&self, other: &Self) -> bool;
    fn opaque(&self) -> impl Copy;
    async fn later(&self);
}

#[interface]
trait Conditional {
    #[cfg(all())]
    fn duplicate(&self) -> Self;
}

fn main() {}
