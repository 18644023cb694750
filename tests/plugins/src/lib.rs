//! Finds the tests' plugins.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::PathBuf;

use vtabula::plugin::Plugin;

/// The file of the plugin `first` or `second`. It is in the folder that `PLUGINS` names, for those of
/// another build, or else where cargo has put it beside the test.
pub fn path(name: &str) -> PathBuf {
    let beside_test = || std::env::current_exe().unwrap().parent().unwrap().to_owned();
    let folder = std::env::var_os("PLUGINS").map_or_else(beside_test, PathBuf::from);
    folder.join(format!("{DLL_PREFIX}{name}_plugin{DLL_SUFFIX}"))
}

/// A library of its own, with its own statics.
pub fn load(name: &str) -> Plugin {
    // SAFETY: the plugins have no unsafe code but their allocator.
    unsafe { Plugin::load(path(name)) }.unwrap()
}

/// Calls a plugin's function, given as `name(Types) -> Type`, with a tuple of arguments.
#[macro_export]
macro_rules! call {
    ($plugin:expr, $name:ident($($ty:ty),* $(,)?) $(-> $result:ty)?, $arguments:expr) => {
        $plugin.function::<fn($($ty),*) $(-> $result)?>(stringify!($name)).unwrap().call($arguments)
    };
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/plugins.md")]
struct Manual;
