//! What each view of the report shows, and where its links lead.

use serde_json::{Value, json};

use crate::browser::Browser;
use crate::calls::{BUILD, CALLGRIND, battle};
use crate::manual::sources_of;
use crate::support::Sandbox;

const XERCES: &str = "/usr/lib/x86_64-linux-gnu/libxerces-c-3.2.so";

fn open(sandbox: &Sandbox, arguments: &str) -> Browser {
    sandbox.ok(&format!("vtabula report {arguments} -o page.html"));
    Browser::open(&sandbox.path("page.html"))
}

fn heading(browser: &mut Browser) -> String {
    browser.texts("h2").remove(0)
}

#[track_caller]
fn assert_no_faults(browser: &Browser) {
    assert_eq!(browser.faults(), Vec::<&Value>::new());
}

/// Two files, each with a class `Local` of its own. Only the second one's has a subclass.
fn namesakes() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "one.cpp",
        "struct Reader { virtual ~Reader() {} virtual int read() { return 0; } };
        namespace { struct Local : Reader { int read() override { return 1; } }; }
        Reader *reader() { return new Local; }",
    );
    sandbox.write(
        "two.cpp",
        "namespace {
        struct Local { virtual int write() { return 2; } virtual void flush() {} };
        struct Buffered : Local { int write() override { return 3; } };
        }
        void *writer(bool plain) { return plain ? new Local : new Buffered; }",
    );
    sandbox.ok("g++ -g -shared -fPIC one.cpp two.cpp -o a.so");
    sandbox
}

#[test]
fn links_survive_a_rebuild_and_namesakes_stay_apart() {
    let sandbox = namesakes();
    let browser = &mut open(&sandbox, "a.so");
    let local = "(anonymous namespace)::Local";
    browser.go_to("#type/Reader");
    browser.follow(".graph a", local);
    let link = browser.eval("location.hash").as_str().unwrap().to_owned();
    let own = (browser.texts(".rule"), browser.texts("h2 + p"));
    assert!(!own.0.contains(&"missing-virtual-destructor".to_owned()), "{own:?}");

    browser.go_to("#type/(anonymous namespace)::Buffered");
    browser.follow(".graph a", local);
    assert!(browser.texts(".rule").contains(&"missing-virtual-destructor".to_owned()));
    let cost = |facts: &[String]| facts[0].split("cost").nth(1).unwrap().to_owned();
    assert_ne!(cost(&browser.texts("h2 + p")), cost(&own.1));
    browser.go_to(&format!("#type/{local}"));
    assert_eq!(browser.texts("main li").len(), 2, "the bare name offers both");

    sandbox.write("new.cpp", "struct A { virtual ~A(); }; A::~A() {} struct B : A {} b;");
    sandbox.ok(
        "g++ -g -shared -fPIC new.cpp two.cpp one.cpp -o b.so && vtabula report b.so -o b.html",
    );
    browser.load(&sandbox.path("b.html"), &link);
    assert_eq!(browser.texts(".graph text"), ["Reader", local]);
    assert_eq!(browser.eval("document.title"), format!("{local} · b.so · vtabula"));
    for hash in [
        "#type/Gone",
        "#type/0",
        "#type/%",
        "#size/by_type?group=Gone",
        "#search/gone",
        "#constructor",
    ] {
        browser.go_to(hash);
        assert!(heading(browser).starts_with("Not found"), "{hash}");
    }
    for hash in ["#search/%", "#search"] {
        browser.go_to(hash);
        assert_eq!(
            browser.eval("[search.value, !!main.querySelector('.vtable')]"),
            json!(["", true])
        );
    }
    assert_no_faults(browser);
}

#[test]
fn a_large_library_is_marked_and_within_reach() {
    let sandbox = Sandbox::new();
    let browser = &mut open(&sandbox, XERCES);
    browser.go_to("#type/xercesc_3_2::DefaultHandler");
    let shown = sandbox.json(&format!("vtabula show {XERCES} DefaultHandler --json"));
    let slots = shown["vtables"][0]["slots"].as_array().unwrap();
    let origins = slots.iter().filter_map(|slot| slot.get("origin"));
    let origins: Vec<&str> = origins.map(|origin| origin.as_str().unwrap_or("unknown")).collect();
    assert_eq!(origins.len(), 72);
    assert_eq!(browser.texts("tr:not(.header) > td.origin"), origins);
    assert_eq!(browser.texts(".vtable th"), ["Offset", "Kind", "Holds", "Origin"]);

    // Nothing sticks out sideways, and the chosen class is in its picture.
    for width in [480, 1024] {
        browser.resize(width);
        for hash in ["#size", "#findings", "#type/xercesc_3_2::IDREFDatatypeValidator"] {
            browser.go_to(hash);
            assert_eq!(browser.eval("main.scrollWidth - main.clientWidth"), 0, "{hash} at {width}");
        }
        let is_in_view = "((box, frame) => box.left >= frame.left && box.right <= frame.right)(
            ...['.graph [aria-current]', '.graph'].map(it => main.querySelector(it).getBoundingClientRect()))";
        assert_eq!(browser.eval(is_in_view), true, "at {width}");
    }

    // A tile has a label only if there is room to read it.
    browser.resize(480);
    browser.go_to("#size");
    let widths =
        "[...main.querySelectorAll('.treemap span')].map(it => it.offsetWidth).filter(Boolean)";
    assert_eq!(browser.eval(&format!("{widths}.length > 0 && Math.min(...{widths}) > 25")), true);
    browser.resize(1024);

    browser.go_to("#type/xercesc_3_2::XMemory");
    let labels = browser.texts(".graph text");
    assert_eq!(labels.iter().collect::<std::collections::HashSet<_>>().len(), labels.len());

    // Every row can be shown and sorted, and Back returns to it.
    browser.go_to("#size");
    browser.follow(".sort", "RTTI");
    let rtti = browser.texts("[data-title=RTTI]");
    assert!(rtti.iter().map(|it| it.replace(',', "").parse::<u64>().unwrap()).rev().is_sorted());
    browser.eval("main.querySelector('.rest button:last-child').click(); main.scrollTop = 9000");
    let groups = sandbox.json(&format!("vtabula size {XERCES} --json"))["by_type"]["groups"].take();
    let place = "[main.scrollTop, main.querySelectorAll('tbody tr').length]";
    assert_eq!(browser.eval(place), json!([9000, groups.as_array().unwrap().len()]));
    browser.follow("tbody a", "xercesc");
    browser.navigate("history.back()");
    assert_eq!(browser.eval(place), json!([9000, groups.as_array().unwrap().len()]));

    browser.go_to("#findings");
    browser.follow("main nav a", "Opportunities");
    let severities = browser.texts(".severity");
    assert!(!severities.is_empty() && severities.iter().all(|it| it == "opportunity"));
    assert_no_faults(browser);
}

