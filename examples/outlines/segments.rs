//! One trait over kurbo's segments, and four ways to hold them.

use kurbo::{Affine, CubicBez, Line, ParamCurve, ParamCurveArea, PathSeg, Point, QuadBez};
use vtabula::{PolyBag, PolyVec, interface};

#[interface]
pub trait Segment {
    fn area(&self) -> f64;
    fn at(&self, t: f64) -> Point;
    fn transform(&mut self, by: &Affine);
}

macro_rules! segments {
    ($($type:ty),*) => {$(
        impl Segment for $type {
            fn area(&self) -> f64 {
                self.signed_area()
            }
            fn at(&self, t: f64) -> Point {
                self.eval(t)
            }
            fn transform(&mut self, by: &Affine) {
                *self = *by * *self;
            }
        }
    )*};
}
segments!(Line, QuadBez, CubicBez);

/// A font's segments, and the three jobs to do on all of them.
pub trait Store {
    fn areas(&self, out: &mut Vec<f64>);
    fn points(&self, t: f64, out: &mut Vec<Point>);
    fn transform(&mut self, by: &Affine);
}

macro_rules! batched {
    ($($collection:ident),*) => {$(
        impl Store for $collection<dyn Segment> {
            fn areas(&self, out: &mut Vec<f64>) {
                self.batch().area().collect_into_vec(out);
            }
            fn points(&self, t: f64, out: &mut Vec<Point>) {
                self.batch().at(t).collect_into_vec(out);
            }
            fn transform(&mut self, by: &Affine) {
                self.batch_mut().transform(by);
            }
        }
    )*};
}
batched!(PolyBag, PolyVec);

impl Store for Vec<Box<dyn Segment>> {
    fn areas(&self, out: &mut Vec<f64>) {
        out.clear();
        out.extend(self.iter().map(|segment| segment.area()));
    }
    fn points(&self, t: f64, out: &mut Vec<Point>) {
        out.clear();
        out.extend(self.iter().map(|segment| segment.at(t)));
    }
    fn transform(&mut self, by: &Affine) {
        self.iter_mut().for_each(|segment| segment.transform(by));
    }
}

/// Evaluates `$body` for the type inside a `PathSeg`. kurbo's own methods on the enum are not
/// `#[inline]`, so this is the faster `match`.
macro_rules! matching {
    ($segment:expr, |$inner:ident| $body:expr) => {
        match $segment {
            PathSeg::Line($inner) => $body,
            PathSeg::Quad($inner) => $body,
            PathSeg::Cubic($inner) => $body,
        }
    };
}

impl Store for Vec<PathSeg> {
    fn areas(&self, out: &mut Vec<f64>) {
        out.clear();
        out.extend(self.iter().map(|segment| matching!(segment, |inner| inner.area())));
    }
    fn points(&self, t: f64, out: &mut Vec<Point>) {
        out.clear();
        out.extend(self.iter().map(|segment| matching!(segment, |inner| inner.at(t))));
    }
    fn transform(&mut self, by: &Affine) {
        self.iter_mut().for_each(|segment| matching!(segment, |inner| inner.transform(by)));
    }
}

pub struct Stores {
    pub boxes: Vec<Box<dyn Segment>>,
    pub enums: Vec<PathSeg>,
    pub vec: PolyVec<dyn Segment>,
    pub bag: PolyBag<dyn Segment>,
}

impl Stores {
    pub fn new(segments: &[PathSeg]) -> Self {
        let (mut vec, mut bag) = (PolyVec::new(), PolyBag::new());
        for &segment in segments {
            matching!(segment, |inner| vec.push(inner));
            matching!(segment, |inner| bag.push(inner));
        }
        let boxed = |&segment| matching!(segment, |inner| Box::new(inner) as Box<dyn Segment>);
        Self { boxes: segments.iter().map(boxed).collect(), enums: segments.to_vec(), vec, bag }
    }

    pub fn named(&mut self) -> [(&'static str, &mut dyn Store); 4] {
        [
            ("Box<dyn>", &mut self.boxes),
            ("enum", &mut self.enums),
            ("PolyVec", &mut self.vec),
            ("PolyBag", &mut self.bag),
        ]
    }
}
