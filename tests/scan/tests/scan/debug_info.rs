use scan_tests::{Target, Workshop, function_names, table};
use vtabula_scan::Model;

use crate::ZOO;

fn assert_knows_source(model: &Model, what: &str) {
    assert_eq!(model.problems, [""; 0], "{what}");
    let dog = table(model, "Dog");
    let speak = dog.slots.iter().find(|slot| slot.name.as_deref() == Some("Dog::speak()"));
    let source = speak.and_then(|slot| slot.source.as_ref()).expect(what);
    let line = ZOO.lines().position(|line| line.starts_with("int Dog::speak()")).unwrap() + 1;
    assert_eq!(source.line, line as u64, "{what}");
    assert!(source.file.starts_with('/') && source.file.ends_with("zoo.cpp"), "{what}: {source:?}");
}

#[test]
fn dwarf_in_every_wrapping() {
    let workshop = Workshop::with("zoo.cpp", ZOO);
    let split = "objcopy --only-keep-debug zoo.so zoo.debug; strip zoo.so; objcopy --add-gnu-debuglink=zoo.debug zoo.so";
    for (compile, link, after) in [
        ("-gdwarf-4", "", ""),
        ("-g -O2", "--compress-debug-sections=zlib", ""),
        ("-g", "--compress-debug-sections=zlib-gnu", ""),
        ("-g", "--compress-debug-sections=zstd", ""),
        ("-g -gsplit-dwarf", "", ""),
        ("-gdwarf-4 -gsplit-dwarf", "", "llvm-dwp-19 -e zoo.so -o zoo.so.dwp; rm zoo.dwo"),
        ("-g", "", split),
        ("-g", "--build-id", split),
    ] {
        workshop.compile(
            Target::GCC,
            "zoo.cpp",
            &format!("{compile} -fvisibility=hidden"),
            "zoo.o",
        );
        workshop.link(Target::GCC, "zoo.o", link, "zoo.so");
        workshop.run(after);
        assert_knows_source(&workshop.scan("zoo.so"), &format!("{compile} {link} {after}"));
    }
}

#[test]
fn dwarf_in_object_files() {
    let workshop = Workshop::with("zoo.cpp", ZOO);
    for target in [
        Target::GCC,
        Target::Elf("i686-linux-gnu"),
        Target::MachO("arm64"),
        Target::MachO("x86_64"),
    ] {
        workshop.compile(target, "zoo.cpp", "-g -ffunction-sections", "zoo.o");
        assert_knows_source(&workshop.scan("zoo.o"), &format!("{target:?}"));
    }
}

#[test]
fn a_dsym_names_a_stripped_library() {
    let (workshop, target) = (Workshop::with("zoo.cpp", ZOO), Target::MachO("arm64"));
    workshop.compile(target, "zoo.cpp", "-g -fvisibility=hidden", "zoo.o");
    workshop.link(target, "zoo.o", "", "zoo.dylib");
    workshop.run("dsymutil-19 zoo.dylib; llvm-strip-19 zoo.dylib");
    assert_knows_source(&workshop.scan("zoo.dylib"), "dSYM");
}

#[test]
fn a_pdb_is_used_only_if_it_matches() {
    let (workshop, target) = (Workshop::with("zoo.cpp", ZOO), Target::Msvc("x86_64"));
    workshop.compile(target, "zoo.cpp", "-g -gcodeview", "zoo.o");
    workshop.link(target, "zoo.o", "-debug", "zoo.dll");
    assert_knows_source(&workshop.scan("zoo.dll"), "PDB");

    workshop.compile(target, "zoo.cpp", "-g -gcodeview -O1", "other.o");
    workshop.link(target, "other.o", "-debug", "other.dll");
    workshop.run("mv other.pdb zoo.pdb");
    let model = workshop.scan("zoo.dll");
    assert_eq!(function_names(table(&model, "Dog")), ["?"; 3]);
    assert!(model.problems[0].contains("zoo.pdb is not used"), "{:?}", model.problems);
}

#[test]
fn a_debug_link_to_another_build_is_reported() {
    let workshop = Workshop::with("zoo.cpp", ZOO);
    workshop.compile(Target::GCC, "zoo.cpp", "-g -fvisibility=hidden", "zoo.o");
    workshop.link(Target::GCC, "zoo.o", "", "zoo.so");
    workshop.run("cp zoo.so zoo.debug; strip zoo.so; objcopy --add-gnu-debuglink=zoo.debug zoo.so; echo >>zoo.debug");
    let model = workshop.scan("zoo.so");
    assert_eq!(model.debug_info, None);
    assert!(model.problems[0].contains("zoo.debug is not used"), "{:?}", model.problems);
}

#[test]
fn a_debug_map_leads_to_object_files_and_archives() {
    let (workshop, target) = (Workshop::with("zoo.cpp", ZOO), Target::MachO("arm64"));
    workshop.compile(target, "zoo.cpp", "-g", "zoo.o");
    workshop.run("llvm-ar-19 --format=darwin rc zoo.a zoo.o");
    for input in ["-force_load zoo.a", "zoo.o"] {
        workshop.link(target, input, "", "zoo.dylib");
        assert_knows_source(&workshop.scan("zoo.dylib"), input);
    }

    // Unless told otherwise, lld leaves out the times for the sake of reproducible builds.
    workshop.run(
        "ZERO_AR_DATE=0 ld64.lld-19 -dylib -arch arm64 -platform_version macos 13 13 \
         -undefined dynamic_lookup zoo.o -o zoo.dylib",
    );
    assert_knows_source(&workshop.scan("zoo.dylib"), "with times");
    workshop.run("touch -d tomorrow zoo.o");
    let model = workshop.scan("zoo.dylib");
    assert_eq!(model.debug_info, None);
    assert!(model.problems[0].contains("zoo.o is not used"), "{:?}", model.problems);
}

#[test]
fn a_pdb_of_an_earlier_incremental_link_is_not_used() {
    let (workshop, target) = (Workshop::with("zoo.cpp", ZOO), Target::Msvc("x86_64"));
    workshop.compile(target, "zoo.cpp", "-g -gcodeview", "zoo.o");
    workshop.link(target, "zoo.o", "-debug", "zoo.dll");
    // The record is a signature, the GUID and the age.
    let mut library = workshop.read("zoo.dll");
    let record = library.windows(4).position(|bytes| bytes == b"RSDS").unwrap();
    library[record + 20] += 1;
    workshop.write("zoo.dll", library);
    let model = workshop.scan("zoo.dll");
    assert_eq!(model.debug_info, None);
    assert!(model.problems[0].contains("zoo.pdb is not used"), "{:?}", model.problems);
}
