use vtabula::{Stable, export, interface};

#[interface(stable)]
trait Generic<T> {}

#[interface(stable)]
trait Inherits: std::fmt::Debug {}

#[interface(stable)]
trait Methods {
    unsafe fn promise(&self);
    fn consume(self: Box<Self>);
    #[cfg(unix)]
    fn sometimes(&self);
    fn pick<'a>(&self, text: &'a str) -> &'a str;
    fn mixed(&self, names: &[&'static str]);
    fn once(&self, work: &dyn FnOnce());
    fn keep(&self, work: &'static dyn Fn());
    fn trim(&self, work: &dyn Fn(&str) -> &str);
    fn process(&self, outputs: &mut [&mut [f32]]);
    fn boxed(&self, work: Box<dyn Fn(u8)>);
    fn either<'a>(&'a self, text: &'a str) -> &'a str;
}

#[export]
fn sort(_: &dyn Fn(&mut u8, &mut u8)) {}

#[derive(Stable)]
struct List<T>(T, Vec<List<T>>);

#[export]
fn first_word(text: &str) -> &str {
    text
}

#[export]
fn remember(_: &'static str) {}

#[export]
async fn later() {}

#[derive(Stable)]
#[repr(C, packed)]
struct Packed(u8, u32);

#[derive(Stable)]
struct Guard(u32);

impl Drop for Guard {
    fn drop(&mut self) {}
}

fn main() {}
