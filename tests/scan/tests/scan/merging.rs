//! Optimized Rust programs whose methods are much alike, so that the compiler merges them. Each
//! prints what its tables are for.

use std::collections::HashMap;
use std::fmt::Write;

use scan_tests::Workshop;

const FIELDS: [&str; 4] = ["", "u8", "u64", "String"];
const FAMILIES: usize = 12;

const PRINT: &str = r#"
    unsafe extern "C" { static __ehdr_start: u8; }
    fn print<D: ?Sized>(object: &D, names: &str) {
        let [_, vtable]: [usize; 2] = unsafe { std::mem::transmute_copy(&object) };
        println!("{} {names}", std::hint::black_box(vtable) - (&raw const __ehdr_start).addr());
    }"#;

/// In each family, three types implement three traits, and most methods return one of two numbers.
fn source(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut text, mut main) = (PRINT.to_owned(), String::new());
    for family in 0..FAMILIES {
        let counts = [(); 3].map(|()| random.usize(1..4));
        for (index, &count) in counts.iter().enumerate() {
            let bases = (0..index).filter(|_| random.u8(..4) == 0);
            let bases: Vec<_> = bases.map(|base| format!("T{family}x{base}")).collect();
            let methods: String =
                (0..count).map(|n| format!("fn m{index}{n}(&self) -> usize;")).collect();
            writeln!(text, "trait T{family}x{index}: {} {{ {methods} }}", bases.join("+")).unwrap();
        }
        let fields = random.choose_multiple(FIELDS, 2);
        for name in ["A", "B", "C"].map(|letter| format!("{letter}{family}")) {
            let field = fields[random.usize(..2)];
            writeln!(text, "#[derive(Default)] struct {name}({field});").unwrap();
            for (index, &count) in counts.iter().enumerate() {
                let method = |n| {
                    let value = if random.u8(..3) == 0 { random.usize(..1 << 30) } else { 0 };
                    let value = value + 2 * family + random.usize(..2);
                    format!("fn m{index}{n}(&self) -> usize {{ {value} }}")
                };
                let methods: String = (0..count).map(method).collect();
                let interface = format!("T{family}x{index}");
                writeln!(text, "impl {interface} for {name} {{ {methods} }}").unwrap();
                if random.u8(..3) == 0 {
                    let names = format!("alike::{name} alike::{interface}");
                    writeln!(main, "print::<dyn {interface}>(&{name}::default(), {names:?});")
                        .unwrap();
                }
            }
        }
    }
    format!("{text} fn main() {{ {main} }}")
}

#[test]
fn merged_functions_never_give_a_wrong_name() {
    let flags = ["", "-Ccodegen-units=1", "-Csymbol-mangling-version=v0"];
    let (mut wrong, mut named, mut all) = (Vec::new(), 0, 0);
    for (seed, flags) in crate::seeds().zip(flags.into_iter().cycle()) {
        let workshop = Workshop::with("alike.rs", source(seed));
        let printed = workshop.run(&format!("rustc --edition 2024 -O {flags} alike.rs; ./alike"));
        let mut truths = HashMap::<u64, Vec<_>>::new();
        for words in printed.lines().map(|line| line.split(' ').collect::<Vec<_>>()) {
            truths.entry(words[0].parse().unwrap()).or_default().push((words[1], words[2]));
        }
        let model = workshop.scan("alike");
        for (address, truths) in truths {
            let table = model.vtables.iter().find(|table| table.address.0 == address).unwrap();
            let (of, as_) = (table.type_name.as_deref(), table.interface.as_deref());
            let fits = |truth: &(&str, &str)| {
                of.is_none_or(|name| name == truth.0) && as_.is_none_or(|name| name == truth.1)
            };
            if !truths.iter().any(fits) {
                let slots: Vec<_> = table.slots.iter().filter_map(|s| s.name.as_ref()).collect();
                wrong.push(format!("seed {seed}: {of:?} {as_:?} for {truths:?}: {slots:?}"));
            }
            (named, all) = (named + usize::from(of.is_some()), all + 1);
        }
    }
    assert!(wrong.is_empty() && 2 * named > all, "{named} of {all} named\n{}", wrong.join("\n"));
}
