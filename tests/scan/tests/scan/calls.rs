//! Virtual calls, against the sources that they were compiled from.

use scan_tests::{Target, Workshop};
use vtabula_scan::analysis::calls::{self, CallSite, Code, Guard, SlotIndex};
use vtabula_scan::model::FileAddress;
use vtabula_scan::{Binary, Options, scan};

const CPP: &str = include_str!("../../fixtures/calls.cpp");
const RUST: &str = include_str!("../../fixtures/calls.rs");

struct Sites {
    all: Vec<CallSite>,
    build: String,
}

impl Sites {
    fn of(workshop: &Workshop, file: &str, build: impl std::fmt::Debug) -> Self {
        let binary = Binary::open(workshop.path(file)).unwrap();
        let image = binary.images().unwrap().remove(0);
        let mut all = calls::find(&image, &scan(&image, Options::default()));
        assert_eq!(calls::add_sources(&image, &mut all), Ok(()));
        Self { all, build: format!("{build:?}") }
    }

    fn within(&self, function: &str) -> Vec<&CallSite> {
        let is_it = |name: &str| name.trim_start_matches('_').split('(').next() == Some(function);
        self.all.iter().filter(|site| site.function.as_deref().is_some_and(is_it)).collect()
    }

    /// The calls of a function, which all go through one slot.
    #[track_caller]
    fn expect(&self, function: &str, slot_offset: u64, in_loop: bool) -> &CallSite {
        let sites = self.within(function);
        let what = format!("{function} in {}: {sites:#?}", self.build);
        assert!(!sites.is_empty(), "{what}");
        assert!(sites.iter().all(|site| site.slot_offset == Some(slot_offset)), "{what}");
        assert_eq!(sites.iter().any(|site| site.in_loop), in_loop, "{what}");
        sites[0]
    }

    #[track_caller]
    fn expect_none(&self, functions: &[&str]) {
        for function in functions {
            assert!(self.within(function).is_empty(), "{function} in {}", self.build);
        }
    }
}

fn library(target: Target, flags: &str) -> (Workshop, Sites) {
    let workshop = Workshop::with("a.cpp", CPP);
    let is_msvc = matches!(target, Target::Msvc(_));
    workshop.compile(target, "a.cpp", &format!("{flags} -fno-builtin"), "a.o");
    workshop.link(
        target,
        "a.o",
        if is_msvc { "-debug -opt:noicf -force:unresolved" } else { "" },
        "a.so",
    );
    let sites = Sites::of(&workshop, "a.so", (target, flags));
    (workshop, sites)
}

fn targets(site: &CallSite) -> Vec<&str> {
    let targets = site.targets.as_deref().unwrap_or_else(|| panic!("{site:#?}")).iter();
    targets.map(|target| target.name.as_deref().unwrap().split('(').next().unwrap()).collect()
}

fn line_of(function: &str, source: &str) -> u64 {
    source.lines().position(|line| line.contains(&format!("The line of `{function}`"))).unwrap()
        as u64
        + 1
}

/// `width` is that of a slot.
fn check_cpp(sites: &Sites, width: u64) {
    assert!(!sites.expect("once", width, false).is_tail_call);
    sites.expect("tail", 0, false);
    sites.expect("each", width, true);
    sites.expect("large_result", 2 * width, false);
    sites.expect("second_base", 0, false);
    sites.expect("virtual_base", width, false);
    sites.expect("interpret", width, true);
    sites.expect_none(&["plain_pointer", "pointer_in_struct", "table_beside"]);

    let on_base = sites.expect("Shape::twice", width, false);
    assert_eq!(on_base.interface.as_deref(), Some("Shape"), "{}", sites.build);
    assert_eq!(on_base.method.as_deref(), Some("area"));
    assert_eq!(targets(on_base), ["Polygon::area", "Shape::area"], "{}", sites.build);
    let on_subclass = sites.expect("Polygon::area", 0, false);
    assert_eq!(targets(on_subclass), ["Shape::sides", "Square::sides"], "{}", sites.build);
    let in_static_method = sites.expect("Shape::of_other", width, false);
    assert_ne!(in_static_method.interface.as_deref(), Some("Shape"), "{}", sites.build);
}

