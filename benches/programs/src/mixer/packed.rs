use super::{BLOCK, Mixer, Voice};
use vtabula::PolyBag;

#[derive(Default)]
pub struct Packed(PolyBag<dyn Voice>);

impl Mixer for Packed {
    fn add(&mut self, voice: Box<dyn Voice>) {
        self.0.push_box(voice);
    }

    fn mix(&mut self, block: &mut [f32; BLOCK]) -> usize {
        self.0.retain_batch(|voices| voices.add_to(block));
        self.0.len()
    }
}
