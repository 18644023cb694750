//! What to bind from each fixture header.

use vtabula_bind::Builder;

pub const BARE_FLAGS: [&str; 2] = ["-fno-rtti", "-fno-exceptions"];

/// A module named after its header. `classes` and `functions` are lists of names in `namespace`.
fn module(name: &str, namespace: &str, classes: &str, functions: &str) -> Builder {
    let qualify = |name| format!("{namespace}::{name}");
    let builder = Builder::new(name).header(format!("fixtures/{name}.h"));
    let builder = classes.split_whitespace().fold(builder, |it, name| it.class(&qualify(name)));
    functions.split_whitespace().fold(builder, |it, name| it.function(&qualify(name)))
}

/// Each module's name and request.
pub fn all() -> Vec<(&'static str, Builder)> {
    vec![
        ("calls", calls()),
        ("objects", objects()),
        ("standard", standard()),
        ("awkward", awkward()),
        ("traps", traps()),
        ("lending", lending()),
        ("bare", bare()),
        ("hidden", hidden()),
        ("everyday", everyday()),
        ("conventions", conventions()),
        ("vocabulary", vocabulary()),
        ("ranges", ranges()),
        ("naming", naming()),
        ("values", values()),
    ]
}

fn calls() -> Builder {
    module("calls", "outer::geo", "Span Ruler::Settings", "area real_of tag")
        .class("shortcut::Ruler")
        .function("other::depth")
        .annotate("shortcut::Ruler::measure(double) const", |it| it.safe().rename("measure_real"))
        .annotate("shortcut::Ruler::secret", |it| it.skip())
        .annotate("shortcut::Foreign", |it| it.existing("crate::Pair"))
}

fn objects() -> Builder {
    let classes = "Tail Listener Fish Square Diamond Holder Numbers Counted";
    let functions = "tell tell_from_threads fins_then_delete make_fish sides_of_self probe";
    module("objects", "objects", classes, functions)
        .annotate("objects::Counter", |it| it.single_thread())
        .annotate("objects::fins_then_delete", |it| it.safe().owned("fish").non_null("fish"))
        .annotate("objects::make_fish", |it| it.owned("0"))
        .annotate("objects::Counted::release", |it| it.deletes_this())
}

fn standard() -> Builder {
    module("standard", "standard", "Service Anchored Strict", "")
        .exception("standard::Detailed")
        .annotate("standard::Anchored", |it| it.safe())
        .annotate("standard::Service", |it| it.safe())
        .annotate("standard::Task", |it| it.safe())
        .annotate("standard::Service::risky", |it| it.throws())
        .annotate("standard::Strict", |it| it.safe().throws())
}

fn awkward() -> Builder {
    let classes =
        "Signatures OnlyDelete OnlyNew StackOnly Guarded Placed Child Calm TakesConstrained";
    module("awkward", "awkward", classes, "drop self_test")
        .flag("-std=gnu++20")
        .class("Holder")
        .function("moved")
        .annotate("awkward::Risky::run", |it| it.throws())
        .annotate("awkward::Child::mode", |it| it.steady())
}

fn traps() -> Builder {
    module("traps", "traps", "Ring Small List Fussy Derived Dollar Lists", "")
        .exception("traps::Code")
        .annotate("traps::Fussy", |it| it.safe().throws())
        .annotate("traps::Base", |it| it.safe())
        .annotate("traps::Derived", |it| it.safe())
        .annotate("traps::Lists", |it| it.safe())
}

