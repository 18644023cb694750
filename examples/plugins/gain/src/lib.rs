//! A plugin that amplifies, and tells the host when it has to clip.
#![forbid(unsafe_code)]

use std::sync::Arc;

use filter_api::{Filter, Log, Setup};

const GAIN: f32 = if cfg!(feature = "loud") { 8.0 } else { 2.0 };

struct Gain {
    log: Arc<dyn Log>,
}

impl Filter for Gain {
    fn name(&self) -> String {
        format!("gain x{GAIN}")
    }

    fn apply(&mut self, samples: &mut [f32]) -> Result<usize, String> {
        for (index, sample) in samples.iter_mut().enumerate() {
            *sample *= GAIN;
            if sample.abs() > 1.0 {
                self.log.write(&format!("sample {index} is clipped"));
                *sample = sample.signum();
            }
        }
        Ok(samples.len())
    }
}

#[vtabula::export]
fn make_filter(setup: Setup) -> Box<dyn Filter> {
    Box::new(Gain { log: setup.log })
}
