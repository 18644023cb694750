//! What the host and its plugins share.
#![forbid(unsafe_code)]

use std::sync::Arc;

use vtabula::{Stable, interface};

/// What the host tells each new filter.
#[derive(Stable)]
pub struct Setup {
    /// Samples per second.
    pub rate: u32,
    /// The way back to the host.
    pub log: Arc<dyn Log>,
}

/// The host implements this, and plugins call it.
#[interface(stable)]
pub trait Log: Send + Sync {
    /// Shows a line to the user.
    fn write(&self, line: &str);
}

/// Plugins implement this, and the host calls it.
#[interface(stable)]
pub trait Filter {
    /// What the user knows it by.
    fn name(&self) -> String;

    /// Changes the samples, and says how many.
    fn apply(&mut self, samples: &mut [f32]) -> Result<usize, String>;
}
