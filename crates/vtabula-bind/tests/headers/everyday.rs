//! What the module says of containers, ranges, names and MSVC's results.

use std::process::Command;

use vtabula_bind::Builder;

use crate::{MSVC_HEADERS, scratch};

fn builder(name: &str, source: &str, classes: &str) -> Builder {
    let builder = Builder::new("ffi").header(scratch(name, source));
    classes.split_whitespace().fold(builder, Builder::class)
}

/// The text of the class's `impl`.
fn members<'a>(rust: &'a str, class: &str) -> &'a str {
    let (_, rest) = rust.split_once(&format!("    impl {class} {{")).expect(class);
    rest.split_once("\n    }").unwrap().0
}

#[test]
fn every_struct_that_msvc_returns_is_marked_as_clang_returns_it() {
    let bodies = [
        "int a;",
        "int a = 1;",
        "Made(int); int a;",
        "Made() = default; int a;",
        "template <class T> Made(T); Made() = default; int a;",
        "char a[3], b;",
        "struct { char a[3], b; } inner;",
        "const int a;",
        "int a; private: int b;",
        "int a; Made& operator=(const Made&) = delete;",
        "struct Part { int a; Part& operator=(const Part&); } part;",
    ];
    for target in ["x86_64-pc-windows-msvc", "i686-pc-windows-msvc"] {
        let each = bodies.iter().enumerate().map(|(index, body)| {
            let body = body.replace("Made", &format!("S{index}"));
            format!("struct S{index} {{ {body} }};\nextern \"C\" S{index} get{index}() {{ __builtin_trap(); }}\n")
        });
        let header = scratch(&format!("{target}-results.cpp"), each.collect::<String>());
        let arguments = [&format!("--target={target}"), "-w", "-S", "-emit-llvm", "-o-"];
        let code = Command::new("clang++-19").args(arguments).arg(&header).output().unwrap().stdout;
        let code = String::from_utf8(code).unwrap();

        let mut own =
            Builder::new("ffi").header(&header).target(target).flag(format!("-I{MSVC_HEADERS}"));
        own = (0..bodies.len()).fold(own, |it, index| it.function(&format!("get{index}")));
        let existing = (0..bodies.len()).fold(own.clone(), |it, index| {
            it.annotate(&format!("S{index}"), |it| it.existing("T"))
        });
        let [own, existing] = [own, existing].map(|builder| builder.generate().unwrap().rust);
        for (index, body) in bodies.iter().enumerate() {
            let definition =
                code.lines().find(|line| line.contains(&format!("@get{index}("))).unwrap();
            let (marker, option) = match definition.contains("sret") {
                true => ("NonAggregate", "non_aggregate"),
                false => ("Aggregate", "aggregate"),
            };
            assert!(existing.contains(&format!("get{index}() -> {marker}<T>")), "{target}: {body}");
            // What is no plain struct is built in place, whatever it is.
            let plain =
                format!("\n    #[repr(C)]\n    #[derive(Clone, Copy)]\n    pub struct S{index} ");
            assert!(
                !own.contains(&plain) || own.contains(&format!("({option})]{plain}")),
                "{target}: {body}"
            );
        }
    }
}

#[test]
fn a_container_is_known_by_any_allocator() {
    let source = "#include <memory>\n#include <memory_resource>\n#include <string>\n#include <vector>\n\
        struct Sole { std::pmr::vector<std::unique_ptr<int>> all; std::pmr::string name; };\n\
        struct Listener { virtual ~Listener(); };\n\
        template <class T, class = std::allocator<T>> struct Chain { ~Chain(); struct Link* first; };\n\
        struct Keeper { void add(Listener&); void count(int); Chain<Listener*> all; };";
    let builder = builder("allocators.h", source, "Sole Keeper").annotate("Keeper", |it| it.safe());
    let rust = builder.generate().unwrap().rust;
    let sole = members(&rust, "Sole");
    assert!(sole.contains("fn op_assign_move") && !sole.contains("fn copy"), "{sole}");
    assert!(rust.contains("pub fn add(") && rust.contains("pub safe fn count("));
    assert!(
        rust.contains("string = \"ffi_"),
        "a string with another allocator has its own functions"
    );
}

