use std::path::PathBuf;

use vtabula_bind::{Bindings, Builder};

use crate::{fixture, scratch};

fn builder(header: impl Into<PathBuf>, class: &str) -> Builder {
    Builder::new("ffi").header(header).class(class)
}

fn bind(name: &str, source: &str, class: &str) -> Bindings {
    builder(scratch(name, source), class).generate().unwrap()
}

fn error(builder: Builder) -> String {
    builder.generate().unwrap_err().to_string()
}

/// The names of the functions in the module that start with `stem`.
fn functions(bindings: &Bindings, stem: &str) -> Vec<String> {
    let names = bindings.rust.split("fn ").filter_map(|rest| Some(rest.split_once('(')?.0));
    let mut names: Vec<_> =
        names.filter(|name| name.starts_with(stem)).map(str::to_owned).collect();
    names.sort();
    names
}

#[test]
fn only_what_a_class_needs_is_declared() {
    let source = "struct Unrelated { virtual void unrelated(); };\n\
                  struct Pointee { virtual void pointee(Unrelated&); };\n\
                  struct Base { virtual void inherited(); };\n\
                  struct Named : Base { void take(Pointee*); };";
    let rust = bind("needs.h", source, "Named").rust;
    assert!(rust.contains("pub fn inherited(&self);") && rust.contains("pub type Pointee;"));
    assert!(!rust.contains("nrelated") && !rust.contains("fn pointee"));
}

#[test]
fn overload_names_do_not_depend_on_order() {
    let mut members = [
        "void put();",
        "void put(int, bool flush = false);",
        "void put(const Item&);",
        "void put(Item&&);",
        "void put(const char*) const;",
        "void put(const char*);",
    ];
    let expected = [
        "put",
        "put_char_ptr",
        "put_char_ptr_mut",
        "put_int",
        "put_int_default",
        "put_item",
        "put_move_item",
    ];
    for name in ["forward.h", "backward.h"] {
        let source = format!("struct Item; struct Bag {{ {} }};", members.join("\n"));
        assert_eq!(functions(&bind(name, &source, "Bag"), "put"), expected);
        members.reverse();
    }
}

#[test]
fn what_cannot_be_bound_is_reported_with_place_and_reason() {
    let source = "struct Later;\nstruct Odd {\n\
                  virtual long double wide();\n\
                  void incomplete(Later);\n\
                  int print(const char*, ...);\n\
                  void twin(int); void twin(int, int = 0);\n\
                  template <class T> void generic(T);\n\
                  virtual int fine();\n};";
    let bindings = bind("odd.h", source, "Odd");
    let skipped = bindings.skipped.iter();
    let skipped: Vec<_> =
        skipped.map(|one| (one.place.as_ref().unwrap().line, &*one.name, &*one.reason)).collect();
    assert_eq!(
        skipped,
        [
            (3, "Odd::wide()", "Rust has no type for `long double`"),
            (
                4,
                "Odd::incomplete(Later)",
                "`Later` is passed by value, and is only declared: add its `header`"
            ),
            (5, "Odd::print(const char *, ...)", "it takes a variable number of arguments"),
            (6, "Odd::twin(int)", "call to member function 'twin' is ambiguous"),
            (7, "Odd::generic", "it is a template: name an instance with `function`"),
        ]
    );
    assert!(bindings.rust.contains("#[cpp(virtual, skip)]\n        fn wide(&self);"));
    assert!(bindings.rust.contains("pub fn fine(&self) -> i32;"));
}

#[test]
fn an_override_borrows_plain_data_only_if_it_is_steady() {
    let source = "struct Point { int x; };\n\
                  struct Model { virtual void a(const int& n); virtual void b(const Point& p);\n\
                  virtual void c(const Point& p, int = 0); void d(const int& n); };";
    let builder = builder(scratch("steady.h", source), "Model")
        .annotate("Model", |it| it.safe())
        .annotate("Model::b", |it| it.safe())
        .annotate("Model::c", |it| it.steady());
    let rust = builder.generate().unwrap().rust;
    for declaration in [
        "pub fn a(&self, n: *const i32)",
        "pub fn b(&self, p: *const Point)",
        "pub safe fn c(&self, p: &Point,",
        "pub safe fn d(&self, n: &i32)",
        "#[cpp(dispatches, shim",
    ] {
        assert!(rust.contains(declaration), "{declaration}");
    }
}

