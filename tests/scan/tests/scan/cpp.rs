use scan_tests::{Target, Workshop, function_names, table};
use vtabula_scan::Model;
use vtabula_scan::model::{Abi, SlotKind};

use crate::ZOO;
use crate::clang_dump::{Detail, assert_matches, dump};

/// Checks the object file, the library, and the library with no symbols at all.
pub fn check_library(workshop: &Workshop, target: Target, compile: &str, link: &str) {
    let layout_flags = if compile.contains("relative") { compile } else { "" };
    let dumped = dump(workshop, target, "zoo.cpp", layout_flags);
    let check = |file, detail| {
        let what = format!("{file} of `{compile}` `{link}`");
        assert_matches(&workshop.scan(file), &dumped, target, detail, &what);
    };
    let (keep, strip) = match target {
        Target::Msvc(_) => ("-debug -opt:noref,noicf", "-opt:noref,noicf"),
        Target::MachO(_) => ("", "-x -no_exported_symbols"),
        _ => ("", "-s --version-script hide.map"),
    };
    workshop.compile(target, "zoo.cpp", compile, "zoo.o");
    workshop.link(target, "zoo.o", &format!("{link} {keep}"), "named.dll");
    let detail = if compile.contains("-fno-rtti") { Detail::NoRtti } else { Detail::Everything };
    check("zoo.o", detail);
    check("named.dll", detail);
    if detail == Detail::Everything {
        workshop.write("hide.map", "{ local: *; };");
        workshop.link(target, "zoo.o", &format!("{link} {strip}"), "stripped.dll");
        if matches!(target, Target::MachO(_)) {
            workshop.run("llvm-strip-19 stripped.dll");
        }
        assert!(workshop.scan("stripped.dll").vtables.iter().all(|table| table.symbol.is_none()));
        check("stripped.dll", Detail::Stripped);
    }
}

macro_rules! libraries {
    ($($name:ident: $target:expr, $compile:expr, $link:expr;)*) => {$(
        #[test]
        fn $name() {
            check_library(&Workshop::with("zoo.cpp", ZOO), $target, $compile, $link);
        }
    )*};
}

libraries! {
    gcc_x86_64: Target::GCC, "", "";
    gcc_optimized: Target::GCC, "-O2", "";
    gcc_x86_rel: Target::Gcc("i686-linux-gnu-"), "", "";
    gcc_aarch64: Target::Gcc("aarch64-linux-gnu-"), "", "";
    gcc_without_rtti: Target::GCC, "-fno-rtti", "";
    clang_x86_64: Target::CLANG, "", "";
    clang_without_rtti: Target::CLANG, "-fno-rtti", "";
    clang_relr: Target::CLANG, "-O1", "-Bsymbolic -z pack-relative-relocs";
    clang_x86_relr: Target::Elf("i686-linux-gnu"), "", "-Bsymbolic -z pack-relative-relocs";
    relative_x86_64: Target::CLANG, "-fexperimental-relative-c++-abi-vtables", "";
    relative_aarch64: Target::Elf("aarch64-linux-gnu"), "-fexperimental-relative-c++-abi-vtables", "";
    relative_without_rtti: Target::CLANG, "-fexperimental-relative-c++-abi-vtables -fno-rtti", "";
    android_packed: Target::Elf("aarch64-linux-gnu"), "", "--pack-dyn-relocs=android";
    android_packed_x86: Target::Elf("i686-linux-gnu"), "", "--pack-dyn-relocs=android+relr";
    large_code_model: Target::CLANG, "-mcmodel=large", "";
    address_sanitizer: Target::CLANG, "-fsanitize=address", "";
    hardware_address_sanitizer: Target::Elf("aarch64-linux-gnu"), "-fsanitize=hwaddress", "";
    pointer_authentication: Target::Elf("aarch64-linux-pauthtest"), "-march=armv8.3-a", "";
    pointer_authentication_relr: Target::Elf("aarch64-linux-pauthtest"), "-march=armv8.3-a", "-Bsymbolic -z pack-relative-relocs";
    relative_with_rel: Target::CLANG, "-fexperimental-relative-c++-abi-vtables", "-z rel";
    relative_with_signed_stubs: Target::Elf("aarch64-linux-gnu"), "-fexperimental-relative-c++-abi-vtables", "-z pac-plt";
    mach_o_arm64_chained: Target::MachO("arm64"), "", "-fixup_chains";
    mach_o_x86_64_chained: Target::MachO("x86_64"), "-fvisibility=hidden", "-fixup_chains";
    mach_o_arm64_hidden: Target::MachO("arm64"), "-fvisibility=hidden", "-fixup_chains";
    mach_o_x86_64_opcodes: Target::MachO("x86_64"), "", "-no_fixup_chains";
    msvc_x86_64: Target::Msvc("x86_64"), "", "";
    msvc_x86: Target::Msvc("i686"), "", "";
    msvc_aarch64: Target::Msvc("aarch64"), "", "";
    msvc_fixed_address: Target::Msvc("i686"), "", "-fixed";
    msvc_without_rtti: Target::Msvc("x86_64"), "-fno-rtti", "";
}

