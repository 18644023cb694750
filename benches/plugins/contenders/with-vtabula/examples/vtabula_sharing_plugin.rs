//! The same plugin, with the host's allocator.

mod vtabula_plugin;

vtabula::use_host_allocator!();
