//! Builds with link-time hardening, against the plain build of the same source.

use scan_tests::Workshop;
use vtabula_scan::Model;

const SOURCE: &str = r#"
    struct Stream { virtual ~Stream(); virtual int read() = 0; virtual int size(); long at; };
    struct Named { virtual int name(); virtual int owner(); long id; };
    struct File : Stream, Named { ~File(); int read() override; int name() override; };
    struct Pipe : virtual Stream { int read() override; virtual int flush(); };
    Stream::~Stream() {} int Stream::size() { return at + 1; }
    int Named::name() { return id + 2; } int Named::owner() { return id * 3; }
    File::~File() { at = 4; } int File::read() { return at + 5; } int File::name() { return at * 6; }
    int Pipe::read() { return at + 7; } int Pipe::flush() { return at * 8; }
    #pragma GCC visibility push(default)
    extern "C" void *open(int kind) {
        return kind == 0 ? (void *)new File : kind == 1 ? (void *)new Named : new Pipe;
    }
    extern "C" int use(Stream *stream, Named *named, Pipe *pipe) {
        int sum = stream->read() + stream->size() + named->name() + named->owner() + pipe->flush();
        delete stream;
        return sum;
    }
"#;

fn build(flags: &str) -> Model {
    let workshop = Workshop::with("a.cpp", SOURCE);
    workshop.run(&format!(
        "clang++-19 -O1 -fuse-ld=lld -shared -fPIC -fvisibility=hidden {flags} a.cpp -o a.so"
    ));
    workshop.scan("a.so")
}

/// Each table's class and its entries: their numbers, and which are for functions.
fn outline(model: &Model) -> Vec<String> {
    let tables = model.vtables.iter().map(|table| {
        let slots: Vec<_> =
            table.slots.iter().map(|it| (it.offset, it.value, it.kind.is_function())).collect();
        format!("{:?} {slots:?} {}", table.type_name, table.end_in_doubt)
    });
    let mut tables: Vec<String> = tables.collect();
    tables.sort();
    tables
}

#[test]
fn groups_that_were_taken_apart_or_marked_are_whole() {
    let plain = outline(&build(""));
    assert_eq!(plain.len(), 4);
    let mut has_parts = false;
    for lto in ["-flto", "-flto=thin"] {
        for hardening in ["-fsanitize=cfi -fno-sanitize-ignorelist", "-fwhole-program-vtables"] {
            for strip in ["", "-s"] {
                let model = build(&format!("{lto} {hardening} {strip}"));
                assert_eq!(outline(&model), plain, "{lto} {hardening} {strip}");
                assert_eq!(model.problems, [""; 0]);
                has_parts |= model.vtables.iter().any(|table| !table.detached.is_empty());
            }
        }
    }
    assert!(has_parts);
}

#[test]
fn emptied_slots_give_a_warning() {
    let model = build("-flto -fwhole-program-vtables -fvirtual-function-elimination");
    assert!(
        model.problems.iter().any(|it| it.contains("may be cut short")),
        "{:?}",
        model.problems
    );
    assert!(model.vtables.iter().all(|table| table.end_in_doubt));
}