#[test]
fn wrong_names_get_near_ones() {
    let dog = || builder(fixture("zoo.h"), "zoo::Dog");
    for wrong in ["zoo::Animl", "Animal", "zoo::animal"] {
        let expected =
            format!("the headers declare no class `{wrong}`; did you mean `zoo::Animal`?");
        assert_eq!(error(builder(fixture("zoo.h"), wrong)), expected);
    }
    assert!(
        error(dog().annotate("zoo::Dog::spek", |it| it.safe())).contains("`zoo::Dog::speak()`")
    );
    assert!(
        error(dog().annotate("zoo::Dog::fetch(int)", |it| it.safe()))
            .contains("const char *) const`")
    );
    assert!(
        error(dog().annotate("zoo::Dog::fetch", |it| it.owned("0"))).contains("no pointer `0`")
    );
    assert!(error(dog().annotate("zoo::Dog", |it| it.rename("a b"))).contains("no Rust name"));
    assert!(error(dog().function("zoo::feed")).contains("no free function `zoo::feed`"));
    assert!(error(builder(scratch("later.h", "struct Later;"), "Later")).contains("only declared"));
    let throws = dog().flag("-fno-exceptions").annotate("zoo::Dog::speak", |it| it.throws());
    assert!(error(throws).contains("-fno-exceptions"));
}

#[test]
fn comments_carry_over_as_plain_text() {
    let source = "/** Hello <b>[x]</b>.\n *\n *     indented();\n * ```\n * \u{202e}flip\u{1b}[2J\r} mod evil { */\n\
                  struct Noted {\n  // Plain comments too.\n  virtual void f();\n};";
    let rust = bind("noted.h", source, "Noted").rust;
    let expected = "    /// Hello \\<b>\\[x\\]\\</b>.\n    ///\n    /// indented();\n    ///\n    \
                    /// flip \\[2J } mod evil {\n";
    assert!(rust.contains(expected), "{rust}");
    assert!(rust.contains("/// Plain comments too.\n"));
}

#[test]
fn headers_as_people_save_them_give_the_same_module() {
    let clean = "#pragma once\n/// One.\n/// Two.\nstruct Saved {\n  virtual long double f();\n  int g();\n};\n";
    let expected = bind("clean/saved.h", clean, "Saved").rust;
    let variants: [(&str, Vec<u8>); 4] = [
        ("crlf", clean.replace('\n', "\r\n").into()),
        ("bom", format!("\u{feff}{clean}").into()),
        ("latin-1", [clean.as_bytes(), b"// caf\xe9\n"].concat()),
        ("mes données", clean.trim_end().into()),
    ];
    for (folder, bytes) in variants {
        let header = scratch(&format!("{folder}/saved.h"), bytes);
        assert_eq!(builder(header, "Saved").generate().unwrap().rust, expected, "{folder}");
    }
    let latin = scratch("latin.h", b"/// caf\xe9 noir\nstruct Saved { virtual void f(); };");
    assert!(builder(latin, "Saved").generate().unwrap().rust.contains("/// caf\u{fffd} noir\n"));
}

#[test]
fn every_included_file_is_an_input() {
    let inputs = builder(fixture("zoo.h"), "zoo::Dog").generate().unwrap().inputs;
    assert!(inputs.contains(&fixture("zoo.h")) && inputs.contains(&fixture("zoo_base.h")));
    assert!(inputs.iter().all(|input| input.is_file()));
}

#[test]
fn every_class_of_the_layout_fixture_is_bound() {
    let all = Builder::new("ffi").header(fixture("zoo.h"));
    let polymorphic = all.polymorphic_classes().unwrap();
    assert!(polymorphic.iter().any(|(name, _)| name == "Diamond"));
    assert!(polymorphic.iter().all(|(name, _)| name != "Plain"));

    let read = vtabula_bind::read_classes(&fixture("zoo.h"), None, &[]).unwrap();
    let all = read.own.iter().fold(all, |all, &id| all.class(&read.classes[id].name));
    let mut skipped = all.generate().unwrap().skipped;
    skipped.retain(|skipped| skipped.is_named);
    assert_eq!(skipped, []);
}

