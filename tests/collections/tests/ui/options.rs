use vtabula::interface;

#[interface]
struct NotATrait;

#[interface(fast)]
trait Unknown {}

#[interface(inherits(Iterator::Item))]
trait NoSuchSupertrait {}

#[interface]
trait Method {
    #[interface(batch)]
    fn area(&self) -> f32;
}

#[interface]
trait ConditionalType {
    #[cfg(unix)]
    type Handle;
}

fn main() {}
