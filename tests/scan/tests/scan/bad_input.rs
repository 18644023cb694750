use scan_tests::{Target, Workshop, table};
use vtabula_scan::analysis::calls;
use vtabula_scan::demangle::demangle;
use vtabula_scan::{Binary, Options, scan};

use crate::ZOO;

fn error(bytes: impl Into<Vec<u8>>) -> String {
    Binary::from_bytes(bytes.into())
        .images()
        .map_or_else(|error| error.to_string(), |_| "no error".into())
}

#[test]
fn other_kinds_of_file_are_named() {
    let script = "/* GNU ld script */\nOUTPUT_FORMAT(elf64-x86-64)\nGROUP ( /lib/libc.so.6 x.a )";
    for (contents, cause) in [
        (script.as_bytes(), "a linker script that stands in for /lib/libc.so.6"),
        (b"INPUT(libfoo.so.1)", "a linker script that stands in for libfoo.so.1"),
        (b"", "empty"),
        (b"#!/bin/sh\n", "a script"),
        (b"Some words, and more of them.", "text"),
        (b"\0asm\x01\0\0\0", "WebAssembly"),
        (b"BC\xc0\xde\0", "LLVM bitcode"),
        (b"\xca\xfe\xba\xbe\0\0\0\x41\0\0\0\0\0\0\0\0", "Java"),
        (b"!<arch>\n", "an archive without object files"),
        (b"\x7fELF\x02", "cut short"),
    ] {
        assert!(error(contents).contains(cause), "{}", error(contents));
    }
    let workshop = Workshop::with("zoo.cpp", ZOO);
    workshop.compile(Target::Elf("riscv64-linux-gnu"), "zoo.cpp", "", "riscv.o");
    assert_eq!(error(workshop.read("riscv.o")), "the architecture Riscv64 is not supported");
    workshop.run("g++ -w -g -shared -fPIC zoo.cpp -o zoo.so; objcopy --only-keep-debug zoo.so zoo.debug; mkfifo pipe");
    assert!(error(workshop.read("zoo.debug")).contains("separate debug information"));
    for (name, cause) in [(".", "a directory"), ("pipe", "a pipe")] {
        assert!(Binary::open(workshop.path(name)).err().unwrap().to_string().contains(cause));
    }
}

fn samples() -> Vec<Vec<u8>> {
    let workshop = Workshop::with("zoo.cpp", ZOO);
    let mut samples = Vec::new();
    for (target, link) in
        [(Target::GCC, "-s"), (Target::MachO("arm64"), ""), (Target::Msvc("x86_64"), "-opt:noref")]
    {
        workshop.compile(target, "zoo.cpp", "-fvisibility=hidden", "zoo.o");
        workshop.link(target, "zoo.o", link, "zoo.dll");
        samples.extend([workshop.read("zoo.o"), workshop.read("zoo.dll")]);
    }
    workshop.run("llvm-ar-19 rc zoo.a zoo.o");
    samples.push(workshop.read("zoo.a"));
    samples
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for sample in samples() {
        for length in (9..sample.len() - 2).rev().step_by(97) {
            let message = error(&sample[..length]);
            assert!(message.contains("cut short"), "{length} of {}: {message}", sample.len());
        }
    }
}

#[test]
fn corrupt_bytes_cause_no_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut scanned = 0;
    let workshop = Workshop::with("calls.cpp", include_str!("../../fixtures/calls.cpp"));
    let with_calls = [Target::GCC, Target::Elf("aarch64-linux-gnu")].map(|target| {
        workshop.compile(target, "calls.cpp", "-O2 -g", "calls.o");
        workshop.link(target, "calls.o", "", "calls.so");
        workshop.read("calls.so")
    });
    for sample in samples().into_iter().chain(with_calls) {
        for _ in 0..150 {
            let mut bytes = sample.clone();
            for _ in 0..random.usize(1..12) {
                let at = random.usize(..bytes.len() - 8) & !3;
                let word =
                    [u64::MAX, 1 << 63, 0, random.u64(..0x8000), random.u64(..)][random.usize(..5)];
                let width = [1, 4, 8][random.usize(..3)];
                bytes[at..at + width].copy_from_slice(&word.to_le_bytes()[..width]);
            }
            for image in Binary::from_bytes(bytes).images().iter().flatten() {
                let model = scan(image, Options::default().with_sources());
                scanned += model.vtables.len();
                let _ = calls::add_sources(image, &mut calls::find(image, &model));
            }
        }
    }
    assert!(scanned > 1000);
}

