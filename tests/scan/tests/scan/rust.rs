use scan_tests::{Target, Workshop, function_names, table};
use vtabula_scan::Model;
use vtabula_scan::model::{Language, SlotKind, Vtable};

const BOOKS: &str = include_str!("../../fixtures/books.rs");
const BARE: &str = include_str!("../../fixtures/bare.rs");

/// What the binary still says about its tables.
#[derive(Clone, Copy, PartialEq, PartialOrd, Debug)]
enum Names {
    None,
    Symbols,
    Dwarf,
}

/// A table as the program itself prints it.
#[derive(Debug)]
struct Printed {
    name: String,
    interface: String,
    address: u64,
    size: u64,
    align: u64,
    has_drop: bool,
}

fn build(flags: &str) -> (Workshop, Vec<Printed>) {
    let workshop = Workshop::with("books.rs", BOOKS);
    let output = workshop.run(&format!("rustc --edition 2024 {flags} books.rs; ./books"));
    let header = workshop.run("readelf -lW books | awk '$1 == \"LOAD\" && !seen++ { print $3 }'");
    let base = u64::from_str_radix(&header.trim()[2..], 16).unwrap();
    let parse = |words: Vec<&str>| Printed {
        name: words[0].into(),
        interface: words[1].into(),
        address: base + words[2].parse::<u64>().unwrap(),
        size: words[3].parse().unwrap(),
        align: words[4].parse().unwrap(),
        has_drop: words[5] == "true",
    };
    let printed = output.lines().map(|line| parse(line.split(' ').collect())).collect();
    (workshop, printed)
}

fn kinds(table: &Vtable) -> Vec<SlotKind> {
    table.slots.iter().map(|slot| slot.kind).collect()
}

fn check(model: &Model, printed: &[Printed], names: Names) {
    use SlotKind::{Align, Drop, Method, Size, Supertrait, Vacant};
    assert_eq!((printed.len(), &model.problems[..]), (9, &[][..]));
    for expected in printed {
        let what = format!("{expected:?} with {names:?}");
        let table =
            model.vtables.iter().find(|table| table.address.0 == expected.address).expect(&what);
        assert_eq!(table.language, Language::Rust);
        assert_eq!(
            (table.size, table.align),
            (Some(expected.size), Some(expected.align)),
            "{what}"
        );
        assert_eq!(table.slots[0].target.is_some(), expected.has_drop, "{what}");
        let entries = match &expected.interface[7..] {
            "FileType" => &[Method, Method][..],
            "Both" => &[Method, Method, Supertrait, Method],
            "Right" => &[Method],
            "Partial" => &[Vacant, Method],
            _ => &[],
        };
        assert_eq!(kinds(table), [&[Drop, Size, Align], entries].concat(), "{what}");

        let interface = table.interface.as_deref().map(|name| name.split('<').next().unwrap());
        let found = (table.type_name.as_deref(), interface);
        let truth = (Some(&*expected.name), Some(&*expected.interface));
        match names {
            Names::None => assert_eq!(found, (None, None)),
            Names::Symbols if entries.is_empty() => {
                assert!(
                    found.0.is_none_or(|_| found.0 == truth.0) && found.1.is_none(),
                    "{what}: {found:?}"
                );
            }
            _ => assert_eq!(found, truth, "{names:?}"),
        }
    }
    let is_static = |table: &Vtable| table.type_name.as_deref() == Some("books::Static");
    assert!(!model.vtables.iter().any(is_static));
}

fn check_build(flags: &str) {
    let (workshop, printed) = build(&format!("-g {flags}"));
    workshop.run("strip --strip-debug books -o symbols; strip books -o stripped");
    let models = ["books", "symbols", "stripped"].map(|file| workshop.scan(file));
    for (model, names) in models.iter().zip([Names::Dwarf, Names::Symbols, Names::None]) {
        check(model, &printed, names);
        let addresses = |model: &Model| model.vtables.iter().map(|t| t.address).collect::<Vec<_>>();
        assert_eq!(addresses(model), addresses(&models[0]));
    }
}

#[test]
fn debug() {
    check_build("");
}

#[test]
fn release() {
    check_build("-O");
}

#[test]
fn v0_with_lto() {
    check_build("-O -Clto -Csymbol-mangling-version=v0");
}

#[test]
fn fixed_address() {
    check_build("-O -Crelocation-model=static");
}

#[test]
fn split_dwarf() {
    for kind in ["packed", "unpacked"] {
        let (workshop, printed) = build(&format!("-g -Csplit-debuginfo={kind}"));
        check(&workshop.scan("books"), &printed, Names::Dwarf);
    }
}

#[test]
fn the_textbook_table() {
    let (workshop, _) = build("");
    let model = workshop.scan("books");
    for name in ["books::EBook", "books::AudioBook"] {
        let is_it = |table: &&Vtable| {
            table.type_name.as_deref() == Some(name)
                && table.interface.as_deref() == Some("books::FileType")
        };
        let [table] = model.vtables.iter().filter(is_it).collect::<Vec<_>>()[..] else { panic!() };
        assert_eq!((table.size, table.align, table.slots[3].offset), (Some(32), Some(8), 24));
        let method = |method| format!("<{name} as books::FileType>::{method}");
        let names = function_names(table);
        assert!(
            names[0].starts_with("core::ptr::drop_") && names[0].ends_with(&format!("<{name}>"))
        );
        assert_eq!(names[1..], [method("get_file_type"), method("get_size")]);
    }
    assert_eq!(table(&model, "books::Unit").size, Some(0));
}

