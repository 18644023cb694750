use vtabula::interface;

#[interface]
trait NoTwin {
    async fn get(&self);
    fn keys(&self) -> impl Iterator<Item = u8>;
}

#[interface(send)]
trait OptionWithoutTwin {}

#[interface]
trait MarkWithoutTwin {
    #[interface(room = 8)]
    fn get(&self);
}

#[interface(dyn = DynOdd)]
trait Odd {
    const SIZE: usize;
    async fn generic<T>(&self, value: T);
    async fn opaque_argument(&self, name: impl AsRef<str>);
    async fn nested(&self) -> Option<impl Iterator<Item = u8>>;
    async fn close(self);
    async fn open() -> u8;
    async fn compare(&self, other: &Self);
    fn once(&self) -> impl FnOnce();
    fn precise(&self) -> impl Iterator<Item = u8> + use<Self>;
}

#[interface(forward(Box))]
unsafe trait Consume {
    fn consume(self: Box<Self>);
    fn overridden(&self)
    where
        Self: Sized,
    {
    }
}

fn main() {}