#[test]
fn only_a_range_gets_iter_and_only_its_own_promise_makes_that_safe() {
    let source = "struct Transaction { void begin(), end(); ~Transaction(); };\n\
        struct Endless { int* begin(); ~Endless(); };\n\
        struct Row { int *begin(), *end(); ~Row(); };\n\
        struct Heir : Row {};\n\
        struct Rebel : Row { char *begin(), *end(); };\n\
        struct Wide { long double *begin(), *end(); ~Wide(); };\n\
        struct Span { int* start; int *begin(), *end(); };";
    let bindings = builder("ranges.h", source, "Transaction Endless Heir Rebel Wide Span")
        .annotate("Row", |it| it.safe_iter())
        .annotate("Rebel", |it| it.safe())
        .generate()
        .unwrap();
    let iter = |class| {
        members(&bindings.rust, class).lines().find(|line| line.contains("fn iter")).map(str::trim)
    };
    assert_eq!(["Transaction", "Endless", "Wide"].map(iter), [None; 3]);
    assert_eq!(iter("Heir"), Some("pub safe fn iter(&self) -> impl Iterator<Item = i32>;"));
    assert_eq!(iter("Rebel"), Some("pub fn iter(&self) -> impl Iterator<Item = c_char>;"));
    let skipped: Vec<_> = bindings.skipped.iter().map(|one| &one.name).collect();
    assert_eq!(skipped, ["range-for over Wide", "range-for over Span"]);
}

#[test]
fn an_item_can_be_found_by_its_name_in_cpp() {
    let source = "namespace db { struct Iterator { virtual void SeekToFirst(); int mCount; }; }\n\
        template <class...> struct Many {};\n\
        struct AnExceedinglyDescriptiveName;\n\
        using Long = AnExceedinglyDescriptiveName;\n\
        void Take(Many<Long, Long, Long, int>*, Many<Long, Long, Long, char>*);";
    let builder = builder("names.h", source, "db::Iterator").function("Take");
    let rust = builder.generate().unwrap().rust;
    for name in ["Iterator", "SeekToFirst", "mCount", "Take", "Many"] {
        assert!(rust.contains(&format!("#[doc(alias = \"{name}\")]")), "{name}");
    }
    let lengths =
        rust.lines().filter_map(|line| line.trim().strip_prefix("pub type ")).map(str::len);
    assert!(lengths.clone().count() == 2 && lengths.max() < Some(50), "{rust}");
    let renamed = builder.annotate("db::Iterator", |it| it.rename("Iterator")).generate().unwrap();
    assert!(rust.contains("struct DbIterator {") && renamed.rust.contains("struct Iterator {"));
}

#[test]
fn a_function_that_stays_unsafe_names_the_annotation_that_it_lacks() {
    let source =
        "struct Sink { virtual void put(const int&); void write(const char*), take(int, long&); };";
    let rust = builder("doubts.h", source, "Sink")
        .annotate("Sink", |it| it.safe())
        .generate()
        .unwrap()
        .rust;
    assert!(rust.contains("annotate `Sink::put(const int &)` `steady()`"));
    assert!(rust.contains("annotate `Sink::write(const char *)` `safe()`"));
    assert!(rust.contains("annotate `Sink::take(int, long &)` `exclusive(\"1\")`"));
}

#[test]
fn a_macro_that_runs_code_is_unsafe_though_its_value_is_known() {
    let source = "void boom();\n#define NUMBER (boom(), 3)\n#define WORD (boom(), \"a\")\n#define TEXT \"a\"\n";
    let constants = ["NUMBER", "WORD", "TEXT"].into_iter();
    let rust = constants
        .fold(builder("effects.h", source, ""), Builder::constant)
        .generate()
        .unwrap()
        .rust;
    for declaration in ["pub fn number()", "pub fn word()", "pub safe fn text()"] {
        assert!(rust.contains(declaration), "{declaration}: {rust}");
    }
}