#[test]
fn programs_with_copy_relocations_or_a_static_runtime() {
    let workshop = Workshop::with("zoo.cpp", format!("{ZOO}int main() {{}}"));
    for (prefix, flags) in [
        ("", "-pie -fPIE"),
        ("", "-no-pie -fno-pie"),
        ("", "-static -fno-pie -u __cxa_pure_virtual"),
        ("", "-static-libstdc++ -u __cxa_pure_virtual"),
        ("i686-linux-gnu-", "-no-pie -fno-pie"),
        ("aarch64-linux-gnu-", "-no-pie -fno-pie"),
    ] {
        let target = Target::Gcc(prefix);
        let dumped = dump(&workshop, target, "zoo.cpp", "");
        workshop
            .run(&format!("{prefix}g++ -w {flags} zoo.cpp -o zoo; {prefix}strip zoo -o stripped"));
        let (named, stripped) = (workshop.scan("zoo"), workshop.scan("stripped"));
        assert_matches(&named, &dumped, target, Detail::Everything, flags);
        let outline = |model: &Model| -> Vec<_> {
            model.vtables.iter().map(|t| (t.address, t.type_name.clone(), t.construction)).collect()
        };
        assert_eq!(outline(&stripped), outline(&named), "{flags}");
        for (stripped, named) in stripped.vtables.iter().zip(&named.vtables) {
            assert!(
                stripped.bytes == named.bytes || stripped.end_in_doubt,
                "{flags}: {stripped:?}"
            );
        }
        if !flags.contains("static") {
            assert_matches(&stripped, &dumped, target, Detail::Stripped, flags);
        }
    }
}

#[test]
fn an_override_takes_the_slot_of_the_base() {
    let workshop = Workshop::with("zoo.cpp", ZOO);
    for target in [Target::GCC, Target::Msvc("x86_64")] {
        workshop.compile(target, "zoo.cpp", "", "zoo.o");
        let model = workshop.scan("zoo.o");
        let methods = |class| function_names(table(&model, class))[..2].to_vec();
        assert_eq!(methods("Animal"), ["Animal::speak()", "Animal::legs() const"]);
        assert_eq!(methods("Dog"), ["Dog::speak()", "Animal::legs() const"]);
    }
}

#[test]
fn rtti_gives_the_bases_of_a_stripped_library() {
    let workshop = Workshop::with("zoo.cpp", ZOO);
    for (target, strip) in [(Target::GCC, "-s"), (Target::Msvc("x86_64"), "-opt:noref")] {
        workshop.compile(target, "zoo.cpp", "-fvisibility=hidden", "zoo.o");
        workshop.link(target, "zoo.o", strip, "zoo.dll");
        let model = workshop.scan("zoo.dll");
        let bases = |name| -> Vec<_> {
            let class = model.class(table(&model, name).class.unwrap());
            let bases = class.bases.as_ref().unwrap().iter();
            bases
                .map(|b| (&*model.class(b.class).name, b.offset, b.is_virtual, b.is_public))
                .collect()
        };
        assert_eq!(bases("Animal"), []);
        assert_eq!(bases("Swimmer"), [("Animal", None, true, true)]);
        assert_eq!(
            bases("zoo::Cat"),
            [("Animal", Some(0), false, true), ("zoo::Pet", Some(16), false, false)]
        );
        let cat = table(&model, "zoo::Cat").class.unwrap();
        let points = model.vtables_of(cat).flat_map(|table| &table.address_points);
        let mut points: Vec<_> =
            points.map(|p| (p.object_offset.unwrap(), p.base.as_deref().unwrap())).collect();
        points.sort();
        assert_eq!(points, [(0, "zoo::Cat"), (16, "zoo::Pet")]);
    }
}