/// What only DWARF tells.
fn check_declared_classes(sites: &Sites) {
    for (function, class) in [
        ("once", "Shape"),
        ("each", "Shape"),
        ("in_members", "Shape"),
        ("of_result", "Named"),
        ("second_base", "Named"),
        ("Shape::of_other", "Named"),
    ] {
        let site = sites.within(function)[0];
        assert_eq!(site.interface.as_deref(), Some(class), "{function} in {}", sites.build);
    }
    assert_eq!(
        targets(sites.within("tail")[0]),
        ["Circle::sides", "Shape::sides", "Square::sides"]
    );
    assert_ne!(sites.within("virtual_base")[0].interface.as_deref(), Some("Label"));
}

#[test]
fn every_form_of_dwarf_tells_classes() {
    for target in [Target::GCC, Target::CLANG] {
        for flags in [
            "-gdwarf-4",
            "-gsplit-dwarf",
            "-gdwarf-4 -gsplit-dwarf",
            "-fdebug-types-section",
            "-gz",
        ] {
            check_declared_classes(&library(target, &format!("-O2 -g {flags}")).1);
        }
    }
}

#[test]
fn cpp_on_every_target() {
    for (target, width) in [
        (Target::GCC, 8),
        (Target::Gcc("aarch64-linux-gnu-"), 8),
        (Target::Gcc("i686-linux-gnu-"), 4),
        (Target::CLANG, 8),
        (Target::Elf("i686-linux-gnu"), 4),
        (Target::MachO("arm64"), 8),
        (Target::Msvc("x86_64"), 8),
        (Target::Msvc("aarch64"), 8),
        (Target::Msvc("i686"), 4),
    ] {
        for level in ["-O0", "-O2"] {
            let is_msvc = matches!(target, Target::Msvc(_));
            let format = if is_msvc { "-gcodeview" } else { "" };
            let (workshop, sites) = library(target, &format!("{level} -g {format}"));
            check_cpp(&sites, width);
            check_cpp(&Sites::of(&workshop, "a.o", (target, level, "object")), width);
            let source = sites.within("once")[0].source.as_deref().expect(&sites.build);
            assert_eq!(source.line, line_of("once", CPP), "{}", sites.build);
            // For 32-bit Linux, clang makes no tail call from position-independent code.
            let jumps = level == "-O2" && target != Target::Elf("i686-linux-gnu");
            assert_eq!(sites.within("tail")[0].is_tail_call, jumps, "{}", sites.build);
            // There, clang places variables by a stack pointer that moves.
            if !is_msvc && target != Target::Elf("i686-linux-gnu") {
                check_declared_classes(&sites);
            }
            // Microsoft's pointers to members lead to thunks, which make the call.
            if !is_msvc {
                let slots: Vec<_> =
                    sites.within("member_pointer").iter().map(|it| it.slot_offset).collect();
                assert_eq!(slots, [None], "{}", sites.build);
            }
        }
    }
}

#[test]
fn hardened_cpp() {
    let cfguard = "-Xclang -cfguard";
    for (target, flags, width, guard) in [
        (Target::GCC, "-mindirect-branch=thunk", 8, Some(Guard::Retpoline)),
        (Target::GCC, "-mindirect-branch=thunk-inline", 8, Some(Guard::Retpoline)),
        (Target::GCC, "-mindirect-branch=thunk-extern", 8, Some(Guard::Retpoline)),
        (Target::CLANG, "-mretpoline", 8, Some(Guard::Retpoline)),
        (Target::Elf("aarch64-linux-gnu"), "-mharden-sls=blr", 8, Some(Guard::Retpoline)),
        (Target::Elf("aarch64-linux-pauthtest"), "-march=armv8.3-a", 8, None),
        (Target::CLANG, "-fexperimental-relative-c++-abi-vtables", 4, None),
        (Target::Elf("aarch64-linux-gnu"), "-fexperimental-relative-c++-abi-vtables", 4, None),
        (Target::Msvc("x86_64"), cfguard, 8, Some(Guard::ControlFlowGuard)),
        (Target::Msvc("aarch64"), cfguard, 8, Some(Guard::ControlFlowGuard)),
        (Target::Msvc("i686"), cfguard, 4, Some(Guard::ControlFlowGuard)),
    ] {
        let workshop = Workshop::with("a.cpp", CPP);
        workshop.compile(target, "a.cpp", &format!("-O2 {flags}"), "a.o");
        let sites = Sites::of(&workshop, "a.o", (target, flags));
        check_cpp(&sites, width);
        assert_eq!(sites.within("once")[0].guard, guard, "{}", sites.build);
        assert!(sites.within("tail")[0].is_tail_call, "{}", sites.build);
    }
}

