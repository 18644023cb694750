//! The plugin that most tests load.
#![forbid(unsafe_code)]

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use plugin_api::allocator::Tagging;
use plugin_api::objects::{Counter, Failure, Node, Shared, TREES, Tree};
use plugin_api::standard::{Library, Standard};
use plugin_api::values::{self, Values, Workbench};
use plugin_api::versions::{Hammer, new, old};
use plugin_api::voices::{self, Voice};
use vtabula::{Stable, export};

#[global_allocator]
static ALLOCATOR: Tagging = Tagging::new();

#[export]
fn live_bytes() -> isize {
    ALLOCATOR.live_bytes()
}

#[export]
fn live_trees() -> usize {
    TREES.load(Relaxed)
}

#[export]
fn edition() -> &'static str {
    "first"
}

#[export]
fn workbench() -> Box<dyn Values> {
    Box::new(Workbench::default())
}

#[export]
fn standard() -> Box<dyn Standard> {
    Box::new(Library)
}

#[export]
fn write_line(output: &mut dyn Write, line: &str) -> io::Result<()> {
    writeln!(output, "{line}")
}

#[export]
fn exercise(values: &mut dyn Values) -> Vec<String> {
    values::exercise(values)
}

#[export]
fn join(words: &[&str], separator: Option<&str>, output: &mut String, r#loop: usize) {
    *output += &words.join(separator.unwrap_or("")).repeat(r#loop);
}

#[export]
fn each_word(text: &str, visit: &mut dyn FnMut(&str), score: &dyn Fn(u32, u32) -> u32) -> u32 {
    text.split(' ').for_each(visit);
    score(3, 4)
}

#[export]
fn tree(name: &str) -> Box<dyn Node> {
    Box::new(Tree::new(&format!("{name}{}", if name == "edition" { " one" } else { "" })))
}

#[export]
fn shared(name: &str) -> Shared {
    Shared { counter: Arc::new(AtomicUsize::new(0)), node: Rc::new(Tree::new(name)) }
}

#[export]
fn echo_shared(shared: &Shared) -> Shared {
    shared.counter.add(1);
    shared.clone()
}

#[derive(Stable, Clone, Copy)]
#[repr(u32)]
enum Start {
    Zero,
    One,
}

#[export]
fn counter(start: &Start) -> Box<dyn Counter + Sync + Send> {
    Box::new(AtomicUsize::new(*start as usize))
}

#[export]
fn can_change(mut counter: Arc<dyn Counter>, mut node: Rc<dyn Node>) -> (bool, bool) {
    (Arc::get_mut(&mut counter).is_some(), Rc::get_mut(&mut node).is_some())
}

/// Keeps `node` until the thread ends or the next call, and gives the last one.
#[export]
fn keep_for_thread(node: Option<Box<dyn Node>>) -> Option<Box<dyn Node>> {
    thread_local!(static KEPT: RefCell<Option<Box<dyn Node>>> = const { RefCell::new(None) });
    KEPT.replace(node)
}

#[export]
fn thread_id() -> String {
    format!("{:?}", std::thread::current().id())
}

#[export]
fn each_node(
    visit: &mut dyn FnMut(usize, &dyn Node),
    compare: &dyn Fn(&str, &[u8]) -> bool,
) -> bool {
    visit(7, &Tree::new("visited"));
    compare("a", b"a")
}

#[export]
fn fail(failure: Failure) {
    failure.raise();
}

#[export]
fn old_tool() -> Box<dyn old::Tool> {
    Box::new(Hammer("old".into()))
}

#[export]
fn new_tool() -> Box<dyn new::Tool> {
    Box::new(Hammer("new".into()))
}

#[export]
fn greet(tool: &dyn new::Tool) -> String {
    tool.greet("hello".into(), ('<', '>'))
}

#[export]
fn voice(kind: u32, level: f32) -> Box<dyn Voice> {
    voices::make(kind, level)
}
