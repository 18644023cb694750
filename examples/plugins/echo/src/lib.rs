//! A plugin that adds an echo.
#![forbid(unsafe_code)]

use filter_api::{Filter, Setup};

struct Echo {
    /// In samples.
    delay: usize,
}

impl Filter for Echo {
    fn name(&self) -> String {
        "echo".to_owned()
    }

    fn apply(&mut self, samples: &mut [f32]) -> Result<usize, String> {
        let changed = samples.len().checked_sub(self.delay).ok_or("too short for an echo")?;
        for index in 0..changed {
            samples[index + self.delay] += samples[index] / 2.0;
        }
        Ok(changed)
    }
}

#[vtabula::export]
fn make_filter(setup: Setup) -> Box<dyn Filter> {
    setup.log.write("the echo comes after half a second");
    Box::new(Echo { delay: setup.rate as usize / 2 })
}