#[test]
fn a_lookup_is_safe_only_if_the_library_cannot_have_written_the_comparison() {
    let source = "#include <map>\n#include <string>\n#include <unordered_map>\n\
        struct Node { Node(long); }; enum Kind {};\n\
        void take(std::map<Node*, int>&, std::unordered_map<Kind, int>&, std::map<long, int, std::less<Node>>&,\n\
                  std::map<std::string, int, std::less<>>&, std::map<Kind, char>&);\n\
        bool operator<(const Node&, const Node&);";
    let builder = builder("lookups.h", source, "").function("take");
    let rust = builder.annotate("std::map<Kind, char>", |it| it.safe()).generate().unwrap().rust;
    let maps =
        ["MapNodePtrInt", "UnorderedMapKindInt", "MapLongInt", "MapStringInt", "MapKindChar"];
    let is_safe = |map| members(&rust, map).contains("safe fn contains_key");
    assert_eq!(maps.map(is_safe), [false, false, false, true, true]);
    assert!(members(&rust, "UnorderedMapKindInt").contains("pub fn copy"));
}

#[test]
fn a_function_type_has_its_typedef_and_its_result_in_second_names() {
    let source = "#include <functional>\n#include <memory>\n\
        struct Server { using Handler = std::function<bool()>; using Hook = std::function<void()>;\n\
          void on(Handler), at(const Hook&), with(std::shared_ptr<Server>, std::shared_ptr<const Server>); };";
    let rust = builder("aliases.h", source, "Server").generate().unwrap().rust;
    let target =
        |alias| rust.split_once(&format!("pub type {alias} = ")).expect(alias).1.lines().next();
    assert_eq!(["Handler", "FunctionFnToBool"].map(target), [Some("FunctionFn;"); 2]);
    assert_eq!(["Hook", "FunctionFnToVoid"].map(target), [Some("StdFunctionFn;"); 2]);
    assert_eq!(target("StdSharedPtrConstServer"), Some("CppStdSharedPtrServer;"));
}

#[test]
fn a_template_is_reported_by_what_became_of_its_instances() {
    let source = "#include <optional>\nstruct Node { template <class T> T as(T); template <class T> void set(T); };";
    let builder = builder("instances.h", source, "std::optional<int>");
    let skipped = builder.clone().function("Node::as(int)").generate().unwrap().skipped;
    let templates = skipped.iter().filter(|one| one.reason.contains("it is a template"));
    let own: Vec<_> =
        templates.map(|one| &one.name).filter(|name| !name.starts_with("std::_")).collect();
    assert_eq!(own, ["Node::set"]);
    let error = builder.function("Node::as(Missing)").generate().unwrap_err().to_string();
    assert!(error.contains("clang: use of undeclared identifier 'Missing'"), "{error}");
}

#[test]
fn safe_code_cannot_keep_a_lent_pointer_by_copying_its_holder() {
    let source = "#include <map>\n#include <optional>\n#include <string>\n#include <string_view>\n#include <vector>\n\
        struct View { int bits : 4; const char* text; };\n\
        struct Vouched { int bits : 4; const char* text; };\n\
        struct Hook { int bits : 4; void (*run)(); };\n\
        struct Sink {\n\
          virtual void see(View, Vouched, Hook, std::optional<std::string_view>, std::optional<int>);\n\
          virtual void see(std::vector<View>, std::vector<char*>, std::vector<int*>, std::map<int, char*>);\n\
          virtual void see(std::pair<std::string, char*>);\n\
        };";
    let rust = builder("lent.h", source, "Sink")
        .annotate("View", |it| it.safe())
        .annotate("Vouched::Vouched(const Vouched &)", |it| it.safe())
        .annotate("std::vector<int *>", |it| it.safe())
        .generate()
        .unwrap()
        .rust;
    let holders =
        "View OptionalStringView StdVectorView StdVectorCharPtr MapIntCharPtr PairStringCharPtr";
    for holder in holders.split(' ') {
        let members = members(&rust, holder);
        assert!(members.contains("pub fn copy(") && members.contains("safe fn moved"), "{members}");
    }
    assert!(!members(&rust, "StdVectorView").contains("get_cloned"));
    for harmless in ["Vouched", "Hook", "OptionalInt", "StdVectorIntPtr"] {
        assert!(members(&rust, harmless).contains("pub safe fn copy("), "{harmless}");
    }
}