#[test]
fn stripping_loses_no_call() {
    for flags in ["-O2", "-O2 -mindirect-branch=thunk"] {
        let (workshop, sites) = library(Target::GCC, flags);
        workshop.run("strip a.so -o stripped.so");
        let outline = |sites: &Sites| -> Vec<_> {
            sites.all.iter().map(|it| (it.address, it.slot_offset, it.guard)).collect()
        };
        assert_eq!(outline(&Sites::of(&workshop, "stripped.so", flags)), outline(&sites));
        check_cpp(&sites, 8);
    }
}

#[test]
fn a_guess_of_the_compiler_tells_the_class() {
    let source = "
        struct Shape { virtual int area() { return size; } int size; };
        Shape *make() { return new Shape; }
        extern \"C\" int guessed(Shape *shape) { return shape->area() + 1; }";
    for target in [Target::GCC, Target::Gcc("aarch64-linux-gnu-")] {
        let workshop = Workshop::with("a.cpp", source);
        workshop.compile(target, "a.cpp", "-O2", "a.o");
        workshop.link(target, "a.o", "", "a.so");
        let sites = Sites::of(&workshop, "a.so", target);
        let site = sites.expect("guessed", 0, false);
        let guesses: Vec<_> = site.guesses.iter().map(|it| it.target.name.as_deref()).collect();
        assert_eq!(guesses, [Some("Shape::area()")]);
        assert_eq!(site.interface.as_deref(), Some("Shape"));
    }
}

#[test]
fn this_in_a_loop_may_be_any_object() {
    let source = "
        struct Node { virtual Node *parent(); virtual int depth(); };
        struct Leaf : Node { int depth() override; };
        struct Branch : Node { Node *parent() override; };
        Node *Node::parent() { return 0; } int Node::depth() { return 0; }
        Node *Branch::parent() { return this + 1; }
        int Leaf::depth() {
            int depth = 0;
            Node *node = this;
            do depth++; while ((node = node->parent()));
            return depth;
        }";
    let workshop = Workshop::with("a.cpp", source);
    workshop.compile(Target::CLANG, "a.cpp", "-O1", "a.o");
    let sites = Sites::of(&workshop, "a.o", "a loop");
    assert_ne!(sites.expect("Leaf::depth", 0, true).interface.as_deref(), Some("Leaf"));
}

#[test]
fn targets_that_were_seen_tell_the_method() {
    let (workshop, sites) = library(Target::GCC, "-O2");
    let address = |symbol: &str| {
        let line = workshop.run(&format!("nm a.so | grep -w {symbol} | head -1"));
        FileAddress(u64::from_str_radix(&line[..16], 16).unwrap())
    };
    let model = workshop.scan("a.so");
    let index = SlotIndex::new(&model);
    let (square, circle) = (address("_ZN6Square5sidesEv"), address("_ZN6Circle5sidesEv"));
    let method = index.method(0, &[square, circle]).unwrap();
    assert_eq!(
        (method.interface.as_deref(), method.name.as_deref()),
        (Some("Shape"), Some("sides"))
    );
    assert_eq!(index.method(8, &[square]), None);
    assert_eq!(
        index.holding(address("_ZN7Polygon4areaEv")).map(|it| it.1).collect::<Vec<_>>(),
        [8, 8]
    );

    let binary = Binary::open(workshop.path("a.so")).unwrap();
    let image = binary.images().unwrap().remove(0);
    let (code, site) = (Code::new(&image), sites.expect("each", 8, true));
    let branch = code.branch_at(site.address).unwrap();
    assert_eq!(
        (branch.is_call, branch.target, branch.return_address),
        (true, None, site.return_address)
    );
    assert_eq!(code.branch_at(address("each")), None);
    let function = calls::function_at(&image, site.address).unwrap();
    assert_eq!((function.name.as_deref(), function.range.start), (Some("each"), address("each")));
    assert!(code.loops_of(&function).iter().any(|stretch| stretch.contains(&site.address)));
    assert_eq!(code.loops_of(&calls::function_at(&image, square).unwrap()), []);
}

