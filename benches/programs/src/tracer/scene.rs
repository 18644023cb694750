//! A room whose walls are panels of many materials, with a dozen spheres on its floor.

use super::Path;
use super::materials::{self, Material};
use crate::{between, next_random};
use glam::Vec3A;
use std::array::from_fn;

/// The room is a cube of this many panels each way.
pub const ROOM: f32 = 8.0;
const PANELS: usize = (ROOM * ROOM) as usize;
const WALLS: usize = 6;
const CEILING: usize = 3;
const SPHERES: usize = 12;
const SURFACE_BITS: u32 = (WALLS + SPHERES).next_power_of_two() as u32 - 1;

/// A ray meets nothing nearer, so that it does not meet the surface that it leaves.
const NEAREST: f32 = 1e-3;

/// Rays are intersected so many at a time, in loops that the compiler vectorizes.
const LANES: usize = 16;

/// A wall or a sphere, in one form so that nothing branches on which it is.
struct Surface {
    /// The normal at `point` is `point * curvature + offset`.
    curvature: f32,
    offset: Vec3A,
    /// The material at `point` is `first_material + point.floor().dot(panel_strides)`.
    first_material: u16,
    panel_strides: Vec3A,
}

pub struct Scene {
    /// Center and radius.
    spheres: [(Vec3A, f32); SPHERES],
    /// The low and the high wall of each axis, then the spheres.
    surfaces: Vec<Surface>,
    /// Evenly spread over the unit sphere.
    directions: Box<[Vec3A; 1024]>,
}

impl Scene {
    pub fn load() -> (Self, Vec<Box<dyn Material>>) {
        let random = &mut fastrand::Rng::with_seed(2);
        let (mut surfaces, mut materials) = (Vec::new(), Vec::new());
        for wall in 0..WALLS {
            let axis = |turn: usize| Vec3A::AXES[(wall / 2 + turn) % 3];
            surfaces.push(Surface {
                curvature: 0.0,
                offset: if wall % 2 == 0 { axis(0) } else { -axis(0) },
                first_material: materials.len() as u16,
                panel_strides: axis(1) + axis(2) * ROOM,
            });
            materials.extend((0..PANELS).map(|panel| match wall {
                CEILING if panel % 3 == 0 => materials::lamp(random),
                _ => materials::opaque(random),
            }));
        }
        let spheres = from_fn(|n| {
            let radius = between(random, 0.5, 0.9);
            let (column, row) = ((n % 4) as f32, (n / 4) as f32);
            let center = Vec3A::new(1.0 + 2.0 * column, radius, 3.0 + 2.0 * row);
            surfaces.push(Surface {
                curvature: 1.0 / radius,
                offset: -center / radius,
                first_material: materials.len() as u16,
                panel_strides: Vec3A::ZERO,
            });
            materials.push(if n % 3 == 0 {
                materials::glass(random)
            } else {
                materials::opaque(random)
            });
            (center, radius)
        });
        (Self { spheres, surfaces, directions: Box::new(from_fn(spiral_direction)) }, materials)
    }

    /// Moves each path to the next surface that it meets.
    pub fn intersect(&self, paths: &mut [Path]) {
        for packet in paths.chunks_mut(LANES) {
            let (distances, surfaces) = self.nearest(packet);
            for ((path, distance), surface) in packet.iter_mut().zip(distances).zip(surfaces) {
                let surface = &self.surfaces[surface as usize];
                let point = path.point + path.direction * distance;
                path.point = point.max(Vec3A::splat(1e-4)).min(Vec3A::splat(ROOM - 1e-4));
                path.normal = point * surface.curvature + surface.offset;
                let panel = path.point.floor().dot(surface.panel_strides);
                path.material = surface.first_material + panel as u16;
                path.bounces += 1;
                let random = next_random(&mut path.random);
                path.random_direction = self.directions[(random >> 22) as usize];
                path.random_share = (random >> 12 & 1023) as f32 / 1024.0;
            }
        }
    }

    /// The distance to each ray's nearest surface, and its number.
    fn nearest(&self, packet: &[Path]) -> ([f32; LANES], [u32; LANES]) {
        let (mut origins, mut directions) = ([[0.0; LANES]; 3], [[1.0; LANES]; 3]);
        for (lane, path) in packet.iter().enumerate() {
            for axis in 0..3 {
                origins[axis][lane] = path.point[axis];
                directions[axis][lane] = path.direction[axis];
            }
        }
        let mut nearest = [u32::MAX; LANES];
        let mut offer = |lane: usize, distance: f32, surface: usize| {
            // Positive floats are ordered as their bits are, and the lowest bits make room for the surface.
            let candidate = distance.to_bits() & !SURFACE_BITS | surface as u32;
            nearest[lane] =
                nearest[lane].min(if distance > NEAREST { candidate } else { u32::MAX });
        };
        for axis in 0..3 {
            for lane in 0..LANES {
                let rises = directions[axis][lane] > 0.0;
                let wall = if rises { ROOM } else { 0.0 };
                let distance = (wall - origins[axis][lane]) / directions[axis][lane];
                offer(lane, distance.max(2.0 * NEAREST), 2 * axis + usize::from(rises));
            }
        }
        for (sphere, (center, radius)) in self.spheres.iter().enumerate() {
            for lane in 0..LANES {
                let [x, y, z] = from_fn(|axis| center[axis] - origins[axis][lane]);
                let along =
                    x * directions[0][lane] + y * directions[1][lane] + z * directions[2][lane];
                // Not a number if the ray misses.
                let half_chord = (along * along + radius * radius - (x * x + y * y + z * z)).sqrt();
                let distance = if along - half_chord > NEAREST {
                    along - half_chord
                } else {
                    along + half_chord
                };
                offer(lane, distance, WALLS + sphere);
            }
        }
        (
            nearest.map(|bits| f32::from_bits(bits & !SURFACE_BITS)),
            nearest.map(|bits| bits & SURFACE_BITS),
        )
    }
}

/// Point `n` of 1,024 on a Fibonacci spiral.
fn spiral_direction(n: usize) -> Vec3A {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let z = 1.0 - (n as f32 + 0.5) / 512.0;
    let (sine, cosine) = (n as f32 * GOLDEN_ANGLE).sin_cos();
    let radius = (1.0 - z * z).sqrt();
    Vec3A::new(radius * cosine, radius * sine, z)
}