#[test]
fn a_debug_map_names_the_tables_of_a_mach_o_file() {
    let workshop = Workshop::with("bare.rs", BARE);
    workshop.run(
        "RUSTC_BOOTSTRAP=1 rustc --edition 2024 --target aarch64-apple-darwin --crate-type cdylib \
         -g -Cpanic=abort --emit obj=bare.o bare.rs",
    );
    workshop.write("mark.cpp", "extern const char mark[] = \"library/core/src/lib.rs\";");
    workshop.compile(Target::MachO("arm64"), "mark.cpp", "", "mark.o");
    workshop.link(Target::MachO("arm64"), "bare.o mark.o", "", "bare.dylib");
    // Symbols could name the tables too, so take away those of the methods.
    let mut library = workshop.read("bare.dylib");
    let mut object = workshop.read("bare.o");
    for bytes in [&mut library, &mut object] {
        for at in 0..bytes.len() - 4 {
            if bytes[at..].starts_with(b"__ZN") || bytes[at..].starts_with(b"__RN") {
                bytes[at + 2] = b'x';
            }
        }
    }
    workshop.write("bare.dylib", library);
    workshop.write("bare.o", object);

    let model = workshop.scan("bare.dylib");
    for (name, size) in [("bare::Square", 12), ("bare::Circle", 0)] {
        let table = table(&model, name);
        assert_eq!((table.interface.as_deref(), table.size), (Some("bare::Shape"), Some(size)));
    }
}

#[test]
fn every_target() {
    let workshop = Workshop::with("bare.rs", BARE);
    for (triple, target, strip) in [
        ("i686-unknown-linux-gnu", Target::Elf(""), "-s"),
        ("aarch64-unknown-linux-gnu", Target::Elf(""), "-s"),
        ("aarch64-apple-darwin", Target::MachO("arm64"), "-x"),
        ("x86_64-apple-darwin", Target::MachO("x86_64"), "-x"),
        ("x86_64-pc-windows-msvc", Target::Msvc("x86_64"), "-opt:noref"),
        ("i686-pc-windows-msvc", Target::Msvc("i686"), "-opt:noref"),
        ("aarch64-pc-windows-msvc", Target::Msvc("aarch64"), "-opt:noref"),
    ] {
        workshop.run(&format!(
            "RUSTC_BOOTSTRAP=1 rustc --edition 2024 --target {triple} --crate-type cdylib -g \
             -Cpanic=abort --emit obj=bare.o bare.rs"
        ));
        let is_msvc = matches!(target, Target::Msvc(_));
        workshop.link(
            target,
            "bare.o",
            if is_msvc { "-debug -safeseh:no" } else { "" },
            "bare.dll",
        );
        for file in ["bare.o", "bare.dll"] {
            let model = workshop.scan(file);
            assert_eq!(model.vtables.len(), 2, "{triple} {file}");
            for (name, size, align) in [("bare::Square", 12, 4), ("bare::Circle", 0, 1)] {
                let table = table(&model, name);
                assert_eq!(table.interface.as_deref(), Some("bare::Shape"), "{triple} {file}");
                assert_eq!(
                    (table.size, table.align, table.slots.len()),
                    (Some(size), Some(align), 5)
                );
                assert!(function_names(table)[1].ends_with("::sides"), "{triple} {file}");
            }
        }
        // Without `core` there is no panic message to tell that a stripped file is Rust.
        workshop.write("mark.cpp", "extern const char mark[] = \"library/core/src/lib.rs\";");
        let marker = if let Target::Elf(_) = target { Target::Elf(triple) } else { target };
        workshop.compile(marker, "mark.cpp", "", "mark.o");
        workshop.link(target, "bare.o mark.o", strip, "stripped.dll");
        let stripped = workshop.scan("stripped.dll");
        let mut found: Vec<_> = stripped.vtables.iter().map(|t| (t.size, t.slots.len())).collect();
        found.sort();
        assert_eq!(found, [(Some(0), 5), (Some(12), 5)], "{triple}");
    }
}

#[test]
fn a_slot_is_not_named_for_the_method_of_another() {
    let source = "
        trait Node {
            fn id(&self) -> u32;
            fn left(&self) -> u64 { 77 }
            fn right(&self) -> u64 { 77 }
            fn depth(&self) -> u32;
        }
        struct Leaf(u32);
        struct Fork(u64);
        impl Node for Leaf { fn id(&self) -> u32 { self.0 } fn depth(&self) -> u32 { self.0 + 1 } }
        impl Node for Fork {
            fn id(&self) -> u32 { self.0 as u32 + 2 }
            fn left(&self) -> u64 { self.0 * 3 }
            fn right(&self) -> u64 { self.0 * 5 }
            fn depth(&self) -> u32 { self.0 as u32 + 6 }
        }
        fn main() { std::hint::black_box([&Leaf(1) as &dyn Node, &Fork(2)]); }";
    let workshop = Workshop::with("a.rs", source);
    workshop.run("rustc -O -g -Awarnings a.rs");
    let model = workshop.scan("a");
    let [left, right] = &table(&model, "a::Leaf").slots[4..6] else { panic!() };
    assert_eq!(left.target, right.target);
    for (slot, method) in [(left, "::left"), (right, "::right")] {
        assert!(
            slot.shared.is_some() && slot.name.as_ref().is_none_or(|it| it.ends_with(method)),
            "{slot:?}"
        );
    }
}