#[test]
fn cyclic_rtti_and_absurd_counts_are_reported() {
    let assembly = r#"
        .text
        method: ret
        .section .data.rel.ro, "aw"
        egg: .quad _ZTVN10__cxxabiv120__si_class_type_infoE + 16, egg_name, hen
        hen: .quad _ZTVN10__cxxabiv120__si_class_type_infoE + 16, hen_name, egg
        mob: .quad _ZTVN10__cxxabiv121__vmi_class_type_infoE + 16, mob_name
             .long 0, 0x7fffffff
        .quad 0, egg, method, 0, hen, method, 0, mob, method
        .globl _ZTV4Huge
        _ZTV4Huge: .quad 0, 0, method
        .size _ZTV4Huge, 0x7fffffffffffffff
        .section .rodata
        egg_name: .asciz "3Egg"
        hen_name: .asciz "3Hen"
        mob_name: .asciz "3Mob"
    "#;
    let workshop = Workshop::with("odd.s", assembly);
    workshop.run("gcc -shared -nostdlib odd.s -o odd.so");
    let model = workshop.scan("odd.so");
    assert_eq!(model.vtables.len(), 4);
    assert_eq!(table(&model, "Huge").bytes, 24);
    assert_eq!(model.classes.iter().flat_map(|class| &class.bases).flatten().count(), 1);
    let problems = model.problems.join("\n");
    assert!(
        problems.contains("is cyclic") && problems.contains("bases of Mob are unreadable"),
        "{problems}"
    );
}

#[test]
fn an_unreadable_part_is_reported_and_the_rest_is_kept() {
    let workshop = Workshop::with("zoo.cpp", ZOO);
    workshop.run(
        "g++ -w -g -gsplit-dwarf -fPIC -c zoo.cpp; g++ -shared zoo.o -o zoo.so; rm zoo.dwo
         g++ -w -flto -c zoo.cpp -o lto.o; ar rc zoo.a zoo.o zoo.cpp lto.o
         objcopy --update-section .debug_info=zoo.cpp zoo.so garbled.so",
    );
    assert!(workshop.scan("zoo.so").missing_debug_files[0].ends_with("/zoo.dwo"));
    for (file, cause) in [
        ("zoo.a", "member zoo.cpp is left out"),
        ("zoo.a", "lto.o holds GCC's intermediate code"),
        ("garbled.so", "DWARF is unreadable"),
    ] {
        let model = workshop.scan(file);
        table(&model, "Dog");
        assert!(
            model.problems.iter().any(|problem| problem.contains(cause)),
            "{:?}",
            model.problems
        );
    }
}

#[test]
fn names_that_would_explode_stay_mangled() {
    let digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ".chars();
    let doubling: String = digits.map(|digit| format!("S_IS{digit}_S{digit}_E")).collect();
    assert_eq!(demangle(&format!("_Z1f1AIiiE{doubling}")), None);
    let multiplying: String =
        ('0'..='8').map(|digit| format!("P6AX{}@Z", digit.to_string().repeat(40))).collect();
    assert_eq!(demangle(&format!("?f@@YAXPAH{multiplying}@Z")), None);
    let deep = demangle(&format!("?f@@YAX{}H@Z", "PA".repeat(2000))).unwrap();
    assert_eq!(deep.matches('*').count(), 2000);
}