#[test]
fn rust() {
    for flags in ["-g", "-O -g"] {
        let workshop = Workshop::with("a.rs", RUST);
        workshop.run(&format!("rustc --edition 2024 {flags} a.rs"));
        let sites = Sites::of(&workshop, "a", flags);
        let once = sites.expect("a::once", 32, false);
        assert_eq!(once.source.as_ref().unwrap().line, line_of("once", RUST));
        let inlining = sites.expect("a::inlining", 24, false);
        let lines: Vec<u64> = inlining.inlined_at.iter().map(|source| source.line).collect();
        assert_eq!(lines, [line_of("inlining", RUST)]);
        for site in [
            once,
            inlining,
            sites.expect("a::each", 24, true),
            sites.expect("a::hoisted", 32, true),
            sites.expect("a::promoted", 32, true),
            sites.expect("a::shared", 24, false),
            sites.expect("a::in_vector", 24, false),
            sites.expect("a::in_option", 24, false),
        ] {
            assert_eq!(site.interface.as_deref(), Some("a::Shape"), "{flags}: {site:#?}");
        }
        sites.expect("a::spilled", 32, true);
        assert_eq!(sites.within("a::spilled").len(), 8);
        sites.expect_none(&["a::plain_pointer", "a::pointer_in_struct"]);
        let chosen = sites.expect("a::chosen", 24, false);
        assert_eq!(chosen.interface.as_deref(), Some("a::Shape"), "{flags}");
        assert_eq!(
            targets(chosen),
            ["<a::Circle as a::Shape>::sides", "<a::Square as a::Shape>::sides"]
        );
        let drops_box = |site: &CallSite| {
            let function = site.function.as_deref().unwrap_or_default();
            site.slot_offset == Some(0) && function.contains("Box<dyn a::Shape>")
        };
        assert!(sites.all.iter().any(drops_box), "{flags}");
    }
}

/// Microsoft's compiler gives each part of a function that saves more registers an entry of its own.
#[test]
fn a_windows_function_in_parts_is_one() {
    let assembly = "
        .intel_syntax noprefix
        .globl parted
        .seh_proc parted
        parted: push rbx
        .seh_pushreg rbx
        .seh_endprologue
            mov rbx, rcx
        again: mov rax, [rbx]
        .seh_startchained
        .seh_endprologue
            mov rcx, rbx
            call [rax + 16]
            test eax, eax
            jne again
            pop rbx
            ret
        .seh_endchained
        .seh_endproc";
    let (workshop, target) = (Workshop::with("a.s", assembly), Target::Msvc("x86_64"));
    workshop.compile(target, "a.s", "", "a.o");
    workshop.link(target, "a.o", "-export:parted", "a.dll");
    assert_eq!(workshop.run("llvm-readobj-19 --unwind a.dll | grep -c Chained"), "1\n");
    Sites::of(&workshop, "a.dll", target).expect("parted", 16, true);
}