#[test]
fn only_a_promise_lets_safe_code_make_an_allocator_of_the_library() {
    let source = "#include <string>\n#include <vector>\n\
        template <class T> struct Pool {\n\
          using value_type = T; struct Arena* arena = nullptr;\n\
          Pool() = default; template <class U> Pool(const Pool<U>&);\n\
          T* allocate(std::size_t); void deallocate(T*, std::size_t);\n\
          bool operator==(const Pool&) const; bool operator!=(const Pool&) const;\n\
        };\n\
        using Text = std::basic_string<char, std::char_traits<char>, Pool<char>>;\n\
        using Numbers = std::vector<int, Pool<int>>;\n\
        using Vouched = std::vector<short, Pool<short>>;\n\
        void take(Text, Numbers, Vouched);";
    let rust = builder("pools.h", source, "")
        .function("take")
        .annotate("Text", |it| it.rename("Text"))
        .annotate("Numbers", |it| it.rename("Numbers"))
        .annotate("Vouched", |it| it.safe())
        .generate()
        .unwrap()
        .rust;
    for (class, reader) in [("Text", "fn as_bytes("), ("Numbers", "safe fn to_vec(")] {
        let members = members(&rust, class);
        for expected in ["pub fn new(", "pub fn copy(", reader] {
            assert!(members.contains(expected), "{expected}: {members}");
        }
        assert!(!members.contains("from_slice") && !members.contains("from_bytes"), "{members}");
    }
    assert_eq!(rust.matches("vector = \"").count(), 1, "only the vouched one has all helpers");
}

#[test]
fn a_signature_may_be_written_with_typedefs() {
    let source = "#include <string>\n\
        using Count = unsigned long; int size(const std::string&), size(Count), size(int);\n\
        struct Log { void put(std::string) const, put(std::string), put(Count); };";
    let builder = builder("typedefs.h", source, "Log");
    let bindings = builder
        .clone()
        .function("size(const std::string& text)")
        .annotate("Log::put(std::string) const", |it| it.safe().rename("chosen"))
        .generate()
        .unwrap();
    let sizes: Vec<_> = bindings.rust.lines().filter(|line| line.contains("fn size")).collect();
    assert!(matches!(sizes[..], [only] if only.contains("&StdString")), "{sizes:?}");
    let log = members(&bindings.rust, "Log");
    assert!(log.contains("safe fn chosen(") && log.matches("pub fn put").count() == 2, "{log}");
    for misspelt in ["size(Missing)", "size(Cout)"] {
        assert!(builder.clone().function(misspelt).generate().is_err(), "{misspelt}");
    }
}

#[test]
fn a_function_that_throws_is_still_passed_by_copy() {
    let source = "#include <functional>\nstruct Runner { void run(std::function<int(int)>); };";
    let builder = builder("throwing.h", source, "Runner");
    let builder = builder.annotate("std::function<int(int)>", |it| it.throws());
    let rust = builder.generate().unwrap().rust;
    let has_result = |name: &str| {
        let mut lines = members(&rust, "FunctionFnInt").lines();
        lines.find(|line| line.contains(&format!("fn {name}("))).unwrap().contains("Result")
    };
    assert_eq!([has_result("call"), has_result("copy")], [true, false]);
}

#[test]
fn an_element_that_cannot_be_copied_is_not_cloned() {
    let source = "#include <memory>\n#include <vector>\n\
        template <class T> using Rows = std::vector<std::vector<T>>;\n\
        struct Cell { int value; };\n\
        struct Owned { Rows<std::unique_ptr<Cell>>& rows(); };\n\
        struct Shared { Rows<std::shared_ptr<Cell>>& rows(); };";
    let cloners = |class| {
        let rust = builder("rows.h", source, class).generate().unwrap().rust;
        rust.matches("fn get_cloned(").count()
    };
    assert_eq!([cloners("Owned"), cloners("Shared")], [0, 2]);
}

#[test]
fn a_standard_class_that_is_not_included_asks_for_its_header() {
    let bare = || builder("bare.h", "struct Node;", "std::function<int(int)>");
    let Err(error) = bare().generate() else { panic!("nothing includes <functional>") };
    assert!(error.to_string().contains("header(\"functional\")"), "{error}");
    assert!(bare().header("functional").generate().is_ok());
}

