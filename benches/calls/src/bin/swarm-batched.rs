//! Moves 100,000 particles of three kinds for 200 frames.

use vtabula::{Batch, interface};

#[interface(boxes)]
trait Particle {
    fn step(&mut self, wind: f32);
    fn height(&self) -> f32;
}

struct Spark(f32);
struct Leaf(f32);
struct Smoke(f32);

impl Particle for Spark {
    fn step(&mut self, _wind: f32) {
        self.0 -= 0.5
    }
    fn height(&self) -> f32 {
        self.0
    }
}
impl Particle for Leaf {
    fn step(&mut self, wind: f32) {
        self.0 += wind - 0.1
    }
    fn height(&self) -> f32 {
        self.0.max(0.0)
    }
}
impl Particle for Smoke {
    fn step(&mut self, wind: f32) {
        self.0 = self.0 * 0.99 + wind
    }
    fn height(&self) -> f32 {
        self.0 + 1.0
    }
}

fn spawn(index: u64) -> Box<dyn Particle> {
    match index.wrapping_mul(0x9e37_79b9_7f4a_7c15).swap_bytes().wrapping_mul(0x2545_f491_4f6c_dd1d)
        % 3
    {
        0 => Box::new(Spark(100.0)),
        1 => Box::new(Leaf(20.0)),
        _ => Box::new(Smoke(0.0)),
    }
}

fn main() {
    let mut particles: Vec<Box<dyn Particle>> = (0..100_000).map(spawn).collect();
    for frame in 0..200 {
        let wind = (frame % 7) as f32 / 10.0;
        particles.batch_mut().step(wind);
    }
    println!("{}", particles.iter().map(|particle| particle.height()).sum::<f32>());
}
