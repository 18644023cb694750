use scan_tests::{Target, Workshop, function_names, table};
use vtabula_scan::image::{Architecture, ImageKind};

use crate::ZOO;
use crate::clang_dump::{Detail, assert_matches, dump};

#[test]
fn a_universal_file_has_an_image_per_architecture() {
    let workshop = Workshop::with("zoo.cpp", ZOO);
    let targets = [Target::MachO("x86_64"), Target::MachO("arm64")];
    for (target, output) in targets.into_iter().zip(["intel", "arm"]) {
        workshop.compile(target, "zoo.cpp", "", "zoo.o");
        workshop.link(target, "zoo.o", "", output);
    }
    workshop.run("llvm-lipo-19 -create intel arm -output universal");
    let models = workshop.scan_all("universal");
    let architectures: Vec<_> = models.iter().map(|model| model.architecture).collect();
    assert_eq!(architectures, [Architecture::X86_64, Architecture::Aarch64]);
    for (model, target) in models.iter().zip(targets) {
        assert_matches(
            model,
            &dump(&workshop, target, "zoo.cpp", ""),
            target,
            Detail::Everything,
            "",
        );
    }
}

#[test]
fn an_archive_is_linked_into_one_image() {
    let header =
        "struct Base { virtual int run(); }; struct Inline { virtual int go() { return 1; } };";
    let workshop = Workshop::with(
        "base.cpp",
        format!("{header} int Base::run() {{ return 2; }} Base b; Inline one;"),
    );
    workshop.write("child.cpp", format!("{header} struct Child : Base {{}} child; Inline two;"));
    for (target, options) in [
        (Target::GCC, "rc"),
        (Target::GCC, "rcT"),
        (Target::MachO("arm64"), "--format=darwin rc"),
        (Target::Msvc("x86_64"), "--format=coff rc"),
    ] {
        workshop.compile(target, "base.cpp", "", "base.o");
        workshop.compile(target, "child.cpp", "", "child.o");
        workshop.run(&format!("rm -f lib.a; llvm-ar-19 {options} lib.a child.o base.o"));
        let model = workshop.scan("lib.a");
        assert_eq!(
            (model.kind, model.vtables.len(), model.classes.len()),
            (ImageKind::Archive, 3, 3)
        );
        let child = table(&model, "Child");
        assert_eq!(child.member.as_deref(), Some("child.o"));
        assert_eq!(function_names(child), ["Base::run()"]);
        assert!(child.slots.last().unwrap().target.is_some());
        let base = model.class(child.class.unwrap()).bases.as_ref().unwrap()[0].class;
        assert_eq!(Some(base), table(&model, "Base").class);
    }
}

#[test]
fn addresses_are_those_that_nm_shows() {
    let workshop = Workshop::with("zoo.cpp", ZOO);
    for (target, link) in
        [(Target::GCC, ""), (Target::MachO("arm64"), ""), (Target::Msvc("x86_64"), "-debug:symtab")]
    {
        workshop.compile(target, "zoo.cpp", "", "zoo.o");
        workshop.link(target, "zoo.o", link, "zoo.dll");
        for file in ["zoo.o", "zoo.dll"] {
            let line = workshop.run(&format!("llvm-nm-19 -td {file} | grep -E '_ZTV3Dog|_7Dog'"));
            let address: u64 = line.split(' ').next().unwrap().parse().unwrap();
            assert_eq!(table(&workshop.scan(file), "Dog").address.0, address, "{target:?} {file}");
        }
    }
}

#[test]
fn an_elf_file_needs_no_section_headers() {
    let workshop = Workshop::with("zoo.cpp", ZOO);
    workshop.compile(Target::GCC, "zoo.cpp", "", "zoo.o");
    for style in ["gnu", "sysv"] {
        workshop.link(Target::GCC, "zoo.o", &format!("--hash-style={style}"), "zoo.so");
        workshop.run("llvm-objcopy-19 --strip-sections zoo.so");
        let model = workshop.scan("zoo.so");
        assert_eq!(function_names(table(&model, "Dog"))[0], "Dog::speak()");
        assert!(model.problems[0].contains("no section headers"));
    }
}

#[test]
fn mingw_has_itanium_tables_in_a_pe_file() {
    let workshop = Workshop::with("zoo.cpp", ZOO);
    let target = Target::Elf("x86_64-w64-mingw32");
    let data = ["17__class", "20__si_class", "21__vmi_class"];
    let data = data.map(|class| format!("_ZTVN10__cxxabiv1{class}_type_infoE DATA\n")).concat();
    let functions = "_ZdlPv\n__cxa_pure_virtual\n__cxa_deleted_virtual\n_pei386_runtime_relocator";
    workshop.write("runtime.def", format!("LIBRARY libstdc++-6.dll\nEXPORTS\n{data}{functions}"));
    workshop.compile(target, "zoo.cpp", "-fno-exceptions", "zoo.o");
    workshop.run(
        "llvm-dlltool-19 -m i386:x86-64 -d runtime.def -l runtime.lib
         link='lld-link-19 -lldmingw -dll -noentry -exclude-all-symbols -opt:noref,noicf zoo.o runtime.lib'
         $link -debug:symtab -out:named.dll; $link -out:stripped.dll",
    );
    let dumped = dump(&workshop, target, "zoo.cpp", "");
    assert_matches(&workshop.scan("named.dll"), &dumped, target, Detail::Everything, "named");
    assert_matches(&workshop.scan("stripped.dll"), &dumped, target, Detail::Stripped, "stripped");
}

#[test]
fn mingw_reaches_another_dlls_rtti_through_its_pseudo_relocations() {
    let source = "struct Base { virtual int a(); virtual int b(); };
        struct Own : Base { int b() override; }; int Own::b() { return 1; }";
    let workshop = Workshop::with("a.cpp", source);
    let exports = "_ZTVN10__cxxabiv120__si_class_type_infoE DATA\n_ZTI4Base DATA\n_ZN4Base1aEv";
    workshop.write(
        "base.def",
        format!("LIBRARY base.dll\nEXPORTS\n{exports}\n_pei386_runtime_relocator"),
    );
    // For MinGW, clang gives each file its own `type_info` of a base, where GCC imports it.
    workshop.run(
        r"clang++-19 --target=x86_64-w64-mingw32 -S -emit-llvm a.cpp -o - |
          sed -E '/^[$@]_ZT[IS]4Base =/d; $ a @_ZTI4Base = external constant ptr' >a.ll",
    );
    workshop.compile(Target::Elf("x86_64-w64-mingw32"), "a.ll", "", "a.o");
    workshop.run(
        "llvm-dlltool-19 -m i386:x86-64 -d base.def -l base.lib
         lld-link-19 -lldmingw -dll -noentry -exclude-all-symbols -opt:noref a.o base.lib -out:a.dll",
    );
    let model = workshop.scan("a.dll");
    assert_eq!(model.problems, [""; 0]);
    let own = model.class(scan_tests::table(&model, "Own").class.unwrap());
    let base = model.class(own.known_bases()[0].class);
    assert_eq!((&*base.name, base.imported), ("Base", true));
}
