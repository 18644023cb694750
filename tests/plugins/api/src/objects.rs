//! Objects behind every kind of pointer, and code that panics.
#![forbid(unsafe_code)]

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use vtabula::{Stable, interface};

/// How many of this library's [`Tree`]s live.
pub static TREES: AtomicUsize = AtomicUsize::new(0);

#[derive(Stable, Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    Literal,
    Formatted,
    Number,
    PayloadThatPanics,
}

impl Failure {
    pub fn raise(self) {
        struct Explosive;
        impl Drop for Explosive {
            fn drop(&mut self) {
                std::panic::panic_any(Explosive);
            }
        }
        match self {
            Self::Literal => panic!("a literal"),
            Self::Formatted => panic!("{self:?} text"),
            Self::Number => std::panic::panic_any(7),
            Self::PayloadThatPanics => std::panic::panic_any(Explosive),
        }
    }
}

#[interface(stable)]
pub trait Node: Any {
    fn name(&self) -> String;
    fn rename(&mut self, name: &str);
    /// That of the value itself, to tell it from a proxy.
    fn address(&self) -> usize;
    fn adopt(&mut self, child: Box<dyn Node>);
    fn release(&mut self) -> Option<Box<dyn Node>>;
    fn children(&self) -> Vec<&dyn Node>;
    fn child_mut(&mut self, index: usize) -> Option<&mut dyn Node>;
    fn exchange(&mut self, children: &mut Vec<Box<dyn Node>>);
    fn names(&self, boxed: &[Box<dyn Node>], first: &dyn Node, second: &mut dyn Node) -> String;
    /// Calls `other`, which calls back, `depth` times.
    fn bounce(&self, other: &dyn Node, depth: u32) -> String;
    /// Adds to `log`, then panics.
    fn fail(&self, failure: Failure, log: &mut Vec<String>, owned: Box<dyn Node>) -> String;
    /// Whether `work` panicked, and with which message.
    fn catch(&self, work: &dyn Fn()) -> Option<String>;
}

pub struct Tree {
    name: String,
    children: Vec<Box<dyn Node>>,
}

impl Tree {
    /// One named `fragile` panics when it is dropped.
    pub fn new(name: &str) -> Self {
        TREES.fetch_add(1, Relaxed);
        Self { name: name.to_owned(), children: Vec::new() }
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        TREES.fetch_sub(1, Relaxed);
        assert!(self.name != "fragile", "it broke");
    }
}

impl Node for Tree {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn rename(&mut self, name: &str) {
        self.name = name.to_owned();
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    fn adopt(&mut self, child: Box<dyn Node>) {
        self.children.push(child);
    }

    fn release(&mut self) -> Option<Box<dyn Node>> {
        self.children.pop()
    }

    fn children(&self) -> Vec<&dyn Node> {
        self.children.iter().map(|child| &**child).collect()
    }

    fn child_mut(&mut self, index: usize) -> Option<&mut dyn Node> {
        Some(&mut **self.children.get_mut(index)?)
    }

    fn exchange(&mut self, children: &mut Vec<Box<dyn Node>>) {
        std::mem::swap(&mut self.children, children);
    }

    fn names(&self, boxed: &[Box<dyn Node>], first: &dyn Node, second: &mut dyn Node) -> String {
        second.rename(&self.name);
        boxed.iter().map(|node| node.name()).chain([first.name()]).collect()
    }

    fn bounce(&self, other: &dyn Node, depth: u32) -> String {
        if depth == 0 { String::new() } else { self.name() + &other.bounce(self, depth - 1) }
    }

    fn fail(&self, failure: Failure, log: &mut Vec<String>, owned: Box<dyn Node>) -> String {
        log.push(owned.name());
        failure.raise();
        self.name()
    }

    fn catch(&self, work: &dyn Fn()) -> Option<String> {
        let payload = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).err()?;
        Some(*payload.downcast().expect("a panic that has crossed is a `String`"))
    }
}

#[interface(stable)]
pub trait Counter: Send + Sync {
    fn add(&self, amount: usize) -> usize;
    fn reset(&mut self);
}

impl Counter for AtomicUsize {
    fn add(&self, amount: usize) -> usize {
        self.fetch_add(amount, Relaxed) + amount
    }

    fn reset(&mut self) {
        *self.get_mut() = 0;
    }
}

#[derive(Stable, Clone)]
pub struct Shared {
    pub counter: Arc<dyn Counter>,
    pub node: Rc<dyn Node>,
}