#[test]
fn vtts_are_where_nm_says_with_symbols_or_without() {
    let workshop = Workshop::with("zoo.cpp", ZOO);
    workshop.compile(Target::GCC, "zoo.cpp", "-fvisibility=hidden", "zoo.o");
    workshop.link(Target::GCC, "zoo.o", "", "named.so");
    let listed =
        workshop.run("strip named.so -o stripped.so; nm -CSn -td named.so | grep 'VTT for'");
    let expected = listed.lines().map(|line| line.split(' ').collect::<Vec<_>>());
    // Without a symbol, a VTT of one entry is only a pointer to a table.
    let expected: Vec<(u64, u64, &str)> = expected
        .map(|words| (words[0].parse().unwrap(), words[1].parse().unwrap(), words[5]))
        .filter(|&(_, bytes, _)| bytes > 8)
        .collect();
    assert_eq!(expected.len(), 3);
    for file in ["named.so", "stripped.so"] {
        let model = workshop.scan(file);
        let vtts = model.vtts.iter().filter(|vtt| vtt.bytes > 8);
        let found: Vec<_> =
            vtts.map(|v| (v.address.0, v.bytes, v.type_name.as_deref().unwrap())).collect();
        assert_eq!(found, expected);
        for vtt in &model.vtts {
            for entry in vtt.entries.iter().map(|entry| entry.unwrap()) {
                let table = &model.vtables[entry.vtable];
                assert_eq!(table.type_name, vtt.type_name);
                assert!(table.address_points.iter().any(|point| point.offset == entry.offset));
            }
        }
    }
}

#[test]
fn a_class_with_a_base_in_another_library_loses_nothing_by_stripping() {
    let source = "#include <sstream>
        struct Log : std::stringstream { Log(); virtual int level(); };
        Log::Log() {} int Log::level() { return 1; }";
    let workshop = Workshop::with("log.cpp", source);
    workshop.run(
        "g++ -shared -fPIC -fvisibility=hidden log.cpp -o named.so; strip named.so -o stripped.so",
    );
    let outline = |model: Model| -> Vec<_> {
        model.vtables.into_iter().map(|t| (t.address, t.bytes, t.type_name, t.interface)).collect()
    };
    let named = outline(workshop.scan("named.so"));
    assert_eq!(
        named.len().to_string(),
        workshop.run("nm named.so | grep -c ' [dV] _ZT[VC]'").trim()
    );
    assert_eq!(outline(workshop.scan("stripped.so")), named);
}

const TWINS: &str = "
    struct Left { Left(); virtual int get(); virtual int other(); };
    struct Right { Right(); virtual int peek(); };
    struct Child : Left { Child(); int other() override; };
    Left::Left() {} Right::Right() {} Child::Child() {}
    int Left::get() { return 7; }
    int Left::other() { return 8; }
    int Right::peek() { return 7; }
    int Child::other() { return 7; }";

#[test]
fn a_folded_function_gets_the_name_that_fits_the_class() {
    let workshop = Workshop::with("twins.cpp", TWINS);
    for (target, link) in [
        (Target::CLANG, "--icf=all -Bsymbolic"),
        (Target::MachO("arm64"), "--icf=all"),
        (Target::Msvc("x86_64"), "-opt:noref,icf -debug"),
    ] {
        workshop.compile(target, "twins.cpp", "-O1 -ffunction-sections", "twins.o");
        workshop.link(target, "twins.o", link, "twins.dll");
        let model = workshop.scan("twins.dll");
        let names = |class| function_names(table(&model, class));
        assert_eq!(names("Left"), ["Left::get()", "Left::other()"]);
        assert_eq!(names("Right"), ["Right::peek()"]);
        assert_eq!(names("Child"), ["Left::get()", "Child::other()"]);
        let shared =
            |class| table(&model, class).slots.last().unwrap().shared.as_ref().map(|s| s.count);
        assert_eq!((shared("Right"), shared("Left")), (Some(3), None));
    }
}