#[test]
fn a_reference_is_refused_where_rusts_rules_for_it_cannot_hold() {
    let source = "struct Big { ~Big(); };\n\
        struct Api { void fixed(const int&), whole(Big&), rows(Big (&)[2]), maybe(int*), bytes(void*);\n\
          int& counter(); const char* text(); Big* fresh(); void kept(int&); int* place;\n\
          void open(int[]), list(__builtin_va_list), sink(int&&); const Big (&all())[2]; };";
    let api = builder("references.h", source, "Api").annotate("Api", |it| it.safe());
    let refused = [
        ("fixed", "exclusive=0"),
        ("whole", "exclusive=0"),
        ("rows", "exclusive=0"),
        ("maybe", "exclusive=0,nullable=0"),
        ("bytes", "exclusive=0"),
        ("open", "exclusive=0"),
        ("list", "exclusive=0"),
        ("all", "returns_static"),
        ("counter", "returns_static"),
        ("text", "returns_static"),
        ("fresh", "owned=return,returns_static"),
    ];
    let annotate = |builder: Builder, (name, facts): (&str, &str)| {
        builder.annotate(&format!("Api::{name}"), |_| facts.parse().unwrap())
    };
    let all = refused.into_iter().chain([("kept", "exclusive=0")]).fold(api.clone(), annotate);
    let bindings = all.generate().unwrap();
    let advised =
        |advice| bindings.skipped.iter().filter(|one| one.reason.ends_with(advice)).count();
    assert_eq!(["drop `exclusive`", "drop `returns_static`"].map(advised), [7, 4]);
    assert_eq!(bindings.skipped.len(), refused.len());
    // `place` could keep the address, so the class's promise does not cover it.
    assert!(bindings.rust.contains("pub fn kept(&mut self, arg0: &mut i32)"), "{}", bindings.rust);

    for (annotation, message) in [
        (("kept", "non_null=0"), "that is a reference"),
        (("sink", "exclusive=0"), "that is an rvalue reference"),
        (("kept", "returns_static"), "returns no pointer or reference"),
        (("counter", "exclusive=return"), "no pointer or reference parameter"),
    ] {
        let error = annotate(api.clone(), annotation).generate().unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn exclusive_takes_a_template_instance_that_nothing_has_instantiated() {
    let source = "template <class T> struct Span { T from, to; };\nvoid bounds(Span<int>&);";
    let api = builder("instance-output.h", source, "").function("bounds");
    let rust = api.annotate("bounds", |it| it.exclusive("0")).generate().unwrap().rust;
    assert!(rust.contains("fn bounds(arg0: &mut SpanInt)"), "{rust}");
}

#[test]
fn a_safe_class_leaves_out_an_array_of_structs_that_hold_pointers() {
    let source = "struct View { const char* text; };\nstruct Big { ~Big(); };\n\
        struct Api { void read(const View (&)[2]), fill(View (&)[2]), sum(const int (&)[2]), all(Big (&)[2]); };";
    let api = builder("arrays.h", source, "Api").annotate("Api", |it| it.safe());
    let rust = api.annotate("Api::fill", |it| it.exclusive("0")).generate().unwrap().rust;
    let is_safe = |name| rust.contains(&format!("pub safe fn {name}("));
    assert_eq!(["read", "fill", "sum"].map(is_safe), [false, false, true], "{rust}");
    // `exclusive` would refuse an array of classes, so it is not advised.
    assert!(rust.contains("annotate `Api::all(Big (&)[2])` `safe()`"), "{rust}");
}

#[test]
fn constructors_are_inherited_only_from_the_base_that_is_named() {
    let source = "struct Base { Base(); Base(int); ~Base(); };\nstruct Base2 { Base2(long); };\n\
        struct Both : Base, Base2 { using Base2::Base2; };";
    let rust = builder("two-bases.h", source, "Both").generate().unwrap().rust;
    let both = members(&rust, "Both");
    assert!(both.contains("(arg0: i64) -> Self") && !both.contains("(arg0: i32)"), "{both}");
}
