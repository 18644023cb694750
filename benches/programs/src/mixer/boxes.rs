use super::{BLOCK, Mixer, Voice};

#[derive(Default)]
pub struct Boxes(Vec<Box<dyn Voice>>);

impl Mixer for Boxes {
    fn add(&mut self, voice: Box<dyn Voice>) {
        self.0.push(voice);
    }

    fn mix(&mut self, block: &mut [f32; BLOCK]) -> usize {
        self.0.retain_mut(|voice| voice.add_to(block));
        self.0.len()
    }
}
