//! Random class hierarchies, against clang's dump.

use std::collections::BTreeSet;
use std::fmt::Write;

use scan_tests::{Target, Workshop};

use crate::cpp::check_library;

const CLASSES: usize = 7;

/// Several independent hierarchies. A class overrides whatever it inherits twice.
fn source(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut text = String::new();
    for family in 0..4 {
        // Only a key function makes compilers emit the vtable of an abstract class.
        let has_pure = family % 2 == 0;
        let mut methods: Vec<BTreeSet<String>> = Vec::new();
        for index in 0..CLASSES {
            let name = format!("C{family}{index}");
            let count = random.usize(0..=index.min(3));
            let bases = random.choose_multiple(0..index, count);
            let (mut all, mut declared) = (BTreeSet::new(), BTreeSet::new());
            for method in bases.iter().flat_map(|&base| &methods[base]) {
                if !all.insert(method.clone()) || random.u8(..4) == 0 {
                    declared.insert(method.clone());
                }
            }
            let new = random.usize(usize::from(bases.is_empty())..3);
            declared.extend((0..new).map(|n| format!("m{index}{n}")));
            let bases: Vec<_> = (bases.iter())
                .map(|base| {
                    format!("{}C{family}{base}", if random.bool() { "virtual " } else { "" })
                })
                .collect();
            let colon = if bases.is_empty() { "" } else { ":" };
            writeln!(text, "struct {name} {colon} {} {{ {name}();", bases.join(", ")).unwrap();
            for method in &declared {
                let body = if has_pure && random.u8(..8) == 0 {
                    "= 0;".into()
                } else {
                    format!("{{ return {}; }}", random.u16(..))
                };
                writeln!(text, "  virtual int {method}() {body}").unwrap();
            }
            let destructor =
                if random.u8(..3) == 0 { format!("virtual ~{name}() {{}}") } else { "".into() };
            let field = if random.u8(..4) > 0 { "long field;" } else { "" };
            let key = if has_pure { "virtual" } else { "" };
            writeln!(text, "  {destructor} {field} {key} void key{index}(); }};").unwrap();
            writeln!(text, "{name}::{name}() {{}} void {name}::key{index}() {{}}").unwrap();
            all.extend(declared);
            methods.push(all);
        }
    }
    text
}

fn check(target: Target) {
    let fails = |&seed: &u64| {
        let workshop = Workshop::with("zoo.cpp", source(seed));
        std::panic::catch_unwind(|| check_library(&workshop, target, "", "")).is_err()
    };
    assert_eq!(crate::seeds().filter(fails).collect::<Vec<_>>(), [], "the seeds that fail");
}

#[test]
fn clang() {
    check(Target::CLANG);
}

#[test]
fn gcc() {
    check(Target::GCC);
}

#[test]
fn msvc() {
    check(Target::Msvc("x86_64"));
}

/// Each hierarchy has a table that ends in null slots, before vcall offsets that are zero.
#[test]
fn null_slots_are_no_vcall_offsets() {
    let source = "
        // The construction vtable for Closes has null destructors, and Plain has no functions.
        struct Top { virtual int a(); long field; };
        struct Plain : virtual Top { long field; };
        struct Closes : virtual Plain { virtual int b(); virtual ~Closes(); long field; };
        struct Last : Closes { int b() override; };
        int Top::a() { return 1; } int Closes::b() { return 2; } int Last::b() { return 3; }
        Closes::~Closes() {}

        // In Outer, Loser has lost its primary base, and the slot for `d` is unused.
        struct Empty { virtual int c(); virtual int d(); };
        struct Loser : virtual Empty { int c() override; long field; };
        struct Middle : virtual Loser { int c() override; int d() override; long field; };
        struct Outer : virtual Middle { int d() override; };
        int Empty::c() { return 4; } int Empty::d() { return 5; } int Loser::c() { return 6; }
        int Middle::c() { return 7; } int Middle::d() { return 8; } int Outer::d() { return 9; }

        // Every table for Two is followed by zeros, but its own has a function in the last slot.
        struct Full { virtual int e(); virtual int f(); long field; };
        struct Bare { virtual int g(); virtual int h(); };
        struct Two : virtual Full, virtual Bare { int g() override; long field; };
        struct Taker : virtual Two { int h() override; long field; };
        int Full::e() { return 10; } int Full::f() { return 11; } int Bare::g() { return 12; }
        int Bare::h() { return 13; } int Two::g() { return 14; } int Taker::h() { return 15; }";
    for target in [Target::GCC, Target::CLANG] {
        check_library(&Workshop::with("zoo.cpp", source), target, "", "");
    }
}