#[test]
fn targets_are_those_of_the_traits_own_arguments() {
    let source = "
        use std::hint::black_box;
        trait Visit<T> { fn visit(&self, value: T) -> u32; }
        struct A(u32);
        impl Visit<u8> for A { fn visit(&self, value: u8) -> u32 { self.0 + value as u32 } }
        impl Visit<f32> for A { fn visit(&self, value: f32) -> u32 { self.0 - value as u32 } }
        fn floats(visitor: &dyn Visit<f32>) -> u32 { visitor.visit(1.0) }
        fn closure(function: &dyn Fn(u32) -> u32) -> u32 { function(1) }
        fn main() {
            black_box(&A(1) as &dyn Visit<u8>);
            black_box(floats(&A(3)) + closure(&|it| it + 1));
        }";
    let workshop = Workshop::with("a.rs", source);
    workshop.run("rustc -g a.rs");
    let sites = Sites::of(&workshop, "a", "arguments");
    assert_eq!(targets(sites.expect("a::floats", 24, false)), ["<a::A as a::Visit<f32>>::visit"]);
    let closure = sites.expect("a::closure", 40, false);
    assert_eq!(closure.method.as_deref(), Some("call"));
    let listed = targets(closure);
    assert!(listed.contains(&"a::main::{{closure}}"), "{listed:?}");
    assert!(!listed.iter().any(|name| name.contains("lang_start")), "{listed:?}");
}

#[test]
fn a_slot_that_a_subclass_adds_is_not_put_down_to_its_base() {
    let source = "struct Any { virtual int count() = 0; };
        template <class T> struct Typed : Any { virtual T least() = 0; };
        template <class T> struct Own : Typed<T> {
            int count() { return sizeof(T); }
            T least() { return sizeof(T) + 9; }
        };
        Any *make(bool wide) { return wide ? (Any *)new Own<long> : new Own<int>; }
        int least(Typed<int> *typed) { return typed->least() + 1; }

        struct Visitor { virtual int visit() = 0; };
        struct Printer : Visitor { int visit() { return 1; } virtual int write() { return 2; } };
        Visitor *printer() { return new Printer; }
        int write(Printer *printer) { return printer->write() + 1; }";
    let workshop = Workshop::with("a.cpp", source);
    workshop.run("g++ -O2 -fPIC -shared -fvisibility=hidden a.cpp -o a.so");
    let sites = Sites::of(&workshop, "a.so", "template");
    let site = sites.expect("least", 8, false);
    assert_eq!(site.interface.as_deref(), Some("Typed"));
    assert!(targets(site).contains(&"Own<int>::least"));
    assert_eq!(sites.expect("write", 8, false).interface.as_deref(), Some("Printer"));
}

#[test]
fn folded_functions_do_not_take_the_types_of_the_one_that_is_described() {
    let source = r#"
        use std::hint::black_box;
        trait Tall { fn height(&self) -> u32; }
        trait Wide { fn width(&self) -> u32; }
        struct Tower(String);
        struct Lake(Vec<u64>);
        impl Tall for Tower { fn height(&self) -> u32 { self.0.len() as u32 } }
        impl Wide for Lake { fn width(&self) -> u32 { self.0[0] as u32 } }
        #[export_name = "_ZN1a7of_tall17h0123456789abcdefE"]
        #[inline(never)] fn of_tall(it: &dyn Tall) -> u32 { it.height() + 1 }
        #[export_name = "_ZN1a7of_wide17h0123456789abcdefE"]
        #[inline(never)] fn of_wide(it: &dyn Wide) -> u32 { it.width() + 1 }
        fn main() {
            let tall: std::sync::Arc<dyn Tall> = black_box(std::sync::Arc::new(Tower("a".into())));
            let wide: std::sync::Arc<dyn Wide> = black_box(std::sync::Arc::new(Lake(vec![1])));
            black_box(of_tall(black_box(&*tall)) + of_wide(black_box(&*wide)));
        }"#;
    let workshop = Workshop::with("a.rs", source);
    workshop.run("rustc -g -O a.rs");
    let addresses = workshop.run("nm a | grep -E 'of_(tall|wide)' | cut -c-16 | uniq -c");
    assert!(addresses.trim().starts_with("2 "), "{addresses}");
    let sites = Sites::of(&workshop, "a", "folded");
    let of_ours =
        |site: &&CallSite| site.interface.as_ref().is_some_and(|it| it.starts_with("a::"));
    let typed: Vec<_> = sites.all.iter().filter(of_ours).collect();
    assert!(typed.is_empty(), "{typed:#?}");
    assert_eq!([sites.within("a::of_tall"), sites.within("a::of_wide")].concat().len(), 1);
}
