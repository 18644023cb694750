//! A wavefront path tracer. A wave of paths is intersected, then shaded, and those that have ended make
//! room for new ones. The trait objects are the materials.

mod boxes;
mod grouped;
mod in_place;
mod materials;
mod packed;
mod scene;

use crate::{Output, Program, Size, Version};
use glam::Vec3A;
use materials::Material;
use scene::{ROOM, Scene};

const WAVE: usize = 1024;
const MOST_BOUNCES: u8 = 8;

pub fn program() -> Program {
    Program {
        name: "tracer",
        twins: vec![
            Version { name: "boxes", run: render::<boxes::Boxes> },
            Version { name: "grouped", run: render::<grouped::Grouped> },
        ],
        batched: vec![
            Version { name: "packed", run: render::<packed::Packed> },
            Version { name: "in-place", run: render::<in_place::InPlace> },
        ],
        tolerance: 0,
    }
}

/// The scene's materials.
trait Palette {
    fn new(materials: Vec<Box<dyn Material>>) -> Self;

    /// Has each path's material [scatter](Material::scatter) it.
    fn shade(&mut self, paths: &mut [Path]);
}

/// A path from the camera, at its latest surface.
#[derive(Default)]
struct Path {
    point: Vec3A,
    direction: Vec3A,
    /// The share of light that reaches the camera from here. Once `is_lit`, the light itself.
    color: Vec3A,
    is_lit: bool,
    bounces: u8,
    pixel: u32,
    random: u32,

    // What the intersection leaves for the material.
    material: u16,
    normal: Vec3A,
    random_direction: Vec3A,
    /// From 0 to 1.
    random_share: f32,
}

/// Gives the image's rows, with 8 bits for each of red, green and blue.
fn render<P: Palette>(size: Size) -> Output {
    let (side, samples) = size.pick((32, 2), (256, 16));
    let (scene, materials) = Scene::load();
    let mut palette = P::new(materials);
    let mut image = vec![Vec3A::ZERO; side * side];
    let mut random = fastrand::Rng::with_seed(1);
    let mut waiting =
        (0..side * side * samples).map(|n| from_camera(n / samples, side, &mut random));
    let mut paths: Vec<Path> = waiting.by_ref().take(WAVE).collect();

    while !paths.is_empty() {
        scene.intersect(&mut paths);
        palette.shade(&mut paths);

        let (mut ended, mut count) = ([0; WAVE], 0);
        for (index, path) in paths.iter().enumerate() {
            ended[count] = index as u16;
            count += usize::from(path.is_lit | (path.bounces == MOST_BOUNCES));
        }
        for index in ended[..count].iter().rev().map(|&index| usize::from(index)) {
            let path = &mut paths[index];
            image[path.pixel as usize] += path.color * f32::from(path.is_lit);
            match waiting.next() {
                Some(next) => *path = next,
                None => drop(paths.swap_remove(index)),
            }
        }
    }
    let levels = image.iter().flat_map(|sum| (sum / samples as f32).to_array());
    levels.map(|level| (level.min(1.0).sqrt() * 255.0) as i64).collect()
}

fn from_camera(pixel: usize, side: usize, random: &mut fastrand::Rng) -> Path {
    let x = ((pixel % side) as f32 + random.f32()) / side as f32 - 0.5;
    let y = 0.5 - ((pixel / side) as f32 + random.f32()) / side as f32;
    Path {
        point: Vec3A::new(ROOM / 2.0, ROOM * 0.4, 0.1),
        direction: Vec3A::new(x, y, 0.7).normalize(),
        color: Vec3A::ONE,
        pixel: pixel as u32,
        random: random.u32(..),
        ..Path::default()
    }
}
