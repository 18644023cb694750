//! A game's audio mixer over rodio's sources. Whenever a sound ends, another one starts.

mod boxes;
mod packed;
mod sounds;

use crate::{Output, Program, Size, Version};
use sounds::{Sounds, Voice};

/// A voice is called for so many samples at a time. On boxes that is faster than 1, 4 or 64.
const BLOCK: usize = 16;

pub fn program<const VOICES: usize>(name: &'static str) -> Program {
    Program {
        name,
        twins: vec![Version { name: "boxes", run: play::<boxes::Boxes, VOICES> }],
        batched: vec![Version { name: "packed", run: play::<packed::Packed, VOICES> }],
        tolerance: 1,
    }
}

/// The sounds that are playing.
trait Mixer: Default {
    fn add(&mut self, voice: Box<dyn Voice>);

    /// Adds every voice to `block`, drops those that have ended, and says how many are left.
    fn mix(&mut self, block: &mut [f32; BLOCK]) -> usize;
}

/// Gives the peak of each block, on a 16-bit scale. Fewer voices play for longer.
fn play<M: Mixer, const VOICES: usize>(size: Size) -> Output {
    let blocks = size.pick(600, 25_600_000 / BLOCK / VOICES);
    let mut sounds = Sounds::load(size);
    let mut mixer = M::default();
    let (mut playing, mut peaks) = (0, Vec::with_capacity(blocks));
    for _ in 0..blocks {
        (playing..VOICES).for_each(|_| mixer.add(sounds.start()));
        let mut block = [0.0; BLOCK];
        playing = mixer.mix(&mut block);
        let peak = block.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
        peaks.push((peak / VOICES as f32 * f32::from(i16::MAX)) as i64);
    }
    peaks
}