#[test]
fn every_row_of_size_leads_to_its_tables() {
    let sandbox = sources_of("dispatch.md");
    sandbox.ok(
        "g++ -c -fPIC zoo.cpp && rustc books.rs -C link-args='zoo.o -lstdc++ -Wl,--no-gc-sections'",
    );
    let browser = &mut open(&sandbox, "books");
    for grouping in ["by_type", "by_interface", "by_namespace"] {
        browser.go_to(&format!("#size/{grouping}"));
        let rows =
            browser.eval("[...main.querySelectorAll('.wide a')].map(a => [a.hash, a.textContent])");
        assert_eq!(rows.as_array().unwrap().len(), browser.texts("tbody tr").len());
        for row in rows.as_array().unwrap() {
            browser.go_to(row[0].as_str().unwrap());
            assert!(row[1].as_str().unwrap().starts_with(&heading(browser)), "{row}");
            assert!(!browser.texts("tbody").is_empty(), "{row}");
        }
    }
    browser.go_to("#size/by_namespace");
    browser.follow(".wide a", "(global) (C++)");
    let types = browser.texts(".wide a");
    assert!(types.contains(&"Dog".to_owned()) && !types.iter().any(|it| it.contains("books")));

    browser.go_to("#type/books::FileType");
    let size = &sandbox.json("vtabula show books EBook --json")["vtables"][0]["size"];
    assert!(browser.texts(".implementors tr").contains(&format!("books::EBook{size}81")));
    assert_no_faults(browser);
}

#[test]
fn windows_and_mac_files_have_reports() {
    let sandbox = sources_of("command.md");
    sandbox.ok(
        "echo 'geo::Circle circle; geo::Square square;' >>shapes.cpp
        clang++-19 --target=x86_64-pc-windows-msvc -g -gcodeview -c shapes.cpp -o a.obj &&
        lld-link-19 -dll -noentry -debug -force:unresolved a.obj -out:a.dll &&
        clang++-19 --target=arm64-apple-macos13 -g -c shapes.cpp -o a.o &&
        ld64.lld-19 -dylib -arch arm64 -platform_version macos 13 13 -undefined dynamic_lookup a.o -o a.dylib &&
        vtabula report a.dylib -o mac.html",
    );
    let browser = &mut open(&sandbox, "a.dll");
    for (page, format) in [("mac.html", "Mach-O"), ("page.html", "PE")] {
        browser.load(&sandbox.path(page), "#type/geo::Circle");
        assert!(browser.texts("#summary")[0].starts_with(format));
        assert_eq!(browser.texts(".override .content"), ["geo::Circle::area() const"], "{page}");
        assert_eq!(browser.texts(".inherited .content"), ["geo::Shape::name() const"], "{page}");
        for hash in ["#size", "#findings", "#calls"] {
            browser.go_to(hash);
        }
        assert_eq!(heading(browser), "No profile");
    }
    assert_no_faults(browser);
}

#[test]
fn calls_shows_what_the_command_says() {
    let sandbox = battle();
    sandbox.ok(&format!("{BUILD} && {CALLGRIND} ./battle 2"));
    let browser = &mut open(&sandbox, "battle --profile run.cg");
    browser.follow("header a", "Calls");
    let text = sandbox.ok("vtabula calls battle --profile run.cg");
    assert_eq!(heading(browser), text.lines().next().unwrap());
    assert!(browser.texts(".site summary")[0].contains("Unit::step in scattered("));
    assert!(browser.texts(".advice.change")[0].contains("batch them"));
    assert_eq!(browser.texts(".share").last().unwrap(), "<0.1%");
    let heights = "new Set([...main.querySelectorAll('.share')].map(it => it.offsetHeight)).size";
    assert_eq!(browser.eval(heights), 1, "no share takes two lines");
    browser.follow(".site a", "Wizard::step");
    assert_eq!(browser.texts("h2, mark"), ["Wizard", "Wizard::step(int) const"]);
    browser.navigate("history.back()");
    browser.follow(".site a", "Unit");
    assert_eq!(heading(browser), "Unit");
    assert_no_faults(browser);

    let of = |command| sandbox.json(&format!("vtabula {command} battle --profile run.cg --json"));
    assert_eq!(of("report")["calls"], of("calls"));
    let message = sandbox.refused("vtabula report battle --profile run.cg -o run.cg");
    assert!(message.contains("it is an input"), "{message}");
}
