//! Where tables end that have no symbol, among code and data that refer into them.

use scan_tests::{Target, Workshop, function_names, table};
use vtabula_scan::Model;
use vtabula_scan::model::SlotKind;

const FOUR_METHODS: &str = "
    struct A { A(); virtual int a(); virtual int b(); virtual int c(); virtual int d(); };
    A::A() {}
    int A::a() { return 1; } int A::b() { return 2; } int A::c() { return 3; } int A::d() { return 4; }
";

/// The number of functions in the table of `A`, and whether its end is in doubt, once stripped.
fn stripped(target: Target, assembly: &str) -> (usize, bool) {
    let workshop =
        Workshop::with("a.cpp", format!("{FOUR_METHODS} asm(R\"(.text\n{assembly}\n)\");"));
    workshop.compile(target, "a.cpp", "-O1 -fvisibility=hidden", "a.o");
    let flags = if let Target::Msvc(_) = target { "-opt:noref -safeseh:no" } else { "-s" };
    workshop.link(target, "a.o", flags, "a.dll");
    let model = workshop.scan("a.dll");
    let table = table(&model, "A");
    (function_names(table).len(), table.end_in_doubt)
}

#[test]
fn a_page_that_was_overwritten_is_no_reference() {
    let assembly =
        "adrp x8, _ZTV1A; ldr x0, [x8, #8]; mov x8, x0; add x0, x8, #:lo12:_ZTV1A+32; ret";
    assert_eq!(stripped(Target::Elf("aarch64-linux-gnu"), assembly), (4, false));
}

#[test]
fn a_page_does_not_outlast_its_function() {
    let assembly = "adrp x1, _ZTV1A; cbz x0, 1f; 1: ret; add x0, x1, #:lo12:_ZTV1A+32; ret";
    assert_eq!(stripped(Target::Elf("aarch64-linux-gnu"), assembly), (4, false));
}

