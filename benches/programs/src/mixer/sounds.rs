//! Eight chains of rodio's sources: recorded clips and synthesized tones, with effects.

use super::BLOCK;
use crate::{Size, between};
use fastrand::Rng;
use rodio::buffer::SamplesBuffer;
use rodio::source::{SawtoothWave, SineWave, SquareWave, TriangleWave};
use rodio::{ChannelCount, SampleRate, Source};
use std::time::Duration;

/// The rate of rodio's generators. Every sound is mono and has it, so none is converted.
const RATE: SampleRate = SampleRate::new(48_000).unwrap();

/// rodio's `Source` is another crate's trait, so the mixer has one of its own for every source.
#[vtabula::interface(boxes)]
pub trait Voice {
    /// Adds the next samples to `block`, and says whether there were enough.
    fn add_to(&mut self, block: &mut [f32; BLOCK]) -> bool;
}

impl<S: Source> Voice for S {
    #[inline]
    fn add_to(&mut self, block: &mut [f32; BLOCK]) -> bool {
        block.iter_mut().all(|sum| self.next().map(|sample| *sum += sample).is_some())
    }
}

pub struct Sounds {
    clips: Vec<SamplesBuffer>,
    longest: f32,
    random: Rng,
}

impl Sounds {
    /// The clips are bursts of noise that die away, as of steps and shots.
    pub fn load(size: Size) -> Self {
        let longest = size.pick(0.1, 1.0);
        let mut random = Rng::with_seed(4);
        let clip = |_| {
            let length = (between(&mut random, 0.1, 1.0) * longest * RATE.get() as f32) as usize;
            let burst = (0..length)
                .map(|n| between(&mut random, -1.0, 1.0) * (1.0 - n as f32 / length as f32));
            SamplesBuffer::new(ChannelCount::MIN, RATE, burst.collect::<Vec<_>>())
        };
        Self { clips: (0..16).map(clip).collect(), longest, random }
    }

    pub fn start(&mut self) -> Box<dyn Voice> {
        let random = &mut self.random;
        let clip = self.clips[random.usize(..self.clips.len())].clone();
        let (volume, pitch) = (between(random, 0.2, 1.0), between(random, 110.0, 1760.0));
        let length = Duration::from_secs_f32(between(random, 0.1, 1.0) * self.longest);
        match random.u32(0..10) {
            0..3 => Box::new(clip.amplify(volume)),
            3 => Box::new(clip.low_pass(pitch as u32).amplify(volume)),
            4 => Box::new(clip.fade_in(length / 4).amplify(volume)),
            5 => Box::new(clip.distortion(4.0, volume)),
            6 => Box::new(SineWave::new(pitch).take_duration(length).amplify(volume)),
            7 => Box::new(SquareWave::new(pitch).take_duration(length).fade_out(length)),
            8 => Box::new(SawtoothWave::new(pitch).low_pass(2_000).take_duration(length)),
            _ => Box::new(TriangleWave::new(pitch).take_duration(length).amplify(volume)),
        }
    }
}