fn lending() -> Builder {
    let step = "std::function<void(const lending::Token*, double&)>";
    module(
        "lending",
        "lending",
        "Hit Model Token Divider Unit Gauge",
        "blame fail evaluate spell shared_divider",
    )
    .annotate("lending::Divider", |it| it.safe().sync())
    .annotate("lending::Divider::divide", |it| it.exclusive("rest"))
    .annotate("lending::Divider::widen", |it| it.exclusive("range"))
    .annotate("lending::evaluate", |it| it.safe())
    .annotate(step, |it| it.rename("Step").nullable("0").exclusive("1"))
    .annotate("lending::spell", |it| it.safe().exclusive("digits"))
    .annotate("lending::Gauge::operator[]", |it| it.safe().returns_static())
    .annotate("lending::Gauge", |it| it.safe().single_thread())
    .annotate("lending::Gauge::unit", |it| it.safe().returns_static())
    .annotate("lending::Unit::kilo", |it| it.safe().returns_static())
    .annotate("lending::Unit::smaller", |it| it.returns_static())
    .annotate("lending::shared_divider", |it| it.safe().returns_static())
    .exception("lending::Blame")
    .exception("lending::Code")
    .annotate("lending::Code", |it| it.send())
    .annotate("lending::Model", |it| it.safe().single_thread())
    .annotate("lending::Token", |it| it.single_thread())
    .annotate("lending::blame", |it| it.throws())
    .annotate("lending::fail", |it| it.safe().throws())
}

fn bare() -> Builder {
    module("bare", "bare", "Filter", "consume").flags(BARE_FLAGS)
}

fn hidden() -> Builder {
    let classes = "Canvas stats Task Entry _Array Call Local Mask Wide";
    module("hidden", "", classes, "take_destroyed operator!=(Cursor,Cursor)")
}

pub fn conventions() -> Builder {
    module("conventions", "conventions", "Api Handle Counted Span", "")
        .annotate("conventions::Color", |it| it.existing("crate::Color"))
        .annotate("conventions::Built", |it| it.existing("crate::Pair"))
}

fn everyday() -> Builder {
    let instances = [
        "Node::as<int>",
        "Node::as<std::string>",
        "Node::as<int>(int)",
        "Node::operator[](const char *) const",
        "Node::Node(double)",
        "Node::of<3>",
        "largest<short>",
        "twice(long)",
        "joined(char, const char *, std::string)",
        "scaled<int>",
    ];
    let constants = "LIMIT NEGATIVE RATIO GREETING NEXT_TICKET everyday::kMode everyday::kOn everyday::kUnnamed \
                     everyday::tickets everyday::kName";
    let builder = module("everyday", "everyday", "Options Op Fixed", "adder")
        .class("std::function<int(int)>");
    let builder =
        instances.iter().fold(builder, |it, name| it.function(&format!("everyday::{name}")));
    (constants.split_whitespace().fold(builder, Builder::constant))
        .code("inline int triple(int n) { return 3 * n; }")
        .annotate("everyday::Node::as", |it| it.safe())
        .annotate("everyday::Node::as<std::string>", |it| it.throws())
        .annotate("triple", |it| it.safe())
}

/// Annotates each of `names`, a list of names in `namespace`, as safe.
fn vouch_for(builder: Builder, namespace: &str, names: &str) -> Builder {
    let names = names.split_whitespace().map(|name| format!("{namespace}::{name}"));
    names.fold(builder, |builder, name| builder.annotate(&name, |it| it.safe()))
}

fn vocabulary() -> Builder {
    let functions = "half length flip ages at make take look adder twice each attempt";
    let builder = module("vocabulary", "vocabulary", "Lines Bus", functions);
    vouch_for(builder, "vocabulary", &format!("Lines Bus {functions}"))
        .annotate("vocabulary::Lines", |it| it.single_thread())
        .annotate("std::function<int(int)>", |it| it.safe())
        .annotate("std::function<void(long)>", |it| it.single_thread())
        .annotate("std::function<void()>", |it| it.safe().throws())
}

fn ranges() -> Builder {
    let classes = "Step Stage LongPlan Countdown Transaction";
    let builder = module("ranges", "ranges", classes, "primes corners bits words");
    vouch_for(builder, "ranges", "Step LongPlan corners bits words")
        .annotate("ranges::Plan", |it| it.safe_iter())
        .annotate("ranges::Stage", |it| it.safe_iter())
}

fn naming() -> Builder {
    let builder = module("naming", "naming", "Vec Word Cursor", "operator* operator| nested");
    let safe =
        "Vec Word Word::operator[] Word::operator+ operator== operator* operator| Iterator Cursor";
    vouch_for(builder, "naming", safe)
}

pub fn values() -> Builder {
    let builder = module("values", "values", "Shop Empty Leaf Flags Packed Aligned Ticket", "");
    vouch_for(builder, "values", "Shop Empty Leaf Packed Ticket")
}
