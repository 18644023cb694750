//! Measures, evaluates and transforms every outline of a font, through `Vec<Box<dyn>>`, an enum and
//! vtabula's collections.
//!
//! `cargo run --release --example outlines [-- FONT]`

mod font;
mod segments;

use std::hint::black_box;
use std::path::Path;
use std::process::ExitCode;

use bench_harness::Race;
use kurbo::{Affine, CubicBez, Line, Point, QuadBez};
use vtabula::batch::InstructionSet;

use segments::{Store, Stores};

fn main() -> ExitCode {
    let (name, bytes) = match std::env::args_os().nth(1) {
        Some(path) => (Path::new(&path).display().to_string(), std::fs::read(path)),
        None => ("DejaVu Sans".into(), Ok(dejavu::sans::regular().to_vec())),
    };
    match bytes.map_err(|cause| cause.to_string()).and_then(|bytes| font::read(&bytes)) {
        Ok(outlines) => {
            report(&name, &outlines);
            ExitCode::SUCCESS
        }
        Err(cause) => {
            eprintln!("error: {name}: {cause}");
            ExitCode::from(2)
        }
    }
}

fn report(name: &str, outlines: &font::Outlines) {
    let mut stores = Stores::new(&outlines.segments);
    let (glyphs, len, bag) = (outlines.glyphs, stores.bag.len(), &stores.bag);
    let (lines, quadratics, cubics) =
        (bag.run::<Line>().len(), bag.run::<QuadBez>().len(), bag.run::<CubicBez>().len());
    println!("{name}: {glyphs} glyphs, {len} segments");
    println!("{lines} lines, {quadratics} quadratic and {cubics} cubic curves");
    println!("signed area: {:.0} square font units", bag.batch().area().sum::<f64>());
    check_agreement(&mut stores);
    println!("all four ways agree, bit for bit");
    println!("batch loops use {}", InstructionSet::current());
    if cfg!(debug_assertions) {
        println!("this is a debug build; add --release for times that mean something");
    }

    println!(
        "\n{:10}{:^36}{:^18}{:^18}",
        "", "nanoseconds per segment", "PolyVec against", "PolyBag against"
    );
    let columns =
        ["Box<dyn>", "enum", "PolyVec", "PolyBag", "Box<dyn>", "enum", "Box<dyn>", "enum"];
    println!("{:10}{}", "", columns.map(|column| format!("{column:>9}")).concat());
    let turn = Affine::rotate(0.1);
    time("area", &mut stores, |store, out| store.areas(out));
    time("evaluate", &mut stores, |store, out| store.points(black_box(0.3), out));
    time("transform", &mut stores, |store, _: &mut Vec<()>| store.transform(black_box(&turn)));
}

fn time<R>(name: &str, stores: &mut Stores, job: impl Fn(&mut dyn Store, &mut Vec<R>)) {
    let (len, job) = (stores.bag.len() as f64, &job);
    let mut race = Race::default();
    for (name, store) in stores.named() {
        let mut out = Vec::new();
        race.enter(name, move || job(black_box(&mut *store), black_box(&mut out)));
    }
    let times = race.run(41);
    print!("{name:10}");
    times.0.iter().for_each(|(_, seconds)| print!("{:9.2}", seconds * 1e9 / len));
    for ours in ["PolyVec", "PolyBag"] {
        print!("{:8.1}x{:8.1}x", times.speedup(ours, "Box<dyn>"), times.speedup(ours, "enum"));
    }
    println!();
}

/// Transforms all stores alike, and checks that they then give the same areas and points.
fn check_agreement(stores: &mut Stores) {
    let results = |(_, store): (&str, &mut dyn Store)| {
        let (mut areas, mut points) = (Vec::new(), Vec::new());
        store.transform(&Affine::rotate(0.5).then_translate((3.0, -7.0).into()));
        store.areas(&mut areas);
        store.points(0.3, &mut points);
        let bits = |(area, Point { x, y })| [area, x, y].map(f64::to_bits);
        areas.into_iter().zip(points).map(bits).collect::<Vec<_>>()
    };
    let [mut boxes, enums, vec, mut bag] = stores.named().map(results);
    assert!(enums == boxes, "the enum disagrees with the boxes");
    assert!(vec == boxes, "PolyVec disagrees with the boxes");
    // A bag has no order.
    boxes.sort_unstable();
    bag.sort_unstable();
    assert!(bag == boxes, "PolyBag disagrees with the boxes");
}

#[test]
fn all_ways_agree_on_a_real_font() {
    let outlines = font::read(dejavu::sans::extra_light()).unwrap();
    assert!(outlines.segments.len() > usize::from(outlines.glyphs));
    check_agreement(&mut Stores::new(&outlines.segments));
}

#[test]
fn all_ways_agree_on_the_cubic_curves_of_an_opentype_font() {
    let font = std::fs::read("/usr/share/fonts/opentype/cantarell/Cantarell-Regular.otf");
    let outlines = font::read(&font.expect("scripts/test installs the font")).unwrap();
    let mut stores = Stores::new(&outlines.segments);
    assert!(stores.bag.run::<CubicBez>().len() > usize::from(outlines.glyphs));
    check_agreement(&mut stores);
}
