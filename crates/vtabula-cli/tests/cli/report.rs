use std::collections::BTreeSet;

use serde_json::json;

use crate::browser::Browser;
use crate::manual::sources_of;
use crate::shell::with_class_named;

fn wait_for_heading(browser: &mut Browser, start: &str) {
    browser.wait_for(&format!("document.querySelector('h2').textContent.startsWith({start:?})"));
}

/// Presses Tab until the element with the focus has this text, then Enter.
fn tab_to(browser: &mut Browser, text: &str) {
    let is_there = format!(
        "document.activeElement.matches('a, summary') && document.activeElement.textContent.includes({text:?})"
    );
    tab_until(browser, &is_there);
    browser.press("Enter");
}

fn tab_until(browser: &mut Browser, condition: &str) {
    let found = (0..500).any(|_| {
        browser.press("Tab");
        browser.eval(condition) == true
    });
    assert!(found, "Tab never brings about {condition}");
}

fn search_for(browser: &mut Browser, text: &str) {
    browser.eval("document.activeElement.blur()");
    browser.press("/");
    text.chars().for_each(|letter| browser.press(&letter.to_string()));
}

#[test]
fn the_page_works_by_keyboard() {
    let sandbox = sources_of("dispatch.md");
    sandbox.ok("g++ -g -c -fPIC zoo.cpp duck.cpp
        rustc -g books.rs -C link-args='zoo.o duck.o -lstdc++ -Wl,--no-gc-sections'
        vtabula report books -o page.html");
    let browser = &mut Browser::open(&sandbox.path("page.html"));

    search_for(browser, "speak");
    assert_eq!(browser.texts("#results .name"), ["Animal", "Dog"], "a method finds its classes");
    ["ArrowDown", "ArrowDown", "Enter"].into_iter().for_each(|key| browser.press(key));
    wait_for_heading(browser, "Dog");
    assert_eq!(browser.texts(".graph text"), ["Animal", "Dog"]);
    assert_eq!(browser.texts(".override .content"), ["Dog::~Dog()", "Dog::~Dog()", "Dog::speak()"]);
    assert_eq!(browser.texts(".inherited .content"), ["Animal::legs()"]);
    assert_eq!(browser.texts("mark"), ["Dog::speak()"]);
    tab_until(browser, "!!document.activeElement.closest('.graph')");
    ["ArrowLeft", "Enter"].into_iter().for_each(|key| browser.press(key));
    wait_for_heading(browser, "Animal");

    search_for(browser, "ebook");
    browser.press("Enter");
    wait_for_heading(browser, "books::EBook");
    let method = "<books::EBook as books::FileType>::get_file_type".to_owned();
    assert!(browser.texts(".vtable .content").contains(&method));

    tab_to(browser, "Findings");
    browser.wait_for("location.hash == '#findings' && !document.querySelector('.graph')");
    let findings = sandbox.run("vtabula check books --json").stdout;
    let findings: serde_json::Value = serde_json::from_str(&findings).unwrap();
    assert_eq!(
        browser.texts("summary").len(),
        findings["findings"].as_array().unwrap().len().min(200)
    );
    assert_eq!(
        browser.texts(".hazard + .rule"),
        ["missing-virtual-destructor"; 2],
        "Swimmer and Flyer"
    );

    tab_to(browser, "Size");
    browser.wait_for("!!document.querySelector('.treemap')");
    let shares = browser.eval(
        "const area = (e) => { const box = e.getBoundingClientRect(); return box.width * box.height; };
         const map = document.querySelector('.treemap');
         const dog = [...map.children].find((tile) => tile.title.startsWith('Dog:'));
         const cost = report.size.by_type.groups.find((group) => group.name == 'Dog').total_bytes;
         [[...map.children].reduce((sum, tile) => sum + area(tile), 0) / area(map),
          area(dog) / area(map) / (cost / report.size.total.total_bytes)].map((ratio) => ratio.toFixed(1))",
    );
    assert_eq!(shares, json!(["1.0", "1.0"]), "the tiles fill the map, in proportion");
    assert_eq!(browser.faults(), Vec::<&serde_json::Value>::new());
}

#[test]
fn names_stay_text() {
    let name = "A</script><!--<script><img src=x onerror=pwned=1>&lt;\"'";
    let sandbox = with_class_named(name);
    sandbox.ok("mv a.so '<b>.so' && vtabula report '<b>.so' -o page.html");
    let browser = &mut Browser::open(&sandbox.path("page.html"));
    assert_eq!(browser.texts("h1"), ["<b>.so"]);
    assert!(matches!(&browser.texts("#results .name")[..], [odd, _base] if odd.ends_with(name)));
    for (hash, part) in
        [("#size", ".treemap"), ("#findings", "details"), ("#search/onerror", ".vtable")]
    {
        browser.eval(&format!("location.hash = '{hash}'"));
        browser.wait_for(&format!("!!document.querySelector('{part}')"));
        assert!(browser.texts("main")[0].contains(name), "{hash}");
        assert_eq!(browser.eval("[document.images.length, typeof pwned]"), json!([0, "undefined"]));
    }
    assert_eq!(browser.faults(), Vec::<&serde_json::Value>::new());
}

#[test]
fn writing_destroys_no_input_and_leaves_no_half() {
    let sandbox = sources_of("dispatch.md");
    sandbox.ok(
        "mkdir out && g++ -shared -fPIC zoo.cpp -o out/zoo.so && cd out
        cp zoo.so other.so && ln zoo.so hard.html && ln -s zoo.so soft.html && echo old >page.html",
    );
    let state = || sandbox.ok("cd out && ls -A && cksum *");
    let before = state();
    for output in
        ["zoo.so", "../out/zoo.so", "hard.html", "soft.html", "other.so", "none/page.html", "."]
    {
        let message = sandbox.refused(&format!("cd out && vtabula report zoo.so -o {output}"));
        assert!(message.starts_with(&format!("error: cannot write {output}: ")), "{message}");
    }
    let limited = "cd out && trap '' XFSZ && ulimit -f 4 && vtabula report zoo.so -o page.html";
    assert!(sandbox.refused(limited).contains("File too large"));
    assert_eq!(state(), before);

    let page = sandbox.ok("cd out && vtabula report zoo.so -o page.html && cat page.html");
    assert!(page.starts_with("<!doctype html>") && page.ends_with("</html>\n"));
}

#[test]
fn json_holds_what_the_other_commands_give() {
    let sandbox = sources_of("dispatch.md");
    sandbox.ok("g++ -shared -fPIC zoo.cpp -o zoo.so");
    let of = |command| sandbox.json(&format!("vtabula {command} --json zoo.so"));
    let report = of("report");
    let names = |json: &serde_json::Value| -> BTreeSet<String> {
        json["vtables"].as_array().unwrap().iter().map(|table| table["type"].to_string()).collect()
    };
    assert_eq!(names(&report), names(&of("list")));
    assert_eq!(report["size"]["by_type"], of("size")["by_type"]);
    assert_eq!(report["check"]["findings"], of("check")["findings"]);
    assert!(sandbox.refused("vtabula report zoo.so").contains("--output"));
}

#[test]
fn a_dash_is_standard_output() {
    let sandbox = crate::manual::sources_of("command.md");
    sandbox.ok("g++ -shared -fPIC shapes.cpp -o a.so && vtabula report a.so -o a.html");
    sandbox.ok("vtabula report a.so -o - | cmp - a.html && test ! -e ./-");
}
