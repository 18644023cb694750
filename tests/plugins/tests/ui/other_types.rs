use std::collections::HashMap;

use vtabula::{Stable, interface};

#[interface(stable)]
trait Store {
    fn fill(&mut self, count: u32, entries: Vec<HashMap<(u32, u32), u32>>);
}

#[derive(Stable)]
struct Job {
    name: String,
    time: std::time::Instant,
}

#[vtabula::export]
fn show(value: &dyn std::fmt::Debug) {}

fn main() {}