#[test]
fn a_hidden_function_is_not_named_for_the_export_it_was_folded_into() {
    let workshop = Workshop::with("twins.cpp", TWINS);
    workshop.write("exports", "{ global: _ZN4Left*; local: *; };");
    workshop.compile(Target::CLANG, "twins.cpp", "-O1 -ffunction-sections", "twins.o");
    workshop.link(
        Target::CLANG,
        "twins.o",
        "--icf=all -Bsymbolic -s --version-script exports",
        "twins.so",
    );
    let model = workshop.scan("twins.so");
    assert_eq!(function_names(table(&model, "Right")), ["?"]);
    assert_eq!(function_names(table(&model, "Child")), ["Left::get()", "?"]);
    let shared = table(&model, "Right").slots[2].shared.as_ref().unwrap();
    assert_eq!(shared.names, ["Left::get()".into()]);
}

#[test]
fn other_data_near_rtti_is_no_table() {
    let source = "#include <typeinfo>
        struct Shape { virtual int area(); };
        int Shape::area() { return 1; }
        int first() { return 2; }
        extern int (*const callbacks[])() = {first, first};
        int call(int index) { return callbacks[index](); }
        const std::type_info &pointer() { return typeid(Shape *); }
        struct Row { long zero; const std::type_info *type; const char *text; };
        extern const Row row = {0, &typeid(Shape), \"text\"};
        struct Rusty { int (*drop)(); long size, align; int (*method)(); };
        extern const Rusty rusty = {first, 8, 8, first};
        const void *take() { return &rusty; }";
    let workshop = Workshop::with("data.cpp", source);
    for compiler in ["g++", "clang++-19"] {
        workshop
            .run(&format!("{compiler} -shared -fPIC -fvisibility=hidden -s data.cpp -o data.so"));
        let model = workshop.scan("data.so");
        assert_eq!(model.vtables.len(), 1);
        let kinds: Vec<_> = table(&model, "Shape").slots.iter().map(|slot| slot.kind).collect();
        assert_eq!(kinds, [SlotKind::OffsetToTop, SlotKind::Rtti, SlotKind::Method]);
        assert_eq!(model.vtables[0].abi, Abi::Itanium);
    }
}

#[test]
fn an_empty_parameter_pack_leaves_no_comma() {
    let source =
        "template <class, class... More> struct Pack { virtual void take(int, More...) {} };
        Pack<Pack<int>> pack;";
    let workshop = Workshop::with("pack.cpp", source);
    let expected = workshop.run("g++ -c pack.cpp; nm -Cj pack.o | grep take");
    let model = workshop.scan("pack.o");
    let found = function_names(&model.vtables[0])[0];
    assert_eq!(found.replace(" >", ">"), expected.trim().replace(" >", ">"));
}

#[test]
fn a_method_is_not_named_for_the_c_function_it_was_folded_into() {
    let source = format!("{TWINS} extern \"C\" int eight() {{ return 8; }}");
    let workshop = Workshop::with("twins.cpp", source);
    workshop.write("exports", "{ global: eight; local: *; };");
    workshop.compile(Target::CLANG, "twins.cpp", "-O1 -ffunction-sections", "twins.o");
    workshop.link(Target::CLANG, "twins.o", "--icf=all -s --version-script exports", "twins.so");
    let model = workshop.scan("twins.so");
    let slot = &table(&model, "Left").slots[3];
    assert_eq!((&slot.name, &*slot.shared.as_ref().unwrap().names[0]), (&None, "eight"));
}

#[test]
fn stripped_tables_without_rtti_are_said_to_be_missing() {
    let class =
        |n| format!("struct C{n} {{ virtual ~C{n}() {{}} }}; void *c{n}() {{ return new C{n}; }}");
    let workshop = Workshop::with("many.cpp", (0..10).map(class).collect::<String>());
    workshop.run("g++ -O1 -shared -fPIC -fno-rtti -fvisibility=hidden -s many.cpp -o many.so");
    assert!(workshop.scan("many.so").problems[0].starts_with("10 or more C++ tables"));
}
