use vtabula::{Stable, interface};

#[derive(Stable)]
struct Catalog {
    names: &'static [String],
}

#[interface(stable)]
trait Library {
    fn names(&self) -> &[String];
    fn catalog(&self, catalog: Option<Catalog>);
    fn parent(&self) -> &'static dyn Library;
    fn clear(&self, buffers: &[&mut [u8]]);
    fn log(&mut self) -> &mut dyn std::io::Write;
    fn flush(&self, logs: &[&mut dyn std::io::Write]);
}

fn main() {}