#[test]
fn a_call_through_a_slot_starts_nothing() {
    for (target, assembly) in [
        (Target::Msvc("i686"), r#"calll *"??_7A@@6B@"+8; retl"#),
        (Target::Msvc("x86_64"), r#"callq *"??_7A@@6B@"+16(%rip); retq"#),
        (
            Target::Elf("aarch64-linux-gnu"),
            ".cfi_startproc; adrp x8, _ZTV1A+32; add x8, x8, #:lo12:_ZTV1A+32; ldr x8, [x8]; br x8; .cfi_endproc",
        ),
    ] {
        assert_eq!(stripped(target, assembly), (4, false), "{target:?}");
    }
}

#[test]
fn an_index_into_small_numbers_starts_nothing() {
    let assembly = r#"movzwl "??_7A@@6B@"+4(,%ecx,2), %eax; retl"#;
    assert_eq!(stripped(Target::Msvc("i686"), assembly), (4, false));
}

#[test]
fn an_address_that_is_taken_ends_a_table_in_doubt() {
    for (target, assembly) in [
        (Target::CLANG, "leaq _ZTV1A+32(%rip), %rax; retq"),
        (
            Target::Msvc("x86_64"),
            r#"leaq __ImageBase(%rip), %rdx; jmpq *"??_7A@@6B@"@IMGREL+16(%rdx,%rcx,8)"#,
        ),
        (Target::Msvc("i686"), r#"movl $"??_7A@@6B@"+8, %eax; retl"#),
        (Target::Elf("aarch64-linux-gnu"), "adrp x0, _ZTV1A+32; add x0, x0, #:lo12:_ZTV1A+32; ret"),
    ] {
        assert_eq!(stripped(target, assembly), (2, true), "{target:?}");
    }
}

#[test]
fn a_dlls_own_copy_of_an_imported_table_is_found_without_rtti() {
    let source = "struct __declspec(dllimport) A { A() {} virtual ~A() {} virtual int a(); };
        constexpr struct Place {} place; void *operator new(decltype(sizeof 0), Place);
        A *make() { return new (place) A; }";
    let (workshop, target) = (Workshop::with("a.cpp", source), Target::Msvc("x86_64"));
    workshop.compile(target, "a.cpp", "-O1 -fno-rtti -fno-exceptions", "a.o");
    assert!(workshop.run("llvm-nm-19 a.o").contains("??_SA@@6B@"));
    assert_eq!(function_names(table(&workshop.scan("a.o"), "A")).len(), 2);
}

#[test]
fn a_table_is_at_least_as_long_as_that_of_its_base() {
    let derived = r#"struct B : A { B(); int a() override; }; B::B() {} int B::a() { return 5; }
        asm(".text; movl \"??_7B@@6B@\"+4(,%ecx,4), %eax; retl");"#;
    let (workshop, target) =
        (Workshop::with("a.cpp", format!("{FOUR_METHODS}{derived}")), Target::Msvc("i686"));
    workshop.compile(target, "a.cpp", "-O1", "a.o");
    workshop.link(target, "a.o", "-opt:noref -safeseh:no", "a.dll");
    let model = workshop.scan("a.dll");
    let table = table(&model, "B");
    assert_eq!((function_names(table).len(), table.end_in_doubt), (4, true));
}

#[test]
fn an_address_that_is_stored_and_read_later_is_taken() {
    let assembly = ".cfi_startproc; adrp x8, _ZTV1A+32; add x8, x8, #:lo12:_ZTV1A+32; str x8, [x0];
        nop; nop; nop; ldr x8, [x8]; br x8; .cfi_endproc";
    assert_eq!(stripped(Target::Elf("aarch64-linux-gnu"), assembly), (2, true));
}

#[test]
fn a_constant_that_nothing_refers_to_leaves_the_end_in_doubt() {
    let (workshop, target) = (Workshop::with("a.cpp", FOUR_METHODS), Target::Msvc("x86_64"));
    let constant = r#"/\.quad.*?d@A/a .quad helper"#;
    workshop.run(&format!("{} -O1 -S a.cpp -o - | sed '{constant}' >a.s", target.compiler()));
    workshop.run("printf '.text\nhelper: leaq helper(%%rip), %%rax; retq\n' >>a.s");
    workshop.compile(target, "a.s", "", "a.o");
    workshop.link(target, "a.o", "-opt:noref", "a.dll");
    let model = workshop.scan("a.dll");
    let table = table(&model, "A");
    assert_eq!((function_names(table).len(), table.end_in_doubt), (5, true));
}

/// Mach-O's symbols have no sizes, and `-x` takes the local ones away.
#[test]
fn data_without_a_symbol_is_no_part_of_the_table_before_it() {
    let class = "struct W { virtual int a(); virtual int b(); };
        int W::a() { return 1; } int W::b() { return 2; }";
    let (workshop, target) = (Workshop::with("w.cpp", class), Target::MachO("arm64"));
    workshop.compile(target, "w.cpp", "-O1 -fno-rtti", "w.o");
    for data in [
        r#"static const char *const data[] = {"a", 0, 0, "b"};"#,
        r#"static const char *const data[] = {0, 0, "a"};"#,
        r#"static const struct { const char *name; long a, b, c; } data[] = {{"a", 0, 0, 104}, {}};"#,
        r#"static const struct { long a, b; const char *name; } data[] = {{104, 0, "a"}};"#,
        "namespace n { extern const int x, y; } static const int *const data[] = {&n::x, &n::y};",
    ] {
        workshop.write("data.cpp", format!("{data} const void *get() {{ return data; }}"));
        workshop.compile(target, "data.cpp", "-O1", "data.o");
        workshop.link(target, "w.o data.o", "-x", "w.dylib");
        let model = workshop.scan("w.dylib");
        let table = table(&model, "W");
        assert_eq!(function_names(table), ["W::a()", "W::b()"], "{data}");
        assert_eq!((table.bytes, table.end_in_doubt), (32, false), "{data}");
    }
}

/// Builds `source` with g++, and gives the model of the library and of a stripped copy.
fn with_and_without_symbols(source: &str, flags: &str) -> (Model, Model) {
    let workshop = Workshop::with("a.cpp", source);
    workshop.run(&format!(
        "g++ -w -fPIC -shared -fvisibility=hidden {flags} a.cpp -o a.so; strip a.so -o stripped.so"
    ));
    (workshop.scan("a.so"), workshop.scan("stripped.so"))
}

#[test]
fn a_structure_that_starts_with_zeros_is_no_part_of_the_table_before_it() {
    let data = r#"asm(".section .data.rel.ro.local._ZTV1A,\"awG\",@progbits,_ZTV1A,comdat;"
        ".subsection 1; .quad 0, 0, _ZN1A1aEv; .text");"#;
    let (named, stripped) = with_and_without_symbols(&format!("{FOUR_METHODS}{data}"), "");
    assert_eq!(table(&stripped, "A").bytes, table(&named, "A").bytes);
    assert!(table(&stripped, "A").end_in_doubt);
}

#[test]
fn null_slots_of_a_lost_primary_base_are_no_padding() {
    let source = "struct Root { virtual int a(); virtual int b(); virtual int c(); };
        struct Left : virtual Root { long left; };
        struct Right : virtual Root { Right(); int a() override; long right; };
        struct Both : Left, Right { Both(); };
        int Root::a() { return 1; } int Root::b() { return 2; } int Root::c() { return 3; }
        int Right::a() { return 4; } Right::Right() {} Both::Both() {}";
    let (named, stripped) = with_and_without_symbols(source, "");
    assert_eq!(table(&named, "Both").slots.last().unwrap().kind, SlotKind::Vacant);
    assert_eq!(table(&stripped, "Both").bytes, table(&named, "Both").bytes);
    for (stripped, named) in stripped.vtables.iter().zip(&named.vtables) {
        assert!(stripped.bytes == named.bytes || stripped.end_in_doubt, "{stripped:?}");
    }
}

#[test]
fn an_address_among_null_slots_leaves_the_end_in_doubt() {
    let source = r#"struct A { A(); virtual int a() = 0; virtual ~A(); virtual int b(); };
        A::A() {} A::~A() {} int A::b() { return 1; }
        asm(".text; leaq _ZTV1A+24(%rip), %rax; ret");"#;
    let (_, stripped) = with_and_without_symbols(source, "");
    assert!(table(&stripped, "A").end_in_doubt);
}

#[test]
fn a_construction_table_of_another_librarys_class_is_found() {
    let source = "#pragma GCC visibility push(default)
        struct Shares { virtual int a(); };
        struct Apart { virtual int b(); long field; };
        struct Base : virtual Apart, virtual Shares { Base(); virtual int c(); };
        #pragma GCC visibility pop
        struct Own : Base { Own(); int c() override; };
        Own::Own() {} int Own::c() { return 1; }";
    let (named, stripped) = with_and_without_symbols(source, "");
    let construction = |model: &Model| -> Vec<_> {
        let tables = model.vtables.iter().filter(|table| table.construction);
        tables.map(|table| (table.interface.clone(), table.location + table.bytes)).collect()
    };
    assert_eq!(construction(&named).len(), 1);
    assert_eq!(construction(&stripped), construction(&named));
}

#[test]
fn tables_without_rtti_give_a_warning_and_padded_arrays_do_not() {
    let mut arrays = "int one() { return 1; } int two() { return 2; }
        __attribute__((visibility(\"default\"))) void exported() {}"
        .to_owned();
    let mut classes = arrays.clone();
    for n in 0..16 {
        // Five words, which GCC pads to eight.
        arrays += &format!(
            "static int (*const array{n}[])() = {{one, two, one, two, one}};
             const void *get{n}() {{ return array{n}; }}"
        );
        classes += &format!(
            "struct C{n} {{ C{n}(); virtual void a() {{}} virtual void b() {{}} virtual void c() {{}} }};
             C{n}::C{n}() {{}}"
        );
    }
    let warns = |source: &str| {
        let (_, stripped) = with_and_without_symbols(source, "-fno-rtti");
        stripped.problems.iter().any(|problem| problem.contains("seem to be left out"))
    };
    assert!(warns(&classes));
    assert!(!warns(&arrays));
}
