//! Another plugin, which also stands for a rebuild of the first. It has the host's allocator.
#![forbid(unsafe_code)]

use plugin_api::objects::{Node, Tree};
use plugin_api::values::{Values, Workbench};
use plugin_api::versions::fork;
use plugin_api::voices::{self, Voice};
use vtabula::export;

vtabula::use_host_allocator!();

#[export]
fn workbench() -> Box<dyn Values> {
    Box::new(Workbench::default())
}

/// Gives the address that `output` had here, and the line.
#[export]
fn append(line: String, output: &mut String) -> (usize, String) {
    *output += &line;
    (output.as_ptr().addr(), line)
}

#[export]
fn edition() -> &'static str {
    "second"
}

#[export]
fn tree(name: &str) -> Box<dyn Node> {
    Box::new(Tree::new(&format!("{name}{}", if name == "edition" { " two" } else { "" })))
}

#[export]
fn weigh(tool: Box<dyn fork::Tool>) -> (f64, f64) {
    (tool.weight(2.0), tool.spawn(fork::Options { width: 1, height: 1 }).weight(3.0))
}

#[export]
fn voice(kind: u32, level: f32) -> Box<dyn Voice> {
    voices::make(kind, level)
}