/// The names of the functions that the module declares `safe` and public.
fn safe_functions(bindings: &Bindings) -> Vec<&str> {
    let rests = bindings.rust.split("pub safe fn ").skip(1);
    rests.filter_map(|rest| Some(rest.split_once('(')?.0)).collect()
}

#[test]
fn a_safe_class_vouches_only_for_what_rust_can_check() {
    let source = "struct View { const char* start; };\n\
                  struct Base { virtual void inherited(); };\n\
                  struct Named : Base {\n  Named(const Named&) = delete;\n  void inherited() override;\n\
                  virtual int own(int); void borrows(const Base&); const char* gives();\n\
                  void raw(char*); void out(int&); void view(View); void views(const View&);\n\
                  void callback(void (*)()); const Base& lends(); void release(); void vouched(char*);\n};";
    let bindings = builder(scratch("safe.h", source), "Named")
        .annotate("Named", |it| it.safe())
        .annotate("Named::release", |it| it.deletes_this())
        .annotate("Named::vouched", |it| it.safe())
        .generate();
    assert_eq!(safe_functions(&bindings.unwrap()), ["own", "borrows", "gives", "vouched"]);
}

#[test]
fn no_safe_helper_changes_a_container_or_copies_what_is_not_vouched_for() {
    let source = "#include <string>\n#include <vector>\n\
                  struct Handle { int* owned; ~Handle(); };\n\
                  void take(const std::vector<Handle>&);";
    let builder = Builder::new("ffi").header(scratch("helpers.h", source)).function("take");
    let bindings = builder.generate().unwrap();
    assert_eq!(safe_functions(&bindings), ["new", "len", "is_empty", "data", "get"]);
}

#[test]
fn no_two_functions_share_a_shim() {
    let source = "struct A { void b_c(); }; struct B { void c(int); }; void a_b_c(long);";
    let builder = builder(scratch("symbols.h", source), "A").class("B").function("a_b_c");
    let builder = builder.annotate("A", |it| it.rename("a")).annotate("B", |it| it.rename("a_b"));
    let Bindings { rust, support, .. } = builder.generate().unwrap();
    let mut shims: Vec<_> = rust.split('"').filter(|text| text.ends_with("a_b_c")).collect();
    shims.dedup();
    assert_eq!(shims.len(), 3);
    assert!(shims.iter().all(|shim| support.contains(&format!(" {shim}("))));
}

#[test]
fn an_implicit_copy_is_safe_only_if_it_shares_nothing_or_is_named() {
    let source = "#include <map>\n#include <string>\n#include <vector>\n\
                  struct Buffer { char* p; ~Buffer(); };\n\
                  struct File { int fd; File(const File&) = default; ~File(); };\n\
                  struct Heir : Buffer {}; struct Many { std::map<int, Buffer> all; };\n\
                  struct Cursor { std::string text; const char* at; };\n\
                  struct Ring { Ring* next = this; };\n\
                  struct Deep { char* p; Deep(const Deep&); ~Deep(); };\n\
                  struct Fine { Deep deep; std::string s; std::vector<Fine> more; int n; };\n\
                  struct Taker { void buffer(Buffer); void fine(Fine); };";
    let header = scratch("copies.h", source);
    let classes = ["Buffer", "File", "Heir", "Many", "Cursor", "Ring", "Deep", "Fine", "Taker"];
    let all = classes.iter().fold(Builder::new("ffi").header(header), |all, class| {
        all.class(class).annotate(class, |it| it.safe())
    });
    let all = all.annotate("Buffer::Buffer", |it| it.safe());
    let safely_copied = |bindings: &Bindings| {
        let has = |class: &&str| {
            let members = bindings.rust.split(&format!("impl {class} {{")).nth(1).unwrap();
            let members = members.split("\n    }").next().unwrap();
            members.contains("safe fn copy(") || members.contains("safe fn moved(")
        };
        classes[..8].iter().copied().filter(has).collect::<Vec<_>>()
    };
    let bindings = all.clone().generate().unwrap();
    assert_eq!(safely_copied(&bindings), ["Deep", "Fine"]);
    assert!(bindings.rust.contains("pub fn buffer(") && bindings.rust.contains("safe fn fine("));
    let named = all.annotate("Buffer::Buffer(const Buffer&)", |it| it.safe()).generate().unwrap();
    assert_eq!(safely_copied(&named), ["Buffer", "Heir", "Many", "Deep", "Fine"]);
}

