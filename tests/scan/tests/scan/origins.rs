//! Which slots are new, overridden and inherited, however little the file holds.

use scan_tests::{Target, Workshop, function_names, table};
use vtabula_scan::Model;
use vtabula_scan::model::Origin;

const SOURCE: &str = "
    struct Empty {};
    struct Root { Root(); virtual int a(); virtual int b(); virtual int c(); };
    struct Middle : Empty, Root { Middle(); int b() override; virtual int d(); };
    struct Leaf : Middle { Leaf(); int c() override; virtual int e(); };
    Root::Root() {} Middle::Middle() {} Leaf::Leaf() {}
    int Root::a() { return 1; } int Root::b() { return 2; } int Root::c() { return 3; }
    int Middle::b() { return 4; } int Middle::d() { return 5; }
    int Leaf::c() { return 6; } int Leaf::e() { return 7; }
";

fn origins<'m>(model: &'m Model, class: &str) -> Vec<&'m str> {
    let slots = table(model, class).slots.iter();
    let origins = slots.filter_map(|slot| {
        Some(match slot.origin? {
            Origin::New => "new",
            Origin::Override => "override",
            Origin::Inherited => slot.inherited_from.as_deref().unwrap_or("inherited"),
            Origin::Unknown => "?",
        })
    });
    origins.collect()
}

#[test]
fn from_rtti_or_debug_information_with_names_or_without() {
    let workshop = Workshop::with("a.cpp", SOURCE);
    for (target, compile, link) in [
        (Target::GCC, "", ""),
        (Target::GCC, "-fvisibility=hidden", "-s"),
        (Target::GCC, "-g -fno-rtti", ""),
        (Target::Msvc("x86_64"), "", "-opt:noref,noicf"),
        (Target::Msvc("x86_64"), "-g -gcodeview -fno-rtti", "-debug"),
    ] {
        workshop.compile(target, "a.cpp", compile, "a.o");
        workshop.link(target, "a.o", link, "a.dll");
        let (model, what) = (workshop.scan("a.dll"), format!("{target:?} {compile} {link}"));
        assert_eq!(origins(&model, "Middle"), ["Root", "override", "Root", "new"], "{what}");
        assert_eq!(
            origins(&model, "Leaf"),
            ["Root", "Middle", "override", "Middle", "new"],
            "{what}"
        );
        let middle = model.class(table(&model, "Middle").class.unwrap());
        assert_eq!(middle.primary_base, table(&model, "Root").class, "{what}");
    }
}

#[test]
fn a_base_without_a_table_leaves_open_only_what_nothing_tells() {
    let source = "
        struct Reader { virtual int read() = 0; virtual int size() { return 0; } virtual int close() = 0; };
        struct File : Reader { File(); int read() override; int close() override; virtual int path(); };
        File::File() {} int File::read() { return 1; } int File::close() { return 2; }
        int File::path() { return 3; }";
    let workshop = Workshop::with("a.cpp", source);
    for (flags, expected) in [
        ("-O2", ["override", "Reader", "?", "?"]),
        ("-O2 -g -fstandalone-debug", ["override", "Reader", "override", "new"]),
    ] {
        workshop.compile(Target::CLANG, "a.cpp", flags, "a.o");
        let model = workshop.scan("a.o");
        assert_eq!(model.vtables.len(), 1);
        assert_eq!(origins(&model, "File"), expected, "{flags}");
    }
}

#[test]
fn an_override_that_was_folded_with_a_bases_function_is_one_still() {
    let source = "
        struct Base { virtual int a(); virtual int b(); };
        struct __attribute__((visibility(\"hidden\"))) Derived : Base { int b() override; };
        int Base::a() { return 1; } int Base::b() { return 2; } int Derived::b() { return 1; }";
    let workshop = Workshop::with("a.cpp", source);
    workshop.compile(Target::CLANG, "a.cpp", "-O1 -ffunction-sections", "a.o");
    workshop.link(Target::CLANG, "a.o", "--icf=all -Bsymbolic -s", "a.so");
    assert_eq!(origins(&workshop.scan("a.so"), "Derived"), ["Base", "override"]);
}

#[test]
fn an_override_that_only_hands_on_to_an_import_keeps_its_name() {
    let base = "struct API Base { virtual int run(); virtual int stop(); };";
    let workshop = Workshop::with(
        "base.cpp",
        format!("{base} int Base::run() {{ return 1; }} int Base::stop() {{ return 2; }}"),
    );
    workshop.write(
        "a.cpp",
        format!(
            "{base} struct __declspec(dllexport) A : Base {{ int run() override; }};
             int A::run() {{ return Base::run(); }}"
        ),
    );
    let target = Target::Msvc("i686");
    workshop.compile(target, "base.cpp", "-O1 '-DAPI=__declspec(dllexport)'", "base.o");
    workshop.link(target, "base.o", "-safeseh:no", "base.dll");
    workshop.compile(target, "a.cpp", "-O1 '-DAPI=__declspec(dllimport)'", "a.o");
    workshop.link(target, "a.o base.lib", "-safeseh:no", "a.dll");
    assert_eq!(function_names(table(&workshop.scan("a.dll"), "A")), ["A::run()", "Base::stop()"]);
}

#[test]
fn a_slot_is_not_named_for_a_standard_function_that_it_was_folded_with() {
    let source = "
        namespace std { struct Tree { int erase(); }; int Tree::erase() { return 7; } }
        #pragma GCC visibility push(hidden)
        struct A { virtual int count(); };
        int A::count() { return 7; }";
    let workshop = Workshop::with("a.cpp", source);
    workshop.compile(Target::CLANG, "a.cpp", "-O1 -ffunction-sections", "a.o");
    workshop.link(Target::CLANG, "a.o", "-s --icf=all -Bsymbolic", "a.so");
    let model = workshop.scan("a.so");
    let table = table(&model, "A");
    assert_eq!(function_names(table), ["?"]);
    assert_eq!(&*table.slots[2].shared.as_ref().unwrap().names[0], "std::Tree::erase()");
}
