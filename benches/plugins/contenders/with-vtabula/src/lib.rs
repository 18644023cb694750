use std::path::Path;

use vtabula::plugin::{Function, Handle, Plugin};

#[vtabula::interface(stable)]
pub trait Shape {
    fn area(&self) -> f32;
    fn grow(&mut self, by: f32);
    fn label(&self, len: usize) -> String;
}

pub fn load(path: &Path) -> Function<fn(u32, f32) -> Handle<dyn Shape>> {
    unsafe { Plugin::load(path) }.unwrap().function("make").unwrap()
}