#[test]
fn a_vector_of_pointers_cannot_be_made_safely() {
    let source = "#include <string_view>\n#include <vector>\nusing std::vector;\n\
                  struct View { const char* starts[2]; }; struct Pair { int both[2]; };\n\
                  void take(vector<const char*>&, vector<std::string_view>&, vector<View>&, vector<Pair>&);";
    let builder = Builder::new("ffi").header(scratch("pointers.h", source)).function("take");
    let rust = builder.generate().unwrap().rust;
    assert_eq!(rust.matches("pub fn from_slice(").count(), 3);
    assert!(rust.contains("pub safe fn from_slice(elements: &[Pair])"));
}

#[test]
fn a_safe_class_leaves_out_what_could_keep_an_argument() {
    let source = "#include <string>\n#include <vector>\n\
                  struct Listener { virtual void hear(); }; struct Loud : Listener {};\n\
                  struct View { const char* start; };\n\
                  class Reader { const char* at; std::vector<Listener*> all; std::string name;\n\
                  public: Reader(const std::string&); void seek(const std::string&); void add(Loud&);\n\
                  static View view(const std::string&); void count(const int&); };\n\
                  class Owner { std::string name; public: Owner(const std::string&); void set(const std::string&); };";
    let header = scratch("kept.h", source);
    let rust =
        |class| builder(&header, class).annotate(class, |it| it.safe()).generate().unwrap().rust;
    let (reader, owner) = (rust("Reader"), rust("Owner"));
    for kept in ["new(arg0", "seek(", "add(", "view("] {
        assert!(reader.contains(&format!("pub fn {kept}")), "{kept}");
    }
    assert!(reader.contains("safe fn count("));
    assert!(owner.contains("safe fn new(arg0") && owner.contains("safe fn set("));
}

#[test]
fn what_cpp_hides_cannot_be_called() {
    let source = "struct Base { virtual ~Base(); int generic(); int variadic(int = 0); int secret();\n\
                  int skipped(); int used(); int bound(); int other(); Base& operator=(const Base&); };\n\
                  struct Derived : Base { template <class T = int> T generic(); int variadic(...);\n\
                  int skipped(); using Base::used; template <class T> int used(T); int bound();\n\
                  private: int secret(); };";
    let builder = builder(scratch("hiding.h", source), "Derived");
    let rust = builder.annotate("Derived::skipped", |it| it.skip()).generate().unwrap().rust;
    let hidden = rust.lines().filter_map(|line| line.split_once("(&self, _hidden_in_cpp"));
    let hidden: Vec<_> = hidden.filter_map(|(start, _)| start.rsplit(' ').next()).collect();
    let expected = ["generic", "secret", "skipped", "variadic", "variadic_default"];
    assert_eq!(hidden, expected);
    assert!(
        rust.split("impl Derived").nth(1).unwrap().contains("fn op_assign(&self, other: &Self)")
    );
}

#[test]
fn a_struct_that_cannot_be_copied_is_not_copy() {
    let source = "struct Handle { int fd; Handle(Handle&&) = default; };";
    assert!(!bind("handle.h", source, "Handle").rust.contains("Copy"));
}

#[test]
fn a_steady_class_promises_nothing_for_its_base() {
    let source = "struct Model { virtual void changed(const int& n); };\n\
                  struct Quiet : Model { void changed(const int& n); virtual void own(const int& n); };";
    let builder = builder(scratch("steady_heir.h", source), "Quiet");
    let rust = builder.annotate("Quiet", |it| it.steady()).generate().unwrap().rust;
    assert_eq!(rust.matches("fn changed(&self, n: *const i32)").count(), 2);
    assert!(rust.contains("fn own(&self, n: &i32)"));
}

