//! A host and its plugins, each with an allocator that aborts on another's memory. Expected values
//! come from calling the same code directly.

mod batches;
mod growth;
mod loading;
mod objects;
mod panics;
#[cfg(feature = "host")]
mod shared_std;
mod values;

use plugin_api::allocator::Tagging;
use plugin_api::objects::Node;
use plugin_tests::call;
use vtabula::plugin::Plugin;

#[global_allocator]
static ALLOCATOR: Tagging = Tagging::new();

fn tree(plugin: &Plugin, name: &str) -> Box<dyn Node> {
    call!(plugin, tree(&str) -> Box<dyn Node>, (name,))
}

/// Runs `work` twice, so that the plugin's runtime is warm, and checks that it then frees all it takes.
#[track_caller]
fn assert_no_leak(plugin: &Plugin, work: impl Fn()) {
    work();
    let before = call!(plugin, live_bytes() -> isize, ());
    work();
    assert_eq!(call!(plugin, live_bytes() -> isize, ()), before);
    assert_eq!(call!(plugin, live_trees() -> usize, ()), 0);
}

fn panic_message<R>(work: impl FnOnce() -> R) -> String {
    let payload = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).err().unwrap();
    *payload.downcast().unwrap()
}
