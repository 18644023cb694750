//! Eight kinds of material.

use super::Path;
use crate::between;
use fastrand::Rng;
use glam::{BVec3A, Vec3A};
use std::any::Any;

#[vtabula::interface(boxes)]
pub trait Material: Any {
    /// Turns and tints a path that has met this material.
    fn scatter(&self, path: &mut Path);
}

pub fn lamp(random: &mut Rng) -> Box<dyn Material> {
    Box::new(Lamp { light: (color(random) + 1.0) * 4.0 })
}

pub fn glass(random: &mut Rng) -> Box<dyn Material> {
    Box::new(Glass { index: between(random, 1.3, 1.8) })
}

pub fn opaque(random: &mut Rng) -> Box<dyn Material> {
    let (color, other) = (color(random), color(random));
    match random.u32(0..8) {
        0 | 1 => Box::new(Matte { color }),
        2 => Box::new(Checkered { colors: [color, other], scale: between(random, 2.0, 8.0) }),
        3 => Box::new(Mirror { color }),
        4 => Box::new(Metal { color, roughness: between(random, 0.05, 0.5) }),
        5 | 6 => Box::new(Plastic { color, gloss: between(random, 0.03, 0.1) }),
        _ => Box::new(Velvet { color, sheen: other }),
    }
}

fn color(random: &mut Rng) -> Vec3A {
    Vec3A::from_array([(); 3].map(|()| between(random, 0.35, 0.95)))
}

impl Path {
    fn bounce(&mut self, direction: Vec3A, tint: Vec3A) {
        self.direction = direction;
        self.color *= tint;
    }

    /// A direction with Lambert's cosine distribution.
    fn diffuse(&self) -> Vec3A {
        (self.normal * 1.001 + self.random_direction).normalize()
    }

    fn mirrored(&self) -> Vec3A {
        self.direction.reflect(self.normal)
    }

    /// Schlick's weight: 0 head on, and 1 at a grazing angle.
    fn grazing(&self) -> f32 {
        (1.0 - self.direction.dot(self.normal).abs()).powi(5)
    }
}

/// Chooses without a branch, which a random choice would mispredict.
fn choose(condition: bool, then: Vec3A, otherwise: Vec3A) -> Vec3A {
    Vec3A::select(BVec3A::splat(condition), then, otherwise)
}

struct Lamp {
    light: Vec3A,
}

impl Material for Lamp {
    fn scatter(&self, path: &mut Path) {
        path.color *= self.light;
        path.is_lit = true;
    }
}

struct Matte {
    color: Vec3A,
}

impl Material for Matte {
    fn scatter(&self, path: &mut Path) {
        path.bounce(path.diffuse(), self.color);
    }
}

struct Checkered {
    colors: [Vec3A; 2],
    scale: f32,
}

impl Material for Checkered {
    fn scatter(&self, path: &mut Path) {
        let square = (path.point * self.scale).floor().element_sum() as u32;
        path.bounce(path.diffuse(), self.colors[square as usize % 2]);
    }
}

struct Mirror {
    color: Vec3A,
}

impl Material for Mirror {
    fn scatter(&self, path: &mut Path) {
        path.bounce(path.mirrored(), self.color);
    }
}

struct Metal {
    color: Vec3A,
    roughness: f32,
}

impl Material for Metal {
    fn scatter(&self, path: &mut Path) {
        let blurred = (path.mirrored() + path.random_direction * self.roughness).normalize();
        let direction = choose(blurred.dot(path.normal) > 0.0, blurred, path.mirrored());
        path.bounce(direction, self.color.lerp(Vec3A::ONE, path.grazing()));
    }
}

/// A clear coat over a matte base.
struct Plastic {
    color: Vec3A,
    gloss: f32,
}

impl Material for Plastic {
    fn scatter(&self, path: &mut Path) {
        let reflects = path.random_share < self.gloss + (1.0 - self.gloss) * path.grazing();
        path.bounce(
            choose(reflects, path.mirrored(), path.diffuse()),
            choose(reflects, Vec3A::ONE, self.color),
        );
    }
}

struct Velvet {
    color: Vec3A,
    sheen: Vec3A,
}

impl Material for Velvet {
    fn scatter(&self, path: &mut Path) {
        path.bounce(path.diffuse(), self.color.lerp(self.sheen, path.grazing()));
    }
}

struct Glass {
    index: f32,
}

impl Material for Glass {
    fn scatter(&self, path: &mut Path) {
        let enters = path.direction.dot(path.normal) < 0.0;
        let ratio = if enters { 1.0 / self.index } else { self.index };
        let refracted = path.direction.refract(choose(enters, path.normal, -path.normal), ratio);
        let head_on = ((1.0 - self.index) / (1.0 + self.index)).powi(2);
        let reflects = (refracted == Vec3A::ZERO)
            | (path.random_share < head_on + (1.0 - head_on) * path.grazing());
        path.bounce(choose(reflects, path.mirrored(), refracted).normalize(), Vec3A::ONE);
    }
}