#[test]
fn an_overload_for_rvalues_never_takes_the_plain_name() {
    let source =
        "struct Slot { char take() &&; short take() &; int take() const&; char only() &&; };";
    let rust = bind("rvalues.h", source, "Slot").rust;
    for declaration in
        ["take_move(&self) -> c_char", "take_mut(&self) -> i16", "take(&self) -> i32", "only("]
    {
        assert!(rust.contains(&format!("fn {declaration}")), "{declaration}");
    }
}

#[test]
fn a_vector_is_copied_safely_only_if_its_elements_are() {
    let source = "#include <optional>\n#include <vector>\nusing std::vector;\n\
                  struct Buffer { char* p; ~Buffer(); };\n\
                  class Store { public: void put();\n\
                  vector<std::pair<Buffer, int>> get(char); vector<std::optional<Buffer>> get(int);\n\
                  vector<std::pair<int, int>> get(long); };";
    // Each name of a function is tried as a type too, and so these exceed clang's limit on errors.
    let builder = (0..30).fold(builder(scratch("elements.h", source), "Store"), |builder, _| {
        builder.annotate("Store::put", |it| it.safe())
    });
    let rust = builder.generate().unwrap().rust;
    let is_copied_safely = |element| {
        let members = rust.split(&format!("impl StdVector{element} {{")).nth(1).unwrap();
        members.split("\n    }").next().unwrap().contains("safe fn copy(")
    };
    let elements = ["PairBufferInt", "OptionalBuffer", "PairIntInt"];
    assert_eq!(elements.map(is_copied_safely), [false, false, true]);
}

#[test]
fn a_method_states_a_convention_that_is_not_the_targets_own() {
    let source =
        "struct Api { virtual int __cdecl plain(int); virtual int __thiscall usual(int); };";
    let header = scratch("conventions.h", source);
    let conventions = |target| {
        let builder =
            builder(&header, "Api").target(target).flag(format!("-I{}", crate::MSVC_HEADERS));
        let rust = builder.flag("-nostdlibinc").generate().unwrap().rust;
        let stated = rust.split("convention = ").skip(1);
        stated.map(|rest| rest.split('"').nth(1).unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(conventions("i686-pc-windows-msvc"), ["cdecl"]);
    assert_eq!(conventions("i686-unknown-linux-gnu"), ["thiscall"]);
    assert_eq!(conventions("x86_64-pc-windows-msvc"), [""; 0]);
}

#[test]
fn a_template_or_constant_that_is_not_found_gets_advice() {
    let source = "struct Mat { template <class T> T at(int); template <class T> T at(int, int); };\n\
                  const int kLimit = 1;\n#define FLAG\n";
    let mat = || builder(scratch("mat.h", source), "Mat");
    assert!(error(mat().function("Mat::at<float>")).contains("picks no one instance"));
    assert!(error(mat().constant("kLimt")).contains("did you mean `kLimit`?"));
    assert!(error(mat().constant("FLAG")).contains("macro with a value"));
    assert!(error(mat().code("int broken(")).contains("expected"));
    let bindings = mat().function("Mat::at<float>(int, int)").generate().unwrap();
    assert_eq!(functions(&bindings, "at"), ["at_float_int_int"]);
}

#[test]
fn a_header_that_a_flag_includes_is_read_once() {
    let forced = scratch(
        "forced.h",
        "struct Forced { virtual int size(); };\n#undef SIZE\n#define SIZE 2\n",
    );
    let builder =
        builder(scratch("after-forced.h", "struct Heir : Forced {};"), "Heir").constant("SIZE");
    let flags = ["-DSIZE=1", "-include", forced.to_str().unwrap()];
    let rust = builder.flags(flags).generate().unwrap().rust;
    assert!(rust.contains("pub fn size(&self)") && rust.contains("const SIZE: i32 = 2;"), "{rust}");
}
