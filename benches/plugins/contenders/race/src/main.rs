//! Times calls into plugins, and prints the tables of docs/benchmarks/plugins.md.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::hint::black_box;
use std::path::PathBuf;

use bench_harness::{Race, Times};
use plugin_bench::{KINDS, Sides};
use vtabula::plugin::{Bag, Handle};
use with_stabby::{ShapeDyn as _, ShapeDynMut as _};
use with_vtabula::Shape;

const ROUNDS: usize = 31;
const CALLS: usize = 200;

/// Two files with the same plugin, which are loaded as two libraries.
fn plugins(name: &str) -> [PathBuf; 2] {
    let folder = std::env::current_exe().unwrap().with_file_name("examples");
    let paths =
        ["plugin", "copy"].map(|it| folder.join(format!("{DLL_PREFIX}{name}_{it}{DLL_SUFFIX}")));
    let _ = std::fs::remove_file(&paths[1]);
    std::fs::copy(&paths[0], &paths[1]).unwrap();
    paths
}

fn print_row(title: &str, times: &Times, calls: usize) {
    let cells =
        times.0.iter().map(|(name, seconds)| format!("{name} {:.3}", seconds * 1e9 / calls as f64));
    println!("{title}: {}", Vec::from_iter(cells).join(", "));
}

/// Enters a call on each of `CALLS` objects of one type.
fn enter_calls<'a, T: 'a, R>(
    race: &mut Race<'a>,
    name: &str,
    make: impl Fn() -> T,
    call: impl Fn(&mut T) -> R + 'a,
) {
    let mut objects = Vec::from_iter((0..CALLS).map(|_| make()));
    race.enter(name, move || {
        for object in black_box(&mut objects) {
            black_box(call(object));
        }
    });
}

/// An object as C has it.
struct CObject {
    value: Box<Sides<1>>,
    area: extern "C" fn(&Sides<1>) -> f32,
    grow: extern "C" fn(&mut Sides<1>, f32),
}

fn main() {
    let paths = plugins("vtabula");
    let ours = paths.each_ref().map(|path| with_vtabula::load(path));
    let sharing = with_vtabula::load(&plugins("vtabula_sharing")[0]);
    let stabby = plugins("stabby").map(|path| with_stabby::load(&path));
    let abi_stable = plugins("abi_stable").map(|path| with_abi_stable::load(&path));
    let library = unsafe { libloading::Library::new(&paths[0]) }.unwrap();
    let c_object = || unsafe {
        let (area, grow) = (*library.get("c_area").unwrap(), *library.get("c_grow").unwrap());
        CObject { value: Box::new(Sides::new(1.0)), area, grow }
    };

    macro_rules! one_call {
        ($title:literal, |$shape:ident| $call:expr $(, |$object:ident| $c_call:expr)?) => {
            let mut race = Race::default();
            $(enter_calls(&mut race, "C", c_object, |$object| $c_call);)?
            enter_calls(&mut race, "Handle", || ours[0].call((0, 1.0)), |$shape| $call);
            enter_calls(&mut race, "Box", || Handle::into_box(ours[0].call((0, 1.0))), |$shape| $call);
            enter_calls(&mut race, "host's allocator", || sharing.call((0, 1.0)), |$shape| $call);
            enter_calls(&mut race, "stabby", || stabby[0](0, 1.0), |$shape| $call);
            enter_calls(&mut race, "abi_stable", || abi_stable[0](0, 1.0), |$shape| $call);
            print_row($title, &race.run(ROUNDS), CALLS);
        };
    }
    println!("One call, in ns");
    one_call!("area", |shape| shape.area(), |object| (object.area)(&object.value));
    one_call!("grow", |shape| shape.grow(1.0), |object| (object.grow)(&mut object.value, 1.0));
    one_call!("String of 16 bytes", |shape| shape.label(16));
    one_call!("String of 64 KiB", |shape| shape.label(1 << 16));

    println!("A call on each object of 8 types from 2 plugins, in ns per object");
    for (count, is_sorted) in
        [10_000, 1_000_000].into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let mut random = fastrand::Rng::with_seed(1);
        let mut specs = Vec::from_iter(
            (0..count).map(|_| (random.usize(..2), random.u32(..KINDS), random.f32())),
        );
        if is_sorted {
            specs.sort_by_key(|&(plugin, kind, _)| (plugin, kind));
        }
        let specs = || specs.iter().copied();
        let mut stabby = Vec::from_iter(specs().map(|(at, kind, length)| stabby[at](kind, length)));
        let mut abi_stable =
            Vec::from_iter(specs().map(|(at, kind, length)| abi_stable[at](kind, length)));
        let mut bag =
            Bag::from_iter(specs().map(|(at, kind, length)| ours[at].call((kind, length))));
        let title =
            |work| format!("{work}, {count} {}", if is_sorted { "sorted" } else { "shuffled" });

        let mut areas = [(); 3].map(|()| Vec::new());
        let [of_bag, of_stabby, of_abi_stable] = &mut areas;
        let times = Race::default()
            .enter("Bag", || black_box(&bag).batch().area().collect_into_vec(of_bag))
            .enter("stabby", || refill(of_stabby, black_box(&stabby).iter().map(|it| it.area())))
            .enter("abi_stable", || {
                refill(of_abi_stable, black_box(&abi_stable).iter().map(|it| it.area()))
            })
            .run(ROUNDS);
        areas.iter_mut().for_each(|areas| areas.sort_by(f32::total_cmp));
        assert!(areas[0] == areas[1] && areas[0] == areas[2], "the contenders disagree");
        print_row(&title("collect"), &times, count);

        let times = Race::default()
            .enter("Bag", || black_box(&mut bag).batch_mut().grow(1.0))
            .enter("stabby", || black_box(&mut stabby).iter_mut().for_each(|it| it.grow(1.0)))
            .enter("abi_stable", || {
                black_box(&mut abi_stable).iter_mut().for_each(|it| it.grow(1.0))
            })
            .run(ROUNDS);
        print_row(&title("update"), &times, count);
    }

    println!("Where a bag does not help, in ns per object, of 10000 shuffled");
    let mut random = fastrand::Rng::with_seed(1);
    let specs = Vec::from_iter((0..10_000).map(|_| (random.usize(..2), random.u32(..KINDS))));
    let make_bag = || Bag::from_iter(specs.iter().map(|&(at, kind)| ours[at].call((kind, 1.0))));
    let make_stabby = || Vec::from_iter(specs.iter().map(|&(at, kind)| stabby[at](kind, 1.0)));
    let make_abi_stable =
        || Vec::from_iter(specs.iter().map(|&(at, kind)| abi_stable[at](kind, 1.0)));
    let times = Race::default()
        .enter("Bag", || drop(black_box(make_bag())))
        .enter("stabby", || drop(black_box(make_stabby())))
        .enter("abi_stable", || drop(black_box(make_abi_stable())))
        .run(ROUNDS);
    print_row("make and drop", &times, specs.len());

    let (bag, stabby, abi_stable) = (make_bag(), make_stabby(), make_abi_stable());
    let times = Race::default()
        .enter("Bag", || assert!(!black_box(&bag).batch().area().any(f32::is_nan)))
        .enter("stabby", || assert!(!black_box(&stabby).iter().any(|it| it.area().is_nan())))
        .enter("abi_stable", || {
            assert!(!black_box(&abi_stable).iter().any(|it| it.area().is_nan()))
        })
        .run(ROUNDS);
    print_row("search", &times, specs.len());
}

fn refill(target: &mut Vec<f32>, values: impl Iterator<Item = f32>) {
    target.clear();
    target.extend(values);
}
