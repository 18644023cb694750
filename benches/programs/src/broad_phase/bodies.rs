//! Bodies made of eight of parry's shapes.

use crate::between;
use fastrand::Rng;
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::{Pose, Rotation, Vector};
use parry3d::shape::{
    Ball, Capsule, Cone, Cuboid, Cylinder, RoundCuboid, Segment, Shape, Triangle,
};

const SECONDS_PER_FRAME: f32 = 1.0 / 60.0;

/// A loose box is so much wider than its shape, and also covers so many frames of its motion.
const MARGIN: f32 = 0.15;
const FRAMES_AHEAD: f32 = 30.0;

/// No loose box reaches farther from its center along an axis.
pub const REACH: f32 = 1.25;

/// A body's new loose box.
pub struct Escape {
    pub id: u32,
    pub bounds: Aabb,
}

#[vtabula::interface(boxes)]
pub trait Collider {
    /// Moves on by one frame, and reports it if the shape has left its loose box.
    fn advance(&mut self, escapes: &mut Vec<Escape>);
}

struct Body<S> {
    shape: S,
    motion: Motion,
    loose_bounds: Aabb,
}

/// Steps are per frame.
#[derive(Clone, Copy)]
struct Motion {
    pose: Pose,
    turn: Rotation,
    step: Vector,
    id: u32,
}

impl<S: Shape> Collider for Body<S> {
    #[inline]
    fn advance(&mut self, escapes: &mut Vec<Escape>) {
        let Motion { pose, turn, step, id } = &mut self.motion;
        pose.translation += *step;
        // One step of Newton's method keeps the rotation's length at 1.
        pose.rotation = *turn * pose.rotation * (1.5 - 0.5 * pose.rotation.length_squared());
        let bounds = self.shape.compute_aabb(pose);
        if !self.loose_bounds.contains(&bounds) {
            let ahead = bounds.translated(*step * FRAMES_AHEAD);
            self.loose_bounds = bounds.merged(&ahead).loosened(MARGIN);
            escapes.push(Escape { id: *id, bounds: self.loose_bounds });
        }
    }
}

/// A body as a scene file describes it.
pub struct Plan {
    pub form: Form,
    half_extents: Vector,
    motion: Motion,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Ball,
    Cuboid,
    RoundCuboid,
    Capsule,
    Cylinder,
    Cone,
    Shard,
    Rod,
}

/// Each body has 12 cubic metres to itself.
pub fn side_of_field(count: usize) -> f32 {
    (count as f32 * 12.0).cbrt()
}

pub fn plans(count: usize) -> Vec<Plan> {
    use Form::*;
    const FORMS: [Form; 12] = [
        Ball,
        Ball,
        Cuboid,
        Cuboid,
        Cuboid,
        RoundCuboid,
        Capsule,
        Capsule,
        Cylinder,
        Cone,
        Shard,
        Rod,
    ];
    let random = &mut Rng::with_seed(3);
    let side = side_of_field(count);
    let plan = |id| Plan {
        form: FORMS[random.usize(..FORMS.len())],
        half_extents: vector(random, 0.15, 0.45),
        motion: Motion {
            pose: Pose::new(vector(random, 0.0, side), vector(random, -3.0, 3.0)),
            turn: Rotation::from_scaled_axis(vector(random, -0.5, 0.5) * SECONDS_PER_FRAME),
            step: vector(random, -0.7, 0.7) * SECONDS_PER_FRAME,
            id,
        },
    };
    (0..count as u32).map(plan).collect()
}

fn vector(random: &mut Rng, low: f32, high: f32) -> Vector {
    Vector::from_array([(); 3].map(|()| between(random, low, high)))
}

impl Plan {
    pub fn build(&self) -> Box<dyn Collider> {
        let half = self.half_extents;
        match self.form {
            Form::Ball => self.body(Ball::new(half.x)),
            Form::Cuboid => self.body(Cuboid::new(half)),
            Form::RoundCuboid => {
                self.body(RoundCuboid { inner_shape: Cuboid::new(half), border_radius: 0.05 })
            }
            Form::Capsule => self.body(Capsule::new_y(half.y, half.x)),
            Form::Cylinder => self.body(Cylinder::new(half.y, half.x)),
            Form::Cone => self.body(Cone::new(half.y, half.x)),
            Form::Shard => self.body(Triangle::new(half, -half, half.with_y(-half.y))),
            Form::Rod => self.body(Segment::new(half, -half)),
        }
    }

    fn body(&self, shape: impl Shape) -> Box<dyn Collider> {
        Box::new(Body { shape, motion: self.motion, loose_bounds: Aabb::new_invalid() })
    }
}
